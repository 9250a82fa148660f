import type { LitResult } from '../campaign/lit-result.ts';
import type { LitSummary } from '../lit/plan.ts';
import { describeUnused } from '../lit/shortfall.ts';
import { oneLine, plural } from '../system/words.ts';

/** What follows a function's name, to tell its results apart. */
export const underRun = ({ run }: LitResult): string => (run ? ` (RUN line ${run.line}, ${run.subject})` : '');

export const runLineOf = ({ run }: LitResult): string[] => (run ? [`RUN       line ${run.line}: ${run.command}`] : []);

/** What follows a result in `check`. */
export function runDetails(result: LitResult): string[] {
  const { run, replay } = result;
  const more = run && replay ? [`subject   ${run.subject}`, `replay    ${replay}`] : [];
  return [...runLineOf(result), ...more].map((line) => `  ${oneLine(line)}`);
}

export function describeLines({ tests, lines, judged, unused }: LitSummary): string[] {
  return [
    ...unused.map((line) => oneLine(`not used: ${describeUnused(line)}`)),
    `${plural(tests, 'test')}, ${plural(lines, 'RUN line')}: ${judged.toLocaleString('en-US')} judged, ${(lines - judged).toLocaleString('en-US')} not used`,
  ];
}
