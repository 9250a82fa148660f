import { count, emptyTotals, type Ruling, type Totals } from '../check/verdict.ts';
import { describeResult, describeTotals } from '../report/results.ts';
import { type FunctionResult, resultOf } from '../triage/evidence.ts';
import type { JudgeArgs } from './judge-options.ts';
import { exitCodeFor, print, printJson, showProgress } from './output.ts';

/** Collects one result a function, and prints them as they come or as one JSON object. */
export class Results {
  readonly totals: Totals = emptyTotals();
  private readonly results: FunctionResult[] = [];
  private readonly args: JudgeArgs;

  constructor(args: JudgeArgs) {
    this.args = args;
  }

  add(file: string, name: string, ruling: Ruling): void {
    const result = resultOf(file, name, ruling, this.args.ignore ?? []);
    count(this.totals, result);
    this.results.push(result);
    showProgress('');
    if (!this.args.json && result.verdict !== 'unchanged') print(describeResult(result));
    showProgress(describeTotals(this.totals, 'function'));
  }

  /** Gives the exit code. */
  finish(more: { readonly endToEnd?: boolean } = {}): number {
    const { totals, results } = this;
    showProgress('');
    if (this.args.json) printJson({ ...more, totals, results });
    else print(describeTotals(totals, 'function') + (more.endToEnd ? ' (end to end, not pass by pass)' : ''));
    return exitCodeFor(totals, this.args['exit-zero'] ?? false);
  }
}
