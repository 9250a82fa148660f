import { InputError, Unsupported } from '../../interp/base/errors.ts';
import type { Module, Program } from '../../interp/ir/module.ts';
import { programOf } from '../../interp/ir/module.ts';
import { withFixedLengths } from '../../interp/ir/vectors/fixed-length.ts';
import { oldProgramOf } from '../../interp/ptx/standalone.ts';
import type { PtxFunction, PtxModule } from '../../interp/ptx/syntax.ts';
import { requireSupport } from '../../interp/semantics/support.ts';
import { chosenFunction, chosenName } from '../check/chosen-functions.ts';
import { judgedInPtx } from '../check/compare-ptx.ts';
import type { Execution } from '../check/execution.ts';
import { execute } from '../check/execution.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import type { JudgeSettings } from '../check/options.ts';
import { judgeOptionsOf } from '../check/options.ts';
import { inputsAtEachLength, unitsFor } from '../check/vector-lengths.ts';
import { excess, promoted } from '../passes/modes.ts';
import { isPtx } from '../system/code-files.ts';
import { SetupError } from '../system/errors.ts';
import { fileOf } from './user-files.ts';

const modes = { native: (module: Module): Module => module, promoted: promoted.run, excess: excess.run };

export interface RunFunctionSettings extends JudgeSettings {
  readonly function?: string;
  readonly mode?: keyof typeof modes;
  /** By default, the least at which the function takes the inputs. */
  readonly vscale?: number;
}

/** The name of the function to run, and how to make its program. */
function chosenIn(
  code: Module | PtxModule,
  { function: wanted, mode = 'native' }: RunFunctionSettings,
): [string, () => Program] {
  if (!isPtx(code)) {
    const name = chosenFunction(fileOf(code), code, wanted);
    return [name, () => programOf(modes[mode](code), name) as Program];
  }
  if (mode !== 'native') throw new InputError(`--mode ${mode} is for IR, and ${code.source.file} is PTX`);
  const defined = [...code.functions.values()].flatMap(({ name, body }) => (body ? name : []));
  const name = chosenName(
    code.source.file,
    defined,
    judgedInPtx(code).map((fn) => fn.name),
    wanted,
  );
  return [name, () => oldProgramOf(code, code.functions.get(name) as PtxFunction)];
}

/** Runs one function on each row in the reference. It throws `Unsupported` for what that does not model. */
export function runFunction(code: Module | PtxModule, settings: RunFunctionSettings): Execution[] {
  const [name, make] = chosenIn(code, settings);
  const { link, effort } = judgeOptionsOf(settings);
  try {
    const program = link(make());
    const rows = settings.rows ?? (program.fn.parameters.length === 0 ? [rowOfArgs('')] : undefined);
    if (!rows) throw new InputError(`@${name} has parameters; give --args or --inputs`);
    const units = settings.vscale ? [{ vscale: settings.vscale }] : unitsFor([program]);
    const forms = [...new Set(units.map((unit) => withFixedLengths(program, unit)))];
    if (forms.length === 0) throw new InputError(`no vscale fits both the vscale_range and the target of @${name}`);
    requireSupport(forms[0]);
    const inputs = inputsAtEachLength(forms, (form) => givenInputs(rows, form));
    const at = Math.max(
      0,
      inputs.findIndex(({ length }) => length > 0),
    );
    return execute(forms[at], () => inputs[at], effort.maxSteps);
  } catch (error) {
    throw error instanceof Unsupported ? new SetupError(`@${name} is unsupported: ${error.message}`) : error;
  }
}
