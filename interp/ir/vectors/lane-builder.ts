import { Unsupported } from '../../base/errors.ts';
import { Builder } from '../builder.ts';
import type { Flag, Predicate } from '../flags.ts';
import type { Call } from '../instructions.ts';
import { plainCallSite } from '../instructions.ts';
import type { DataLayout } from '../layout.ts';
import type { VectorUnit } from '../module.ts';
import { elementOf, i1, i32, laneCount, pointerType, type Type, vectorType, voidType, withElement } from '../types.ts';
import { aggregate, constant, globalAddress, poison, type Value, zero } from '../values.ts';

export const lengthOf = ({ type }: { readonly type: Type }): number => laneCount(type);
export const numberIn = (value: Value): number => (value.kind === 'bits' ? Number(value.bits) : Number.NaN);
export const signedIn = (value: Value): number =>
  value.kind === 'bits' ? Number(BigInt.asIntN(value.type.widthBits, value.bits)) : Number.NaN;
export const listOf = <T>(length: number, item: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => item(index));

/** Writes the plain operations that one call of a vector intrinsic stands for. */
export class LaneBuilder extends Builder {
  /** With fixed lengths. */
  readonly given: Call;
  /** As it was written. */
  readonly written: Call;
  readonly unit: VectorUnit;
  readonly layout: DataLayout;

  constructor(
    freshName: () => string,
    calls: readonly [written: Call, fixed: Call],
    unit: VectorUnit,
    layout: DataLayout,
  ) {
    super(freshName);
    [this.written, this.given] = calls;
    this.unit = unit;
    this.layout = layout;
  }

  refuse(problem: string): never {
    const { callee } = this.given;
    throw new Unsupported(`a call of @${callee.kind === 'global' ? callee.name : ''} ${problem}`);
  }

  malformed(): never {
    this.refuse('that LLVM would not accept');
  }

  /** The length of the result, which must be a vector. */
  get resultLanes(): number {
    const { type } = this.given;
    return type.kind === 'vector' ? type.length : this.malformed();
  }

  integer(type: Type, value: number | bigint): Value {
    return elementOf(type).kind === 'int' ? constant(type, BigInt(value)) : this.malformed();
  }

  /** `<0, 1, 2, ...>`. */
  steps(length: number, element: Type = i32): Value {
    return aggregate(
      vectorType(length, element),
      listOf(length, (lane) => this.integer(element, lane)),
    );
  }

  splat(scalar: Value, length: number): Value {
    const type = vectorType(length, scalar.type);
    if (scalar.kind === 'bits') return constant(type, scalar.bits);
    return this.pick(this.insertElement(poison(vectorType(1, scalar.type)), scalar, 0), length, () => 0);
  }

  /** Lane `i` of the result is lane `source(i)` of the vector, followed by `second`. */
  pick(
    vector: Value,
    length: number,
    source: (lane: number) => number | undefined,
    second = poison(vector.type),
  ): Value {
    return this.shuffle(vector, second, listOf(length, source));
  }

  concatenate(first: Value, second: Value): Value {
    const [a, b] = [lengthOf(first), lengthOf(second)];
    const length = Math.max(a, b);
    const padded = (vector: Value): Value =>
      lengthOf(vector) === length
        ? vector
        : this.pick(vector, length, (at) => (at < lengthOf(vector) ? at : undefined));
    return this.pick(padded(first), a + b, (at) => (at < a ? at : at - a + length), padded(second));
  }

  compare(predicate: Predicate, a: Value, b: Value): Value {
    return this.operation('icmp', [a, b], { predicate });
  }

  select(condition: Value, ifTrue: Value, ifFalse: Value, flags?: readonly Flag[]): Value {
    return this.operation('select', [condition, ifTrue, ifFalse], { flags });
  }

  resized(value: Value, element: Type, signed = false): Value {
    const [from, to] = [elementOf(value.type), element].map((type) => (type.kind === 'int' ? type.widthBits : 0));
    return from === to ? value : this.cast(from > to ? 'trunc' : signed ? 'sext' : 'zext', value, element);
  }

  /** It is UB if the condition does not hold. */
  demand(condition: Value): void {
    const callee = globalAddress(pointerType(), 'llvm.assume');
    this.emit({ op: 'call', type: voidType, operands: [condition], callee, site: plainCallSite });
  }

  /** The mask of the lanes below a count. */
  below(count: Value, length: number): Value {
    if (count.kind !== 'bits') return this.compare('ult', this.steps(length, count.type), this.splat(count, length));
    return aggregate(
      vectorType(length, i1),
      listOf(length, (lane) => constant(i1, BigInt(lane < count.bits))),
    );
  }

  /** An explicit vector length may not exceed the vector's. */
  demandWithin(evl: Value, length: number): void {
    if (evl.type !== i32) this.malformed();
    if (!(numberIn(evl) <= length)) this.demand(this.compare('ule', evl, this.integer(i32, length)));
  }

  /** The lanes that are on in the mask and below the count. What the mask holds beyond does not matter. */
  masked(mask: Value, count: Value): Value {
    if (numberIn(count) >= lengthOf(mask)) return mask;
    const below = this.below(count, lengthOf(mask));
    const isAllOn = mask.kind === 'aggregate' && mask.members.every((lane) => numberIn(lane) === 1);
    return isAllOn ? below : this.select(below, mask, zero(mask.type));
  }

  /** The lanes that a predicated intrinsic works on. */
  enabled(mask: Value, evl: Value): Value {
    this.demandWithin(evl, lengthOf(mask));
    return this.masked(mask, evl);
  }

  poisonUnless(enabled: Value, value: Value): Value {
    return this.select(enabled, value, poison(value.type));
  }

  /** Moves the lanes up (1) or down (-1) by a number that need not be a constant, one power of two at a time. */
  slide(vector: Value, amount: Value, direction: 1 | -1): Value {
    const length = lengthOf(vector);
    let slid = vector;
    for (let step = 1; step < length; step *= 2) {
      const source = (lane: number): number => lane - direction * step;
      const moved = this.pick(slid, length, (at) => (source(at) >= 0 && source(at) < length ? source(at) : undefined));
      const bit = this.operation('and', [amount, this.integer(i32, step)]);
      slid = this.select(this.compare('ne', bit, zero(i32)), moved, slid);
    }
    return slid;
  }

  /** For each lane, how many lanes before it are on. */
  countsBefore(mask: Value): Value {
    const length = lengthOf(mask);
    const none = zero(withElement(mask.type, i32));
    const raised = (vector: Value, by: number): Value =>
      this.pick(vector, length, (lane) => (lane >= by ? lane - by : length), none);
    let counts = raised(this.cast('zext', mask, i32), 1);
    for (let step = 1; step < length; step *= 2) counts = this.operation('add', [counts, raised(counts, step)]);
    return counts;
  }
}

export type Expansion = (builder: LaneBuilder, operands: readonly Value[]) => Value | undefined;
