import { ControlFlow } from '../../ir/cfg.ts';
import { fingerprint } from '../../ir/fingerprint.ts';
import { calleeName, type Instruction, mapUses, usesOf } from '../../ir/instructions.ts';
import { constantOffset, layoutOf } from '../../ir/layout.ts';
import { instructionsOf, type Program } from '../../ir/module.ts';
import { isDebugIntrinsic } from '../../ir/parse/calls.ts';
import { mapInstructions, withoutDeadCode } from '../../ir/rewrite.ts';
import { i8, i64, laneTypes } from '../../ir/types.ts';
import { metadataAttributes } from '../../ir/value-rules.ts';
import { constant, constantLanes, poison, type Value } from '../../ir/values.ts';
import { hasTerms, holdsOnlyNumbers, isPlainConstant, mayHaveUb, splitter } from './lane-terms.ts';
import { type Term, TermGraph } from './terms.ts';

// A function's skeleton is what is left without its arithmetic: control flow, memory, calls and whatever may have UB.

/** One lane that the skeletons of two programs use at the same place. */
interface Use {
  readonly old: Term;
  readonly made: Term;
  readonly user: Instruction['op'];
}

export interface SharedSkeleton {
  readonly uses: readonly Use[];
  readonly hasLoop: boolean;
  /** The values that the old skeleton makes. Arguments are not among them. */
  readonly sources: ReadonlySet<Term>;
}

const isArithmetic = ({ module }: Program, each: Instruction): boolean => hasTerms(each) && !mayHaveUb(module, each);
const isDebugCall = (each: Instruction): boolean => each.op === 'call' && isDebugIntrinsic(calleeName(each) ?? '');

/** Other constants, such as the field of a `getelementptr`, are part of their instruction. */
function isComputed({ op }: Instruction, value: Value): boolean {
  if (value.kind === 'local') return holdsOnlyNumbers(value.type);
  if (!isPlainConstant(value)) return false;
  // Poison marks the place of a computed value in a skeleton, so it must count as one.
  return /^(?:ret|store|phi|br)$/.test(op) || constantLanes(value).every(({ kind }) => kind === 'poison');
}

/** An offset below this fits any pointer's index. */
const nearBytes = 2 ** 15;

/** A constant step forwards as a number of bytes, which is how instcombine spells it. There `inbounds` implies `nuw`. */
function inBytes({ module }: Program, each: Instruction): Instruction {
  if (each.op !== 'getelementptr' || each.type.kind !== 'pointer') return each;
  const [base, ...indices] = each.operands;
  const numbers = indices.map((index) =>
    index.kind === 'bits' ? Number(BigInt.asIntN(index.type.widthBits, index.bits)) : -1,
  );
  if (numbers.some((number) => number < 0)) return each;
  const distance = constantOffset(layoutOf(module), each.indexed, numbers);
  if (distance === 0 || distance >= nearBytes) return each;
  const flags = each.flags.includes('inbounds') ? (['inbounds'] as const) : each.flags;
  return { ...each, flags, indexed: i8, operands: [base, constant(i64, BigInt(distance))] };
}

function skeletonOf(program: Program): string {
  const fn = mapInstructions(program.fn, (each) =>
    isArithmetic(program, each)
      ? []
      : mapUses(inBytes(program, each), (value) => (isComputed(each, value) ? poison(value.type) : value)),
  );
  return `${layoutOf(program.module).bigEndian} ${fingerprint({ module: program.module, fn })}`;
}

/** The terms of one program. Both get the same given values, in the order of their skeletons. */
function usesIn(
  program: Program,
  skeleton: readonly Instruction[],
  flow: ControlFlow,
  graph: TermGraph,
  givenLanes: readonly (readonly Term[])[],
): Omit<Use, 'made'>[] {
  const { fn, module } = program;
  const locals = new Map([...fn.parameters, ...skeleton].map(({ name }, at) => [name, givenLanes[at]]));
  const lanesOf = (value: Value): readonly Term[] =>
    value.kind === 'local' ? (locals.get(value.name) as readonly Term[]) : graph.constants(value);
  const { hasLoop } = flow;
  for (const block of flow.order) {
    for (const each of fn.blocks[block].instructions) {
      if (!isArithmetic(program, each)) continue;
      locals.set(each.name, splitter(module, each)(graph, each.operands.map(lanesOf), hasLoop ? block : undefined));
    }
  }
  return skeleton.flatMap((each) =>
    usesOf(each).flatMap((value) =>
      isComputed(each, value) ? lanesOf(value).map((old) => ({ old, user: each.op })) : [],
    ),
  );
}

const skeletonInstructions = (program: Program): Instruction[] =>
  instructionsOf(program.fn).filter((each) => !isArithmetic(program, each) && !isDebugCall(each));

function compared(before: Program, after: Program): SharedSkeleton | undefined {
  const [oldSkeleton, newSkeleton] = [before, after].map(skeletonInstructions);
  if (oldSkeleton.length !== newSkeleton.length || skeletonOf(before) !== skeletonOf(after)) return undefined;
  const flow = new ControlFlow(before.fn);
  // Code that cannot be reached need not define a value before its uses.
  if (flow.order.length < before.fn.blocks.length) return undefined;
  const graph = new TermGraph();
  const sources = new Set<Term>();
  const givenLanes = [...before.fn.parameters, ...oldSkeleton].map((source) => {
    const isArgument = !('op' in source);
    const promised = isArgument ? source.attributes : metadataAttributes(before.module, source);
    const attributes = promised.filter(({ name }) => /^(?:noundef|nofpclass|range)$/.test(name));
    const lanes = holdsOnlyNumbers(source.type)
      ? laneTypes(source.type).map((type) => graph.given(type, attributes))
      : [];
    if (!isArgument) for (const lane of lanes) sources.add(lane);
    return lanes;
  });
  const olds = usesIn(before, oldSkeleton, flow, graph, givenLanes);
  // The new program must keep every behaviour, so each of its operations is a term of its own.
  graph.merges = false;
  const made = usesIn(after, newSkeleton, flow, graph, givenLanes);
  return { uses: olds.map((use, at) => ({ ...use, made: made[at].old })), hasLoop: flow.hasLoop, sources };
}

/** Undefined unless the two programs have one skeleton. The old one may have more in it that nothing depends on. */
export function sharedSkeleton(before: Program, after: Program): SharedSkeleton | undefined {
  const found = compared(before, after);
  const fn = found ? before.fn : withoutDeadCode(before.fn);
  return fn === before.fn ? found : compared({ ...before, fn }, after);
}
