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

function ask({ tool, timeoutMs }: OptOptions, args: readonly string[]): Promise<ToolResult> {
  return runTool(tool, args, { input: '', timeoutMs: Math.max(timeoutMs, shortestProbeMs) });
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

async function acceptedPipeline(options: OptOptions, isLlvm: boolean): Promise<string> {
  const { tool, passes, flags } = options;
  const tryPipeline = (pipeline: string): Promise<ToolResult> => ask(options, [...flags, `-passes=${pipeline}`, '-S']);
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

export interface ProbedOpt {
  readonly version: string | undefined;
  readonly llvmVersion: number | undefined;
  /** The passes as they are given to the tool. */
  readonly pipeline: string;
}

/** Makes sure that the tool is an `opt`, and that it takes the passes and the flags. */
export async function probeOpt(options: OptOptions): Promise<ProbedOpt> {
  if (options.passes.trim() === '') throw new InputError("no passes are given: name some, such as 'default<O2>'");
  const banner = (await ask(options, ['--version'])).stdout.toString();
  const stated = banner.match(/^.*LLVM version (\d+).*/m);
  return {
    version: firstLine(stated?.[0] ?? banner) || undefined,
    llvmVersion: stated ? Number(stated[1]) : undefined,
    pipeline: await acceptedPipeline(options, stated !== null),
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
