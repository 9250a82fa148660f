import { writePage } from '../api/stored-runs.ts';
import { pageFile } from '../report/html/page.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jsonOption } from './judge-options.ts';
import { text } from './option-values.ts';
import { listener, print, printJson } from './output.ts';

export const report: Command = command(
  (parser) =>
    parser
      .positional('run', { type: 'string', demandOption: true, describe: 'A run folder' })
      .options({ out: text(`The page to write (default: ${pageFile} in the run folder)`), ...jsonOption })
      .example('$0 report night --out public/index.html', 'A page to publish'),
  async (args) => {
    const path = writePage(args.run, args.out, listener);
    if (args.json) printJson({ report: path });
    else print(path);
    return exitCodes.ok;
  },
);
