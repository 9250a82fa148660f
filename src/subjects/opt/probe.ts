import { InputError } from '../../../interp/base/errors.ts';
import { SetupError } from '../../system/errors.ts';
import { runTool, type ToolResult } from '../../system/tool.ts';
import { describeFailure, firstLine, logTail, succeeded } from '../../system/tool-failure.ts';
import { type PassNamer, passesIn, passNamer, withoutFixpointCheck } from './passes.ts';

export interface OptOptions {
  readonly tool: string;
  readonly passes: string;
  readonly flags: readonly string[];
  readonly timeoutMs: number;
  /** Hears, once each, of ways in which the check is weaker than was asked for. */
  readonly onWarning?: (message: string) => void;
}

/** A short time-out is meant for the passes, not for loading the tool from a cold disk. */
const shortestProbeMs = 5000;

/** A target's passes are known only to an `opt` that has been told the target, so these are tried in turn. */
const architectures =
  'amdgcn nvptx64 x86_64 aarch64 riscv64 armv7 spirv64 dxil r600 bpf hexagon powerpc64le wasm32 loongarch64 s390x';

function ask({ tool, timeoutMs }: OptOptions, args: readonly string[], triple?: string): Promise<ToolResult> {
  const input = triple === undefined ? '' : `target triple = "${triple}"`;
  return runTool(tool, args, { input, timeoutMs: Math.max(timeoutMs, shortestProbeMs) });
}

const printsModule = (result: ToolResult): boolean => succeeded(result) && result.stdout.includes('source_filename');

/** The subject's own fault, which is for the functions' verdicts to report. */
const hasCrashed = (result: ToolResult): boolean =>
  result.signal !== undefined || logTail(result).includes('LLVM ERROR');

function complaintOf(result: ToolResult, { timeoutMs }: OptOptions): string {
  const log = logTail(result);
  if (succeeded(result)) return 'it prints no IR';
  return (
    firstLine(log.match(/^.*Unknown command line argument '.*?'/m)?.[0] ?? log) || describeFailure(result, timeoutMs)
  );
}

async function acceptedPipeline(options: OptOptions, isLlvm: boolean, triple?: string): Promise<string> {
  const { tool, passes, flags } = options;
  const tryPipeline = (pipeline: string): Promise<ToolResult> =>
    ask(options, [...flags, `-passes=${pipeline}`, '-S'], triple);
  const lenient = withoutFixpointCheck(passes);
  let pipeline = lenient;
  let result = await tryPipeline(lenient);
  if (lenient !== passes && !printsModule(result) && !hasCrashed(result)) {
    pipeline = passes;
    result = await tryPipeline(passes);
  }
  if (printsModule(result) || (isLlvm && result.timedOut)) return pipeline;
  const bare = await ask(options, ['-passes=verify', '-S']);
  if (!printsModule(bare)) {
    if (isLlvm && hasCrashed(bare)) return pipeline;
    throw new SetupError(`${tool} does not work as LLVM's opt: ${complaintOf(bare, options)}`);
  }
  const flagged = flags.length > 0 ? await tryPipeline('verify') : bare;
  if (!printsModule(flagged)) {
    throw new InputError(`${tool} refuses the flags '${flags.join(' ')}': ${complaintOf(flagged, options)}`);
  }
  if (hasCrashed(result)) return pipeline;
  throw new InputError(`${tool} refuses the passes '${passes}': ${complaintOf(result, options)}`);
}

/** The pipeline, and a target for which the tool takes it if it does not for all. */
async function pipelineAndTarget(
  options: OptOptions,
  isLlvm: boolean,
): Promise<Pick<ProbedOpt, 'pipeline' | 'triple'>> {
  try {
    return { pipeline: await acceptedPipeline(options, isLlvm) };
  } catch (error) {
    const isTargetOpen = !options.flags.some((flag) => /^--?mtriple/.test(flag));
    if (!(error instanceof InputError && /unknown .*pass/.test(error.message) && isTargetOpen)) throw error;
    const unknown = /unknown .*pass.*?'([^']+)'/.exec(error.message)?.[1].replace(/<.*/, '');
    for (const triple of architectures.split(' ')) {
      const result = await ask(options, [...options.flags, `-passes=${unknown}`, '-S'], triple);
      if (printsModule(result)) return { pipeline: await acceptedPipeline(options, isLlvm, triple), triple };
    }
    throw error;
  }
}

/** Throws an `InputError` unless the tool has the pipeline's passes for a module with this triple. */
export async function requirePassesFor(
  options: OptOptions,
  pipeline: string,
  triple: string | undefined,
): Promise<void> {
  const result = await ask(options, [...options.flags, `-passes=${pipeline}`, '-S'], triple);
  if (!/unknown .*pass/.test(logTail(result))) return;
  const target = triple === undefined ? 'a module with no target triple' : triple;
  throw new InputError(
    `${options.tool} refuses the passes '${options.passes}' for ${target}: ${complaintOf(result, options)}; give their target with --target`,
  );
}

export interface ProbedOpt {
  readonly version: string | undefined;
  readonly llvmVersion: number | undefined;
  /** The passes as they are given to the tool. */
  readonly pipeline: string;
  /** Set if some pass belongs to a target: one for which the tool has it. */
  readonly triple?: string;
}

/** Makes sure that the tool is an `opt`, and that it takes the passes and the flags. */
export async function probeOpt(options: OptOptions): Promise<ProbedOpt> {
  if (options.passes.trim() === '') throw new InputError("no passes are given: name some, such as 'default<O2>'");
  const banner = (await ask(options, ['--version'])).stdout.toString();
  const stated = banner.match(/^.*LLVM version (\d+).*/m);
  return {
    version: firstLine(stated?.[0] ?? banner) || undefined,
    llvmVersion: stated ? Number(stated[1]) : undefined,
    ...(await pipelineAndTarget(options, stated !== null)),
  };
}

export interface DumpSupport {
  readonly printsChanges: boolean;
  /** Whether it can print the whole function after a loop pass. */
  readonly printsLoopFunctions: boolean;
  readonly namePass: PassNamer;
}

export async function probeDumps(options: OptOptions): Promise<DumpSupport> {
  const listed = (await ask(options, [...options.flags, '--print-passes'])).stdout.toString();
  const names = [...listed.matchAll(/^ +([^\s<]+)/gm)].map(([, name]) => name);
  const takes = async (...flags: string[]): Promise<boolean> =>
    (await ask(options, [...options.flags, ...flags, '-passes=verify', '-S'])).status !== 1;
  const changeFlags = ['-print-changed', '-print-before-changed'];
  const printsLoopFunctions = await takes(...changeFlags, '-print-loop-func-scope');
  return {
    printsChanges: printsLoopFunctions || (await takes(...changeFlags)),
    printsLoopFunctions,
    namePass: passNamer([...names, ...passesIn(options.passes)]),
  };
}
