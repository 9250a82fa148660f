import type { Finding } from './finding.ts';
import type { Trial } from './refinement-test.ts';

export const verdicts = ['proved', 'passed', 'unchanged', 'mismatch', 'undecided', 'unsupported', 'crash'] as const;
export type Verdict = (typeof verdicts)[number];

/** What became of one function. */
export interface Ruling {
  readonly verdict: Verdict;
  readonly inputs: number;
  /** The inputs that a limit or the budget left unjudged. */
  readonly skipped?: number;
  /** The pass that crashed, or whose result is undecided. */
  readonly pass?: string;
  readonly reason?: string;
  /** For a mismatch: one for each pass that made one, in the pipeline's order. */
  readonly findings?: readonly Finding[];
  /** The passes that changed the function, and whether each change was decided. */
  readonly changes?: readonly { readonly pass: string; readonly decided: boolean }[];
}

export type Totals = Record<'programs' | 'inputs' | Verdict, number>;

export function emptyTotals(): Totals {
  return {
    programs: 0,
    inputs: 0,
    proved: 0,
    passed: 0,
    unchanged: 0,
    mismatch: 0,
    undecided: 0,
    unsupported: 0,
    crash: 0,
  };
}

export function count(totals: Totals, { verdict, inputs }: Pick<Ruling, 'verdict' | 'inputs'>): Totals {
  totals.programs++;
  totals.inputs += inputs;
  totals[verdict]++;
  return totals;
}

/** Why a trial that found no mismatch is no pass either; undefined if it is one. */
export function doubtOf(trial: Trial): string | undefined {
  if (trial.undecided !== undefined || trial.agreed > 0) return trial.undecided;
  return trial.vacuous > 0
    ? 'on every input tried, the old program has UB or gives only poison'
    : 'the step budget ran out';
}
