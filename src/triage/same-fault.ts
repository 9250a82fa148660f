import { changesIn, type Edit, opcodeOf, partingOf } from './edits.ts';
import type { Failure } from './failure.ts';
import { allInstructions, bareConstants, namesInstruction, operationsIn } from './signature.ts';

// A subject may have two faults with one symptom. These rules keep a reduction from leaving one for the other.

const opcodesIn = ({ program }: Failure): string[] => operationsIn(program).map(opcodeOf);

/** A program without operations can fail only by its constants, so they must be those that it had. */
function keepsConstants(current: Failure, next: Failure): boolean {
  if (opcodesIn(next).length > 0) return true;
  const had = bareConstants(allInstructions(current.program));
  return bareConstants(allInstructions(next.program)).every((constant) => had.includes(constant));
}

const isSum = ({ old, made }: Edit): boolean => [old, made].every(({ op }) => op === 'fadd' || op === 'fsub');

function keepsEdits(start: Failure, current: Failure, next: Failure): boolean {
  const editsIn = (failure: Failure): readonly Edit[] =>
    failure.verdict === 'mismatch' ? partingOf(failure.finding).edits : [];
  const [kept, edits] = [editsIn(current), editsIn(next)];
  if (kept.length > 0) {
    const changes = changesIn(kept);
    const isRespelled = (edit: Edit): boolean =>
      kept.some(({ negatesAddend }) => negatesAddend) &&
      isSum(edit) &&
      (edit.negatesAddend || edit.old.op !== edit.made.op);
    return (
      edits.length > 0 && edits.every((edit) => isRespelled(edit) || edit.changes.every((one) => changes.includes(one)))
    );
  }
  // A larger rewrite may come down to an edit, but not to one of an operation that the reducer brought in.
  const rewrite = start.verdict === 'mismatch' ? partingOf(start.finding).rewrite : undefined;
  if (!rewrite) return true;
  const [removed, added] = [rewrite.removed, rewrite.added].map((instructions) => instructions.map(opcodeOf));
  return edits.every(
    ({ old, made }) => old.op === 'ret' || removed.includes(opcodeOf(old)) || added.includes(opcodeOf(made)),
  );
}

/** Whether `next` can still show the fault of `start`, whose reduction has come as far as `current`. */
export function keepsFault(start: Failure, current: Failure, next: Failure): boolean {
  if (current.verdict === 'mismatch' && current.finding.after) return keepsEdits(start, current, next);
  if (current.verdict === 'crash' && namesInstruction(current.reason)) return true;
  const [had, has] = [opcodesIn(current), opcodesIn(next)];
  // Machine code that needs several operations to fail may be given plainer ones, which its id then names.
  const allowed = had.length === 1 ? had : opcodesIn(start);
  const isFree = current.verdict === 'mismatch' && has.length > 1;
  return keepsConstants(current, next) && (isFree || has.every((opcode) => allowed.includes(opcode)));
}
