import type { Attribute } from '../../../interp/ir/attributes.ts';
import { plainFunction } from '../../../interp/ir/builder.ts';
import type { Flag } from '../../../interp/ir/flags.ts';
import { type Instruction, isOperation, type Operation, plainCallSite } from '../../../interp/ir/instructions.ts';
import { instructionsOf } from '../../../interp/ir/module.ts';
import { llvmName, type OperationName, operations } from '../../../interp/ir/operations.ts';
import { mangle } from '../../../interp/ir/signatures.ts';
import {
  elementOf,
  i1,
  i32,
  isNumber,
  metadataType,
  pointerType,
  type Type,
  vectorType,
} from '../../../interp/ir/types.ts';
import { aggregate, constant, globalAddress, poison, type Value, zero } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import type { VectorPrograms } from '../draft/options.ts';

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** These have a form under `llvm.vp`, and are all that a back end is sure to have for scalable vectors. */
const predicable = words(`
  fadd fsub fmul fdiv fma fmuladd sqrt fneg fabs copysign minnum maxnum minimum maximum floor ceil ftrunc round roundeven
  rint nearbyint fcmp fpext fptrunc sitofp uitofp fptosi fptoui add sub mul udiv sdiv urem srem shl lshr ashr and or xor icmp
  trunc zext sext smin smax umin umax`);
/** Only RISC-V's back end has these under `llvm.vp`. */
const rarelyPredicated = words('copysign minimum maximum floor ceil ftrunc round roundeven rint nearbyint');
const alwaysThere = words('select bitcast freeze');

interface CallOptions {
  readonly flags?: readonly Flag[];
  readonly argumentAttributes?: readonly (readonly Attribute[])[];
}

/** The name under which a subject is said to lack something for one element type. */
export const gapName = (what: string, element: Type): string => `${what} on ${element.text}`;

/** Writes code on vectors of one number of lanes, which may be scalable. */
export class VectorWriter {
  readonly draft: Draft;
  /** At a vscale of 1. */
  readonly lanes: number;
  readonly isScalable: boolean;
  private readonly subject: VectorPrograms;
  private predicate: readonly [mask: Value, evl: Value] | undefined;

  constructor(draft: Draft, subject: VectorPrograms, lanes: number, isScalable: boolean) {
    this.draft = draft;
    this.subject = subject;
    this.lanes = lanes;
    this.isScalable = isScalable;
  }

  /** Declines if the subject cannot compile this. */
  require(what: string, element: Type): void {
    const { withoutIntrinsics } = this.draft.profile;
    if (this.isScalable && withoutIntrinsics.includes(gapName(what, element))) this.draft.decline();
  }

  vectorOf(element: Type, lanes = this.lanes): Type {
    this.require('fadd', element);
    return vectorType(lanes, element, this.isScalable);
  }

  /** Calls `llvm.STEM`, with the suffixes of the `overloaded` types, and declares it. */
  call(
    stem: string,
    type: Type,
    operands: readonly Value[],
    overloaded: readonly Type[],
    { flags, argumentAttributes = [] }: CallOptions = {},
  ): Value {
    const name = ['llvm', stem, ...overloaded.map(mangle)].join('.');
    const parameters = operands.map((operand, at) => ({ name: `a${at}`, type: operand.type }));
    this.draft.unit.helpers.push(plainFunction(name, type, parameters));
    const [callee, site] = [globalAddress(pointerType(), name), { ...plainCallSite, argumentAttributes }];
    return this.draft.builder.emit({ op: 'call', type, operands, flags, callee, site });
  }

  splat(scalar: Value, lanes = this.lanes): Value {
    const { builder } = this.draft;
    const type = this.vectorOf(scalar.type, lanes);
    if (scalar.kind === 'bits') return aggregate(type, new Array<Value>(lanes).fill(scalar));
    if (scalar.kind === 'poison') return poison(type);
    const first = builder.insertElement(poison(type), scalar, 0);
    return builder.operation('shufflevector', [first, poison(type), zero(this.vectorOf(i32, lanes))]);
  }

  /** The number of lanes, as the program finds it out. */
  length(): Value {
    const least = constant(i32, BigInt(this.lanes));
    if (!this.isScalable) return least;
    return this.draft.op('mul', [this.call('vscale', i32, [], [i32]), least], { flags: [] });
  }

  /** An explicit vector length, which is never too long. */
  evl(): Value {
    const { draft } = this;
    const roll = draft.between(0, 9);
    if (roll < 2) return constant(i32, BigInt(draft.between(1, this.lanes)));
    if (roll < 4) return this.length();
    const count = draft.op('and', [draft.source(i32), constant(i32, BigInt(8 * this.lanes - 1))], { flags: [] });
    if (roll < 8) return draft.op('umin', [count, this.length()]);
    const settings = [constant(i32, BigInt(this.lanes)), constant(i1, BigInt(this.isScalable))];
    return this.call('experimental.get.vector.length', i32, [count, ...settings], [i32]);
  }

  mask(): Value {
    const { draft } = this;
    const roll = draft.between(0, 9);
    if (roll < 4) return draft.source(this.vectorOf(i1));
    if (roll < 8) return this.data(i1);
    const [base, count] = [0, 1].map(() => draft.op('and', [draft.input(i32), constant(i32, 15n)], { flags: [] }));
    return this.call('get.active.lane.mask', this.vectorOf(i1), [base, count], [this.vectorOf(i1), i32]);
  }

  /** The last two operands of a predicated intrinsic. Most of one program share them, as patterns demand. */
  maskAndLength(): readonly [mask: Value, evl: Value] {
    if (this.predicate && this.draft.chance(85)) return this.predicate;
    this.predicate = [this.draft.chance(45) ? this.splat(constant(i1, 1n)) : this.mask(), this.evl()];
    return this.predicate;
  }

  /** What the usual pieces make for a scalar, computed in each lane. With `isPredicated`, by `llvm.vp`. */
  data(element: Type, isPredicated = false, lanes = this.lanes): Value {
    const { draft } = this;
    const scalar = draft.sibling(this.subject.isProbe ? 0 : draft.between(isPredicated ? 1 : 0, isPredicated ? 4 : 2));
    const result = this.subject.isProbe ? scalar.input(element) : scalar.rest(element);
    const fn = scalar.finish('', result);
    const vectors = new Map(fn.parameters.map(({ name, type }) => [name, this.input(type, lanes)]));
    const widened = (value: Value): Value =>
      value.kind === 'local' ? (vectors.get(value.name) ?? draft.decline()) : this.splat(value, lanes);
    for (const each of instructionsOf(fn).slice(0, -1)) {
      if (!this.widens(each)) return draft.decline();
      const slots = operations[each.op].operands;
      const operands = each.operands.map((value, at) => (slots[at].startsWith('#') ? value : widened(value)));
      const wide = { ...each, operands, type: this.vectorOf(each.type, lanes) };
      vectors.set(each.name ?? '', isPredicated ? this.predicated(wide) : this.plain(wide));
    }
    return widened(result);
  }

  private input(element: Type, lanes: number): Value {
    const type = isNumber(element) ? this.vectorOf(element, lanes) : this.draft.decline();
    return this.draft.chance(40) ? this.draft.source(type) : this.draft.input(type);
  }

  private widens(instruction: Instruction): instruction is Operation {
    if (!isOperation(instruction) || !isNumber(instruction.type)) return false;
    const { op } = instruction;
    const { scalarOnly, family } = operations[op];
    if (predicable.has(op) || alwaysThere.has(op)) return true;
    return !(this.isScalable && this.subject.isBackEnd) && !scalarOnly && family !== 'library' && family !== 'move';
  }

  private plain({ op, operands, type, flags, predicate }: Operation): Value {
    return this.draft.op(op, operands, { type, flags, predicate });
  }

  private predicated(operation: Operation): Value {
    const { op, operands, type, predicate } = operation;
    const { syntax, family } = operations[op];
    const flags = family === 'integer' || syntax === 'cast' || elementOf(type).kind !== 'float' ? [] : operation.flags;
    if (op === 'select')
      return this.call(
        this.draft.pick(['vp.select', 'vp.merge']),
        type,
        [...operands, this.maskAndLength()[1]],
        [type],
        { flags },
      );
    const isLacking =
      this.subject.isBackEnd && rarelyPredicated.has(op) && !this.draft.profile.triple?.startsWith('riscv');
    if (!predicable.has(op) || isLacking || this.draft.chance(10)) return this.plain(operation);
    const named: Value[] = predicate ? [{ kind: 'verbatim', type: metadataType, text: `!"${predicate}"` }] : [];
    const overloaded = syntax === 'cast' ? [type, operands[0].type] : [operands[0].type];
    return this.call(stemOf(op), type, [...operands, ...named, ...this.maskAndLength()], overloaded, { flags });
  }
}

const stemOf = (op: OperationName): string => (op === 'ftrunc' ? 'vp.roundtozero' : `vp.${llvmName(op)}`);
