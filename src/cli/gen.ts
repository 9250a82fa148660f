import { generateModule, randomSeed } from '../api/generate.ts';
import { tripleOf } from '../subjects/choice.ts';
import { type Command, command, exitCodes } from './command.ts';
import { generatorOptions } from './generator-options.ts';
import { jsonOption } from './judge-options.ts';
import { wholeNumber } from './option-values.ts';
import { note, printIr, printJson } from './output.ts';
import { targetOption } from './subject-options.ts';

export const gen: Command = command(
  (parser) =>
    parser
      .options({
        ...generatorOptions,
        programs: wholeNumber('programs', 1, 'How many [default: 10]'),
        target: targetOption,
        llvm: wholeNumber('llvm', 13, 'The major version of LLVM that must accept them [default: 22]'),
        ...jsonOption,
      })
      .example(
        '$0 gen --seed 1 --programs 100 --without bfloat,vectors',
        'The first 100 generated programs of a campaign',
      ),
  async (args) => {
    const { seed = randomSeed(), programs = 10, without, llvm: llvmVersion } = args;
    const ir = generateModule(seed, programs, { triple: tripleOf(args), without, llvmVersion });
    if (args.seed === undefined) note(`seed ${seed}`);
    if (args.json) printJson({ seed, programs, ir });
    else printIr(ir);
    return exitCodes.ok;
  },
);
