import { inputLimits } from '../../base/limits.ts';
import { convertLosslessly, fromNumber } from '../../float/arithmetic.ts';
import { parseDecimal } from '../../float/decimal.ts';
import { type Exact, finite } from '../../float/exact.ts';
import { double, type FloatFormat, inLiteralOrder, wellFormed, x86_fp80 } from '../../float/format.ts';
import { round } from '../../float/round.ts';
import type { Type } from '../types.ts';
import { constant, type Value } from '../values.ts';
import type { IrReader } from './reader.ts';

/** More than any double needs to be written exactly, and few enough to convert at once. */
const longestLiteral = 4096;
/** No literal within that length can bring a larger power of two back into range. */
const largestExponent = 100_000;
const rememberedLiterals = 65_536;

function integerBits(text: string): bigint | undefined {
  if (/^-?\d+$/.test(text)) return BigInt(text);
  if (!/^[us]0x[\da-fA-F]+$/.test(text)) return undefined;
  const bits = BigInt(text.slice(1));
  // LLVM takes the highest set bit of an `s0x` literal for its sign.
  return text.startsWith('s') && bits > 0n ? BigInt.asIntN(bits.toString(2).length, bits) : bits;
}

/** A literal is rounded to nearest, but is an error if that makes it zero or infinite. */
function roundedWithinRange(format: FloatFormat, value: Exact): bigint | undefined {
  const bits = round(format, value);
  return (bits === 0n && value.significand !== 0n) || bits === format.infinity ? undefined : bits;
}

function hexFloatBits(format: FloatFormat, whole: string, fraction: string, power: number): bigint | undefined {
  const exponent = Math.max(-largestExponent, Math.min(largestExponent, power)) - 4 * fraction.length;
  return roundedWithinRange(format, finite(false, BigInt(`0x${whole}${fraction}`), exponent));
}

function nanBits(format: FloatFormat, signalling: boolean, payload: bigint): bigint | undefined {
  if (payload >= format.quietBit || (signalling && payload === 0n)) return undefined;
  return (signalling ? format.infinity : format.preferredNan) | payload;
}

/** Up to LLVM 22 a decimal is read as a double, which must be exact in the type. Later versions round it to the type. */
function decimalBits(format: FloatFormat, text: string): bigint | undefined {
  const exact = format.exceedsDouble ? undefined : convertLosslessly(double, format, fromNumber(double, Number(text)));
  const value = exact === undefined ? parseDecimal(text) : undefined;
  return value ? roundedWithinRange(format, value) : exact;
}

/** The spellings that may have a sign, without it. */
function magnitudeBits(format: FloatFormat, text: string): bigint | undefined {
  if (/^\d+\./.test(text)) return decimalBits(format, text);
  if (text === 'inf') return format.infinity;
  if (text === 'qnan') return format.preferredNan;
  const nan = /^(s?)nan\((\w+)\)$/.exec(text);
  if (nan) return nanBits(format, nan[1] === 's', BigInt(nan[2]));
  const hex = /^0x([\da-f]+)(?:\.([\da-f]*))?p(.+)$/i.exec(text);
  return hex ? hexFloatBits(format, hex[1], hex[2] ?? '', Number(hex[3])) : undefined;
}

/** LLVM reads the digits of a wide literal as two numbers, which shows where some are left out. */
function prefixedBits(format: FloatFormat, digits: string): bigint {
  const split = format === x86_fp80 ? 4 : digits.length < 16 ? 0 : 16;
  const [first, second] = [digits.slice(0, split), digits.slice(split)].map((part) => BigInt(`0x0${part}`));
  return inLiteralOrder(format, (first << 64n) | second);
}

function floatBits(format: FloatFormat, text: string): bigint | undefined {
  const raw = /^(f0x|0x[G-Z]?)([\da-fA-F]+)$/.exec(text);
  if (!raw) {
    const magnitude = magnitudeBits(format, text.replace(/^[-+]/, ''));
    return magnitude !== undefined && text.startsWith('-') ? magnitude | format.signBit : magnitude;
  }
  const spelled = raw[1] === '0x' ? double : raw[1] === 'f0x' || raw[1] === format.hexPrefix ? format : undefined;
  const bits = BigInt(`0x${raw[2]}`);
  if (!spelled || bits >= 2n * spelled.signBit) return undefined;
  if (format.exceedsDouble && raw[1] === format.hexPrefix)
    return raw[2].length > format.widthBits / 4 ? undefined : prefixedBits(format, raw[2]);
  return spelled === format ? bits : convertLosslessly(double, format, bits);
}

function literalValue(reader: IrReader, type: Type, text: string): Value {
  if (text.length > longestLiteral) {
    reader.fail(`this number has more digits than fit the limit of ${inputLimits.integerBits} bits`);
  }
  if (type.kind === 'other') return { kind: 'verbatim', type, text };
  if (type.kind === 'float') {
    const bits = floatBits(type.format, text);
    // LLVM's parser changes some of these, and not as the processor would.
    if (bits !== undefined && bits !== wellFormed(type.format, bits)) return { kind: 'verbatim', type, text };
    if (bits !== undefined) return constant(type, bits);
    if (/^-?\d+$/.test(text)) reader.fail(`a constant of type ${type.text} needs a decimal point: ${text}.0`);
    reader.fail(`${text} is not exactly a value of type ${type.text}`);
  }
  const bits = type.kind === 'int' ? integerBits(text) : undefined;
  return bits === undefined ? reader.fail(`${text} is not a value of type ${type.text}`) : constant(type, bits);
}

/** Reads the current token as a number of this type. */
export function readLiteral(reader: IrReader, type: Type): Value {
  let known = reader.literals.get(type);
  if (!known) {
    known = new Map();
    reader.literals.set(type, known);
  }
  let value = known.get(reader.value);
  if (!value) {
    value = literalValue(reader, type, reader.value);
    if (known.size < rememberedLiterals) known.set(reader.value, value);
  }
  reader.next();
  return value;
}
