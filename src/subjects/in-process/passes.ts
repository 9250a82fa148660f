import { InputError } from '../../../interp/base/errors.ts';
import { extract } from '../../../interp/ir/extract.ts';
import { fingerprint } from '../../../interp/ir/fingerprint.ts';
import { type Module, type Program, programOf } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { verifyModule } from '../../../interp/ir/verify/verifier.ts';
import { unsupportedReason } from '../../../interp/semantics/support.ts';
import type { Pass } from '../../passes/pass.ts';
import { SubjectCrash } from '../../system/errors.ts';
import type { Detail, Step, Transform, Transformation } from '../common/subject.ts';
import { PassFailure } from './plugins.ts';

interface Stage {
  /** As the user wrote it: `legalize-f16:sm_52`. */
  readonly name: string;
  readonly run: (module: Module) => Module;
  readonly declines: Pass['declines'];
}

function stageFor(name: string, passes: ReadonlyMap<string, Pass>): Stage {
  const [passName, option] = name.split(/:(.*)/s);
  const pass = passes.get(passName);
  if (!pass)
    throw new InputError(
      `unknown pass '${passName}'; the passes are ${[...passes.keys()].join(', ')}, or LLVM's with --opt`,
    );
  const options = Object.keys(pass.options ?? {});
  if (option !== undefined && !options.includes(option)) {
    throw new InputError(`${passName} has no option '${option}'; it has ${options.join(', ') || 'none'}`);
  }
  return { name, run: (module) => pass.run(module, option), declines: pass.declines };
}

/** The module after one stage, or why the stage failed. */
function runStage({ run }: Stage, module: Module): Module | string {
  let output: Module;
  try {
    output = { ...run(module), source: undefined };
  } catch (error) {
    return error instanceof PassFailure ? error.message : `threw ${String(error).split('\n')[0]}`;
  }
  try {
    verifyModule(output);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return `made invalid IR: ${error.message}`;
  }
  return output;
}

function transformOne(stages: readonly Stage[], first: Program): Transformation {
  const unsupported = unsupportedReason(first) ?? stages.map((stage) => stage.declines?.(first)).find(Boolean);
  if (unsupported) return { steps: [], unsupported };
  const { name } = first.fn;
  const steps: Step[] = [];
  let module = extract(first.module, [name]);
  for (const stage of stages) {
    const output = runStage(stage, module);
    const program = typeof output === 'string' ? undefined : programOf(output, name);
    if (!program)
      return {
        steps,
        crash: { pass: stage.name, message: typeof output === 'string' ? output : 'dropped the function' },
      };
    if (fingerprint(program) !== fingerprint(steps.at(-1)?.program ?? first)) steps.push({ pass: stage.name, program });
    module = program.module;
  }
  return { steps };
}

/** A pipeline of passes that run inside halfcheck, as a subject. */
export function openPasses(pipeline: string, passes: ReadonlyMap<string, Pass>): Transform {
  const stages = pipeline.split(',').map((name) => stageFor(name.trim(), passes));
  const inOneStep = ({ steps, ...rest }: Transformation): Transformation => ({
    ...rest,
    steps: steps.slice(-1).map(({ program }) => ({ pass: pipeline, program })),
  });
  return {
    kind: 'transform',
    pipeline,
    sharesRuns: false,
    description: pipeline,
    version: undefined,
    llvmVersion: undefined,
    hash: undefined,
    apply: async (module: Module) =>
      printModule(
        stages.reduce((current, stage) => {
          const output = runStage(stage, current);
          if (typeof output === 'string') throw new SubjectCrash(`${stage.name} ${output}`);
          return output;
        }, module),
      ),
    transform: async (module: Module, names: readonly string[], detail: Detail) => {
      const all = names.map((name) => transformOne(stages, programOf(module, name) as Program));
      return detail === 'end-to-end' ? all.map(inOneStep) : all;
    },
  };
}
