import { keepFinding } from '../api/stored-runs.ts';
import { type Command, command, exitCodes } from './command.ts';
import { flag } from './option-values.ts';
import { print } from './output.ts';

export const keep: Command = command(
  (parser) =>
    parser
      .positional('finding', { type: 'string', demandOption: true, describe: "A finding's folder" })
      .positional('corpus', { type: 'string', demandOption: true, describe: 'A folder of IR files, made if need be' })
      .options({ original: flag('Keep the program as it was found, and not the reduced one') })
      .example('$0 keep night/findings/value-3fa94c01d2 tests/half', 'Then: halfcheck gate tests/half …'),
  async ({ finding: folder, corpus, original }) => {
    const { path, isNew } = await keepFinding(folder, corpus, original ?? false);
    print(isNew ? path : `${path} already holds it`);
    return exitCodes.ok;
  },
);
