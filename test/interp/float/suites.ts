import * as arithmetic from '../../../interp/float/arithmetic.ts';
import { bfloat, double, float, half, isNan } from '../../../interp/float/format.ts';
import { decode, roundingModes, toInteger } from '../../../interp/float/round.ts';

const formats = { f16: half, bf16: bfloat, f32: float, f64: double };
const integral = (mode) => (format, a) => arithmetic.integral(format, a, mode);

const operations = {
  add: arithmetic.add,
  sub: arithmetic.subtract,
  mul: arithmetic.multiply,
  div: arithmetic.divide,
  rem: arithmetic.ieeeRemainder,
  fmod: arithmetic.truncatedRemainder,
  mulAdd: arithmetic.fusedMultiplyAdd,
  sqrt: arithmetic.squareRoot,
  ceil: integral('upward'),
  floor: integral('downward'),
  trunc: integral('towardzero'),
  round: integral('tonearestaway'),
  roundeven: integral('tonearest'),
};
const comparisons = { eq: ['equal'], lt: ['less'], le: ['less', 'equal'] };

/** TestFloat gives x86's value for what is out of range. */
function toInt32(format, a) {
  const whole = toInteger(decode(format, a), 'towardzero');
  return whole === undefined ? 0x80000000n : BigInt.asUintN(32, whole);
}

/** What a suite with a name in TestFloat's style computes, and the format of its results if they are floats. */
function operationOf(suite) {
  const words = suite.split('_');
  const [source, name, target] = words;
  const mode = roundingModes.find((known) => known === words.at(-1));
  const from = formats[source];
  const to = formats[target];
  if (name in operations) return { format: from, compute: (...operands) => operations[name](from, ...operands, mode) };
  if (name in comparisons) {
    return { compute: (a, b) => BigInt(comparisons[name].includes(arithmetic.compare(from, a, b))) };
  }
  if (target === 'i32') return { compute: (a) => toInt32(from, a) };
  if (from) return { format: to, compute: (a) => arithmetic.convert(from, to, a, mode) };
  const signed = (a) => (source.startsWith('u') ? a : BigInt.asIntN(Number(source.slice(1)), a));
  return { format: to, compute: (a) => arithmetic.fromInteger(to, signed(a), mode) };
}

/** The cases that come out wrong, described. Any NaN stands for every NaN. */
export function failures(suite, cases) {
  const { format, compute } = operationOf(suite);
  return cases.flatMap(({ line, operands, expected }) => {
    const actual = compute(...operands);
    const agrees = format && isNan(format, expected) ? isNan(format, actual) : actual === expected;
    return agrees ? [] : [`${suite} ${line}: got ${actual.toString(16)}`];
  });
}
