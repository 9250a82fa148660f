import { type FloatFormat, isNan, isSignalling, movePayload } from '../float/format.ts';
import type { RunSettings } from './machine.ts';

/** The patterns that an operation may give for a NaN result, the preferred one first. */
export function nanPatterns(
  from: FloatFormat,
  to: FloatFormat,
  operands: readonly bigint[],
  quiets: boolean,
  { side, ownNans, modelled, reading, disputes }: RunSettings,
): bigint[] {
  disputes?.add('leniency');
  // LLVM permits a signalling NaN to pass through, yet its analyses assume that none does. Neither is held against it.
  const passes = !quiets && (side === 'old' || modelled || reading !== undefined);
  // There are seldom more than three, and a set of bigints is slow.
  const payloads = ownNans ? [to.quietBit, to.fractionMask] : [to.quietBit];
  if (ownNans === 'inverted') payloads.push(to.fractionMask ^ to.quietBit);
  for (const operand of operands) {
    if (!isNan(from, operand)) continue;
    const payload = movePayload(from, to, operand);
    const quiet = payload | to.quietBit;
    if (!payloads.includes(quiet)) payloads.push(quiet);
    if (passes && payload !== 0n && !payloads.includes(payload)) payloads.push(payload);
  }
  const patterns: bigint[] = [];
  for (const payload of payloads) patterns.push(to.infinity | payload, to.signBit | to.infinity | payload);
  return patterns;
}

/** Whether a result is a computed NaN's pattern but for its payload, which a target may choose. */
export function isLikeNan(format: FloatFormat, pattern: bigint, result: bigint): boolean {
  if (!isNan(format, pattern) || !isNan(format, result) || (pattern ^ result) & format.signBit) return false;
  return isSignalling(format, pattern) || !isSignalling(format, result);
}
