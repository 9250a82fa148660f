import { InputError } from '../../interp/base/errors.ts';
import { readUserFiles } from '../api/user-files.ts';
import { checkFunctions } from '../check/check.ts';
import type { Ruling } from '../check/verdict.ts';
import { subjectSpec } from '../subjects/choice.ts';
import { openSubject } from '../subjects/open.ts';
import { chunks } from '../system/split-batch.ts';
import { type Command, command } from './command.ts';
import { endToEndOption, judgeOptions, judgeOptionsFrom } from './judge-options.ts';
import { warn } from './output.ts';
import { Results } from './results.ts';
import { subjectOptions } from './subject-options.ts';

/** The programs of this many functions are held in memory at once. */
const functionsAtOnce = 500;

export const check: Command = command(
  'check <files..>',
  'Run every function before and after every pass',
  (parser) =>
    parser
      .positional('files', {
        type: 'string',
        array: true,
        demandOption: true,
        describe: 'IR files or folders; - is standard input',
      })
      .options({ ...subjectOptions, ...endToEndOption, ...judgeOptions })
      .example("$0 check kernel.ll --opt opt-22 --passes 'default<O2>'", 'Check each pass of -O2')
      .example("$0 check tests/ --cmd 'my-opt {in} -o {out}'", 'Check your own tool'),
  async (args) => {
    const spec = subjectSpec(args);
    const files = await readUserFiles(args.files, args.function);
    const endToEnd = args['end-to-end'] ?? false;
    const options = { ...(await judgeOptionsFrom(args)), detail: endToEnd ? 'end-to-end' : 'each-pass' } as const;
    const subject = await openSubject(spec, warn);
    const results = new Results(args);
    for (const { file, module, names } of files) {
      for (const some of chunks(names, functionsAtOnce)) {
        const rulings = await checkFunctions(subject, module, some, options).catch((error) => {
          // One file that the tool cannot read should not keep the others from being checked.
          if (!(error instanceof InputError) || files.length === 1 || options.givenInputs) throw error;
          warn(error.message);
          return some.map((): Ruling => ({ verdict: 'unsupported', inputs: 0, reason: error.message }));
        });
        for (const [index, name] of some.entries()) results.add(file, name, rulings[index]);
      }
    }
    return results.finish({ endToEnd });
  },
);
