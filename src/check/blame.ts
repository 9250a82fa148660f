import { Unsupported, UnsupportedOutput } from '../../interp/base/errors.ts';
import { type IrFunction, instructionsOf, type Program } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import { hasKnownMeaning, workItemQuery } from '../../interp/semantics/callees.ts';
import { requireSupport } from '../../interp/semantics/support.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import type { Finding } from './finding.ts';
import type { CheckResult } from './verdict.ts';

// Whether it is the subject, and not the input, that makes a function impossible to judge.

/** The error to throw for one that a pair gave. What is not modelled is the subject's doing if `runOld` gets by. */
export function blamedUnlessOld(error: unknown, runOld: () => unknown): unknown {
  if (!(error instanceof Unsupported)) return error;
  runOld();
  return new UnsupportedOutput(error.message);
}

/** Throws `Unsupported` unless a function and all its later forms use only what is modelled. */
export function requireJudgeable([first, ...later]: readonly Program[]): void {
  requireSupport(first);
  try {
    later.forEach(requireSupport);
  } catch (error) {
    throw blamedUnlessOld(error, () => new Interpreter(first, inputShape(first)));
  }
}

const bodilessIn = (program: Program): IrFunction[] =>
  reachedBy(program).functions.filter(({ blocks }) => blocks.length === 0);

const isIntrinsic = ({ name }: IrFunction): boolean => name.startsWith('llvm.');
const isLibraryFunction = (fn: IrFunction): boolean => !isIntrinsic(fn) && hasKnownMeaning(fn.name, fn.attributes);

/** LLVM makes these out of plain loops and loads. */
const idioms = /^(?:mem[a-z]+|strlen|wcslen|bcmp)$/;

/** A function without a body that `after` has no business to call. One library function may stand in for another. */
function missingHelper(before: Program, after: Program): IrFunction | undefined {
  const called = bodilessIn(after).filter((fn) => !isIntrinsic(fn) && !workItemQuery(fn.name));
  if (called.length === 0) return undefined;
  const old = reachedBy(before).functions;
  const usesLibrary =
    old.some((fn) => fn.blocks.length === 0 && isLibraryFunction(fn)) ||
    old.flatMap(instructionsOf).some(({ op }) => traitsOf(op).family === 'library');
  const isExcused = (fn: IrFunction): boolean => isLibraryFunction(fn) && (usesLibrary || idioms.test(fn.name));
  return called.find(
    (fn) => !old.some(({ name, blocks }) => name === fn.name && blocks.length === 0) && !isExcused(fn),
  );
}

/** A call of a missing helper leaves a function undecided, whether or not an input has reached it. */
export function withNewCallsBlamed(
  result: CheckResult,
  stages: readonly (Pick<Finding, 'pass' | 'before'> & { readonly after: Program })[],
): CheckResult {
  if (result.verdict === 'mismatch') return result;
  for (const { pass, before, after } of stages) {
    const helper = missingHelper(before, after);
    if (!helper) continue;
    const reason = `only the new program calls @${helper.name}, which has no body`;
    return { verdict: 'undecided', inputs: result.inputs, changes: result.changes, pass, reason, blamesSubject: true };
  }
  return result;
}
