import { InputError } from '../../interp/base/errors.ts';
import { applyTo } from '../api/check.ts';
import { loadPasses } from '../subjects/in-process/plugins.ts';
import { readIrFile } from '../system/ir-files.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jsonOption } from './judge-options.ts';
import { flag } from './option-values.ts';
import { listener, print, printIr, printJson } from './output.ts';
import { subjectFrom, subjectOptions } from './subject-options.ts';

async function listPasses(plugins: readonly string[], json: boolean | undefined): Promise<number> {
  const passes = [...(await loadPasses(plugins, 1))].map(([name, { description, options = {} }]) => ({
    name,
    description,
    options,
  }));
  const lines = passes.flatMap(({ name, description, options }) => [
    `${name.padEnd(32)}${description}`,
    ...Object.entries(options).map(([option, meaning]) => `  ${`${name}:${option}`.padEnd(32)}${meaning}`),
  ]);
  if (json) printJson({ passes });
  else print(lines.join('\n'));
  return exitCodes.ok;
}

export const apply: Command = command(
  (parser) =>
    parser
      .positional('file', { type: 'string', describe: 'An IR file; - is standard input' })
      .options({ ...subjectOptions, list: flag('Describe the built-in passes, and those of --plugin'), ...jsonOption })
      .example('$0 apply kernel.ll --mode promoted', 'Show the program with its half operations done in float'),
  async (args) => {
    if (args.list) return listPasses(args.plugin ?? [], args.json);
    if (args.file === undefined) throw new InputError('apply needs a file, or --list');
    const ir = await applyTo(await readIrFile(args.file), subjectFrom(args), listener);
    if (args.json) printJson({ ir });
    else printIr(ir);
    return exitCodes.ok;
  },
);
