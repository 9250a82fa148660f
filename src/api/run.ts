import { InputError, Unsupported } from '../../interp/base/errors.ts';
import type { Module, Program } from '../../interp/ir/module.ts';
import { programOf } from '../../interp/ir/module.ts';
import { chosenFunction } from '../check/chosen-functions.ts';
import type { Execution } from '../check/execution.ts';
import { execute } from '../check/execution.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import type { JudgeSettings } from '../check/options.ts';
import { judgeOptionsOf } from '../check/options.ts';
import { excess, promoted } from '../passes/modes.ts';
import { SetupError } from '../system/errors.ts';
import { fileOf } from './user-files.ts';

const modes = { native: (module: Module): Module => module, promoted: promoted.run, excess: excess.run };

export interface RunFunctionSettings extends JudgeSettings {
  readonly function?: string;
  readonly mode?: keyof typeof modes;
}

/** Runs one function on each row in the reference. It throws `Unsupported` for what that does not model. */
export function runFunction(module: Module, settings: RunFunctionSettings): Execution[] {
  const name = chosenFunction(fileOf(module), module, settings.function);
  const { link, effort } = judgeOptionsOf(settings);
  const program = link(programOf(modes[settings.mode ?? 'native'](module), name) as Program);
  const rows = settings.rows ?? (program.fn.parameters.length === 0 ? [rowOfArgs('')] : undefined);
  if (!rows) throw new InputError(`@${name} has parameters; give --args or --inputs`);
  try {
    return execute(program, () => givenInputs(rows, program), effort.maxSteps);
  } catch (error) {
    throw error instanceof Unsupported ? new SetupError(`@${name} is unsupported: ${error.message}`) : error;
  }
}
