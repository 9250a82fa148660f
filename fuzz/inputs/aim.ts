import type { Program } from '../../interp/ir/module.ts';
import { hasApproximateInstruction } from '../../interp/semantics/approximations.ts';
import type { InputSlot } from '../../interp/signature/inputs.ts';
import type { FastRandom } from './fast-random.ts';
import { doubleRoundingGoal, edgeGoal, type Goal } from './goals.ts';
import { exactQuotientGoal } from './quotient-goal.ts';
import type { Section } from './sections.ts';
import { Solver } from './solver.ts';
import { tracePrograms } from './trace.ts';

/** Inputs for one goal, in percent of the section; more would only repeat what those find. */
const doubleRoundingShare = 35;
const edgeShare = 25;

/** Tries for one input, when a double rounding is the goal. */
const tries = 3;

export function shuffle<T>(items: T[], rng: FastRandom): T[] {
  for (let index = items.length - 1; index > 0; index--) {
    const other = rng.below(index + 1);
    [items[index], items[other]] = [items[other], items[index]];
  }
  return items;
}

/** Takes at most as many inputs as `background` has, and steers each to a hard case of one operation. */
export function aimedInputs(
  programs: readonly Program[],
  slots: readonly InputSlot[],
  background: Section,
  rng: FastRandom,
): Section {
  const graph = tracePrograms(programs, slots);
  const roundings: Goal[] = [];
  const edges: Goal[] = [];
  const approximates = programs.some(hasApproximateInstruction);
  for (const node of shuffle(graph.operations, rng)) {
    const rounding = doubleRoundingGoal(node);
    if (rounding) roundings.push(rounding);
    const edge = edgeGoal(node);
    if (edge) edges.push(edge);
    const tie = approximates && exactQuotientGoal(node);
    if (tie) edges.push(tie);
  }
  const share = (percent: number): number => Math.ceil((background.count * percent) / 100);
  const roundingCount = share(Math.min(80, doubleRoundingShare * roundings.length));
  const count = Math.min(background.count, roundingCount + share(edgeShare * edges.length));
  const solver = new Solver(rng);
  const indices = [...graph.assumedZero];
  return {
    count,
    fill: (rows, first) => {
      background.fill(rows, first);
      for (let row = rows.from, index = first; row < rows.to; row++, index++) {
        const isRounding = index < roundingCount;
        const goal = isRounding ? roundings[index % roundings.length] : edges[index % edges.length];
        // A length may be among the indices, and zero would then keep a loop from running.
        const zeroesIndices = indices.length > 0 && rng.chance(50);
        for (let left = isRounding ? tries : 1; left > 0; left--) {
          solver.begin(rows.batch, row);
          if (zeroesIndices) for (const node of indices) solver.steer(node, 0);
          if (goal(solver)) break;
        }
      }
    },
  };
}
