import { noAttributes } from './attributes.ts';
import { type Flag, noFlags, type Predicate } from './flags.ts';
import { type Instruction, plainCallSite, resultOf } from './instructions.ts';
import { elementPointerType } from './member-types.ts';
import type { Block, IrFunction, Parameter } from './module.ts';
import type { OperationName } from './operations.ts';
import { impliedResult } from './signatures.ts';
import { functionType, i32, locateMember, pointerType, type Type, vectorType, voidType, withElement } from './types.ts';
import { aggregate, constant, globalAddress, poison, type Value } from './values.ts';

type Unnamed<T> = T extends Instruction ? Omit<T, 'name' | 'flags'> & { readonly flags?: readonly Flag[] } : never;

export interface OperationOptions {
  /** The result type, where the operands do not imply it. */
  readonly type?: Type;
  readonly flags?: readonly Flag[];
  readonly predicate?: Predicate;
}

/** Appends instructions to a list, and names their results. */
export class Builder {
  instructions: Instruction[] = [];
  private readonly freshName: () => string;

  constructor(freshName: () => string) {
    this.freshName = freshName;
  }

  emit(instruction: Unnamed<Instruction>): Value {
    const name = instruction.type.kind === 'void' ? undefined : this.freshName();
    const named = { ...instruction, name, flags: instruction.flags ?? noFlags } as Instruction;
    this.instructions.push(named);
    return resultOf(named);
  }

  /** Any entry of the table of operations: `operation('fadd', [a, b])`, `operation('fma', [a, b, c])`. */
  operation(op: OperationName, operands: readonly Value[], { type, flags, predicate }: OperationOptions = {}): Value {
    const result =
      type ??
      impliedResult(
        op,
        operands.map((operand) => operand.type),
      );
    if (!result) throw new TypeError(`${op} needs its result type`);
    return this.emit({ op, type: result, operands, flags, predicate });
  }

  /** Converts a scalar or each lane of a vector to `element`. */
  cast(op: OperationName, value: Value, element: Type, flags?: readonly Flag[]): Value {
    return this.operation(op, [value], { type: withElement(value.type, element), flags });
  }

  extractElement(vector: Value, lane: number): Value {
    return this.operation('extractelement', [vector, constant(i32, BigInt(lane))]);
  }

  insertElement(vector: Value, element: Value, lane: number): Value {
    return this.operation('insertelement', [vector, element, constant(i32, BigInt(lane))]);
  }

  /** An undefined lane is poison. */
  shuffle(a: Value, b: Value, lanes: readonly (number | undefined)[]): Value {
    const mask = lanes.map((lane) => (lane === undefined ? poison(i32) : constant(i32, BigInt(lane))));
    return this.operation('shufflevector', [a, b, aggregate(vectorType(lanes.length, i32), mask)]);
  }

  /** A vector of these scalars. */
  gather(elements: readonly Value[]): Value {
    const empty = poison(vectorType(elements.length, elements[0].type));
    return elements.reduce((vector, element, lane) => this.insertElement(vector, element, lane), empty);
  }

  extractValue(whole: Value, indices: readonly number[]): Value {
    const member = locateMember(whole.type, indices);
    if (!member) throw new TypeError(`${whole.type.text} has no member ${indices.join(', ')}`);
    return this.emit({ op: 'extractvalue', type: member.type, operands: [whole], indices });
  }

  insertValue(whole: Value, member: Value, indices: readonly number[]): Value {
    return this.emit({ op: 'insertvalue', type: whole.type, operands: [whole, member], indices });
  }

  load(type: Type, address: Value, align?: number): Value {
    return this.emit({ op: 'load', type, operands: [address], align });
  }

  store(value: Value, address: Value, align?: number): void {
    this.emit({ op: 'store', type: voidType, operands: [value, address], align });
  }

  elementPointer(indexed: Type, operands: readonly Value[], flags?: readonly Flag[]): Value {
    const type = elementPointerType(indexed, operands);
    if (typeof type === 'string') throw new TypeError(type);
    return this.emit({ op: 'getelementptr', type, operands, indexed, flags });
  }

  call(callee: IrFunction, operands: readonly Value[], flags?: readonly Flag[]): Value {
    const { name, resultType, parameters, variadic } = callee;
    const signature = variadic
      ? functionType(
          resultType,
          parameters.map((parameter) => parameter.type),
          true,
        )
      : undefined;
    const address = globalAddress(pointerType(), name);
    return this.emit({
      op: 'call',
      type: resultType,
      operands,
      flags,
      callee: address,
      site: plainCallSite,
      signature,
    });
  }

  ret(value?: Value): void {
    this.emit({ op: 'ret', type: voidType, operands: value ? [value] : [] });
  }

  jump(label: string): void {
    this.emit({ op: 'br', type: voidType, operands: [], labels: [label] });
  }

  branch(condition: Value, ifTrue: string, ifFalse: string): void {
    this.emit({ op: 'br', type: voidType, operands: [condition], labels: [ifTrue, ifFalse] });
  }

  /** Takes the instructions so far as a block, and starts an empty list. */
  finishBlock(label: string): Block {
    const { instructions } = this;
    this.instructions = [];
    return { label, instructions };
  }
}

/** Gives `prefix0`, `prefix1` and so on, skipping names that are taken. */
export function nameSupply(prefix: string, taken: ReadonlySet<string> = new Set()): () => string {
  let count = 0;
  return () => {
    while (taken.has(prefix + count)) count++;
    return prefix + count++;
  };
}

/** An externally visible function without attributes; with no blocks, a declaration. */
export function plainFunction(
  name: string,
  resultType: Type,
  parameters: readonly (Omit<Parameter, 'attributes'> & Partial<Parameter>)[],
  blocks: readonly Block[] = [],
): IrFunction {
  return {
    name,
    linkage: [],
    resultAttributes: noAttributes,
    resultType,
    parameters: parameters.map(({ name, type, attributes = noAttributes }) => ({ name, type, attributes })),
    variadic: false,
    attributes: noAttributes,
    blocks,
  };
}
