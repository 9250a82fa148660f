import { type Totals, verdicts } from '../harness/verdict.ts';
import type { FunctionResult } from './result.ts';

/** Names and messages come from users' files, which must not steer the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, '?');

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

export function describeTotals(totals: Totals, noun: string): string {
  const parts = verdicts
    .filter((verdict) => totals[verdict] > 0)
    .map((verdict) => `${totals[verdict].toLocaleString('en-US')} ${verdict}`);
  return `${plural(totals.programs, noun)}, ${plural(totals.inputs, 'input')}: ${parts.join(', ') || 'nothing checked'}`;
}

/** `double-rounding in instcombine`. */
export function headline({ verdict, class: kind, pass }: Pick<FunctionResult, 'verdict' | 'class' | 'pass'>): string {
  return `${kind ?? verdict}${pass === undefined ? '' : ` in ${pass}`}`;
}

export function describeResult(result: FunctionResult): string {
  const { file, verdict, inputs, skipped, reason, lines } = result;
  const place = `${file}: @${result.function}`;
  if (lines) return [`${place}: mismatch, ${headline(result)}`, ...lines.map((line) => `  ${line}`)].join('\n');
  const tried = verdict === 'proved' || verdict === 'passed' ? ` on ${plural(inputs, 'input')}` : '';
  const left = skipped && tried ? `; ${skipped.toLocaleString('en-US')} more were left unjudged at a limit` : '';
  return `${place}: ${headline(result)}${tried}${left}${reason ? `: ${reason}` : ''}`;
}
