import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { findingSchema } from '../campaign/schemas.ts';
import { titleOf } from '../report/bug-report.ts';
import { readIrText } from '../system/ir-files.ts';
import { readStored } from '../system/stored.ts';
import { oneLine } from '../system/words.ts';
import { type Command, command, exitCodes } from './command.ts';
import { flag } from './option-values.ts';
import { print } from './output.ts';

export const keep: Command = command(
  'keep <finding> <corpus>',
  "Add a finding's program to a corpus of your own",
  (parser) =>
    parser
      .positional('finding', { type: 'string', demandOption: true, describe: "A finding's folder" })
      .positional('corpus', { type: 'string', demandOption: true, describe: 'A folder of IR files, made if need be' })
      .options({ original: flag('Keep the program as it was found, and not the reduced one') })
      .example('$0 keep night/findings/value-3fa94c01d2 tests/half', 'Then: halfcheck gate tests/half …'),
  async ({ finding: folder, corpus, original }) => {
    const record = join(folder, 'finding.json');
    if (!existsSync(record)) throw new InputError(`${folder} is not a finding's folder: it has no finding.json`);
    const finding = readStored(record, 'finding', findingSchema);
    const file = join(folder, original ? 'original.ll' : 'before.ll');
    const program = await readIrText(file);
    readModule(program, file);
    const comments = [titleOf(finding), ...(original ? [] : (finding.lines ?? []))];
    const text = `${comments.map((line) => `; ${oneLine(line)}\n`).join('')}${program}`;
    const path = join(corpus, `${finding.class ?? finding.verdict}-${finding.id}${original ? '-original' : ''}.ll`);
    if (existsSync(path)) {
      if (readFileSync(path, 'utf8') !== text)
        throw new InputError(`${path} exists and holds something else; rename it to keep both`);
      print(`${path} already holds it`);
      return exitCodes.ok;
    }
    mkdirSync(corpus, { recursive: true });
    writeFileSync(path, text, { flag: 'wx' });
    print(path);
    return exitCodes.ok;
  },
);
