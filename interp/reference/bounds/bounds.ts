import { fromOrdinal, toNumber } from '../../float/arithmetic.ts';
import { shortestDecimal } from '../../float/decimal.ts';
import type { FloatFormat } from '../../float/format.ts';
import type { Interval } from './interval.ts';
import { leaf, type Terms } from './terms.ts';

/** What has made a value approximate, as bits. `estimate` is `afn` where no bound is given for it; `instruction` is a GPU's. */
export const licence = { reassoc: 1, arcp: 2, afn: 4, fpmath: 8, estimate: 16, instruction: 32 } as const;
export const regroupingLicences = licence.reassoc | licence.arcp;

/** All the values that a float may have. */
export interface Range {
  readonly values: Interval;
  /** The same, had its sums, products and quotients not been rounded. */
  readonly real: Interval;
  readonly terms: Terms;
}

export const asLeaf = (values: Interval): Range => ({ values, real: values, terms: leaf(values) });

/** The least and greatest of some values, as `ordinal` counts them. */
export type Ordinals = readonly [low: bigint, high: bigint];

/** What is known of an approximate float. It is never a NaN or poison. */
export interface Bounds extends Range {
  readonly format: FloatFormat;
  /** For a format wider than double, whose bounds `values` only enclose. */
  readonly ordinals?: Ordinals;
  readonly licences: number;
  /** The largest error that one of its operations is allowed. */
  readonly ulps: number;
}

/** How accurate a library function must be, unless the user says. */
export const defaultMaxUlp = 4;
/** The relative error that `afn` is allowed. */
export const grossError = 0.1;

const halves = new Float64Array(1 << 16).fill(Number.NaN);
const word = new Uint32Array(1);
const single = new Float32Array(word.buffer);

/** As `toNumber`, which is too slow for every operand of every operation. */
export function numberOf(format: FloatFormat, bits: bigint): number {
  if (format.name === 'half') {
    const index = Number(bits);
    if (Number.isNaN(halves[index])) halves[index] = toNumber(format, bits);
    return halves[index];
  }
  if (format.exponentBits !== 8) return toNumber(format, bits);
  word[0] = Number(bits) << (32 - format.widthBits);
  return single[0];
}

export const showBounds = ({ format, values, ordinals }: Bounds): string =>
  (
    ordinals?.map((end) => shortestDecimal(format, fromOrdinal(format, end))) ??
    [values.low, values.high].map((end) => Number(end.toPrecision(format.precision > 24 ? 17 : 9)))
  ).join(' to ');
