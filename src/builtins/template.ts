// Shipped library functions are IR text, written when a program first names them.

import { formats } from '../../interp/float/format.ts';
import { primitivePrefix } from '../../interp/semantics/callees.ts';
import type { PrimitiveName } from '../../interp/semantics/primitives.ts';

/** A scalar or a vector; `element` is spelled as in IR. */
export interface Shape {
  readonly element: string;
  readonly lanes: number;
}

export interface Operand extends Shape {
  readonly text: string;
}

/** How far an operation may be off: by so many ulps, as an estimate, or else as far as the operation itself may. */
export type Tolerance = number | 'afn' | undefined;

export const scalar = (element: string): Shape => ({ element, lanes: 1 });
export const spell = ({ lanes, element }: Shape): string => (lanes === 1 ? element : `<${lanes} x ${element}>`);
const typed = (operand: Operand): string => `${spell(operand)} ${operand.text}`;

const floatBits: Readonly<Record<string, number>> = Object.fromEntries(
  Object.values(formats).map(({ name, widthBits }) => [name, widthBits]),
);
export const isFloat = ({ element }: Shape): boolean => Object.hasOwn(floatBits, element);
export const widthOf = ({ element }: Shape): number => floatBits[element] ?? Number(element.slice(1));

function doubleLiteral(value: number): string {
  if (Number.isNaN(value)) return '0x7FF8000000000000';
  return `0x${new BigUint64Array(Float64Array.of(value).buffer)[0].toString(16).padStart(16, '0')}`;
}

/** The value in each lane. It must be exact in that type. */
export function constant({ element, lanes }: Shape, value: number | bigint | 'poison'): Operand {
  if (value === 'poison') return { element, lanes, text: value };
  const literal = isFloat({ element, lanes }) ? doubleLiteral(Number(value)) : String(value);
  return { element, lanes, text: lanes === 1 ? literal : `splat (${element} ${literal})` };
}

type Given = Operand | number | bigint;

/** The instructions of one function. A number stands for a constant of the first operand's type. */
export class Body {
  readonly lines: string[] = [];

  emit({ element, lanes }: Shape, instruction: string): Operand {
    const text = `%v${this.lines.length}`;
    this.lines.push(`${text} = ${instruction}`);
    return { element, lanes, text };
  }

  /** `op` may have flags or a predicate after it. */
  binary(op: string, a: Operand, b: Given): Operand {
    const result = /^[fi]cmp/.test(op) ? { ...a, element: 'i1' } : a;
    return this.emit(result, `${op} ${typed(a)}, ${this.like(a, b).text}`);
  }

  /** A call of `llvm.NAME`, or `fdiv` or `frem`. */
  apply(name: string, operands: readonly Operand[], tolerance?: Tolerance, result: Shape = operands[0]): Operand {
    const [a, b] = operands;
    const flags = tolerance === 'afn' ? 'afn ' : '';
    const accuracy = typeof tolerance === 'number' ? `, !fpmath !{float ${tolerance.toFixed(2)}}` : '';
    if (name === 'fdiv' || name === 'frem') return this.emit(a, `${name} ${flags}${typed(a)}, ${b.text}${accuracy}`);
    const callee = name.startsWith(primitivePrefix) ? name : `llvm.${name}`;
    return this.emit(result, `call ${flags}${spell(result)} @${callee}(${operands.map(typed).join(', ')})${accuracy}`);
  }

  /** A function that LLVM has no operation for, and that the reference computes itself. */
  primitive(name: PrimitiveName, operands: readonly Operand[], tolerance: number | 'afn'): Operand {
    return this.apply(primitivePrefix + name, operands, tolerance);
  }

  /** The value, or any at all in the lanes for which the function's specification promises nothing. */
  unspecifiedIf(condition: Operand, value: Operand): Operand {
    return this.apply(`${primitivePrefix}unspecified`, [value, condition]);
  }

  /** The integer, with the bits of the mask left to the implementation. */
  withAnyBits(value: Operand, mask: bigint): Operand {
    return this.binary('or', this.binary('and', value, ~mask), this.binary('and', { ...value, text: 'undef' }, mask));
  }

  /** Both results of an intrinsic that has two. */
  pair(name: string, a: Operand, secondElement = a.element, tolerance?: Tolerance): [Operand, Operand] {
    const second = { ...a, element: secondElement };
    const both = this.apply(name, [a], tolerance, scalar(`{ ${spell(a)}, ${spell(second)} }`));
    return [this.emit(a, `extractvalue ${typed(both)}, 0`), this.emit(second, `extractvalue ${typed(both)}, 1`)];
  }

  cast(op: string, a: Operand, element: string): Operand {
    const result = { ...a, element };
    return a.element === element ? a : this.emit(result, `${op} ${typed(a)} to ${spell(result)}`);
  }

  bitsOf(a: Operand): Operand {
    return this.cast('bitcast', a, `i${widthOf(a)}`);
  }

  freeze(a: Operand): Operand {
    return this.emit(a, `freeze ${typed(a)}`);
  }

  abs(a: Operand): Operand {
    return this.apply('fabs', [a]);
  }

  /** `mask` is that of `llvm.is.fpclass`. */
  hasClass(a: Operand, mask: number): Operand {
    return this.apply('is.fpclass', [a, constant(scalar('i32'), mask)], undefined, { ...a, element: 'i1' });
  }

  select(condition: Operand, ifTrue: Given, ifFalse: Operand): Operand {
    return this.emit(ifFalse, `select ${typed(condition)}, ${typed(this.like(ifFalse, ifTrue))}, ${typed(ifFalse)}`);
  }

  lane(vector: Operand, index: Operand | number): Operand {
    if (vector.lanes === 1) return vector;
    const place = typeof index === 'number' ? `i32 ${index}` : typed(index);
    return this.emit(scalar(vector.element), `extractelement ${typed(vector)}, ${place}`);
  }

  lanesOf(vector: Operand): Operand[] {
    return Array.from({ length: vector.lanes }, (_, index) => this.lane(vector, index));
  }

  gather(elements: readonly Operand[]): Operand {
    if (elements.length === 1) return elements[0];
    return elements.reduce(
      (vector, each, index) => this.emit(vector, `insertelement ${typed(vector)}, ${typed(each)}, i32 ${index}`),
      constant({ ...elements[0], lanes: elements.length }, 'poison'),
    );
  }

  splat(a: Operand, lanes: number): Operand {
    return a.lanes === lanes ? a : this.gather(new Array(lanes).fill(a));
  }

  load(shape: Shape, address: Operand, alignBytes: number): Operand {
    return this.emit(shape, `load ${spell(shape)}, ${typed(address)}, align ${alignBytes}`);
  }

  store(value: Operand, address: Operand, alignBytes = value.element === 'x86_fp80' ? 4 : widthOf(value) / 8): void {
    this.lines.push(`store ${typed(value)}, ${typed(address)}, align ${alignBytes}`);
  }

  private like(shape: Shape, value: Given): Operand {
    return typeof value === 'object' ? value : constant(shape, value);
  }
}

/** Writes the instructions that give a function's result. Undefined if it is not defined for these parameters. */
export type Formula = (body: Body, ...parameters: Operand[]) => Operand | 'void' | undefined;

/** A function's text from its result type on, with `@NAME` for its name. */
export type Template = string;

export function template(shapes: readonly Shape[], formula: Formula): Template | undefined {
  const body = new Body();
  const parameters = shapes.map(({ element, lanes }, index) => ({ element, lanes, text: `%p${index}` }));
  const result = formula(body, ...parameters);
  if (result === undefined) return undefined;
  const [type, exit] = result === 'void' ? [result, result] : [spell(result), typed(result)];
  return [`${type} @NAME(${parameters.map(typed).join(', ')}) {`, ...body.lines, `ret ${exit}`, '}'].join('\n');
}

export const definitionText = (name: string, text: Template): string => `define ${text.replace('NAME', name)}`;

export const entryOf = <T>(table: Readonly<Record<string, T>>, name: string): T | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;
