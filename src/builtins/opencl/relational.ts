import { floatClasses } from '../../../interp/float/format.ts';
import { type Body, entryOf, type Formula, isFloat, type Operand, scalar, widthOf } from '../template.ts';
import type { MangledType, Overload } from './demangle.ts';

const predicates: Readonly<Record<string, string>> = {
  isequal: 'oeq',
  isnotequal: 'une',
  isgreater: 'ogt',
  isgreaterequal: 'oge',
  isless: 'olt',
  islessequal: 'ole',
  islessgreater: 'one',
  isordered: 'ord',
  isunordered: 'uno',
};

const { nan, inf, norm, sub, zero } = floatClasses;
const classes: Readonly<Record<string, number>> = {
  isnan: nan,
  isinf: inf,
  isnormal: norm,
  isfinite: norm | sub | zero,
};

const topBit = (body: Body, x: Operand): Operand => body.binary('icmp slt', body.bitsOf(x), 0);

/** True is an `int` of 1 for a scalar, and all ones in a lane of a vector. */
const truth = (body: Body, holds: Operand, of: Operand): Operand =>
  of.lanes === 1 ? body.cast('zext', holds, 'i32') : body.cast('sext', holds, `i${widthOf(of)}`);

function floatTest(name: string, arity: number): Formula | undefined {
  const [predicate, mask] = [entryOf(predicates, name), entryOf(classes, name)];
  if (predicate && arity === 2) return (body, x, y) => truth(body, body.binary(`fcmp ${predicate}`, x, y), x);
  if (mask && arity === 1) return (body, x) => truth(body, body.hasClass(x, mask), x);
  return name === 'signbit' && arity === 1 ? (body, x) => truth(body, topBit(body, x), x) : undefined;
}

const anyOrAll =
  (op: string): Formula =>
  (body, x) => {
    const bits = topBit(body, x);
    const holds = x.lanes === 1 ? bits : body.apply(`vector.reduce.${op}`, [bits], undefined, scalar('i1'));
    return body.cast('zext', holds, 'i32');
  };

const select: Formula = (body, a, b, c) =>
  body.select(c.lanes === 1 ? body.binary('icmp ne', c, 0) : topBit(body, c), b, a);

const bitselect: Formula = (body, ...operands) => {
  const [a, b, c] = operands.map((operand) => body.bitsOf(operand));
  const bits = body.binary('or', body.binary('and', a, body.binary('xor', c, -1)), body.binary('and', b, c));
  return body.cast('bitcast', bits, operands[0].element);
};

/** Only the low bits of each index count. */
const shuffle: Formula = (body, ...operands) => {
  const all = body.gather(operands.slice(0, -1).flatMap((source) => body.lanesOf(source)));
  const indices = body.binary('and', operands[operands.length - 1], all.lanes - 1);
  return body.gather(body.lanesOf(indices).map((index) => body.lane(all, index)));
};

const isSame = (a: MangledType, b: MangledType): boolean => a.element === b.element && a.lanes === b.lanes;

/** The relational functions, and the shuffles. */
export const relational: Overload = (name, types) => {
  const [first, last] = [types[0], types[types.length - 1]];
  if (types.some(({ pointer }) => pointer) || !types.slice(0, -1).every((type) => isSame(type, first)))
    return undefined;
  const isMask = !isFloat(last) && widthOf(last) === widthOf(first);
  if (name === 'select') return types.length === 3 && isMask && last.lanes === first.lanes ? select : undefined;
  if (name === ['shuffle', 'shuffle2'][types.length - 2]) return isMask && first.lanes % 2 === 0 ? shuffle : undefined;
  if (!isSame(first, last)) return undefined;
  if (name === 'bitselect') return types.length === 3 ? bitselect : undefined;
  if (isFloat(first)) return floatTest(name, types.length);
  return types.length === 1 ? entryOf({ any: anyOrAll('or'), all: anyOrAll('and') }, name) : undefined;
};
