import { mergeFolders } from '../api/stored-runs.ts';
import { summaryOf } from '../campaign/summary.ts';
import { describeRun } from '../report/run.ts';
import { type Command, command, exitCodes } from './command.ts';
import { noteShortfalls } from './exit-code.ts';
import { jsonOption } from './judge-options.ts';
import { flag, text } from './option-values.ts';
import { listener, print, printJson } from './output.ts';

export const merge: Command = command(
  (parser) =>
    parser
      .positional('runs', { type: 'string', array: true, demandOption: true, describe: 'Run folders' })
      .options({
        out: { ...text('The new run folder'), demandOption: true },
        partial: flag('Merge even if shards are missing'),
        learn: text("Add the shards' pools to the one in this folder [default: pool, inside --out]"),
        ...jsonOption,
      })
      .example('$0 merge shard0 shard1 shard2 --out night', 'Join three shards'),
  async (args) => {
    const { run, missing, unfinished } = await mergeFolders(args.runs, args, listener);
    const summary = summaryOf(run);
    if (args.json) printJson({ ...summary, missing, unfinished });
    else print(describeRun(args.out, run));
    noteShortfalls(summary.shortfalls);
    return exitCodes.ok;
  },
);
