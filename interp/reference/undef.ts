import { fromNumber } from '../float/arithmetic.ts';
import type { OperationName } from '../ir/operations.ts';
import type { ScalarType } from '../ir/types.ts';
import type { LaneContext } from '../semantics/lane-semantics.ts';
import { allOnes, Choice, Indeterminate, type Lane, Pending, partlyUndef, Undef, wholeUndef } from './lanes.ts';
import type { AbstractMachine } from './machine.ts';

/** Every value is listed for at most this many open bits. */
const listedBits = 3;

function likelyValues(type: ScalarType, mask: bigint): bigint[] {
  if (type.kind !== 'float') return [0n, 1n, mask, mask >> 1n, (mask >> 1n) + 1n, 2n];
  const { one, signBit, infinity, preferredNan } = type.format;
  return [0n, preferredNan, one, signBit, infinity, signBit | one, signBit | infinity, 1n, fromNumber(type.format, 2)];
}

/** Gives the undef bits a value: one of those that compilers pick, or that would explain the other program's result. */
export function guess(
  machine: AbstractMachine,
  { bits, mask }: Undef,
  type: ScalarType,
  origin: 'undef' | 'freeze',
): Lane {
  const complete = mask < 1n << BigInt(listedBits);
  const tried = complete
    ? Array.from({ length: Number(mask) + 1 }, (_, value) => BigInt(value))
    : [...likelyValues(type, mask), ...(machine.settings.hints ?? [])];
  if (!complete) machine.guessed = true;
  const options = [...new Set(tried.map((value) => bits | (value & mask)))];
  const lane = new Pending(new Choice(type, origin === 'undef'), options, undefined);
  // A value computed from undef may differ at each use, so even a full list of options does not cover it.
  return complete && origin === 'freeze' ? lane : new Indeterminate(lane, { origin, mayBePoison: false });
}

const asUndef = (lane: Lane | undefined): Undef | undefined =>
  lane instanceof Undef ? lane : typeof lane === 'bigint' ? new Undef(lane, 0n) : undefined;

/** The result of an operation that keeps undef bits apart from the others, or undefined if this one does not. */
export function bitwiseUndef(op: OperationName, context: LaneContext, operands: readonly Lane[]): Lane | undefined {
  const a = asUndef(operands[0]);
  const b = asUndef(operands[1] ?? 0n);
  if (!a || !b || context.flags.length > 0) return undefined;
  const all = allOnes(context.resultBits);
  const open = a.mask | b.mask;
  const shifts = b.mask === 0n && b.bits < context.widthBits;
  switch (op) {
    case 'add':
    case 'sub':
      return a.mask === all || b.mask === all ? wholeUndef(context.resultBits) : undefined;
    case 'xor':
      return partlyUndef(a.bits ^ b.bits, open);
    case 'and':
      return partlyUndef(a.bits & b.bits, open & (a.bits | a.mask) & (b.bits | b.mask));
    case 'or':
      return partlyUndef(a.bits | b.bits, open & ~(a.bits | b.bits));
    case 'trunc':
    case 'zext':
      return partlyUndef(a.bits & all, a.mask & all);
    case 'shl':
      return shifts ? partlyUndef((a.bits << b.bits) & all, (a.mask << b.bits) & all) : undefined;
    case 'lshr':
      return shifts ? partlyUndef(a.bits >> b.bits, a.mask >> b.bits) : undefined;
    case 'fneg':
      return partlyUndef(a.bits ^ context.to.signBit, a.mask);
    case 'fabs':
      return partlyUndef(a.bits & context.to.magnitudeMask, a.mask & context.to.magnitudeMask);
    default:
      return undefined;
  }
}
