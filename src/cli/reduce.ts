import { join } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { reduceWorst } from '../api/check.ts';
import { fileOf } from '../api/user-files.ts';
import { titleOf } from '../report/bug-report.ts';
import { insistOnFindingFolder, writeFinding } from '../report/finding-folder.ts';
import { knownLines } from '../report/known.ts';
import { sourceLines } from '../report/places.ts';
import { reducedKind, signedAsReduced } from '../report/reduced-file.ts';
import { replayCommand } from '../report/replay.ts';
import { subjectWords } from '../subjects/words.ts';
import { outputFile } from '../system/outputs.ts';
import { shellQuote } from '../system/shell.ts';
import { plural } from '../system/words.ts';
import { type Command, command, exitCodes } from './command.ts';
import { judgeOptions, settingsFrom } from './judge-options.ts';
import { text } from './option-values.ts';
import { listener, note, print, printIr, printJson, showProgress } from './output.ts';
import { programsFrom, sourceOptions } from './source-options.ts';
import { subjectOptions } from './subject-options.ts';

export const reduce: Command = command(
  (parser) =>
    parser
      .positional('file', { type: 'string', demandOption: true, describe: 'An IR or source file; - is standard input' })
      .options({
        ...subjectOptions,
        ...sourceOptions,
        out: text('Where to write the reduced IR [default: standard output]'),
        report: text("Write a finding's folder here, with a report that can be filed"),
        ...judgeOptions,
      })
      .example("$0 reduce kernel.ll --opt opt-22 --passes 'default<O2>' --out small.ll", 'No script to write'),
  async (args) => {
    const { file, out, report } = args;
    const { modules, subject: choice } = await programsFrom([file], args);
    if (modules.length > 1) throw new InputError(`${file} holds several files; reduce takes one`);
    const inputs = {
      'the input': [file === '-' ? file : fileOf(modules[0])],
      '--lib': args.lib,
      '--inputs': args.inputs,
    };
    const output = out === undefined ? undefined : outputFile('--out', out, reducedKind, inputs);
    if (report !== undefined) insistOnFindingFolder('--report', report, { ...inputs, '--out': out });
    const settings = await settingsFrom(args);
    const { reduced, example, subject } = await reduceWorst(modules[0], choice, settings, listener);
    const ir = output ? signedAsReduced(reduced.ir) : reduced.ir;
    output?.write(ir);
    const replayOf = (path: string): string => replayCommand(example, path, process.cwd());
    let replay = out === undefined ? undefined : replayOf(out);
    if (report !== undefined) {
      const own = replayOf(join(report, 'before.ll'));
      writeFinding(report, { ...example, replay: own }, subject, { inputs: inputs['the input'], ...listener });
      replay ??= own;
    }
    const summary = [
      `${titleOf(example)} (${plural(example.instructions, 'instruction')})`,
      ...sourceLines(example),
      ...(example.lines ?? []),
      ...(example.explanation ? [`cause     ${example.explanation.cause}`] : []),
      ...(example.stage ? [`stage     ${example.stage}`] : []),
      ...knownLines(example),
      replay
        ? `replay    ${replay}`
        : `subject   ${subjectWords(example.subject, process.cwd()).map(shellQuote).join(' ')}`,
      ...(report === undefined ? [] : [`report    ${join(report, 'report.md')}`]),
    ].join('\n  ');
    showProgress('');
    if (args.json) printJson({ ...reduced, ir, replay, dir: report });
    else if (replay) print(summary);
    else {
      printIr(ir);
      note(summary);
    }
    return exitCodes.ok;
  },
);
