import { bringsOtherConstants, unexplainedIn, usesUpNone } from './constants.ts';
import { changesIn, type Edit, opcodeOf, partingOf, type Rewrite, reversalsIn } from './edits.ts';
import type { Failure } from './failure.ts';
import { turnsExtreme } from './region-outline.ts';
import { allInstructions, bareConstants, namesInstruction, operationsIn } from './signature.ts';

// A subject may have two faults with one symptom. These rules keep a reduction from leaving one for the other.

const opcodesIn = ({ program }: Failure): string[] => operationsIn(program).map(opcodeOf);

/** A program without operations can fail only by its constants, so they must be those that it had. */
function keepsConstants(current: Failure, next: Failure): boolean {
  if (opcodesIn(next).length > 0) return true;
  const had = new Set(bareConstants(allInstructions(current.program)));
  return bareConstants(allInstructions(next.program)).every((constant) => had.has(constant));
}

const isSum = ({ old, made }: Edit): boolean => [old, made].every(({ op }) => op === 'fadd' || op === 'fsub');

const editsIn = (failure: Failure): readonly Edit[] =>
  failure.verdict === 'mismatch' ? partingOf(failure.finding).edits : [];

const rewriteIn = (failure: Failure): Rewrite | undefined =>
  failure.verdict === 'mismatch' ? partingOf(failure.finding).rewrite : undefined;

function keepsEdits(start: Failure, current: Failure, next: Failure): boolean {
  const [kept, edits] = [editsIn(current), editsIn(next)];
  if (kept.length > 0) {
    const changes = new Set(changesIn(kept));
    const negates = kept.some(({ negatesAddend }) => negatesAddend);
    const structures = new Set(['', ...kept.map(({ structure }) => structure)]);
    const isRespelled = (edit: Edit): boolean =>
      negates && isSum(edit) && (edit.negatesAddend || edit.old.op !== edit.made.op);
    // `a + b` to `a - b` is no part of `a + b` to `b - a`.
    const isPart = (edit: Edit): boolean =>
      edit.changes.every((one) => changes.has(one)) && structures.has(edit.structure);
    return edits.length > 0 && edits.every((edit) => isRespelled(edit) || isPart(edit));
  }
  // A larger rewrite may come down to an edit, but not to one of an operation that the reducer brought in.
  const rewrite = rewriteIn(start);
  if (!rewrite) return true;
  const [removed, added] = [rewrite.removed, rewrite.added].map((instructions) => instructions.map(opcodeOf));
  // Where the programs part at a call, the fault may be anywhere in the callee.
  if (removed.includes('call')) removed.push(...opcodesIn(start));
  return edits.every(
    ({ old, made }) => old.op === 'ret' || removed.includes(opcodeOf(old)) || added.includes(opcodeOf(made)),
  );
}

/** The constants that the subject brings in, the order in which it takes the operands, and which extreme it takes. */
function keepsOperands(start: Failure, current: Failure, next: Failure): boolean {
  const [first, was, now] = [start, current, next].map(rewriteIn);
  if (!was || !now) return true;
  if (usesUpNone(now) && bringsOtherConstants(first ?? was, now)) return false;
  // Either may go with an operation that has no part in the fault.
  if (now.removed.length < was.removed.length) return true;
  if (bringsOtherConstants(was, now)) return false;
  // A larger rewrite that computes its constants is the same one on parameters, where it needs none.
  const needsConstants = unexplainedIn(was).length > 0 && (usesUpNone(was) || editsIn(current).length > 0);
  if (needsConstants && unexplainedIn(now).length === 0) return false;
  return reversalsIn(was).length === reversalsIn(now).length && turnsExtreme(was) === turnsExtreme(now);
}

/** Whether `next` can still show the fault of `start`, whose reduction has come as far as `current`. */
export function keepsFault(start: Failure, current: Failure, next: Failure): boolean {
  if (current.verdict === 'mismatch' && current.finding.after)
    return keepsEdits(start, current, next) && keepsOperands(start, current, next);
  if (current.verdict === 'crash' && namesInstruction(current.reason)) return true;
  const [had, has] = [opcodesIn(current), opcodesIn(next)];
  // Machine code that needs several operations to fail may be given plainer ones, which its id then names.
  const allowed = new Set(had.length === 1 ? had : opcodesIn(start));
  const isFree = current.verdict === 'mismatch' && has.length > 1;
  return keepsConstants(current, next) && (isFree || has.every((opcode) => allowed.has(opcode)));
}
