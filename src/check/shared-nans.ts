import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { laneTypes } from '../../interp/ir/types.ts';

const placesLanes = /^(?:shufflevector|insertelement|insertvalue)$/;

/**
 * Whether one computed NaN may reach two lanes of the result. Each lane then matches any NaN, though by the manual the
 * two have the same bits, so agreement is no proof.
 */
export function mayShareNans(program: Program): boolean {
  if (laneTypes(program.fn.resultType).filter(({ kind }) => kind === 'float').length < 2) return false;
  return reachedBy(program).functions.some((fn) => {
    const instructions = instructionsOf(fn);
    const computes = instructions.some(({ op }) => traitsOf(op).family === 'arithmetic');
    return computes && instructions.some(({ op }) => placesLanes.test(op));
  });
}
