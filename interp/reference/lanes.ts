import type { Exact } from '../float/exact.ts';
import type { FloatFormat } from '../float/format.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import type { Allocation } from './allocation.ts';
import type { Bounds } from './bounds/bounds.ts';
import type { Argument } from './promises/argument.ts';

/** A result under `contract`, which a later operation may use without its rounding. */
export class Unrounded {
  readonly bits: bigint;
  readonly exact: Exact;

  constructor(bits: bigint, exact: Exact) {
    this.bits = bits;
    this.exact = exact;
  }
}

/** One behaviour's value of a lane. */
export type Settled = bigint | typeof POISON | Unrounded;

/** One of LLVM's choices, which is made only when something depends on it. */
export class Choice {
  /** The index of the option taken; -1 while it is open. */
  taken = -1;
  /** The instruction that it arose at. */
  readonly site: object;
  /** Whether it picks the value of an undef. */
  readonly ofUndef: boolean;

  constructor(site: object, ofUndef = false) {
    this.site = site;
    this.ofUndef = ofUndef;
  }
}

/** A value for each option of a choice. Lanes that share the choice stay in step. */
export class Pending {
  readonly choice: Choice;
  readonly options: readonly Settled[];
  /** Set if the options that are NaNs of this format were computed, and so match any NaN in a result. */
  readonly computedNan: FloatFormat | undefined;

  constructor(choice: Choice, options: readonly Settled[], computedNan: FloatFormat | undefined) {
    this.choice = choice;
    this.options = options;
    this.computedNan = computedNan;
  }
}

/** The bits in `mask` are undef, and are zero in `bits`. */
export class Undef {
  readonly bits: bigint;
  readonly mask: bigint;

  constructor(bits: bigint, mask: bigint) {
    this.bits = bits & ~mask;
    this.mask = mask;
  }
}

/** An address, and the object that it may access. Without one, it was made from an integer. */
export class Pointer {
  readonly address: bigint;
  readonly allocation: Allocation | undefined;
  /** The innermost argument with promises that it is derived from. */
  readonly basis: Argument | undefined;

  constructor(address: bigint, allocation: Allocation | undefined, basis?: Argument) {
    this.basis = basis;
    this.address = address;
    this.allocation = allocation;
  }
}

/** Why a value's full set of behaviours cannot be listed. Where two meet, the later in this list is kept. */
export const origins = {
  freeze: 'a frozen poison, or another value that LLVM leaves open',
  undef: 'undef',
  order: 'the order of atomic operations',
  address: 'the address of a stack or global object',
  rewrite: 'reassoc, arcp, afn or !fpmath',
  library: 'a library function with no promised accuracy',
  unbounded: 'an approximate value whose bounds decide nothing',
  encoding: 'an x86_fp80 whose integer bit contradicts its exponent',
  invented: 'the result of a function that is not modelled',
} as const;
export type Origin = keyof typeof origins;

export interface Indeterminacy {
  readonly origin: Origin;
  /** Whether some behaviour that is not listed could be poison. */
  readonly mayBePoison: boolean;
}

/** A value with more behaviours than `sample` lists. */
export class Indeterminate implements Indeterminacy {
  readonly sample: Listed;
  readonly origin: Origin;
  readonly mayBePoison: boolean;
  /** For an approximate float: all the values that it may have, where those are known. */
  readonly bounds: Bounds | undefined;

  constructor(sample: Listed, { origin, mayBePoison }: Indeterminacy, bounds?: Bounds) {
    this.bounds = bounds;
    this.sample = sample;
    this.origin = origin;
    this.mayBePoison = mayBePoison;
  }
}

export type Listed = Settled | Pending | Undef | Pointer;

/** One scalar of a value in the reference interpreter. Nearly always it is a plain `bigint`. */
export type Lane = Listed | Indeterminate;

export const allOnes = (widthBits: number): bigint => (1n << BigInt(widthBits)) - 1n;
export const wholeUndef = (widthBits: number): Undef => new Undef(0n, allOnes(widthBits));
export const partlyUndef = (bits: bigint, mask: bigint): Lane => (mask === 0n ? bits : new Undef(bits, mask));
export const nullPointer: Pointer = new Pointer(0n, undefined);

export const sampleOf = (lane: Lane): Listed => (lane instanceof Indeterminate ? lane.sample : lane);

export function rounded(value: Settled): bigint | typeof POISON {
  return value instanceof Unrounded ? value.bits : value;
}

const originOrder = Object.keys(origins);

export function mergeIndeterminacy(
  a: Indeterminacy | undefined,
  b: Indeterminacy | undefined,
): Indeterminacy | undefined {
  if (!a || !b) return a ?? b;
  const origin = originOrder.indexOf(a.origin) > originOrder.indexOf(b.origin) ? a.origin : b.origin;
  // Undef is UB in the same places as poison, which must not be forgotten along with its origin.
  const hidesUndef = origin !== 'undef' && (a.origin === 'undef' || b.origin === 'undef');
  return { origin, mayBePoison: a.mayBePoison || b.mayBePoison || hidesUndef };
}

export function indeterminacyOf(lanes: readonly Lane[]): Indeterminacy | undefined {
  let found: Indeterminacy | undefined;
  for (const lane of lanes) if (lane instanceof Indeterminate) found = mergeIndeterminacy(found, lane);
  return found;
}

/** The options that a lane still has. */
export function openOptions({ choice, options }: Pending): readonly Settled[] {
  return choice.taken < 0 ? options : [options[choice.taken]];
}

export function canBePoison(lane: Lane): boolean {
  if (lane instanceof Indeterminate) return lane.mayBePoison || canBePoison(lane.sample);
  return lane === POISON || (lane instanceof Pending && openOptions(lane).includes(POISON));
}

/** The lane with each open choice at its first option. Nothing is recorded. */
export function peek(lane: Lane): bigint | typeof POISON | Undef | Pointer {
  const sample = sampleOf(lane);
  if (sample instanceof Pending) return rounded(sample.options[Math.max(0, sample.choice.taken)]);
  return sample instanceof Unrounded ? sample.bits : sample;
}
