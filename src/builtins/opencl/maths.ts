import { floatClasses } from '../../../interp/float/format.ts';
import { exact, type MathsFunction, mathsFunctions, operation, primitive, remquo } from '../maths.ts';
import { type Body, constant, entryOf, type Formula, isFloat, type Operand, widthOf } from '../template.ts';
import type { MangledType, Overload } from './demangle.ts';
import { byFormat, reducedUlps, ulpsOf } from './precision.ts';

const { nan, inf, zero } = floatClasses;

/** For a formula that an implementation may evaluate in any order. */
export const anyOrder = 'reassoc contract';

/**
 * The result is undefined if the bounds are the wrong way round. That is said with `freeze`, which the batch engine
 * and back ends take too, since `clamp` is common and its bounds are nearly always constants.
 */
export function clamped(body: Body, [max, min, above]: readonly string[], [x, low, high]: readonly Operand[]): Operand {
  const isEmpty = body.binary(above, low, high);
  const open = body.select(isEmpty, constant(x, 'poison'), constant(x, 0));
  const result = body.select(isEmpty, body.freeze(open), body.apply(min, [body.apply(max, [x, low]), high]));
  // Between the two zeros either bound will do. Through the test of `x`, poison stays poison.
  const equal = isFloat(x) ? 'fcmp oeq' : 'icmp eq';
  const isPinned = body.binary('and', body.binary(equal, x, x), body.binary(equal, low, high));
  return body.select(isPinned, body.apply(min, [low, result]), result);
}

const byMagnitude = (predicate: string, tie: string): MathsFunction =>
  exact('ff', (body, x, y) => {
    const [a, b] = [body.abs(x), body.abs(y)];
    const other = body.select(body.binary(predicate, b, a), y, body.apply(tie, [x, y]));
    return body.select(body.binary(predicate, a, b), x, other);
  });

/** `min` and `max` are defined only for finite numbers. */
const ofFinite = (name: string): MathsFunction =>
  exact('ff', (body, x, y) =>
    body.unspecifiedIf(
      body.binary('or', body.hasClass(x, nan | inf), body.hasClass(y, nan | inf)),
      body.apply(name, [x, y]),
    ),
  );

const functions: Readonly<Record<string, MathsFunction>> = {
  ...mathsFunctions,
  mad: operation('fmuladd', 'fff'),
  pown: primitive('pown', 'fi'),
  rootn: primitive('rootn', 'fi'),
  degrees: primitive('degrees', 'f'),
  radians: primitive('radians', 'f'),
  remquo: remquo(7),
  maxmag: byMagnitude('fcmp ogt', 'maxnum'),
  minmag: byMagnitude('fcmp olt', 'minnum'),
  max: ofFinite('maxnum'),
  min: ofFinite('minnum'),
  clamp: exact('fff', (body, ...operands) => clamped(body, ['maxnum', 'minnum', 'fcmp ogt'], operands)),
  step: exact('ff', (body, edge, x) => body.select(body.binary('fcmp olt', x, edge), 0, constant(x, 1))),
  sign: exact('f', (body, x) => {
    const size = body.select(body.binary('fcmp oeq', x, 0), 0, constant(x, 1));
    return body.select(body.hasClass(x, nan), 0, body.apply('copysign', [size, x]));
  }),
  mix: exact('fff', (body, x, y, share) => {
    const distance = body.binary(`fsub ${anyOrder}`, y, x);
    return body.binary(`fadd ${anyOrder}`, x, body.binary(`fmul ${anyOrder}`, distance, share));
  }),
  smoothstep: exact('fff', (body, from, to, x) => {
    const [gone, width] = [x, to].map((end) => body.binary(`fsub ${anyOrder}`, end, from));
    const share = body.binary(`fdiv arcp ${anyOrder}`, gone, width);
    const t = body.apply('minnum', [body.apply('maxnum', [share, constant(x, 0)]), constant(x, 1)]);
    const slope = body.binary(`fadd ${anyOrder}`, body.binary(`fmul ${anyOrder}`, t, -2), 3);
    const result = body.binary(`fmul ${anyOrder}`, body.binary(`fmul ${anyOrder}`, t, t), slope);
    return body.unspecifiedIf(body.binary('or', body.binary('fcmp uge', from, to), body.hasClass(x, nan)), result);
  }),
  fract: exact('fF', (body, x, address) => {
    const floor = body.apply('floor', [x]);
    body.store(floor, address);
    const belowOne = constant(x, 1 - 2 ** -byFormat(x, 11, 24, 53));
    const rest = body.binary('fsub', x, floor);
    const fraction = body.select(body.binary('fcmp ogt', rest, belowOne), belowOne, rest);
    return body.select(body.hasClass(x, inf | zero), body.apply('copysign', [constant(x, 0), x]), fraction);
  }),
  frexp: exact('fI', (body, x, address) => {
    const isSpecial = body.hasClass(x, nan | inf);
    const [fraction, exponent] = body.pair('frexp', body.select(isSpecial, 0, x), 'i32');
    body.store(exponent, address);
    return body.select(isSpecial, body.binary('fadd', x, x), fraction);
  }),
  sincos: {
    parameters: 'fF',
    write(body, [x, address], precision) {
      body.store(body.apply('cos', [x], precision.operation), address);
      return body.apply('sin', [x], precision.operation);
    },
  },
};

/** Those that have a `native_` and a `half_` form. */
const quickFunctions: Readonly<Record<string, MathsFunction>> = {
  ...Object.fromEntries(
    'sin cos tan exp exp2 exp10 log log2 log10 powr sqrt rsqrt'.split(' ').map((name) => [name, functions[name]]),
  ),
  divide: operation('fdiv', 'ff'),
  recip: {
    parameters: 'f',
    write: (body, [x], precision) => body.apply('fdiv', [constant(x, 1), x], precision.operation),
  },
};

/** A quiet NaN, whose payload may be the code. */
const quietNan: Formula = (body, code) => {
  const element = widthOf(code) === 16 ? 'half' : widthOf(code) === 32 ? 'float' : 'double';
  const bits = body.binary('or', code, body.bitsOf(constant({ ...code, element }, Number.NaN)));
  const value = body.cast('bitcast', bits, element);
  return body.binary('fadd', value, value);
};

function fits(letters: string, types: readonly MangledType[], lanes: number): boolean {
  const fitsLetter = (type: MangledType, letter: string): boolean =>
    type.element === (/i/i.test(letter) ? 'i32' : types[0].element) &&
    type.pointer === /[FI]/.test(letter) &&
    (type.lanes === lanes || (type.lanes === 1 && !type.pointer));
  return isFloat(types[0]) && types.length === letters.length && types.every((t, at) => fitsLetter(t, letters[at]));
}

/** The maths and common functions. A scalar among vectors serves every lane. */
export const maths: Overload = (fullName, types) => {
  if (fullName === 'nan')
    return types.length === 1 && types[0].unsigned && widthOf(types[0]) > 8 ? quietNan : undefined;
  const [, prefix, name] = /^(native_|half_)?(.*)$/.exec(fullName) ?? [];
  const found = entryOf(prefix ? quickFunctions : functions, name);
  const lanes = Math.max(...types.map((type) => type.lanes));
  if (!found || !fits(found.parameters, types, lanes)) return undefined;
  const tolerance = prefix === 'native_' ? 'afn' : prefix ? reducedUlps : ulpsOf(name, types[0]);
  return (body, ...given) => {
    const operands = given.map((operand, index) => (types[index].pointer ? operand : body.splat(operand, lanes)));
    const result = found.write(body, operands, { operation: tolerance, primitive: tolerance ?? 'afn' });
    const hasDomain = /^half_(?:sin|cos|tan)$/.test(fullName) && result.element === 'float';
    return hasDomain ? body.unspecifiedIf(body.binary('fcmp ogt', body.abs(given[0]), 2 ** 16), result) : result;
  };
};
