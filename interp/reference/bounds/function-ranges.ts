import { double, type FloatFormat } from '../../float/format.ts';
import type { FloatOperationName } from '../../ir/operations.ts';
import type { Accuracy } from './accuracy.ts';
import { inAnyOrder } from './algebra.ts';
import { grossError, licence, type Range } from './bounds.ts';
import {
  greatestMagnitude,
  type Interval,
  largestFinite,
  roundingError,
  widened,
  widenedByUlps,
  withRounding,
} from './interval.ts';
import { libraryRanges } from './library-ranges.ts';
import { leaf, type Terms } from './terms.ts';

/** True values with the error that an instruction is allowed. */
export function withError(format: FloatFormat, { low, high }: Interval, { licences, ulps }: Accuracy): Interval {
  // Our own true values are doubles, which may be an ulp off, or may have overflowed.
  const own = format === double ? 1 : 0;
  const largest = largestFinite(double);
  const values = { low: own ? Math.min(low, largest) : low, high: own ? Math.max(high, -largest) : high };
  const share = licences & licence.estimate ? grossError : 0;
  const moved = (end: number, by: number): number => (Number.isFinite(end) ? end + by * Math.abs(end) : end);
  return widenedByUlps(format, { low: moved(values.low, -share), high: moved(values.high, share) }, ulps + own);
}

/** `powi` is a chain of products in any order. */
function wholePower(format: FloatFormat, base: Range, exponent: number, real: Interval, lost: number): Range {
  const count = Math.abs(exponent);
  const { largest, smallest } = leaf(base.values);
  const terms: Terms = {
    ...leaf(real),
    termError: (count + 1) * roundingError(format),
    operations: count + 1,
    grain: 0,
    largest: largest ** count,
    smallest: smallest ** count,
    divides: exponent < 0,
  };
  return inAnyOrder(format, { values: real, real, terms }, lost);
}

/**
 * An operand of a function under `reassoc`. Rewrites such as `exp(x) * exp(y)` to `exp(x + y)`, or `pow(x, y) * x` to
 * `pow(x, y + 1)`, round it once more.
 */
function regroupedOperand(format: FloatFormat, operand: Range, isExponent: boolean, lost: number): Interval {
  const { values } = inAnyOrder(format, operand, lost);
  return widened(values, 2 * roundingError(format) * (greatestMagnitude(values) + (isExponent ? 1 : 0)));
}

/** The result of a library function or a square root. */
export function functionRange(
  op: FloatOperationName,
  field: number,
  format: FloatFormat,
  operands: readonly Range[],
  accuracy: Accuracy,
  lost: number,
): Range {
  const regroups = (accuracy.licences & licence.reassoc) !== 0;
  const [a, b = a] = operands.map((operand, index) =>
    regroups && !(op === 'powi' && index === 1)
      ? regroupedOperand(format, operand, op === 'pow' && index === 1, lost)
      : operand.values,
  );
  const exact = (libraryRanges[op] ?? [])[field](a, b);
  const chained = op === 'powi' ? wholePower(format, operands[0], b.low, exact, lost).values : exact;
  const values = accuracy.ulps > 0 ? withError(format, chained, accuracy) : withRounding(format, chained);
  const own = leaf(values);
  // Two calls may be merged, which adds or multiplies their operands.
  const merged = operands.reduce((product, { terms }) => product * terms.largest, 1);
  const base = op === 'sqrt' || op.startsWith('pow') ? operands[0].terms : own;
  const [largest, smallest] = [Math.max(own.largest, merged), Math.min(own.smallest, base.smallest)];
  return { values, real: values, terms: { ...own, largest, smallest, divides: base.divides } };
}
