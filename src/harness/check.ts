import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { type Module, type Program, programOf } from '../../interp/ir/module.ts';
import type { Detail, Step, Subject, Transform, Transformation } from '../subjects/subject.ts';
import { type JudgeOptions, judgeStages } from './pipeline.ts';
import type { Ruling } from './verdict.ts';

export interface CheckOptions extends JudgeOptions {
  readonly detail: Detail;
}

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
  for (const [index, ruling] of rulings.entries()) {
    if (ruling.verdict !== 'mismatch') continue;
    const wasShared = subject.sharesRuns && names.length > 1;
    if (options.detail !== 'end-to-end' && (!wasShared || options.unconfirmed)) continue;
    // Alone and pass by pass: that names the pass, and shows that the finding does not come from our batching.
    const [again] = await subject.transform(module, [names[index]], 'each-pass');
    if (areAlike(again, transformations[index])) continue;
    const alone = judge(names[index], again);
    const reason = 'they differ only when the subject is given other functions as well';
    rulings[index] = alone.verdict === 'mismatch' ? alone : { verdict: 'undecided', inputs: ruling.inputs, reason };
  }
  return rulings;
}
