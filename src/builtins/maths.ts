import { floatClasses } from '../../interp/float/format.ts';
import type { PrimitiveName } from '../../interp/semantics/primitives.ts';
import { type Body, constant, type Operand, type Tolerance } from './template.ts';

// The maths functions that C and OpenCL share.

/** What a language allows an approximate function. `primitive` is for those that are no operation of LLVM's. */
interface Precision {
  readonly operation: Tolerance;
  readonly primitive: number | 'afn';
}

export interface MathsFunction {
  /** A letter for each parameter: `f` for the float type, `i` for an `int`, and the capital for a pointer to one. */
  readonly parameters: string;
  /** Whether the reference computes it in doubles, which is no use for a wider format. */
  readonly isInDoubles?: boolean;
  readonly write: (body: Body, operands: readonly Operand[], precision: Precision) => Operand;
}

export const exact = (parameters: string, write: (body: Body, ...operands: Operand[]) => Operand): MathsFunction => ({
  parameters,
  write: (body, operands) => write(body, ...operands),
});

export const operation = (name: string, parameters: string): MathsFunction => ({
  parameters,
  write: (body, operands, precision) => body.apply(name, operands, precision.operation),
});

export const primitive = (name: PrimitiveName, parameters: string): MathsFunction => ({
  parameters,
  isInDoubles: true,
  write: (body, operands, precision) => body.primitive(name, operands, precision.primitive),
});

const each = <Name extends string, T>(names: readonly Name[], make: (name: Name) => T): Record<string, T> =>
  Object.fromEntries(names.map((name) => [name, make(name)]));

const infinity = Number.POSITIVE_INFINITY;
const { nan, inf, zero } = floatClasses;

/** IEEE's remainder. Each subtraction whose result is kept is exact. */
function remainder(body: Body, x: Operand, y: Operand): Operand {
  const step = body.abs(y);
  const rest = body.abs(body.apply('frem', [x, body.binary('fadd', step, step)]));
  const isOverHalf = body.binary('fcmp ogt', rest, body.binary('fsub', step, rest));
  const once = body.binary('fsub', rest, step);
  const isStillOver = body.binary('fcmp oge', once, body.binary('fsub', step, once));
  const nearest = body.select(isOverHalf, body.select(isStillOver, body.binary('fsub', once, step), once), rest);
  return body.binary('fmul', nearest, body.apply('copysign', [constant(x, 1), x]));
}

/** Only the low bits of the quotient are promised. */
export const remquo = (promisedBits: number): MathsFunction =>
  exact('ffI', (body, x, y, address) => {
    const [dividend, divisor] = [x, y].map((value) => body.abs(body.cast('fpext', value, 'double')));
    // Whole periods are taken off first, so that a double holds what is left of the quotient.
    const period = body.binary('fmul', divisor, 2 ** promisedBits);
    const whole = body.apply('frem', [dividend, period]);
    const part = remainder(body, whole, divisor);
    const near = body.binary('fsub', body.binary('fdiv', whole, divisor), body.binary('fdiv', part, divisor));
    const sign = body.cast(
      'fpext',
      body.binary('fmul', body.apply('copysign', [constant(x, 1), x]), body.apply('copysign', [constant(x, 1), y])),
      'double',
    );
    const quotient = body.apply('rint', [near]);
    const bits = body.apply('fptosi.sat', [body.binary('fmul', quotient, sign)], undefined, { ...x, element: 'i32' });
    const isLong = body.binary(
      'or',
      body.binary('fcmp oge', dividend, period),
      body.binary('fcmp oge', quotient, 2 ** promisedBits),
    );
    const given = body.select(isLong, body.withAnyBits(bits, BigInt(-(2 ** promisedBits))), bits);
    body.store(body.unspecifiedIf(body.hasClass(quotient, nan), given), address);
    return remainder(body, x, y);
  });

/** The exponent of a finite number that is not zero, and 0 for the rest. */
function exponentOf(body: Body, x: Operand): Operand {
  const [, exponent] = body.pair('frexp', body.select(body.hasClass(x, nan | inf | zero), 1, x), 'i32');
  return body.binary('sub', exponent, 1);
}

/** `goal` may be of a wider format, as for `nexttoward`. */
export function nextafter(body: Body, x: Operand, goal: Operand): Operand {
  const [wide, y] = [body.cast('fpext', x, goal.element), body.cast('fptrunc', goal, x.element)];
  const bits = body.bitsOf(x);
  const isAway = body.binary('xor', body.binary('fcmp olt', wide, goal), body.binary('fcmp olt', x, 0));
  const moved = body.select(isAway, body.binary('add', bits, 1), body.binary('sub', bits, 1));
  const least = body.apply('copysign', [body.cast('bitcast', constant(bits, 1), x.element), y]);
  const next = body.select(body.binary('fcmp oeq', x, 0), least, body.cast('bitcast', moved, x.element));
  const ordered = body.select(body.binary('fcmp oeq', wide, goal), y, next);
  return body.select(body.binary('fcmp uno', x, y), body.binary('fadd', x, y), ordered);
}

const whole = ['floor', 'ceil', 'trunc', 'round', 'roundeven', 'rint', 'nearbyint'];
const circular = ['sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'sinh', 'cosh', 'tanh'];
const exponential = ['exp', 'exp2', 'exp10', 'log', 'log2', 'log10'];

export const mathsFunctions: Readonly<Record<string, MathsFunction>> = {
  ...each(['fabs', 'sqrt', ...whole, ...circular, ...exponential], (name) => operation(name, 'f')),
  ...each(['copysign', 'pow', 'atan2'], (name) => operation(name, 'ff')),
  ...each(['cbrt', 'rsqrt', 'expm1', 'log1p', 'asinh', 'acosh', 'atanh'], (name) => primitive(name, 'f')),
  ...each(['sinpi', 'cospi', 'tanpi', 'asinpi', 'acospi', 'atanpi'], (name) => primitive(name, 'f')),
  ...each(['erf', 'erfc', 'tgamma', 'lgamma'], (name) => primitive(name, 'f')),
  ...each(['hypot', 'atan2pi', 'powr'], (name) => primitive(name, 'ff')),
  ldexp: operation('ldexp', 'fi'),
  fmod: operation('frem', 'ff'),
  fmin: operation('minnum', 'ff'),
  fmax: operation('maxnum', 'ff'),
  fma: operation('fma', 'fff'),
  fdim: exact('ff', (body, x, y) => body.select(body.binary('fcmp ole', x, y), 0, body.binary('fsub', x, y))),
  remainder: exact('ff', remainder),
  nextafter: exact('ff', nextafter),
  logb: exact('f', (body, x) => {
    const finite = body.cast('sitofp', exponentOf(body, x), x.element);
    const other = body.select(body.hasClass(x, nan | inf), body.binary('fmul', x, x), finite);
    return body.select(body.binary('fcmp oeq', x, 0), -infinity, other);
  }),
  ilogb: exact('f', (body, x) =>
    body.unspecifiedIf(
      body.binary('fcmp ueq', x, 0),
      body.select(body.hasClass(x, inf), 2 ** 31 - 1, exponentOf(body, x)),
    ),
  ),
  modf: exact('fF', (body, x, address) => {
    const integral = body.apply('trunc', [x]);
    body.store(integral, address);
    const fraction = body.select(body.hasClass(x, inf), 0, body.binary('fsub', x, integral));
    return body.select(body.hasClass(x, nan), fraction, body.apply('copysign', [fraction, x]));
  }),
};
