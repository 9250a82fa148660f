import { InputError } from '../../../interp/base/errors.ts';
import type { Module } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import type { ToolFailure } from '../../system/errors.ts';
import { SetupError, SubjectCrash } from '../../system/errors.ts';
import { hashOfTool } from '../../system/executables.ts';
import { shellQuote } from '../../system/shell.ts';
import { TimeLimit } from '../../system/time-limit.ts';
import { runTool, type ToolResult } from '../../system/tool.ts';
import { describeFailure, firstLine, logTail, refusalIn, succeeded } from '../../system/tool-failure.ts';
import { llcFailure } from '../common/llc-failure.ts';
import type { LlcSettings, Subject, SubjectIdentity } from '../common/subject.ts';

export interface LlcOptions extends LlcSettings {
  /** Hears of ways in which the check is weaker than was asked for. */
  readonly onWarning?: (message: string) => void;
}

export type FileType = 'asm' | 'obj';

/** A short time-out is meant for the user's functions, not for loading the tool from a cold disk. */
const shortestProbeMs = 10_000;

/** One `llc` with one target and one set of flags. */
export class Llc {
  readonly options: LlcOptions;
  readonly identity: SubjectIdentity;
  /** The layout that it compiles with, whatever a module says. */
  readonly dataLayout: string | undefined;
  private readonly limit: TimeLimit;

  constructor(options: LlcOptions, identity: SubjectIdentity, dataLayout: string | undefined) {
    this.options = options;
    this.identity = identity;
    this.dataLayout = dataLayout;
    this.limit = new TimeLimit(options.timeoutMs);
  }

  /** The same tool, with time enough for our own questions. */
  get patient(): Llc {
    const timeoutMs = Math.max(this.options.timeoutMs, shortestProbeMs);
    return new Llc({ ...this.options, timeoutMs }, this.identity, this.dataLayout);
  }

  commandFor(file: string): string {
    const { tool, triple, flags } = this.options;
    const words = [`-mtriple=${triple}`, ...flags].map((flag) => (/^[\w=+,.-]+$/.test(flag) ? flag : shellQuote(flag)));
    return [shellQuote(tool), ...words, shellQuote(file), '-o -'].join(' ');
  }

  async compile(text: string, fileType: FileType): Promise<Buffer | ToolFailure> {
    const [timeoutMs, start] = [this.limit.msFor(text.length), performance.now()];
    const result = await run({ ...this.options, timeoutMs }, text, [`-filetype=${fileType}`]);
    if (result.timedOut) this.limit.noteHang();
    if (!succeeded(result)) return llcFailure(result, timeoutMs);
    this.limit.noteFinished(text.length, performance.now() - start);
    return result.stdout;
  }

  /** What every subject that is an `llc` has. */
  get asSubject(): Omit<Subject, 'pipeline' | 'accepts' | 'compile'> {
    const [commandFor, apply] = [this.commandFor.bind(this), this.apply.bind(this)];
    return { ...this.identity, kind: 'backend', sharesRuns: true, commandFor, apply };
  }

  /** The assembly of the whole module. */
  async apply(module: Module): Promise<string> {
    const result = await run(this.options, module.source?.text ?? printModule(module), ['-filetype=asm']);
    if (succeeded(result)) return result.stdout.toString();
    const { description } = this.identity;
    const complaint = refusalIn(result, '<stdin>');
    if (complaint)
      throw new InputError(`${description} cannot read ${module.source?.file ?? 'the module'}: ${complaint}`);
    throw new SubjectCrash(`${description} failed: ${llcFailure(result, this.options.timeoutMs).reason}`);
  }
}

/** From LLVM 18, a crash then lists addresses and looks up no names, which can take longer than the compilation. */
const bareStackDump = { LLVM_ENABLE_SYMBOLIZER_MARKUP: '1' } as const;

function run({ tool, triple, flags, timeoutMs }: LlcOptions, input: string, more: string[]): Promise<ToolResult> {
  return runTool(tool, [`-mtriple=${triple}`, ...flags, ...more, '-o', '-'], { input, timeoutMs, env: bareStackDump });
}

/** llc goes on without a processor, feature or ABI that it does not know, which would test something else. */
const ignoredFlag = /^.*(?:is not a recognized|\(ignoring target-abi\)).*/m;

async function insistOnFlags(options: LlcOptions): Promise<void> {
  const { tool, triple, flags, timeoutMs } = options;
  const complaintAbout = async (tried: readonly string[]): Promise<string | undefined> => {
    const result = await run({ ...options, flags: tried }, 'define void @probe() {\n  ret void\n}\n', [
      '-filetype=asm',
    ]);
    const log = logTail(result);
    const stated = log.match(ignoredFlag) ?? log.match(/Unknown command line argument '.*?'/);
    if (stated) return firstLine(stated[0]).replace(/ \(ignoring.*/, '');
    if (succeeded(result)) return result.stdout.includes('probe') ? undefined : 'it prints no assembly';
    return firstLine(log) || describeFailure(result, timeoutMs);
  };
  const complaint = await complaintAbout(flags);
  if (complaint === undefined) return;
  const bare = flags.length > 0 ? await complaintAbout([]) : complaint;
  if (bare !== undefined) throw new SetupError(`${tool} does not work as LLVM's llc for ${triple}: ${bare}`);
  throw new InputError(`${tool} refuses the flags '${flags.join(' ')}': ${complaint}`);
}

/** Makes sure that the tool is an `llc`, and that it has the target and takes the flags. */
export async function openLlc(options: LlcOptions): Promise<Llc> {
  const { tool, triple, flags } = options;
  const patient = { ...options, timeoutMs: Math.max(options.timeoutMs, shortestProbeMs) };
  const [banner, echo, hash] = await Promise.all([
    runTool(tool, ['--version'], { timeoutMs: patient.timeoutMs }),
    run(patient, '', ['-stop-before=pre-isel-intrinsic-lowering']),
    hashOfTool(tool),
    insistOnFlags(patient),
  ]);
  const stated = banner.stdout.toString().match(/^.*LLVM version (\d+).*/m);
  const identity = {
    description: [tool, triple, ...flags].join(' '),
    version: firstLine(stated?.[0] ?? banner.stdout.toString()) || undefined,
    llvmVersion: stated ? Number(stated[1]) : undefined,
    hash,
  };
  return new Llc(options, identity, echo.stdout.toString().match(/target datalayout = "(.*)"/)?.[1]);
}
