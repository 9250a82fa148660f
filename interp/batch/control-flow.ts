import { Unsupported } from '../base/errors.ts';
import { hasAttribute } from '../ir/attributes.ts';
import { ControlFlow } from '../ir/cfg.ts';
import { type Call, calleeName, type Instruction, type Labelled } from '../ir/instructions.ts';
import type { Block, Program } from '../ir/module.ts';
import { declaresScopes } from '../ir/promises/metadata.ts';
import { metadataAttributes } from '../ir/value-rules.ts';
import { enter, Inliner } from './calls.ts';
import { applyValueFlags, notePath, reportUb, requireDefined, requireTrue } from './guards.ts';
import { mark } from './marks.ts';
import type { MemoryModel } from './memory-model.ts';
import { assign, exported, variable } from './moves.ts';
import type { BatchLane, Plan } from './plan.ts';
import { requirePlainCall } from './promises.ts';
import type { PlannedBlock } from './schedule.ts';
import { and, andNot, hasBits, int, or } from './simd.ts';
import type { ThreadIds } from './thread-ids.ts';
import { type BatchLanes, Values } from './values.ts';
import type { Column, Words } from './workspace.ts';

/** What all the functions of one program are planned with. */
interface Context {
  readonly plan: Plan;
  readonly memory: MemoryModel;
  readonly inliner: Inliner;
  readonly threadIds: ThreadIds;
}

interface PlannedFunction {
  /** Each comes after those that dominate it. The first has the steps that were planned before the function's. */
  readonly blocks: readonly PlannedBlock[];
  /** For the outermost function, bit patterns as `exported` gives them. */
  readonly result: BatchLanes;
}

const isPhi = (instruction: Instruction): instruction is Labelled => instruction.op === 'phi';
const doesNothing = /^llvm\.(dbg\.\w+|donothing)$/;

/** The names that some block defines and another uses. A phi uses its operand in the block that it comes from. */
function crossingNames(blocks: readonly Block[]): Set<string> {
  const homes = new Map(blocks.flatMap(({ label, instructions }) => instructions.map(({ name }) => [name, label])));
  const crossing = new Set<string>();
  for (const { label, instructions } of blocks) {
    for (const instruction of instructions) {
      for (const [index, operand] of instruction.operands.entries()) {
        const place = isPhi(instruction) ? instruction.labels[index] : label;
        if (operand.kind === 'local' && homes.get(operand.name) !== place) crossing.add(operand.name);
      }
    }
  }
  return crossing;
}

/**
 * A block computes its values for all inputs, running or not, and only what outlives it is written under a mask: phis,
 * the result, and the values of a block that may run again after some inputs have left it.
 */
class FunctionPlanner {
  private readonly plan: Plan;
  private readonly program: Program;
  private readonly values: Values;
  private readonly flow: ControlFlow;
  private readonly waiting: readonly Column[];
  private readonly phis = new Map<Instruction, BatchLanes>();
  private readonly context: Context;
  private readonly isCallee: boolean;
  private readonly parameters: readonly BatchLanes[];
  private result: BatchLanes;

  constructor(context: Context, program: Program, parameters: readonly BatchLanes[], isCallee: boolean) {
    const { plan, memory } = context;
    const { fn } = program;
    this.plan = plan;
    this.program = program;
    this.values = new Values(plan, program, memory);
    this.flow = new ControlFlow(fn);
    this.waiting = this.flow.order.map(() => plan.column());
    this.context = context;
    this.isCallee = isCallee;
    memory.enterFunction(program, parameters);
    this.result = memory.typesOf(fn.resultType).map((type) => variable(plan, type));
    this.parameters = fn.parameters.map(({ name, type, attributes }, index) => {
      const lanes = memory.passed(type, parameters[index], attributes);
      this.values.locals.set(name, lanes);
      return lanes;
    });
  }

  planAll(): PlannedFunction {
    const { order, rank, successors, hasLoop } = this.flow;
    const { blocks } = this.program.fn;
    const crossing = hasLoop ? crossingNames(blocks) : undefined;
    const targets = order.map((block) => successors[block].map((target) => rank[target]));
    const lastJumpTo = order.map(() => -1);
    for (const [place, all] of targets.entries()) for (const target of all) lastJumpTo[target] = place;
    let repeatsUntil = -1;
    const planned = order.map((block, place): PlannedBlock => {
      repeatsUntil = Math.max(repeatsUntil, lastJumpTo[place]);
      if (lastJumpTo[place] >= place) this.context.memory.beginTrip?.();
      this.planBlock(blocks[block], place <= repeatsUntil ? crossing : undefined);
      return {
        waiting: this.waiting[place],
        steps: this.plan.takeSteps(),
        successors: targets[place],
        endsNest: place === repeatsUntil,
        runs: 0,
        hot: undefined,
      };
    });
    return { blocks: planned, result: this.result };
  }

  private planBlock({ label, instructions }: Block, kept: ReadonlySet<string> | undefined): void {
    const { plan, values } = this;
    const copies = new Map<string, BatchLanes>();
    for (const instruction of instructions) {
      const lanes = this.planInstruction(label, instruction);
      const { name } = instruction;
      if (name === undefined) continue;
      values.locals.set(name, lanes);
      if (kept?.has(name)) copies.set(name, this.copied(lanes, plan.active));
    }
    for (const [name, lanes] of copies) values.locals.set(name, lanes);
  }

  private planInstruction(label: string, instruction: Instruction): BatchLanes {
    const { plan, values, program } = this;
    const { memory } = this.context;
    switch (instruction.op) {
      case 'alloca':
        if (label !== program.fn.blocks[0].label) throw new Unsupported('an alloca outside the entry block');
        return [memory.allocate(program, instruction)];
      case 'load': {
        const lanes = memory.access(program, values, instruction);
        return memory.passed(instruction.type, lanes, metadataAttributes(program.module, instruction));
      }
      case 'store':
        return memory.access(program, values, instruction);
      case 'phi':
        return this.phiLanes(instruction).map((lane) => applyValueFlags(plan, values.flagsOf(instruction), lane, []));
      case 'call':
        return this.planCall(instruction);
      case 'br':
      case 'switch':
        for (const [target, mask] of this.edgeMasks(instruction)) this.planEdge(label, target, mask);
        return [];
      case 'ret':
        this.planReturn(instruction.operands.flatMap((operand) => values.of(operand)));
        return [];
      case 'unreachable':
        reportUb(plan);
        return [];
      default:
        return memory.compute(values, instruction);
    }
  }

  private planCall(call: Call): BatchLanes {
    const { plan, values, context } = this;
    const { memory } = context;
    const { module } = this.program;
    const name = calleeName(call) ?? '';
    if (doesNothing.test(name) || declaresScopes(call)) return [];
    if (call.site.bundles?.length) throw new Unsupported('an operand bundle');
    if (name === 'llvm.assume') {
      requireTrue(plan, values.of(call.operands[0])[0]);
      return [];
    }
    const flagged = (lanes: BatchLanes): BatchLanes => lanes.map((lane) => applyValueFlags(plan, call.flags, lane, []));
    const declaration = module.functions.get(name);
    const declared = declaration?.blocks.length === 0 ? declaration.parameters : [];
    const argumentsOf = (): BatchLanes[] =>
      call.operands.map((operand, at) => {
        const lanes = operand.type.kind === 'pointer' ? [memory.pointer(values, operand)] : values.of(operand);
        return memory.passed(operand.type, flagged(lanes), [
          ...(call.site.argumentAttributes[at] ?? []),
          ...(declared[at]?.attributes ?? []),
        ]);
      });
    const id = declaration?.blocks.length ? undefined : context.threadIds(call);
    if (id) requirePlainCall(this.program, call);
    const result =
      (id && memory.passed(call.type, [id], declaration?.resultAttributes ?? [])) ??
      memory.intrinsic(this.program, values, call, argumentsOf) ??
      context.inliner.inline(module, call, (fn) => {
        const given = argumentsOf();
        const [planned] = memory.call(this.program, call, given, () =>
          plan.aside(() => new FunctionPlanner(context, { module, fn }, given, true).planAll()),
        );
        enter(plan, planned.blocks);
        return planned.result;
      });
    return memory.passed(call.type, flagged(result), [
      ...call.site.resultAttributes,
      ...metadataAttributes(module, call),
    ]);
  }

  private planReturn(returned: BatchLanes): void {
    const { plan } = this;
    const { fn } = this.program;
    if (hasAttribute(fn.attributes, 'noreturn')) reportUb(plan);
    const { memory } = this.context;
    const lanes = memory.passed(fn.resultType, returned, fn.resultAttributes);
    memory.returned?.(fn.resultType, lanes);
    for (const [index, { attributes }] of fn.parameters.entries()) {
      this.values.keepPromise(attributes, lanes, this.parameters[index]);
    }
    const bits = this.isCallee ? lanes : lanes.map((lane) => exported(plan, lane));
    if (fn.blocks.length === 1) this.result = bits;
    else for (const [at, lane] of bits.entries()) assign(plan, this.result[at], lane, plan.active);
  }

  private copied(lanes: BatchLanes, mask: Column): BatchLanes {
    return lanes.map((lane) => {
      const copy = variable(this.plan, lane.type);
      assign(this.plan, copy, lane, mask);
      return lane.target ? { ...copy, target: lane.target } : copy;
    });
  }

  private phiLanes(phi: Instruction): BatchLanes {
    const lanes = this.phis.get(phi) ?? this.context.memory.typesOf(phi.type).map((type) => variable(this.plan, type));
    this.phis.set(phi, lanes);
    return lanes;
  }

  /** Which inputs go to each target. Those that have met UB go nowhere. */
  private edgeMasks({ op, operands, labels }: Labelled): Map<string, Column> {
    const { plan, values } = this;
    const tested: BatchLane | undefined = operands[0] && values.of(operands[0])[0];
    if (tested) {
      requireDefined(plan, tested);
      notePath(plan, tested);
    }
    let [rest] = plan.compute('alive', [[plan.active], [plan.status]], (active, status) => [
      andNot(active, hasBits(status, mark.ub)),
    ]);
    const masks = new Map<string, Column>();
    const send = (target: string, mask: Words): void => {
      const earlier = masks.get(target);
      masks.set(target, earlier === undefined ? mask[0] : this.either([earlier], mask)[0]);
    };
    for (let index = 1; tested && index < labels.length; index++) {
      const match = op === 'br' ? plan.constant(tested.type, 0n) : values.of(operands[index])[0];
      const [taken, others] = plan.compute(
        `case ${match.words.length}`,
        [rest, tested.words, match.words],
        (left, a, b) => [and(left, int.eq(a, b)), andNot(left, int.eq(a, b))],
      );
      send(labels[index], taken);
      rest = others;
    }
    send(labels[0], rest);
    return masks;
  }

  private either(a: Words, b: Words, into?: Words): Words {
    return this.plan.compute('either', [a, b], (x, y) => [or(x, y)], into && [into])[0];
  }

  private planEdge(from: string, target: string, mask: Column): void {
    const block = this.flow.indexOf.get(target);
    if (block === undefined) throw new Unsupported('a branch to no block');
    const phis = this.program.fn.blocks[block].instructions.filter(isPhi);
    const targets = phis.flatMap((phi) => this.phiLanes(phi));
    const sources = phis.flatMap((phi) => this.values.of(phi.operands[phi.labels.indexOf(from)]));
    // Phis take their values all at once, so a source that lies in an earlier target is saved first.
    const written = new Set<Column>();
    const saved = sources.map((source, at) => {
      const clobbered = [...source.words, ...source.marks.columns].some((column) => written.has(column));
      for (const column of [...targets[at].words, ...targets[at].marks.columns]) written.add(column);
      return clobbered ? this.copied([source], mask)[0] : source;
    });
    for (const [at, source] of saved.entries()) assign(this.plan, targets[at], source, mask);
    const waiting = [this.waiting[this.flow.rank[block]]];
    this.either(waiting, [mask], waiting);
  }
}

/** Throws `Unsupported` for what the engine cannot run. */
export function planFunction(
  plan: Plan,
  memory: MemoryModel,
  program: Program,
  parameters: readonly BatchLanes[],
  threadIds: ThreadIds,
): PlannedFunction {
  return new FunctionPlanner({ plan, memory, inliner: new Inliner(), threadIds }, program, parameters, false).planAll();
}
