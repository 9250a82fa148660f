import { InputError } from '../../interp/base/errors.ts';
import { type Module, type Program, programOf } from '../../interp/ir/module.ts';
import { severityOf } from '../../interp/refinement/symptom.ts';
import { checkFunctions } from '../check/check.ts';
import type { JudgeOptions } from '../check/options.ts';
import { type Failure, failuresIn } from './failure.ts';
import type { Example } from './group.ts';
import { type OpenedSubject, reduceFailure } from './reduction.ts';
import { reproducibleExample } from './reproducible.ts';
import { withSimplestInput } from './simplest-input.ts';
import { placeOfFinding, placeOfFunction } from './source-place.ts';
import { withStage } from './stage.ts';

export interface ReduceOptions extends JudgeOptions {
  readonly onStep?: (failure: Failure) => void;
}

const gravity = (failure: Failure): number =>
  failure.verdict === 'crash' ? Number.POSITIVE_INFINITY : severityOf(failure.finding.mismatch);

/** Reduces the worst failure among these functions of a module. It is an `InputError` if none fails. */
export async function reduceModule(
  opened: OpenedSubject,
  module: Module,
  names: readonly string[],
  options: ReduceOptions,
): Promise<Example> {
  const { link, onStep, ignored } = options;
  const results = await checkFunctions(opened.subject, module, names, options);
  // In each function it is the failure that `check` shows: the first.
  const failures = results.flatMap(
    (result, index) => failuresIn(programOf(module, names[index]) as Program, result).at(0) ?? [],
  );
  if (failures.length === 0) {
    const verdicts = [
      ...new Set(
        results.map((result) => ('reason' in result ? `${result.verdict}: ${result.reason}` : result.verdict)),
      ),
    ];
    const file = module.source?.file ?? 'the module';
    throw new InputError(
      `${file} does not fail with ${opened.subject.description}, so there is nothing to reduce (${verdicts.slice(0, 3).join('; ')})`,
    );
  }
  const failure = failures.reduce((worst, other) => (gravity(other) > gravity(worst) ? other : worst));
  const reduced = await reduceFailure({ ...opened, failure }, { link, ignored, keep: 'class', onStep });
  const example = await reproducibleExample(
    { ...reduced, failure: await withSimplestInput(reduced.subject, reduced.failure, link) },
    failure.program,
  );
  const input = module.source?.file;
  const source =
    failure.verdict === 'crash' ? placeOfFunction(failure.program, input) : placeOfFinding(failure.finding, input);
  return { ...(await withStage(example)), ...(source && { source }) };
}
