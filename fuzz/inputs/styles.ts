import { type FloatFormat, withIntegerBit } from '../../interp/float/format.ts';
import { fp80Type, type NumberType } from '../../interp/ir/types.ts';
import { wordsPerValue } from '../../interp/signature/inputs.ts';
import type { FastRandom } from './fast-random.ts';
import { powerOfTwo, topMask, writeBits, writeInteger, writeNumber } from './numbers.ts';
import type { RowRange } from './sections.ts';

/**
 * - `uniform`: any bits.
 * - `moderate`: from 1/8 to 8, so that long sums and products stay finite. `positive` is the same without signs.
 * - `wide`: from 1/128 to 128, so that sums lose bits of a term but seldom all of it.
 * - `close`: the floats of one input have about the same exponent, anywhere in the range.
 * - `short`: few significant bits, which makes exact results and ties.
 * - `tiny`: two floats in three are subnormal or just above, and the others about 1, so that results underflow.
 * - `whole`: small integers.
 */
export type RandomStyle = 'uniform' | 'moderate' | 'positive' | 'wide' | 'close' | 'short' | 'tiny' | 'whole';

function fillUniform(column: Uint32Array, type: NumberType, { from, to }: RowRange, rng: FastRandom): void {
  const stride = wordsPerValue(type);
  const mask = topMask(type.widthBits);
  for (let at = from * stride; at < to * stride; at += stride) {
    for (let word = 0; word < stride - 1; word++) column[at + word] = rng.word();
    column[at + stride - 1] = rng.word() & mask;
  }
}

function fillFloats(
  column: Uint32Array,
  format: FloatFormat,
  rows: RowRange,
  style: RandomStyle,
  rng: FastRandom,
  salt: number,
): void {
  const isDouble = format.widthBits > 32;
  const fractionBits = isDouble ? format.fractionBits - 32 : format.fractionBits;
  const fractionMask = (1 << fractionBits) - 1;
  const signBit = style === 'positive' ? 0 : 1 << ((format.widthBits - 1) & 31);
  const isClose = style === 'close';
  const isShort = style === 'short';
  const isTiny = style === 'tiny';
  const spread = isClose || isTiny ? 3 : isShort ? 16 : style === 'wide' ? 14 : 6;
  const lowestCount = 2 * format.maxExponent - 1;
  let lowest = format.maxExponent - (spread >> 1);
  let state = rng.word();
  for (let row = rows.from, end = rows.to; row < end; row++) {
    // This loop makes most of a large buffer, so it keeps a cheaper generator in a register.
    state = (Math.imul(state, 0x2c9277b5) + 0x3c6ef35f) | 0;
    const bits = state ^ (state >>> 16);
    // The salt is the same for every slot, and so is the exponent that it gives an input.
    if (isClose) lowest = ((Math.imul(row + salt, 0x9e3779b1) >>> 16) * lowestCount) >>> 16;
    if (isTiny) lowest = rng.below(3) === 0 ? format.maxExponent - 2 : 0;
    const exponent = lowest + ((((bits >>> 23) & 255) * spread) >>> 8);
    const kept = isShort ? ~(fractionMask >>> (rng.word() & 7)) : -1;
    const top = ((bits >> 31) & signBit) | (exponent << fractionBits) | (bits & fractionMask & kept);
    if (isDouble) {
      column[2 * row] = isShort ? 0 : rng.word();
      column[2 * row + 1] = top;
    } else {
      column[row] = top;
    }
  }
}

/** A fraction of any bits, or a run of ones, or a few ones, as the last two make ties and carries at any precision. */
function wideFraction({ fractionBits, fractionMask }: FloatFormat, rng: FastRandom): bigint {
  const bit = (): bigint => 1n << BigInt(rng.below(fractionBits + 1));
  const kind = rng.below(4);
  if (kind < 2) return (kind === 0 ? bit() - bit() : bit() | bit() | bit()) & fractionMask;
  return [0, 1, 2, 3].reduce((bits) => (bits << 32n) | BigInt(rng.word() >>> 0), 0n) & fractionMask;
}

function fillWideFloats(
  column: Uint32Array,
  format: FloatFormat,
  rows: RowRange,
  style: RandomStyle,
  rng: FastRandom,
  salt: number,
): void {
  // The top of the value is drawn as a narrow format with the same exponents.
  const topFraction = 15;
  const tops = new Uint32Array(rows.to);
  fillFloats(
    tops,
    { ...format, widthBits: 1 + format.exponentBits + topFraction, fractionBits: topFraction },
    rows,
    style,
    rng,
    salt,
  );
  const [stride, below] = [Math.ceil(format.widthBits / 32), BigInt(format.fractionBits - topFraction)];
  for (let row = rows.from; row < rows.to; row++) {
    const top = BigInt(tops[row] & topMask(1 + format.exponentBits + topFraction)) << below;
    const bits = style === 'short' ? top : (top & ~format.fractionMask) | wideFraction(format, rng);
    writeBits(column, row * stride, stride, withIntegerBit(format, bits));
  }
}

/** Gives each `x86_fp80` the integer bit that its exponent implies, since nothing is judged on any other. */
export function mendIntegerBits({ batch, from, to }: RowRange, slot: number): void {
  if (batch.slots[slot].type !== fp80Type) return;
  const column = batch.columns[slot];
  for (let at = 3 * from + 1; at < 3 * to; at += 3)
    column[at] = (column[at] & 0x7fff_ffff) | (column[at + 1] & 0x7fff ? 0x8000_0000 : 0);
}

function fillIntegers(
  column: Uint32Array,
  type: NumberType,
  { from, to }: RowRange,
  style: RandomStyle,
  rng: FastRandom,
): void {
  const { widthBits } = type;
  const stride = wordsPerValue(type);
  const isShort = style === 'short';
  const longest = style === 'close' ? Math.min(widthBits, 53) : 12;
  for (let row = from; row < to; row++) {
    const scale = powerOfTwo(1 + rng.below(isShort ? widthBits : longest));
    const magnitude = Math.floor((isShort ? rng.below(16) / 16 : rng.fraction()) * scale);
    const isNegative = style !== 'positive' && (rng.word() & 3) === 0;
    writeInteger(column, row * stride, widthBits, isNegative ? -magnitude : magnitude, 0);
  }
}

/** An integer that is read as one float or several. */
function fillFloatBits(
  column: Uint32Array,
  type: NumberType,
  format: FloatFormat,
  rows: RowRange,
  fillLane: (lane: Uint32Array) => void,
): void {
  const stride = wordsPerValue(type);
  const lane = new Uint32Array(rows.to);
  column.fill(0, rows.from * stride, rows.to * stride);
  for (let start = 0; start < type.widthBits; start += format.widthBits) {
    fillLane(lane);
    for (let row = rows.from; row < rows.to; row++) column[row * stride + (start >> 5)] |= lane[row] << (start & 31);
  }
}

/** Fills one slot. Slots that are to be `close` to each other must be given the same `salt`. */
export function fillRandom(rows: RowRange, slot: number, style: RandomStyle, rng: FastRandom, salt: number): void {
  const { type, holds } = rows.batch.slots[slot];
  const column = rows.batch.columns[slot];
  if (style === 'uniform' || type.widthBits <= 4) {
    fillUniform(column, type, rows, rng);
    mendIntegerBits(rows, slot);
  } else if (style === 'whole') {
    const stride = wordsPerValue(type);
    for (let row = rows.from; row < rows.to; row++) writeNumber(column, row * stride, type, rng.between(-8, 16));
  } else if (type.kind === 'float') {
    (type.format.exceedsDouble ? fillWideFloats : fillFloats)(column, type.format, rows, style, rng, salt);
  } else if (holds) {
    fillFloatBits(column, type, holds, rows, (lane) => fillFloats(lane, holds, rows, style, rng, salt));
  } else {
    fillIntegers(column, type, rows, style, rng);
  }
}

/** Makes an integer slot a plausible length or index, in all but some percent of the inputs. */
export function fillLengths({ batch, from, to }: RowRange, slot: number, rng: FastRandom, leftPercent = 10): void {
  const { type } = batch.slots[slot];
  const stride = wordsPerValue(type);
  for (let row = from; row < to; row++) {
    const kind = rng.below(100);
    if (kind >= 100 - leftPercent) continue;
    const limit = kind < 20 ? 4 : kind < 45 ? 8 : kind < 60 ? 20 : 71;
    writeInteger(batch.columns[slot], row * stride, type.widthBits, rng.below(limit), 0);
  }
}
