import { Unsupported } from '../base/errors.ts';
import type { Attribute } from '../ir/attributes.ts';
import type { Flag } from '../ir/flags.ts';
import { denormalModes, hasDenormalModes, impliedFlags } from '../ir/float-environment.ts';
import { type Instruction, isOperation, type MemberAccess, type Operation } from '../ir/instructions.ts';
import { attachedNode, type Program } from '../ir/module.ts';
import { isFloatOperation, isIntegerOperation, isReduction, operations, reductions } from '../ir/operations.ts';
import {
  findType,
  halfType,
  i16,
  i64,
  isNumber,
  laneCount,
  laneTypes,
  locateMember,
  type NumberType,
  type PointerType,
  type Type,
} from '../ir/types.ts';
import { constantLanes, membersOf, type Value } from '../ir/values.ts';
import { laneContext } from '../semantics/semantics.ts';
import { carriers } from './carriers.ts';
import { applyRules, applyValueFlags, requireSame } from './guards.ts';
import { type LaneTask, laneOperation } from './lane-operations.ts';
import { leaningOperation } from './leaning.ts';
import { mark } from './marks.ts';
import { bitcast, choose, freeze, indexIs, indexMarks } from './moves.ts';
import type { BatchLane, Plan } from './plan.ts';

export type BatchLanes = readonly BatchLane[];

const maxLanes = 2 ** 16;

/** How a model of memory holds pointers. */
export interface PointerValues {
  /** The type of each lane. */
  typesOf(type: Type): readonly NumberType[];
  /** A value of pointer type, as an operand of what is no access. */
  pointer(values: Values, value: Value): BatchLane;
  compute(values: Values, instruction: Instruction): BatchLanes;
}

function isBeyondEngine(type: Type): boolean {
  switch (type.kind) {
    case 'int':
      return type.widthBits > 64;
    case 'float':
      return !carriers[type.format.name];
    case 'vector':
      return type.scalable;
    case 'struct':
      return type.opaque;
    default:
      return type.kind !== 'array' && type.kind !== 'void';
  }
}

/** The type of each lane. A pointer that `isHeld` accepts is an `i64`. */
export function numberLanes(type: Type, isHeld?: (pointer: PointerType) => boolean): readonly NumberType[] {
  if (isNumber(type) && !isBeyondEngine(type)) return [type];
  const isBeyond = (part: Type): boolean => (part.kind === 'pointer' ? !isHeld?.(part) : isBeyondEngine(part));
  if (findType(type, isBeyond) || laneCount(type) > maxLanes) throw new Unsupported(type.text);
  return laneTypes(type).map((lane) => (isNumber(lane) ? lane : i64));
}

/** Plans the computation of one function's values, as lists of lanes. Control flow is in `control-flow.ts`. */
export class Values {
  readonly locals = new Map<string, BatchLanes>();
  private readonly plan: Plan;
  private readonly program: Program;
  private readonly implied: readonly Flag[];
  private readonly pointers: PointerValues;

  constructor(plan: Plan, program: Program, pointers: PointerValues) {
    this.pointers = pointers;
    this.plan = plan;
    this.program = program;
    this.implied = impliedFlags(program.fn);
  }

  of(value: Value): BatchLanes {
    if (value.type.kind === 'pointer') {
      this.pointers.typesOf(value.type);
      return [this.pointers.pointer(this, value)];
    }
    const local = value.kind === 'local' && this.locals.get(value.name);
    if (local) return local;
    if (value.kind === 'expression') return this.pointers.compute(this, value.instruction);
    const [type] = this.pointers.typesOf(value.type);
    if (!isNumber(value.type)) {
      if (type && !membersOf(value)) throw new Unsupported(`a ${value.kind} value`);
      return constantLanes(value).flatMap((lane) => this.of(lane));
    }
    if (value.kind === 'poison' || value.kind === 'undef') return [this.plan.constant(type, 0n, mark[value.kind])];
    if (value.kind !== 'bits') throw new Unsupported(`a ${value.kind} value`);
    return [this.plan.literal(type, value.bits)];
  }

  /** Its own flags, and those that the function's attributes give it. */
  flagsOf(instruction: Instruction): readonly Flag[] {
    if (this.implied.length === 0) return instruction.flags;
    const takesThem = !isOperation(instruction) || operations[instruction.op].flags.includes('nnan');
    return takesThem ? [...instruction.flags, ...this.implied] : instruction.flags;
  }

  /** Any instruction that makes a value from values alone. */
  compute(instruction: Instruction): BatchLanes {
    if (instruction.op === 'extractvalue' || instruction.op === 'insertvalue') return this.member(instruction);
    if (!isOperation(instruction)) throw new Unsupported(instruction.op);
    const { plan } = this;
    const { site } = instruction;
    const operands = instruction.operands
      .filter((operand) => operand.kind !== 'verbatim' || operand.type.text !== 'metadata')
      .map((operand, index) => applyRules(plan, this.of(operand), site?.argumentAttributes[index] ?? []));
    let lanes = this.operation(instruction, operands);
    if (instruction.metadata) lanes = this.applyMetadata(instruction, lanes);
    if (!site) return lanes;
    lanes = applyRules(plan, lanes, site.resultAttributes);
    for (const [index, attributes] of site.argumentAttributes.entries()) {
      this.keepPromise(attributes, lanes, operands[index]);
    }
    return lanes;
  }

  /** Checks `returned`, if the argument has it. */
  keepPromise(attributes: readonly Attribute[], result: BatchLanes, argument: BatchLanes): void {
    if (!attributes.some(({ name }) => name === 'returned')) return;
    if (argument.length !== result.length || argument.some(({ type }, at) => type.text !== result[at].type.text)) {
      throw new Unsupported('a returned argument of another type');
    }
    for (const [at, lane] of result.entries()) requireSame(this.plan, lane, argument[at]);
  }

  private applyMetadata(instruction: Instruction, lanes: BatchLanes): BatchLanes {
    const node = (kind: string): string | undefined => attachedNode(this.program.module, instruction, kind);
    const attributes = ['range', 'noundef'].flatMap((name) => (node(name) ? [{ name, argument: node(name) }] : []));
    const ruled = applyRules(this.plan, lanes, attributes);
    return node('fpmath') ? ruled.map((lane) => this.plan.marked(lane, mark.library)) : ruled;
  }

  private member({ op, operands, indices }: MemberAccess): BatchLanes {
    const whole = this.of(operands[0]);
    const member = locateMember(operands[0].type, indices);
    if (!member) throw new Unsupported(`${op} of no member`);
    const count = laneCount(member.type);
    if (op === 'extractvalue') return whole.slice(member.firstLane, member.firstLane + count);
    return whole.toSpliced(member.firstLane, count, ...this.of(operands[1]));
  }

  operation(instruction: Operation, operands: readonly BatchLanes[]): BatchLanes {
    const { plan } = this;
    const { op } = instruction;
    const types = this.pointers.typesOf(instruction.type);
    const flags = this.flagsOf(instruction);
    if (operations[op].family === 'move') return this.move(instruction, types, operands, flags);
    this.requireIeee([types[0], operands[0][0].type]);
    const taskOf = (step: LaneTask['op'], type: NumberType, field = 0): LaneTask => {
      const context = laneContext(instruction, field);
      return { op: step, type, field, context: flags === context.flags ? context : { ...context, flags } };
    };

    if (isReduction(op)) {
      const task = taskOf(reductions[op].step, types[0]);
      const all = operands.flat();
      const [first, ...rest] = all;
      // The sign of a zero on the way shows only in a result that is zero too.
      const banning = flags.filter((flag) => flag !== 'nsz');
      const step = (sum: BatchLane, lane: BatchLane): BatchLane =>
        applyValueFlags(plan, banning, laneOperation(plan, task, [sum, lane]), []);
      const folded = rest.reduce(step, first);
      return [applyValueFlags(plan, flags, plan.marked(folded, mark.computed), all)];
    }
    if (op === 'convert.to.fp16') {
      return bitcast(plan, [laneOperation(plan, taskOf('fptrunc', halfType), operands[0])], [i16]);
    }
    if (op === 'convert.from.fp16') {
      const halves = bitcast(plan, operands[0], [halfType]);
      return [applyValueFlags(plan, flags, laneOperation(plan, taskOf('fpext', types[0]), halves), halves)];
    }
    if (!isFloatOperation(op) && !isIntegerOperation(op)) throw new Unsupported(op);

    const length = operands[0].length;
    const lanes: BatchLane[] = [];
    for (let field = 0; field * length < types.length; field++) {
      const task = taskOf(op, types[field * length], field);
      for (let at = 0; at < length; at++) {
        const given = operands.map((operand) => operand[at] ?? operand[0]);
        const signOperand =
          op === 'fdiv' || op === 'copysign' ? { lane: given[1], showsInNan: op !== 'fdiv' } : undefined;
        lanes.push(applyValueFlags(plan, flags, leaningOperation(plan, task, given, flags), given, signOperand));
      }
    }
    return lanes;
  }

  private requireIeee(types: readonly NumberType[]): void {
    const { fn } = this.program;
    if (!hasDenormalModes(fn)) return;
    if (types.some((type) => denormalModes(fn, type.kind === 'float' ? type.format : halfType.format))) {
      throw new Unsupported('a denormal mode');
    }
  }

  private move(
    instruction: Operation,
    types: readonly NumberType[],
    [a, b, c]: readonly BatchLanes[],
    flags: readonly Flag[],
  ): BatchLanes {
    const { plan } = this;
    const poison = (): BatchLane => plan.constant(types[0], 0n, mark.poison);
    const fixed = (operand: number): number | undefined => {
      const value = instruction.operands[operand];
      return value.kind === 'bits' ? Number(value.bits) : undefined;
    };
    switch (instruction.op) {
      case 'select':
        return b.map((lane, at) => applyValueFlags(plan, flags, choose(plan, a[at] ?? a[0], lane, c[at]), []));
      case 'freeze':
        return a.map((lane) => freeze(plan, lane));
      case 'bitcast':
        if (a.length !== types.length && this.program.module.dataLayout?.split('-').includes('E')) {
          throw new Unsupported('a big-endian vector bitcast');
        }
        return bitcast(plan, a, types);
      case 'extractelement': {
        const index = fixed(1);
        if (index !== undefined) return [a[index] ?? poison()];
        const picked = a.reduce((found, lane, at) => choose(plan, indexIs(plan, b[0], at), lane, found));
        return [plan.marked(picked, 0, indexMarks(plan, b[0], a.length))];
      }
      case 'insertelement': {
        const index = fixed(2);
        if (index !== undefined) return index < a.length ? a.with(index, b[0]) : a.map(poison);
        const marks = indexMarks(plan, c[0], a.length);
        return a.map((lane, at) => plan.marked(choose(plan, indexIs(plan, c[0], at), b[0], lane), 0, marks));
      }
      case 'shufflevector': {
        const both = [...a, ...b];
        return constantLanes(instruction.operands[2]).map(
          (at) => (at.kind === 'bits' && both[Number(at.bits)]) || poison(),
        );
      }
      default:
        throw new Unsupported(instruction.op);
    }
  }
}
