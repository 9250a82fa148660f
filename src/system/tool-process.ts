import { spawn } from 'node:child_process';
import { killGroupOf, killMarkedTools, onAbandon } from './janitor.ts';
import { LogFile } from './log-file.ts';

/** All that it takes to start a tool, as data that can be sent to another process. */
export interface ToolCall {
  readonly file: string;
  readonly words: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd: string | undefined;
  readonly input: string | Uint8Array | undefined;
  readonly timeoutMs: number;
  readonly maxOutputBytes: number;
  readonly logsMuch: boolean | undefined;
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

const longestTimerMs = 2 ** 31 - 1;
/** How long to wait for pipes that a process outside the tool's group still holds open. */
const drainMs = 2000;
const logWatchMs = 100;

/** Runs a tool as a child of this process, in a process group that never outlives the call or this thread. */
export function runChild(call: ToolCall, onStart?: (pid: number) => void): Promise<ToolResult> {
  const { file, words, env, cwd, input, timeoutMs, maxOutputBytes, logsMuch } = call;
  const log = logsMuch ? LogFile.open() : undefined;
  return new Promise<ToolResult>((resolve, reject) => {
    const started = onAbandon(killMarkedTools(env));
    const child = spawn(file, words, { cwd, env, detached: true, stdio: ['pipe', 'pipe', log?.descriptor ?? 'pipe'] });
    child.on('error', reject);
    const { pid } = child;
    if (pid === undefined) return started();
    const release = onAbandon(killGroupOf(pid));
    started();
    onStart?.(pid);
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
      const timedOut = cause.timedOut && signal === 'SIGKILL';
      if (log) stderr.push(log.read(maxOutputBytes));
      cause.overflowed ||= log !== undefined && log.size > maxOutputBytes;
      resolve({ stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr), ...ending, ...cause, timedOut });
    });
    // A tool may end without reading its input.
    child.stdin?.on('error', () => {});
    child.stdin?.end(input);
  }).finally(() => log?.close());
}
