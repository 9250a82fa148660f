import type { Program } from '../../interp/ir/module.ts';
import type { JudgeOptions } from '../check/options.ts';
import { SetupError } from '../system/errors.ts';
import { crashingPart } from './crashing-part.ts';
import type { Failure } from './failure.ts';
import { formOf } from './forms.ts';
import { type Example, keyOf } from './group.ts';
import { type OpenedSubject, reduceFailure } from './reduction.ts';
import { reproducibleExample } from './reproducible.ts';

/** One failure of one program. It has an example unless its key was already known. */
export interface KeyedFailure {
  readonly key: string;
  /** The operation and the exact types at which it fails, where those can be told. */
  readonly form?: string;
  readonly example?: Example;
}

export interface KeyingOptions {
  readonly link: JudgeOptions['link'];
  readonly ignored?: JudgeOptions['ignored'];
  /** Whether a failure with this key needs reducing. */
  readonly isNew: (key: string) => boolean;
  readonly onWarning: (message: string) => void;
}

/** Finds the group of each of a program's failures. */
export async function keyFailures(
  opened: OpenedSubject,
  program: Program,
  failures: readonly Failure[],
  options: KeyingOptions,
): Promise<KeyedFailure[]> {
  const { link, ignored } = options;
  const keyed: KeyedFailure[] = [];
  for (const whole of failures) {
    const failure = await crashingPart(opened.subject, whole, link);
    const key = keyOf(failure);
    const form = formOf(failure);
    if (!options.isNew(key)) {
      keyed.push({ key, form });
      continue;
    }
    const start = { ...opened, failure };
    const reduced = await reduceFailure(start, { link, ignored, keep: 'root' }).catch((error) => {
      if (error instanceof SetupError) throw error;
      // The finding stands, whatever went wrong in making it smaller.
      options.onWarning(`a finding in @${program.fn.name} is left unreduced, because of an internal error: ${error}`);
      return start;
    });
    const original = failure.company ? failure.program : program;
    keyed.push({ key, form, example: await reproducibleExample(reduced, original, options.onWarning) });
  }
  return keyed;
}
