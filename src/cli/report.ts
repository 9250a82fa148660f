import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pageFile, reportPage } from '../report/html/page.ts';
import { readRun } from '../report/run-folder.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jsonOption } from './judge-options.ts';
import { text } from './option-values.ts';
import { print, printJson } from './output.ts';

export const report: Command = command(
  'report <run>',
  'Write a run as one self-contained HTML page',
  (parser) =>
    parser
      .positional('run', { type: 'string', demandOption: true, describe: 'A run folder' })
      .options({ out: text(`The page to write (default: ${pageFile} in the run folder)`), ...jsonOption })
      .example('$0 report night --out public/index.html', 'A page to publish'),
  async (args) => {
    const page = reportPage(readRun(args.run), args.run);
    const path = args.out ?? join(args.run, pageFile);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, page);
    if (args.json) printJson({ report: path });
    else print(path);
    return exitCodes.ok;
  },
);
