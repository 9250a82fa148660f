import { Builder } from '../ir/builder.ts';
import { noFlags, type Predicate } from '../ir/flags.ts';
import { isIntegerOperation, type OperationName } from '../ir/operations.ts';
import { i1, i8, i64, intType, isNumber, pointerType, sameType, type Type } from '../ir/types.ts';
import { constant, numberConstant, type Value } from '../ir/values.ts';
import { laneContext, laneSemantics } from '../semantics/semantics.ts';
import {
  commonLayout,
  concat,
  knownBits,
  literalWord,
  padded,
  pointerIn,
  scalarBits,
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

/** Builds IR that has no poison, and folds what is constant. */
export class Emitter extends Builder {
  /** Whether an address has been used as a number, after which an offset may lead from one object to another. */
  hasExposedAddress = false;
  private readonly shortSteps = new Map<Value, { readonly base: Value; readonly offsetBytes: Value }>();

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
    return offset.kind === 'bits' && offset.bits === 0n ? pointer : this.elementPointer(i8, [pointer, offset]);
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
      const part = this.resize(this.resize(low, field.widthBits), widthBits);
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

  private reinterpret(value: Value, type: Type): Value {
    if (sameType(value.type, type)) return value;
    const [fromPointer, toPointer] = [value.type.kind === 'pointer', type.kind === 'pointer'];
    if (fromPointer && toPointer) return this.cast('addrspacecast', value, type);
    if (toPointer) return this.reinterpret(this.cast('inttoptr', this.reinterpret(value, i64), pointerType()), type);
    if (!fromPointer) return this.cast('bitcast', value, type);
    this.hasExposedAddress = true;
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
