import type { Program } from '../../interp/ir/module.ts';
import { crashingPart } from './crashing-part.ts';
import type { Failure } from './failure.ts';
import { formOf } from './forms.ts';
import { type Example, keyOf } from './group.ts';
import { type ExampleOptions, exampleFor } from './reduced-example.ts';
import type { OpenedSubject } from './reduction.ts';
import { withOutputRemembered } from './remembered-output.ts';

/** One failure of one program. It has an example unless its key was already known. */
export interface KeyedFailure {
  readonly key: string;
  /** The operation and the exact types at which it fails, where those can be told. */
  readonly form?: string;
  readonly example?: Example;
}

export interface KeyingOptions extends ExampleOptions {
  /** Whether a failure with this key needs reducing. */
  readonly isNew: (key: string) => boolean;
}

/** Finds the group of each of a program's failures. */
export async function keyFailures(
  { spec, subject: given }: OpenedSubject,
  program: Program,
  failures: readonly Failure[],
  options: KeyingOptions,
): Promise<KeyedFailure[]> {
  const subject = withOutputRemembered(given);
  const keyed: KeyedFailure[] = [];
  for (const whole of failures) {
    const failure = await crashingPart(subject, whole, options.link);
    const key = keyOf(failure);
    const form = formOf(failure);
    if (!options.isNew(key)) {
      keyed.push({ key, form });
      continue;
    }
    const original = failure.company ? failure.program : program;
    keyed.push({ key, form, example: await exampleFor({ spec, subject, failure }, original, options) });
  }
  return keyed;
}
