import { Worker, type WorkerOptions } from 'node:worker_threads';

/** Starts a worker thread. `onEnd` hears why it ended, however that came about. */
export function startThread(script: URL, options: WorkerOptions, onEnd: (cause: string) => void): Worker {
  let failure: Error | undefined;
  const thread = new Worker(script, options);
  thread.on('error', (error) => {
    failure = error;
  });
  return thread.on('exit', (code) => {
    const cause = process.env.HALFCHECK_DEBUG ? failure?.stack : failure && String(failure).split('\n')[0];
    onEnd(cause ?? `exit code ${code}`);
  });
}
