import { isNan } from '../float/format.ts';
import { i8, type ScalarType } from '../ir/types.ts';
import { type BitPiece, cut } from '../reference/bit-pieces.ts';
import type { Bounds } from '../reference/bounds/bounds.ts';
import type { Bytes } from '../reference/bytes.ts';
import {
  type Choice,
  Indeterminate,
  type Lane,
  type Origin,
  origins,
  Pending,
  Pointer,
  partlyUndef,
  peek,
  rounded,
  sampleOf,
  Undef,
} from '../reference/lanes.ts';
import { isLikeNan } from '../reference/nan.ts';
import type { CallRecord, RunOutcome } from '../reference/outcome.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { boundsOf, hasNewLicence, isOutOfReach, placing, ulpsBetween } from './approximate-match.ts';
import { unmatchedCallee } from './early-ending.ts';
import { matchExceptions } from './exception-match.ts';
import { HeapMatch } from './heap-match.ts';
import { matchOutput } from './output-match.ts';
import { type EffectDifference, matchEndings, matchRounding, matchVolatiles, newClaim } from './promise-match.ts';
import { lostGuarantee, matchRaces } from './thread-match.ts';

/** One value of one behaviour. */
type Seen = ReturnType<typeof peek>;

type OutputPlace =
  | { readonly kind: 'result'; readonly lane: number }
  /** `storedBy` says which of the programs wrote there. */
  | {
      readonly kind: 'memory';
      readonly object: string;
      readonly offsetBytes: number;
      readonly storedBy: 'both' | 'old' | 'new';
    }
  /** What a callee is given or can read; `lane` is -1 for memory that no argument leads to. */
  | { readonly kind: 'argument'; readonly callee: string; readonly lane: number };

export type Difference =
  | {
      readonly kind: 'value';
      readonly place: OutputPlace;
      readonly type: ScalarType;
      readonly expected: Seen;
      readonly actual: Seen;
      /** If the old value is approximate: its bounds, which the new one is outside. */
      readonly bounds?: Bounds;
      /** Set if the old outcome allows the new value, but not with the choice that an earlier value needed. */
      readonly isTied?: boolean;
    }
  | { readonly kind: 'ub'; readonly reason: string }
  | EffectDifference
  /** The programs call different functions, or one returns where the other does not. */
  | { readonly kind: 'calls'; readonly expected: string | undefined; readonly actual: string | undefined };

/** With no differences and no doubt, the old outcome allows the new one. */
export interface Match {
  readonly differences: readonly Difference[];
  /** Set if the outcomes differ in a way that the rules may permit. */
  readonly doubt: string | undefined;
  readonly approximate?: ApproximateMatch;
}

/** What became of the old outcome's approximate values. */
interface ApproximateMatch {
  /** How many of them allow the new value; and how many would have allowed nearly any. */
  inside: number;
  wide: number;
  /** The greatest distance among those with tight bounds. */
  ulps: number;
  /** Where an estimate is grossly off. */
  readonly gross: Difference[];
  /** Whether the new outcome has one with a licence that the old one lacks. */
  hasNewLicence: boolean;
}

/** How calls of one function count: not at all, as results, or as results that a pass may move, or drop or replace. */
export type CallWeight = 'ignored' | 'result' | 'unordered' | 'doubtful';

const differencesKept = 256;

const wholePiece = (lane: Lane, widthBits: number): BitPiece => ({ lane, laneBits: widthBits, shift: 0, widthBits });

/** The value of the pieces in the behaviour that the new outcome stands for. */
export function seenIn(pieces: readonly BitPiece[]): Seen {
  if (pieces.length === 1 && pieces[0].widthBits === pieces[0].laneBits) return peek(pieces[0].lane);
  let bits = 0n;
  let mask = 0n;
  for (const piece of pieces.toReversed()) {
    const value = peek(piece.lane);
    if (value === POISON) return POISON;
    const own = typeof value === 'bigint' ? value : value instanceof Undef ? value.bits : value.address;
    bits = (bits << BigInt(piece.widthBits)) | cut(own, piece);
    mask = (mask << BigInt(piece.widthBits)) | (value instanceof Undef ? cut(value.mask, piece) : 0n);
  }
  return partlyUndef(bits, mask) as Seen;
}

function samePlace(old: Pointer, actual: Pointer): boolean {
  if (!old.allocation || !actual.allocation) return old.address === actual.address;
  return (
    old.allocation.name === actual.allocation.name &&
    old.address - old.allocation.base === actual.address - actual.allocation.base
  );
}

/** Checks one behaviour of the new program against all that an outcome of the old one stands for. */
class Matcher {
  readonly differences: Difference[] = [];
  doubt: string | undefined;
  approximate: ApproximateMatch | undefined;
  readonly heap: HeapMatch;
  /** Whether the heap objects that the values at hand point to outlive the run, or are only used by a callee. */
  escapes = true;
  private readonly isModel: boolean;
  /** Whether a computed NaN allows one with another payload. A target may have its own; a proof of IR allows none. */
  private readonly anyPayload: boolean;
  /** For each open choice, the options that agree with the values so far. */
  private readonly remaining = new Map<Choice, number[]>();
  /** Indeterminate values come last, so that they never use up a choice that an exact value needs. */
  private readonly deferred: (() => void)[] = [];

  constructor(old: RunOutcome, { settings, memory }: RunOutcome) {
    this.heap = new HeapMatch(old.memory, memory);
    this.isModel = settings?.modelled === true;
    this.anyPayload = this.isModel || !settings?.reading;
  }

  finish(): Match {
    for (const check of this.deferred) check();
    return this;
  }

  lanes(old: Lane, actual: Lane, type: ScalarType, place: OutputPlace): void {
    if (old === actual && typeof old === 'bigint') return;
    const widthBits = type.kind === 'pointer' ? 64 : type.widthBits;
    this.pieces(wholePiece(old, widthBits), [wholePiece(actual, widthBits)], type, () => ({
      kind: 'value',
      place,
      type,
      expected: peek(old),
      actual: peek(actual),
    }));
  }

  bytes(
    old: Bytes,
    actual: Bytes,
    placeAt: (offsetBytes: number, storedBy: 'both' | 'old' | 'new') => OutputPlace,
  ): void {
    const end = old === actual ? 0 : Math.min(old.data.length, actual.data.length);
    for (let offset = 0; offset < end; offset++) {
      if (old.plainlyEqual(actual, offset) || old.undefAllows(actual, offset)) continue;
      const at = offset;
      const size = Math.min(old.laneSizeAt(at), end - at);
      const stored = old.typeStoredAt(at);
      const type = stored && (stored.kind === 'pointer' || stored.widthBits === 8 * size) ? stored : i8;
      this.pieces(old.pieces(at, size)[0], actual.pieces(at, size), type, () =>
        describeBytes(old, actual, at, placeAt),
      );
      offset += size - 1;
    }
  }

  private pieces(old: BitPiece, actual: readonly BitPiece[], type: ScalarType, describe: () => Difference): void {
    if (this.matchesOnHeap(old, actual)) return;
    const check = (): void => {
      const seen = seenIn(actual);
      const isWhole = old.widthBits === old.laneBits;
      const [bounds, own] = [boundsOf(old.lane), actual.length === 1 ? boundsOf(actual[0].lane) : undefined];
      const isExact = typeof old.lane === 'bigint';
      // A model has no flags of its own: its approximate instructions are judged by their values.
      if (own && (bounds ? !this.isModel : isExact) && hasNewLicence(bounds, own))
        this.approximations.hasNewLicence = true;
      if (this.allows(old, seen, type)) {
        if (bounds) this.approximations.inside++;
        return;
      }
      const isInvented = actual.some(({ lane }) => lane instanceof Indeterminate && lane.origin === 'invented');
      if (bounds && isWhole && typeof seen === 'bigint' && !isInvented) {
        this.place(bounds, peek(old.lane) as bigint, seen, own, describe);
        return;
      }
      if (isUnbounded(old.lane, seen) && !isInvented) {
        this.approximations.wide++;
        return;
      }
      const doubt = doubtAbout(old, actual, seen, this.isModel);
      if (doubt) this.doubt ??= doubt;
      else if (this.differences.length < differencesKept)
        this.differences.push(this.asChosen(old, seen, type, describe));
    };
    if (old.lane instanceof Indeterminate) this.deferred.push(check);
    else check();
  }

  /** The difference from the option that the values so far leave, which need not be the usual one. */
  private asChosen(old: BitPiece, seen: Seen, type: ScalarType, describe: () => Difference): Difference {
    const sample = sampleOf(old.lane);
    const left = sample instanceof Pending && sample.choice.taken < 0 && this.remaining.get(sample.choice);
    if (!left) return describe();
    const { choice } = sample;
    this.remaining.delete(choice);
    const isTied = this.allows(old, seen, type);
    this.remaining.set(choice, left);
    if (!isTied) return describe();
    choice.taken = left[0];
    const difference = { ...describe(), isTied };
    choice.taken = -1;
    return difference;
  }

  /** False unless the old value is of a pointer to the heap, and the new one is an address. */
  private matchesOnHeap(old: BitPiece, actual: readonly BitPiece[]): boolean {
    const pointer = sampleOf(old.lane);
    if (!(pointer instanceof Pointer) || pointer.allocation?.kind !== 'heap') return false;
    const seen = seenIn(actual);
    if (seen === POISON || seen instanceof Undef) return false;
    const other = seen instanceof Pointer ? seen : new Pointer(seen, undefined);
    const isWhole = old.widthBits === old.laneBits;
    const difference = isWhole && this.heap[this.escapes ? 'pair' : 'lend'](pointer, other);
    const isInvented = actual.some(({ lane }) => lane instanceof Indeterminate && lane.origin === 'invented');
    if (!isWhole) this.doubt ??= 'a part of a pointer to the heap is a result';
    else if (difference && old.lane instanceof Indeterminate) this.doubt ??= dependsOn(old.lane.origin);
    else if (difference && isInvented) this.doubt ??= dependsOn('invented');
    else if (difference) this.differences.push(difference);
    return true;
  }

  private get approximations(): ApproximateMatch {
    this.approximate ??= { inside: 0, wide: 0, ulps: 0, gross: [], hasNewLicence: false };
    return this.approximate;
  }

  private place(
    bounds: Bounds,
    sample: bigint,
    bits: bigint,
    own: Bounds | undefined,
    describe: () => Difference,
  ): void {
    const { approximations } = this;
    const found = placing(bounds, sample, bits, own, this.isModel);
    if (found !== 'wide')
      approximations.ulps = Math.max(approximations.ulps, ulpsBetween(bounds.format, sample, bits) ?? 0);
    if (found === 'inside' || found === 'wide') approximations[found]++;
    else {
      const list = found === 'gross' ? approximations.gross : this.differences;
      if (list.length < differencesKept) list.push({ ...describe(), bounds } as Difference);
    }
  }

  private allows(piece: BitPiece, seen: Seen, type: ScalarType): boolean {
    const old = sampleOf(piece.lane);
    const whole = piece.widthBits === piece.laneBits;
    if (old === POISON) return true;
    // A pointer to the stack is of no use to the caller, and a pass may hand a callee a copy.
    if (old instanceof Pointer && old.allocation?.kind === 'stack') return seen !== POISON;
    if (old instanceof Pointer && whole && seen instanceof Pointer) return samePlace(old, seen);
    const bits = seen instanceof Pointer ? seen.address : seen;
    if (old instanceof Undef) {
      const fixed = ~cut(old.mask, piece);
      if (bits === POISON || (bits instanceof Undef && (bits.mask & fixed) !== 0n)) return false;
      return ((bits instanceof Undef ? bits.bits : bits) & fixed) === cut(old.bits, piece);
    }
    if (!(old instanceof Pending))
      return bits === cut(old instanceof Pointer ? old.address : (rounded(old) as bigint), piece);
    const { choice, options, computedNan } = old;
    const anyPayload = this.anyPayload && whole && type.kind === 'float' && type.format === computedNan;
    const open = this.remaining.get(choice) ?? (choice.taken < 0 ? [...options.keys()] : [choice.taken]);
    // Only what holds for all of a NaN's options is certain: two uses of one NaN need not agree in sign.
    const isAnyNan =
      anyPayload &&
      typeof bits === 'bigint' &&
      options.some((option) => typeof option === 'bigint' && isLikeNan(computedNan, option, bits));
    const fitting = open.filter((index) => {
      const option = rounded(options[index]);
      if (option === POISON || cut(option, piece) === bits) return true;
      return isAnyNan && isNan(computedNan, option);
    });
    if (fitting.length > 0) this.remaining.set(choice, fitting);
    return fitting.length > 0;
  }
}

const isUnbounded = (old: Lane, seen: Seen): boolean =>
  old instanceof Indeterminate && old.origin === 'unbounded' && (old.mayBePoison || seen !== POISON);

const dependsOn = (origin: Origin): string => `they differ in a value that depends on ${origins[origin]}`;

/** The new value is approximate, and its bounds do not rule out the old one's exact result. */
function mayBeMet(old: BitPiece, actual: readonly BitPiece[], isOpen: (origin: Origin) => boolean): boolean {
  if (!actual.some(({ lane }) => lane instanceof Indeterminate && isOpen(lane.origin))) return false;
  const own = actual.length === 1 ? boundsOf(actual[0].lane) : undefined;
  return !(own?.format.widthBits === old.laneBits && old.widthBits === old.laneBits && isOutOfReach(old.lane, own));
}

function doubtAbout(piece: BitPiece, actual: readonly BitPiece[], seen: Seen, isModel: boolean): string | undefined {
  const old = piece.lane;
  if (actual.some(({ lane }) => lane instanceof Indeterminate && lane.origin === 'invented'))
    return dependsOn('invented');
  if (mayBeMet(piece, actual, (origin) => origin === 'library')) return dependsOn('library');
  if (isModel && mayBeMet(piece, actual, (origin) => origin !== 'undef'))
    return 'they differ in a value that the target only approximates';
  if (
    old instanceof Pointer &&
    old.allocation?.kind !== 'buffer' &&
    !old.allocation?.visible &&
    seen instanceof Pointer &&
    old.allocation
  ) {
    return 'they give pointers to different internal globals';
  }
  if (!(old instanceof Indeterminate)) return undefined;
  // Whatever a frozen or approximate value is, it is not poison or undef.
  const undefinedNow = seen === POISON || (seen instanceof Undef && old.origin !== 'undef');
  const certain = undefinedNow && !old.mayBePoison && old.origin !== 'invented';
  return certain ? undefined : dependsOn(old.origin);
}

/** Shows the whole number that the byte belongs to. */
function describeBytes(
  old: Bytes,
  actual: Bytes,
  at: number,
  placeAt: (offset: number, storedBy: 'both' | 'old' | 'new') => OutputPlace,
): Difference {
  const sizeOf = (type: ScalarType): number =>
    type.kind === 'pointer' ? old.laneSizeAt(at) : Math.ceil(type.widthBits / 8);
  let [start, type]: [number, ScalarType] = [at, i8];
  for (let from = at; from >= 0 && from > at - 16; from--) {
    const found = old.typeStoredAt(from) ?? actual.typeStoredAt(from);
    if (!found) continue;
    if (from + sizeOf(found) > at && from + sizeOf(found) <= Math.min(old.data.length, actual.data.length))
      [start, type] = [from, found];
    break;
  }
  const storedBy = old.written[at] === actual.written[at] ? 'both' : old.written[at] ? 'old' : 'new';
  const [expected, seen] = [old, actual].map((bytes) => seenIn(bytes.pieces(start, sizeOf(type))));
  return { kind: 'value', place: placeAt(start, storedBy), type, expected, actual: seen };
}

function matchCalls(matcher: Matcher, old: readonly CallRecord[], actual: readonly CallRecord[]): void {
  for (let index = 0; index < Math.max(old.length, actual.length); index++) {
    const [before, after] = [old.at(index), actual.at(index)];
    if (!before || !after || before.callee !== after.callee) {
      matcher.differences.push({ kind: 'calls', expected: before?.callee, actual: after?.callee });
      return;
    }
    if (before.lanes.length !== after.lanes.length) {
      matcher.doubt ??= `@${before.callee} is called with other types`;
      continue;
    }
    for (const [lane, type] of before.types.entries()) {
      const place = { kind: 'argument', callee: before.callee, lane } as const;
      matcher.lanes(before.lanes[lane], after.lanes[lane], type, place);
      const pointer = before.lanes[lane];
      if (!before.keeps[lane] || !(pointer instanceof Pointer) || pointer.allocation?.kind !== 'heap') continue;
      matcher.escapes = true;
      matcher.lanes(pointer, after.lanes[lane], type, place);
      matcher.escapes = false;
    }
    for (const [route, read] of before.conduct.seen) {
      const readNow = after.conduct.seen.get(route);
      const lane = Number(/^#(\d+)/.exec(route)?.[1] ?? -1);
      if (readNow) matcher.bytes(read, readNow, () => ({ kind: 'argument', callee: before.callee, lane }));
    }
  }
}

function matchPromises(matcher: Matcher, old: RunOutcome, actual: RunOutcome): void {
  const volatile = matchVolatiles(old, actual, (before, after, { allocation, offset }) =>
    matcher.bytes(before, after, (at) => ({
      kind: 'memory',
      object: allocation.name,
      offsetBytes: offset + at,
      storedBy: 'both',
    })),
  );
  if (volatile === 'split') matcher.doubt ??= 'a volatile access of several values is split';
  const effect =
    volatile === 'split'
      ? undefined
      : (volatile ?? matchEndings(old, actual) ?? matchRaces(old, actual) ?? matchRounding(old, actual));
  matcher.doubt ??= lostGuarantee(old, actual);
  const reason = newClaim(old, actual);
  if (effect) matcher.differences.push(effect);
  else if (reason)
    matcher.differences.push({ kind: 'effect', symptom: 'poison', expected: 'no such promise', actual: reason });
}

function matchPrinted(matcher: Matcher, { output: old = [] }: RunOutcome, { output = [] }: RunOutcome): void {
  const difference = matchOutput(old, output, ({ lane, type, callee }, after) =>
    matcher.lanes(lane, after.lane, type, { kind: 'argument', callee, lane: -1 }),
  );
  if (difference === 'open') matcher.doubt ??= 'they print in different forms a value that LLVM leaves open';
  else if (difference) matcher.differences.push(difference);
}

/** Once all the pointers that lead to the heap from outside have been met. */
function matchHeap(matcher: Matcher): void {
  matcher.escapes = true;
  const contents = matcher.heap.compareContents((old, actual, object) =>
    matcher.bytes(old, actual, (offsetBytes, storedBy) => ({ kind: 'memory', object, offsetBytes, storedBy })),
  );
  const difference = contents ?? matcher.heap.compareFrees();
  if (difference) matcher.differences.push(difference);
}

/** Whether each value of a new outcome is allowed by some old one, given its match with each of those. */
export function allowsEachValue(matches: readonly Match[]): boolean {
  const isPlain = ({ differences, doubt, approximate }: Match): boolean =>
    !doubt && !approximate && differences.length < differencesKept && differences.every(({ kind }) => kind === 'value');
  const wrongPlaces = ({ differences }: Match): string[] =>
    differences.flatMap((one) =>
      one.kind === 'value' && !one.isTied ? JSON.stringify({ ...one.place, storedBy: undefined }) : [],
    );
  // Most mismatches have one old behaviour and nothing tied.
  const [{ differences }] = matches;
  if (matches.length === 1) return isPlain(matches[0]) && differences.every((one) => 'isTied' in one);
  if (!matches.every(isPlain)) return false;
  const [first, ...others] = matches.map(wrongPlaces);
  return !first.some((place) => others.every((places) => places.includes(place)));
}

/** Both outcomes must have ended normally. The new one stands for the behaviour that `peek` sees. */
export function matchOutcomes(
  old: RunOutcome,
  actual: RunOutcome,
  resultTypes: readonly ScalarType[],
  weigh: (callee: string) => CallWeight,
  oldDeclares: (object: string) => boolean,
): Match {
  const matcher = new Matcher(old, actual);
  const haveReturned = old.kind === 'returned' && actual.kind === 'returned';
  if (haveReturned) {
    for (const [lane, type] of resultTypes.entries())
      matcher.lanes(old.lanes[lane], actual.lanes[lane], type, { kind: 'result', lane });
    const changed = [...old.memory.changedAllocations(), ...actual.memory.changedAllocations()];
    for (const object of new Set(changed.map((allocation) => allocation.name))) {
      const [was, is] = [old, actual].map(({ memory }) => memory.allocationNamed(object));
      if (was && !old.memory.isLive(was)) continue;
      // A variable that the old program never uses stays as it was.
      const unused = !was && is && oldDeclares(object);
      const before = unused ? actual.memory.initialBytesOf(is) : was && old.memory.bytesOf(was);
      const after = is && actual.memory.bytesOf(is);
      if (!before || !after) matcher.doubt ??= `only one of the programs has ${object}`;
      else matcher.bytes(before, after, (offsetBytes, storedBy) => ({ kind: 'memory', object, offsetBytes, storedBy }));
    }
  }
  matcher.escapes = false;
  matchPromises(matcher, old, actual);
  matchPrinted(matcher, old, actual);
  if (old.calls.length + actual.calls.length > 0) matchWeighedCalls(matcher, old, actual, weigh);
  if (haveReturned) matchHeap(matcher);
  matcher.finish();
  const exception = matchExceptions(old, actual);
  if (typeof exception === 'string') matcher.doubt ??= exception;
  // A wrong value says more.
  else if (exception && matcher.differences.length === 0) matcher.differences.push(exception);
  return matcher;
}

function matchWeighedCalls(
  matcher: Matcher,
  old: RunOutcome,
  actual: RunOutcome,
  weigh: (callee: string) => CallWeight,
): void {
  const unmatched = unmatchedCallee(old, actual);
  if (unmatched && weigh(unmatched) === 'ignored')
    matcher.doubt ??= `one program does not call @${unmatched}, which need not return`;
  const counted = ({ calls }: RunOutcome): CallRecord[] => calls.filter(({ callee }) => weigh(callee) !== 'ignored');
  const certain = matcher.differences.length;
  const all = [...old.calls, ...actual.calls];
  const [before, after] = [counted(old), counted(actual)];
  const unordered = all.find(({ callee }) => weigh(callee) === 'unordered');
  const isReordered = unordered && before.some(({ callee }, index) => callee !== after[index]?.callee);
  if (isReordered) for (const calls of [before, after]) calls.sort((a, b) => a.callee.localeCompare(b.callee));
  matchCalls(matcher, before, after);
  if (isReordered && matcher.differences.length === certain)
    matcher.doubt ??= `a pass may move the call of @${unordered.callee} past others`;
  const doubtful = all.find(({ callee }) => weigh(callee) === 'doubtful');
  if (doubtful && matcher.differences.splice(certain).length > 0)
    matcher.doubt ??= `a pass may drop or replace the call of @${doubtful.callee}`;
}
