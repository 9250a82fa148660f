import { fromNumber, fromOrdinal } from '../../interp/float/arithmetic.ts';
import { type FloatFormat, isNan } from '../../interp/float/format.ts';
import { instructionsOf } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { intType, isNumber, laneTypes, type NumberType } from '../../interp/ir/types.ts';
import type { Interval } from '../../interp/reference/bounds/interval.ts';
import { Exploration } from '../../interp/reference/chooser.ts';
import { interpreterFor } from '../../interp/reference/interpreter.ts';
import { Indeterminate, type Lane, Pending, peek, rounded, sampleOf } from '../../interp/reference/lanes.ts';
import type { RunOutcome } from '../../interp/reference/outcome.ts';
import { asBoth, showLane } from '../../interp/reference/shown-values.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import type { Finding } from '../check/finding.ts';

/** Bit patterns, with both ends included. */
type Range = readonly [low: bigint, high: bigint];

/** A lane of the result, or a number in memory. */
export type Place = { readonly type: NumberType } & (
  | { readonly lane: number }
  | { readonly object: string; readonly offsetBytes: number }
);

/** What the old program may leave in one place on the finding's input. */
export interface Expectation {
  readonly place: Place;
  /** Set if `place` has only some bits of a wider value. */
  readonly within?: { readonly widthBits: number; readonly lowestBit: number };
  readonly label: string;
  /** The usual value, for people. */
  readonly expected: string;
  /** Undefined if anything is allowed. */
  readonly allowed: readonly Range[] | undefined;
  /** Set if more may be allowed than is listed. Then only this value is known to be wrong. */
  readonly onlyWrong?: { readonly value: Lane | undefined };
}

const mostRuns = 200;
const mostPlacesInMemory = 16;
const loosening = ['contract', 'reassoc', 'arcp', 'afn', 'fast'];

const nansOf = ({ infinity, magnitudeMask, signBit }: FloatFormat): Range[] => [
  [infinity + 1n, magnitudeMask],
  [signBit + infinity + 1n, signBit + magnitudeMask],
];

const within = (format: FloatFormat, { low, high }: Interval): Range[] =>
  between(format, fromNumber(format, low), fromNumber(format, high));

function between({ signBit }: FloatFormat, from: bigint, to: bigint): Range[] {
  if (to >= signBit) return [[to, from]];
  return from < signBit
    ? [[from, to]]
    : [
        [0n, to],
        [signBit, from],
      ];
}

/** Undefined if it may be anything. */
function rangesOf(lane: Lane, type: NumberType): Range[] | undefined {
  if (lane instanceof Indeterminate && lane.bounds?.ordinals) {
    const { format, ordinals } = lane.bounds;
    return between(format, fromOrdinal(format, ordinals[0]), fromOrdinal(format, ordinals[1]));
  }
  if (lane instanceof Indeterminate && lane.bounds) return within(lane.bounds.format, lane.bounds.values);
  const sample = sampleOf(lane);
  const values = sample instanceof Pending ? sample.options.map(rounded) : [peek(sample)];
  if (!values.every((value) => typeof value === 'bigint')) return undefined;
  const format =
    type.kind === 'float' && sample instanceof Pending && sample.computedNan === type.format && type.format;
  return values.flatMap((bits): Range[] => (format && isNan(format, bits) ? nansOf(format) : [[bits, bits]]));
}

function laneAt(place: Place, { lanes, memory }: RunOutcome): Lane | undefined {
  if ('lane' in place) return lanes[place.lane];
  const allocation = memory.allocationNamed(place.object);
  if (!allocation) return undefined;
  const [bytes, size] = [memory.bytesOf(allocation), Math.ceil(place.type.widthBits / 8)];
  if (bytes.pieces(place.offsetBytes, size).some(({ lane }) => lane === POISON)) return POISON;
  return bytes.readPlain(place.offsetBytes, size) ?? bytes.readRich(place.offsetBytes, size);
}

function placesOf({ shape, mismatch }: Finding): Place[] {
  const inResult = laneTypes(shape.resultType).flatMap((type, lane) => (isNumber(type) ? { type, lane } : []));
  const inMemory = new Map<string, Place>();
  for (const difference of mismatch.differences) {
    if (difference.kind !== 'value' || difference.place.kind !== 'memory' || !isNumber(difference.type)) continue;
    const { object, offsetBytes } = difference.place;
    inMemory.set(`${offsetBytes}${object}`, { type: difference.type, object, offsetBytes });
  }
  return [...inResult, ...[...inMemory.values()].slice(0, mostPlacesInMemory)].filter(
    ({ type }) => type.widthBits <= 128,
  );
}

function wrongValueAt(own: Place, { mismatch }: Finding): Lane | undefined {
  for (const difference of mismatch.differences) {
    if (difference.kind !== 'value') continue;
    const { place, actual } = difference;
    const isThere =
      'lane' in own
        ? place.kind === 'result' && place.lane === own.lane
        : place.kind === 'memory' && place.object === own.object && place.offsetBytes === own.offsetBytes;
    if (isThere) return actual;
  }
  return undefined;
}

function labelOf(place: Place, { shape }: Finding): string {
  if ('lane' in place) return isNumber(shape.resultType) ? 'result' : `lane ${place.lane} of the result`;
  const origin = shape.objects.find(({ name }) => name === place.object)?.originBytes ?? 0;
  return `${place.object} at byte offset ${place.offsetBytes - origin}`;
}

/** The scripts compare at most 64 bits at a time. */
function inParts(whole: Expectation): Expectation[] {
  const { place, label, allowed, onlyWrong } = whole;
  const { widthBits } = place.type;
  if (widthBits <= 64) return [whole];
  return [widthBits - 64, 0].map((lowestBit) => {
    const type = intType(lowestBit > 0 ? 64 : widthBits - 64);
    const cut = (bits: bigint): bigint => BigInt.asUintN(type.widthBits, bits >> BigInt(lowestBit));
    const wraps = allowed?.some(([low, high]) => (low ^ high) >> BigInt(lowestBit + type.widthBits) !== 0n);
    const wrong = onlyWrong?.value === undefined ? undefined : peek(onlyWrong.value);
    return {
      ...whole,
      place: { ...place, type },
      within: { widthBits, lowestBit },
      label: `bits ${lowestBit} to ${lowestBit + type.widthBits - 1} of ${label}`,
      allowed: wraps ? undefined : allowed?.map(([low, high]) => [cut(low), cut(high)]),
      ...(typeof wrong === 'bigint' && { onlyWrong: { value: cut(wrong) } }),
    };
  });
}

/** The results that a right compiler may give on a finding's input. Each place is taken by itself. */
export function expectationsOf(finding: Finding): Expectation[] {
  const { before, shape, input, mismatch } = finding;
  const interpreter = interpreterFor(before, shape);
  const maxSteps = 1000 + 4 * mismatch.before.steps;
  const exploration = new Exploration(
    (chooser) => interpreter.run(input, { side: 'old', chooser, maxSteps }),
    ({ steps }) => Math.max(2, Math.min(mostRuns, 100_000 / (steps + 1))),
  );
  const all = [...exploration];
  const runs = all.filter(({ kind }) => kind === 'returned');
  const isLoose = reachedBy(before)
    .functions.flatMap(instructionsOf)
    .some(({ flags }) => flags.some((flag) => loosening.includes(flag)));
  const isComplete = exploration.complete && !isLoose && all.every(({ kind, doubt }) => kind === 'returned' && !doubt);
  if (runs.length === 0) return [];
  return placesOf(finding).flatMap((place) => {
    const { type } = place;
    const lanes = runs.map((run) => laneAt(place, run));
    const each = lanes.map((lane) => (lane === undefined ? [] : rangesOf(lane, type)));
    const ranges = new Map(each.flatMap((own) => own ?? []).map((range) => [range.join(), range]));
    const isListed = lanes.every((lane) => lane !== undefined && !(lane instanceof Indeterminate && !lane.bounds));
    return inParts({
      place,
      label: labelOf(place, finding),
      expected: showLane(type, lanes[0] ?? POISON, asBoth),
      allowed: each.includes(undefined) ? undefined : [...ranges.values()],
      ...(!(isComplete && isListed) && { onlyWrong: { value: wrongValueAt(place, finding) } }),
    });
  });
}
