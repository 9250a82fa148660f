import { SourceError, type SourceText, Unsupported } from '../base/errors.ts';
import { convert } from '../float/arithmetic.ts';
import { formatOf, i1, intType, pointerType, scalarBits, type Type } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import type { Frame } from './frame.ts';
import { type Operand, type PtxType, ptxType, type Statement } from './syntax.ts';
import { concat, literalWord, slice, type Word, widthOf, wordOf } from './words.ts';

export type Handlers = Readonly<Record<string, (step: Step) => void>>;

/** A number as an operand of a type. A float literal of another format is converted. */
export function literalOf({ bits, format }: Operand & { kind: 'number' }, type: Type): Word {
  const to = formatOf(type);
  if (format && !to && format.widthBits !== scalarBits(type))
    throw new Unsupported(`a ${format.name} literal for ${scalarBits(type)} untyped bits in PTX`);
  // The ISA says that it is converted, but ptxas takes its bits.
  if (format && to && format.widthBits < to.widthBits)
    throw new Unsupported(`a ${format.name} literal for a ${to.name} in PTX`);
  return literalWord(scalarBits(type), format && to && to !== format ? convert(format, to, bits) : bits);
}

/** One instruction as it is translated. It is unsupported if its handler leaves a modifier or an operand unread. */
export class Step {
  readonly mnemonic: string;
  readonly frame: Frame;
  readonly emitter: Emitter;
  readonly operandCount: number;
  readonly statement: Statement;
  private readonly source: SourceText;
  private readonly modifiers: string[];
  private operandsRead = 0;

  constructor(statement: Statement, frame: Frame, source: SourceText) {
    [this.mnemonic, ...this.modifiers] = statement.opcode.split('.');
    this.statement = statement;
    this.frame = frame;
    this.emitter = frame.emitter;
    this.source = source;
    this.operandCount = statement.operands.length;
  }

  unsupported(): never {
    throw new Unsupported(`the PTX instruction ${this.statement.opcode}`);
  }

  malformed(problem: string): never {
    throw new SourceError(this.source, this.statement.offset, `${this.statement.opcode} ${problem}`);
  }

  finish(): void {
    if (this.modifiers.length > 0) this.unsupported();
    if (this.operandsRead < this.operandCount) this.malformed('has too many operands');
  }

  /** Takes the first modifier that is one of these. */
  take<T extends string>(...names: readonly T[]): T | undefined {
    const index = this.modifiers.findIndex((modifier) => names.includes(modifier as T));
    return index < 0 ? undefined : (this.modifiers.splice(index, 1)[0] as T);
  }

  /** Takes the first modifier that is a key of the table, and gives its entry. */
  lookUp<T>(table: Readonly<Record<string, T>>): T | undefined {
    const key = this.take(...Object.keys(table));
    return key === undefined ? undefined : table[key];
  }

  ignore(pattern: RegExp): void {
    for (const modifier of this.modifiers.filter((word) => pattern.test(word))) this.take(modifier);
  }

  /** Takes the next type. */
  type(): PtxType {
    return ptxType(this.take(...this.modifiers.filter(ptxType)) ?? '') ?? this.unsupported();
  }

  /** How many types are still to be taken. */
  get typeCount(): number {
    return this.modifiers.filter(ptxType).length;
  }

  get isOnFloats(): boolean {
    return this.modifiers.some((modifier) => ptxType(modifier)?.element.kind === 'float');
  }

  get usesCarry(): boolean {
    return this.mnemonic.endsWith('c') || this.modifiers.includes('cc');
  }

  operand(index: number): Operand {
    this.operandsRead = Math.max(this.operandsRead, index + 1);
    return this.statement.operands[index] ?? this.malformed('has too few operands');
  }

  /** An operand's contents. Of a wider register, the low bits. */
  wordFrom(operand: Operand, type: Pick<PtxType, 'element' | 'widthBits'>): Word {
    const { widthBits, element } = type;
    switch (operand.kind) {
      case 'number':
        return element.widthBits === widthBits ? literalOf(operand, element) : literalWord(widthBits, operand.bits);
      case 'not':
        return wordOf(this.emitter.not(this.predicateFrom(operand.inner)));
      case 'list': {
        const part = this.partType(operand.items, widthBits);
        return concat(operand.items.map((item) => this.wordFrom(item, part)));
      }
      case 'name': {
        const word = this.frame.named(operand) ?? this.malformed(`uses ${operand.name}, which is not declared`);
        if (widthOf(word) < widthBits) this.malformed(`needs more bits than ${operand.name} has`);
        return slice(word, 0, widthBits);
      }
      default:
        return this.malformed('needs a register or a number here');
    }
  }

  predicateFrom(operand: Operand): Value {
    return this.emitter.read(this.wordFrom(operand, { element: i1, widthBits: 1 }), i1);
  }

  /** An operand in brackets, as a generic pointer. */
  pointer(index: number): Value {
    const address = this.operand(index);
    if (address.kind !== 'address') this.malformed('needs an address in brackets');
    const { inner } = address;
    const register = inner.kind === 'name' && inner.variable?.space === 'reg' ? inner.variable : undefined;
    const isShort = register !== undefined && register.widthBits < 64;
    if (isShort && !/\.(?:shared|local|const|param)\b/.test(this.statement.opcode))
      throw new Unsupported('a 32-bit address of global memory in PTX');
    const widthBits = isShort && inner.kind === 'name' && inner.offset === 0n ? register.widthBits : 64;
    const word = this.wordFrom(inner, { element: intType(widthBits), widthBits });
    return this.emitter.read(this.emitter.fit(word, 64), pointerType());
  }

  word(index: number, type: PtxType): Word {
    return this.wordFrom(this.operand(index), type);
  }

  /** An operand's one scalar, or the two of a pair. */
  lanes(index: number, type: PtxType): Value[] {
    return this.emitter.split(this.word(index, type), new Array<Type>(type.count).fill(type.element));
  }

  value(index: number, type: PtxType): Value {
    return type.count === 1 ? this.lanes(index, type)[0] : this.unsupported();
  }

  /** A wider register is filled by extension. */
  assign(target: Operand, word: Word, signed = false): void {
    if (target.kind === 'list') {
      const { widthBits } = this.partType(target.items, widthOf(word));
      for (const [index, item] of target.items.entries())
        this.assign(item, slice(word, index * widthBits, widthBits), signed);
      return;
    }
    if (target.kind !== 'name') this.malformed('needs a register for its result');
    const { name, variable } = target;
    if (name === '_') return;
    if (variable?.space !== 'reg') this.malformed(`writes to ${name}, which is not declared as a register`);
    if (variable.widthBits < widthOf(word)) this.malformed(`gives more bits than ${name} has`);
    this.frame.contents.set(variable, this.emitter.fit(word, variable.widthBits, signed));
  }

  /** Sets the first operand to these scalars, the least significant first. */
  give(...values: Value[]): void {
    this.assign(this.operand(0), concat(values.map(wordOf)));
  }

  /** Applies a formula to each lane of the `count` sources. */
  lanewise(type: PtxType, count: number, formula: (...operands: Value[]) => Value): void {
    const sources = Array.from({ length: count }, (_, index) => this.lanes(index + 1, type));
    this.give(...sources[0].map((_, lane) => formula(...sources.map((source) => source[lane]))));
  }

  private partType(items: readonly Operand[], widthBits: number): PtxType {
    const partBits = widthBits / items.length;
    return ptxType(partBits === 1 ? 'pred' : `b${partBits}`) ?? this.malformed(`cannot have ${items.length} parts`);
  }
}
