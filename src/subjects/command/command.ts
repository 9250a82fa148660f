import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../interp/base/errors.ts';
import { inputLimits } from '../../../interp/base/limits.ts';
import { SetupError } from '../../system/errors.ts';
import { hashOfTool } from '../../system/executables.ts';
import { shellQuote } from '../../system/shell.ts';
import { withTemporaryFolder } from '../../system/temporary-folder.ts';
import { runTool, type ToolResult } from '../../system/tool.ts';
import { describeFailure, firstLine, logTail, refusalIn, stableLine, succeeded } from '../../system/tool-failure.ts';
import { applyToModule, compileWith, inOneStage, type Runner } from '../common/ir-tool.ts';
import { unknownArchitecture } from '../common/reflection.ts';
import type { Subject } from '../common/subject.ts';
import { crashed } from '../common/subject.ts';
import { olderVersionOf } from './llvm-version.ts';
import { isAboutText, isValidForLlvm } from './refusal.ts';

export interface CommandOptions {
  /** A line for the shell. Without `{in}` the IR goes to its standard input; without `{out}` it is read from its output. */
  readonly command: string;
  readonly timeoutMs: number;
}

const inputFile = 'halfcheck-input.ll';
const probeModule = 'define half @probe(half %x) {\n  ret half %x\n}\n';
const probeTimeoutMs = 10_000;
const bitcodeMagic = Buffer.from([0x42, 0x43, 0xc0, 0xde]);
/** What a shell returns for a command that it cannot execute or find. */
const notRunnable = [126, 127];

/** The user may have put quotes round the placeholder already. */
const fillIn = (command: string, paths: Record<string, string>): string =>
  command.replace(/(["'])\{(in|out)\}\1|\{(in|out)\}/g, (_, _quote, quoted, bare) => shellQuote(paths[quoted ?? bare]));

function withOutputFile(result: ToolResult, path: string): ToolResult {
  if (!existsSync(path) || !statSync(path).isFile()) return { ...result, stdout: Buffer.alloc(0) };
  if (statSync(path).size > inputLimits.fileBytes) return { ...result, overflowed: true };
  return { ...result, stdout: readFileSync(path) };
}

type CommandResult = ToolResult & { readonly editedInput?: boolean };

function runCommand({ command, timeoutMs }: CommandOptions, text: string): Promise<CommandResult> {
  return withTemporaryFolder(async (folder) => {
    const paths = { in: join(folder, inputFile), out: join(folder, 'halfcheck-output.ll') };
    const takesFile = command.includes('{in}');
    if (takesFile) writeFileSync(paths.in, text);
    const ran = await runTool(fillIn(command, paths), [], { input: takesFile ? '' : text, timeoutMs, shell: true });
    if (notRunnable.includes(ran.status ?? 0)) {
      throw new SetupError(`cannot run '${firstLine(command)}': ${stableLine(logTail(ran)) || `status ${ran.status}`}`);
    }
    const result = command.includes('{out}') ? withOutputFile(ran, paths.out) : ran;
    if (result.stdout.subarray(0, bitcodeMagic.length).equals(bitcodeMagic)) {
      throw new InputError(`'${firstLine(command)}' writes bitcode: make it write textual IR, as opt does with -S`);
    }
    if (!takesFile || succeeded(result)) return result;
    return { ...result, editedInput: !existsSync(paths.in) || readFileSync(paths.in, 'utf8') !== text };
  });
}

/** The command's complaint, if it is one of this text, and not of something that the command made from it. */
async function refusalOf(command: string, text: string, result: CommandResult): Promise<string | undefined> {
  const takesFile = command.includes('{in}');
  const complaint = refusalIn(result, takesFile ? inputFile : '<stdin>');
  if (complaint === undefined) return undefined;
  const isOfText = (takesFile && !result.editedInput) || (await isAboutText(command, complaint, text));
  return isOfText ? complaint.replace(/\S*halfcheck-input\.ll/, 'input') : undefined;
}

/** Finds a mistyped command at once. Any other failure is left to become a verdict. Gives its LLVM, if that is old. */
async function probe({ command, timeoutMs }: CommandOptions): Promise<number | undefined> {
  if (command.trim() === '') throw new InputError('the command is empty');
  const run = (text: string): Promise<CommandResult> =>
    runCommand({ command, timeoutMs: Math.min(timeoutMs, probeTimeoutMs) }, text);
  const result = await run(probeModule);
  const misuse = logTail(result).match(
    /^.*(?:unknown (?:\w+ )?pass|Unknown command line argument|sh: .*syntax error).*/im,
  );
  if (misuse && !succeeded(result)) throw new InputError(stableLine(misuse[0]));
  if (!succeeded(result)) return undefined;
  return olderVersionOf(async (text) => (await refusalOf(command, text, await run(text))) !== undefined);
}

/** Any IR-to-IR command as a subject of one pass. */
export async function openCommand(options: CommandOptions): Promise<Subject> {
  const llvmVersion = await probe(options);
  const { command, timeoutMs } = options;
  const runner: Runner = {
    description: command,
    pass: command,
    timeoutMs,
    run: (text) => runCommand(options, text),
    refusalOf: async (text, failed) => refusalOf(command, text, failed ?? (await runner.run(text))),
    isValid: isValidForLlvm,
    read: async ({ module, names }, output) => names.map((name) => inOneStage(module, output, name, command)),
    explain: async (_, failed) => crashed(command, describeFailure(failed, timeoutMs)),
  };
  return {
    kind: 'transform',
    commandFor: (file) => options.command.replaceAll('{in}', shellQuote(file)).replaceAll('{out}', 'after.ll'),
    pipeline: options.command,
    reflection: unknownArchitecture,
    sharesRuns: true,
    description: command,
    accepts: { llvmVersion },
    llvmVersion,
    hash: await hashOfTool(command.trim().split(/\s+/)[0]),
    apply: (module) => applyToModule(runner, module),
    compile: (module, names) => compileWith(runner, module, names),
  };
}
