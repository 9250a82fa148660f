import { InputError } from '../../interp/base/errors.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { programAt } from '../campaign/programs.ts';
import { tripleOf } from '../subjects/choice.ts';
import { type Command, command, exitCodes } from './command.ts';
import { generatorOptions, randomSeed } from './generator-options.ts';
import { jsonOption } from './judge-options.ts';
import { wholeNumber } from './option-values.ts';
import { note, printJson } from './output.ts';
import { targetOption } from './subject-options.ts';

/** More than this would make a module past the size that halfcheck reads. */
const mostPrograms = 150_000;

export const gen: Command = command(
  'gen',
  'Print one module of generated functions',
  (parser) =>
    parser
      .options({
        ...generatorOptions,
        programs: wholeNumber('programs', 1, 'How many [default: 10]'),
        target: targetOption,
        llvm: wholeNumber('llvm', 13, 'The major version of LLVM that must accept them [default: 22]'),
        ...jsonOption,
      })
      .example('$0 gen --seed 1 --programs 100 --without bfloat,vectors', 'The first 100 programs of a campaign'),
  async (args) => {
    const { seed = randomSeed(), programs = 10, without, llvm: llvmVersion } = args;
    if (programs > mostPrograms) throw new InputError(`--programs is past the limit of ${mostPrograms} for one module`);
    const options = { triple: tripleOf(args), without, llvmVersion };
    const ir = printModule(
      mergeModules(Array.from({ length: programs }, (_, index) => programAt(seed, index, options).module)),
    );
    if (args.seed === undefined) note(`seed ${seed}`);
    if (args.json) printJson({ seed, programs, ir });
    else process.stdout.write(ir);
    return exitCodes.ok;
  },
);
