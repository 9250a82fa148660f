import { InputError } from '../../interp/base/errors.ts';
import { isDefined, type Module } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { looksLikePtx, parsePtx } from '../../interp/ptx/parser.ts';
import type { PtxModule } from '../../interp/ptx/syntax.ts';
import { functionFilter, noFunctionIn } from '../check/chosen-functions.ts';
import { type Counterparts, comparePrograms, pairFunctions } from '../check/compare.ts';
import { functionsToCompare, judgePtx, ptxCaveat } from '../check/ptx.ts';
import type { Ruling } from '../check/verdict.ts';
import { expandFolders, readIrFile, readIrText } from '../system/ir-files.ts';
import { displayName } from '../system/text.ts';
import { type Command, command } from './command.ts';
import { type JudgeArgs, judgeOptions, judgeOptionsFrom } from './judge-options.ts';
import { note } from './output.ts';
import { Results } from './results.ts';

async function readOld(path: string): Promise<Module> {
  const old = await readIrFile(path);
  if (![...old.functions.values()].some(isDefined)) throw new InputError(noFunctionIn(displayName(path), old));
  return old;
}

export interface Comparison {
  readonly file: string;
  readonly name: string;
  readonly ruling: Ruling;
}

async function* ptxComparisons(old: Module, ptx: PtxModule, args: JudgeArgs): AsyncGenerator<Comparison> {
  const programs = functionsToCompare(old, ptx);
  const isWanted = functionFilter(
    args.function,
    programs.map(({ fn }) => fn.name),
  );
  const options = await judgeOptionsFrom(args);
  note(ptxCaveat);
  for (const program of programs.filter(({ fn }) => isWanted(fn.name))) {
    const ruling = judgePtx(program, ptx, undefined, options);
    yield { file: old.source?.file ?? '', name: program.fn.name, ruling };
  }
}

export async function* comparisons(
  before: string,
  after: string | undefined,
  args: JudgeArgs,
): AsyncGenerator<Comparison> {
  const pairs: Counterparts[] = [];
  if (after === undefined) {
    for (const path of expandFolders([before])) pairs.push(...pairFunctions(await readOld(path), undefined));
  } else {
    const [old, text, file] = [await readOld(before), await readIrText(after), displayName(after)];
    if (/\.ptx$/i.test(after) || looksLikePtx(text)) return yield* ptxComparisons(old, parsePtx(text, file), args);
    pairs.push(...pairFunctions(old, readModule(text, file)));
  }
  const isWanted = functionFilter(args.function, [
    ...new Set(pairs.flatMap((pair) => [pair.before.fn.name, pair.wanted])),
  ]);
  const options = await judgeOptionsFrom(args);
  for (const pair of pairs.filter((pair) => isWanted(pair.before.fn.name) || isWanted(pair.wanted))) {
    yield {
      file: pair.before.module.source?.file ?? '',
      name: pair.before.fn.name,
      ruling: comparePrograms(pair, options),
    };
  }
}

export const compare: Command = command(
  'compare <before> [after]',
  'Compare same-named functions of two files; with one file, each @srcX with its @tgtX',
  (parser) =>
    parser
      .positional('before', { type: 'string', demandOption: true, describe: 'The old IR; alone, it may be a folder' })
      .positional('after', { type: 'string', describe: 'The new IR, or PTX' })
      .options(judgeOptions)
      .example('$0 compare before.ll after.ll', 'Is after.ll a right translation of before.ll?')
      .example('$0 compare before.ll after.ptx', 'The same for PTX, which is run in a model')
      .example('$0 compare rewrite.ll --exhaustive', 'Try all 2^32 inputs of @src and @tgt'),
  async (args) => {
    const results = new Results(args);
    for await (const { file, name, ruling } of comparisons(args.before, args.after, args))
      results.add(file, name, ruling);
    return results.finish();
  },
);
