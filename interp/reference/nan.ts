import { type FloatFormat, isNan, movePayload } from '../float/format.ts';
import type { RunSettings } from './machine.ts';

/** The patterns that an operation may give for a NaN result, the preferred one first. */
export function nanPatterns(
  from: FloatFormat,
  to: FloatFormat,
  operands: readonly bigint[],
  { side, ownNans, modelled }: RunSettings,
): bigint[] {
  const payloads = new Set(ownNans ? [to.quietBit, to.fractionMask] : [to.quietBit]);
  for (const operand of operands) {
    if (!isNan(from, operand)) continue;
    const payload = movePayload(from, to, operand);
    payloads.add(payload | to.quietBit);
    // LLVM permits a signalling NaN to pass through, yet its analyses assume that none does. Neither is held against it.
    if ((side === 'old' || modelled) && payload !== 0n) payloads.add(payload);
  }
  const patterns: bigint[] = [];
  for (const payload of payloads) patterns.push(to.infinity | payload, to.signBit | to.infinity | payload);
  return patterns;
}
