import { formats } from '../../interp/float/format.ts';
import type { IrFunction } from '../../interp/ir/module.ts';
import { defaultMaxUlp } from '../../interp/reference/bounds/bounds.ts';
import { exact, type MathsFunction, mathsFunctions, nextafter, operation, remquo } from './maths.ts';
import { constant, entryOf, type Formula, type Shape, scalar, type Template, template, widthOf } from './template.ts';

const typeBySuffix: Readonly<Record<string, string>> = {
  '': 'double',
  f: 'float',
  f16: 'half',
  f128: 'fp128',
  l: 'x86_fp80',
};

const functions: Readonly<Record<string, MathsFunction>> = {
  ...mathsFunctions,
  scalbn: operation('ldexp', 'fi'),
  fminimum: operation('minimum', 'ff'),
  fmaximum: operation('maximum', 'ff'),
  fminimum_num: operation('minimumnum', 'ff'),
  fmaximum_num: operation('maximumnum', 'ff'),
  remquo: remquo(3),
  frexp: exact('fI', (body, x, address) => {
    const [fraction, exponent] = body.pair('frexp', x, 'i32');
    body.store(exponent, address);
    return fraction;
  }),
};

const sincos: Formula = (body, x, sine, cosine) => {
  body.store(body.apply('sin', [x]), sine);
  body.store(body.apply('cos', [x]), cosine);
  return 'void';
};

/** A quiet NaN. What payload a tag asks for is up to the implementation. */
const taggedNan =
  (type: Shape): Formula =>
  (body, tag) => {
    const plain = constant(type, Number.NaN);
    const payload = (1n << BigInt(formats[type.element as keyof typeof formats].fractionBits - 1)) - 1n;
    const tagged = body.cast('bitcast', body.withAnyBits(body.bitsOf(plain), payload), type.element);
    const isEmpty = body.binary('icmp eq', body.load(scalar('i8'), tag, 1), 0);
    return body.select(isEmpty, body.binary('fadd', plain, plain), tagged);
  };

function withSuffix(
  { name, parameters, resultType }: IrFunction,
  suffix: string,
  maxUlp: number,
): Template | undefined {
  const stem = name.slice(0, name.length - suffix.length);
  // What `long double` is depends on the target.
  const declared = suffix === 'l' && ['double', 'fp128'].find((text) => parameters[0]?.type.text === text);
  const type = scalar(declared || typeBySuffix[suffix]);
  const shapes = (letters: string): Shape[] =>
    [...letters].map((letter) => (letter === 'f' ? type : scalar(letter === 'i' ? 'i32' : 'ptr')));
  // The width of `long` depends on the target.
  const long = scalar(resultType.text === 'i32' ? 'i32' : 'i64');
  if (/^ll?(?:round|rint)$/.test(stem)) return template([type], (body, x) => body.apply(stem, [x], undefined, long));
  if (stem === 'sincos') return template(shapes('fFF'), sincos);
  if (stem === 'nan' && widthOf(type) <= 64) return template(shapes('F'), taggedNan(type));
  const second = scalar(parameters[1]?.type.text ?? '');
  if (stem === 'scalbln' && /^i(?:32|64)$/.test(second.element))
    return template([type, second], (body, ...operands) => body.apply('ldexp', operands));
  if (stem === 'nexttoward' && widthOf(type) <= 64 && /^(?:double|x86_fp80|fp128)$/.test(second.element))
    return template([type, second], nextafter);
  const found = entryOf(functions, stem);
  if (widthOf(type) > 64 && (found?.isInDoubles || stem === 'remquo' || (stem === 'nextafter' && widthOf(type) === 80)))
    return undefined;
  const precision = { operation: undefined, primitive: maxUlp };
  return found && template(shapes(found.parameters), (body, ...operands) => found.write(body, operands, precision));
}

/** C's maths functions, as LLVM's operations where it has them; so `sinf` is as approximate as `llvm.sin`. */
export function libm(declaration: IrFunction, maxUlp = defaultMaxUlp): Template | undefined {
  // `erf` and `modf` end in an `f` that is no suffix.
  return Object.keys(typeBySuffix)
    .filter((suffix) => declaration.name.endsWith(suffix))
    .map((suffix) => withSuffix(declaration, suffix, maxUlp))
    .find(Boolean);
}
