import { type ChildProcess, fork } from 'node:child_process';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { killGroupOf, killMarkedTools, onAbandon } from './janitor.ts';
import { runChild, type ToolCall, type ToolResult } from './tool-process.ts';

// Node starts a tool by forking itself, which costs the more the more memory it has. So a worker's tools are started by
// a small process, the starter. That is a child of the main thread, which can still wait for it once the worker is
// terminated: otherwise `time` would leave out every tool.

export interface Request {
  readonly id: number;
  readonly call: ToolCall;
}

/** `code` says why the tool could not be started. */
type Ending = { readonly result: ToolResult } | { readonly code: string };

/** A tool that starts gets two: its id, and then its result. */
export type Answer = { readonly id: number } & ({ readonly pid: number } | Ending);

/** The starter costs as much as this many forks save, so a short run does without. */
export const callsWithoutStarter = 16;

/** A port for one worker. The starter is made for its first request, and each ends when the other does. */
export function openStarter(): MessagePort {
  const { port1: port, port2: workersEnd } = new MessageChannel();
  let starter: ChildProcess | undefined;
  const close = (): void => port.close();
  port.on('message', (request: Request) => {
    starter ??= fork(new URL('./starter.js', import.meta.url), {
      detached: true,
      stdio: 'ignore',
      serialization: 'advanced',
      execArgv: [],
      // Node 20 reads those certificates at its start, which takes longer than all the rest of it.
      env: { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
    })
      .on('message', (answer) => port.postMessage(answer))
      .on('error', close)
      .on('exit', close);
    if (starter.connected) starter.send(request);
  });
  port.on('close', () => starter?.connected && starter.disconnect());
  return workersEnd;
}

/** Between threads, a `Buffer` becomes a plain array. */
const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

/** The worker's end. */
export class StarterClient {
  private readonly port: MessagePort;
  private readonly waiting = new Map<number, (answer?: Answer) => void>();
  private calls = 0;
  private isClosed = false;

  constructor(port: MessagePort) {
    this.port = port;
    port.on('message', (answer: Answer) => this.waiting.get(answer.id)?.(answer));
    port.on('close', () => {
      this.isClosed = true;
      for (const settle of this.waiting.values()) settle();
    });
  }

  async run(call: ToolCall): Promise<ToolResult> {
    const id = ++this.calls;
    if (this.isClosed || id <= callsWithoutStarter) return runChild(call);
    // This thread's janitor kills the tool too, as that must come before it removes the folder that the tool writes to.
    let release = onAbandon(killMarkedTools(call.env));
    const answer = await new Promise<Ending | undefined>((resolve) => {
      this.waiting.set(id, (heard) => {
        if (!heard || !('pid' in heard)) return resolve(heard);
        const started = release;
        release = onAbandon(killGroupOf(heard.pid));
        started();
      });
      this.port.postMessage({ id, call } satisfies Request);
    });
    this.waiting.delete(id);
    release();
    // A starter that is killed takes its tools along, which is no result of theirs.
    if (!answer) return runChild(call);
    if ('code' in answer) throw Object.assign(new Error(answer.code), { code: answer.code });
    const { result } = answer;
    return { ...result, stdout: asBuffer(result.stdout), stderr: asBuffer(result.stderr) };
  }
}
