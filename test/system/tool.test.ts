import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { SetupError } from '../../src/system/errors.ts';
import { shellQuote } from '../../src/system/shell.ts';
import { withTemporaryFolder } from '../../src/system/temporary-folder.ts';
import { runTool } from '../../src/system/tool.ts';
import { projectPath } from '../support/environment.ts';
import { isRunning } from '../support/processes.ts';

const timeoutMs = 120_000;
const eventually = (check) => vi.waitFor(check, { timeout: timeoutMs });

test('gives both streams and the status', async () => {
  const result = await runTool('cat; echo oops >&2; exit 3', [], { input: 'hello', timeoutMs, shell: true });
  expect([`${result.stdout}`, `${result.stderr}`, result.status, result.timedOut]).toEqual([
    'hello',
    'oops\n',
    3,
    false,
  ]);
});

test('reports a signal, and bears a tool that ignores its input', async () => {
  const result = await runTool('kill -s TERM $$', [], { input: 'x'.repeat(2 ** 22), timeoutMs, shell: true });
  expect(result).toMatchObject({ status: undefined, signal: 'SIGTERM', timedOut: false });
});

test('stops a tool that prints without end', async () => {
  const result = await runTool('yes', [], { timeoutMs, maxOutputBytes: 1000 });
  expect([result.overflowed, result.stdout.length]).toEqual([true, 1000]);
});

test('a time-out ends the children of the tool too', async () => {
  const result = await runTool('sleep 600 & echo $!; wait', [], { timeoutMs: 5000, shell: true });
  expect(result.timedOut).toBe(true);
  await eventually(() => expect(isRunning(`${result.stdout}`.trim())).toBe(false));
});

test.for(['no-such-tool-here', projectPath('package.json'), projectPath('test')])('%s cannot be run', async (tool) => {
  await expect(runTool(tool, [], { timeoutMs })).rejects.toThrow(SetupError);
});

test.for(['', 'plain', 'a=b', "it's", '$HOME `x` "y" \\ *', 'two\nlines'])('the shell reads %j back', async (word) => {
  expect(`${(await runTool(`printf %s ${shellQuote(word)}`, [], { timeoutMs, shell: true })).stdout}`).toBe(word);
});

test('a temporary folder is removed after a failure', async () => {
  const folder = await withTemporaryFolder((path) => Promise.reject(path)).catch((path) => path);
  expect([folder.includes('halfcheck-'), existsSync(folder)]).toEqual([true, false]);
});

test("a worker thread's tool and folder go when the process is killed", () =>
  withTemporaryFolder(async (folder) => {
    const config = {
      extends: projectPath('tsconfig.json'),
      compilerOptions: { noCheck: true, declaration: false, types: [], rootDir: projectPath(), outDir: folder },
      include: [projectPath('src/system/tool.ts'), projectPath('src/system/temporary-folder.ts')],
    };
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config));
    expect(spawnSync(projectPath('node_modules/.bin/tsc'), ['-p', folder]).status).toBe(0);
    symlinkSync(projectPath('node_modules'), join(folder, 'node_modules'));
    writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
    writeFileSync(
      join(folder, 'worker.js'),
      `import { runTool } from './src/system/tool.js';
      import { withTemporaryFolder } from './src/system/temporary-folder.js';
      await withTemporaryFolder((own) =>
        runTool('sleep 600 & echo $! ' + own + ' > note; wait', [], { timeoutMs: 1e6, shell: true }));`,
    );
    const main = "new (require('node:worker_threads').Worker)('./worker.js', { execArgv: [] })";
    const child = spawn(process.execPath, ['--input-type=commonjs', '-e', main], { cwd: folder });
    const note = () => readFileSync(join(folder, 'note'), 'utf8');
    await eventually(() => expect(note()).toContain('\n'));
    const [pid, own] = note().trim().split(' ');
    expect([isRunning(pid), existsSync(own)]).toEqual([true, true]);
    child.kill('SIGKILL');
    await eventually(() => expect([isRunning(pid), existsSync(own)]).toEqual([false, false]));
  }));
