import type { IrFunction } from '../../interp/ir/module.ts';
import { defaultMaxUlp } from '../../interp/reference/bounds/bounds.ts';
import { exact, type MathsFunction, mathsFunctions, operation, remquo } from './maths.ts';
import { entryOf, type Formula, type Shape, scalar, type Template, template, widthOf } from './template.ts';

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
