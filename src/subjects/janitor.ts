import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

// No handler of ours runs when a worker is terminated or the process is killed outright. So a shell waits on a
// pipe from this thread, and runs the last line it was sent once the pipe closes, however that came about.
// A scheduler sends its SIGTERM to every process of a job, this shell included.
const waitThenClean = 'trap "" HUP INT TERM; while IFS= read -r line; do last=$line; done; eval "$last"';

const chores = new Set<string>();
let pipe: Socket | undefined;

function startJanitor(): Socket {
  const janitor = spawn('/bin/sh', ['-c', waitThenClean], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const input = janitor.stdin as Socket;
  for (const handle of [janitor, input]) {
    // Without a janitor, tools still run and are still stopped at their time-outs.
    handle.on('error', () => {});
    handle.unref();
  }
  return input;
}

function sendChores(): void {
  pipe ??= startJanitor();
  pipe.write(`${[...chores].reverse().join('; ')}\n`);
}

/** Has a shell command run if this thread ends before the returned function is called. The latest runs first. */
export function onAbandon(command: string): () => void {
  if (!command.includes('\n')) chores.add(command);
  sendChores();
  return () => {
    chores.delete(command);
    sendChores();
  };
}
