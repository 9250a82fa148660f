import { InputError } from '../../interp/base/errors.ts';
import { type Program, programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { reproOf } from '../repro/repro.ts';
import { SetupError } from '../system/errors.ts';
import { checkWords } from './check-words.ts';
import { withFewerFlags } from './fewer-flags.ts';
import { type Example, exampleOf } from './group.ts';
import type { Reduction } from './reduction.ts';

/** The example of a reduced failure, with its `repro.sh` and `test.ll`. */
export async function reproducibleExample(start: Reduction, original: Program): Promise<Example> {
  const reduction = await withFewerFlags(start);
  const { spec, subject, failure } = reduction;
  const example = await exampleOf(reduction, original);
  const ir = example.files['before.ll'];
  const module = readModule(ir, 'before.ll');
  const output = async (): Promise<string | undefined> => {
    try {
      return example.files[subject.outputName ?? ''] ?? (await subject.apply(module));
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
