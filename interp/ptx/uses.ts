import type { Program } from '../ir/module.ts';
import type { ScalarType } from '../ir/types.ts';
import { BitUses } from '../signature/bit-uses.ts';
import { FootprintAnalysis } from '../signature/footprint.ts';
import type { Layouts, Site } from './layouts.ts';
import type { PtxModule } from './syntax.ts';

/** Adds to the layouts what a translation does with their bits. It guesses only if there is nothing else to learn since `revision`. */
export function learnUses(program: Program, ptx: PtxModule, layouts: Layouts, revision: number): void {
  const functions = [...program.module.functions.values()];
  const note = (site: Site | undefined, start: number, type: ScalarType): void =>
    site && layouts.note(site, start, type);
  const uses = new BitUses(program, functions, new FootprintAnalysis(program, functions), {
    parameter: ({ name }, position, start, type) => note(ptx.functions.get(name)?.parameters[position], start, type),
    result: ({ name }, start, type) => note(ptx.functions.get(name)?.results[0], start, type),
    load: (load, start, type) => {
      const origin = layouts.loads.get(load);
      note(origin?.site, (origin?.start ?? 0) + start, type);
    },
  });
  uses.learn();
  if (layouts.revision === revision) uses.guessAddresses();
}
