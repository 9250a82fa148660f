import type { Program } from '../../interp/ir/module.ts';
import { type InputBatch, inputKind, type Path, wordsPerValue } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { aimedInputs } from './aim.ts';
import { ArrayPatterns } from './array-patterns.ts';
import type { FastRandom } from './fast-random.ts';
import { factsOf } from './program-facts.ts';
import { Sampler } from './sampler.ts';
import { ofKind, packSections, type RowRange, type Section } from './sections.ts';
import { fillLengths } from './styles.ts';

/** What the inputs along all paths may take together: steps of one program, and inputs. */
export interface PathBudget {
  readonly steps: number;
  readonly inputs: number;
}

/** Whatever the budget, each path gets so many inputs. */
const leastInputs = 3;
const overlappingInputs = 2;
const mostContents = 4096;
/** Paths whose lengths are within this factor share a batch, as the inputs of one run side by side. */
const lengthClass = 4;
/** A path is short if it takes no more than twice the steps of the plainest, or than this. */
const shortSteps = 2000;
/** Setting up so many bytes for a run costs about one step. */
const bytesPerStep = 16;

/** What one input along a path costs, in steps. */
export const costOf = ({ objects }: InputShape, { steps }: Path): number =>
  steps + objects.reduce((total, { sizeBytes }) => total + sizeBytes, 0) / bytesPerStep;

export function follow({ batch, from, to }: RowRange, { values }: Path): void {
  for (const [slot, value] of values) {
    batch.set(slot, from, value);
    const [column, words] = [batch.columns[slot], wordsPerValue(batch.slots[slot].type)];
    for (let at = (from + 1) * words; at < to * words; at++) column[at] = column[at - words];
  }
}

/**
 * Several lengths that are drawn one by one seldom agree, or have a product that fits the buffers. So most inputs take
 * those of a short path, with at most one of them drawn anew. In a nest of loops one wild length holds up a whole
 * batch, so there only the special inputs have such.
 */
export function nearShortPaths(
  section: Section,
  { paths = [], lengthSlots, slots }: InputShape,
  rng: FastRandom,
): Section {
  const [plainest] = paths;
  const pinned = [...(plainest?.values.keys() ?? [])].filter((slot) => slots[slot].role !== 'query');
  if (!lengthSlots || pinned.length === 0) return section;
  const short = paths.filter(({ steps }) => steps <= Math.max(shortSteps, 2 * plainest.steps));
  const lone = [...lengthSlots].filter((slot) => slots[slot].use !== 'index' && !slots[slot].choices);
  const isNest = lone.length > 1 && paths.some(({ steps }) => steps > lengthClass * plainest.steps);
  const isTame = isNest && section.kind !== inputKind.special;
  const fill: Section['fill'] = (rows, first) => {
    section.fill(rows, first);
    const { batch } = rows;
    for (let row = rows.from; row < rows.to; row++) {
      if (!isTame && rng.chance(30)) continue;
      const { values } = short[rng.below(short.length)];
      const drawn = rng.chance(70) ? lone[rng.below(lone.length)] : undefined;
      const pinsAll = rng.chance(50);
      for (const slot of pinned)
        if (slot !== drawn && (pinsAll || lengthSlots.has(slot))) batch.set(slot, row, values.get(slot) ?? 0n);
      if (drawn !== undefined && isTame) fillLengths({ batch, from: row, to: row + 1 }, drawn, rng, 0);
    }
  };
  return { ...section, fill };
}

/** Contents in which any one place of an array has a fair chance of a hard value. */
function contentsFor(programs: readonly Program[], shape: InputShape, count: number, rng: FastRandom): InputBatch {
  const { slots } = shape;
  const sampler = new Sampler(slots, factsOf(programs), rng, false);
  const patterns = new ArrayPatterns(shape, rng);
  const share = (percent: number): number => Math.floor((count * percent) / 100);
  const aimed = (percent: number): Section =>
    patterns.repeatedWhereChanged(sampler.random(share(percent), 'moderate'), (background) =>
      aimedInputs(programs, slots, background, rng),
    );
  const sections = [
    ...ofKind(
      inputKind.special,
      sampler.combinations(share(4)),
      sampler.specials(share(6)),
      patterns.repeated(sampler.specials(share(5))),
      patterns.repeated(sampler.constants(share(5))),
    ),
    ...ofKind(inputKind.aimed, aimed(20)),
    ...ofKind(
      inputKind.random,
      sampler.random(share(10), 'uniform'),
      sampler.random(share(6), 'close'),
      sampler.random(share(8), 'tiny'),
      patterns.repeated(sampler.random(share(4), 'tiny')),
      sampler.random(share(4), 'short'),
      sampler.random(share(3), 'positive'),
      patterns.repeated(sampler.random(share(4), 'uniform')),
      patterns.sparse(sampler.random(share(5), 'uniform')),
      patterns.sparse(sampler.random(share(4), 'moderate')),
      patterns.sparse(sampler.random(share(3), 'close')),
    ),
  ];
  const left = count - sections.reduce((total, section) => total + section.count, 0);
  const [batch] = packSections(
    slots,
    [...sections, ...ofKind(inputKind.random, sampler.random(left, 'moderate'))],
    count,
  );
  for (const [slot, { role }] of slots.entries()) if (role === 'placement') batch.columns[slot].fill(0);
  return batch;
}

/** The path's own input first. A quarter of the others keep its arguments, which a branch may test as well. */
function sectionAlong(path: Path, count: number, contents: InputBatch, start: number): Section {
  const fill: Section['fill'] = (rows, first) => {
    const { batch, from, to } = rows;
    // Steps by the golden ratio give any few inputs contents of all kinds.
    const step = Math.floor(contents.count * 0.618) | 1;
    const sources = Int32Array.from({ length: to - from }, (_, at) => ((start + first + at) * step) % contents.count);
    for (const [slot, { type, role }] of batch.slots.entries()) {
      const [column, source, words] = [batch.columns[slot], contents.columns[slot], wordsPerValue(type)];
      for (let at = 0; at < sources.length; at++)
        for (let word = 0; word < words; word++)
          column[(from + at) * words + word] = source[sources[at] * words + word];
      if (first === 0) batch.set(slot, from, path.example[slot]);
      for (let row = from + 3; role === 'argument' && row < to; row += 4) batch.set(slot, row, path.example[slot]);
    }
    batch.kinds ??= new Uint8Array(batch.count);
    for (const [at, source] of sources.entries()) batch.kinds[from + at] = contents.kindOf(source);
    follow(rows, path);
  };
  return { count, fill };
}

/** Inputs along each of the shape's paths, the shortest first, and then with pointers that overlap. */
export function* pathBatches(
  programs: readonly Program[],
  shape: InputShape,
  budget: PathBudget,
  rng: FastRandom,
): Generator<InputBatch> {
  const { paths = [], overlappingPaths = [], slots } = shape;
  if (paths.length === 0) return;
  const countFor = (path: Path): number =>
    Math.max(leastInputs, Math.floor(Math.min(budget.steps / costOf(shape, path), budget.inputs) / paths.length));
  const total = paths.reduce((sum, path) => sum + countFor(path), 0);
  // A power of two has no factor in common with an odd step.
  const contents = contentsFor(programs, shape, Math.min(mostContents, 2 ** Math.ceil(Math.log2(total))), rng);
  let used = 0;
  function* batchesOf(some: readonly Path[], count: (path: Path) => number): Generator<InputBatch> {
    const classOf = ({ steps }: Path): number =>
      Math.floor(Math.log(Math.max(steps, shortSteps / lengthClass)) / Math.log(lengthClass));
    for (const length of [...new Set(some.map(classOf))].sort((a, b) => a - b)) {
      const alike = some.filter((path) => classOf(path) === length).sort((a, b) => a.steps - b.steps);
      const sections = alike.map((path) => {
        used += count(path);
        return sectionAlong(path, count(path), contents, used - count(path));
      });
      for (const batch of packSections(slots, sections, mostContents)) {
        batch.expectedSteps = alike[alike.length - 1].steps;
        yield batch;
      }
    }
  }
  yield* batchesOf(paths, countFor);
  yield* batchesOf(overlappingPaths, () => overlappingInputs);
}
