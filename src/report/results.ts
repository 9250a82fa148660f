import { spellName } from '../../interp/ir/names.ts';
import { type Totals, verdicts } from '../check/verdict.ts';
import { oneLine, plural } from '../system/words.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import { knownLines } from './known.ts';
import { placeOf, sourceLines } from './places.ts';

export function describeTotals(totals: Totals, noun: string): string {
  const parts = verdicts
    .filter((verdict) => totals[verdict] > 0)
    .map((verdict) => `${totals[verdict].toLocaleString('en-US')} ${verdict}`);
  if (totals.compiled) {
    const all = [`${totals.compiled.toLocaleString('en-US')} compiled`, ...parts].join(', ');
    return `${plural(totals.programs, noun)}, none of them run: ${all}`;
  }
  return `${plural(totals.programs, noun)}, ${plural(totals.inputs, 'input')}: ${parts.join(', ') || 'nothing checked'}`;
}

/** `double-rounding in instcombine`. */
export function headline(result: Pick<FunctionResult, 'verdict' | 'class' | 'pass' | 'with'>): string {
  const { verdict, class: kind, pass } = result;
  const company = result.with
    ? `, when compiled with ${result.with.map((name) => `@${spellName(name)}`).join(', ')}`
    : '';
  return `${kind ?? verdict}${pass === undefined ? '' : ` in ${pass}`}${company}`;
}

export function describeResult(result: FunctionResult): string {
  const { verdict, inputs, skipped, reason, lines } = result;
  const place = oneLine(placeOf(result));
  if (lines)
    return [
      `${place}: mismatch, ${headline(result)}`,
      ...[...sourceLines(result), ...lines, ...knownLines(result)].map((line) => `  ${line}`),
    ]
      .map(oneLine)
      .join('\n');
  if (verdict === 'compiled') return `${place}: compiled, and not run`;
  if (result.regions !== undefined)
    return `${place}: proved by parts, with ${plural(result.regions, 'changed region')}`;
  const tried = verdict === 'proved' || verdict === 'passed' ? ` on ${plural(inputs, 'input')}` : '';
  const left = skipped && tried ? `; ${skipped.toLocaleString('en-US')} more were left unjudged` : '';
  const apart = result.ulps && tried ? `, up to ${plural(result.ulps, 'ulp')} apart` : '';
  const { reached = 0, total = 0 } = result.blocks ?? {};
  const unreached =
    tried && reached < total
      ? `; ${total - reached} of the new program's ${total} blocks ${total - reached === 1 ? 'was' : 'were'} never reached`
      : '';
  const line = `${place}: ${headline(result)}${tried}${apart}${left}${unreached}${reason ? `: ${reason}` : ''}`;
  return [line, ...knownLines(result)].join('\n  ');
}
