import type { InputBatch } from '../../signature/inputs.ts';
import { mark } from '../marks.ts';
import type { Plan } from '../plan.ts';
import { leastChunkInputs, workspace } from '../workspace.ts';
import { MemoryImage } from './image.ts';
import { kernels } from './kernels.ts';
import type { PagedMemory } from './memory.ts';
import { region, useField, usesAt } from './regions.ts';
import { chunksOf, type Limits, longTrips, runInRounds, tripCode, type Unfinished } from './rounds.ts';

/** What the engine does for a chunk of these inputs, whatever its memory. */
interface ChunkSteps {
  load(inputs: Uint32Array): void;
  execute(): void;
  collect(inputs: Uint32Array): void;
}

/** With more inputs, their pages and columns no longer stay in the cache. */
const widestChunk = 256;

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
    const capacity = Math.min(plan.capacity, widestChunk, room - leastChunkInputs);
    const { words } = workspace();
    words[region.rowBytes >> 2] = 4 * (capacity + leastChunkInputs);
    for (let first = 0; first < batch.count; first += sliceInputs) {
      objects.given.bringIn(batch, first);
      objects.bringIn();
      const inputs = new Uint32Array(Math.min(sliceInputs, batch.count - first));
      for (let at = 0; at < inputs.length; at++) inputs[at] = first + at;
      words.fill(0, region.summaries >> 2, (region.summaries >> 2) + inputs.length);
      // An input that is run again uses all that it did before.
      for (let number = 0; number <= objects.all.length; number++)
        words.fill(0, usesAt(number) >> 2, (usesAt(number) + inputs.length * useField.sizeBytes) >> 2);
      const leftOut = this.leftOut(inputs.length);
      const run = (some: Uint32Array, tripLimit: number): Uint32Array => this.runChunk(some, first, tripLimit, leftOut);
      if (memory.loopCount > 0) this.unfinished.push(runInRounds(batch, inputs, { ...limits, capacity }, run));
      else for (const some of chunksOf(inputs, capacity)) run(some, 2 ** 30);
      this.image.addSlice(first, inputs.length);
    }
  }

  private runChunk(
    inputs: Uint32Array,
    first: number,
    tripLimit: number,
    leftOut: Uint8Array | undefined,
  ): Uint32Array {
    const { plan, memory, steps } = this;
    const { given } = memory.objects;
    const space = workspace();
    const { words } = space;
    steps.load(inputs);
    space.fill(plan.at(memory.trips), 0);
    space.fill(plan.at(memory.loopsEntered), 0);
    space.fill(plan.at(memory.tripLimit), tripLimit);
    words[region.poolTop >> 2] = region.pool;
    for (let lane = 0, to = region.rows >> 2; lane < inputs.length; lane++)
      words[to + lane] = 4 * (inputs[lane] - first);
    for (const { position, lane } of memory.parameters)
      for (const [word, source] of given.pointerColumns(position).entries())
        kernels.loadSource()(source, plan.at(lane.words[word]));
    const [status, active] = [space.view(plan.at(plan.status)), space.view(plan.at(plan.active))];
    for (let lane = 0; leftOut && lane < inputs.length; lane++) {
      if (leftOut[inputs[lane] - first] === 0) continue;
      status[lane] = mark.gaveUp;
      active[lane] = 0;
    }
    steps.execute();
    this.image.addPages(kernels.collectPages()(plan.at(plan.status), given.pageCount, first) as number);
    const trips = space.view(plan.at(memory.trips)).slice();
    this.noteEndings(status, trips);
    steps.collect(inputs);
    return trips;
  }

  /** By row. Only the reference knows a pointer into a variable, and a `noalias` one that shares its buffer. */
  private leftOut(count: number): Uint8Array | undefined {
    const { memory, batch } = this;
    const { given } = memory.objects;
    const { words } = workspace();
    const objectsOf = (owner: number | string): number => given.pointerColumns(owner)[1] >> 2;
    const exclusive = memory.exclusive.map(objectsOf);
    let rows: Uint8Array | undefined;
    for (const { slot, moved, inGlobals } of given.displaced) {
      const own = objectsOf(batch.slots[slot].owner);
      const others = (exclusive.includes(own) ? given.pointerOwners.map(objectsOf) : exclusive).filter(
        (other) => other !== own,
      );
      const shares = (row: number): boolean =>
        words[own + row] !== 0 && others.some((other) => words[other + row] === words[own + row]);
      for (const row of others.length > 0 ? [...inGlobals, ...moved.filter(shares)] : inGlobals) {
        rows ??= new Uint8Array(count);
        rows[row] = 1;
      }
    }
    return rows;
  }

  private noteEndings(status: Uint32Array, trips: Uint32Array): void {
    const { plan, memory } = this;
    const loops = workspace().view(plan.at(memory.loopsEntered));
    for (let lane = 0; lane < status.length; lane++) {
      const marks = status[lane];
      if ((marks & (mark.late | mark.ub)) === mark.late)
        trips[lane] = loops[lane] & ~memory.loopsRunLong ? tripCode.late : tripCode.longer;
      else if (trips[lane] > longTrips && marks & mark.ub) trips[lane] = tripCode.useless;
      else if (trips[lane] > longTrips && !(marks & mark.gaveUp)) memory.loopsRunLong |= loops[lane];
      status[lane] = marks & ~mark.late;
    }
  }
}
