import { Unsupported, UnsupportedOutput } from '../../interp/base/errors.ts';
import type { ToolFailure } from '../system/errors.ts';
import type { BlockCount } from './coverage.ts';
import type { Finding, TestedPair } from './finding.ts';
import type { Inputs } from './input-source.ts';
import { type ProofByParts, proofOf } from './proof.ts';

/** Totals always count these. `--compile-only` has one more verdict, `compiled`, which says nothing of the code. */
export const verdicts = ['proved', 'passed', 'unchanged', 'mismatch', 'undecided', 'unsupported', 'crash'] as const;
export type Verdict = (typeof verdicts)[number] | 'compiled';

/** Why a function has no decision. */
interface Unjudged {
  readonly reason: string;
  /** The subject, and not the input, made it impossible to judge. One such function keeps a run from being green. */
  readonly blamesSubject?: true;
  /** There was nothing to decide, as for a helper that was inlined and dropped, so `--min-decided` leaves it out. */
  readonly exempt?: true;
}

/** What became of one function. */
export type CheckResult = {
  readonly inputs: number;
  /** The passes that changed the function, and whether each change was decided. */
  readonly changes?: readonly { readonly pass: string; readonly decided: boolean }[];
  /** The other functions, in the module's order, that a mismatch or crash needs to be compiled with. */
  readonly company?: readonly string[];
  /** The greatest distance seen in an approximate value. */
  readonly ulps?: number;
  /** Of the new program, if it is IR. */
  readonly blocks?: BlockCount;
} & (
  | { readonly verdict: 'unchanged' | 'compiled' }
  /** `skipped` counts the inputs that a limit or the budget left unjudged, and `regions` those of a proof by parts. */
  | { readonly verdict: 'proved' | 'passed'; readonly skipped?: number; readonly regions?: number }
  /** One finding for each pass that made one, in the pipeline's order. */
  | { readonly verdict: 'mismatch'; readonly findings: readonly Finding[] }
  | (Unjudged & { readonly verdict: 'undecided'; readonly pass?: string; readonly skipped?: number })
  | (Unjudged & { readonly verdict: 'unsupported' })
  | { readonly verdict: 'crash'; readonly reason: string; readonly pass: string | undefined }
);

export const unsupported = (reason: string): CheckResult => ({ verdict: 'unsupported', inputs: 0, reason });

/** For a function whose new code is missing or cannot be read. */
export const blamed = (reason: string): CheckResult => ({
  verdict: 'unsupported',
  inputs: 0,
  reason,
  blamesSubject: true,
});

/** For a function that there is no need to judge. */
export const exempted = (reason: string): CheckResult => ({ verdict: 'unsupported', inputs: 0, reason, exempt: true });

/** For a function whose check ended the thread that ran it. */
export const unfinished = (reason: string): CheckResult => ({
  verdict: 'undecided',
  inputs: 0,
  reason,
  blamesSubject: true,
});

export const isBlamed = (result: CheckResult): boolean => 'blamesSubject' in result && result.blamesSubject === true;

/** The verdict on a function that the subject gave no final code for. `soFar` is that on its earlier stages. */
export function verdictOnFailure({ kind, reason, pass, company }: ToolFailure, soFar?: CheckResult): CheckResult {
  if (kind === 'crash')
    return {
      verdict: kind,
      inputs: soFar?.inputs ?? 0,
      changes: soFar?.changes,
      pass,
      reason,
      ...(company && { company }),
    };
  if (soFar && isBlamed(soFar)) return soFar;
  return { unsupported, unusable: blamed, dropped: exempted }[kind](reason);
}

export const findingsOf = (result: CheckResult): readonly Finding[] =>
  result.verdict === 'mismatch' ? result.findings : [];

/** Turns what an engine does not model into a verdict. */
export function unlessUnsupported<T>(work: () => T): T | CheckResult {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unsupported) return (error instanceof UnsupportedOutput ? blamed : unsupported)(error.message);
    throw error;
  }
}

/** The verdict on a function whose stages, and maybe its two ends, were tested on these inputs. */
export function verdictOn(
  stages: readonly TestedPair[],
  ends: TestedPair | undefined,
  given: Inputs,
  byParts?: ProofByParts,
): CheckResult {
  const { shape } = given;
  const all = ends ? [...stages, ends] : stages;
  const inputs = Math.max(...all.map(({ tested }) => tested.inputs));
  const changes = stages.flatMap(({ pass, after, tested }) =>
    pass === undefined || !after ? [] : [{ pass, decided: tested.worst !== undefined || tested.doubt === undefined }],
  );
  const found = (pairs: readonly TestedPair[]): Finding[] =>
    pairs.flatMap(({ tested: { worst, ulps }, ...pair }) =>
      worst ? [{ ...pair, shape, ...worst, ulps: ulps || undefined }] : [],
    );
  // The comparison of the ends adds nothing once a single pass is known to be wrong.
  const findings = found(stages.some(({ tested }) => tested.worst) ? stages : all);
  if (findings.length > 0) return { verdict: 'mismatch', inputs, findings, changes };

  const skipped = Math.max(...all.map(({ tested }) => tested.skipped)) || undefined;
  const blamedPair = all.find(({ tested }) => tested.blamesSubject);
  const proof = blamedPair ? undefined : proofOf(stages, given, byParts);
  if (proof) {
    const decided = changes.map(({ pass }) => ({ pass, decided: true }));
    return { verdict: 'proved', inputs, changes: decided, ...proof };
  }
  const doubted = blamedPair ?? stages.find(({ tested }) => tested.doubt);
  if (doubted?.tested.doubt) {
    const { doubt, blamesSubject } = doubted.tested;
    const reason = shape.launchProblem ? `${doubt}; ${shape.launchProblem}` : doubt;
    return {
      verdict: 'undecided',
      inputs,
      skipped,
      changes,
      pass: doubted.pass,
      reason,
      ...(blamesSubject && { blamesSubject }),
    };
  }
  const distances = all.flatMap(({ tested }) => tested.ulps ?? []);
  const ulps = distances.length > 0 ? { ulps: Math.max(...distances) } : {};
  return { verdict: 'passed', inputs, skipped, changes, ...ulps };
}

/** One result from those on several sets of the user's inputs. */
export function mergeResults(results: readonly CheckResult[]): CheckResult {
  const having = (...wanted: Verdict[]): CheckResult | undefined =>
    results.find(({ verdict }) => wanted.includes(verdict));
  const inputs = results.reduce((total, result) => total + result.inputs, 0);
  const worst =
    having('crash') ?? having('mismatch') ?? results.find(isBlamed) ?? having('unsupported') ?? having('undecided');
  return { ...(worst ?? results[0]), inputs };
}

/** `blamed` and `exempt` count the results with those marks. They and `compiled` are absent while there are none. */
export type Totals = Record<'programs' | 'inputs' | (typeof verdicts)[number], number> &
  Partial<Record<'blamed' | 'exempt' | 'compiled', number>>;

type Counted = Pick<CheckResult, 'verdict' | 'inputs'> & Pick<Unjudged, 'blamesSubject' | 'exempt'>;

export const emptyTotals = (): Totals =>
  Object.fromEntries(['programs', 'inputs', ...verdicts].map((name) => [name, 0])) as Totals;

export function count(totals: Totals, { verdict, inputs, blamesSubject, exempt }: Counted): Totals {
  totals.programs++;
  totals.inputs += inputs;
  totals[verdict] = (totals[verdict] ?? 0) + 1;
  if (blamesSubject) totals.blamed = (totals.blamed ?? 0) + 1;
  if (exempt) totals.exempt = (totals.exempt ?? 0) + 1;
  return totals;
}
