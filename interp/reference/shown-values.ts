import { toNumber } from '../../interp/float/arithmetic.ts';
import { shortestDecimal } from '../../interp/float/decimal.ts';
import {
  floatTypes,
  i16,
  laneCount,
  memberCount,
  memberOf,
  type ScalarType,
  type Type,
} from '../../interp/ir/types.ts';
import { type Lane, Pointer, peek, Undef } from '../../interp/reference/lanes.ts';
import type { RunOutcome } from '../../interp/reference/outcome.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import { type Input, slotsOf } from '../../interp/signature/inputs.ts';
import { spellDim3, volumeOf } from '../base/dimensions.ts';
import { failingAllocation } from '../semantics/c-library.ts';
import { type Launch, launchSlot, unpackLaunch } from '../signature/launch.ts';
import { hostOwner, placement } from '../signature/placement.ts';
import { roundingIn, roundingOwner } from '../signature/rounding-slot.ts';
import type { InputShape } from '../signature/shape.ts';
import { type Element, elementsOf } from './shown-buffers.ts';

/** A value as JSON has it: bits in hex, `poison`, `undef` or `ub`; an array for a vector, an aggregate or a buffer. */
export type Shown = string | readonly Shown[];

/** Spells one lane. */
export type Style = (type: ScalarType, bits: bigint) => string;

export const asHex: Style = (type, bits) => {
  const digits = type.kind === 'pointer' ? 16 : Math.ceil(type.widthBits / 4);
  return `0x${bits.toString(16).padStart(digits, '0')}`;
};

const asDecimal: Style = (type, bits) => {
  if (type.kind === 'float') {
    // The shortest decimal of the largest half is 65500, which nobody would recognise.
    const value = type.widthBits === 16 ? toNumber(type.format, bits) : 0;
    return Number.isFinite(value) && value !== 0
      ? String(Number(value.toPrecision(7)))
      : shortestDecimal(type.format, bits);
  }
  return type.kind === 'int' && type.widthBits > 1 ? String(BigInt.asIntN(type.widthBits, bits)) : String(bits);
};

export const asBoth: Style = (type, bits) =>
  type.kind === 'pointer' ? asHex(type, bits) : `${asHex(type, bits)} (${asDecimal(type, bits)})`;

/** As `asBoth`. Where the program keeps floats of one 16-bit format in integers, as CUDA does, those are read so too. */
export function asBothFor({ slots }: InputShape): Style {
  const [format, other] = new Set(slots.flatMap(({ holds }) => (holds?.widthBits === 16 ? holds : [])));
  if (!format || other) return asBoth;
  const float = floatTypes[format.name];
  return (type, bits) =>
    type === i16 ? `${asHex(type, bits)} (${format.name} ${asDecimal(float, bits)})` : asBoth(type, bits);
}

export function showLane(type: ScalarType, lane: Lane | 'poison', style: Style): string {
  const value = lane === 'poison' ? POISON : peek(lane);
  if (value === POISON) return 'poison';
  if (value instanceof Undef) return 'undef';
  if (!(value instanceof Pointer)) return style(type, value);
  const { address, allocation } = value;
  return style === asHex || !allocation ? asHex(type, address) : `${allocation.name} + ${address - allocation.base}`;
}

export function showValue(type: Type, lanes: readonly (Lane | 'poison')[], style: Style): Shown {
  if (type.kind === 'int' || type.kind === 'float' || type.kind === 'pointer') return showLane(type, lanes[0], style);
  let first = 0;
  return Array.from({ length: memberCount(type) }, (_, index) => {
    const member = memberOf(type, index) ?? type;
    first += laneCount(member);
    return showValue(member, lanes.slice(first - laneCount(member), first), style);
  });
}

export function showResult(type: Type, { kind, lanes }: RunOutcome, style: Style): Shown {
  if (kind === 'returned') return type.kind === 'void' ? 'void' : showValue(type, lanes, style);
  return kind === 'ub' ? 'ub' : 'no return';
}

const showElements = (elements: readonly Element[], style: Style): Shown[] =>
  elements.map(({ type, value }) => showLane(type, value, style));

/** Where a pointer points, unless that is its own buffer. */
function showPlace(shape: InputShape, input: Input, owner: number | string): string | undefined {
  const placed = (whose: number | string): bigint | 'poison' =>
    input[slotsOf(shape.slots, 'placement', whose)[0]] ?? placement.own;
  const value = placed(owner);
  if (value === 'poison' || value === placement.null) return value === 'poison' ? value : 'null';
  const global = shape.pointees[placement.globalOf(value)];
  if (global !== undefined) return `@${global} + ${placement.offsetOf(value)}`;
  const host = hostOwner(shape.objects, value);
  if (host === undefined || placed(host) !== placement.own) return undefined;
  return `${shape.objects.find((object) => object.owner === host)?.name} + ${placement.offsetOf(value)}`;
}

/**
 * One for each parameter. A pointer is its buffer's contents, `null`, or a place in another object: `%p + 2`. With the
 * old program's outcome, an array is listed as far as that used it.
 */
export function showArguments(shape: InputShape, input: Input, style: Style, outcome?: RunOutcome): Shown[] {
  return shape.parameterTypes.map((type, position) => {
    const object = shape.objects.find(({ owner }) => owner === position);
    if (object)
      return showPlace(shape, input, position) ?? showElements(elementsOf(shape, input, object, outcome).listed, style);
    return showValue(
      type,
      slotsOf(shape.slots, 'argument', position).map((slot) => input[slot]),
      style,
    );
  });
}

function showLaunch(
  { slots, parameterTypes, limits }: InputShape,
  input: Input,
  launch: Launch,
  style: Style,
): [string, Shown][] {
  const { block, grid, warpSize, firstBlock, blocks, variesIntegers } = launch;
  const entries: [string, Shown][] = [
    ['block', spellDim3(block)],
    ['grid', spellDim3(grid)],
  ];
  if (blocks < volumeOf(grid)) entries.push(['blocks run', `${firstBlock} to ${firstBlock + blocks - 1}`]);
  if (limits.warpSizes.length > 1) entries.push(['sub-group size', `${warpSize}`]);
  for (const [position, type] of parameterTypes.entries()) {
    const own = slotsOf(slots, 'thread', position).slice(0, (volumeOf(block) - 1) * laneCount(type));
    if (own.some((slot) => variesIntegers || slots[slot].type.kind === 'float'))
      entries.push([
        `argument ${position + 1} from thread 1 on`,
        own.map((slot) => showLane(slots[slot].type, input[slot], style)),
      ]);
  }
  return entries;
}

/**
 * The rest of an input: globals, buffers behind other buffers, what lies before a pointer, and work-item ids. Undefined
 * if there is none.
 */
export function showSurroundings(
  shape: InputShape,
  input: Input,
  style: Style,
  outcome?: RunOutcome,
): Record<string, Shown> | undefined {
  const entries = [
    ...shape.objects.flatMap((object) => {
      const { owner, name } = object;
      const { before, listed } = elementsOf(shape, input, object, outcome);
      return [
        ...(typeof owner === 'string' ? [[name, showPlace(shape, input, owner) ?? showElements(listed, style)]] : []),
        ...(before.length > 0 ? [[`before ${name}`, showElements(before, style)]] : []),
      ];
    }),
    ...shape.slots.flatMap(({ role, owner, type }, slot): [string, Shown][] => {
      if (role === 'query' && owner === launchSlot.owner)
        return showLaunch(shape, input, unpackLaunch(input[slot] as bigint), style);
      if (role === 'environment' && owner === roundingOwner)
        return [[owner, `round.${roundingIn(shape.slots, input)}`]];
      const isShown =
        role === 'query' || (role === 'environment' && (owner !== failingAllocation || input[slot] !== 0n));
      return isShown ? [[String(owner), showLane(type, input[slot], style)]] : [];
    }),
  ];
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** On one line. A list longer than `limit` is cut short. */
export function spell(value: Shown, limit = Number.POSITIVE_INFINITY): string {
  if (typeof value === 'string') return value;
  const rest = value.length > limit ? [`and ${value.length - limit} more`] : [];
  return `[${[...value.slice(0, limit).map((member) => spell(member, limit)), ...rest].join(', ')}]`;
}
