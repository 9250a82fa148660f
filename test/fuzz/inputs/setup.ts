import { searchInputs } from '../../../fuzz/inputs/search.ts';
import { randomFor } from '../../../fuzz/random.ts';
import { programOf } from '../../../interp/ir/module.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { halfType, laneTypes } from '../../../interp/ir/types.ts';

export const programFrom = (text) => programOf(parseModule(text), 'f');

export const bufferLength = 64;

/** A slot for each lane of each parameter, and a buffer of halves for each pointer. */
export function slotsOf({ fn }) {
  return fn.parameters.flatMap(({ type }, owner) =>
    type.kind === 'pointer'
      ? Array.from({ length: bufferLength }, (_, at) => ({ role: 'buffer', type: halfType, owner, index: 2 * at }))
      : laneTypes(type).map((lane, index) => ({ role: 'argument', type: lane, owner, index, mayBePoison: true })),
  );
}

export function search(programs, { seed = 1, slots = slotsOf(programs[0]), ...options } = {}) {
  const defaults = { random: randomFor(seed), count: 1024, poison: false, sweeps: 0, exhaustiveBits: 0 };
  return searchInputs(programs, slots, { ...defaults, ...options });
}

export function* rowsOf({ batches }) {
  for (const batch of batches) for (let row = 0; row < batch.count; row++) yield batch.row(row);
}
