import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { reduceWorst } from '../api/check.ts';
import { readModules } from '../api/user-files.ts';
import { titleOf } from '../report/bug-report.ts';
import { replayCommand, subjectWords } from '../report/replay.ts';
import { shellQuote } from '../system/shell.ts';
import { writeAtomically } from '../system/stored.ts';
import { plural } from '../system/words.ts';
import { type Command, command, exitCodes } from './command.ts';
import { judgeOptions, settingsFrom } from './judge-options.ts';
import { text } from './option-values.ts';
import { listener, note, print, printJson, showProgress } from './output.ts';
import { subjectFrom, subjectOptions } from './subject-options.ts';

function refuseToOverwrite(file: string, out: string): void {
  accessSync(dirname(resolve(out)), constants.W_OK);
  if (!existsSync(out)) return;
  const target = statSync(out);
  if (target.isDirectory()) throw new InputError(`--out ${out} is a folder; give a file`);
  const source = file !== '-' && existsSync(file) ? statSync(file) : undefined;
  if (source?.ino === target.ino && source.dev === target.dev)
    throw new InputError('--out is the input file, which reduce never overwrites');
}

export const reduce: Command = command(
  'reduce <file>',
  'Cut a failing program, its pipeline and its input down to the smallest that fail in the same way',
  (parser) =>
    parser
      .positional('file', { type: 'string', demandOption: true, describe: 'An IR file; - is standard input' })
      .options({
        ...subjectOptions,
        out: text('Where to write the reduced IR [default: standard output]'),
        ...judgeOptions,
      })
      .example("$0 reduce kernel.ll --opt opt-22 --passes 'default<O2>' --out small.ll", 'No script to write'),
  async (args) => {
    const { file, out } = args;

    if (out !== undefined) refuseToOverwrite(file, out);
    const modules = await readModules([file]);
    if (modules.length > 1) throw new InputError(`${file} holds several files; reduce takes one`);
    const reduced = await reduceWorst(modules[0], subjectFrom(args), await settingsFrom(args), listener);
    const { ir } = reduced;
    const example = { ...reduced, files: { 'before.ll': ir }, size: [] };
    if (out !== undefined) writeAtomically(out, ir);
    const replay = out === undefined ? undefined : replayCommand(example, out, process.cwd());
    const summary = [
      `${titleOf(example)} (${plural(example.instructions, 'instruction')})`,
      ...(example.lines ?? []),
      ...(example.explanation ? [`cause     ${example.explanation.cause}`] : []),
      replay
        ? `replay    ${replay}`
        : `subject   ${subjectWords(example.subject, process.cwd()).map(shellQuote).join(' ')}`,
    ].join('\n  ');
    showProgress('');
    if (args.json) printJson({ ...reduced, replay });
    else if (out !== undefined) print(summary);
    else {
      process.stdout.write(ir);
      note(summary);
    }
    return exitCodes.ok;
  },
);
