import { checkModules } from '../api/check.ts';
import { type Command, command } from './command.ts';
import { bisectOption } from './exit-code.ts';
import { endToEndOption, jobsOption, judgeOptions, settingsFrom } from './judge-options.ts';
import { checkLit, isLit, litOptions } from './lit.ts';
import { flag } from './option-values.ts';
import { listener } from './output.ts';
import { needsAttention, printResults } from './results.ts';
import { programsFrom, sourceOptions } from './source-options.ts';
import { subjectOptions } from './subject-options.ts';

export const check: Command = command(
  (parser) =>
    parser
      .positional('files', {
        type: 'string',
        array: true,
        demandOption: true,
        describe: 'IR files, source files (C, C++, OpenCL, CUDA, Rust) or folders; - is standard input',
      })
      .options({
        ...subjectOptions,
        ...sourceOptions,
        ...endToEndOption,
        ...jobsOption,
        ...judgeOptions,
        ...bisectOption,
      })
      .options(litOptions)
      .option('verbose', flag('Print every function, and not only those that need attention'))
      .example("$0 check kernel.ll --opt opt-22 --passes 'default<O2>'", 'Check each pass of -O2')
      .example("$0 check kernel.c --opt opt-22 --passes 'default<O2>'", 'The same from the source')
      .example("$0 check tests/ --cmd 'my-opt {in} -o {out}'", 'Check your own tool'),
  async (args) => {
    if (isLit(args)) return checkLit(args);
    const endToEnd = args['end-to-end'] ?? false;
    const { modules, subject } = await programsFrom(args.files, args);
    const settings = {
      ...(await settingsFrom(args)),
      jobs: args.jobs,
      detail: endToEnd ? 'end-to-end' : 'each-pass',
    } as const;
    const results = checkModules(modules, subject, settings, listener);
    return printResults(results, args, args.verbose ? () => true : needsAttention, { endToEnd });
  },
);
