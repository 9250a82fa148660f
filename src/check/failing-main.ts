import type { Program } from '../../interp/ir/module.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import { sampleOf } from '../../interp/reference/lanes.ts';
import type { CallRecord, RunOutcome } from '../../interp/reference/outcome.ts';
import { libraryFunctionNamed } from '../../interp/semantics/c-library.ts';
import { startOf } from '../../interp/signature/start-input.ts';
import type { CheckResult } from './verdict.ts';

// What is made up for `strlen` or `scanf` can stop a `main` at an assertion, and its one input then tests little.

type Made = Pick<CallRecord, 'callee' | 'lanes'>;

const aborts = /^(?:abort|__assert\w*|_wassert)$/;
const exits = /^(?:exit|_[eE]xit|quick_exit)$/;
/** Other results of `main` may be checksums. */
const failingResults: readonly unknown[] = [1n, 0xffffffffn];

/** Why the run of a `main` proves too little, if it ended in failure after a call that is not modelled. */
export function failureOf(calls: readonly Made[], { lanes }: RunOutcome): string | undefined {
  const end = calls.find(
    ({ callee, lanes }) => aborts.test(callee) || (exits.test(callee) && sampleOf(lanes[0] ?? 0n) !== 0n),
  );
  if (!end && !failingResults.includes(sampleOf(lanes[0] ?? 0n))) return undefined;
  const cause = calls.findLast(
    ({ callee }) => !aborts.test(callee) && !exits.test(callee) && !libraryFunctionNamed(callee),
  );
  return (
    cause && `it ${end ? `calls @${end.callee}` : 'returns a failure'} after @${cause.callee}, which is not modelled`
  );
}

/** The same for a `main` whose callees are stubs. */
export function failureWithStubs(main: Program, maxSteps: number): string | undefined {
  const stubbed = (name: string): string | undefined => /^(.+)\.stub[.\d]*$/.exec(name)?.[1];
  const callees = [...main.module.functions.keys()].flatMap((name) => stubbed(name) ?? []);
  if (callees.every(libraryFunctionNamed)) return undefined;
  const { shape, input } = startOf(main);
  const calls: Made[] = [];
  const interpreter = new Interpreter(main, shape);
  interpreter.callWatch = ({ name }, lanes) => {
    const callee = stubbed(name);
    if (callee !== undefined) calls.push({ callee, lanes: [...lanes] });
  };
  return failureOf(calls, interpreter.run(input, { side: 'old', chooser: new Chooser(), maxSteps }));
}

export const unlessFailed = (result: CheckResult, failure: string | undefined): CheckResult =>
  failure !== undefined && result.verdict === 'passed'
    ? { verdict: 'undecided', inputs: result.inputs, reason: failure }
    : result;
