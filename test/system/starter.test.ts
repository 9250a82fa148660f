import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ownerMark } from '../../src/system/janitor.ts';
import { callsWithoutStarter, openStarter, StarterClient } from '../../src/system/starter-link.ts';
import { withTemporaryFolder } from '../../src/system/temporary-folder.ts';
import { isRunning } from '../support/processes.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 120_000 });

const callOf = (line, more = {}) => ({
  file: '/bin/sh',
  words: ['-c', line],
  env: { ...process.env, ...ownerMark },
  cwd: undefined,
  input: undefined,
  timeoutMs: 120_000,
  maxOutputBytes: 2 ** 28,
  logsMuch: false,
  ...more,
});

/** A client that has come to use its starter. */
async function started() {
  const port = openStarter();
  onTestFinished(() => port.close());
  const client = new StarterClient(port);
  const run = (line, more?) => client.run(callOf(line, more));
  const parent = async () => Number((await run('echo $PPID')).stdout);
  for (let call = 0; call < callsWithoutStarter; call++) expect(await parent()).toBe(process.pid);
  const pid = await parent();
  expect(pid).not.toBe(process.pid);
  return { port, run, parent, pid };
}

test('the starter gives what a tool gives, also for calls that overlap', async () => {
  const { run } = await started();
  const input = Buffer.alloc(2 ** 24, 'half\xff\0', 'latin1');
  const [echo, logged, killed, endless, slow, missing] = await Promise.all([
    run('cat; echo oops >&2; exit 3', { input }),
    run('echo $PWD $WORD >&2', { logsMuch: true, cwd: '/', env: { WORD: 'given' } }),
    run('kill -s TERM $$'),
    run('yes', { maxOutputBytes: 1000 }),
    run('exec sleep 600', { timeoutMs: 100 }),
    run('', { file: 'no-such-tool-here' }).catch((error) => error),
  ]);
  expect([echo.stdout.equals(input), `${echo.stderr}`, echo.status]).toEqual([true, 'oops\n', 3]);
  expect(`${logged.stderr}`).toBe('/ given\n');
  expect(killed).toMatchObject({ status: undefined, signal: 'SIGTERM', timedOut: false });
  expect([endless.overflowed, endless.stdout.length, slow.timedOut]).toEqual([true, 1000, true]);
  expect(missing.code).toBe('ENOENT');
});

test("it outlasts a scheduler's signal, and the call that it was killed in is made again", async () => {
  const { run, parent, pid } = await started();
  process.kill(pid, 'SIGTERM');
  expect(await parent()).toBe(pid);
  const again = await run(`if [ $PPID = ${pid} ]; then kill -s KILL ${pid}; sleep 600; fi; echo done`);
  expect([`${again.stdout}`, again.status, await parent()]).toEqual(['done\n', 0, process.pid]);
});

test("it ends with its worker, and so do a tool's children", () =>
  withTemporaryFolder(async (cwd) => {
    const { port, pid } = await started();
    port.postMessage({ id: -1, call: callOf('sleep 600 & echo $! > note; wait', { cwd }) });
    const note = () => readFileSync(join(cwd, 'note'), 'utf8');
    await eventually(() => expect(note()).toContain('\n'));
    expect(isRunning(note().trim())).toBe(true);
    port.close();
    await eventually(() => expect([isRunning(note().trim()), isRunning(`${pid}`)]).toEqual([false, false]));
  }));
