import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import type { OperationName } from '../../interp/ir/operations.ts';
import { vectorIntrinsicOf } from '../../interp/ir/vector-intrinsics.ts';

/** Operations that compilers tend to handle with one piece of code, the plainest first. */
const related: readonly (readonly OperationName[])[] = [
  ['fadd', 'fmul', 'fsub', 'fdiv', 'frem'],
  ['fma', 'fmuladd'],
  ['floor', 'ceil', 'ftrunc', 'round', 'roundeven', 'rint', 'nearbyint'],
  ['minnum', 'maxnum', 'minimum', 'maximum', 'minimumnum', 'maximumnum'],
  ['sitofp', 'uitofp'],
  ['fptosi', 'fptoui', 'fptosi.sat', 'fptoui.sat', 'lrint', 'lround', 'llrint', 'llround'],
  ['and', 'or', 'xor'],
  ['vector.reduce.fadd', 'vector.reduce.fmul'],
  ['vector.reduce.fmin', 'vector.reduce.fmax', 'vector.reduce.fminimum', 'vector.reduce.fmaximum'],
];

const plainer = new Map(related.flatMap((names) => names.map((name, index) => [name, names.slice(0, index)])));

/** The plainer operations that could take this one's place. */
export const plainerAlternatives = (instruction: Instruction): readonly OperationName[] =>
  (isOperation(instruction) && plainer.get(instruction.op)) || [];

/** Any plain operation is plainer than a predicated one. */
const predicatedRank = Math.max(...related.map(({ length }) => length));

export const operationRank = (instruction: Instruction): number =>
  vectorIntrinsicOf(instruction)?.stem.startsWith('vp.') ? predicatedRank : plainerAlternatives(instruction).length;
