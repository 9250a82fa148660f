import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { GeneratorOptions } from '../../fuzz/generator/program.ts';
import { halfForms } from '../../fuzz/mutate/seeds.ts';
import { InputError } from '../../interp/base/errors.ts';
import { judgedFunctions, type Program } from '../../interp/ir/module.ts';
import { lacking, needsOf } from '../../interp/ir/needs.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { unsupportedReason } from '../../interp/semantics/support.ts';
import { linker } from '../builtins/linker.ts';
import { expandFolders, irTextOf } from '../system/ir-files.ts';

/** The user's files that a campaign mutates. Its programs depend on their contents, and so on `hash`. */
export interface Corpus {
  readonly paths: readonly string[];
  readonly hash: string;
}

export function corpusAt(paths: readonly string[]): Corpus {
  const hash = createHash('sha256');
  for (const file of expandFolders(paths)) hash.update(readFileSync(file));
  return { paths, hash: hash.digest('hex') };
}

/** The programs to mutate. A test suite always has some files that are not meant to parse, so those are only reported. */
export function seedsIn(corpus: Corpus, options: GeneratorOptions, onWarning: (message: string) => void): Program[] {
  if (corpusAt(corpus.paths).hash !== corpus.hash)
    throw new InputError(`the corpus in ${corpus.paths.join(', ')} has changed since the run began`);
  const link = linker([]);
  const unread: string[] = [];
  const seeds = expandFolders(corpus.paths).flatMap((file) => {
    try {
      const module = readModule(irTextOf(readFileSync(file), file), file);
      const programs = judgedFunctions(module).map((fn) => link({ module, fn }));
      return programs.filter((program) => !unsupportedReason(program)).flatMap(halfForms);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      unread.push(error.message);
      return [];
    }
  });
  const usable = seeds.filter((seed) => !lacking(needsOf(seed), options));
  if (usable.length === 0)
    throw new InputError(
      unread[0] ??
        `${corpus.paths.join(', ')} holds no supported floating-point function to mutate that the subject and --without allow`,
    );
  if (unread.length > 0)
    onWarning(`${unread.length} of the corpus's files cannot be read and are left out; the first: ${unread[0]}`);
  return usable;
}
