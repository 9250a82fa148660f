import type { Random } from 'fast-check';
import type { Program } from '../../interp/ir/module.ts';
import { InputBatch, type InputSlot, inputKind, type Path } from '../../interp/signature/inputs.ts';
import { hasArrays, type InputShape } from '../../interp/signature/shape.ts';
import { aimedInputs } from './aim.ts';
import { everyCombination } from './enumerate.ts';
import { FastRandom } from './fast-random.ts';
import { costOf, follow, nearShortPaths, type PathBudget, pathBatches } from './path-inputs.ts';
import { probeBatches } from './probes.ts';
import { factsOf } from './program-facts.ts';
import { Sampler } from './sampler.ts';
import { groupByOwner, ofKind, packSections, type Section } from './sections.ts';

interface SearchOptions {
  readonly random: Random;
  /** How many inputs to sample. Sweeps and poison come on top. */
  readonly count: number;
  /** Whether to try poison in the slots that may hold it, and the slots' probes. */
  readonly poison: boolean;
  /** How many times to try all values of one 16-bit slot with the others fixed. */
  readonly sweeps: number;
  /** Every input is tried if the slots have no more bits than this. */
  readonly exhaustiveBits: number;
  /** Stands in for the batches that hold every input, as it leaves out only those that need no look. */
  readonly enumeration?: () => Iterable<InputBatch>;
  /** A shape that has paths, and what the inputs along them may take. They come on top too. */
  readonly along?: { readonly shape: InputShape; readonly budget: PathBudget };
}

interface InputSearch {
  /** Whether the batches hold every input that has no poison. */
  readonly exhaustive: boolean;
  /** Made as they are asked for, and the same on each pass over them. */
  readonly batches: Iterable<InputBatch>;
  /** Further samples, for when too few of those inputs test something. */
  readonly reserve: Iterable<InputBatch>;
}

const sampleBatchSize = 4096;
const largeBatchSize = 65536;
/** With more slots, a large batch would take over 16 MiB. */
const slotsOfLargeBatch = 64;
/** Where even the plainest path through arrays is long, the sample shrinks, down to what a pass needs with room to spare. */
const longPaths = { stepsEach: 2048, leastInputs: 384, sweptSteps: 768 } as const;
const reserveSamples = { count: 16, leastInputs: 512 } as const;

/** The inputs on which to compare `programs`: the old one, then its later forms. */
export function searchInputs(
  programs: readonly Program[],
  slots: readonly InputSlot[],
  options: SearchOptions,
): InputSearch {
  const seed = options.random.nextInt(-(2 ** 31), 2 ** 31 - 1);
  const everything = everyCombination(slots, [...slots.keys()]);
  // The choices of an id are only a few of its values.
  const hasIds = slots.some(({ role }) => role === 'query');
  const exhaustive = everything.count <= 2 ** options.exhaustiveBits;
  const { shape, budget } = options.along ?? {};
  const [plainest] = shape?.paths ?? [];
  const stepsEach = shape && plainest && (hasArrays(shape) || hasIds) ? costOf(shape, plainest) : 0;
  const affordable = Math.floor((options.count * longPaths.stepsEach) / Math.max(1, stepsEach));
  const count = Math.min(options.count, Math.max(affordable, longPaths.leastInputs));

  function* pack(sections: readonly Section[], rng: FastRandom): Generator<InputBatch> {
    const fitted = shape ? sections.map((section) => nearShortPaths(section, shape, rng)) : sections;
    for (const batch of packSections(slots, fitted, sampleBatchSize)) {
      if (stepsEach > longPaths.stepsEach) batch.expectedSteps = plainest.steps;
      yield batch;
    }
  }
  function* batches(): Generator<InputBatch> {
    const rng = new FastRandom(seed);
    const sampler = new Sampler(slots, factsOf(programs), rng);
    if (exhaustive) {
      if (hasIds && shape && budget) yield* pathBatches(programs, shape, budget, new FastRandom(seed + 1));
      yield* options.enumeration?.() ?? packSections(slots, [everything], largeBatchSize);
    } else {
      // The sample may use up the reference's budget, and enters fewer blocks.
      if (shape && budget) yield* pathBatches(programs, shape, budget, new FastRandom(seed + 1));
      yield* pack(sample(programs, slots, sampler, count, rng), rng);
      yield* sweeps(
        slots,
        sampler,
        stepsEach > longPaths.sweptSteps ? 0 : options.sweeps,
        rng,
        stepsEach > 0 ? plainest : undefined,
      );
    }
    if (options.poison) yield* pack(poisoned(slots, sampler, count, rng), rng);
    if (options.poison) yield* probeBatches(slots, sampler, count, plainest);
  }
  function* reserve(): Generator<InputBatch> {
    // A sample of so few inputs would only repeat them.
    if (everything.count <= fewCombinations) return;
    const rng = new FastRandom(~seed);
    const sampler = new Sampler(slots, factsOf(programs), rng);
    const each = Math.min(sampleBatchSize, Math.max(count, reserveSamples.leastInputs));
    for (let round = 0; round < reserveSamples.count; round++)
      yield* pack(sample(programs, slots, sampler, each, rng), rng);
  }
  return { exhaustive, batches: { [Symbol.iterator]: batches }, reserve: { [Symbol.iterator]: reserve } };
}

function sample(
  programs: readonly Program[],
  slots: readonly InputSlot[],
  sampler: Sampler,
  count: number,
  rng: FastRandom,
): Section[] {
  const share = (percent: number): number => Math.floor((count * percent) / 100);
  const sections = [
    ...ofKind(
      inputKind.special,
      sampler.combinations(share(sampler.hasBulk ? 4 : slots.length === 1 ? 30 : 15)),
      sampler.specials(share(11)),
      sampler.related(share(4)),
      sampler.constants(share(12)),
    ),
    ...ofKind(inputKind.aimed, aimedInputs(programs, slots, sampler.random(share(28), 'moderate'), rng)),
  ];
  const left = count - sections.reduce((total, section) => total + section.count, 0);
  const part = Math.floor(left / 8);
  return [
    ...sections,
    ...ofKind(
      inputKind.random,
      sampler.random(part, 'whole'),
      sampler.random(part, 'short'),
      sampler.random(part, 'positive'),
      sampler.random(left - 6 * part, 'moderate'),
      sampler.random(part, 'close'),
      sampler.random(2 * part, 'uniform', 'moderate'),
    ),
  ];
}

function* sweeps(
  slots: readonly InputSlot[],
  sampler: Sampler,
  count: number,
  rng: FastRandom,
  path: Path | undefined,
): Generator<InputBatch> {
  if (count === 0) return;
  const candidates = [...slots.keys()].filter((slot) => slots[slot].type.widthBits === 16 && !slots[slot].choices);
  // Short loops read only the start of a buffer.
  const early = candidates.filter((slot) => slots[slot].role === 'argument' || slots[slot].index < (path ? 4 : 8));
  const swept = early.length > 0 ? early : candidates;
  const start = rng.below(swept.length);
  for (let sweep = 0; swept.length > 0 && sweep < count; sweep++) {
    const fixed = new InputBatch(slots, 1);
    const style = Math.floor(sweep / swept.length) % 2 === 0 ? 'moderate' : 'uniform';
    sampler.random(1, style, 'moderate').fill({ batch: fixed, from: 0, to: 1 }, 0);
    if (path) follow({ batch: fixed, from: 0, to: 1 }, path);
    const values = everyCombination(slots, [swept[(start + sweep) % swept.length]]);
    const fill: Section['fill'] = (rows, first) => {
      rows.batch.columns.forEach((column, slot) => {
        column.set(fixed.columns[slot]);
        for (let done = fixed.columns[slot].length; done < column.length; done *= 2) column.copyWithin(done, 0, done);
      });
      values.fill(rows, first);
    };
    yield* packSections(
      slots,
      [{ count: values.count, fill }],
      sampler.hasBulk || slots.length > slotsOfLargeBatch ? sampleBatchSize : largeBatchSize,
    );
  }
}

/** With no more combinations of the other slots than this, poison is tried with all of them. */
const fewCombinations = 256;

/** Up to so many lanes of one parameter are poison each by itself. */
const singleLanes = 64;

/**
 * A pattern for each lane would make the cost grow with the square of their number. So a wider parameter has the lanes
 * at its ends and some others alone, and for each bit of a lane's number those that have it and those that lack it.
 * Of any two lanes, each is then poison without the other in some pattern.
 */
function lanePatterns(lanes: readonly number[], rng: FastRandom): number[][] {
  if (lanes.length <= singleLanes) return lanes.length > 1 ? lanes.map((slot) => [slot]) : [];
  const ends = [...lanes.slice(0, singleLanes / 4), ...lanes.slice(-singleLanes / 4)];
  const alone = [...ends, ...ends.map(() => lanes[rng.below(lanes.length)])];
  const bits = Array.from({ length: Math.ceil(Math.log2(lanes.length)) }, (_, bit) => bit);
  const halves = bits.flatMap((bit) => [0, 1].map((set) => lanes.filter((_, lane) => ((lane >> bit) & 1) === set)));
  return [...alone.map((slot) => [slot]), ...halves];
}

/** Poison in each whole parameter, in its lanes, and everywhere at once. */
function poisoned(slots: readonly InputSlot[], sampler: Sampler, count: number, rng: FastRandom): Section[] {
  const parameters = groupByOwner(slots, (slot) => slot.mayBePoison === true);
  const lanes = parameters.flatMap((group) => lanePatterns(group, rng));
  const patterns = [...parameters, ...lanes, ...(parameters.length > 1 ? [parameters.flat()] : [])];
  const each = Math.max(4, Math.min(64, Math.floor(count / 16 / patterns.length)));
  const sampled = sampler.specials(each);
  return patterns.map((pattern) => {
    const isFew = slots.length - pattern.length <= Math.log2(fewCombinations);
    const isPoison = new Set(pattern);
    const others = isFew ? [...slots.keys()].filter((slot) => slots[slot].choices || !isPoison.has(slot)) : [];
    const complete = everyCombination(slots, others);
    const base = isFew && complete.count <= fewCombinations ? complete : sampled;
    return {
      count: base.count,
      fill: (rows, first) => {
        base.fill(rows, first);
        const { batch } = rows;
        for (const slot of pattern) {
          batch.poison[slot] ??= new Uint8Array(batch.count);
          batch.poison[slot].fill(1, rows.from, rows.to);
        }
      },
    };
  });
}
