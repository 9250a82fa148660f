import type { FloatFormat } from '../../float/format.ts';
import type { FloatOperationName } from '../../ir/operations.ts';
import { asLeaf, type Range } from './bounds.ts';
import {
  absolute,
  holds,
  type Interval,
  isBounded,
  isPoint,
  leastMagnitude,
  leastNormal,
  negation,
  notANumber,
  point,
  powerOfTwo,
  product,
  quotient,
  roundingError,
  sum,
  widened,
  withRounding,
} from './interval.ts';
import { added, inverted, mayLeaveRange, multiplied, rounded, spreadOf, underflowOf } from './terms.ts';

// The operations that `reassoc` and `arcp` regroup, each as it is written.

type Algebraic = (format: FloatFormat, a: Range, b: Range, c: Range) => Range;

const add: Algebraic = (format, a, b) => ({
  values: withRounding(format, sum(a.values, b.values)),
  real: sum(a.real, b.real),
  terms: added(a.terms, b.terms, roundingError(format)),
});

const multiply: Algebraic = (format, a, b) => ({
  values: withRounding(format, product(a.values, b.values)),
  real: product(a.real, b.real),
  terms: multiplied(a.terms, b.terms, roundingError(format)),
});

const divide: Algebraic = (format, a, b) => {
  const unit = roundingError(format);
  const divisor = widened(b.real, spreadOf(b.terms));
  return {
    values: withRounding(format, quotient(a.values, b.values)),
    real: holds(divisor, 0) ? notANumber : quotient(a.real, b.real),
    terms: multiplied(a.terms, inverted(b.terms, divisor, unit), unit),
  };
};

const signed =
  (change: (values: Interval) => Interval): Algebraic =>
  (_, { values, real, terms }) => ({ values: change(values), real: change(real), terms });
const negate = signed(negation);
const keep = signed((values) => values);

const narrow: Algebraic = (format, { values, real, terms }) => ({
  values: withRounding(format, values),
  real,
  terms: rounded(terms, roundingError(format)),
});

/** Passes turn it into a product. */
const scale: Algebraic = (format, a, { values: { low: exponent } }) => {
  // A factor of zero would hide the underflow.
  const factor = exponent < -1074 ? { low: 0, high: Number.MIN_VALUE } : point(2 ** exponent);
  return multiply(format, a, asLeaf(factor), a);
};

const multiplyAdd: Algebraic = (format, a, b, c) => add(format, multiply(format, a, b, c), c, c);

export const algebra: Readonly<Partial<Record<FloatOperationName, Algebraic>>> = {
  fadd: add,
  fsub: (format, a, b, c) => add(format, a, negate(format, b, b, c), c),
  fmul: multiply,
  fdiv: divide,
  fma: multiplyAdd,
  fmuladd: multiplyAdd,
  ldexp: scale,
  fneg: negate,
  fabs: signed(absolute),
  fpext: keep,
  fptrunc: narrow,
  'convert.from.fp16': keep,
  'convert.to.fp16': narrow,
};

/** The most that a result loses where it is too small to be normal. */
export const lostByUnderflow = (format: FloatFormat, flushes: boolean): number =>
  flushes ? leastNormal(format) : powerOfTwo(format.minUlpExponent);

/** A result as it is written, with an underflow counted into its real value, which no relative error covers. */
export const asWritten = (format: FloatFormat, range: Range, lost: number): Range =>
  leastMagnitude(range.values) < leastNormal(format) ? { ...range, real: widened(range.real, lost) } : range;

/** The values of every order of evaluation. They are NaN if some order may leave the format's range. */
export function inAnyOrder(format: FloatFormat, { real: exact, terms }: Range, lost: number): Range {
  if (terms.termError + terms.sumError === 0 && isBounded(exact)) return { values: exact, real: exact, terms };
  if (!isBounded(exact) || mayLeaveRange(format, terms)) return { values: notANumber, real: notANumber, terms };
  const real = widened(exact, underflowOf(format, terms, lost));
  return { values: widened(real, spreadOf(terms)), real, terms };
}

/** Where no order rounds, as in counting, a comparison has one answer, even if its terms change sides. */
export function decisiveValues(format: FloatFormat, operands: readonly Range[]): Interval[] {
  const { grain } = operands.map(({ terms }) => terms).reduce((all, terms) => added(all, terms, roundingError(format)));
  return operands.map(({ values, real }) => (grain > 0 && isPoint(real) && real.low !== 0 ? real : values));
}
