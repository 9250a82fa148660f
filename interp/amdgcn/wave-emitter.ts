import { isSignalling } from '../float/format.ts';
import type { Instruction } from '../ir/instructions.ts';
import { traitsOf } from '../ir/operations.ts';
import {
  i1,
  i32,
  i64,
  intType,
  pointerType,
  type ScalarType,
  sameType,
  scalarBits,
  structType,
  vectorType,
  voidType,
} from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import { Emitter } from '../ptx/emitter.ts';
import {
  concat,
  knownBits,
  literalWord,
  overwrite,
  slice,
  type Word,
  wholeValue,
  widthOf,
  wordOf,
} from '../ptx/words.ts';
import { allOnes } from '../reference/lanes.ts';
import { sameWord } from './registers.ts';

export type LogicOperation = 'and' | 'or' | 'xor';

export interface OpenBlock {
  readonly label: string;
  readonly instructions: Instruction[];
}

/** Some bits of a word, and the type in which they are best held. */
export interface Part {
  readonly start: number;
  readonly type: ScalarType;
}

const isFloat = (word: Word): boolean => wholeValue(word)?.type.kind === 'float';

export function wholePointer(word: Word): Value | undefined {
  const value = wholeValue(word);
  return value?.type.kind === 'pointer' ? value : undefined;
}

/** Where the fields that are no constants start and end. */
function edgesOf(word: Word): number[] {
  let end = 0;
  return word.flatMap(({ value, widthBits }) => {
    end += widthBits;
    return value.kind === 'bits' ? [] : [end - widthBits, end];
  });
}

export function partAt(words: readonly Word[], start: number, widthBits: number): Part {
  const float = words.map((word) => slice(word, start, widthBits)).find(isFloat);
  return { start, type: (float?.[0].value.type as ScalarType) ?? intType(widthBits) };
}

/** The parts in which words of at most 32 bits differ: our lane's bit of a mask, either half, or the whole. */
export function varyingParts(words: readonly Word[]): Part[] {
  const widthBits = widthOf(words[0]);
  const differs = (start: number, width: number): boolean =>
    words.some((word) => !sameWord(slice(word, start, width), slice(words[0], start, width)));
  if (words.every((word) => sameWord(word, words[0]))) return [];
  if (widthBits === 32 && !differs(0, 31)) return [{ start: 31, type: i1 }];
  const isPair = widthBits === 32 && !words.some(isFloat) && words.some((word) => edgesOf(word).includes(16));
  if (!isPair) return [partAt(words, 0, widthBits)];
  return [0, 16].filter((start) => differs(start, 16)).map((start) => partAt(words, start, 16));
}

/**
 * Adds blocks, and operations on words that keep their fields apart. A lane mask thus stays one `i1` among constants,
 * and a pair of halves stays two halves.
 */
export class WaveEmitter extends Emitter {
  readonly blocks: OpenBlock[] = [];
  block: OpenBlock;
  private readonly negated = new Map<Value, Value>();
  private readonly quiet = new Set<Value>();
  private wideSelects: { readonly operands: readonly Value[]; readonly result: Value }[] = [];

  constructor(freshName: () => string) {
    super(freshName);
    this.block = this.newBlock();
    this.resume(this.block);
  }

  newBlock(): OpenBlock {
    const block = { label: `b${this.blocks.length}`, instructions: [] };
    this.blocks.push(block);
    return block;
  }

  resume(block: OpenBlock): void {
    [this.block, this.instructions, this.wideSelects] = [block, block.instructions, []];
  }

  unreachable(breach: string): void {
    this.emit({ op: 'unreachable', type: voidType, operands: [], breach });
  }

  override not(value: Value): Value {
    const known = this.negated.get(value);
    if (known) return known;
    const result = super.not(value);
    if (result.kind !== 'bits') this.negated.set(result, value);
    return result;
  }

  /** What the condition is the negation of, or else itself. */
  rootOf(condition: Value): Value {
    return this.negated.get(condition) ?? condition;
  }

  integer(word: Word): Value {
    return this.read(word, intType(widthOf(word)));
  }

  pointer(word: Word): Value {
    const whole = wholePointer(word);
    if (whole) return this.read(word, pointerType());
    if (knownBits(word) === 0n) return { kind: 'zero', type: pointerType() };
    return this.cast('inttoptr', this.read(word, i64), pointerType());
  }

  /** As `read`, which would take the low half of a pointer for all of it. */
  value(word: Word, type: ScalarType): Value {
    return this.read(type.kind === 'pointer' ? wordOf(this.pointer(word)) : word, type);
  }

  /** Words come one by one, so that none that is indeterminate spoils another. */
  loadWord(pointer: Value, widthBits: number, alignBytes: number): Word {
    if (widthBits <= 32) return wordOf(this.load(intType(widthBits), pointer, alignBytes));
    const words = this.load(vectorType(widthBits / 32, i32), pointer, alignBytes);
    return Array.from({ length: widthBits / 32 }, (_, at) => wordOf(this.extractElement(words, at))).flat();
  }

  /** The fraction and the exponent of a finite value. */
  frexp(value: Value): Value[] {
    const both = this.operation('frexp', [value], { type: structType([value.type, i32]) });
    return [0, 1].map((field) => this.extractValue(both, [field]));
  }

  /** False if the value is a number, or the result of arithmetic, which on this hardware is never a signalling NaN. */
  maySignal(value: Value): boolean {
    if (value.kind === 'bits') return value.type.kind === 'float' && isSignalling(value.type.format, value.bits);
    const { op = '', operands = [] } = this.definitionOf(value) ?? {};
    if (traitsOf(op).family === 'sign') return this.maySignal(operands[0]);
    return op === 'select' ? !this.quiet.has(value) : traitsOf(op).family !== 'arithmetic';
  }

  override select(condition: Value, ifTrue: Value, ifFalse: Value | number): Value {
    const result = super.select(condition, ifTrue, ifFalse);
    if (!this.maySignal(ifTrue) && (typeof ifFalse === 'number' || !this.maySignal(ifFalse))) this.quiet.add(result);
    return result;
  }

  isNonZero(word: Word): Value {
    const unknown = word.filter(({ value }) => value.kind !== 'bits');
    const hasOne = word.some((field) => (knownBits([field]) ?? 0n) !== 0n);
    if (hasOne || unknown.length === 0) return constant(i1, hasOne ? 1n : 0n);
    const value = this.integer(unknown);
    return value.type === i1 ? value : this.test('ne', value, 0);
  }

  invert(word: Word): Word {
    return this.logic('xor', word, literalWord(widthOf(word), -1n));
  }

  logic(op: LogicOperation, a: Word, b: Word): Word {
    const widthBits = widthOf(a);
    const edges = [...new Set([0, Math.min(32, widthBits), widthBits, ...edgesOf(a), ...edgesOf(b)])].sort(
      (x, y) => x - y,
    );
    const parts = edges.slice(1).map((end, at) => {
      const [x, y] = [a, b].map((word) => slice(word, edges[at], end - edges[at]));
      return knownBits(x) === undefined ? this.logicOnField(op, x, y) : this.logicOnField(op, y, x);
    });
    return concat(parts);
  }

  choose(condition: Value, ifTrue: Word, ifFalse: Word): Word {
    if (condition.kind === 'bits') return condition.bits === 0n ? ifFalse : ifTrue;
    if (widthOf(ifTrue) > 32)
      return concat([0, 32].map((at) => this.choose(condition, slice(ifTrue, at, 32), slice(ifFalse, at, 32))));
    const [[a], [b]] = [ifTrue, ifFalse];
    const isWide =
      ifTrue.length + ifFalse.length === 2 && scalarBits(a.value.type) === 64 && a.value.type.kind !== 'int';
    if (isWide && a.shift === b.shift && sameType(a.value.type, b.value.type))
      return [{ ...a, value: this.selectWide([condition, a.value, b.value]) }];
    return varyingParts([ifTrue, ifFalse]).reduce((word, { start, type }) => {
      const [x, y] = [ifTrue, ifFalse].map((each) => this.read(slice(each, start, scalarBits(type)), type));
      return overwrite(word, start, wordOf(this.select(condition, x, y)));
    }, ifTrue);
  }

  /** A sum of 64 bits. A pointer stays one. */
  addWide(a: Word, b: Word): Word {
    const [base, offset] = wholePointer(a) ? [a, b] : [b, a];
    const pointer = wholePointer(base);
    const added = this.integer(offset);
    return wordOf(pointer ? this.advance(pointer, added) : this.op('add', this.integer(base), added));
  }

  /** The two halves of a pointer or a double are selected one after the other, and must stay halves of one value. */
  private selectWide(operands: readonly Value[]): Value {
    const known = this.wideSelects.find((each) => each.operands.every((operand, at) => operand === operands[at]));
    if (known) return known.result;
    const result = this.operation('select', operands);
    this.wideSelects.push({ operands, result });
    return result;
  }

  /** Only `b` may be constant, unless both are. */
  private logicOnField(op: LogicOperation, a: Word, b: Word): Word {
    const [widthBits, bits] = [widthOf(a), knownBits(b)];
    const same = widthBits === 1 ? wordOf(this.integer(a)) : a;
    if (bits === 0n) return op === 'and' ? b : same;
    if (bits === allOnes(widthBits))
      return op === 'xor' ? wordOf(this.not(this.integer(same))) : op === 'and' ? same : b;
    if (sameWord(a, b)) return op === 'xor' ? literalWord(widthBits, 0n) : same;
    const signBit = 1n << BigInt(widthBits - 1);
    if (isFloat(a) && bits === (op === 'and' ? signBit - 1n : signBit)) {
      const size = op === 'xor' ? a[0].value : this.op('fabs', a[0].value);
      return wordOf(op === 'and' ? size : this.op('fneg', size));
    }
    if (op === 'and' && widthBits === 32 && bits !== undefined && (bits >> 16n === 0n || (bits & 0xffffn) === 0n))
      return concat([0, 16].map((at) => this.logicOnField(op, slice(a, at, 16), slice(b, at, 16))));
    const [x, y] = [this.integer(same), this.integer(b)];
    if (this.rootOf(x) !== this.rootOf(y)) return wordOf(this.op(op, x, y));
    if (this.negated.has(x) !== this.negated.has(y)) return literalWord(widthBits, op === 'and' ? 0n : -1n);
    return op === 'xor' ? literalWord(widthBits, 0n) : same;
  }
}
