import type { MessagePort } from 'node:worker_threads';
import { beginCall } from './activity.ts';
import { SetupError } from './errors.ts';
import { ownerMark } from './janitor.ts';
import { shellQuote } from './shell.ts';
import { StarterClient } from './starter-link.ts';
import { runChild, type ToolResult } from './tool-process.ts';

export type { ToolResult };

export interface ToolOptions {
  readonly input?: string | Uint8Array;
  readonly timeoutMs: number;
  readonly cwd?: string;
  /** Variables for it, unless the user has set them. */
  readonly env?: Readonly<Record<string, string>>;
  /** The command is a line for the shell, and the arguments are added to it, quoted. */
  readonly shell?: boolean;
  /** For each of the two streams. A tool that prints more is killed. */
  readonly maxOutputBytes?: number;
  /** LLVM writes its log a few bytes at a time, and through a pipe each piece would wake this thread. */
  readonly logsMuch?: boolean;
}

const defaultMaxOutputBytes = 256 * 2 ** 20;

let starter: StarterClient | undefined;

/** Has this thread's tools started by the process behind a port from `openStarter`. */
export function useStarter(port: MessagePort): void {
  starter = new StarterClient(port);
}

function startFailure(command: string, error: unknown): SetupError {
  const { code = String(error) } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return new SetupError(`cannot find ${command}: install it, or give its full path`);
  return new SetupError(`cannot run ${command}: ${code === 'EACCES' ? 'it is not an executable file' : code}`);
}

/** Runs a tool in a process group of its own, which never outlives the call or this thread. */
export async function runTool(command: string, args: readonly string[], options: ToolOptions): Promise<ToolResult> {
  const { input, timeoutMs, cwd, shell, logsMuch, maxOutputBytes = defaultMaxOutputBytes } = options;
  const [file, ...words] = shell ? ['/bin/sh', '-c', [command, ...args.map(shellQuote)].join(' ')] : [command, ...args];
  // Looking up the symbols of a stack dump can take LLVM seconds.
  const env = { LLVM_DISABLE_SYMBOLIZATION: '1', ...options.env, ...process.env, ...ownerMark };
  const call = { file, words, env, cwd, input, timeoutMs, maxOutputBytes, logsMuch };
  const endCall = beginCall();
  let result: ToolResult | undefined;
  try {
    result = await (starter ? starter.run(call) : runChild(call));
    return result;
  } catch (error) {
    throw startFailure(command, error);
  } finally {
    endCall(result?.timedOut ?? false);
  }
}
