import { asBoth, asHex, spell } from '../../interp/reference/shown-values.ts';
import { runFunction } from '../api/run.ts';
import { type Execution, showExecution } from '../check/execution.ts';
import { readIrOrPtx } from '../system/code-files.ts';
import { type Command, command, exitCodes } from './command.ts';
import { inputOptions, jsonOption, libraryOption, settingsFrom } from './judge-options.ts';
import { choice, text, wholeNumber } from './option-values.ts';
import { print, printJson } from './output.ts';

function describe(execution: Execution): string {
  const { value, memory = {}, reason, output } = showExecution(execution, asBoth);
  const buffers = Object.entries(memory).map(([name, contents]) => `; ${name} = ${spell(contents)}`);
  const printed = output === undefined ? '' : `; prints ${JSON.stringify(output)}`;
  return spell(value) + (reason ? `: ${reason}` : '') + buffers.join('') + printed;
}

export const run: Command = command(
  (parser) =>
    parser
      .positional('file', { type: 'string', demandOption: true, describe: 'An IR or PTX file; - is standard input' })
      .options({
        function: text('The function to run, if there are several'),
        mode: choice(
          'mode',
          ['native', 'promoted', 'excess'],
          'native (the default); promoted: each operation in f32; excess: f32 kept between them',
        ),
        vscale: wholeNumber('vscale', 1, 'For scalable vectors [default: the least at which the inputs fit]'),
        ...inputOptions,
        ...libraryOption,
        ...jsonOption,
      })
      .example("$0 run fma.ll --args '0x3c4f, 0x3c6d, 0x05d1' --mode promoted", 'One input, computed through float')
      .example('$0 run dot.ll --inputs rows.csv', 'One input a row'),
  async (args) => {
    const module = await readIrOrPtx(args.file);
    const settings = await settingsFrom({ ...args, function: undefined });
    const executions = runFunction(module, {
      ...settings,
      function: args.function,
      mode: args.mode,
      vscale: args.vscale,
    });
    if (args.json) printJson({ results: executions.map((execution) => showExecution(execution, asHex)) });
    else print(executions.map(describe).join('\n'));
    return executions.every(({ outcome }) => outcome.kind === 'gave-up') ? exitCodes.nothingChecked : exitCodes.ok;
  },
);
