import { type Body, constant, isFloat, type Operand, scalar, spell, widthOf } from '../template.ts';
import type { Overload } from './demangle.ts';
import { limitsOf, saturated } from './integer.ts';

const directedModes: Readonly<Record<string, string>> = { rtz: 'towardzero', rtp: 'upward', rtn: 'downward' };
const roundings: Readonly<Record<string, string>> = { rte: 'roundeven', rtp: 'ceil', rtn: 'floor' };
const integers: Readonly<Record<string, string>> = { char: 'i8', short: 'i16', int: 'i32', long: 'i64' };

function floatToFloat(body: Body, x: Operand, element: string, mode: string): Operand {
  if (widthOf(scalar(element)) >= widthOf(x)) return body.cast('fpext', x, element);
  if (!directedModes[mode]) return body.cast('fptrunc', x, element);
  const direction = { ...scalar('metadata'), text: `!"round.${directedModes[mode]}"` };
  return body.apply('fptrunc.round', [x, direction], undefined, { ...x, element });
}

/** The nearest float, or its neighbour if that lies on the wrong side of a 64-bit integer. */
function longToFloat(body: Body, x: Operand, unsigned: boolean, element: string, mode: string): Operand {
  const nearest = body.cast(unsigned ? 'uitofp' : 'sitofp', x, element);
  const [wanted, got] = [body.cast(unsigned ? 'zext' : 'sext', x, 'i128'), body.cast('fptosi', nearest, 'i128')];
  const isNegative = body.binary('icmp slt', wanted, 0);
  const [isAbove, isBelow] = ['sgt', 'slt'].map((predicate) => body.binary(`icmp ${predicate}`, got, wanted));
  const isWrong = mode === 'rtz' ? body.select(isNegative, isBelow, isAbove) : mode === 'rtp' ? isBelow : isAbove;
  const bits = body.bitsOf(nearest);
  const step = body.select(body.binary('xor', isBelow, isNegative), 1, constant(bits, -1));
  return body.cast('bitcast', body.select(isWrong, body.binary('add', bits, step), bits), element);
}

function integerToFloat(body: Body, x: Operand, unsigned: boolean, element: string, mode: string): Operand {
  const op = unsigned ? 'uitofp' : 'sitofp';
  if (!directedModes[mode]) return body.cast(op, x, element);
  // A double holds every integer exactly but for those far beyond the range of half.
  if (x.element === 'i64' && element !== 'half') return longToFloat(body, x, unsigned, element, mode);
  return floatToFloat(body, body.cast(op, x, 'double'), element, mode);
}

interface IntegerTarget {
  readonly element: string;
  readonly unsigned: boolean;
  readonly saturates: boolean;
}

function floatToInteger(
  body: Body,
  x: Operand,
  { element, unsigned, saturates }: IntegerTarget,
  mode: string,
): Operand {
  const whole = roundings[mode] ? body.apply(roundings[mode], [x]) : x;
  const result = body.apply(unsigned ? 'fptoui.sat' : 'fptosi.sat', [whole], undefined, { ...x, element });
  if (saturates) return result;
  const [least, most] = limitsOf(widthOf(result), unsigned);
  const value = body.cast('fpext', whole, 'double');
  const isLow = body.binary('fcmp ult', body.apply('trunc', [value]), least);
  return body.unspecifiedIf(body.binary('or', isLow, body.binary('fcmp oge', value, most + 1n)), result);
}

function integerToInteger(body: Body, x: Operand, isUnsigned: boolean, to: IntegerTarget): Operand {
  const extension = isUnsigned ? 'zext' : 'sext';
  if (!to.saturates) return body.cast(widthOf(scalar(to.element)) < widthOf(x) ? 'trunc' : extension, x, to.element);
  const wide = body.cast(extension, x, `i${2 * Math.max(widthOf(x), widthOf(scalar(to.element)))}`);
  return saturated(body, wide, to.element, to.unsigned);
}

/** `convert_TYPE`, with or without `_sat` and a rounding mode. */
export const convert: Overload = (name, [from, ...others]) => {
  const match = /^convert_(?:(half|float|double)|(u?)(char|short|int|long))(\d+)?(_sat)?(?:_(rt[ezpn]))?$/.exec(name);
  const [, format, unsigned, integer, lanes = 1, sat, mode] = match ?? [];
  if (!match || others.length > 0 || from.pointer || from.lanes !== Number(lanes)) return undefined;
  if (format && sat) return undefined;
  const to = { element: integers[integer], unsigned: unsigned === 'u', saturates: sat !== undefined };
  return (body, x) => {
    if (!format) return isFloat(x) ? floatToInteger(body, x, to, mode) : integerToInteger(body, x, from.unsigned, to);
    return isFloat(x) ? floatToFloat(body, x, format, mode) : integerToFloat(body, x, from.unsigned, format, mode);
  };
};

/** `vloadN` and `vstoreN`, and their forms that keep halves in memory and wider floats in registers. */
export const access: Overload = (name, types) => {
  const match = /^v(load|store)(a?_half)?(2|3|4|8|16)?(?:_(rt[ezpn]))?$/.exec(name);
  if (!match || types.length !== (match[1] === 'load' ? 2 : 3)) return undefined;
  const [offset, pointee] = types.slice(-2);
  const [, direction, converting, count = 1, mode] = match;
  if (isFloat(offset) || offset.pointer || offset.lanes > 1 || !pointee.pointer || pointee.lanes > 1) return undefined;
  if (converting && pointee.element !== 'half') return undefined;
  const lanes = Number(count);
  const aligned = converting === 'a_half';
  const stride = aligned && lanes === 3 ? 4 : lanes;
  const alignBytes = (widthOf(pointee) / 8) * (aligned ? stride : 1);
  return (body, ...operands) => {
    const [index, base] = operands.slice(-2);
    const place = `${spell(base)} ${base.text}, ${spell(index)} ${index.text}`;
    const address = body.emit(base, `getelementptr [${stride} x ${pointee.element}], ${place}`);
    if (direction === 'load') {
      const stored = body.load({ ...pointee, lanes }, address, alignBytes);
      return converting ? body.cast('fpext', stored, 'float') : stored;
    }
    const [data] = operands;
    if (data.lanes !== lanes || !(converting ? isFloat(data) : data.element === pointee.element)) return undefined;
    body.store(floatToFloat(body, data, pointee.element, mode), address, alignBytes);
    return 'void';
  };
};
