import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../interp/base/errors.ts';
import { checkOnMachine } from '../../check/native.ts';
import { SetupError } from '../../system/errors.ts';
import { hashOfTool } from '../../system/executables.ts';
import { shellQuote } from '../../system/shell.ts';
import { Failure } from '../../system/split-batch.ts';
import { runTool } from '../../system/tool.ts';
import { firstLine, logTail, stableLine } from '../../system/tool-failure.ts';
import { llcFailure } from '../common/llc-failure.ts';
import type { Backend } from '../common/subject.ts';
import { throughFiles } from '../native/block-files.ts';
import type { Machine } from '../native/machine.ts';
import { describeSmoke, smoke } from '../native/smoke.ts';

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
    ownNans: true,
    onWarning,
    load: async (text, folder) => {
      const file = join(folder, 'functions.ll');
      writeFileSync(file, text);
      let failure: Failure | undefined;
      const executable = throughFiles(folder, timeoutMs, async (paths) => {
        const result = await runTool(fillIn(command, { in: file, ...paths }), [], { timeoutMs, shell: true });
        if (notRunnable.includes(result.status ?? 0))
          throw new SetupError(`cannot run '${firstLine(command)}': ${stableLine(logTail(result)) || 'not found'}`);
        failure = llcFailure(result, timeoutMs);
        return result;
      });
      // A run without inputs tells what the command cannot compile from what it cannot run.
      return (await executable([])) instanceof Failure ? (failure as Failure) : executable;
    },
  };
}

/** Any command that compiles a module and runs it on blocks of inputs. */
export async function openRunCommand(options: RunCommandOptions): Promise<Backend> {
  const { command, triple, onWarning } = options;
  const lacking = placeholders.find((name) => !command.includes(`{${name}}`));
  if (lacking) throw new InputError(`--run-cmd lacks {${lacking}}; it is like 'my-runner {in} {inputs} {out}'`);
  const machine = machineFor(options);
  const rulings = await smoke(machine, ['integers', 'half', 'bfloat']);
  const lacksBfloat = rulings.get('bfloat')?.verdict === 'crash';
  for (const [name, ruling] of rulings) {
    if (ruling.verdict === 'passed' || (name === 'bfloat' && lacksBfloat)) continue;
    throw new SetupError(
      `the smoke test of '${firstLine(command)}' failed: ${describeSmoke(name, ruling)}. Check it against the blocks ` +
        'in docs/targets.md, and that its conversion helpers take half and bfloat as its compiler passes them',
    );
  }
  if (lacksBfloat) onWarning?.(`'${firstLine(command)}' cannot compile bfloat; generated programs do without`);
  return {
    kind: 'backend',
    pipeline: command,
    description: command,
    version: undefined,
    llvmVersion: undefined,
    hash: await hashOfTool(command.trim().split(/\s+/)[0]),
    generation: { triple, without: lacksBfloat ? ['bfloat'] : [] },
    outputName: undefined,
    commandFor: (file) => `halfcheck check ${shellQuote(file)} --run-cmd ${shellQuote(command)}`,
    apply: () => Promise.reject(new InputError('--run-cmd gives results, and no code that could be printed')),
    check: (module, names, judging) => checkOnMachine(machine, module, names, judging),
  };
}
