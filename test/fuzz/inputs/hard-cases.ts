import * as ops from '../../../interp/float/arithmetic.ts';
import { bfloat, double, float, half, isInfinite, isNan, isSubnormal } from '../../../interp/float/format.ts';
import { bufferLength } from './setup.ts';

const h = (value) => ops.fromNumber(half, value);

const fmaDiffers =
  (format, wide) =>
  (...operands) => {
    const widened = operands.map((operand) => ops.convert(format, wide, operand));
    return (
      ops.convert(wide, format, ops.fusedMultiplyAdd(wide, ...widened)) !== ops.fusedMultiplyAdd(format, ...operands)
    );
  };
const halfFma = fmaDiffers(half, float);
const bfloatFma = fmaDiffers(bfloat, double);
const narrowing = (format) => (x) =>
  ops.convert(float, format, ops.convert(double, float, x)) !== ops.convert(double, format, x);
const conversion = (format, wide) => (n) =>
  ops.convert(wide, format, ops.fromInteger(wide, n)) !== ops.fromInteger(format, n);

const suffixes = { half: 'f16', bfloat: 'bf16', '<4 x half>': 'v4f16' };
const fma = (type, a, b, c) => `call ${type} @llvm.fma.${suffixes[type]}(${type} ${a}, ${type} ${b}, ${type} ${c})`;
const declarations = Object.entries(suffixes)
  .map(([type, suffix]) => `declare ${type} @llvm.fma.${suffix}(${type}, ${type}, ${type})`)
  .join('\n');
const define = (type, parameters, ...lines) =>
  `define ${type} @f(${parameters}) {\n${lines.slice(0, -1).join('\n')}\n%r = ${lines.at(-1)}\nret ${type} %r\n}\n${declarations}`;
const ternary = (type, ...lines) => define(type, `${type} %a, ${type} %b, ${type} %c`, ...lines);
const cast = (op, from, to) => define(to, `${from} %a`, `${op} ${from} %a to ${to}`);

const vectorFma = ternary('<4 x half>', fma('<4 x half>', '%a', '%b', '%c'));

const dotProduct = `define half @f(ptr %x, ptr %y, i32 %n) {
entry:
  %total = alloca half
  store half 0.0, ptr %total
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %p = getelementptr half, ptr %x, i32 %i
  %q = getelementptr half, ptr %y, i32 %i
  %a = load half, ptr %p
  %b = load half, ptr %q
  %c = load half, ptr %total
  %sum = ${fma('half', '%a', '%b', '%c')}
  store half %sum, ptr %total
  %next = add i32 %i, 1
  br label %test
done:
  %r = load half, ptr %total
  ret half %r
}
${declarations}`;

function dotProductDiffers(...row) {
  const length = Number(row[2 * bufferLength]);
  let total = 0n;
  for (let i = 0; i < length && length <= bufferLength; i++) {
    if (halfFma(row[i], row[bufferLength + i], total)) return true;
    total = ops.fusedMultiplyAdd(half, row[i], row[bufferLength + i], total);
  }
  return false;
}

/** A name, a program, and a test of whether an input is a hard case of it. */
export const hardCases = [
  ['half fma', ternary('half', fma('half', '%a', '%b', '%c')), halfFma],
  ['bfloat fma through float', ternary('bfloat', fma('bfloat', '%a', '%b', '%c')), fmaDiffers(bfloat, float)],
  ['bfloat fma through double', ternary('bfloat', fma('bfloat', '%a', '%b', '%c')), bfloatFma],
  ...[0, 1, 2, 3].map((i) => [`lane ${i} of an fma`, vectorFma, (...row) => halfFma(row[i], row[4 + i], row[8 + i])]),
  ...[3, 0.1, 1.9].map((factor) => [
    `half fma with the factor ${factor}`,
    ternary('half', fma('half', '%a', `0xH${h(factor).toString(16)}`, '%c')),
    (a, _, c) => halfFma(a, h(factor), c),
  ]),
  ...[1, -0.1, 1000].map((addend) => [
    `half fma with the addend ${addend}`,
    ternary('half', fma('half', '%a', '%b', `0xH${h(addend).toString(16)}`)),
    (a, b) => halfFma(a, b, h(addend)),
  ]),
  [
    'bfloat fma with a constant factor',
    ternary('bfloat', fma('bfloat', '3.0', '%b', '%c')),
    (_, b, c) => bfloatFma(0x4040n, b, c),
  ],
  [
    'bfloat fma with a constant addend',
    ternary('bfloat', fma('bfloat', '%a', '%b', '1.0')),
    (a, b) => bfloatFma(a, b, bfloat.one),
  ],
  ['half fma of a square', ternary('half', fma('half', '%a', '%a', '%c')), (a, _, c) => halfFma(a, a, c)],
  ['bfloat fma of a square', ternary('bfloat', fma('bfloat', '%a', '%a', '%c')), (a, _, c) => bfloatFma(a, a, c)],
  ['half fma that adds a factor', ternary('half', fma('half', '%a', '%b', '%a')), (a, b) => halfFma(a, b, a)],
  ['bfloat fma that adds a factor', ternary('bfloat', fma('bfloat', '%a', '%b', '%b')), (a, b) => bfloatFma(a, b, b)],
  [
    'fma after arithmetic with constants',
    ternary(
      'half',
      '%x = fneg half %a',
      '%y = fmul half %b, 3.0',
      '%z = fadd half %c, 1.0',
      fma('half', '%x', '%y', '%z'),
    ),
    (a, b, c) => halfFma(a ^ half.signBit, ops.multiply(half, b, h(3)), ops.add(half, c, half.one)),
  ],
  [
    'fma after arithmetic on its other operands',
    ternary('half', '%x = fadd half %a, %b', '%z = fmul half %c, %a', fma('half', '%x', '%b', '%z')),
    (a, b, c) => halfFma(ops.add(half, a, b), b, ops.multiply(half, c, a)),
  ],
  [
    'the second of two fmas',
    ternary('half', `%x = ${fma('half', '%a', '%b', '%c')}`, fma('half', '%x', '%a', '%b')),
    (a, b, c) => halfFma(ops.fusedMultiplyAdd(half, a, b, c), a, b),
  ],
  [
    'fma after a select',
    ternary(
      'half',
      '%less = fcmp olt half %a, %b',
      '%x = select i1 %less, half %c, half 2.0',
      fma('half', '%a', '%b', '%x'),
    ),
    (a, b, c) => ops.compare(half, a, b) === 'less' && halfFma(a, b, c),
  ],
  [
    'fma after a phi',
    define(
      'half',
      'half %a, half %b, half %c, i1 %p',
      'entry: br i1 %p, label %then, label %join',
      'then: %n = fneg half %c',
      'br label %join',
      'join: %x = phi half [%n, %then], [0.0, %entry]',
      fma('half', '%a', '%b', '%x'),
    ),
    (a, b, c, p) => p === 1n && halfFma(a, b, c ^ half.signBit),
  ],
  [
    'fma of lanes packed in integers',
    define(
      'half',
      'i32 %a, i16 %b',
      '%v = bitcast i32 %a to <2 x half>',
      '%w = shufflevector <2 x half> %v, <2 x half> poison, <2 x i32> <i32 1, i32 0>',
      '%x = extractelement <2 x half> %w, i32 1',
      '%z = extractelement <2 x half> %w, i32 0',
      '%y = bitcast i16 %b to half',
      fma('half', '%x', '%y', '%z'),
    ),
    (a, b) => halfFma(a & 0xffffn, b, a >> 16n),
  ],
  [
    'fma in a callee',
    `${ternary('half', 'call half @g(half %c, half %a, half %b)')}
    define internal half @g(half %a, half %b, half %c) { %r = ${fma('half', '%a', '%b', '%c')}\n ret half %r }`,
    (a, b, c) => halfFma(c, a, b),
  ],
  [
    'fma of loads',
    define(
      'half',
      'ptr %p',
      '%q = getelementptr half, ptr %p, i64 5',
      '%s = getelementptr i8, ptr %q, i64 8',
      '%a = load half, ptr %p',
      '%b = load half, ptr %q',
      '%c = load half, ptr %s',
      fma('half', '%a', '%b', '%c'),
    ),
    (...row) => halfFma(row[0], row[5], row[9]),
  ],
  ['fma in a loop', dotProduct, dotProductDiffers],
  ['double to half', cast('fptrunc', 'double', 'half'), narrowing(half)],
  ['double to bfloat', cast('fptrunc', 'double', 'bfloat'), narrowing(bfloat)],
  ['a lane of double to half', cast('fptrunc', '<8 x double>', '<8 x half>'), (...row) => narrowing(half)(row[6])],
  [
    'a sum of floats in double to half',
    define(
      'half',
      'float %a, float %b',
      '%x = fpext float %a to double',
      '%y = fpext float %b to double',
      '%s = fadd double %x, %y',
      'fptrunc double %s to half',
    ),
    (a, b) => narrowing(half)(ops.add(double, ops.convert(float, double, a), ops.convert(float, double, b))),
  ],
  [
    'a scaled double to half',
    define('half', 'double %a', '%s = fmul double %a, 1.0e-1', 'fptrunc double %s to half'),
    (a) => narrowing(half)(ops.multiply(double, a, ops.fromNumber(double, 0.1))),
  ],
  ['i32 to bfloat', cast('sitofp', 'i32', 'bfloat'), (n) => conversion(bfloat, float)(BigInt.asIntN(32, n))],
  ['i64 to bfloat', cast('uitofp', 'i64', 'bfloat'), conversion(bfloat, double)],
  ['i64 to float', cast('sitofp', 'i64', 'float'), (n) => conversion(float, double)(BigInt.asIntN(64, n))],
  ['i128 to float', cast('uitofp', 'i128', 'float'), conversion(float, double)],
  [
    'an offset i64 to float',
    define('float', 'i64 %a', '%s = add i64 %a, 1234567', 'uitofp i64 %s to float'),
    (a) => conversion(float, double)(BigInt.asUintN(64, a + 1234567n)),
  ],
  [
    'a product that overflows on the way to a finite result',
    ternary('half', '%x = fmul half %a, %b', 'fdiv half %x, %c'),
    (a, b, c) => {
      const [x, y, z] = [a, b, c].map((bits) => ops.toNumber(half, bits));
      return isInfinite(half, ops.multiply(half, a, b)) && Math.abs((x * y) / z) < 65504;
    },
  ],
  [
    'a subnormal product of normal floats',
    define('float', 'float %a, float %b', 'fmul float %a, %b'),
    (a, b) => !isSubnormal(float, a) && !isSubnormal(float, b) && isSubnormal(float, ops.multiply(float, a, b)),
  ],
  [
    'a sum that cancels a product',
    ternary('half', '%x = fmul half %a, %b', 'fadd half %x, %c'),
    (a, b, c) =>
      ops.add(half, ops.multiply(half, a, b), c) === 0n && ops.fusedMultiplyAdd(half, a, b, c) % half.signBit !== 0n,
  ],
  [
    'a quotient too long for float',
    ternary('half', 'frem half %a, %b'),
    (a, b) =>
      !isNan(half, ops.truncatedRemainder(half, a, b)) &&
      Math.abs(ops.toNumber(half, a) / ops.toNumber(half, b)) > 2 ** 24,
  ],
];
