import { type Instruction, siteOf } from '../../interp/ir/instructions.ts';
import { instructionsOf, isVisible, type Program } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import type { Interpreter } from '../../interp/reference/interpreter.ts';
import { Indeterminate, origins, Pointer } from '../../interp/reference/lanes.ts';
import { type RunOutcome, visibleLanes } from '../../interp/reference/outcome.ts';
import { hasKnownMeaning } from '../../interp/semantics/callees.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import { endings } from './blame.ts';

// Whether an input is undecided only because of something that the new program brought in.

const isLoose = (each: Instruction): boolean =>
  each.flags.some((flag) => /^(?:fast|reassoc|arcp|afn)$/.test(flag)) ||
  each.metadata?.some(({ kind }) => kind === 'fpmath') === true ||
  siteOf(each)?.attributes.some(({ name }) => name.includes('fp-math')) === true;

/** A right pass may spread a cause of doubt that the old program has on other paths, as by folding a `select` into it. */
function hasCause(program: Program, reason: string): boolean {
  const { functions, globals } = reachedBy(program);
  const instructions = functions.flatMap(instructionsOf);
  const hasAttribute = (pattern: RegExp): boolean =>
    functions.some(({ attributes }) => attributes.some(({ name }) => pattern.test(name)));
  const hasLooseness = (): boolean => instructions.some(isLoose) || hasAttribute(/unsafe-fp-math|approx-func/);
  if (reason.includes(origins.library))
    return hasLooseness() || instructions.some(({ op }) => traitsOf(op).family === 'library');
  if (reason.includes(origins.rewrite)) return hasLooseness();
  // A pass may split or rename an internal variable.
  return reason.startsWith('only one of') && globals.some((global) => !global.constant && !isVisible(global));
}

function isExact(outcome: RunOutcome, reason: string): boolean {
  const isOpen = (lane: unknown): boolean =>
    lane instanceof Indeterminate ||
    (lane instanceof Pointer && lane.allocation?.kind !== 'buffer' && lane.allocation?.visible === false);
  return (
    outcome.kind === 'returned' &&
    !outcome.doubt &&
    !outcome.guessed &&
    !visibleLanes(outcome).some(isOpen) &&
    !outcome.calls.some(({ callee }) => hasKnownMeaning(callee, []) || reason.includes(`@${callee}`))
  );
}

/** Why the subject is to blame for an input that is undecided for this reason, if it is. */
export function newDoubt(
  before: Interpreter,
  after: Interpreter,
  input: Input,
  reason: string,
  maxSteps: number,
): string | undefined {
  const chooser = new Chooser();
  const old = before.run(input, { side: 'old', chooser, maxSteps });
  const actual = after.run(input, { side: 'new', chooser: new Chooser(), maxSteps, followed: old.calls });
  if (old.kind !== 'returned' || old.doubt || old.guessed) return undefined;
  const added = actual.memory
    .changedAllocations()
    .find(
      ({ kind, name, visible }) => kind === 'global' && visible && !before.program.module.globals.has(name.slice(1)),
    );
  if (added) return `only the new program has ${added.name}, and stores to it`;
  if (chooser.trail.length > 0) return undefined;
  const newCalls = actual.calls.filter(({ callee }) => !old.calls.some((call) => call.callee === callee));
  const ending = newCalls.find(({ callee }) => endings.test(callee));
  if (ending) return `only the new program calls @${ending.callee}`;
  // Some new calls are right, and `withNewEffectsBlamed` knows which.
  if (newCalls.length > 0 || !isExact(old, reason) || hasCause(before.program, reason)) return undefined;
  return reason.startsWith('only') ? reason : `the old program's result is exact, but ${reason}`;
}
