import { arrayType, i8, i16, i32, memberCount, memberOf, structType, type Type } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { binaryFor, blank } from '../draft/emit.ts';
import { kindOf, numbers, type Piece } from '../draft/piece.ts';
import { times } from '../draft/weights.ts';

interface AggregateField {
  readonly path: readonly number[];
  readonly type: Type;
}

/** The numbers and vectors of a type, at whatever depth. */
export function fieldsOf(type: Type, path: readonly number[] = []): AggregateField[] {
  if (kindOf(type) !== 'aggregate') return [{ path, type }];
  return times(memberCount(type), (index) => fieldsOf(memberOf(type, index) ?? type, [...path, index])).flat();
}

/**
 * A struct or array that holds `member`, mostly among 16-bit floats. The other fields are at most 32 bits wide, so
 * that every target lays them out alike.
 */
export function aggregateWith(draft: Draft, member: Type, nested = false): Type {
  if (draft.chance(15)) return arrayType(draft.between(2, 4), member);
  const { narrow, floats } = draft.profile;
  const others = [i8, i16, i32, ...floats.filter(({ widthBits }) => widthBits <= 32)];
  const fields = times<Type>(draft.between(2, nested ? 2 : 4), () => (draft.chance(65) ? narrow : draft.pick(others)));
  fields[draft.between(0, fields.length - 1)] =
    !nested && draft.chance(20) ? aggregateWith(draft, member, true) : member;
  const { name, types } = draft.unit;
  const type = structType(fields, draft.chance(20), draft.chance(50) ? `${name}.type${types.length}` : undefined);
  if (type.name !== undefined) types.push(type);
  return type;
}

const extractField = (draft: Draft, whole: Value, { path }: AggregateField): Value =>
  draft.offer(draft.builder.extractValue(whole, path));

/** One field of an aggregate, or an operation on two. */
export function fromFields(draft: Draft, type: Type): Value {
  const whole = draft.value(aggregateWith(draft, type));
  const fields = fieldsOf(whole.type).filter((field) => field.type.text === type.text);
  const [a, b] = [draft.pick(fields), draft.pick(fields)];
  const first = extractField(draft, whole, a);
  return draft.op(binaryFor(draft, type), [first, a === b ? draft.operand(type) : extractField(draft, whole, b)]);
}

export function assemble(draft: Draft, type: Type): Value {
  return fieldsOf(type).reduce(
    (whole, field) => draft.builder.insertValue(whole, draft.operand(field.type), field.path),
    blank(draft, type),
  );
}

/** Replaces fields of an aggregate, with new values or with its own other fields. */
export function update(draft: Draft, type: Type): Value {
  const original = draft.operand(type);
  const fields = fieldsOf(type);
  const changed = new Set([draft.pick(fields), draft.pick(fields)]);
  const result = [...changed].reduce((whole, field) => {
    const alike = fields.filter((other) => other.type.text === field.type.text);
    const old =
      original.kind === 'local' && draft.chance(70) ? extractField(draft, original, draft.pick(alike)) : undefined;
    const member =
      old && draft.chance(60) ? draft.op(binaryFor(draft, field.type), [old, draft.operand(field.type)]) : old;
    return draft.builder.insertValue(whole, member ?? draft.value(field.type), field.path);
  }, original);
  return draft.offer(result);
}

export const aggregatePieces: readonly Piece[] = [
  { makes: numbers, weight: 40, cost: 3, needs: 'structs', emit: fromFields },
  { makes: ['aggregate'], weight: 30, cost: 3, emit: assemble },
  { makes: ['aggregate'], weight: 50, cost: 2, emit: update },
];
