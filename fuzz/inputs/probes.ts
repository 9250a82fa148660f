import type { InputBatch, InputSlot, Path } from '../../interp/signature/inputs.ts';
import { follow } from './path-inputs.ts';
import type { Sampler } from './sampler.ts';
import { packSections, type Section } from './sections.ts';

/** The share of a sample's size that all probes take together, and the bounds on the inputs of one. */
const probeInputs = { share: 1 / 32, least: 2, most: 24, mostInAll: 256 } as const;

/** A few inputs for each probe of each slot, in which the other pointers have buffers of their own. */
export function* probeBatches(
  slots: readonly InputSlot[],
  sampler: Sampler,
  count: number,
  path: Path | undefined,
): Generator<InputBatch> {
  const probes = slots.flatMap((slot, index) => (slot.probes ?? []).map((value) => ({ index, value })));
  const { share, least, most, mostInAll } = probeInputs;
  const each = Math.max(least, Math.min(most, Math.floor(Math.min(mostInAll, count * share) / probes.length)));
  const sections = probes.map(
    ({ index, value }): Section => ({
      count: each,
      fill: (rows, first) => {
        const { batch, from, to } = rows;
        sampler.random(each, 'whole').fill(rows, first);
        // Half of them are sure to have lengths that work.
        if (path) follow({ batch, from: (from + to) >> 1, to }, path);
        for (const [slot, { role }] of slots.entries()) if (role === 'placement') batch.columns[slot].fill(0, from, to);
        for (let row = from; row < to; row++) batch.set(index, row, value);
      },
    }),
  );
  for (const batch of packSections(slots, sections, each * probes.length)) {
    batch.isProbe = true;
    yield batch;
  }
}
