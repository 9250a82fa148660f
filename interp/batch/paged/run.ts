import type { InputBatch } from '../../signature/inputs.ts';
import { placement } from '../../signature/placement.ts';
import { mark } from '../marks.ts';
import type { Plan } from '../plan.ts';
import { leastChunkInputs, workspace } from '../workspace.ts';
import { MemoryImage } from './image.ts';
import type { PagedMemory } from './memory.ts';
import { pageField, region, useField, usesAt } from './regions.ts';
import { chunksOf, isTooLongForUb, type Limits, runInRounds, tripCode, type Unfinished } from './rounds.ts';

/** What the engine does for a chunk of these inputs, whatever its memory. */
interface ChunkSteps {
  load(inputs: Uint32Array): void;
  execute(): void;
  collect(inputs: Uint32Array): void;
}

/** One run of a program with paged memory on a batch. */
export class PagedRun {
  readonly image: MemoryImage;
  readonly unfinished: Unfinished[] = [];
  private readonly plan: Plan;
  private readonly memory: PagedMemory;
  private readonly batch: InputBatch;
  private readonly steps: ChunkSteps;

  constructor(plan: Plan, memory: PagedMemory, batch: InputBatch, steps: ChunkSteps) {
    this.plan = plan;
    this.memory = memory;
    this.batch = batch;
    this.steps = steps;
    this.image = new MemoryImage(memory.objects.given, memory.objects.all, batch);
  }

  runAll(limits: Omit<Limits, 'capacity'>): void {
    const { plan, memory, batch } = this;
    const { objects } = memory;
    const { sliceInputs } = objects.given;
    const room = Math.floor((region.pool - region.table) / (4 * Math.max(1, objects.pageCount)));
    const capacity = Math.min(plan.capacity, room - leastChunkInputs);
    workspace().words[region.rowBytes >> 2] = 4 * (capacity + leastChunkInputs);
    for (let first = 0; first < batch.count; first += sliceInputs) {
      objects.given.bringIn(batch, first);
      objects.bringIn();
      const inputs = new Uint32Array(Math.min(sliceInputs, batch.count - first));
      for (let at = 0; at < inputs.length; at++) inputs[at] = first + at;
      const run = (some: Uint32Array, tripLimit: number): Uint32Array => this.runChunk(some, first, tripLimit);
      if (memory.hasLoops) this.unfinished.push(runInRounds(batch, inputs, { ...limits, capacity }, run));
      else for (const some of chunksOf(inputs, capacity)) run(some, 2 ** 30);
    }
  }

  private runChunk(inputs: Uint32Array, first: number, tripLimit: number): Uint32Array {
    const { plan, memory, steps, image } = this;
    const space = workspace();
    const { words } = space;
    steps.load(inputs);
    space.fill(plan.at(memory.trips), 0);
    space.fill(plan.at(memory.tripLimit), tripLimit);
    words[region.poolTop >> 2] = region.pool;
    for (let number = 0; number <= memory.objects.all.length; number++)
      words.fill(0, usesAt(number) >> 2, (usesAt(number) + inputs.length * useField.sizeBytes) >> 2);
    for (let lane = 0; lane < inputs.length; lane++) words[(region.rows >> 2) + lane] = 4 * (inputs[lane] - first);
    this.loadPointers(inputs, first);
    steps.execute();
    const status = space.view(plan.at(plan.status));
    for (let page = region.pool; page < words[region.poolTop >> 2]; page += pageField.sizeBytes) {
      words[words[(page + pageField.entry) >> 2] >> 2] = 0;
      const lane = words[(page + pageField.lane) >> 2];
      if (words[(page + pageField.isWritten) >> 2] && !(status[lane] & (mark.ub | mark.gaveUp)))
        image.addPage(inputs[lane], page);
    }
    image.addUses(inputs);
    const trips = space.view(plan.at(memory.trips)).slice();
    for (let lane = 0; lane < inputs.length; lane++) {
      if (status[lane] & mark.ub && isTooLongForUb(trips[lane])) trips[lane] = tripCode.useless;
      else if ((status[lane] & (mark.late | mark.ub)) === mark.late) trips[lane] = tripCode.late;
      status[lane] &= ~mark.late;
    }
    steps.collect(inputs);
    return trips;
  }

  /** Only the reference knows a pointer into a variable, and a `noalias` one that shares its buffer. */
  private loadPointers(inputs: Uint32Array, first: number): void {
    const { plan, memory, batch } = this;
    const { given } = memory.objects;
    const { words } = workspace();
    const sourcesOf = (owner: number | string): number[] =>
      given.pointerColumns(owner).map((address) => (address >> 2) - first);
    for (const { position, lane } of memory.parameters) {
      for (const [word, from] of sourcesOf(position).entries()) {
        const to = plan.at(lane.words[word]) >> 2;
        for (let at = 0; at < inputs.length; at++) words[to + at] = words[from + inputs[at]];
      }
    }
    const [status, active] = [plan.at(plan.status) >> 2, plan.at(plan.active) >> 2];
    const leaveOut = (at: number): void => {
      words[status + at] = mark.gaveUp;
      words[active + at] = 0;
    };
    const exclusive = memory.exclusive.map((position) => sourcesOf(position)[1]);
    for (const [slot, { role, owner }] of batch.slots.entries()) {
      if (role !== 'placement') continue;
      const [values, own] = [batch.columns[slot], sourcesOf(owner)[1]];
      const others = exclusive.includes(own) ? given.pointerOwners.map((whose) => sourcesOf(whose)[1]) : exclusive;
      for (let at = 0; at < inputs.length; at++) {
        const input = inputs[at];
        if (values[input] === 0 || words[own + input] === 0) continue;
        const shares = others.some((other) => other !== own && words[other + input] === words[own + input]);
        if (shares || placement.globalOf(BigInt(values[input])) >= 0) leaveOut(at);
      }
    }
  }
}
