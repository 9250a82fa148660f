import { createHash } from 'node:crypto';
import { type Candidate, candidates } from '../../fuzz/reduce/candidates.ts';
import { withSymbols } from '../../fuzz/reduce/canonical.ts';
import { sizeOf } from '../../fuzz/reduce/size.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { checkLazily } from '../check/check.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { CheckResult } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { unlessRefused } from '../system/errors.ts';
import { carriedFrom } from './carried-input.ts';
import { type Failure, failuresIn, isHang } from './failure.ts';

/** Whether a candidate's failure is the one being reduced. */
export type SameFailure = (failure: Failure, isPart: boolean) => boolean;

/** How many candidates go to one start of a tool. A crash or hang ends the start, so then there are fewer. */
const batchSizes = { first: 16, most: 64, crash: 4, inProcess: 1 } as const;
/** A batch is cut short at this many instructions, since the first candidate that fails makes the rest needless. */
const batchInstructions = 800;
/** Making candidates of this many instructions costs about as much as one start, so a small program's batch is longer. */
const startInstructions = 200;

/** A fingerprint leaves out hints and debug information, but dropping those is a step too. */
const keyOf = (program: Program): string =>
  `${sizeOf(program)} ${createHash('sha256').update(fingerprint(program)).digest('base64')}`;

/** Gives each candidate's result when asked. Most are never judged, because an earlier one fails. */
async function resultsFor(
  subject: Subject,
  programs: readonly Program[],
  options: JudgeOptions,
): Promise<(() => CheckResult)[]> {
  const module = mergeModules(programs.map((program) => program.module));
  return checkLazily(
    subject,
    module,
    programs.map(({ fn }) => fn.name),
    options,
  );
}

class Reducer {
  private readonly subject: Subject;
  private readonly options: JudgeOptions;
  private readonly isSame: SameFailure;
  private readonly tried = new Set<string>();
  private lastStep = 0;

  constructor(subject: Subject, options: JudgeOptions, isSame: SameFailure) {
    this.subject = subject;
    this.options = options;
    this.isSame = isSame;
  }

  /** The first candidate that still fails, or undefined if none does. */
  async step(current: Failure): Promise<Failure | undefined> {
    const carried = current.verdict === 'mismatch' ? carriedFrom(current.finding) : undefined;
    const effort = { ...this.options.effort, suggest: carried?.suggest };
    const options = { ...this.options, effort, expectsHang: isHang(current) };
    const remaining = candidates(current.program, { ...carried, lastStep: this.lastStep });
    const inProcess = !this.subject.sharesRuns;
    const fixedSize = inProcess ? batchSizes.inProcess : current.verdict === 'crash' ? batchSizes.crash : undefined;
    const worthAStart = Math.floor(startInstructions / instructionsOf(current.program.fn).length);
    const firstSize = Math.min(batchSizes.most, Math.max(batchSizes.first, worthAStart));
    for (let size = firstSize; ; size = Math.min(2 * size, batchSizes.most)) {
      const batch = this.take(remaining, fixedSize ?? size);
      if (batch.length === 0) return undefined;
      const programs = batch.map(([, { program }], at) =>
        withSymbols(program, (kind, index) => `${kind[0]}${at}.${index}`),
      );
      // The tool may refuse a candidate that our verifier accepts.
      const results = await resultsFor(this.subject, programs, options).catch(unlessRefused);
      for (const [at, [key, { isPart, step }]] of batch.entries()) {
        this.tried.add(key);
        // Candidates share a run only to save time, so one must not fail for the sake of another.
        const counts = (found: Failure): boolean =>
          (batch.length === 1 || !found.company) && this.isSame(found, isPart);
        const failure = results && failuresIn(programs[at], results[at]()).find(counts);
        if (!failure) continue;
        this.lastStep = step;
        return failure;
      }
    }
  }

  private take(remaining: Iterator<Candidate>, size: number): [string, Candidate][] {
    const batch = new Map<string, Candidate>();
    for (let instructions = 0; batch.size < size && instructions < batchInstructions; ) {
      const { done, value } = remaining.next();
      if (done) break;
      const key = keyOf(value.program);
      if (this.tried.has(key) || batch.has(key)) continue;
      batch.set(key, value);
      instructions += instructionsOf(value.program.fn).length;
    }
    return [...batch];
  }
}

/** Takes smaller and smaller programs that fail in the same way. It ends because each is smaller than the last. */
export async function shrink(
  subject: Subject,
  start: Failure,
  options: JudgeOptions,
  isSame: SameFailure,
  onStep?: (failure: Failure) => void,
): Promise<Failure> {
  const reducer = new Reducer(subject, options, isSame);
  let current = start;
  for (let next = await reducer.step(current); next; next = await reducer.step(current)) {
    current = next;
    onStep?.(current);
  }
  return current;
}
