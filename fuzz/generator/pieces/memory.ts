import type { Attribute } from '../../../interp/ir/attributes.ts';
import { arrayType, elementBits, elementOf, i32, i64, laneCount, type Type } from '../../../interp/ir/types.ts';
import { aggregate, constant, globalAddress, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { bitsLike, floatWhere, isFloat } from '../draft/emit.ts';
import { isScalar, numbers, type Piece } from '../draft/piece.ts';
import { times } from '../draft/weights.ts';
import { aggregateWith, fieldsOf } from './aggregates.ts';
import { indexBelow } from './lanes.ts';

export const offset = (count: number): Value => constant(i64, BigInt(count));

/** Elements are whole bytes, and need no more alignment than their size. */
const isStorable = (type: Type): boolean => [8, 16, 32, 64].includes(elementBits(type));
const alignOf = (type: Type): number => elementBits(type) / 8;
const isStorableScalar = (type: Type): boolean => isScalar(type) && isStorable(type);

interface Place {
  readonly elementBytes: number;
  readonly alignBytes: number;
}

/** What is known of each pointer into a buffer, by its name. */
const places = new WeakMap<Draft, Map<string, Place>>();

const placeOf = (draft: Draft, pointer: Value): Place | undefined =>
  pointer.kind === 'local' ? places.get(draft)?.get(pointer.name) : undefined;

function placed(draft: Draft, pointer: Value, place: Place): Value {
  if (pointer.kind === 'local') places.set(draft, (places.get(draft) ?? new Map()).set(pointer.name, place));
  return pointer;
}

/** A pointer parameter, to elements of one type. Some promise more than their accesses need, so that passes can use it. */
export function buffer(draft: Draft, element: Type): Value {
  const elementBytes = alignOf(element) * laneCount(element);
  const alignBytes = elementBytes * draft.pick([1, 1, 1, 2, 4, 8]);
  const attributes: Attribute[] = [
    ...(draft.chance(60) ? [{ name: 'noalias' }] : []),
    ...(draft.chance(20) ? [{ name: 'dereferenceable', argument: `${elementBytes * draft.pick([1, 4, 8])}` }] : []),
    { name: 'align', argument: `${alignBytes}` },
  ];
  return placed(draft, draft.parameter(draft.pointerTo(element), attributes), { elementBytes, alignBytes });
}

function knownBuffer(draft: Draft, element: Type): Value {
  const pointer = draft.pointerTo(element).text;
  const known = draft
    .findParameters(({ type }) => type.text === pointer)
    .filter((parameter) => placeOf(draft, parameter)?.elementBytes === alignOf(element));
  return known.length > 0 && draft.chance(70) ? draft.pick(known) : buffer(draft, element);
}

/** In a buffer, some accesses claim all the alignment that their place has, and some claim none. */
function accessAlignment(draft: Draft, pointer: Value, type: Type): number {
  const place = placeOf(draft, pointer);
  if (!place || draft.chance(65)) return alignOf(type);
  return draft.chance(75) ? place.alignBytes : 1;
}

function address(draft: Draft, indexed: Type, operands: readonly Value[]): Value {
  return draft.builder.elementPointer(indexed, operands, draft.chance(80) ? ['inbounds'] : []);
}

export function elementAt(draft: Draft, base: Value, element: Type, index: Value): Value {
  if (index.kind === 'bits' && index.bits === 0n) return base;
  const [pointer, place] = [address(draft, element, [base, index]), placeOf(draft, base)];
  const stepBytes = alignOf(element) * (index.kind === 'bits' ? Number(index.bits & -index.bits) : 1);
  return place ? placed(draft, pointer, { ...place, alignBytes: Math.min(place.alignBytes, stepBytes) }) : pointer;
}

/** A typed pointer must be cast to what is accessed. */
export function pointing(draft: Draft, pointer: Value, type: Type): Value {
  const wanted = draft.pointerTo(type);
  if (pointer.type.text === wanted.text) return pointer;
  draft.require('bitcast');
  return draft.builder.operation('bitcast', [pointer], { type: wanted });
}

export function load(draft: Draft, type: Type, pointer: Value, align = accessAlignment(draft, pointer, type)): Value {
  return draft.offer(draft.builder.load(type, pointing(draft, pointer, type), align));
}

export function store(
  draft: Draft,
  value: Value,
  pointer: Value,
  align = accessAlignment(draft, pointer, value.type),
): void {
  draft.builder.store(value, pointing(draft, pointer, value.type), align);
}

/** A fixed place near the start of a buffer, where a scalar or vector of this type may lie. */
export function placeFor(draft: Draft, type: Type): Value {
  const element = elementOf(type);
  return elementAt(draft, knownBuffer(draft, element), element, offset(draft.between(0, 3)));
}

export function lookUp(draft: Draft, type: Type): Value {
  const length = draft.pick([2, 4, 4, 8, 16]);
  const tableType = arrayType(length, type);
  const { globals } = draft.unit;
  const name = `${draft.unit.name}.table${globals.length}`;
  const initializer = aggregate(
    tableType,
    times(length, () => draft.constant(type)),
  );
  const linkage = ['private', 'unnamed_addr'];
  globals.push({ name, linkage, addressSpace: 0, constant: true, type: tableType, initializer, align: alignOf(type) });
  const table = globalAddress(draft.pointerTo(tableType), name);
  return load(draft, type, address(draft, tableType, [table, offset(0), indexBelow(draft, length, 10)]));
}

/** Stores a value as one type and loads it as another of its width, as a C union does. */
function pun(draft: Draft, type: Type): Value {
  const asFloat = !isFloat(type) || draft.chance(40);
  const stored = asFloat ? floatWhere(draft, type, ({ widthBits }) => widthBits === elementBits(type)) : bitsLike(type);
  const slot = draft.alloca(stored, alignOf(type));
  store(draft, draft.value(stored), slot);
  return load(draft, type, slot);
}

/** Fills a local array, then reads one element or a vector of them. */
function localArray(draft: Draft, type: Type): Value {
  const element = elementOf(type);
  const length = type.kind === 'vector' ? type.length : draft.pick([2, 4]);
  const array = arrayType(length, element);
  const slot = draft.alloca(array, alignOf(type));
  const at = (index: Value): Value => address(draft, array, [slot, offset(0), index]);
  for (let index = 0; index < length; index++) store(draft, draft.operand(element), at(offset(index)));
  return load(draft, type, isScalar(type) ? at(indexBelow(draft, length, 40)) : slot);
}

/** Stores a struct whole, then reads a field. A packed one promises no alignment. */
function localStruct(draft: Draft, type: Type): Value {
  const whole = aggregateWith(draft, type);
  const slot = draft.alloca(whole, 4);
  store(draft, draft.value(whole), slot, 4);
  const { path } = draft.pick(fieldsOf(whole).filter((field) => field.type === type));
  return load(
    draft,
    type,
    address(draft, whole, [slot, ...[0, ...path].map((index) => constant(i32, BigInt(index)))]),
    1,
  );
}

// AMDGPU wants its allocas in an address space of their own.
export const hasStack = (draft: Draft): boolean => !draft.profile.triple?.startsWith('amdgcn');

export const memoryPieces: readonly Piece[] = [
  {
    makes: numbers,
    weight: 50,
    cost: 2,
    needs: 'memory',
    fits: isStorable,
    emit: (draft, type) => load(draft, type, placeFor(draft, type)),
  },
  { makes: numbers, weight: 20, cost: 3, needs: 'memory', fits: isStorableScalar, emit: lookUp },
  {
    makes: numbers,
    weight: 15,
    cost: 3,
    needs: 'memory',
    fits: (type, draft) => hasStack(draft) && isStorable(type),
    emit: pun,
  },
  {
    makes: numbers,
    weight: 10,
    cost: 7,
    needs: 'memory',
    fits: (type, draft) => hasStack(draft) && isStorable(type),
    emit: localArray,
  },
];

/** Passes a 16-bit float through a local variable, array or struct. */
export function throughStack(draft: Draft, type: Type): Value {
  if (!hasStack(draft)) draft.decline();
  return draft.pick(draft.has('structs') && isScalar(type) ? [localStruct] : [pun, localArray])(draft, type);
}
