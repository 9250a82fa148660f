import type { Flag } from '../../../interp/ir/flags.ts';
import type { Feature } from '../../../interp/ir/needs.ts';
import type { OperationName } from '../../../interp/ir/operations.ts';
import {
  elementBits,
  floatType,
  halfType,
  i16,
  i32,
  i64,
  intType,
  type Type,
  vectorType,
} from '../../../interp/ir/types.ts';
import { aggregate, constant, numberConstant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { binaryFor, changeSign, isFloat } from '../draft/emit.ts';
import { numbers, type Piece } from '../draft/piece.ts';
import { times } from '../draft/weights.ts';
import { maybeUsed } from '../gpu/calls.ts';
import type { Outline } from '../outlines.ts';

// Plain IR for which AMDGPU has one instruction, or a lowering of its own.

const pairOf = (element: Type): Type => vectorType(2, element);
const maybeSigned = (draft: Draft, value: Value): Value => (draft.chance(20) ? changeSign(draft, value) : value);
const laneOf = (draft: Draft, pair: Value, lane: number): Value =>
  draft.op('extractelement', [pair, constant(i32, BigInt(lane))]);

type Extreme = (a: Value, b: Value) => Value;

function extremesFor(draft: Draft, type: Type): Extreme[] {
  const names: readonly (readonly OperationName[])[] = isFloat(type)
    ? [...times(3, () => ['minnum', 'maxnum'] as const), ['minimumnum', 'maximumnum'], ['minimum', 'maximum']]
    : [
        ['smin', 'smax'],
        ['umin', 'umax'],
      ];
  return draft.pick(names).map((op) => (a, b) => draft.op(op, draft.eitherOrder(a, b)));
}

function clamped(draft: Draft, value: Value): Value {
  const { type } = value;
  const [min, max] = extremesFor(draft, type);
  const isUnit = isFloat(type) && draft.chance(55);
  const [low, high] = [0, 1].map((end) => (isUnit ? numberConstant(type, end) : draft.constant(type)));
  return draft.chance(70) ? min(max(value, low), high) : max(min(value, high), low);
}

function median(draft: Draft, type: Type): Value {
  const [min, max] = extremesFor(draft, type);
  const [a, b, c] = [draft.value(type), draft.input(type), draft.operand(type)];
  if (draft.chance(50)) return max(min(a, b), min(max(a, b), c));
  return draft.pick([min, max])(draft.pick([min, max])(a, b), c);
}

/** Arithmetic in float on halves, which may come from either half of a register. */
function mixedPrecision(draft: Draft, type: Type): Value {
  const source = (): Value => {
    if (draft.chance(30)) return draft.operand(floatType);
    const isLane = draft.has('vectors') && draft.chance(60);
    const half = isLane ? laneOf(draft, draft.value(pairOf(halfType)), draft.between(0, 1)) : draft.value(halfType);
    return maybeSigned(draft, draft.cast('fpext', maybeSigned(draft, half), floatType));
  };
  const op = draft.pick<OperationName>(['fma', 'fma', 'fmuladd', 'fmuladd', 'fmul', 'fadd', 'fsub']);
  const maybeClamped = (value: Value): Value => (draft.chance(15) ? clamped(draft, value) : value);
  const result = maybeClamped(draft.op(op, times(op === 'fma' || op === 'fmuladd' ? 3 : 2, source)));
  return type === floatType ? result : maybeClamped(draft.cast('fptrunc', result, type));
}

/** An operation on pairs, whose operands have their lanes swapped, repeated or negated. */
function packed(draft: Draft, type: Type): Value {
  const source = (): Value => {
    const pair = draft.value(type);
    const other = isFloat(type) && draft.chance(50) ? draft.op('fneg', [pair]) : pair;
    const lanes = times(2, () => constant(i32, BigInt(draft.between(0, 3))));
    return draft.chance(25) ? other : draft.op('shufflevector', [pair, other, aggregate(pairOf(i32), lanes)]);
  };
  const result =
    isFloat(type) && draft.chance(35)
      ? draft.op('fma', times(3, source))
      : draft.op(binaryFor(draft, type), [source(), draft.chance(25) ? draft.constant(type) : source()]);
  return draft.chance(15) ? clamped(draft, result) : result;
}

function dotProduct(draft: Draft): Value {
  const pairs = [draft.value(pairOf(halfType)), draft.input(pairOf(halfType))];
  const flags: readonly Flag[] = draft.chance(80) ? ['contract'] : [];
  const lanes = draft.pick([[0, 1], [1, 0], times(2, () => draft.between(0, 1))]);
  return lanes.reduce((sum, lane) => {
    const factors = pairs.map((pair) => draft.cast('fpext', laneOf(draft, pair, lane), floatType));
    return draft.chance(70)
      ? draft.op('fma', [...factors, sum], { flags })
      : draft.op('fadd', [draft.op('fmul', factors, { flags }), sum], { flags });
  }, draft.operand(floatType));
}

function fractionalPart(draft: Draft, type: Type): Value {
  const value = draft.value(type);
  const belowOne = numberConstant(type, 1 - 2 ** (type === halfType ? -11 : -24));
  const part = draft.op('minnum', [draft.op('fsub', [value, draft.op('floor', [value])]), belowOne]);
  if (draft.chance(25)) return part;
  return draft.op('select', [draft.op('fcmp', [value, numberConstant(type, 0)], { predicate: 'uno' }), value, part]);
}

/** A quotient or a root that may be a few ulps off, as in OpenCL. */
function relaxed(draft: Draft, type: Type): Value {
  const inexact = (op: OperationName, operands: readonly Value[]): Value => {
    const value = draft.op(op, operands);
    const { instructions } = draft.builder;
    const node = `!{float ${draft.pick(['1.0', '2.5', '3.0'])}}`;
    if (draft.chance(75))
      instructions.push(...instructions.splice(-1).map((each) => ({ ...each, metadata: [{ kind: 'fpmath', node }] })));
    return value;
  };
  const value = draft.value(type);
  const divisor = draft.chance(35) ? inexact('sqrt', [value]) : value;
  if (divisor !== value && draft.chance(40)) return divisor;
  return inexact('fdiv', [
    draft.chance(50) ? numberConstant(type, draft.pick([1, 1, -1])) : draft.value(type),
    divisor,
  ]);
}

/** Integers of up to 24 bits are multiplied by an instruction of their own, and divided as floats. */
function onShortIntegers(draft: Draft, type: Type): Value {
  const isSigned = draft.chance(50);
  const short = (): Value => {
    if (draft.chance(40))
      return draft.cast(isSigned ? 'sext' : 'zext', draft.value(intType(draft.pick([8, 16]))), type);
    const spare = constant(type, BigInt(elementBits(type) - draft.between(22, 25)));
    return draft.op(isSigned ? 'ashr' : 'lshr', [draft.value(type), spare], { flags: [] });
  };
  if (draft.chance(60)) return draft.op('mul', [short(), short()]);
  const op = draft.pick<OperationName>(isSigned ? ['sdiv', 'srem'] : ['udiv', 'urem']);
  return draft.op(op, [short(), draft.op('or', [short(), constant(type, 1n)], { flags: [] })]);
}

interface Pattern {
  readonly weight: number;
  readonly types: readonly Type[];
  readonly needs?: readonly Feature[];
  readonly emit: Piece['emit'];
}

const scalars = [halfType, halfType, floatType, floatType, i16, i32];
const clamp: Piece['emit'] = (draft, type) => clamped(draft, draft.value(type));

/** A pass rewrites these, before instructions are selected. */
const loweredInIr: readonly Pattern[] = [
  { weight: 1, types: [halfType, floatType], emit: fractionalPart },
  { weight: 2, types: [halfType, floatType, floatType, floatType], needs: ['approximate'], emit: relaxed },
  { weight: 2, types: [i32, i32, i64], emit: onShortIntegers },
];

const patterns: readonly Pattern[] = [
  { weight: 3, types: scalars, emit: clamp },
  { weight: 2, types: scalars, emit: median },
  { weight: 1, types: [halfType, floatType], needs: ['fast-math'], emit: median },
  { weight: 3, types: [halfType, floatType], emit: mixedPrecision },
  { weight: 2, types: [halfType, floatType], needs: ['vectors'], emit: mixedPrecision },
  { weight: 4, types: [halfType, halfType, halfType, floatType, i16].map(pairOf), needs: ['vectors'], emit: packed },
  { weight: 1, types: [floatType], needs: ['vectors', 'fast-math', 'approximate'], emit: dotProduct },
  ...loweredInIr,
];

export const patternPieces: readonly Piece[] = patterns.map(({ weight, types, needs = [], emit }) => ({
  makes: numbers,
  weight,
  cost: 3,
  fits: (type, draft) => types.some((each) => each.text === type.text) && needs.every((feature) => draft.has(feature)),
  emit,
}));

const outlineOf = ({ weight, types, needs, emit }: Pattern): Outline => ({
  weight,
  budget: [0, 2],
  needs,
  write: (draft) => maybeUsed(draft, emit(draft, draft.pick(types))),
});

export const patternOutlines: readonly Outline[] = patterns.map(outlineOf);
export const outlinesLoweredInIr: readonly Outline[] = loweredInIr.map(outlineOf);
