import { classOf } from '../../interp/float/format.ts';
import type { Attribute } from '../../interp/ir/attributes.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { elementOf, i1, type Type } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';

/** A function in words that depend on neither its names nor the order of its instructions. */
export interface Shape {
  /** The operations and what they share, without types, flags, predicates and values: `ret(fneg(fmul(C,f0)))`. */
  readonly skeleton: string;
  /** In the order of the skeleton, from the result to the parameters. */
  readonly nodes: readonly Instruction[];
  /** The operands of each node, in that order too. */
  readonly operands: readonly (readonly Value[])[];
  /** Each flag with the number of its node, and each attribute: `2 nsz`. */
  readonly promises: readonly string[];
}

const letterOf = (type: Type): string => (elementOf(type) === i1 ? 'b' : elementOf(type).kind[0]);

const spelt = (place: string, attributes: readonly Attribute[]): string[] =>
  attributes.map(({ name, argument = '' }) => `${place} ${name} ${name === 'nofpclass' ? argument : ''}`);

export function shapeOf(fn: IrFunction): Shape {
  const all = instructionsOf(fn);
  const definitions = new Map(all.map((one) => [one.name, one]));
  const [nodes, operands, parameters]: [Instruction[], (readonly Value[])[], string[]] = [[], [], []];
  const rankOf = (value: Value): string => (value.kind === 'local' ? (definitions.get(value.name)?.op ?? 'x') : '~');
  const spellValue = (value: Value): string => {
    if (value.kind !== 'local') return 'C';
    const definition = definitions.get(value.name);
    if (definition) return nodes.includes(definition) ? `#${nodes.indexOf(definition)}` : spellNode(definition);
    if (!parameters.includes(value.name)) parameters.push(value.name);
    return letterOf(value.type) + parameters.indexOf(value.name);
  };
  const spellNode = (node: Instruction): string => {
    const [a, b, ...rest] = node.operands;
    const ordered = traitsOf(node.op).commutes && rankOf(a) > rankOf(b) ? [b, a, ...rest] : node.operands;
    nodes.push(node);
    operands.push(ordered);
    return `${node.op}(${ordered.map(spellValue)})`;
  };
  const skeleton = all
    .filter(({ name }) => name === undefined)
    .map(spellNode)
    .join(' ');
  const promises = [
    ...nodes.flatMap(({ flags }, at) => flags.map((flag) => `${at} ${flag}`)),
    ...spelt('result', fn.resultAttributes),
    ...spelt('function', fn.attributes),
    ...fn.parameters.flatMap(({ name, attributes }) => spelt(`parameter${parameters.indexOf(name)}`, attributes)),
  ];
  return { skeleton, nodes, operands, promises: promises.sort() };
}

export function constantClass(value: Value): string {
  if (value.kind === 'aggregate') {
    const lanes = new Set(value.members.map(constantClass));
    return lanes.size === 1 ? [...lanes][0] : lanes.has('poison') || lanes.has('undef') ? 'holes' : 'lanes';
  }
  if (value.kind !== 'bits') return value.kind;
  const { type, bits } = value;
  if (bits === 0n) return 'zero';
  const signBit = 1n << BigInt(type.widthBits - 1);
  const [sign, magnitude] = [bits >= signBit ? '-' : '', bits % signBit];
  if (type.kind === 'int')
    return sign + (magnitude === 0n ? 'least' : magnitude === signBit - 1n ? 'ones' : bits === 1n ? 'one' : 'other');
  if (magnitude === type.format.infinity - 1n) return `${sign}largest`;
  return magnitude === type.format.one ? `${sign}one` : `class${classOf(type.format, bits)}`;
}

export const constantsOf = ({ operands }: Shape): Value[] => operands.flat().filter(({ kind }) => kind !== 'local');

export const predicatesOf = ({ nodes }: Shape): string[] =>
  nodes.flatMap((node) => ('predicate' in node && node.predicate) || []);

/** Equal for two functions that differ at most in their flags, their attributes and the size of their constants. */
export const outlineOf = (shape: Shape): string =>
  `${shape.skeleton} ${predicatesOf(shape)} ${constantsOf(shape).map(constantClass)}`;

/** The operations alone, sorted. */
export const operationsOf = ({ nodes }: Shape): string => `${nodes.map(({ op }) => op).sort()}`;
