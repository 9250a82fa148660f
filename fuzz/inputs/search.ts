import type { Random } from 'fast-check';
import type { Program } from '../../interp/ir/module.ts';
import { InputBatch, type InputSlot, inputKind } from '../../interp/signature/inputs.ts';
import { aimedInputs } from './aim.ts';
import { everyCombination } from './enumerate.ts';
import { FastRandom } from './fast-random.ts';
import { probeBatches } from './probes.ts';
import { factsOf } from './program-facts.ts';
import { Sampler } from './sampler.ts';
import { groupByOwner, packSections, type Section } from './sections.ts';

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
const reserveSamples = { count: 16, leastInputs: 512 } as const;

/** The inputs on which to compare `programs`: the old one, then its later forms. */
export function searchInputs(
  programs: readonly Program[],
  slots: readonly InputSlot[],
  options: SearchOptions,
): InputSearch {
  const seed = options.random.nextInt(-(2 ** 31), 2 ** 31 - 1);
  const everything = everyCombination(slots, [...slots.keys()]);
  const exhaustive = everything.count <= 2 ** options.exhaustiveBits;

  function* batches(): Generator<InputBatch> {
    const rng = new FastRandom(seed);
    const sampler = new Sampler(slots, factsOf(programs), rng);
    if (exhaustive) {
      yield* options.enumeration?.() ?? packSections(slots, [everything], largeBatchSize);
    } else {
      yield* packSections(slots, sample(programs, slots, sampler, options.count, rng), sampleBatchSize);
      yield* sweeps(slots, sampler, options.sweeps, rng);
    }
    if (options.poison) yield* packSections(slots, poisoned(slots, sampler, options.count), sampleBatchSize);
    if (options.poison) yield* probeBatches(slots, sampler, options.count);
  }
  function* reserve(): Generator<InputBatch> {
    // A sample of so few inputs would only repeat them.
    if (everything.count <= fewCombinations) return;
    const rng = new FastRandom(~seed);
    const sampler = new Sampler(slots, factsOf(programs), rng);
    const count = Math.min(sampleBatchSize, Math.max(options.count, reserveSamples.leastInputs));
    for (let round = 0; round < reserveSamples.count; round++)
      yield* packSections(slots, sample(programs, slots, sampler, count, rng), sampleBatchSize);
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
  const ofKind = (kind: number, ...some: Section[]): Section[] => some.map((section) => ({ ...section, kind }));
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

function* sweeps(slots: readonly InputSlot[], sampler: Sampler, count: number, rng: FastRandom): Generator<InputBatch> {
  if (count === 0) return;
  const candidates = [...slots.keys()].filter((slot) => slots[slot].type.widthBits === 16 && !slots[slot].choices);
  // Short loops read only the start of a buffer.
  const early = candidates.filter((slot) => slots[slot].role === 'argument' || slots[slot].index < 8);
  const swept = early.length > 0 ? early : candidates;
  const start = rng.below(swept.length);
  for (let sweep = 0; swept.length > 0 && sweep < count; sweep++) {
    const fixed = new InputBatch(slots, 1);
    const style = Math.floor(sweep / swept.length) % 2 === 0 ? 'moderate' : 'uniform';
    sampler.random(1, style, 'moderate').fill({ batch: fixed, from: 0, to: 1 }, 0);
    const values = everyCombination(slots, [swept[(start + sweep) % swept.length]]);
    const fill: Section['fill'] = (rows, first) => {
      rows.batch.columns.forEach((column, slot) => {
        column.set(fixed.columns[slot]);
        for (let done = fixed.columns[slot].length; done < column.length; done *= 2) column.copyWithin(done, 0, done);
      });
      values.fill(rows, first);
    };
    yield* packSections(slots, [{ count: values.count, fill }], sampler.hasBulk ? sampleBatchSize : largeBatchSize);
  }
}

/** With no more combinations of the other slots than this, poison is tried with all of them. */
const fewCombinations = 256;

/** Poison in each whole parameter, in each single lane, and everywhere at once. */
function poisoned(slots: readonly InputSlot[], sampler: Sampler, count: number): Section[] {
  const parameters = groupByOwner(slots, (slot) => slot.mayBePoison === true);
  const lanes = parameters.flatMap((group) => (group.length > 1 ? group.map((slot) => [slot]) : []));
  const patterns = [...parameters, ...lanes, ...(parameters.length > 1 ? [parameters.flat()] : [])];
  const each = Math.max(4, Math.min(64, Math.floor(count / 16 / patterns.length)));
  const sampled = sampler.specials(each);
  return patterns.map((pattern) => {
    const isFew = slots.length - pattern.length <= Math.log2(fewCombinations);
    const others = isFew ? [...slots.keys()].filter((slot) => slots[slot].choices || !pattern.includes(slot)) : [];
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
