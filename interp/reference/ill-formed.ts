import { wellFormed, x86_fp80 } from '../float/format.ts';
import { findType, fp80Type, laneTypes, type Type } from '../ir/types.ts';
import { openOptions, Pending, sampleOf } from './lanes.ts';
import type { Action } from './scope.ts';

const isIllFormed = (bits: unknown): boolean => typeof bits === 'bigint' && bits !== wellFormed(x86_fp80, bits);

/**
 * For a value that is made from bits. LLVM's folder and the processor disagree on an `x86_fp80` whose integer bit
 * contradicts its exponent, and the folder even changes its bits. So nothing that follows from one is held against a pass.
 */
export function illFormedCheck(type: Type, placesOf: () => readonly number[], isLoaded = false): Action | undefined {
  if (type.kind === 'int' || !findType(type, (part) => part === fp80Type)) return undefined;
  const types = laneTypes(type);
  const places = placesOf().filter((_, lane) => types[lane] === fp80Type);
  return (frame, machine) => {
    for (const place of places) {
      const sample = sampleOf(frame[place]);
      if (!(sample instanceof Pending ? openOptions(sample) : [sample]).some(isIllFormed)) continue;
      machine.loadedIllFormed ||= isLoaded;
      const mayBePoison = machine.settings.side === 'old';
      frame[place] = machine.markIndeterminate(frame[place], { origin: 'encoding', mayBePoison });
    }
  };
}
