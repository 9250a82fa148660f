import type { Program } from '../../interp/ir/module.ts';
import { type CheckOptions, checkFunctions } from '../check/check.ts';
import { quick } from '../check/effort.ts';
import type { Finding } from '../check/finding.ts';
import type { Ruling } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';

/** One way in which a subject fails on a program. */
export type Failure = { readonly program: Program; readonly pass: string | undefined } & (
  | { readonly verdict: 'mismatch'; readonly finding: Finding }
  | { readonly verdict: 'crash'; readonly reason: string }
);

export function failuresIn(program: Program, { verdict, findings = [], pass, reason = '' }: Ruling): Failure[] {
  if (verdict === 'crash') return [{ verdict, program, pass, reason }];
  return findings.map((finding) => ({ verdict: 'mismatch', program, pass: finding.pass, finding }));
}

export async function failuresOf(subject: Subject, program: Program, options: CheckOptions): Promise<Failure[]> {
  const [ruling] = await checkFunctions(subject, program.module, [program.fn.name], options);
  return failuresIn(program, ruling);
}

/** Whether a mismatch shows again with its function alone. A crash has been traced to its function already. */
export async function standsAlone(subject: Subject, failure: Failure, link: CheckOptions['link']): Promise<boolean> {
  if (failure.verdict === 'crash' || (subject.kind === 'transform' && !subject.sharesRuns)) return true;
  const effort = { ...quick, suggest: () => failure.finding.input };
  const again = await failuresOf(subject, failure.program, { effort, detail: 'each-pass', link });
  return again.some(({ verdict, pass }) => verdict === 'mismatch' && pass === failure.pass);
}
