import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';

// No handler of ours runs when a worker is terminated or the process is killed outright. So a shell waits on a
// pipe from this thread, and runs the last line it was sent once the pipe closes, however that came about.
// A scheduler sends its SIGTERM to every process of a job, this shell included.
const waitThenClean = 'trap "" HUP INT TERM; while IFS= read -r line; do last=$line; done; eval "$last"';

/** Two calls may leave the same command. */
const chores = new Set<{ readonly command: string }>();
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
  pipe.write(
    `${[...chores]
      .map(({ command }) => command)
      .reverse()
      .join('; ')}\n`,
  );
}

/** Has a shell command run if this thread ends before the returned function is called. The latest runs first. */
export function onAbandon(command: string): () => void {
  const chore = { command };
  if (!command.includes('\n')) chores.add(chore);
  sendChores();
  return () => {
    chores.delete(chore);
    sendChores();
  };
}

/** Marks the tools that this thread starts, in their environment. */
export const ownerMark = { HALFCHECK_OWNER: randomUUID() } as const;

/** For the moment in which a tool already runs, but its id is not known yet. It works where there is a /proc. */
export const killMarkedTools = (env: NodeJS.ProcessEnv): string =>
  `kill -s KILL $(grep -lsF ${env.HALFCHECK_OWNER} /proc/[0-9]*/environ | cut -d/ -f3)`;

export const killGroupOf = (pid: number): string => `kill -s KILL -- -${pid}`;
