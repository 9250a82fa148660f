import type { Builder } from '../../interp/ir/builder.ts';
import type { Predicate } from '../../interp/ir/flags.ts';
import { elementBits, elementOf, floatType } from '../../interp/ir/types.ts';
import { numberConstant, type Value } from '../../interp/ir/values.ts';

/** Emits a remainder of x and y. */
type Remainder = (builder: Builder, x: Value, y: Value) => Value;

function choose(builder: Builder, predicate: Predicate, a: Value, b: Value, ifTrue: Value, ifFalse: Value): Value {
  return builder.operation('select', [builder.operation('fcmp', [a, b], { predicate }), ifTrue, ifFalse]);
}

/** x - n × y, where n is the rounded quotient made whole. The quotient's error makes it inexact. */
const byQuotient =
  (whole: 'ftrunc' | 'floor', fused: boolean): Remainder =>
  (builder, x, y) => {
    const n = builder.operation(whole, [builder.operation('fdiv', [x, y])]);
    const rest = fused
      ? builder.operation('fma', [builder.operation('fneg', [n]), y, x])
      : builder.operation('fsub', [x, builder.operation('fmul', [n, y])]);
    return choose(
      builder,
      'oeq',
      builder.operation('fabs', [y]),
      numberConstant(y.type, Number.POSITIVE_INFINITY),
      x,
      rest,
    );
  };

const inFloat =
  (remainder: Remainder): Remainder =>
  (builder, x, y) => {
    if (elementBits(x.type) >= floatType.widthBits) return remainder(builder, x, y);
    const wide = remainder(builder, builder.cast('fpext', x, floatType), builder.cast('fpext', y, floatType));
    return builder.cast('fptrunc', wide, elementOf(x.type));
  };

const withSignOf = (builder: Builder, magnitude: Value, sign: Value): Value =>
  builder.operation('copysign', [magnitude, sign]);

/** Every step is exact: the remainder by 2|y| is brought down by |y| at most twice. */
const ieee: Remainder = (builder, x, y) => {
  const twice = (value: Value): Value => builder.operation('fadd', [value, value]);
  const step = builder.operation('fabs', [y]);
  const lower = (rest: Value, predicate: Predicate): Value =>
    choose(builder, predicate, twice(rest), step, builder.operation('fsub', [rest, step]), rest);
  const rest = builder.operation('frem', [builder.operation('fabs', [x]), twice(step)]);
  const lowered = choose(
    builder,
    'ogt',
    twice(rest),
    step,
    lower(builder.operation('fsub', [rest, step]), 'oge'),
    rest,
  );
  return builder.operation('fmul', [lowered, withSignOf(builder, numberConstant(x.type, 1), x)]);
};

/** SPIR-V's OpFMod, whose sign is the divisor's. */
const floored: Remainder = (builder, x, y) => {
  const rest = builder.operation('frem', [x, y]);
  return choose(builder, 'one', rest, withSignOf(builder, rest, y), builder.operation('fadd', [rest, y]), rest);
};

/** The things that compilers compute in place of `frem`, each written in IR. */
export const remainders = {
  'ieee-remainder': ieee,
  'float-quotient': inFloat(byQuotient('ftrunc', true)),
  'unfused float-quotient': inFloat(byQuotient('ftrunc', false)),
  quotient: byQuotient('ftrunc', true),
  'unfused quotient': byQuotient('ftrunc', false),
  floored,
  'floored float-quotient': inFloat(byQuotient('floor', false)),
  'floored quotient': byQuotient('floor', false),
  "divisor's sign": (builder, x, y) => withSignOf(builder, builder.operation('frem', [x, y]), y),
} satisfies Record<string, Remainder>;
