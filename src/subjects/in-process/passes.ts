import { InputError } from '../../../interp/base/errors.ts';
import { extract } from '../../../interp/ir/extract.ts';
import { fingerprint } from '../../../interp/ir/fingerprint.ts';
import { type Module, type Program, programOf, programsOf } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { reachedBy } from '../../../interp/ir/reach.ts';
import { verifyModule } from '../../../interp/ir/verify/verifier.ts';
import { isStrict } from '../../../interp/semantics/rounding-mode.ts';
import { unsupportedAsWritten } from '../../../interp/semantics/support.ts';
import { withTargetBodies } from '../../../interp/target-calls/link.ts';
import type { Pass } from '../../passes/pass.ts';
import { SubjectCrash } from '../../system/errors.ts';
import type { Compiled, Stage, Subject } from '../common/subject.ts';
import { crashed, declined, irStage } from '../common/subject.ts';
import { PassFailure } from './plugins.ts';

interface NamedPass {
  /** As the user wrote it: `legalize-f16:sm_52`. */
  readonly name: string;
  readonly run: (module: Module) => Module;
  readonly declines: Pass['declines'];
}

function passNamed(name: string, passes: ReadonlyMap<string, Pass>): NamedPass {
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

/** The module after one pass, or why the pass failed. */
function runPass({ run }: NamedPass, module: Module): Module | string {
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

function compileOne(pipeline: readonly NamedPass[], first: Program): Compiled {
  const unsupported =
    unsupportedAsWritten(withTargetBodies(first)) ??
    (reachedBy(first).functions.some(isStrict)
      ? 'strictfp, which built-in passes and plugins do not heed'
      : undefined) ??
    pipeline.map((pass) => pass.declines?.(first)).find(Boolean);
  if (unsupported) return declined(unsupported);
  const { name } = first.fn;
  const stages: Stage[] = [];
  let [module, last] = [extract(first.module, [name]), first];
  for (const pass of pipeline) {
    const output = runPass(pass, module);
    const program = typeof output === 'string' ? undefined : programOf(output, name);
    if (!program) return crashed(pass.name, typeof output === 'string' ? output : 'dropped the function', stages);
    if (fingerprint(program) !== fingerprint(last)) stages.push(irStage(pass.name, program));
    [module, last] = [program.module, program];
  }
  return { stages };
}

/** A pipeline of passes that run inside halfcheck, as a subject. */
export function openPasses(pipeline: string, available: ReadonlyMap<string, Pass>): Subject {
  const passes = pipeline.split(',').map((name) => passNamed(name.trim(), available));
  const asOneStage = ({ stages, failure }: Compiled): Compiled => ({
    failure,
    stages: stages.slice(-1).map(({ code }) => ({ pass: pipeline, code })),
  });
  return {
    kind: 'transform',
    pipeline,
    accepts: {},
    sharesRuns: false,
    description: pipeline,
    apply: async (module) =>
      printModule(
        passes.reduce((current, pass) => {
          const output = runPass(pass, current);
          if (typeof output === 'string') throw new SubjectCrash(`${pass.name} ${output}`);
          return output;
        }, module),
      ),
    compile: async (module, names, { detail }) => {
      const all = programsOf(module, names).map((program) => compileOne(passes, program));
      return detail === 'end-to-end' ? all.map(asOneStage) : all;
    },
  };
}
