import { remembering } from '../base/remembering.ts';
import type { Program } from '../ir/module.ts';
import { reachedBy, reachedInstructions } from '../ir/reach.ts';
import { holdsPointer, laneTypes, scalarBits } from '../ir/types.ts';
import { BitUses } from './bit-uses.ts';
import { FootprintAnalysis } from './footprint.ts';

/**
 * The name of a parameter whose integer the program uses as an address, as when clang passes a small struct in
 * registers. No buffer lies behind it.
 */
export const addressInInteger: (program: Program) => string | undefined = remembering((program: Program) => {
  const { parameters } = program.fn;
  const isWide = parameters.some(({ type }) =>
    laneTypes(type).some((lane) => lane.kind === 'int' && scalarBits(lane) >= 64),
  );
  const makesPointers = reachedInstructions(program).some(
    ({ op, type }) => op === 'inttoptr' || (op === 'load' && holdsPointer(type)),
  );
  if (!isWide || !makesPointers) return undefined;
  let found: string | undefined;
  const { functions } = reachedBy(program);
  new BitUses(program, functions, new FootprintAnalysis(program, functions), {
    parameter: (fn, position, _, type) => {
      if (fn === program.fn && type.kind === 'pointer' && !holdsPointer(parameters[position].type))
        found ??= parameters[position].name;
    },
  }).learn();
  return found;
});
