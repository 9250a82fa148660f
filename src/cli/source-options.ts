import type { InferredOptionTypes } from 'yargs';
import { type Programs, readPrograms } from '../api/user-files.ts';
import { flagWords, text } from './option-values.ts';
import { listener } from './output.ts';
import { subjectFrom, type subjectOptions } from './subject-options.ts';

const group = 'Source files:';

export const sourceOptions = {
  cc: { ...text("The clang or rustc that turns them into IR [default: the subject's version, or the newest]"), group },
  cflags: { ...flagWords('cflags', "More flags for it: --cflags='-Iinclude -ffast-math'"), group },
} as const;

/** Reads IR files, and compiles source files for the subject. */
export function programsFrom(
  paths: readonly string[],
  args: InferredOptionTypes<typeof sourceOptions & typeof subjectOptions>,
): Promise<Programs> {
  return readPrograms(paths, subjectFrom(args), { cc: args.cc, cflags: args.cflags }, listener);
}
