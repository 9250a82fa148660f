import type { RoundingMode } from '../float/round.ts';
import { instructionsOf, type Program } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { i32 } from '../ir/types.ts';
import {
  assumedRounding,
  entryModes,
  isStrict,
  numberedModes,
  numberOfMode,
  usesRoundingMode,
} from '../semantics/rounding-mode.ts';
import type { Input, InputSlot } from './inputs.ts';

export const roundingOwner = 'rounding mode';

/** The mode in which the function is called. If the user gives the inputs, a `strictfp` function may get any. */
export function roundingSlot(program: Program, isGiven: boolean): InputSlot {
  const available = program.module.targetModes?.roundings ?? numberedModes;
  const usable = entryModes(program).filter((mode) => available.includes(mode));
  const others = isGiven && isStrict(program.fn) ? numberedModes : [];
  const modes = new Set([...(usable.length > 0 ? usable : available), ...others]);
  return { role: 'environment', type: i32, owner: roundingOwner, index: 0, choices: [...modes].map(numberOfMode) };
}

export const isRoundingSlot = ({ role, owner }: InputSlot): boolean =>
  role === 'environment' && owner === roundingOwner;

export const roundingIn = (slots: readonly InputSlot[], input: Input): RoundingMode =>
  numberedModes[Number(input[slots.findIndex(isRoundingSlot)])] ?? 'tonearest';

/** Whether every operation rounds to nearest on every input, and rightly so, unless a call changes the mode. */
export function roundsToNearest(program: Program, slots: readonly InputSlot[]): boolean {
  const varies = slots.find(isRoundingSlot)?.choices?.some((mode) => mode !== numberOfMode('tonearest'));
  if (!varies && !usesRoundingMode(program)) return true;
  const fitting = varies ? [undefined] : [undefined, 'dynamic', 'tonearest'];
  return reachedBy(program).functions.every((fn) =>
    instructionsOf(fn).every((each) => fitting.includes(assumedRounding(fn, each))),
  );
}
