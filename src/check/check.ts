import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { type Module, type Program, programOf } from '../../interp/ir/module.ts';
import type { Detail, Step, Subject, Transform, Transformation } from '../subjects/common/subject.ts';
import { chunks } from '../system/split-batch.ts';
import { type JudgeOptions, judgeStages } from './pipeline.ts';
import type { Ruling } from './verdict.ts';

export interface CheckOptions extends JudgeOptions {
  readonly detail: Detail;
}

export const onlyInCompany = 'they differ only when the subject is given other functions as well';

export function judgeTransformation(
  first: Program,
  { steps, crash, unsupported }: Transformation,
  subject: Transform,
  options: CheckOptions,
): Ruling {
  const judged: Ruling =
    steps.length > 0 ? judgeStages(first, steps, subject.pipeline, options) : { verdict: 'unchanged', inputs: 0 };
  if (judged.verdict === 'mismatch') return judged;
  if (crash)
    return {
      verdict: 'crash',
      inputs: judged.inputs,
      pass: crash.pass,
      reason: crash.message,
      changes: judged.changes,
    };
  return unsupported === undefined ? judged : { verdict: 'unsupported', inputs: 0, reason: unsupported };
}

function areAlike(a: Transformation, b: Transformation): boolean {
  const isRepeated = ({ pass, program }: Step, index: number): boolean =>
    pass === b.steps[index].pass && fingerprint(program) === fingerprint(b.steps[index].program);
  return a.steps.length === b.steps.length && a.steps.every(isRepeated);
}

/** One ruling for each of these functions of the module, in order. */
export async function checkFunctions(
  subject: Subject,
  module: Module,
  names: readonly string[],
  options: CheckOptions,
): Promise<Ruling[]> {
  if (subject.kind === 'backend') return subject.check(module, names, options);
  const judge = (name: string, transformation: Transformation): Ruling =>
    judgeTransformation(programOf(module, name) as Program, transformation, subject, options);
  const transformations = await subject.transform(module, names, options.detail);
  const rulings = names.map((name, index) => judge(name, transformations[index]));
  const wasShared = subject.sharesRuns && names.length > 1;
  if (options.detail !== 'end-to-end' && (!wasShared || options.unconfirmed)) return rulings;
  // Pass by pass, which names the pass; and alone, which shows that the finding does not come from our batching.
  const wrong = [...rulings.keys()].filter((index) => rulings[index].verdict === 'mismatch');
  for (const some of chunks(wrong, options.unconfirmed ? names.length : 1)) {
    const theirNames = some.map((index) => names[index]);
    for (const [at, again] of (await subject.transform(module, theirNames, 'each-pass')).entries()) {
      const index = some[at];
      if (areAlike(again, transformations[index])) continue;
      const second = judge(names[index], again);
      const { inputs } = rulings[index];
      rulings[index] = second.verdict === 'mismatch' ? second : { verdict: 'undecided', inputs, reason: onlyInCompany };
    }
  }
  return rulings;
}
