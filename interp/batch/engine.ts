import { Unsupported } from '../base/errors.ts';
import { ControlFlow } from '../ir/cfg.ts';
import type { Program } from '../ir/module.ts';
import { reachedInstructions } from '../ir/reach.ts';
import type { NumberType } from '../ir/types.ts';
import { hasExceptionsJudged } from '../semantics/rounding-mode.ts';
import { footprintsOf } from '../signature/footprint.ts';
import type { InputBatch, InputSlot } from '../signature/inputs.ts';
import { roundsToNearest } from '../signature/rounding-slot.ts';
import { Cells, type Load } from './cells.ts';
import { Collector } from './collector.ts';
import { planFunction } from './control-flow.ts';
import { type Expressed, express } from './expressed.ts';
import { mark } from './marks.ts';
import { CellMemory } from './memory.ts';
import type { BatchShape, MemoryModel } from './memory-model.ts';
import { exported } from './moves.ts';
import { withPayloadsFollowed } from './nan-marks.ts';
import type { Initial } from './objects.ts';
import { GivenMemory } from './paged/given-memory.ts';
import type { MemoryImage } from './paged/image.ts';
import { PagedMemory } from './paged/memory.ts';
import { PagedRun } from './paged/run.ts';
import { type BatchLane, type Leaning, Plan, type PlanStep } from './plan.ts';
import { BatchResult, type MadeUse, type ResultLane, type StoredLane } from './result.ts';
import { type PlannedBlock, runBlocks, runSteps } from './schedule.ts';
import type { Vector } from './simd.ts';
import { threadIdsOf } from './thread-ids.ts';
import { type BatchLanes, numberLanes } from './values.ts';
import { type Chunk, type Column, workspace } from './workspace.ts';

export type { BatchResult } from './result.ts';

/** What the loops of one chunk may cost, in kernels. Each chunk that runs out halves it, down to the least. */
const loopBudget = { initial: 200_000, least: 5_000 } as const;

const kernelsPerStep = 4;

/** Cells are quicker where they will do, and only they say which places a program may write. */
type Model = 'cells' | 'pages';

function once<T>(make: () => T): () => T {
  let made: [T] | undefined;
  return () => {
    made ??= [make()];
    return made[0];
  };
}

/** A lane of the result or of visible memory, as `exported` gives it. */
interface Output {
  readonly type: NumberType;
  readonly bits: BatchLane;
}

function planParameters({ fn }: Program, { slots }: BatchShape, memory: MemoryModel, cells: Cells): BatchLanes[] {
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
      return cells.input(first + index, lane);
    });
  });
  const isParameter = ({ role, owner }: InputSlot): boolean =>
    role === 'argument' || (role === 'placement' && (typeof owner === 'number' || memory instanceof CellMemory));
  if (fitted !== slots.filter(isParameter).length) {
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
  /** Told of each block that is run, by its place in reverse postorder, with the mask of the chunk's inputs that enter it. */
  blockWatch: ((place: number, active: Uint32Array, chunk: Chunk) => void) | undefined;
  private chunk: Chunk = 0;
  private readonly plan: Plan;
  private readonly loads: readonly Load[];
  private readonly prologue: readonly PlanStep[];
  private readonly blocks: readonly PlannedBlock[];
  private readonly epilogue: readonly PlanStep[];
  private readonly result: readonly Output[];
  private readonly stored: (Output & { readonly place: string; readonly initial: Initial })[] = [];
  private readonly outputs: readonly Column[];
  private readonly paged: PagedMemory | undefined;
  private readonly pagedForm: () => BatchProgram | undefined;
  private readonly program: Program;
  private readonly leaningForms: readonly (() => BatchProgram | undefined)[];

  constructor(program: Program, shape: BatchShape, model: Model, leaning?: Leaning) {
    const plan = new Plan(leaning);
    this.plan = plan;
    this.program = program;
    const cells = new Cells(plan);
    this.paged = model === 'pages' ? new PagedMemory(plan, program.module, GivenMemory.of(shape)) : undefined;
    this.pagedForm = once(() => compileWith(program, shape, 'pages'));
    const memory = this.paged ?? new CellMemory(plan, program.module, shape, cells);
    const parameters = withPayloadsFollowed(plan, shape.slots, planParameters(program, shape, memory, cells));
    if (this.paged && plan.nanSources) throw new Unsupported('the payloads of NaNs in paged memory');
    const { blocks, result } = planFunction(plan, memory, program, parameters, threadIdsOf(shape.slots, cells));
    this.blocks = blocks;
    this.result = numberLanes(program.fn.resultType).map((type, at) => ({ type, bits: result[at] }));
    for (const { visibleAs, cells } of memory instanceof CellMemory ? memory.objects.values() : []) {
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
    this.loads = cells.loads;
    this.prologue = cells.prologue;
    const columns = [...this.result, ...this.stored].flatMap(({ bits }) => [...bits.words, ...bits.marks.columns]);
    this.outputs = [plan.status, plan.pathMarks, ...columns, ...plan.uses.columns];
    plan.layOut([this.prologue, ...blocks.map(({ steps }) => steps), this.epilogue], this.outputs);
    this.leaningForms =
      leaning || this.paged
        ? []
        : [...plan.openSigns].map((sign) => once(() => compileWith(program, shape, model, sign)));
  }

  /** Whether some operation has no formula, and so takes the inputs one at a time. */
  get isCostly(): boolean {
    return this.plan.lacksFormula;
  }

  /** The program as expressions of its slots' bits. Undefined unless it is one block of formulas, without memory. */
  expressedIn(slots: readonly Vector[]): Expressed | undefined {
    const { plan, blocks, loads, prologue, epilogue, stored, result } = this;
    if (this.paged || blocks.length > 1 || stored.length > 0 || plan.uses.all.size > 0) return undefined;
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
    const image = this.paged
      ? this.runPaged(this.paged, inputs, collector, maxSteps, expectedSteps)
      : this.runCells(inputs, collector, maxSteps, expectedSteps);
    const take = (column: Column): Uint32Array => collector.get(plan.at(column));
    const collected = ({ type, bits: { words, marks } }: Output): ResultLane => ({
      type,
      low: take(words[0]),
      high: words.length > 1 ? take(words[1]) : undefined,
      marks: take(marks.columns[0]),
    });
    const stored = new Map<string, StoredLane>();
    for (const output of this.stored) {
      stored.set(output.place, { final: collected(output), initial: () => initialLane(output.initial, inputs) });
    }
    const lanes = this.result.map(collected);
    const result = new BatchResult(take(plan.status), take(plan.pathMarks), lanes, stored, this.usesIn(take));
    result.image = image;
    if (!image) result.asPaged = once(() => this.pagedForm()?.run(inputs, maxSteps, expectedSteps));
    if (this.leaningForms.length > 0) result.otherBehaviours = () => this.runLeaning(inputs, maxSteps, expectedSteps);
    return result;
  }

  private *runLeaning(inputs: InputBatch, maxSteps: number, expectedSteps: number): Generator<BatchResult> {
    for (const form of this.leaningForms) {
      const result = form()?.run(inputs, maxSteps, expectedSteps);
      if (result) yield result;
    }
  }

  private runCells(inputs: InputBatch, collector: Collector, maxSteps: number, expectedSteps: number): undefined {
    const { plan } = this;
    let budget = Math.min(loopBudget.initial, Math.max(loopBudget.least, kernelsPerStep * maxSteps));
    budget = Math.max(budget, kernelsPerStep * Math.min(4 * expectedSteps, 2 * maxSteps));
    this.loadConstants(inputs);
    for (let first = 0; first < inputs.count; first += plan.capacity) {
      workspace().beginChunk(Math.min(plan.capacity, inputs.count - first));
      this.load(inputs, first);
      this.execute(budget);
      if (plan.budget.ranOut) budget = Math.max(loopBudget.least, budget / 2);
      for (const column of this.outputs) collector.take(plan.at(column), first);
    }
  }

  private runPaged(
    memory: PagedMemory,
    inputs: InputBatch,
    collector: Collector,
    maxSteps: number,
    expectedSteps: number,
  ): MemoryImage {
    const { plan } = this;
    this.loadConstants(inputs);
    const run = new PagedRun(plan, memory, inputs, {
      load: (chunk) => {
        workspace().beginChunk(chunk.length);
        this.load(inputs, chunk);
      },
      execute: () => this.execute(Number.POSITIVE_INFINITY),
      collect: (chunk) => {
        for (const column of this.outputs) collector.take(plan.at(column), chunk);
      },
    });
    run.runAll({ maxSteps, expectedSteps });
    for (const { dropped, endless } of run.unfinished) {
      collector.put(plan.at(plan.status), dropped, mark.gaveUp | mark.late);
      collector.put(plan.at(plan.status), endless, mark.gaveUp);
    }
    run.image.promisedAlignment = (position): number => {
      const analysis = footprintsOf(this.program);
      const footprint = analysis.parameters.get(position);
      return footprint ? analysis.promiseFor(footprint).alignBytes : 1;
    };
    return run.image;
  }

  private execute(budget: number): void {
    const { plan } = this;
    plan.budget.left = budget;
    plan.budget.ranOut = false;
    runSteps(plan, this.prologue);
    runBlocks(
      plan,
      this.blocks,
      this.blockWatch && ((place) => this.blockWatch?.(place, workspace().view(plan.at(plan.active)), this.chunk)),
    );
    runSteps(plan, this.epilogue);
  }

  private usesIn(take: (column: Column) => Uint32Array): MadeUse[] {
    const { uses, status } = this.plan;
    const stopped = take(status);
    const isMadeByAll = (column: Uint32Array): boolean => {
      let input = 0;
      while (input < column.length && (column[input] !== 0 || stopped[input] & (mark.ub | mark.gaveUp))) input++;
      return input === column.length;
    };
    const always = new Set(uses.columns.filter((column) => isMadeByAll(take(column))));
    const made = [...uses.all.values()].map(
      (use): MadeUse => ({ ...use, made: take(use.made), isAlways: always.has(use.made) }),
    );
    return [
      ...made,
      ...uses.declared.map((use) => ({ ...use, made: new Uint32Array(stopped.length), isAlways: true })),
    ];
  }

  private loadConstants({ count }: InputBatch): void {
    const { plan } = this;
    workspace().beginChunk(Math.min(plan.capacity, count));
    for (const [word, column] of plan.constants) workspace().fill(plan.at(column), word);
  }

  private load(inputs: InputBatch, chunk: Chunk): void {
    const memory = workspace();
    const { plan } = this;
    this.chunk = chunk;
    memory.fill(plan.at(plan.status), 0);
    memory.fill(plan.at(plan.pathMarks), 0);
    memory.setMask(plan.at(plan.active), -1);
    for (const made of plan.uses.columns) memory.fill(plan.at(made), 0);
    for (const { slot, into } of this.loads) {
      const { words, marks } = into;
      for (let word = 0; word < words.length; word++)
        memory.put(plan.at(words[word]), inputs.columns[slot], chunk, words.length, word);
      // A batch marks poison with 1, as `mark` does.
      const poison = inputs.poison[slot];
      if (poison) memory.put(plan.at(marks.columns[0]), poison, chunk);
      else memory.fill(plan.at(marks.columns[0]), 0);
    }
    // Only the reference knows poison in what is no argument. Cells do not follow pointers that overlap or are null.
    for (let slot = 0; slot < inputs.slots.length; slot++) {
      const { role } = inputs.slots[slot];
      if (role === 'placement' && !this.paged) this.leaveOut(inputs.columns[slot], chunk);
      const poison = inputs.poison[slot];
      if (poison && role !== 'argument') this.leaveOut(poison, chunk);
    }
  }

  private leaveOut(where: Uint8Array | Uint32Array, chunk: Chunk): void {
    const { words, count } = workspace();
    const [status, active] = [this.plan.at(this.plan.status) >> 2, this.plan.at(this.plan.active) >> 2];
    for (let at = 0; at < count; at++) {
      if (where[typeof chunk === 'number' ? chunk + at : chunk[at]] === 0) continue;
      words[status + at] = mark.gaveUp;
      words[active + at] = 0;
    }
  }
}

function compileWith(program: Program, shape: BatchShape, model: Model, leaning?: Leaning): BatchProgram | undefined {
  if (program.fn.blocks.length === 0 || !roundsToNearest(program, shape.slots) || hasExceptionsJudged(program))
    return undefined;
  try {
    return new BatchProgram(program, shape, model, leaning);
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}

/** For a caller that needs `BatchResult.stored`. */
export const compileWithCells = (program: Program, shape: BatchShape): BatchProgram | undefined =>
  compileWith(program, shape, 'cells');

/** Undefined if the engine cannot run the function, so that the reference has to. */
export function compileBatch(program: Program, shape: BatchShape): BatchProgram | undefined {
  const { fn } = program;
  const loopsOverObjects = shape.objects.length > 0 && fn.blocks.length > 1 && new ControlFlow(fn).hasLoop;
  if (loopsOverObjects) return compileWith(program, shape, 'pages') ?? compileWithCells(program, shape);
  const hasPointers = (): boolean =>
    reachedInstructions(program).some(({ operands }) => operands.some(({ type }) => type.kind === 'pointer'));
  return compileWithCells(program, shape) ?? (hasPointers() ? compileWith(program, shape, 'pages') : undefined);
}
