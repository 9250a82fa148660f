import { InputError } from '../../interp/base/errors.ts';
import { runTool } from '../system/tool.ts';
import { describeFailure, succeeded } from '../system/tool-failure.ts';

/** One source file to compile. */
export interface Unit {
  /** As the user named it. */
  readonly path: string;
  /** What the compiler reads: the file itself, or its copy in UTF-8. */
  readonly readFrom: string;
  readonly text: string;
  readonly compiler: string;
  readonly flags: readonly string[];
  readonly triple: string | undefined;
  /** The subject's `-mcpu`. */
  readonly processor?: string;
}

export class CompileError extends InputError {}

const timeoutMs = 300_000;
const linesShown = 20;

/** Gives the IR that the compiler prints. */
export async function runFrontEnd({ compiler, path, readFrom }: Unit, words: readonly string[]): Promise<string> {
  // A stable rustc then takes `f16`.
  const result = await runTool(compiler, words, { timeoutMs, env: { RUSTC_BOOTSTRAP: '1' } });
  if (succeeded(result)) return result.stdout.toString();
  const lines = result.stderr.toString().replaceAll(readFrom, path).trimEnd().split('\n').filter(Boolean);
  const isRefusal = result.status === 1 && lines.length > 0;
  const details = isRefusal ? lines.slice(0, linesShown) : [describeFailure(result, timeoutMs)];
  if (isRefusal && lines.length > linesShown) details.push(`and ${lines.length - linesShown} more lines`);
  throw new CompileError([`${compiler} cannot compile ${path}:`, ...details].join('\n  '));
}

export const givesFlag = ({ flags }: Unit, pattern: RegExp): boolean => flags.some((flag) => pattern.test(flag));
