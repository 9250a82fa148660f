import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { shellQuote } from '../../src/system/shell.ts';
import { expectRefusal, halfcheck, main, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';

const file = scratchFiles();
const functions = (...names) =>
  `declare half @twice(half)\n${names
    .map(
      (name) =>
        `define half @${name}(half %a) {\n %b = call half @twice(half %a)\n %${name} = fadd half %a, %b\n ret half %${name}\n}\n`,
    )
    .join('')}`;
const files = [file('one.ll', functions('f', 'wrong', 'g')), file('two.ll', functions('c', 'd', 'wrong', 'e'))];
const library = file('lib.ll', 'define half @twice(half %a) {\n %r = fadd half %a, %a\n ret half %r\n}\n');
const given = ['--lib', library, '--inputs', file('inputs.csv', '1.5\n-2\n')];

/** A plugin that holds the main thread, if `MARK` is set, until a worker has called it. */
const plugin = file(
  'swap.mjs',
  `import { existsSync, writeFileSync } from 'node:fs';
    import { isMainThread } from 'node:worker_threads';
    const { MARK } = process.env;
    const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    export default (module, _, { parse, print }) => {
      if (!isMainThread) writeFileSync(MARK, '');
      for (let turn = 0; MARK && !existsSync(MARK) && turn < 100; turn++) pause();
      return parse(print(module).replace('%wrong = fadd', '%wrong = fsub').replace('half %a, %b', 'half %b, %a'));
    };`,
);

describe('check --jobs', () => {
  /** It holds the first call on a file, if `MARK` is set, until a second one has begun. */
  const tool = (more) =>
    `if [ -n "$MARK" ] && grep -q twice {in}; then mkdir "$MARK" || { ${more}; touch "$MARK/met"; }; ` +
    `until [ -e "$MARK/met" ]; do sleep 0.1; done; fi 2>/dev/null; ` +
    `sed -e 's/%wrong = fadd/%wrong = fsub/; s/half %a, %b/half %b, %a/' {in} > {out}`;

  test.for([
    ['a plugin', ['--plugin', plugin, '--passes', 'swap']],
    ['a command', ['--cmd', tool('true')]],
  ])('prints the same for any number, with %s, given inputs and a library', async ([name, subject]) => {
    const words = ['check', ...files, ...subject, ...given, '--verbose'];
    const alone = await halfcheck([...words, '--jobs', '1']);
    expect(alone.stdout).toMatch(/^7 functions, 12 inputs: 5 passed, 2 mismatch$/m);
    expect(await halfcheck([...words, '--jobs', '2'], { env: { MARK: file(name) } })).toEqual(alone);
    expect(existsSync(file(name))).toBe(true);
  });

  test('refuses 0', async () => expectRefusal(await halfcheck(['check', ...files, '--jobs', '0']), 2, /jobs/));

  test('leaves no tool or folder after Ctrl-C', async () => {
    const [folder, id] = [file('tmp'), file('id')];
    mkdirSync(folder);
    const words = [
      'check',
      ...files,
      '--jobs',
      '2',
      '--cmd',
      tool('echo $$ > "$ID.new"; mv "$ID.new" "$ID"; sleep 600'),
    ];
    const env = { ...process.env, TMPDIR: folder, MARK: file('held'), ID: id };
    const child = spawn(process.execPath, [main, ...words], { env, stdio: 'ignore' });
    const patiently = { timeout: 120_000 };
    await vi.waitUntil(() => existsSync(id), patiently).finally(() => child.kill('SIGINT'));
    const isRunning = () => existsSync(`/proc/${readFileSync(id, 'utf8').trim()}/cwd`);
    await vi.waitFor(() => expect([readdirSync(folder), isRunning()]).toEqual([[], false]), patiently);
  });
});

test('check shows progress on a terminal, and erases it before each result', (context) => {
  needTools(context, 'script');
  const line = [process.execPath, main, 'check', files[0], ...given, '--verbose'].map(shellQuote).join(' ');
  const shown = spawnSync('script', ['-qec', line, '/dev/null'], { encoding: 'utf8' }).stdout;
  expect(shown).toContain('1 of 3 functions done; checking @wrong');
  const left = shown.split('\r\n').map((row) => row.split('\r\x1b[K').at(-1));
  expect(left.join('\n')).toBe(spawnSync('sh', ['-c', line], { encoding: 'utf8' }).stdout);
});
