import type { IrFunction } from '../../interp/ir/module.ts';
import { demangle, type MangledType } from './demangle.ts';
import { applying, mathFunctions, oneOperation, shaped, type Template } from './template.ts';

const floats = ['half', 'float', 'double'];
const directedModes: Readonly<Record<string, string>> = { rtz: 'towardzero', rtp: 'upward', rtn: 'downward' };

const spell = ({ lanes, element }: MangledType): string => shaped(lanes, element);
const isFloat = ({ element, pointer }: MangledType): boolean => floats.includes(element) && !pointer;
const isInteger = ({ element, pointer }: MangledType): boolean => !floats.includes(element) && !pointer;

/** Lines that convert `value` to floats of the same shape, into `into`. */
function conversion(
  value: string,
  from: MangledType,
  element: string,
  mode: string,
  into: string,
): string[] | undefined {
  const [source, target] = [`${spell(from)} ${value}`, shaped(from.lanes, element)];
  const cast = (op: string): string[] => [`${into} = ${op} ${source} to ${target}`];
  const directed = directedModes[mode];
  if (isInteger(from)) {
    const op = from.unsigned ? 'uitofp' : 'sitofp';
    if (!directed) return cast(op);
    // A double holds every integer exactly but for those far beyond the range of half.
    if (from.element === 'i64' && element !== 'half') return undefined;
    const narrowing = conversion('%exact', { ...from, element: 'double' }, element, mode, into) ?? [];
    return [`%exact = ${op} ${source} to ${shaped(from.lanes, 'double')}`, ...narrowing];
  }
  const widening = floats.indexOf(element) - floats.indexOf(from.element);
  if (widening >= 0) return cast(widening > 0 ? 'fpext' : 'bitcast');
  if (!directed) return cast('fptrunc');
  return [`${into} = ${applying('fptrunc.round', target, [source, `metadata !"round.${directed}"`])}`];
}

function convert(name: string, [from, ...others]: readonly MangledType[]): Template | undefined {
  const [, element, lanes = 1, mode] = /^convert_(half|float|double)(\d+)?(?:_(rt[ezpn]))?$/.exec(name) ?? [];
  if (!element || others.length > 0 || from.pointer || from.lanes !== Number(lanes)) return undefined;
  const lines = conversion('%0', from, element, mode, '%result');
  return lines && { result: shaped(from.lanes, element), parameters: [spell(from)], lines };
}

/** `vloadN` and `vstoreN`, and their forms that keep halves in memory and wider floats in registers. */
function access(name: string, types: readonly MangledType[], declaration: IrFunction): Template | undefined {
  const match = /^v(load|store)(a?_half)?(2|3|4|8|16)?(?:_(rt[ezpn]))?$/.exec(name);
  const [offset, pointee] = types.slice(-2);
  if (!match || types.length !== (match[1] === 'load' ? 2 : 3)) return undefined;
  const [, direction, converting, count = 1, mode] = match;
  const declared = declaration.parameters.at(-1)?.type;
  if (!isInteger(offset) || offset.lanes > 1 || !pointee.pointer || pointee.lanes > 1) return undefined;
  if (declared?.kind !== 'pointer' || !(converting ? ['half'] : floats).includes(pointee.element)) return undefined;
  const lanes = Number(count);
  const aligned = converting === 'a_half';
  const stride = aligned && lanes === 3 ? 4 : lanes;
  const align = (2 << floats.indexOf(pointee.element)) * (aligned ? stride : 1);
  const pointer = `ptr addrspace(${declared.addressSpace})`;
  const stored = { ...pointee, lanes, pointer: false };
  const [index, base] = [`${offset.element} %${types.length - 2}`, `${pointer} %${types.length - 1}`];
  const address = `%address = getelementptr [${stride} x ${pointee.element}], ${base}, ${index}`;
  const place = `${pointer} %address, align ${align}`;
  if (direction === 'load') {
    const element = converting ? 'float' : pointee.element;
    const widening = conversion('%stored', stored, element, mode, '%result') ?? [];
    const lines = [address, `%stored = load ${spell(stored)}, ${place}`, ...widening];
    return { result: shaped(lanes, element), parameters: [offset.element, pointer], lines };
  }
  const [data] = types;
  if (!isFloat(data) || data.lanes !== lanes) return undefined;
  const narrowing = conversion('%0', data, pointee.element, mode, '%stored') ?? [];
  const lines = [address, ...narrowing, `store ${spell(stored)} %stored, ${place}`];
  return { result: 'void', parameters: [spell(data), offset.element, pointer], lines };
}

function splat(into: string, value: string, lanes: number, element: string): string[] {
  const type = shaped(lanes, element);
  return [
    `${into}.first = insertelement ${type} poison, ${element} ${value}, i32 0`,
    `${into} = shufflevector ${type} ${into}.first, ${type} poison, ${shaped(lanes, 'i32')} zeroinitializer`,
  ];
}

const ownFunctions: typeof mathFunctions = new Map([
  ['mad', ['fmuladd', 3]],
  ['clamp', ['clamp', 3]],
]);

function math(name: string, types: readonly MangledType[]): Template | undefined {
  const [operation, arity] = ownFunctions.get(name) ?? mathFunctions.get(name) ?? [];
  const [first, ...others] = types;
  const { lanes } = first;
  const fits = (type: MangledType): boolean =>
    !type.pointer && type.element === (name === 'ldexp' ? 'i32' : first.element) && [1, lanes].includes(type.lanes);
  if (operation === undefined || types.length !== arity || !isFloat(first) || !others.every(fits)) return undefined;
  const [result, parameters] = [spell(first), types.map(spell)];
  // OpenCL lets the square root of a float, and of no other type, be a few ulps off.
  const flags = name === 'sqrt' && first.element === 'float' ? 'afn' : '';
  if (name !== 'clamp' && others.every((type) => type.lanes === lanes))
    return oneOperation(operation, result, parameters, flags);
  const lines: string[] = [];
  const operands = types.map((type, index) => {
    if (type.lanes === lanes) return `${spell(type)} %${index}`;
    lines.push(...splat(`%splat${index}`, `%${index}`, lanes, type.element));
    return `${shaped(lanes, type.element)} %splat${index}`;
  });
  if (name === 'clamp') {
    lines.push(`%raised = ${applying('maxnum', result, operands.slice(0, 2))}`);
    lines.push(`%result = ${applying('minnum', result, [`${result} %raised`, operands[2]])}`);
  } else lines.push(`%result = ${applying(operation, result, operands)}`);
  return { result, parameters, lines };
}

/** OpenCL's builtins on half, float and double, by the names that clang gives them. */
export function opencl(declaration: IrFunction): Template | undefined {
  const builtin = demangle(declaration.name);
  if (!builtin) return undefined;
  const { name, types } = builtin;
  return math(name, types) ?? convert(name, types) ?? access(name, types, declaration);
}
