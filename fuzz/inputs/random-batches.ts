import { InputBatch, type InputSlot } from '../../interp/signature/inputs.ts';
import { FastRandom } from './fast-random.ts';
import { fillRandom, type RandomStyle } from './styles.ts';

const styles: readonly RandomStyle[] = [
  'wide',
  'wide',
  'wide',
  'wide',
  'moderate',
  'moderate',
  'uniform',
  'short',
  'close',
];
const rows = { ofBatch: 16_384, ofStyle: 256 } as const;

/** Inputs that are cheap to make, for when millions are run. Each slot changes its style from time to time. */
export function* randomBatches(slots: readonly InputSlot[], count: number): Generator<InputBatch> {
  const rng = new FastRandom(slots.length);
  for (let left = count; left > 0; left -= rows.ofBatch) {
    const batch = new InputBatch(slots, Math.min(left, rows.ofBatch));
    for (let from = 0; from < batch.count; from += rows.ofStyle) {
      const range = { batch, from, to: Math.min(batch.count, from + rows.ofStyle) };
      const [salt, common] = [rng.word(), rng.below(2 * styles.length)];
      for (const slot of slots.keys())
        fillRandom(range, slot, styles[common] ?? styles[rng.below(styles.length)], rng, salt);
    }
    yield batch;
  }
}
