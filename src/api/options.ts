import type { Judging } from '../campaign/judging.ts';
import { shortfallsOf } from '../check/shortfall.ts';
import type { Totals } from '../check/verdict.ts';
import { count, emptyTotals } from '../check/verdict.ts';
import type { FunctionResult } from '../triage/evidence.ts';

/** How a command tells of its work before it has a result. */
export interface Listener {
  readonly onWarning: (message: string) => void;
  /** For what the user should know, but is no weakness of the check. */
  readonly onNote?: (message: string) => void;
  readonly onProgress?: (text: string) => void;
}

export interface CheckSettings extends Judging {
  /** Only these functions. */
  readonly functions?: readonly string[];
}

/** As `--json` prints it. */
export interface Report {
  readonly format: 1;
  readonly totals: Totals;
  readonly results: readonly FunctionResult[];
  /** Why too little was checked for the result to be green; empty if enough was. */
  readonly shortfalls: readonly string[];
}

export function reportOf(results: readonly FunctionResult[], minDecided?: number): Report {
  const totals = results.reduce(count, emptyTotals());
  const blamed = results.find(({ blamesSubject }) => blamesSubject);
  const shortfalls = shortfallsOf(totals, minDecided, blamed && `@${blamed.function}: ${blamed.reason}`);
  return { format: 1, totals, results, shortfalls };
}
