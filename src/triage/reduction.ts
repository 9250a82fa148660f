import { alone } from '../../fuzz/reduce/candidates.ts';
import { canonical, withoutNumbers } from '../../fuzz/reduce/canonical.ts';
import type { Program } from '../../interp/ir/module.ts';
import { type Effort, reducing } from '../../interp/refinement/effort.ts';
import { isObserved, severityOf, symptomOf } from '../../interp/refinement/symptom.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import { listedInputs, searchedShape } from '../check/input-source.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { openSubject, type SubjectSpec } from '../subjects/open.ts';
import { unlessRefused } from '../system/errors.ts';
import { carriedFrom } from './carried-input.ts';
import { causeOf } from './cause.ts';
import { shrinkInCompany } from './company.ts';
import { partingOf } from './edits.ts';
import { type Failure, failuresOf } from './failure.ts';
import { shorterPipelines } from './pipelines.ts';
import { type SameFailure, shrink } from './reducer.ts';
import { withOutputRemembered } from './remembered-output.ts';
import { keepsFault } from './same-fault.ts';
import { crashSignature } from './signature.ts';
import { x87FaultOf } from './x87.ts';

/** A subject, and what names it. */
export interface OpenedSubject {
  readonly spec: SubjectSpec;
  readonly subject: Subject;
}

export interface Reduction extends OpenedSubject {
  readonly failure: Failure;
}

export interface ReductionOptions {
  readonly link: JudgeOptions['link'];
  /** A failure is never reduced to one that is ignored. */
  readonly ignored?: JudgeOptions['ignored'];
  /**
   * `class` keeps the failure's class. `root` keeps only its symptom, and lets that change where a part of the program
   * already fails: one wrong value may show later as poison, and findings are grouped by where they start.
   */
  readonly keep: 'class' | 'root';
  readonly onStep?: (failure: Failure) => void;
}

export function sameAs(start: Failure, keep: ReductionOptions['keep']): SameFailure {
  let current = start;
  const looksAlike = (next: Failure, isPart: boolean): boolean => {
    if (next.verdict === 'crash')
      return current.verdict === 'crash' && crashSignature(next.reason) === crashSignature(current.reason);
    if (current.verdict === 'crash') return false;
    const [was, now] = [current.finding, next.finding];
    if (isObserved(was.mismatch) && !isObserved(now.mismatch)) return false;
    // Its example stands for all that x87 explains, so it must not become one of another fault.
    const x87 = x87FaultOf(was);
    if (x87 && x87FaultOf(now) !== x87) return false;
    if (keep === 'class') return causeOf(now).class === causeOf(was).class;
    // An edit is the same fault however it shows, and its worst showing names the group.
    const isWorse = partingOf(was).edits.length > 0 && severityOf(now.mismatch) > severityOf(was.mismatch);
    return isPart || isWorse || symptomOf(now.mismatch) === symptomOf(was.mismatch);
  };
  return (next, isPart) => {
    const isSame = next.pass === start.pass && looksAlike(next, isPart) && keepsFault(start, current, next);
    if (isSame) current = next;
    return isSame;
  };
}

/** The input that is carried along stands in for a sweep. A cut that makes a loop run far longer is not worth its time. */
function briskEffort(failure: Failure): Effort {
  const steps = failure.verdict === 'mismatch' ? failure.finding.mismatch.before.steps : 0;
  const maxSteps = Math.min(reducing.maxSteps, 1000 + 8 * steps);
  return { ...reducing, exhaustiveBits: reducing.costlyExhaustiveBits, maxSteps };
}

const subjects = new Map<string, Promise<Subject | undefined>>();

/** Undefined if the tool refuses this pipeline. */
export async function opened(spec: SubjectSpec): Promise<Subject | undefined> {
  const key = JSON.stringify(spec);
  if ((await subjects.get(key))?.watched?.changed) subjects.delete(key);
  const subject = subjects.get(key) ?? openSubject(spec).then(withOutputRemembered, unlessRefused);
  subjects.set(key, subject);
  return subject;
}

/** Makes a failure as small as it can be: the pipeline, the program and its names. */
export async function reduceFailure(
  start: Reduction,
  { link, ignored, keep, onStep }: ReductionOptions,
): Promise<Reduction> {
  const isSame = sameAs(start.failure, keep);
  const isOfEnds = start.failure.verdict === 'mismatch' && start.failure.finding.endToEnd;
  const options: JudgeOptions = { effort: reducing, link, ignored, detail: isOfEnds ? 'end-to-end' : undefined };
  const searching = { ...options, effort: keep === 'root' ? briskEffort(start.failure) : reducing };
  const again = async (
    subject: Subject,
    program: Program,
    { failure }: Reduction,
    suggest = suggestionOf(failure),
  ): Promise<Failure | undefined> =>
    (await failuresOf(subject, program, { ...options, effort: { ...reducing, suggest } })).find((found) =>
      isSame(found, false),
    );

  async function withShorterPipeline(current: Reduction): Promise<Reduction> {
    const { failure } = current;
    const seen = failure.verdict === 'mismatch' ? (failure.finding.unlinked ?? failure.finding).before : undefined;
    for await (const { spec, isLonePass } of shorterPipelines(current.spec, failure.pass)) {
      const subject = await opened(spec);
      // A pass alone is given what the passes before it had made.
      const found = subject && (await again(subject, alone((isLonePass && seen) || failure.program), current));
      if (subject && found)
        return isLonePass ? { spec, subject, failure: found } : withShorterPipeline({ spec, subject, failure: found });
    }
    return current;
  }

  /** Where the two programs part is told best by names, and the reducer's first cut is there. */
  async function withNames(current: Reduction): Promise<Failure> {
    const { subject, failure } = current;
    const program = alone(failure.program);
    const named = failure.verdict === 'mismatch' && failure.finding.after && withoutNumbers(program);
    return (named && (await again(subject, named, current, () => failure.finding.input))) || { ...failure, program };
  }

  if (start.failure.company)
    return { ...start, failure: await shrinkInCompany(start.subject, start.failure, searching, isSame, onStep) };
  const first = await withShorterPipeline(start);
  const failure = await shrink(first.subject, await withNames(first), searching, isSame, onStep);
  const current =
    first.spec === start.spec && first.failure.program !== failure.program
      ? await withShorterPipeline({ ...first, failure })
      : { ...first, failure };
  const last = current.failure;
  const named = canonical(last.program);
  const input = last.verdict === 'mismatch' ? last.finding.input : undefined;
  // The full search may come upon a worse symptom than the one that was kept, so the input is also tried by itself.
  const confirmed =
    (await again(current.subject, named, current, input && ((): Input => input))) ??
    (
      await failuresOf(current.subject, named, {
        ...options,
        givenInputs:
          input &&
          ((program) => [listedInputs(searchedShape([program], { ...reducing, suggest: () => input }), [input])]),
      })
    ).find((found) => isSame(found, false));
  // A fault that goes by the names of values needs those that it had.
  const kept = confirmed ?? (await again(current.subject, last.program, current, input && ((): Input => input)));
  return kept ? { ...current, failure: kept } : first;
}

function suggestionOf(failure: Failure): JudgeOptions['effort']['suggest'] {
  return failure.verdict === 'mismatch' ? carriedFrom(failure.finding).suggest : undefined;
}
