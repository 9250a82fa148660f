import { Unsupported } from '../errors.ts';
import type { InputBatch, InputSlot } from '../inputs.ts';
import type { Program } from '../ir/module.ts';
import type { NumberType } from '../ir/types.ts';
import { Collector } from './collector.ts';
import { type PlannedFunction, planFunction } from './control-flow.ts';
import { mark } from './marks.ts';
import { fromInteger, variable } from './moves.ts';
import { type Lane, Plan } from './plan.ts';
import { BatchResult } from './result.ts';
import { numberLanes } from './values.ts';
import { type Column, chunkInputs, workspace } from './workspace.ts';

export type { BatchResult } from './result.ts';

/** What the loops of one chunk may cost, in kernels. Each chunk that runs out halves it, down to the least. */
const loopBudget = { initial: 200_000, least: 5_000 } as const;

/** Where the bits of an input slot go. Poison goes to the marks. */
interface Load {
  readonly slot: number;
  readonly into: Lane;
}

/** A function as a list of kernel calls. */
export class BatchProgram {
  private readonly plan: Plan;
  private readonly loads: readonly Load[];
  private readonly planned: PlannedFunction;
  private readonly resultTypes: readonly NumberType[];
  private readonly outputs: readonly Column[];

  constructor(program: Program, slots: readonly InputSlot[]) {
    const plan = new Plan();
    const loads: Load[] = [];
    const slotOf = new Map(slots.map(({ role, owner, index }, slot) => [`${role} ${owner} ${index}`, slot]));
    const parameters = program.fn.parameters.map((parameter, position) =>
      numberLanes(parameter.type).map((type, index) => {
        const slot = slotOf.get(`argument ${position} ${index}`);
        if (slot === undefined || slots[slot].type.widthBits !== type.widthBits) {
          throw new Unsupported('a parameter that the inputs do not fit');
        }
        const into = variable(plan, type);
        loads.push({ slot, into });
        return fromInteger(plan, type, into);
      }),
    );
    if (loads.length !== slots.length) throw new Unsupported('an input that is no parameter');
    this.plan = plan;
    this.loads = loads;
    this.resultTypes = numberLanes(program.fn.resultType);
    this.planned = planFunction(plan, program, parameters);
    const { result, pathMarks } = this.planned;
    this.outputs = [plan.status, pathMarks, ...result.flatMap(({ words, marks }) => [...words, ...marks.columns])];
  }

  run(inputs: InputBatch): BatchResult {
    const { result, pathMarks } = this.planned;
    const collector = new Collector(inputs.count);
    const memory = workspace();
    let budget: number = loopBudget.initial;
    for (let first = 0; first < inputs.count; first += chunkInputs) {
      memory.beginChunk(Math.min(chunkInputs, inputs.count - first));
      if (first === 0) for (const [word, column] of this.plan.constants) memory.fill(column, word);
      this.load(inputs, first);
      if (!this.runChunk(budget)) budget = Math.max(loopBudget.least, budget / 2);
      for (const column of this.outputs) collector.take(column, first);
    }
    const lanes = result.map(({ words: [low, high], marks }, at) => ({
      type: this.resultTypes[at],
      low: collector.get(low),
      high: high === undefined ? undefined : collector.get(high),
      marks: collector.get(marks.columns[0]),
    }));
    return new BatchResult(collector.get(this.plan.status), collector.get(pathMarks), lanes);
  }

  private load(inputs: InputBatch, first: number): void {
    const memory = workspace();
    const { words, count } = memory;
    for (const { slot, into } of this.loads) {
      const source = inputs.columns[slot];
      const [low, high] = into.words;
      if (high === undefined) words.set(source.subarray(first, first + count), low >> 2);
      for (let input = 0; high !== undefined && input < count; input++) {
        words[(low >> 2) + input] = source[2 * (first + input)];
        words[(high >> 2) + input] = source[2 * (first + input) + 1];
      }
      // A batch marks poison with 1, as `mark` does.
      const poison = inputs.poison[slot];
      if (poison) words.set(poison.subarray(first, first + count), into.marks.columns[0] >> 2);
      else memory.fill(into.marks.columns[0], 0);
    }
  }

  /**
   * Always runs the earliest block that some input waits at, so that inputs which have parted meet again.
   * Once the budget is spent, inputs that jump back are given up, and the answer is false.
   */
  private runChunk(budget: number): boolean {
    const memory = workspace();
    const { active, status } = this.plan;
    const { blocks, pathMarks } = this.planned;
    memory.fill(status, 0);
    memory.fill(pathMarks, 0);
    memory.fill(active, -1);
    for (let place = 1; place < blocks.length; place++) memory.fill(blocks[place].waiting, 0);
    const reached = blocks.map(() => false);
    let spent = 0;
    let finished = true;
    for (let place = 0; ; ) {
      const { steps, successors } = blocks[place];
      for (const { run, columns, cost } of steps) {
        run(...columns);
        spent += cost;
      }
      for (const successor of successors) reached[successor] = true;
      let next = successors.reduce((earliest, successor) => Math.min(earliest, successor), place + 1);
      for (; next < blocks.length; reached[next++] = false) {
        if (!reached[next] || memory.isClear(blocks[next].waiting)) continue;
        if (next > place || spent <= budget) break;
        this.giveUp(blocks[next].waiting);
        finished = false;
      }
      if (next === blocks.length) return finished;
      place = next;
      memory.words.set(memory.view(blocks[place].waiting), active >> 2);
      memory.fill(blocks[place].waiting, 0);
      reached[place] = false;
    }
  }

  private giveUp(waiting: Column): void {
    const memory = workspace();
    const status = memory.view(this.plan.status);
    for (const [input, waits] of memory.view(waiting).entries()) status[input] |= waits & mark.gaveUp;
    memory.fill(waiting, 0);
  }
}

/** Undefined if the engine cannot run the function, so that the reference has to. */
export function compileBatch(program: Program, slots: readonly InputSlot[]): BatchProgram | undefined {
  if (program.fn.blocks.length === 0) return undefined;
  try {
    return new BatchProgram(program, slots);
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}
