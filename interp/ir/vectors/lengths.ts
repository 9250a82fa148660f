import { remembering } from '../../base/remembering.ts';
import { findAttribute } from '../attributes.ts';
import { type Instruction, usesOf } from '../instructions.ts';
import { type IrFunction, instructionsOf, type Program } from '../module.ts';
import { reachedBy, reachedInstructions } from '../reach.ts';
import { holdsScalable, laneCount } from '../types.ts';
import type { Value } from '../values.ts';
import { vectorIntrinsicOf } from '../vector-intrinsics.ts';

/** The values that vscale may have: the powers of two between these. */
export type VscaleRange = readonly [least: number, most: number];

export const anyVscale: VscaleRange = [1, Number.POSITIVE_INFINITY];
const usualVscales = [1, 2, 4];

const isScalableValue = (value: Value): boolean =>
  holdsScalable(value.type) || (value.kind === 'expression' && dependsOnVscale(value.instruction));

function dependsOnVscale(instruction: Instruction): boolean {
  const stem = vectorIntrinsicOf(instruction)?.stem;
  const last = instruction.operands.at(-1);
  return (
    stem === 'vscale' ||
    (stem === 'get.vector.length' && last?.kind === 'bits' && last.bits === 1n) ||
    holdsScalable(instruction.type) ||
    (instruction.op === 'alloca' && holdsScalable(instruction.allocated)) ||
    (instruction.op === 'getelementptr' && holdsScalable(instruction.indexed)) ||
    usesOf(instruction).some(isScalableValue)
  );
}

export const isScalableFunction: (fn: IrFunction) => boolean = remembering(
  (fn: IrFunction) =>
    holdsScalable(fn.resultType) ||
    fn.parameters.some(({ type }) => holdsScalable(type)) ||
    instructionsOf(fn).some(dependsOnVscale),
);

/** Whether what the program does may depend on vscale. */
export const isScalable = (program: Program): boolean => reachedBy(program).functions.some(isScalableFunction);

export const asksForLength = (program: Program): boolean =>
  reachedInstructions(program).some((each) => vectorIntrinsicOf(each)?.stem === 'get.vector.length');

/** Whether it may depend on anything that a vector unit settles. */
export const dependsOnUnit = (program: Program): boolean => isScalable(program) || asksForLength(program);

/** What the function's `vscale_range` says. */
export function statedRange({ attributes }: Pick<IrFunction, 'attributes'>): VscaleRange {
  const argument = findAttribute(attributes, 'vscale_range')?.argument;
  if (argument === undefined) return anyVscale;
  const [least, most = least] = argument.split(',').map(Number);
  return [least || 1, most || Number.POSITIVE_INFINITY];
}

/** What a list of RISC-V's features implies. A vscale is 64 bits of a register, and V has 128 at least. */
export function rangeOfFeatures(features: string): VscaleRange {
  const stated = [...features.matchAll(/\+zvl(\d+)b\b/g)].map(([, bits]) => Number(bits));
  return [Math.max(64, ...stated, /\+v(?![\w.-])/.test(features) ? 128 : 0) / 64, Number.POSITIVE_INFINITY];
}

export const rangeOfTarget = ({ attributes }: IrFunction): VscaleRange =>
  rangeOfFeatures(findAttribute(attributes, '"target-features"')?.argument ?? '');

export const commonRange = (ranges: readonly VscaleRange[]): VscaleRange => [
  Math.max(1, ...ranges.map(([least]) => least)),
  Math.min(...ranges.map(([, most]) => most)),
];

/** Those of 1, 2 and 4 that are in the range. If that is not two, the least two that are. */
export function vscalesIn([least, most]: VscaleRange): number[] {
  const permitted = (vscale: number): boolean => vscale >= least && vscale <= most;
  const usual = usualVscales.filter(permitted);
  return usual.length > 1 ? usual : [least, 2 * least].filter(permitted);
}

/** The most that RVV permits, the most that SVE does, and the lanes of SVE's longest vector. */
const far = { vscale: 1024, vscaleOfVectors: 16, lanes: 256 } as const;

/** The greatest vscale in the range at which these programs can be run at a fair cost. */
export function farVscale(programs: readonly Program[], [, most]: VscaleRange): number {
  const values = programs.flatMap((program) => [
    ...program.fn.parameters,
    ...reachedInstructions(program).flatMap((each) => [each, ...usesOf(each)]),
  ]);
  const lanes = values.reduce((max, { type }) => (holdsScalable(type) ? Math.max(max, laneCount(type)) : max), 0);
  // Without a range, a pass may still know what its target permits.
  const isOfTarget = !Number.isFinite(most) && programs.some(({ module }) => module.triple);
  const affordable = lanes === 0 && !isOfTarget ? far.vscale : Math.min(far.vscaleOfVectors, far.lanes / lanes);
  return 2 ** Math.floor(Math.log2(Math.min(most, affordable)));
}
