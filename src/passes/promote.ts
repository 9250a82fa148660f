import { append } from '../../interp/base/lists.ts';
import type { Builder } from '../../interp/ir/builder.ts';
import { type Flag, isRewriteFlag } from '../../interp/ir/flags.ts';
import { type Instruction, isOperation, type Operation } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { isReduction, type OperationName, operations, traitsOf } from '../../interp/ir/operations.ts';
import { localNames } from '../../interp/ir/printer.ts';
import { freeName } from '../../interp/ir/rename.ts';
import { mapInstructions, rewriteInstructions, withoutDeadCode } from '../../interp/ir/rewrite.ts';
import {
  elementBits,
  elementOf,
  type FloatType,
  halfType,
  laneCount,
  memberOf,
  structType,
  type Type,
  withElement,
} from '../../interp/ir/types.ts';
import { local, poison, type Value } from '../../interp/ir/values.ts';

/** How to compute operations in a wider format. */
export interface Promotion {
  /** The format for an operation whose own is `narrow`, or undefined to leave it as it is. */
  wideType(instruction: Operation, narrow: FloatType): FloatType | undefined;
  /** Whether later operations take its wide result, and not the rounded one. That is excess precision. */
  keepsWide?(instruction: Operation): boolean;
  /** Given an operation's result with the promotion's effect and without it, gives the value to go on with. */
  offer?(builder: Builder, instruction: Instruction, changed: Value, plain: Value): Value;
}

const firstField = (type: Type): Type => (type.kind === 'struct' ? (memberOf(type, 0) ?? type) : type);

/** The narrowest float type that an instruction computes with; undefined if it only moves floats or has none. */
export function workingType(instruction: Instruction): FloatType | undefined {
  if (!isOperation(instruction)) return undefined;
  const { op, type, operands } = instruction;
  if (op === 'convert.to.fp16' || op === 'convert.from.fp16') return halfType;
  const { family } = operations[op];
  if (family !== 'arithmetic' && family !== 'library' && family !== 'inspect' && family !== 'reduction')
    return undefined;
  const [result, operand] = [firstField(type), operands[0].type].map(elementOf);
  if (operand.kind === 'float' && (result.kind !== 'float' || operand.widthBits < result.widthBits)) return operand;
  return result.kind === 'float' ? result : undefined;
}

/** Rewrite flags would let the wide code do more than the narrow code could. */
const keptFlags = (flags: readonly Flag[]): Flag[] => flags.filter((flag) => !isRewriteFlag(flag));

function resize(builder: Builder, value: Value, element: FloatType): Value {
  const widthBits = elementBits(value.type);
  if (widthBits === element.widthBits) return value;
  return builder.cast(widthBits < element.widthBits ? 'fpext' : 'fptrunc', value, element);
}

/** Moves that pass an unrounded value on, with the operands that they take it from. */
function carriedOperands(instruction: Instruction): readonly Value[] {
  const { op } = instruction;
  const carries = op === 'phi' || op === 'select' || traitsOf(op).picksLanes || traitsOf(op).family === 'sign';
  return carries ? instruction.operands.filter((operand) => elementOf(operand.type).kind === 'float') : [];
}

interface PhiUse {
  readonly name: string;
  readonly operand: Value;
  readonly twin: Value;
}

class Promoter {
  private readonly fn: IrFunction;
  private readonly promotion: Promotion;
  /** The function's own names, and those of the twins. */
  private readonly taken: Set<string>;
  /** The unrounded twin of each value that has one. They are named ahead, since a phi may use one before it is made. */
  private readonly twins = new Map<string, Value & { readonly name: string }>();
  /** The wide operands of each phi's twin, by the phi's name and the block that they come from. */
  private readonly incoming = new Map<string, Value>();

  constructor(fn: IrFunction, promotion: Promotion) {
    this.fn = fn;
    this.promotion = promotion;
    this.taken = new Set(localNames(fn));
    if (promotion.keepsWide) this.planTwins();
  }

  run(): IrFunction {
    const phiUses = this.phiUses();
    const rewritten = rewriteInstructions(this.fn, (instruction, builder, { label }) => {
      if (instruction.op === 'br' || instruction.op === 'switch') {
        for (const { name, operand, twin } of phiUses.get(label) ?? [])
          this.incoming.set(`${name} ${label}`, this.widen(builder, operand, twin.type));
      }
      return this.rewrite(instruction, builder);
    });
    if (this.twins.size === 0) return rewritten;
    const completed = mapInstructions(rewritten, (instruction) => {
      const twin = instruction.op === 'phi' ? this.twins.get(instruction.name ?? '') : undefined;
      if (!twin || instruction.op !== 'phi') return instruction;
      const operands = instruction.labels.map(
        (label) => this.incoming.get(`${instruction.name} ${label}`) ?? poison(twin.type),
      );
      return [instruction, { ...instruction, name: twin.name, type: twin.type, operands, flags: [] }];
    });
    const original = new Set(localNames(this.fn));
    return withoutDeadCode(
      completed,
      ({ op, name }) => name !== undefined && (!original.has(name) || op === 'fptrunc'),
    );
  }

  private wideType(instruction: Instruction): FloatType | undefined {
    const narrow = workingType(instruction);
    const wide =
      narrow && instruction.op !== 'fptrunc.round' && this.promotion.wideType(instruction as Operation, narrow);
    return wide && wide.widthBits > narrow.widthBits ? wide : undefined;
  }

  private planTwins(): void {
    const { taken } = this;
    const add = ({ name = '', type }: Instruction, element: Type): void => {
      const twin = freeName(`wide.${name}`, (candidate) => taken.has(candidate));
      taken.add(twin);
      this.twins.set(name, local(withElement(type, element), twin));
    };
    const all = instructionsOf(this.fn);
    for (const instruction of all) {
      const wide = elementOf(instruction.type) === workingType(instruction) ? this.wideType(instruction) : undefined;
      if (wide && this.promotion.keepsWide?.(instruction as Operation)) add(instruction, wide);
    }
    for (let known = 0; known < this.twins.size; ) {
      known = this.twins.size;
      for (const instruction of all) {
        const twin = carriedOperands(instruction)
          .map((operand) => this.twinOf(operand))
          .find(Boolean);
        if (twin && !this.twins.has(instruction.name ?? '')) add(instruction, elementOf(twin.type));
      }
    }
  }

  private twinOf(value: Value): Value | undefined {
    return value.kind === 'local' ? this.twins.get(value.name) : undefined;
  }

  private widen(builder: Builder, value: Value, wide: Type): Value {
    const isFloat = elementOf(value.type).kind === 'float';
    return isFloat ? resize(builder, this.twinOf(value) ?? value, elementOf(wide) as FloatType) : value;
  }

  /** What the phis that have twins take from each block. */
  private phiUses(): Map<string, PhiUse[]> {
    const uses = new Map<string, PhiUse[]>();
    for (const phi of instructionsOf(this.fn)) {
      const { name = '' } = phi;
      const twin = this.twins.get(name);
      if (phi.op !== 'phi' || !twin) continue;
      for (const [label, operand] of new Map(phi.labels.map((label, at) => [label, phi.operands[at]])))
        append(uses, label, { name, operand, twin });
    }
    return uses;
  }

  /** Gives a wide result the name that was planned for it. */
  private defineTwin(builder: Builder, { name = '' }: Instruction, value: Value): Value {
    const twin = this.twins.get(name);
    if (!twin) return value;
    const last = builder.instructions.at(-1);
    const isFresh = value.kind === 'local' && last?.name === value.name && !this.taken.has(value.name);
    const copy = { op: 'bitcast', type: value.type, operands: [value], flags: [] } as const;
    builder.instructions.push({ ...((isFresh && builder.instructions.pop()) || copy), name: twin.name });
    return twin;
  }

  private rewrite(instruction: Instruction, builder: Builder): Value | undefined {
    if (!isOperation(instruction)) return undefined;
    const wide = this.wideType(instruction);
    const twin = this.twins.get(instruction.name ?? '');
    if (wide) {
      const { offer, keepsWide } = this.promotion;
      const result = this.promote(instruction, builder, wide);
      return result && offer && !keepsWide ? offer(builder, instruction, result, builder.emit(instruction)) : result;
    }
    if (twin) {
      const operands = instruction.operands.map((operand) => this.widen(builder, operand, twin.type));
      this.defineTwin(builder, instruction, builder.operation(instruction.op, operands));
    }
    return undefined;
  }

  private promote(instruction: Operation, builder: Builder, wide: FloatType): Value | undefined {
    const { op, type, predicate } = instruction;
    const flags = keptFlags(instruction.flags);
    const [first] = instruction.operands;
    const narrow = workingType(instruction) as FloatType;
    const offer = this.twins.has(instruction.name ?? '') ? this.promotion.offer : undefined;
    const roundBack = (value: Value, roundedSteps = (): Value => value): Value => {
      const rounded = (): Value => resize(builder, resize(builder, roundedSteps(), narrow), wide);
      const kept = offer?.(builder, instruction, value, rounded()) ?? value;
      return resize(builder, this.defineTwin(builder, instruction, kept), narrow);
    };
    if (op === 'fpext') return this.twinOf(first) && this.widen(builder, first, type);
    if (op === 'convert.from.fp16') return undefined;
    if (op === 'fptrunc' || op === 'convert.to.fp16') {
      if (elementBits(first.type) <= wide.widthBits && !this.twins.has(instruction.name ?? '')) return undefined;
      const halfway = this.widen(builder, first, wide);
      return op === 'fptrunc' ? roundBack(halfway) : builder.operation(op, [halfway]);
    }
    if (isReduction(op)) {
      const total = this.reduce(instruction, builder, wide, this.promotion.keepsWide?.(instruction) === true);
      return roundBack(total, () => this.reduce(instruction, builder, wide, false));
    }
    const operands = instruction.operands.map((operand) => this.widen(builder, operand, wide));
    const widened = (part: Type): Type => (elementOf(part) === narrow ? withElement(part, wide) : part);
    const wideType = type.kind === 'struct' ? structType(type.fields.map(widened)) : widened(type);
    const result = builder.operation(op, operands, { type: wideType, flags, predicate });
    if (type.kind !== 'struct') return elementOf(type) === narrow ? roundBack(result) : result;
    return type.fields.reduce((whole, field, index) => {
      const part = builder.extractValue(result, [index]);
      return builder.insertValue(whole, elementOf(field) === narrow ? resize(builder, part, narrow) : part, [index]);
    }, poison(type));
  }

  /** Each step of a reduction is an operation of its own. The last one is left unrounded. */
  private reduce(instruction: Operation, builder: Builder, wide: FloatType, keepsWide: boolean): Value {
    const step = operations[instruction.op].step as OperationName;
    const narrow = workingType(instruction) as FloatType;
    const [first, ...rest] = instruction.operands.flatMap((operand) => {
      const value = this.widen(builder, operand, wide);
      if (value.type.kind !== 'vector') return [value];
      return Array.from({ length: laneCount(value.type) }, (_, lane) => builder.extractElement(value, lane));
    });
    return rest.reduce((total, lane, index) => {
      const start = index === 0 || keepsWide ? total : resize(builder, resize(builder, total, narrow), wide);
      return builder.operation(step, [start, lane], { flags: keptFlags(instruction.flags) });
    }, first);
  }
}

/** The one rewrite behind every pass that promotes. Moves, `fneg`, `fabs` and `copysign` stay as they are. */
export const promote = (fn: IrFunction, promotion: Promotion): IrFunction => new Promoter(fn, promotion).run();
