import { compareFiles } from '../api/compare.ts';
import { type Command, command } from './command.ts';
import { judgeOptions, settingsFrom } from './judge-options.ts';
import { listener } from './output.ts';
import { printResults } from './results.ts';

export const compare: Command = command(
  (parser) =>
    parser
      .positional('before', {
        type: 'string',
        demandOption: true,
        describe: 'The old IR or PTX; alone, IR or a folder of it',
      })
      .positional('after', { type: 'string', describe: 'The new IR, PTX or AMDGPU assembly' })
      .options(judgeOptions)
      .example('$0 compare before.ll after.ll', 'Is after.ll a right translation of before.ll?')
      .example('$0 compare before.ll after.ptx', 'The same for PTX, which is run in a model')
      .example('$0 compare before.ll after.s', 'The same for AMDGPU assembly')
      .example('$0 compare sm_80.ptx sm_90.ptx', 'Two builds of the same CUDA source')
      .example('$0 compare rewrite.ll --exhaustive', 'Try all 2^32 inputs of @src and @tgt'),
  async (args) => {
    const all = await compareFiles(args.before, args.after, await settingsFrom(args), listener);
    return printResults(all, args, ({ verdict }) => verdict !== 'unchanged');
  },
);
