import { remembering } from '../base/remembering.ts';
import { ControlFlow } from './cfg.ts';
import type { Instruction } from './instructions.ts';
import { type IrFunction, type Module, type Program, withBodies } from './module.ts';
import { spellValue } from './print-value.ts';
import { loopAllowsReordering } from './promises/metadata.ts';
import { reachedBy } from './reach.ts';
import { mapInstructions } from './rewrite.ts';
import type { Value } from './values.ts';

const accumulating = new Set<Instruction['op']>(['fadd', 'fsub', 'fmul', 'fmuladd', 'fptrunc']);
const carrying = new Set<Instruction['op']>(['phi', 'select', 'fpext']);

/** The instructions of each loop that has a hint to vectorise, each after its operands. */
function hintedLoops(module: Module, fn: IrFunction): Instruction[][] {
  const latches = fn.blocks.flatMap(({ instructions }, at) =>
    instructions.slice(-1).some((branch) => loopAllowsReordering(module, branch)) ? at : [],
  );
  if (latches.length === 0) return [];
  const flow = new ControlFlow(fn);
  return latches.flatMap((latch) =>
    flow.successors[latch]
      .filter((header) => flow.dominates(header, latch))
      .map((header) => {
        const blocks = new Set([header, latch]);
        for (const block of blocks) if (block !== header) for (const from of flow.predecessors[block]) blocks.add(from);
        return flow.order.filter((block) => blocks.has(block)).flatMap((block) => fn.blocks[block].instructions);
      }),
  );
}

/** The sums, products and narrowings that feed their own next trip: through a phi or, in unoptimised code, through memory. */
function reductionsIn(loop: readonly Instruction[]): Instruction[] {
  const definitions = new Map(loop.map((instruction) => [instruction.name, instruction]));
  const definitionOf = (value: Value): Instruction | undefined =>
    value.kind === 'local' ? definitions.get(value.name) : undefined;
  const stores = loop.filter(({ op }) => op === 'store');
  const variables = new Set(stores.map(({ operands }) => spellValue(operands[1])));
  // Equal computations get one name. What changes between trips, as the address of an element does, gets none.
  const [names, computations] = [new Map<Instruction, string>(), new Map<string, string>()];
  const invariant = (value: Value): string | undefined => {
    const made = definitionOf(value);
    return made ? names.get(made) : spellValue(value);
  };
  for (const made of loop) {
    if (made.op === 'phi' || (made.op === 'load' && variables.has(spellValue(made.operands[0])))) continue;
    const operands = made.operands.map(invariant);
    if (operands.includes(undefined)) continue;
    const computation = `${made.op}(${operands})`;
    if (!computations.has(computation)) computations.set(computation, `#${computations.size}`);
    names.set(made, computations.get(computation) as string);
  }
  const sourcesOf = ({ op, operands }: Instruction): Instruction[] => {
    const address = op === 'load' ? invariant(operands[0]) : undefined;
    const stored = address === undefined ? [] : stores.filter((store) => invariant(store.operands[1]) === address);
    const values = accumulating.has(op) || carrying.has(op) ? operands : stored.map((store) => store.operands[0]);
    return values.flatMap((value) => definitionOf(value) ?? []);
  };
  return loop.filter((instruction) => {
    if (!accumulating.has(instruction.op) || instruction.flags.includes('reassoc')) return false;
    const sources = new Set(sourcesOf(instruction));
    for (const source of sources) for (const next of sourcesOf(source)) sources.add(next);
    return sources.has(instruction);
  });
}

/** Spells out as `reassoc` what a loop's hint to vectorise permits. Only an old program gets this freedom. */
export const withHintedReductions = remembering((program: Program): Program => {
  const { module } = program;
  if (module.metadata.size === 0) return program;
  const changed = reachedBy(program).functions.flatMap((fn) => {
    const reductions = new Set(hintedLoops(module, fn).flatMap(reductionsIn));
    const flagged = (each: Instruction): Instruction =>
      reductions.has(each) ? { ...each, flags: [...each.flags, 'reassoc'] } : each;
    return reductions.size > 0 ? [mapInstructions(fn, flagged)] : [];
  });
  return withBodies(program, changed);
});
