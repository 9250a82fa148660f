import { Unsupported } from '../../interp/base/errors.ts';
import { type Atomic, accessedBy, atomicOf, operationOf } from '../../interp/ir/atomics.ts';
import { ControlFlow } from '../../interp/ir/cfg.ts';
import { type Call, calleeName, type Instruction, type Labelled } from '../../interp/ir/instructions.ts';
import { layoutOf } from '../../interp/ir/layout.ts';
import type { Block, IrFunction, Module, Parameter, Program } from '../../interp/ir/module.ts';
import { elementBits, i1, isNumber, laneCount, laneTypes, locateMember } from '../../interp/ir/types.ts';
import { constantLanes, poison, type Value } from '../../interp/ir/values.ts';
import type { InputSlot } from '../../interp/signature/inputs.ts';
import { Graph, unknown } from './graph.ts';
import { numberOfBits } from './numbers.ts';
import { asNode, type TracedLane, TracedMemory } from './traced-memory.ts';
import { choose, traceOperation } from './traced-operations.ts';

type TracedLanes = readonly TracedLane[];
type Locals = Map<string, TracedLanes>;

/** Lanes computed in one program, after which the trace stops. */
const laneBudget = 4000;
const callDepthLimit = 8;
/** A loop of unknown length is traced this many times: only the second pass has a running total to add to. */
const loopPasses = 2;

/**
 * Runs a program on symbols. It takes both sides of a branch that it cannot decide, and follows calls.
 * The result is a guess at how values flow, which only has to be right often.
 */
class GraphTracer {
  private readonly graph: Graph;
  private readonly slots: readonly InputSlot[];
  private readonly module: Module;
  private readonly memory: TracedMemory;
  private budget = laneBudget;
  private depth = 0;

  constructor(graph: Graph, slots: readonly InputSlot[], module: Module) {
    this.graph = graph;
    this.slots = slots;
    this.module = module;
    this.memory = new TracedMemory(graph, slots, layoutOf(module));
  }

  /** A later program may have given the parameter another type of the same size. */
  argument({ type }: Parameter, position: number): TracedLanes {
    if (type.kind === 'pointer') return [this.memory.start(position)];
    const given: TracedLane[] = [];
    this.slots.forEach(({ role, owner, index }, slot) => {
      if (role === 'argument' && owner === position) given[index] = this.graph.slot(slot);
    });
    const givenBits = asNode(given[0]).type.widthBits;
    const isRegrouped = elementBits(type) > 0 && elementBits(type) !== givenBits;
    return laneTypes(type).map((laneType, lane) => {
      if (!isNumber(laneType)) return unknown;
      if (!isRegrouped) return this.graph.bitcast(asNode(given[lane]), laneType);
      const start = lane * laneType.widthBits;
      return this.graph.bitcast(asNode(given[Math.floor(start / givenBits)]), laneType, start % givenBits);
    });
  }

  run(fn: IrFunction, args: readonly TracedLanes[]): TracedLanes {
    const locals: Locals = new Map();
    for (const [position, { name }] of fn.parameters.entries()) locals.set(name, args[position] ?? []);
    if (fn.blocks.length === 1) return this.runBlock(fn.blocks[0], locals) ?? [];
    const { order, rank, indexOf } = new ControlFlow(fn);
    /** The blocks waiting to run, by rank, with the values of their phis. */
    const waiting = new Map<number, Locals>([[0, new Map()]]);
    const passes = order.map(() => 0);
    let result: TracedLanes | undefined;
    for (let place = 0; place < order.length && this.budget > 0; place++) {
      const phis = waiting.get(place);
      if (!phis) continue;
      waiting.delete(place);
      passes[place]++;
      for (const [name, lanes] of phis) locals.set(name, lanes);
      const block = fn.blocks[order[place]];
      const returned = this.runBlock(block, locals);
      if (returned) result = this.merge(returned, result);
      const targets = this.successors(block, locals).map((label) => rank[indexOf.get(label) ?? 0]);
      const hasWayOut = waiting.size > 0 || result !== undefined || targets.some((target) => target > place);
      const from = place;
      for (const target of targets) {
        if (target <= from && passes[target] >= loopPasses && hasWayOut) continue;
        waiting.set(target, this.arrive(fn.blocks[order[target]], block.label, locals, waiting.get(target)));
        place = Math.min(place, target - 1);
      }
    }
    return result ?? [];
  }

  private merge(lanes: TracedLanes, earlier: TracedLanes | undefined): TracedLanes {
    return earlier ? lanes.map((lane, index) => choose(this.graph, lane, earlier[index])) : lanes;
  }

  private arrive(block: Block, from: string, locals: Locals, phis: Locals = new Map()): Locals {
    for (const phi of block.instructions) {
      if (phi.op !== 'phi') break;
      const name = phi.name ?? '';
      phis.set(name, this.merge(this.lanesOf(phi.operands[phi.labels.indexOf(from)], locals), phis.get(name)));
    }
    return phis;
  }

  private successors({ instructions }: Block, locals: Locals): readonly string[] {
    const last = instructions[instructions.length - 1];
    if (last.op !== 'br' && last.op !== 'switch') return [];
    const { operands, labels }: Labelled = last;
    const condition = last.op === 'br' && operands[0] ? asNode(this.lanesOf(operands[0], locals)[0]) : unknown;
    return condition !== unknown && condition.kind === 'constant' ? [labels[condition.value === 0 ? 1 : 0]] : labels;
  }

  /** Gives what the block returns, if it does. */
  private runBlock({ instructions }: Block, locals: Locals): TracedLanes | undefined {
    for (const instruction of instructions) {
      const { op, name, operands, type } = instruction;
      if (op === 'ret') return operands.length > 0 ? this.lanesOf(operands[0], locals) : [];
      this.budget -= Math.max(1, laneCount(type));
      if (this.budget <= 0) break;
      if (op === 'phi' || op === 'br' || op === 'switch') continue;
      const lanes = this.evaluate(instruction, locals);
      if (name !== undefined) locals.set(name, lanes);
    }
    return undefined;
  }

  private evaluate(instruction: Instruction, locals: Locals): TracedLanes {
    const operands = instruction.operands.map((operand) => this.lanesOf(operand, locals));
    const [first, second] = operands;
    switch (instruction.op) {
      case 'alloca':
        return [{ allocation: new Map(), offset: 0 }];
      case 'load':
        return this.memory.load(first[0] ?? unknown, instruction.type);
      case 'store':
        if (first.length > 0) this.memory.store(second[0] ?? unknown, instruction.operands[0].type, first);
        return [];
      case 'getelementptr': {
        const indices = operands.slice(1).map((index) => asNode(index[0]));
        return [this.memory.element(first[0] ?? unknown, instruction.indexed, indices)];
      }
      case 'extractvalue':
      case 'insertvalue': {
        const start = locateMember(instruction.operands[0].type, instruction.indices)?.firstLane ?? 0;
        const length = laneCount(instruction.type);
        if (!second) return first.slice(start, start + length);
        return Array.from({ length }, (_, lane) => second[lane - start] ?? first[lane] ?? unknown);
      }
      case 'call':
        return this.call(instruction, operands);
      case 'phi':
      case 'br':
      case 'switch':
      case 'ret':
      case 'unreachable':
        return [];
      default:
        return traceOperation(this.graph, instruction, operands);
    }
  }

  private call(instruction: Call, args: readonly TracedLanes[]): TracedLanes {
    const atomic = atomicOf(instruction);
    if (atomic) return atomic.op === 'fence' ? [] : this.atomic(instruction, atomic, args);
    const callee = this.module.functions.get(calleeName(instruction) ?? '');
    if (!callee || callee.blocks.length === 0 || this.depth >= callDepthLimit) return [];
    this.depth++;
    const result = this.run(callee, args);
    this.depth--;
    return result;
  }

  private atomic(
    call: Call,
    { op, update }: Atomic,
    [[address = unknown], ...values]: readonly TracedLanes[],
  ): TracedLanes {
    const type = accessedBy(call);
    const old = this.memory.load(address, type);
    const operation = op === 'cmpxchg' ? 'icmp' : update && operationOf(update);
    const operands = [poison(type), poison(type)];
    const result = operation
      ? traceOperation(
          this.graph,
          { ...call, op: operation, operands, ...(op === 'cmpxchg' ? { type: i1, predicate: 'eq' } : { type }) },
          [old, values[0]],
        )
      : [];
    if (op !== 'load')
      this.memory.store(address, type, update && update !== 'xchg' ? result : values[values.length - 1]);
    return op === 'cmpxchg' ? [old[0] ?? unknown, ...result] : old;
  }

  private lanesOf(value: Value, locals: Locals): TracedLanes {
    switch (value.kind) {
      case 'local':
        return locals.get(value.name) ?? [];
      case 'bits':
        return [this.graph.constant(value.type, numberOfBits(value.type, value.bits))];
      case 'expression':
        return this.evaluate(value.instruction, locals);
      case 'global':
        return [
          this.memory.start(value.name, (start) => {
            const initializer = this.module.globals.get(value.name)?.initializer;
            const lanes = initializer ? this.lanesOf(initializer, locals) : [];
            if (initializer && lanes.length > 0) this.memory.store(start, initializer.type, lanes);
          }),
        ];
      case 'undef':
      case 'poison':
      case 'verbatim':
        return [];
      default:
        if (value.type.kind === 'pointer' || laneCount(value.type) > this.budget) return [];
        return constantLanes(value).map((lane) =>
          lane === value ? unknown : (this.lanesOf(lane, locals)[0] ?? unknown),
        );
    }
  }
}

/** How the programs' values come from the slots. */
export function tracePrograms(programs: readonly Program[], slots: readonly InputSlot[]): Graph {
  const graph = new Graph(slots);
  for (const { module, fn } of programs) {
    if (fn.blocks.length === 0) continue;
    const tracer = new GraphTracer(graph, slots, module);
    try {
      tracer.run(
        fn,
        fn.parameters.map((parameter, position) => tracer.argument(parameter, position)),
      );
    } catch (error) {
      // A type without a layout ends the trace. What came before it is still of use.
      if (!(error instanceof Unsupported)) throw error;
    }
  }
  return graph;
}
