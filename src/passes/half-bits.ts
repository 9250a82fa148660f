import { floatClasses, half } from '../../interp/float/format.ts';
import type { RoundingMode } from '../../interp/float/round.ts';
import type { Builder } from '../../interp/ir/builder.ts';
import type { Predicate } from '../../interp/ir/flags.ts';
import type { Operation } from '../../interp/ir/instructions.ts';
import { elementOf, i1, i16, laneCount, type Type, withElement } from '../../interp/ir/types.ts';
import { constant, numberConstant, roundingModeOf, type Value } from '../../interp/ir/values.ts';

// Operations on halves that are held in i16.

function laneByLane(builder: Builder, value: Value, convert: (lane: Value) => Value): Value {
  if (value.type.kind !== 'vector') return convert(value);
  return builder.gather(
    Array.from({ length: laneCount(value.type) }, (_, lane) => convert(builder.extractElement(value, lane))),
  );
}

const widen = (builder: Builder, bits: Value, type: Type): Value =>
  builder.operation('convert.from.fp16', [bits], { type });
const narrow = (builder: Builder, value: Value): Value => builder.operation('convert.to.fp16', [value]);
const masked = (builder: Builder, bits: Value, mask: bigint): Value =>
  builder.operation('and', [bits, constant(bits.type, mask)]);

/** Rounds to nearest, then steps to the neighbour that the mode asks for. */
function narrowDirected(builder: Builder, value: Value, mode: RoundingMode): Value {
  const nearest = narrow(builder, value);
  if (mode === 'tonearest') return nearest;
  const holds = (predicate: Predicate, a: Value, b: Value): Value => builder.operation('fcmp', [a, b], { predicate });
  const stepped = (bits: Value, step: bigint): Value => builder.operation('add', [bits, constant(i16, step)]);
  const choose = (condition: Value, a: Value, b: Value): Value => builder.operation('select', [condition, a, b]);
  const magnitudes = [widen(builder, nearest, value.type), value].map((part) => builder.operation('fabs', [part]));
  const inner = choose(holds('ogt', magnitudes[0], magnitudes[1]), stepped(nearest, -1n), nearest);
  if (mode === 'towardzero') return inner;
  const [outer, innerValue] = [stepped(inner, 1n), widen(builder, inner, value.type)];
  if (mode !== 'tonearestaway') {
    const short = holds(mode === 'upward' ? 'olt' : 'ogt', innerValue, value);
    return choose(short, outer, inner);
  }
  const sum = builder.operation('fadd', [innerValue, widen(builder, outer, value.type)]);
  const midpoint = builder.operation('fmul', [sum, numberConstant(value.type, 0.5)]);
  return choose(holds('oeq', value, midpoint), outer, nearest);
}

/** The lowest and highest magnitude of each class, with its positive and negative bit of the mask. */
const classRanges = [
  [0n, 0n, floatClasses.pzero, floatClasses.nzero],
  [1n, half.fractionMask, floatClasses.psub, floatClasses.nsub],
  [half.fractionMask + 1n, half.infinity - 1n, floatClasses.pnorm, floatClasses.nnorm],
  [half.infinity, half.infinity, floatClasses.pinf, floatClasses.ninf],
  [half.infinity + 1n, half.preferredNan - 1n, floatClasses.snan, floatClasses.snan],
  [half.preferredNan, half.magnitudeMask, floatClasses.qnan, floatClasses.qnan],
] as const;

function testClass(builder: Builder, operand: Value, mask: number): Value {
  // Each test reads the bits anew, and they must all see the same ones.
  const bits = builder.operation('freeze', [operand]);
  const tests = classRanges.flatMap(([low, high, ...bySign]) =>
    [0n, half.signBit].flatMap((sign, index) => {
      if ((mask & bySign[index]) === 0) return [];
      const offset = builder.operation('sub', [bits, constant(bits.type, sign + low)]);
      return builder.operation('icmp', [offset, constant(bits.type, high - low)], { predicate: 'ule' });
    }),
  );
  return tests.length === 0
    ? constant(withElement(bits.type, i1), 0n)
    : tests.reduce((a, b) => builder.operation('or', [a, b]));
}

/** Lowers an operation whose halves have just become `i16`. Undefined if it needs no lowering. */
export function lowerOnBits(builder: Builder, { op, type, operands }: Operation): Value | undefined {
  const [first, second] = operands;
  const onBits = elementOf(first.type) === i16;
  if (op === 'bitcast') return first.type.text === type.text && onBits ? first : undefined;
  if ((op === 'fptrunc' || op === 'fptrunc.round') && elementOf(type) === i16) {
    return laneByLane(builder, first, (lane) =>
      narrowDirected(builder, lane, (second && roundingModeOf(second)) ?? 'tonearest'),
    );
  }
  if (!onBits) return undefined;
  switch (op) {
    case 'fpext':
      return laneByLane(builder, first, (lane) => widen(builder, lane, elementOf(type)));
    case 'fneg':
      return builder.operation('xor', [first, constant(type, half.signBit)]);
    case 'fabs':
      return masked(builder, first, half.magnitudeMask);
    case 'copysign':
      return builder.operation('or', [
        masked(builder, first, half.magnitudeMask),
        masked(builder, second, half.signBit),
      ]);
    case 'arithmetic.fence':
      return first;
    case 'is.fpclass':
      return testClass(builder, first, second.kind === 'bits' ? Number(second.bits) : 0);
    default:
      return undefined;
  }
}
