import { InputError } from '../../interp/base/errors.ts';
import { type Program, programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { reproOf } from '../repro/repro.ts';
import { SetupError } from '../system/errors.ts';
import { checkWords } from './check-words.ts';
import { withFewerFlags } from './fewer-flags.ts';
import { type Example, exampleOf } from './group.ts';
import type { Reduction } from './reduction.ts';
import { surveyed } from './survey.ts';

async function withRepro(example: Example, { spec, subject, failure }: Reduction): Promise<Example> {
  const ir = example.files['before.ll'];
  const module = readModule(ir, 'before.ll');
  const output = async (text: string): Promise<string | undefined> => {
    try {
      const known = text === ir ? example.files[subject.outputName ?? ''] : undefined;
      return known ?? (await subject.apply(readModule(text, 'before.ll')));
    } catch (error) {
      if (error instanceof SetupError || error instanceof InputError) return undefined;
      throw error;
    }
  };
  const { method, script, test } = await reproOf({
    spec,
    subject,
    program: programOf(module, failure.program.fn.name) as Program,
    ir,
    fault: failure.verdict === 'crash' ? failure.reason : failure.finding,
    lines: example.lines ?? [],
    output,
    checkWords: checkWords(example, process.cwd()),
  });
  return { ...example, repro: method, files: { ...example.files, 'repro.sh': script, 'test.ll': test } };
}

/** The example of a reduced failure, with its `repro.sh` and `test.ll` unless it is known that nobody will see it. */
export async function reproducibleExample(
  start: Reduction,
  original: Program,
  onWarning?: (message: string) => void,
  isOutdone?: (example: Example) => boolean,
): Promise<Example> {
  const { reduction: shown, survey } = await surveyed(start);
  const reduction = await withFewerFlags(shown);
  const example = await exampleOf(reduction, original, survey);
  if (isOutdone?.(example)) return example;
  return withRepro(example, reduction).catch((error) => {
    if (error instanceof SetupError || !onWarning) throw error;
    // A campaign's finding stands, whatever went wrong in writing its script.
    onWarning(`finding ${example.id} has no repro.sh, because of an internal error: ${error}`);
    return example;
  });
}
