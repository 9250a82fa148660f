import { spawn } from 'node:child_process';
import { beginCall } from './activity.ts';
import { SetupError } from './errors.ts';
import { killMarkedTools, onAbandon, ownerMark } from './janitor.ts';
import { LogFile } from './log-file.ts';
import { shellQuote } from './shell.ts';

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

export interface ToolResult {
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  /** Undefined if a signal ended it. */
  readonly status: number | undefined;
  readonly signal: string | undefined;
  readonly timedOut: boolean;
  readonly overflowed: boolean;
}

const defaultMaxOutputBytes = 256 * 2 ** 20;
const longestTimerMs = 2 ** 31 - 1;
/** How long to wait for pipes that a process outside the tool's group still holds open. */
const drainMs = 2000;
const logWatchMs = 100;

function startFailure(command: string, error: unknown): SetupError {
  const { code = String(error) } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return new SetupError(`cannot find ${command}: install it, or give its full path`);
  return new SetupError(`cannot run ${command}: ${code === 'EACCES' ? 'it is not an executable file' : code}`);
}

/** Runs a tool in a process group of its own, which never outlives the call or this thread. */
export function runTool(command: string, args: readonly string[], options: ToolOptions): Promise<ToolResult> {
  const { input, timeoutMs, cwd, shell, logsMuch, maxOutputBytes = defaultMaxOutputBytes } = options;
  const [file, ...words] = shell ? ['/bin/sh', '-c', [command, ...args.map(shellQuote)].join(' ')] : [command, ...args];
  // Looking up the symbols of a stack dump can take LLVM seconds.
  const env = { LLVM_DISABLE_SYMBOLIZATION: '1', ...options.env, ...process.env, ...ownerMark };
  const log = logsMuch ? LogFile.open() : undefined;
  const endCall = beginCall();
  let timedOut = false;
  return new Promise<ToolResult>((resolve, reject) => {
    const started = onAbandon(killMarkedTools);
    const child = spawn(file, words, { cwd, env, detached: true, stdio: ['pipe', 'pipe', log?.descriptor ?? 'pipe'] });
    child.on('error', reject);
    const { pid } = child;
    if (pid === undefined) return started();
    const release = onAbandon(`kill -s KILL -- -${pid}`);
    started();
    const cause = { timedOut: false, overflowed: false };
    const killGroup = (): void => {
      try {
        process.kill(-pid, 'SIGKILL');
      } catch {
        child.kill('SIGKILL');
      }
    };
    const streams = [child.stdout, child.stderr];
    const [stdout, stderr] = streams.map((stream) => {
      const chunks: Buffer[] = [];
      let room = maxOutputBytes;
      stream?.on('data', (chunk: Buffer) => {
        chunks.push(chunk.subarray(0, room));
        room -= chunk.length;
        if (room >= 0) return;
        cause.overflowed = true;
        killGroup();
        stream.destroy();
      });
      return chunks;
    });
    const watch = log && setInterval(() => log.size > maxOutputBytes && killGroup(), logWatchMs);
    let timer = setTimeout(
      () => {
        cause.timedOut = true;
        killGroup();
      },
      Math.min(timeoutMs, longestTimerMs),
    );
    child.on('exit', () => {
      killGroup();
      clearInterval(watch);
      release();
      clearTimeout(timer);
      // The turn of the event loop in between reads what is waiting, even if this thread was busy for long.
      timer = setTimeout(() => setImmediate(() => streams.map((stream) => stream?.destroy())), drainMs);
    });
    child.on('close', (status, signal) => {
      clearTimeout(timer);
      const ending = { status: status ?? undefined, signal: signal ?? undefined };
      // A tool that had ended by itself when a late timer fired did not time out.
      timedOut = cause.timedOut && signal === 'SIGKILL';
      if (log) stderr.push(log.read(maxOutputBytes));
      cause.overflowed ||= log !== undefined && log.size > maxOutputBytes;
      resolve({ stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr), ...ending, ...cause, timedOut });
    });
    // A tool may end without reading its input.
    child.stdin?.on('error', () => {});
    child.stdin?.end(input);
  })
    .catch((error) => Promise.reject(startFailure(command, error)))
    .finally(() => {
      endCall(timedOut);
      log?.close();
    });
}
