import { type Body, constant, entryOf, type Formula, isFloat, type Operand } from '../template.ts';
import type { Overload } from './demangle.ts';
import { anyOrder } from './maths.ts';
import { byFormat, reducedUlps } from './precision.ts';

function dot(body: Body, p: Operand, q: Operand): Operand {
  if (p.lanes === 1) return body.binary('fmul', p, q);
  const products = body.lanesOf(body.binary(`fmul ${anyOrder}`, p, q));
  return products.reduce((sum, product) => body.binary(`fadd ${anyOrder}`, sum, product));
}

function cross(body: Body, p: Operand, q: Operand): Operand | undefined {
  if (p.lanes < 3) return undefined;
  const [a, b] = [body.lanesOf(p), body.lanesOf(q)];
  const product = (i: number, j: number): Operand => body.binary(`fmul ${anyOrder}`, a[i % 3], b[j % 3]);
  const component = (at: number): Operand =>
    body.binary(`fsub ${anyOrder}`, product(at + 1, at + 2), product(at + 2, at + 1));
  return body.gather(a.map((lane, at) => (at < 3 ? component(at) : constant(lane, 0))));
}

function normalize(body: Body, p: Operand, ulps: number): Operand {
  const lanes = body.lanesOf(p);
  return body.gather(
    lanes.map((lane) => body.primitive('normalize', [lane, ...lanes.filter((l) => l !== lane)], ulps)),
  );
}

const length = (body: Body, p: Operand, ulps: number): Operand => body.primitive('hypot', body.lanesOf(p), ulps);

/** The `fast_` functions square their operands as floats, and promise nothing if that overflows or underflows. */
function ifInRange(body: Body, p: Operand, result: Operand): Operand {
  const largest = body.apply('vector.reduce.fmax', [body.abs(body.splat(p, Math.max(2, p.lanes)))], undefined, {
    ...p,
    lanes: 1,
  });
  const isTiny = body.binary('and', body.binary('fcmp olt', largest, 2 ** -62), body.binary('fcmp one', largest, 0));
  const isOutside = body.binary('or', isTiny, body.binary('fcmp ugt', largest, 2 ** 62));
  return body.unspecifiedIf(body.splat(isOutside, result.lanes), result);
}

const fastLength = (body: Body, p: Operand): Operand => ifInRange(body, p, length(body, p, reducedUlps + 2 * p.lanes));

const ofOne: Readonly<Record<string, Formula>> = {
  length: (body, p) => length(body, p, byFormat(p, 0.25 + p.lanes / 2, 2.75 + p.lanes / 2, 5.5 + p.lanes)),
  normalize: (body, p) => normalize(body, p, byFormat(p, 1, 2, 4.5) + p.lanes),
  fast_length: fastLength,
  fast_normalize: (body, p) => ifInRange(body, p, normalize(body, p, reducedUlps + p.lanes)),
};

const ofTwo: Readonly<Record<string, Formula>> = {
  dot,
  cross,
  // One ulp more than the specification's, as our own differences are rounded.
  distance: (body, p, q) => length(body, body.binary('fsub', p, q), byFormat(p, 1, 3.5, 6.5) + 2 * p.lanes),
  fast_distance: (body, p, q) => fastLength(body, body.binary('fsub', p, q)),
};

export const geometric: Overload = (name, types) => {
  const [first] = types;
  const alike = types.every(
    ({ element, lanes, pointer }) => element === first.element && lanes === first.lanes && !pointer,
  );
  if (!alike || !isFloat(first) || types.length > 2 || first.lanes > 4) return undefined;
  if (name.startsWith('fast_') && first.element !== 'float') return undefined;
  return entryOf(types.length === 1 ? ofOne : ofTwo, name);
};
