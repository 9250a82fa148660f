import { Unsupported } from '../base/errors.ts';
import type { Program } from '../ir/module.ts';
import type { NumberType } from '../ir/types.ts';
import type { InputBatch } from '../signature/inputs.ts';
import type { Load } from './cells.ts';
import { Collector } from './collector.ts';
import { planFunction } from './control-flow.ts';
import { type Expressed, express } from './expressed.ts';
import { mark } from './marks.ts';
import { BatchMemory, type BatchShape } from './memory.ts';
import { exported } from './moves.ts';
import { withPayloadsFollowed } from './nan-marks.ts';
import type { Initial } from './objects.ts';
import { type BatchLane, Plan, type PlanStep } from './plan.ts';
import { BatchResult, type MadeUse, type ResultLane, type StoredLane } from './result.ts';
import { type PlannedBlock, runBlocks, runSteps } from './schedule.ts';
import type { Vector } from './simd.ts';
import { type BatchLanes, numberLanes } from './values.ts';
import { type Column, chunkInputs, workspace } from './workspace.ts';

export type { BatchResult } from './result.ts';

/** What the loops of one chunk may cost, in kernels. Each chunk that runs out halves it, down to the least. */
const loopBudget = { initial: 200_000, least: 5_000 } as const;

const kernelsPerStep = 4;

/** A lane of the result or of visible memory, as `exported` gives it. */
interface Output {
  readonly type: NumberType;
  readonly bits: BatchLane;
}

function planParameters({ fn }: Program, { slots }: BatchShape, memory: BatchMemory): BatchLanes[] {
  let fitted = 0;
  const parameters = fn.parameters.map(({ type }, position): BatchLanes => {
    if (type.kind === 'pointer') {
      fitted++;
      return [memory.parameter(position)];
    }
    const first = slots.findIndex(({ role, owner }) => role === 'argument' && owner === position);
    return numberLanes(type).map((lane, index) => {
      const slot = first < 0 ? undefined : slots[first + index];
      if (slot?.role !== 'argument' || slot.owner !== position || slot.type.widthBits !== lane.widthBits) {
        throw new Unsupported('a parameter that the inputs do not fit');
      }
      fitted++;
      return memory.cells.input(first + index, lane);
    });
  });
  if (fitted !== slots.filter(({ role }) => role === 'argument' || role === 'placement').length) {
    throw new Unsupported('an input that is no parameter');
  }
  return parameters;
}

function initialLane({ type, slot, bits }: Initial, { columns, count }: InputBatch): ResultLane {
  const marks = new Uint32Array(count);
  const words = slot === undefined ? marks.map(() => Number(bits)) : columns[slot];
  if (type.widthBits <= 32) return { type, low: words, high: undefined, marks };
  return { type, low: marks.map((_, at) => words[2 * at]), high: marks.map((_, at) => words[2 * at + 1]), marks };
}

/** A function as a list of kernel calls. */
export class BatchProgram {
  private readonly plan = new Plan();
  private readonly loads: readonly Load[];
  private readonly prologue: readonly PlanStep[];
  private readonly blocks: readonly PlannedBlock[];
  private readonly epilogue: readonly PlanStep[];
  private readonly result: readonly Output[];
  private readonly stored: (Output & { readonly place: string; readonly initial: Initial })[] = [];
  private readonly outputs: readonly Column[];

  constructor(program: Program, shape: BatchShape) {
    const { plan } = this;
    const memory = new BatchMemory(plan, program.module, shape);
    const parameters = withPayloadsFollowed(plan, shape.slots, planParameters(program, shape, memory));
    const { blocks, result } = planFunction(plan, memory, program, parameters);
    this.blocks = blocks;
    this.result = numberLanes(program.fn.resultType).map((type, at) => ({ type, bits: result[at] }));
    for (const { visibleAs, cells } of memory.objects.values()) {
      for (const { written, offsetBytes, lane, initial } of visibleAs ? new Set(cells.values()) : []) {
        if (!written || !initial) continue;
        this.stored.push({
          place: `${visibleAs} ${offsetBytes}`,
          initial,
          type: lane.type,
          bits: exported(plan, lane),
        });
      }
    }
    this.epilogue = plan.takeSteps();
    this.loads = memory.cells.loads;
    this.prologue = memory.cells.prologue;
    const columns = [...this.result, ...this.stored].flatMap(({ bits }) => [...bits.words, ...bits.marks.columns]);
    this.outputs = [plan.status, plan.pathMarks, ...columns, ...[...plan.uses.all.values()].map(({ made }) => made)];
  }

  /** Whether some operation has no formula, and so takes the inputs one at a time. */
  get isCostly(): boolean {
    return this.plan.lacksFormula;
  }

  /** The program as expressions of its slots' bits. Undefined unless it is one block of formulas, without memory. */
  expressedIn(slots: readonly Vector[]): Expressed | undefined {
    const { plan, blocks, loads, prologue, epilogue, stored, result } = this;
    if (blocks.length > 1 || stored.length > 0 || plan.uses.all.size > 0) return undefined;
    const given = loads.map(({ slot, into }) => [into.words[0], slots[slot]] as const);
    const lanes = result.map(({ bits }) => bits.exportOf);
    if (!lanes.every((lane) => lane !== undefined)) return undefined;
    return express(plan, new Map(given), [...prologue, ...blocks[0].steps, ...epilogue], lanes);
  }

  /**
   * Loops are given up at about `maxSteps` of the reference's steps, if that is sooner than they would be anyway.
   * Inputs like one that is known to take `expectedSteps` are given several times that.
   */
  run(inputs: InputBatch, maxSteps = Number.POSITIVE_INFINITY, expectedSteps = 0): BatchResult {
    const { plan } = this;
    const collector = new Collector(inputs.count);
    const memory = workspace();
    let budget = Math.min(loopBudget.initial, Math.max(loopBudget.least, kernelsPerStep * maxSteps));
    budget = Math.max(budget, kernelsPerStep * Math.min(4 * expectedSteps, 2 * maxSteps));
    for (let first = 0; first < inputs.count; first += chunkInputs) {
      memory.beginChunk(Math.min(chunkInputs, inputs.count - first));
      if (first === 0) for (const [word, column] of plan.constants) memory.fill(column, word);
      this.load(inputs, first);
      plan.budget.left = budget;
      plan.budget.ranOut = false;
      runSteps(plan, this.prologue);
      runBlocks(plan, this.blocks);
      runSteps(plan, this.epilogue);
      if (plan.budget.ranOut) budget = Math.max(loopBudget.least, budget / 2);
      for (const column of this.outputs) collector.take(column, first);
    }
    const collected = ({ type, bits: { words, marks } }: Output): ResultLane => ({
      type,
      low: collector.get(words[0]),
      high: words.length > 1 ? collector.get(words[1]) : undefined,
      marks: collector.get(marks.columns[0]),
    });
    const stored = new Map<string, StoredLane>();
    for (const output of this.stored) {
      stored.set(output.place, { final: collected(output), initial: () => initialLane(output.initial, inputs) });
    }
    return new BatchResult(
      collector.get(plan.status),
      collector.get(plan.pathMarks),
      this.result.map(collected),
      stored,
      this.usesIn(collector),
    );
  }

  private usesIn(collector: Collector): MadeUse[] {
    const { uses, status } = this.plan;
    const stopped = collector.get(status);
    const made = [...uses.all.values()].map((use): MadeUse => {
      const column = collector.get(use.made);
      let input = 0;
      while (input < column.length && (column[input] !== 0 || stopped[input] & (mark.ub | mark.gaveUp))) input++;
      return { ...use, made: column, isAlways: input === column.length };
    });
    return [
      ...made,
      ...uses.declared.map((use) => ({ ...use, made: new Uint32Array(stopped.length), isAlways: true })),
    ];
  }

  private load(inputs: InputBatch, first: number): void {
    const memory = workspace();
    const { words, count } = memory;
    const { status, pathMarks, active } = this.plan;
    memory.fill(status, 0);
    memory.fill(pathMarks, 0);
    memory.fill(active, -1);
    for (const { made } of this.plan.uses.all.values()) memory.fill(made, 0);
    for (const { slot, into } of this.loads) {
      const source = inputs.columns[slot];
      const [low, high] = into.words;
      if (high === undefined) memory.put(low, source, first);
      for (let input = 0; high !== undefined && input < count; input++) {
        words[(low >> 2) + input] = source[2 * (first + input)];
        words[(high >> 2) + input] = source[2 * (first + input) + 1];
      }
      // A batch marks poison with 1, as `mark` does.
      const poison = inputs.poison[slot];
      if (poison) memory.put(into.marks.columns[0], poison, first);
      else memory.fill(into.marks.columns[0], 0);
    }
    // Only the reference knows pointers that overlap or are null, and poison in what is no argument.
    for (let slot = 0; slot < inputs.slots.length; slot++) {
      const { role } = inputs.slots[slot];
      if (role === 'placement') this.leaveOut(inputs.columns[slot], first);
      const poison = inputs.poison[slot];
      if (poison && role !== 'argument') this.leaveOut(poison, first);
    }
  }

  private leaveOut(where: Uint8Array | Uint32Array, first: number): void {
    const { words, count } = workspace();
    for (let input = 0; input < count; input++) {
      if (where[first + input] === 0) continue;
      words[(this.plan.status >> 2) + input] = mark.gaveUp;
      words[(this.plan.active >> 2) + input] = 0;
    }
  }
}

/** Undefined if the engine cannot run the function, so that the reference has to. */
export function compileBatch(program: Program, shape: BatchShape): BatchProgram | undefined {
  if (program.fn.blocks.length === 0) return undefined;
  try {
    return new BatchProgram(program, shape);
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}
