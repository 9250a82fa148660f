import { Builder } from '../ir/builder.ts';
import { noFlags, type Predicate } from '../ir/flags.ts';
import type { Instruction } from '../ir/instructions.ts';
import { isIntegerOperation, type OperationName } from '../ir/operations.ts';
import {
  arrayType,
  i1,
  i8,
  i64,
  intType,
  isNumber,
  pointerType,
  sameType,
  scalarBits,
  type Type,
} from '../ir/types.ts';
import { constant, numberConstant, type Value } from '../ir/values.ts';
import { laneContext, laneSemantics } from '../semantics/semantics.ts';
import {
  commonLayout,
  concat,
  knownBits,
  literalWord,
  padded,
  pointerIn,
  slice,
  type Word,
  wholeValue,
  widthOf,
  wordOf,
} from './words.ts';

/** A `number` is a value of the other operand's type. */
type Given = Value | number;

const like = ({ type }: Value, given: Given): Value =>
  typeof given === 'number' ? numberConstant(type, given) : given;

const largestElementBytes = 256n;

/** Builds IR that has no poison, and folds what is constant. */
export class Emitter extends Builder {
  /** What the instructions are translated from, if findings are to quote that. */
  readFrom: Instruction['readFrom'];
  /** Of the variables whose addresses have been taken. */
  readonly alignments = new Map<Value, number>();
  private readonly definitions = new Map<Value, Instruction>();
  /** The numbers that are computed from an address. As offsets, they may lead from one object to another. */
  private readonly exposed = new Set<Value>();
  private readonly shortSteps = new Map<Value, { readonly base: Value; readonly offsetBytes: Value }>();

  override emit(instruction: Parameters<Builder['emit']>[0]): Value {
    const value = super.emit(this.readFrom ? { ...instruction, readFrom: this.readFrom } : instruction);
    this.definitions.set(value, this.instructions[this.instructions.length - 1]);
    if (this.exposes(instruction)) this.exposed.add(value);
    return value;
  }

  definitionOf(value: Value): Instruction | undefined {
    return this.definitions.get(value);
  }

  /** Whether the word may be computed from an address. */
  isExposed(word: Word): boolean {
    return word.some(({ value }) => this.exposed.has(value) || value.type.kind === 'pointer');
  }

  markExposed(value: Value): void {
    this.exposed.add(value);
  }

  op(op: OperationName, first: Value, ...rest: Given[]): Value {
    return this.folded(op, first.type, [first, ...rest.map((given) => like(first, given))]);
  }

  test(predicate: Predicate, a: Value, b: Given): Value {
    return this.folded(a.type.kind === 'float' ? 'fcmp' : 'icmp', i1, [a, like(a, b)], predicate);
  }

  select(condition: Value, ifTrue: Value, ifFalse: Given): Value {
    const other = like(ifTrue, ifFalse);
    if (condition.kind === 'bits') return condition.bits === 0n ? other : ifTrue;
    return this.operation('select', [condition, ifTrue, other]);
  }

  not(value: Value): Value {
    return this.op('xor', value, -1);
  }

  resize(value: Value, widthBits: number, signed = false): Value {
    const from = scalarBits(value.type);
    if (from === widthBits) return value;
    return this.folded(from > widthBits ? 'trunc' : signed ? 'sext' : 'zext', intType(widthBits), [value]);
  }

  /** A shift by any amount: past the width, all bits are shifted out. */
  shift(op: 'shl' | 'lshr' | 'ashr', value: Value, amount: Value): Value {
    const widthBits = scalarBits(value.type);
    const shifted = this.op(op, value, this.resize(this.op('umin', amount, widthBits - 1), widthBits));
    return op === 'ashr' ? shifted : this.select(this.test('ult', amount, widthBits), shifted, 0);
  }

  advance(pointer: Value, offsetBytes: Given): Value {
    const offset = typeof offsetBytes === 'number' ? constant(i64, BigInt(offsetBytes)) : offsetBytes;
    if (offset.kind === 'bits' && offset.bits === 0n) return pointer;
    // The size of the elements tells the input search how a buffer is laid out.
    const { op, operands: [index, by] = [] } = this.definitions.get(offset) ?? {};
    const size = by?.kind !== 'bits' ? 0n : op === 'mul' ? by.bits : op === 'shl' ? 1n << by.bits : 0n;
    return size > 1n && size <= largestElementBytes
      ? this.elementPointer(arrayType(Number(size), i8), [pointer, index])
      : this.elementPointer(i8, [pointer, offset]);
  }

  /** The low bits that are certainly clear in an address at a fixed distance from an aligned variable. */
  clearBitsOf(pointer: Value): bigint {
    const { op, operands: [base, offset] = [] } = this.definitions.get(pointer) ?? {};
    if (op === 'addrspacecast') return this.clearBitsOf(base);
    const isInBytes = op === 'getelementptr' && offset.kind === 'bits';
    return isInBytes ? this.clearBitsOf(base) & ~offset.bits : BigInt((this.alignments.get(pointer) ?? 1) - 1);
  }

  /** The word as one scalar of the same width. */
  read(word: Word, type: Type): Value {
    const whole = (type.kind === 'pointer' && pointerIn(word)) || wholeValue(word);
    if (whole && whole.kind !== 'bits') return this.reinterpret(whole, type);
    const widthBits = widthOf(word);
    const bits = knownBits(word);
    if (bits !== undefined)
      return isNumber(type) ? constant(type, bits) : this.reinterpret(constant(intType(widthBits), bits), type);
    let position = 0;
    const parts = word.flatMap((field) => {
      position += field.widthBits;
      if (knownBits([field]) === 0n) return [];
      const integer = this.read(wordOf(field.value), intType(scalarBits(field.value.type)));
      const low = field.shift === 0 ? integer : this.op('lshr', integer, field.shift);
      // The shift drops what lies above the last field.
      const part = this.resize(position === widthBits ? low : this.resize(low, field.widthBits), widthBits);
      return position === field.widthBits ? part : this.op('shl', part, position - field.widthBits);
    });
    return this.reinterpret(
      parts.reduce((a, b) => this.op('or', a, b)),
      type,
    );
  }

  /** The word as scalars that lie end to end. */
  split(word: Word, types: readonly Type[]): Value[] {
    let end = 0;
    return types.map((type) => {
      end += scalarBits(type);
      return this.read(slice(padded(word, end), end - scalarBits(type), scalarBits(type)), type);
    });
  }

  /** The word in the types of a `joinedLayout`. */
  joined(word: Word, types: readonly Type[]): Value[] {
    return this.split(types[0]?.kind === 'pointer' && types.length === 1 ? this.fit(word, 64) : word, types);
  }

  /** Moves a short address. Its offsets are summed in 32 bits, since they may wrap on the way. */
  advanceShort(pointer: Value, offsetBytes: Value): Value {
    const earlier = this.shortSteps.get(pointer);
    const step = earlier
      ? { base: earlier.base, offsetBytes: this.op('add', earlier.offsetBytes, offsetBytes) }
      : { base: pointer, offsetBytes };
    const moved = this.advance(step.base, this.resize(step.offsetBytes, 64, true));
    if (moved !== step.base) this.shortSteps.set(moved, step);
    return moved;
  }

  /** The word, cut or extended to a width. */
  fit(word: Word, widthBits: number, signed = false): Word {
    const from = widthOf(word);
    if (from >= widthBits) return slice(word, 0, widthBits);
    if (!signed) return concat([word, literalWord(widthBits - from, 0n)]);
    return wordOf(this.resize(this.read(word, intType(from)), widthBits, true));
  }

  /** Stores field by field, so that each keeps its type. */
  storeWord(word: Word, address: Value, alignBytes: number): void {
    let offsetBytes = 0;
    for (const value of this.split(word, commonLayout([word]))) {
      this.store(value, this.advance(address, offsetBytes), offsetBytes === 0 ? alignBytes : 1);
      offsetBytes += scalarBits(value.type) / 8;
    }
  }

  private exposes({ op, type, operands }: Pick<Instruction, 'op' | 'type' | 'operands'>): boolean {
    if (op === 'ptrtoint') return true;
    if (this.exposed.size === 0 || type.kind !== 'int' || type === i1) return false;
    if (op === 'load' || op === 'call') return type === i64;
    const testsAlignment = op === 'and' && operands.some((mask) => mask.kind === 'bits' && mask.bits < 4096n);
    return !testsAlignment && operands.some((operand) => this.exposed.has(operand));
  }

  private reinterpret(value: Value, type: Type): Value {
    if (sameType(value.type, type)) return value;
    const [fromPointer, toPointer] = [value.type.kind === 'pointer', type.kind === 'pointer'];
    if (fromPointer && toPointer) return this.cast('addrspacecast', value, type);
    if (toPointer) return this.reinterpret(this.cast('inttoptr', this.reinterpret(value, i64), pointerType()), type);
    if (!fromPointer) return this.cast('bitcast', value, type);
    return this.reinterpret(this.cast('ptrtoint', value, i64), type);
  }

  private folded(op: OperationName, type: Type, operands: readonly Value[], predicate?: Predicate): Value {
    if (isIntegerOperation(op) && operands.every(({ kind }) => kind === 'bits')) {
      const [a, b = 0n, c = 0n] = operands.map((operand) => knownBits(wordOf(operand)) as bigint);
      const context = laneContext({ op, type, operands, predicate, name: undefined, flags: noFlags });
      const bits = laneSemantics[op].evaluate(context, a, b, c);
      if (typeof bits === 'bigint') return constant(type, bits);
    }
    return this.operation(op, operands, { type, predicate });
  }
}
