import { floatClasses } from '../float/format.ts';
import type { Type } from './types.ts';

/** Any attribute, known or not: `noundef`, `align 2`, `range(i8 0, 5)`, `byval(%T)`, `"key"="value"`. */
export interface Attribute {
  /** A string attribute's name keeps its quotes. */
  readonly name: string;
  /** What stands in the parentheses, after `align`, or in the quotes after `=`. */
  readonly argument?: string;
  /** In place of `argument`, for attributes that take a type. */
  readonly type?: Type;
}

export const noAttributes: readonly Attribute[] = [];

export function findAttribute(attributes: readonly Attribute[], name: string): Attribute | undefined {
  return attributes.find((attribute) => attribute.name === name);
}

export const hasAttribute = (attributes: readonly Attribute[], name: string): boolean =>
  findAttribute(attributes, name) !== undefined;

export const isConvention = ({ name }: Attribute): boolean => /cc$|^(?:spir|ptx|amdgpu)_/.test(name);

/** The calling convention among the attributes of a result. */
export function conventionOf(attributes: readonly Attribute[]): string {
  const found = attributes.find(isConvention);
  return found ? found.name + (found.argument ?? '') : 'ccc';
}

export function spellAttribute({ name, argument, type }: Attribute): string {
  if (type) return `${name}(${type.text})`;
  if (argument === undefined) return name;
  if (name.startsWith('"')) return `${name}="${argument}"`;
  return name === 'align' || name === 'cc' ? `${name} ${argument}` : `${name}(${argument})`;
}

/** The mask that the argument of `nofpclass` stands for, or undefined if it is malformed. */
export function parseClassMask(argument: string): number | undefined {
  let mask = 0;
  for (const word of argument.trim().split(/\s+/)) {
    if (Object.hasOwn(floatClasses, word)) mask |= floatClasses[word as keyof typeof floatClasses];
    else if (/^\d{1,4}$/.test(word)) mask |= Number(word);
    else return undefined;
  }
  return mask;
}

/** [lower, upper), which may wrap. */
export type Range = readonly [lower: bigint, upper: bigint];

/** The ranges in the argument of `range` or in a `!range` node, or undefined if they are malformed. */
export function parseRanges(text: string): Range[] | undefined {
  const words = text.match(/(?<![\w.])(?:-?\d+|true|false)\b/g) ?? [];
  const bounds = words.map((word) => (word === 'true' || word === 'false' ? BigInt(word === 'true') : BigInt(word)));
  if (bounds.length === 0 || bounds.length % 2 === 1) return undefined;
  return Array.from({ length: bounds.length / 2 }, (_, index) => [bounds[2 * index], bounds[2 * index + 1]]);
}

export function inRange([lower, upper]: Range, widthBits: number, bits: bigint): boolean {
  return BigInt.asUintN(widthBits, bits - lower) < BigInt.asUintN(widthBits, upper - lower);
}

/** Marks a function that was read from PTX. Its `contract` only lets a product be fused into a sum. */
export const fromPtx: Attribute = { name: '"halfcheck.ptx"' };
