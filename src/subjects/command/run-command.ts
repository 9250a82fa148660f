import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../interp/base/errors.ts';
import { programsOf } from '../../../interp/ir/module.ts';
import { SetupError, ToolFailure } from '../../system/errors.ts';
import { hashOfTool } from '../../system/executables.ts';
import { shellQuote } from '../../system/shell.ts';
import { runTool } from '../../system/tool.ts';
import { firstLine, logTail, stableLine } from '../../system/tool-failure.ts';
import { llcFailure } from '../common/llc-failure.ts';
import { compileNative } from '../common/native-code.ts';
import type { Subject } from '../common/subject.ts';
import { throughFiles } from '../native/block-files.ts';
import type { Machine } from '../native/machine.ts';
import { smoke } from '../native/smoke.ts';

export interface RunCommandOptions {
  /** A line for the shell, with `{in}`, `{inputs}` and `{out}`. */
  readonly command: string;
  readonly triple: string | undefined;
  readonly timeoutMs: number;
  readonly onWarning?: (message: string) => void;
}

const placeholders = ['in', 'inputs', 'out'] as const;
/** What a shell returns for a command that it cannot execute or find. */
const notRunnable = [126, 127];
/** Little-endian, with every number aligned to its size. A module's own layout takes its place. */
const naturalLayout = 'e-i64:64-i128:128';

/** The user may have put quotes round a placeholder already. */
const fillIn = (command: string, paths: Record<string, string>): string =>
  command.replace(/(["']?)\{(in|inputs|out)\}\1/g, (_, _quote, name) => shellQuote(paths[name]));

function machineFor({ command, triple, timeoutMs, onWarning }: RunCommandOptions): Machine {
  return {
    pipeline: command,
    triple,
    dataLayout: undefined,
    fallbackLayout: naturalLayout,
    llvmVersion: undefined,

    onWarning,
    load: async (text, folder) => {
      const file = join(folder, 'functions.ll');
      writeFileSync(file, text);
      let failure: ToolFailure | undefined;
      const executable = throughFiles(folder, timeoutMs, async (paths) => {
        const result = await runTool(fillIn(command, { in: file, ...paths }), [], { timeoutMs, shell: true });
        if (notRunnable.includes(result.status ?? 0))
          throw new SetupError(`cannot run '${firstLine(command)}': ${stableLine(logTail(result)) || 'not found'}`);
        failure = llcFailure(result, timeoutMs);
        return result;
      });
      // A run without inputs tells what the command cannot compile from what it cannot run.
      return (await executable([])) instanceof ToolFailure ? (failure as ToolFailure) : executable;
    },
  };
}

/** Any command that compiles a module and runs it on blocks of inputs. */
export async function openRunCommand(options: RunCommandOptions): Promise<Subject> {
  const { command, triple, onWarning } = options;
  const absent = placeholders.find((name) => !command.includes(`{${name}}`));
  if (absent) throw new InputError(`--run-cmd lacks {${absent}}; it is like 'my-runner {in} {inputs} {out}'`);
  const machine = machineFor(options);
  const problems = await smoke(machine, ['integers', 'half', 'widening', 'bfloat']);
  const lacksBfloat = problems.get('bfloat')?.kind === 'crash';
  for (const [name, problem] of problems) {
    if (!problem || (name === 'bfloat' && lacksBfloat)) continue;
    throw new SetupError(
      `the smoke test of '${firstLine(command)}' failed: ${problem.reason}. Check it against the blocks ` +
        'in docs/targets.md, and that its conversion helpers take half and bfloat as its compiler passes them',
    );
  }
  if (lacksBfloat) onWarning?.(`'${firstLine(command)}' cannot compile bfloat; generated programs do without`);
  return {
    kind: 'backend',
    pipeline: command,
    description: command,
    sharesRuns: true,
    runsTogether: true,
    hash: await hashOfTool(command.trim().split(/\s+/)[0]),
    accepts: { triple, portable: true, without: lacksBfloat ? ['bfloat'] : [] },
    commandFor: (file) => `halfcheck check ${shellQuote(file)} --run-cmd ${shellQuote(command)}`,
    apply: () => Promise.reject(new InputError('--run-cmd gives results, and no code that could be printed')),
    compile: (module, names, request) => compileNative(machine, { ownNans: true }, programsOf(module, names), request),
  };
}
