import { InputError } from '../../interp/errors.ts';
import { isDefined } from '../../interp/ir/module.ts';
import { readIrFile } from '../files/ir-files.ts';
import { displayName } from '../files/text.ts';
import { openSubject } from '../subjects/open.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jsonOption } from './judge-options.ts';
import { printJson, warn } from './output.ts';
import { subjectOptions, subjectSpec } from './subject-options.ts';
import { noFunctionIn } from './user-files.ts';

export const apply: Command = command(
  'apply <file>',
  'Print the IR after the passes',
  (parser) =>
    parser
      .positional('file', { type: 'string', demandOption: true, describe: 'An IR file; - is standard input' })
      .options({ ...subjectOptions, ...jsonOption })
      .example('$0 apply kernel.ll --mode promoted', 'Show the program with its half operations done in float'),
  async (args) => {
    const spec = subjectSpec(args);
    const module = await readIrFile(args.file);
    if (![...module.functions.values()].some(isDefined))
      throw new InputError(noFunctionIn(displayName(args.file), module));
    const ir = await (await openSubject(spec, warn)).apply(module);
    if (args.json) printJson({ ir });
    else process.stdout.write(ir);
    return exitCodes.ok;
  },
);
