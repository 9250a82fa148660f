import { reportOf } from '../api/options.ts';
import { isAllUnchanged } from '../check/shortfall.ts';
import { count, emptyTotals } from '../check/verdict.ts';
import type { LitSummary } from '../lit/plan.ts';
import { shortfallsOfLines } from '../lit/shortfall.ts';
import { describeLines, runDetails } from '../report/lit.ts';
import { describeResult, describeTotals } from '../report/results.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import { exitCodeOf } from './exit-code.ts';
import type { JudgeArgs } from './judge-options.ts';
import { listener, noteCaveats, print, printJson, showProgress } from './output.ts';

export const needsAttention = ({ verdict, exempt }: FunctionResult): boolean =>
  !exempt && !['proved', 'passed', 'unchanged', 'compiled'].includes(verdict);

/** Prints the results that `isShown` picks as they come, or all as one JSON object. Gives the exit code. */
export async function printResults(
  all: AsyncIterable<FunctionResult> | Iterable<FunctionResult>,
  args: JudgeArgs,
  isShown: (result: FunctionResult) => boolean,
  more: { readonly endToEnd?: boolean; readonly lit?: LitSummary } = {},
): Promise<number> {
  const [totals, results] = [emptyTotals(), [] as FunctionResult[]];
  for await (const result of all) {
    results.push(result);
    showProgress('');
    if (!args.json && isShown(result)) print([describeResult(result), ...runDetails(result)].join('\n'));
    showProgress(describeTotals(count(totals, result), 'function'));
  }
  showProgress('');
  const shortfalls = [
    ...(more.lit ? shortfallsOfLines(more.lit, args['min-decided']) : []),
    ...(more.lit?.judged === 0 ? [] : reportOf(results, args['min-decided']).shortfalls),
  ];
  if (more.lit && !args.json) print(describeLines(more.lit).join('\n'));
  const unlisted = results.filter((result) => result.exempt && !isShown(result)).length;
  const hint = unlisted > 0 ? `; ${unlisted} of them needed no check (--verbose says why)` : '';
  if (args.json) printJson({ ...more, totals, results, shortfalls });
  else print(describeTotals(totals, 'function') + hint + (more.endToEnd ? ' (end to end, not pass by pass)' : ''));
  noteCaveats(results);
  if (isAllUnchanged(totals)) listener.onWarning('every function was left unchanged, so nothing was run');
  return exitCodeOf(args, totals.mismatch + totals.crash, shortfalls);
}
