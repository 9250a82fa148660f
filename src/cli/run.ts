import { InputError, Unsupported } from '../../interp/errors.ts';
import { isDefined, judgedFunctions, type Module, type Program, programOf } from '../../interp/ir/module.ts';
import { runLimits } from '../../interp/limits.ts';
import { rowOfArgs } from '../files/input-rows.ts';
import { readIrFile } from '../files/ir-files.ts';
import { displayName } from '../files/text.ts';
import { givenInputs } from '../harness/given-inputs.ts';
import { type Execution, execute, showExecution } from '../harness/run.ts';
import { excess, promoted } from '../passes/modes.ts';
import { asBoth, asHex, spell } from '../report/values.ts';
import { type Command, command, exitCodes } from './command.ts';
import { functionFilter, inputOptions, jsonOption, libraryOption, linkerFrom, rowsFrom } from './judge-options.ts';
import { choice, text } from './option-values.ts';
import { note, print, printJson } from './output.ts';
import { noFunctionIn } from './user-files.ts';

const modes = { native: (module: Module): Module => module, promoted: promoted.run, excess: excess.run };

function chosenFunction(file: string, module: Module, wanted: string | undefined): string {
  const defined = [...module.functions.values()].filter(isDefined).map(({ name }) => name);
  if (defined.length === 0) throw new InputError(noFunctionIn(file, module));
  if (wanted !== undefined) return defined.filter(functionFilter([wanted], defined))[0];
  const visible = judgedFunctions(module).map(({ name }) => name);
  if (visible.length === 1 || defined.length === 1) return visible[0] ?? defined[0];
  throw new InputError(
    `${file} defines several functions; choose one with --function: ${defined.slice(0, 8).join(', ')}`,
  );
}

export function programToRun(
  file: string,
  module: Module,
  options: { readonly function?: string; readonly mode?: keyof typeof modes },
): Program {
  return programOf(modes[options.mode ?? 'native'](module), chosenFunction(file, module, options.function)) as Program;
}

function describe(execution: Execution): string {
  const { value, memory = {}, reason } = showExecution(execution, asBoth);
  const buffers = Object.entries(memory).map(([name, contents]) => `; ${name} = ${spell(contents)}`);
  return spell(value) + (reason ? `: ${reason}` : '') + buffers.join('');
}

export const run: Command = command(
  'run <file>',
  'Run one function in the reference interpreter',
  (parser) =>
    parser
      .positional('file', { type: 'string', demandOption: true, describe: 'An IR file; - is standard input' })
      .options({
        function: text('The function to run, if there are several'),
        mode: choice(
          'mode',
          ['native', 'promoted', 'excess'],
          'native (the default); promoted: each operation in f32; excess: f32 kept between them',
        ),
        ...inputOptions,
        ...libraryOption,
        ...jsonOption,
      })
      .example("$0 run fma.ll --args '0x3c4f, 0x3c6d, 0x05d1' --mode promoted", 'One input, computed through float')
      .example('$0 run dot.ll --inputs rows.csv', 'One input a row'),
  async (args) => {
    const module = await readIrFile(args.file);
    const link = await linkerFrom(args);
    const program = link(programToRun(displayName(args.file), module, args));
    const { name } = program.fn;
    const rows = (await rowsFrom(args)) ?? (program.fn.parameters.length === 0 ? [rowOfArgs('')] : undefined);
    if (!rows) throw new InputError(`@${name} has parameters; give --args or --inputs`);
    let executions: Execution[];
    try {
      executions = execute(program, () => givenInputs(rows, program), args['max-steps'] ?? runLimits.steps);
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      note(`halfcheck: @${name} is unsupported: ${error.message}`);
      return exitCodes.nothingChecked;
    }
    if (args.json) printJson({ results: executions.map((execution) => showExecution(execution, asHex)) });
    else print(executions.map(describe).join('\n'));
    return executions.every(({ outcome }) => outcome.kind === 'gave-up') ? exitCodes.nothingChecked : exitCodes.ok;
  },
);
