import { InputError, Unsupported } from '../../interp/base/errors.ts';
import { runLimits } from '../../interp/base/limits.ts';
import { type Execution, execute, programToRun, showExecution } from '../check/execution.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import { asBoth, asHex, spell } from '../check/shown-values.ts';
import { readIrFile } from '../system/ir-files.ts';
import { displayName } from '../system/text.ts';
import { type Command, command, exitCodes } from './command.ts';
import { inputOptions, jsonOption, libraryOption, linkerFrom, rowsFrom } from './judge-options.ts';
import { choice, text } from './option-values.ts';
import { note, print, printJson } from './output.ts';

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
