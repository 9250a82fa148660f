import { type Instruction, siteOf } from '../../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, isDefined, type Program } from '../../../interp/ir/module.ts';
import { isNumbered } from '../../../interp/ir/names.ts';
import { reachedBy } from '../../../interp/ir/reach.ts';
import { referencesOf } from '../../../interp/ir/references.ts';

/**
 * How to see a function after each pass, cheapest first.
 * - `quiet`: dumps of the function alone, when a pass changed it.
 * - `verbose`: the same, with a line for every pass; only that shows who deleted a loop.
 * - `module`: dumps of the whole module, for a function that means nothing without it.
 * - `none`: it reaches so much that dumps would take too long.
 */
export const views = ['quiet', 'verbose', 'module', 'none'] as const;
export type View = (typeof views)[number];

/** With `module`, opt prints every instruction for every pass on every function: about 0.05 ms for each such pair. */
const mostPairsAlone = 50_000;
const mostPairsInBatch = 600;
/** Even a dump of one function takes time in proportion to the number of functions in the module. */
const functionsInBatch = 50;
const instructionsInBatch = 4000;

function sizeOf(program: Program): { bodies: number; instructions: number } {
  const bodies = reachedBy(program).functions.filter(isDefined);
  const count = (fn: IrFunction): number => fn.unreadBody?.text.split('\n').length ?? instructionsOf(fn).length;
  return { bodies: bodies.length, instructions: bodies.reduce((total, fn) => total + count(fn), 0) };
}

/** Every loop has a branch to a block that does not stand later. */
function mayLoop({ blocks }: IrFunction): boolean {
  const seen = new Set<string>();
  return blocks.some(({ label, instructions }) => {
    const last = instructions[instructions.length - 1];
    seen.add(label);
    return 'labels' in last && last.labels.some((target) => seen.has(target));
  });
}

const usesPointer = ({ type, operands }: Instruction): boolean =>
  type.kind === 'pointer' || operands.some((operand) => operand.type.kind === 'pointer');

/** In reading a module, LLVM fills in alignments and the data layout, and respells attributes, metadata and constants. */
export function isCompletedOnReading(program: Program): boolean {
  const isIncomplete = (each: Instruction): boolean =>
    ('align' in each && each.align === undefined) ||
    (program.module.dataLayout === undefined && usesPointer(each)) ||
    each.metadata !== undefined ||
    each.operands.some((operand) => operand.kind === 'expression');
  return reachedBy(program).functions.some((fn) => fn.blocks.length === 0 || instructionsOf(fn).some(isIncomplete));
}

function needsModule(program: Program): boolean {
  const { fn } = program;
  const { functions, globals } = reachedBy(program);
  const { symbols, types, nodes } = referencesOf(fn);
  return (
    fn.unreadBody !== undefined ||
    symbols.has(fn.name) ||
    functions.slice(1).some(isDefined) ||
    globals.some((global) => !global.constant) ||
    nodes.size > 0 ||
    [...types].some(isNumbered) ||
    instructionsOf(fn).some((each) => (siteOf(each)?.attributes.length ?? 0) > 0)
  );
}

export function viewFor(program: Program, printsLoopFunctions: boolean): View {
  const loops = mayLoop(program.fn);
  if (needsModule(program) || (loops && !printsLoopFunctions)) {
    const { bodies, instructions } = sizeOf(program);
    return bodies * instructions > mostPairsAlone ? 'none' : 'module';
  }
  return loops || isCompletedOnReading(program) ? 'verbose' : 'quiet';
}

/** Names of functions, grouped so that neither starting opt nor printing dumps takes most of the time. */
export function batchesFor(view: View, programs: readonly Program[]): string[][] {
  const batches: string[][] = [];
  let total = { bodies: 0, instructions: 0 };
  for (const program of programs) {
    const size = sizeOf(program);
    total = { bodies: total.bodies + size.bodies, instructions: total.instructions + size.instructions };
    const isFull =
      view === 'module'
        ? total.bodies * total.instructions > mostPairsInBatch
        : total.bodies > functionsInBatch || total.instructions > instructionsInBatch;
    if (isFull || batches.length === 0) {
      batches.push([]);
      total = size;
    }
    batches[batches.length - 1].push(program.fn.name);
  }
  return batches;
}
