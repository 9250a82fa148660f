import { floatClasses } from '../../../interp/float/format.ts';
import { roundingModes } from '../../../interp/float/round.ts';
import {
  floatOperations,
  integerOperations,
  type LaneOperationName,
  type OperationName,
  operations,
  type Slot,
} from '../../../interp/ir/operations.ts';
import {
  elementBits,
  elementOf,
  i1,
  i16,
  i32,
  i64,
  structType,
  type Type,
  withElement,
} from '../../../interp/ir/types.ts';
import { constant, roundingMetadata, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { boolLike, logic, narrowerFloat, widerFloat } from '../draft/emit.ts';
import { bools, floats, integers, isScalar, type Kind, type Piece } from '../draft/piece.ts';
import { allowsOperation } from '../draft/profile.ts';

/** Operations that are not listed weigh 1 if they give a float and 2 otherwise. */
const weights: Partial<Record<LaneOperationName, number>> = {
  fadd: 14,
  fsub: 10,
  fmul: 14,
  fdiv: 9,
  frem: 3,
  fma: 7,
  fmuladd: 2,
  sqrt: 3,
  fneg: 6,
  fabs: 6,
  copysign: 5,
  minnum: 2,
  maxnum: 2,
  minimum: 2,
  maximum: 2,
  ldexp: 3,
  fpext: 24,
  fptrunc: 10,
  sitofp: 5,
  uitofp: 5,
  fcmp: 40,
  'is.fpclass': 10,
  icmp: 8,
  fptosi: 24,
  fptoui: 20,
  'fptosi.sat': 8,
  'fptoui.sat': 8,
  add: 6,
  sub: 4,
  and: 6,
  or: 4,
  xor: 4,
  zext: 5,
  sext: 5,
  trunc: 5,
};

const isCInteger = (type: Type): boolean => type === i32 || type === i64;

/** What LLVM asks of a result's type beyond the operation's signature. */
export const resultRules: Partial<Record<OperationName, (type: Type, field: number) => boolean>> = {
  lround: isCInteger,
  lrint: isCInteger,
  llround: (type) => type === i64,
  llrint: (type) => type === i64,
  frexp: (type, field) => field === 0 || elementOf(type) === i32,
  bswap: (type) => elementBits(type) % 16 === 0,
  expect: isScalar,
  'convert.to.fp16': (type) => type === i16,
  'convert.from.fp16': (type) => isScalar(type) && elementBits(type) > 16,
};

const namedClasses = Object.values(floatClasses);

function classMask(draft: Draft): Value {
  if (draft.chance(25)) return constant(i32, BigInt(draft.between(1, 1022)));
  const mask = draft.pick(namedClasses) | (draft.chance(50) ? draft.pick(namedClasses) : 0);
  return constant(i32, BigInt(draft.chance(25) ? mask ^ floatClasses.all : mask));
}

export const classTest = (draft: Draft, value: Value): Value => draft.op('is.fpclass', [value, classMask(draft)]);

/** A type for a slot that the result does not settle. */
function slotType(draft: Draft, op: LaneOperationName, slot: Slot, result: Type): Type {
  const { width } = operations[op];
  if (slot === 'G') return width === 'wider' ? narrowerFloat(draft, result) : widerFloat(draft, result);
  if (slot === 'F') return op === 'convert.to.fp16' ? widerFloat(draft, result) : draft.floatLike(result);
  if (slot === 'bool') return boolLike(result);
  if (slot === 'i16') return i16;
  if (slot === 'N' || slot === 'exponent') return i32;
  if (op === 'ldexp' || op === 'frexp') return withElement(result, i32);
  if (!width) return draft.integerLike(result);
  const bits = elementBits(result);
  const fitting = [i1, ...draft.profile.integers].filter(({ widthBits }) =>
    width === 'wider' ? widthBits < bits : widthBits > bits,
  );
  return withElement(result, draft.pick(fitting));
}

function shiftAmount(draft: Draft, type: Type): Value {
  const bits = elementBits(type);
  if (draft.chance(75)) return constant(type, BigInt(draft.between(1, bits - 1)));
  const mask = 2 ** Math.floor(Math.log2(bits)) - 1;
  return draft.op('and', [draft.value(type), constant(type, BigInt(mask))]);
}

/** Positive, so that neither zero nor -1 makes the division UB. */
function divisor(draft: Draft, type: Type): Value {
  const most = Math.min(2 ** (elementBits(type) - 1) - 1, 127);
  if (draft.chance(75)) return constant(type, BigInt(draft.between(1, most)));
  const masked = draft.op('and', [draft.source(type), constant(type, BigInt(most))]);
  return draft.op('or', [masked, constant(type, 1n)], { flags: [] });
}

/** Mostly within a format's span of exponents; beyond it every result is zero or infinite. */
export function exponent(draft: Draft, type: Type): Value {
  if (draft.chance(35)) return draft.operand(type);
  const { maxExponent, minUlpExponent } = draft.profile.narrow.format;
  const span = draft.pick([3, maxExponent + 1, maxExponent - minUlpExponent + 1]);
  return constant(type, BigInt(draft.between(-span, span)));
}

const secondOperands: Partial<Record<LaneOperationName, (draft: Draft, type: Type) => Value>> = {
  shl: shiftAmount,
  lshr: shiftAmount,
  ashr: shiftAmount,
  'sshl.sat': shiftAmount,
  'ushl.sat': shiftAmount,
  udiv: divisor,
  sdiv: divisor,
  urem: divisor,
  srem: divisor,
  ldexp: exponent,
  powi: (draft, type) => constant(type, BigInt(draft.between(-3, 5))),
  expect: (draft, type) => draft.constant(type),
};

function immediate(draft: Draft, slot: Slot): Value | undefined {
  if (slot === '#i1') return constant(i1, BigInt(draft.has('flags') && draft.chance(50)));
  if (slot === '#rounding') return roundingMetadata(draft.pick(roundingModes));
  return slot === '#i32' ? classMask(draft) : undefined;
}

/** Applies an operation so that its result, or that field of it, has the type. `onItself` feeds it its own result. */
function applyOperation(draft: Draft, op: LaneOperationName, field: number, type: Type, onItself = false): Value {
  const declaration = operations[op];
  const bound: Partial<Record<Slot, Type>> = { [declaration.result[field]]: type };
  const typeOf = (slot: Slot): Type => {
    bound[slot] ??= slotType(draft, op, slot, type);
    return bound[slot];
  };
  const second = secondOperands[op];
  // One operand is sure to vary; the others may be constants.
  const varying =
    second || draft.chance(onItself ? 50 : 75)
      ? 0
      : Math.max(0, declaration.operands.lastIndexOf(declaration.operands[0]));
  const operands = declaration.operands.map((slot, index) => {
    if (index === varying) return undefined;
    return immediate(draft, slot) ?? (second ? second(draft, typeOf(slot)) : draft.operand(typeOf(slot)));
  });
  const variedType = typeOf(declaration.operands[varying]);
  const varied = onItself ? applyOperation(draft, op, 0, variedType) : draft.rest(variedType);
  const results = declaration.result.map(typeOf);
  const result = draft.op(
    op,
    operands.map((operand) => operand ?? varied),
    {
      type: results.length === 1 ? type : structType(results),
      predicate: declaration.predicates && draft.pick(declaration.predicates),
    },
  );
  return results.length === 1 ? result : draft.offer(draft.builder.extractValue(result, [field]));
}

function kindsOf(op: LaneOperationName, slot: Slot): readonly Kind[] {
  if (logic.includes(op) || op === 'trunc') return ['int', 'bool'];
  return slot === 'F' ? floats : slot === 'bool' ? bools : integers;
}

function piecesOf(op: LaneOperationName): Piece[] {
  const { result, family } = operations[op];
  const rule = resultRules[op];
  return result.map((slot, field) => ({
    makes: kindsOf(op, slot),
    // Library operations are open to so few programs that they need the weight to appear at all.
    weight: family === 'library' ? 5 : (weights[op] ?? (slot === 'F' || slot === 'bool' ? 1 : 2)),
    cost: result.length,
    needs: family === 'library' ? 'approximate' : undefined,
    fits: (type, draft) => allowsOperation(draft.profile, op) && (!rule || rule(type, field)),
    emit: (draft, type) => applyOperation(draft, op, field, type),
  }));
}

/** `f(f(x))`, for each float operation that can take its own result. Many are folded as doing nothing the second time. */
export const repeatedPieces: readonly Piece[] = (Object.keys(floatOperations) as LaneOperationName[])
  .filter((op) => operations[op].result[0] === 'F' && operations[op].operands[0] === 'F')
  .flatMap((op) =>
    piecesOf(op).map(
      (piece, field): Piece => ({ ...piece, emit: (draft, type) => applyOperation(draft, op, field, type, true) }),
    ),
  );

/** A piece for each result of each lane operation, so a new entry in the table of operations is generated too. */
export const floatTablePieces: readonly Piece[] = (Object.keys(floatOperations) as LaneOperationName[]).flatMap(
  piecesOf,
);
export const integerTablePieces: readonly Piece[] = (Object.keys(integerOperations) as LaneOperationName[]).flatMap(
  piecesOf,
);
