// The program of the small process that starts a worker's tools. It should load as little as it can.
import type { Answer, Request } from './starter-link.ts';
import { runChild } from './tool-process.ts';

const send = (answer: Answer): void => void process.send?.(answer);

// A scheduler sends its SIGTERM to every process of a job, and halfcheck decides when to stop.
for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, () => {});
// The janitor then kills the tools that still run.
process.on('disconnect', () => process.exit());
process.on('message', ({ id, call }: Request) => {
  runChild(call, (pid) => send({ id, pid })).then(
    (result) => send({ id, result }),
    (error) => send({ id, code: error.code ?? String(error) }),
  );
});
