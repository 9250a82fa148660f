import type { Flag } from '../../interp/ir/flags.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import type { Step } from './neighbours.ts';
import type { Rewrite } from './rewrite.ts';

/**
 * What became of a fold's neighbour: the `same` as of the fold, something `other`, or nothing. A flag that the step
 * added may instead have `moved` to a new instruction, or be `kept` on one that was left as it is.
 */
export type Effect = 'moved' | 'kept' | 'same' | 'other' | 'none';

const spelling = ({ name, op, operands }: Instruction): string =>
  `${name} ${op} ${operands.map((value) => (value.kind === 'local' ? value.name : 'C'))}`;

export function effectOf(fold: Rewrite, step: Step | undefined, own: Rewrite | undefined): Effect {
  if (!own || (fold.isStructural && !own.isStructural)) return 'none';
  if (step?.kind === 'flag' || step?.kind === 'freeZero') {
    const flag = step.what.split(' ')[1] as Flag;
    const [earlier, now] = [fold, own].map(({ after }) => after.nodes.filter(({ flags }) => flags.includes(flag)));
    const flagged = spelling(own.before.nodes[step.at as number]);
    if (now.some((node) => spelling(node) !== flagged) && now.length > earlier.length)
      return now.length === earlier.length + 1 && now.map(spelling).includes(flagged) ? 'kept' : 'moved';
    if (now.length > earlier.length) return 'kept';
  }
  // These steps add an instruction, which stays.
  const isAdded = step && ['bits', 'use', 'operation'].includes(step.kind);
  const removedBy = ({ before, after }: Rewrite): number => before.nodes.length - after.nodes.length;
  return (isAdded ? removedBy(own) === removedBy(fold) : own.outcome === fold.outcome) ? 'same' : 'other';
}
