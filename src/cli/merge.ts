import { InputError } from '../../interp/base/errors.ts';
import { mergeRuns } from '../campaign/merge.ts';
import { describeRun } from '../report/run.ts';
import { holdsRun, RunFolder, readRun } from '../report/run-folder.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jsonOption } from './judge-options.ts';
import { flag, text } from './option-values.ts';
import { print, printJson, warn } from './output.ts';

export const merge: Command = command(
  'merge <runs..>',
  'Join the shards of one campaign into one run folder',
  (parser) =>
    parser
      .positional('runs', { type: 'string', array: true, demandOption: true, describe: 'Run folders' })
      .options({
        out: { ...text('The new run folder'), demandOption: true },
        partial: flag('Merge even if shards are missing'),
        ...jsonOption,
      })
      .example('$0 merge shard0 shard1 shard2 --out night', 'Join three shards'),
  async (args) => {
    if (holdsRun(args.out)) throw new InputError(`${args.out} already holds a run; give another --out`);
    const { run, missing, unfinished } = mergeRuns(args.runs.map((folder) => [folder, readRun(folder)]));
    const lacking = `missing ${missing.length === 1 ? 'shard' : 'shards'} ${missing.join(', ')}`;
    if (missing.length > 0 && !args.partial) throw new InputError(`${lacking}; --partial merges the rest`);
    if (missing.length > 0) warn(lacking);
    for (const shard of unfinished) warn(`shard ${shard} was stopped early; fuzz --resume finishes it`);
    const summary = new RunFolder(args.out, run).save(true);
    if (args.json) printJson({ ...summary, missing, unfinished });
    else print(describeRun(args.out, run));
    return exitCodes.ok;
  },
);
