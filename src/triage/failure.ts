import type { Program } from '../../interp/ir/module.ts';
import { checkFunctions } from '../check/check.ts';
import type { Finding } from '../check/finding.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { CheckResult } from '../check/verdict.ts';
import { findingsOf } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { hang } from '../subjects/native/machine.ts';

/** One way in which a subject fails on a program. */
export type Failure = {
  readonly program: Program;
  readonly pass: string | undefined;
  /** The other functions of the program's module that it needs. */
  readonly company?: readonly string[];
} & (
  | { readonly verdict: 'mismatch'; readonly finding: Finding }
  | { readonly verdict: 'crash'; readonly reason: string }
);

export const isHang = (failure: Failure): boolean =>
  failure.verdict === 'mismatch' &&
  failure.finding.mismatch.after.kind === 'ub' &&
  failure.finding.mismatch.after.reason === hang.reason;

export function failuresIn(program: Program, result: CheckResult): Failure[] {
  const needs = result.company?.length ? { company: result.company } : {};
  if (result.verdict === 'crash')
    return [{ ...needs, verdict: 'crash', program, pass: result.pass, reason: result.reason }];
  return findingsOf(result).map((finding) => ({ ...needs, verdict: 'mismatch', program, pass: finding.pass, finding }));
}

export async function failuresOf(subject: Subject, program: Program, options: JudgeOptions): Promise<Failure[]> {
  const [result] = await checkFunctions(subject, program.module, [program.fn.name], options);
  return failuresIn(program, result);
}
