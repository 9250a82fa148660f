import type { Program } from '../../interp/ir/module.ts';
import type { JudgeOptions } from '../check/pipeline.ts';
import { SetupError } from '../system/errors.ts';
import { causeOf, type MismatchClass } from './cause.ts';
import type { Failure } from './failure.ts';
import { type Example, exampleOf, keyOf } from './group.ts';
import { type Opened, reduceFailure } from './reduction.ts';

/** One failure of one program. It has an example unless its key was already known. */
export interface Sighting {
  readonly key: string;
  readonly example?: Example;
}

export interface SightingOptions {
  readonly link: JudgeOptions['link'];
  readonly ignore: readonly MismatchClass[];
  /** Whether a failure with this key needs reducing. */
  readonly isNew: (key: string) => boolean;
  readonly onWarning: (message: string) => void;
}

export const isIgnored = (failure: Failure, ignore: readonly MismatchClass[]): boolean =>
  failure.verdict === 'mismatch' && ignore.length > 0 && ignore.includes(causeOf(failure.finding).class);

/** Finds the group of each of a program's failures. */
export async function sightingsIn(
  opened: Opened,
  program: Program,
  failures: readonly Failure[],
  options: SightingOptions,
): Promise<Sighting[]> {
  const sightings: Sighting[] = [];
  for (const failure of failures) {
    if (isIgnored(failure, options.ignore)) continue;
    const key = keyOf(failure);
    if (!options.isNew(key)) {
      sightings.push({ key });
      continue;
    }
    const start = { ...opened, failure };
    const reduced = await reduceFailure(start, { link: options.link, keep: 'root' }).catch((error) => {
      if (error instanceof SetupError) throw error;
      // The finding stands, whatever went wrong in making it smaller.
      options.onWarning(`a finding in @${program.fn.name} is left unreduced, because of an internal error: ${error}`);
      return start;
    });
    sightings.push({ key, example: await exampleOf(reduced, program) });
  }
  return sightings;
}
