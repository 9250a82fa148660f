import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import type { Explained } from '../api/compare.ts';
import { compareFiles } from '../api/compare.ts';
import { readFinding } from '../api/stored-runs.ts';
import { describeExplanation } from '../report/explanation.ts';
import { describeResult, headline } from '../report/results.ts';
import { holdsRun } from '../report/run-folder.ts';
import type { Example } from '../triage/group.ts';
import { type Command, command, exitCodes } from './command.ts';
import { type JudgeArgs, judgeOptions, settingsFrom } from './judge-options.ts';
import { listener, noteCaveats, print, printJson } from './output.ts';

function describe(place: string, explained: Explained | Example): string {
  const { lines = [], explanation, reason } = explained;
  return `${place}: ${headline(explained)}\n${explanation ? describeExplanation(lines, explanation) : reason}`;
}

function explainStored(file: string, json: boolean | undefined): void {
  const finding = readFinding(file);
  if (json) printJson({ ...finding, results: [finding] });
  else print([describe(file, finding), finding.caveat].filter(Boolean).join('\n'));
}

async function explainFiles(before: string, after: string | undefined, args: JudgeArgs): Promise<void> {
  const results = [...(await compareFiles(before, after, { ...(await settingsFrom(args)), explains: true }, listener))];
  const wrong = results.filter(({ explanation }) => explanation);
  if (args.json) printJson({ ...wrong[0], results });
  else if (wrong.length > 0)
    print(wrong.map((result) => describe(`${result.file}: @${result.function}`, result)).join('\n\n'));
  else print([...results.map(describeResult), 'No mismatch was found, so there is nothing to explain.'].join('\n'));
  noteCaveats(results);
}

export const explain: Command = command(
  (parser) =>
    parser
      .positional('before', {
        type: 'string',
        demandOption: true,
        describe: "A finding's folder, or the old IR or PTX",
      })
      .positional('after', { type: 'string', describe: 'The new IR, PTX or AMDGPU assembly' })
      .options(judgeOptions)
      .example('$0 explain night/findings/poison-0123456789', 'A finding of a campaign')
      .example('$0 explain before.ll after.ll', 'Any two programs, as compare takes them'),
  async (args) => {
    const stored = basename(args.before) === 'finding.json' ? args.before : join(args.before, 'finding.json');
    if (holdsRun(args.before))
      throw new InputError(
        `${args.before} is a whole run; give one of the folders in its findings/, which triage lists`,
      );
    if (args.after === undefined && existsSync(stored)) explainStored(stored, args.json);
    else await explainFiles(args.before, args.after, args);
    return exitCodes.ok;
  },
);
