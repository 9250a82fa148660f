import { type Body, constant, entryOf, type Formula, isFloat, type Operand, scalar, widthOf } from '../template.ts';
import type { Overload } from './demangle.ts';
import { clamped } from './maths.ts';

/** The least and the greatest integer of a width. */
export const limitsOf = (widthBits: number, unsigned: boolean): [bigint, bigint] =>
  unsigned ? [0n, 2n ** BigInt(widthBits) - 1n] : [-(2n ** BigInt(widthBits - 1)), 2n ** BigInt(widthBits - 1) - 1n];

/** Narrows a signed value, which must be wider than `element`, to the nearest that fits. */
export function saturated(body: Body, wide: Operand, element: string, unsigned: boolean): Operand {
  const [least, most] = limitsOf(widthOf(scalar(element)), unsigned).map((limit) => constant(wide, limit));
  return body.cast('trunc', body.apply('smin', [body.apply('smax', [wide, least]), most]), element);
}

/** By the number of parameters, from one on. */
function functionsFor(unsigned: boolean): Readonly<Record<string, Formula>>[] {
  const sign = unsigned ? 'u' : 's';
  const intrinsic =
    (name: string, ...flags: Operand[]): Formula =>
    (body, ...operands) =>
      body.apply(name, [...operands, ...flags]);
  const neverPoison = constant(scalar('i1'), 0);
  // Wide enough for a product and a sum, with a sign.
  const widened = (body: Body, x: Operand): Operand => body.cast(unsigned ? 'zext' : 'sext', x, `i${4 * widthOf(x)}`);
  const wide = (body: Body, op: string, x: Operand, y: Operand): Operand =>
    body.binary(op, widened(body, x), widened(body, y));
  const shifted = (body: Body, value: Operand, by: number, like: Operand): Operand =>
    body.cast('trunc', body.binary('ashr', value, by), like.element);
  const high = (body: Body, x: Operand, y: Operand): Operand => shifted(body, wide(body, 'mul', x, y), widthOf(x), x);
  const mul24 = (body: Body, x: Operand, y: Operand): Operand => {
    const [a, b] = [x, y].map((value) => body.binary('add', value, unsigned ? 0 : 2 ** 23));
    return body.unspecifiedIf(body.binary('icmp uge', body.binary('or', a, b), 2 ** 24), body.binary('mul', x, y));
  };
  return [
    {
      abs: unsigned ? (_, x) => x : intrinsic('abs', neverPoison),
      clz: intrinsic('ctlz', neverPoison),
      ctz: intrinsic('cttz', neverPoison),
      popcount: intrinsic('ctpop'),
    },
    {
      max: intrinsic(`${sign}max`),
      min: intrinsic(`${sign}min`),
      add_sat: intrinsic(`${sign}add.sat`),
      sub_sat: intrinsic(`${sign}sub.sat`),
      abs_diff: (body, x, y) => body.binary('sub', body.apply(`${sign}max`, [x, y]), body.apply(`${sign}min`, [x, y])),
      hadd: (body, x, y) => shifted(body, wide(body, 'add', x, y), 1, x),
      rhadd: (body, x, y) => shifted(body, body.binary('add', wide(body, 'add', x, y), 1), 1, x),
      mul_hi: high,
      mul24: (body, x, y) => (x.element === 'i32' ? mul24(body, x, y) : undefined),
      rotate: (body, x, by) => body.apply('fshl', [x, x, by]),
      upsample(body, x, y) {
        const [upper, lower] = [x, y].map((part) => body.cast('zext', part, `i${2 * widthOf(x)}`));
        return body.binary('or', body.binary('shl', upper, widthOf(x)), lower);
      },
    },
    {
      clamp: (body, ...operands) => clamped(body, [`${sign}max`, `${sign}min`, `icmp ${sign}gt`], operands),
      mad_hi: (body, x, y, z) => body.binary('add', high(body, x, y), z),
      mad24: (body, x, y, z) => (x.element === 'i32' ? body.binary('add', mul24(body, x, y), z) : undefined),
      mad_sat: (body, x, y, z) =>
        saturated(body, body.binary('add', wide(body, 'mul', x, y), widened(body, z)), x.element, unsigned),
    },
  ];
}

const [signedFunctions, unsignedFunctions] = [functionsFor(false), functionsFor(true)];

/** The integer functions. A scalar after a vector serves every lane. */
export const integer: Overload = (name, types) => {
  const [first] = types;
  const alike = types.every(
    ({ element, lanes, pointer }) => element === first.element && [1, first.lanes].includes(lanes) && !pointer,
  );
  const found = entryOf((first.unsigned ? unsignedFunctions : signedFunctions)[types.length - 1] ?? {}, name);
  if (!found || !alike || isFloat(first)) return undefined;
  return (body, ...operands) => found(body, ...operands.map((operand) => body.splat(operand, first.lanes)));
};
