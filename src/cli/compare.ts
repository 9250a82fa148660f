import { InputError } from '../../interp/errors.ts';
import { isDefined } from '../../interp/ir/module.ts';
import { expandFolders, readIrFile } from '../files/ir-files.ts';
import { displayName } from '../files/text.ts';
import { type Counterparts, comparePrograms, pairFunctions } from '../harness/compare.ts';
import { type Command, command } from './command.ts';
import { functionFilter, judgeOptions, judgeOptionsFrom } from './judge-options.ts';
import { Results } from './results.ts';
import { noFunctionIn } from './user-files.ts';

async function readPairs(before: string, after: string | undefined): Promise<Counterparts[]> {
  const old = await readIrFile(before);
  if (![...old.functions.values()].some(isDefined)) throw new InputError(noFunctionIn(displayName(before), old));
  return pairFunctions(old, after === undefined ? undefined : await readIrFile(after));
}

export const compare: Command = command(
  'compare <before> [after]',
  'Compare same-named functions of two files; with one file, each @srcX with its @tgtX',
  (parser) =>
    parser
      .positional('before', { type: 'string', demandOption: true, describe: 'The old IR; alone, it may be a folder' })
      .positional('after', { type: 'string', describe: 'The new IR' })
      .options(judgeOptions)
      .example('$0 compare before.ll after.ll', 'Is after.ll a right translation of before.ll?')
      .example('$0 compare rewrite.ll --exhaustive', 'Try all 2^32 inputs of @src and @tgt'),
  async (args) => {
    const pairs: Counterparts[] = [];
    for (const path of args.after === undefined ? expandFolders([args.before]) : [args.before])
      pairs.push(...(await readPairs(path, args.after)));
    const isWanted = functionFilter(args.function, [
      ...new Set(pairs.flatMap(({ before, wanted }) => [before.fn.name, wanted])),
    ]);
    const options = await judgeOptionsFrom(args);
    const results = new Results(args);
    for (const pair of pairs.filter(({ before, wanted }) => isWanted(before.fn.name) || isWanted(wanted))) {
      results.add(pair.before.module.source?.file ?? '', pair.before.fn.name, comparePrograms(pair, options));
    }
    return results.finish();
  },
);
