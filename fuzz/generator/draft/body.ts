import type { Random } from 'fast-check';
import { type Attribute, noAttributes } from '../../../interp/ir/attributes.ts';
import { Builder, nameSupply, type OperationOptions, plainFunction } from '../../../interp/ir/builder.ts';
import type { Flag } from '../../../interp/ir/flags.ts';
import { type Instruction, isOperation } from '../../../interp/ir/instructions.ts';
import type { Block, GlobalVariable, IrFunction, Parameter } from '../../../interp/ir/module.ts';
import type { Feature } from '../../../interp/ir/needs.ts';
import { type OperationName, operations } from '../../../interp/ir/operations.ts';
import {
  elementBits,
  type PointerType,
  pointerType,
  type StructType,
  type Type,
  voidType,
  withElement,
} from '../../../interp/ir/types.ts';
import { local, type Value } from '../../../interp/ir/values.ts';
import { chance, pick } from '../../random.ts';
import type { Constants } from './constants.ts';
import { drawFlags } from './flags.ts';
import { allowsOperation, type Profile } from './profile.ts';
import { times } from './weights.ts';

/** What the functions of one program share. */
export interface Unit {
  readonly name: string;
  readonly random: Random;
  readonly profile: Profile;
  readonly constants: Constants;
  readonly types: StructType[];
  readonly globals: GlobalVariable[];
  readonly helpers: IrFunction[];
}

interface Phi {
  readonly value: Value;
  readonly addEdge: (value: Value, from: string) => void;
}

// Made once, as declining is routine and a stack trace is costly.
const declined = new Error('the piece does not apply here');

/** The blocks, parameters and visible values of a function that is being written. */
export class FunctionWriter {
  readonly unit: Unit;
  readonly profile: Profile;
  readonly builder = new Builder(nameSupply('v'));
  readonly freshLabel = nameSupply('b');
  /** The block that is being written. */
  label = 'entry';
  protected readonly parameters: Parameter[] = [];
  /** Results that dominate the next instruction. */
  protected readonly scope: Value[] = [];
  private readonly blocks: Block[] = [];
  private readonly allocas: Instruction[] = [];
  private readonly suspects = new Set<Value>();

  constructor(unit: Unit) {
    this.unit = unit;
    this.profile = unit.profile;
  }

  pick<T>(items: readonly T[]): T {
    return items.length === 0 ? this.decline() : pick(this.unit.random, items);
  }

  chance(percent: number): boolean {
    return chance(this.unit.random, percent);
  }

  between(least: number, most: number): number {
    return this.unit.random.nextInt(least, most);
  }

  eitherOrder(a: Value, b: Value): [Value, Value] {
    return this.chance(50) ? [a, b] : [b, a];
  }

  has(feature: Feature): boolean {
    return this.profile.features.has(feature);
  }

  /** Gives up the innermost `attempt`. */
  decline(): never {
    throw declined;
  }

  /** Runs `write`. If it declines, takes back all that it wrote and returns undefined. */
  attempt<T>(write: () => T): T | undefined {
    const { builder, label, unit } = this;
    const { instructions } = builder;
    const lists = [instructions, this.blocks, this.scope, this.parameters, this.allocas, unit.globals, unit.helpers];
    const lengths = lists.map((list) => list.length);
    try {
      return write();
    } catch (error) {
      if (error !== declined) throw error;
      lists.forEach((list, index) => {
        list.length = lengths[index];
      });
      builder.instructions = instructions;
      this.label = label;
      return undefined;
    }
  }

  /** Declines unless the program may have these operations. */
  require(...ops: OperationName[]): void {
    if (!ops.every((op) => allowsOperation(this.profile, op))) this.decline();
  }

  /** Appends an operation, with the program's flags unless others are given. */
  op(op: OperationName, operands: readonly Value[], { type, predicate, flags }: OperationOptions = {}): Value {
    if (!allowsOperation(this.profile, op)) this.decline();
    // Most bit patterns are no `x86_fp80`, and an `i128` has an odd width.
    const castBits = op === 'bitcast' ? Math.max(elementBits(operands[0].type), elementBits(type as Type)) : 0;
    if (castBits === 80 || (castBits > 64 && !this.has('odd-widths'))) this.decline();
    const chosen = flags ?? drawFlags(this.unit.random, this.profile, op, operands[operands.length - 1].type);
    const result = this.builder.operation(op, operands, { type, predicate, flags: chosen });
    const suspect = chosen.length > 0 || operations[op].partial || !operands.every((value) => this.isSafe(value));
    if (suspect) this.suspects.add(result);
    return this.offer(result);
  }

  cast(op: OperationName, value: Value, element: Type): Value {
    return this.op(op, [value], { type: withElement(value.type, element) });
  }

  /**
   * Writes an expression and copies of it, as the vectorisers hope to find them. `vary` gives what a copy reads in
   * place of a parameter, an earlier result or a constant.
   */
  withCopies(write: () => Value, copies: number, vary: (operand: Value) => Value): Value[] {
    const { label, builder } = this;
    const first = builder.instructions.length;
    const value = write();
    const written = builder.instructions.slice(first);
    if (this.label !== label || written.length === 0 || !written.every(isOperation)) return this.decline();
    const copy = (): Value => {
      const twins = new Map<string | undefined, Value>();
      const twinOf = (operand: Value): Value => {
        if (operand.kind !== 'local') return vary(operand);
        if (!twins.has(operand.name)) twins.set(operand.name, vary(operand));
        return twins.get(operand.name) as Value;
      };
      // Lanes whose flags differ must not be merged into one that has the flags of either.
      for (const { op, name, operands, type, predicate, flags } of written)
        twins.set(
          name,
          this.op(op, operands.map(twinOf), { type, predicate, flags: this.chance(80) ? flags : undefined }),
        );
      return twinOf(value);
    };
    return [value, ...times(copies, copy)];
  }

  /** Lets later pieces use the value again. */
  offer(value: Value): Value {
    this.scope.push(value);
    return value;
  }

  /** Offers a value that is poison only if one of these is, or through its flags. */
  computedFrom(operands: readonly Value[], value: Value, flags: readonly Flag[] = []): Value {
    if (flags.length > 0 || !operands.every((operand) => this.isSafe(operand))) this.suspects.add(value);
    return this.offer(value);
  }

  /** False if a flag or a partial operation may have made it poison. A guide for where UB is likely, not a proof. */
  isSafe(value: Value): boolean {
    return !this.suspects.has(value) && value.kind !== 'undef' && value.kind !== 'poison';
  }

  parameter(type: Type, attributes: readonly Attribute[] = noAttributes): Value {
    const name = `a${this.parameters.length}`;
    this.parameters.push({ name, type, attributes });
    return local(type, name);
  }

  findParameters(test: (parameter: Parameter) => boolean): Value[] {
    return this.parameters.filter(test).map(({ type, name }) => local(type, name));
  }

  pointerTo(pointee: Type): PointerType {
    return pointerType(0, this.profile.llvmVersion < 15 ? pointee : undefined);
  }

  /** Goes in the entry block, where passes look for it. */
  alloca(allocated: Type, align: number): Value {
    const [name, type] = [`slot${this.allocas.length}`, this.pointerTo(allocated)];
    this.allocas.push({ op: 'alloca', name, type, operands: [], flags: [], allocated, align });
    return local(type, name);
  }

  /** Ends the current block, which must have its terminator, and starts another. */
  enter(label: string): void {
    this.blocks.push(this.builder.finishBlock(this.label));
    this.label = label;
  }

  /** Writes code that may be skipped, so that nothing after it uses its values. */
  conditionally<T>(write: () => T): T {
    const visible = this.scope.length;
    const result = write();
    this.scope.length = visible;
    return result;
  }

  phi(type: Type): Phi {
    const [operands, labels]: [Value[], string[]] = [[], []];
    const value = this.offer(this.builder.emit({ op: 'phi', type, operands, labels }));
    const addEdge = (incoming: Value, from: string): void => {
      operands.push(incoming);
      labels.push(from);
      if (!this.isSafe(incoming)) this.suspects.add(value);
    };
    return { value, addEdge };
  }

  finish(name: string, result: Value | undefined): IrFunction {
    this.builder.ret(result);
    const [entry, ...rest] = [...this.blocks, this.builder.finishBlock(this.label)];
    const first = { label: entry.label, instructions: [...this.allocas, ...entry.instructions] };
    return plainFunction(name, result?.type ?? voidType, this.parameters, [first, ...rest]);
  }
}
