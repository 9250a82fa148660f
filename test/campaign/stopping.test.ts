import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { cheap, programsDone, readJson, start, until } from './support.ts';

const file = scratchFiles();

test.each(['SIGINT', 'SIGTERM'])('%s finishes the reports, even if it comes twice and nobody reads', async (signal) => {
  const words = ['fuzz', ...cheap, '--time', '1h', '--exit-zero', '--out', file(signal), '--resume'];
  const { child, ended } = start(words);
  await until(() => programsDone(file(signal)) > 50);
  child.stderr.destroy();
  child.kill(signal);
  setTimeout(() => child.kill(signal), 5);
  expect(await ended).toBe(3);
  const { totals, findings, cutShort, shortfalls } = readJson(file(signal), 'summary.json');
  expect([cutShort, shortfalls]).toEqual([true, [expect.stringContaining('cut short')]]);
  expect(totals).toEqual(readJson(file(signal), 'run.json').tally.totals);
  for (const { dir, count } of findings) expect(readJson(file(signal), dir, 'finding.json').count).toBe(count);
  expect(existsSync(file(`${signal}/lock`))).toBe(false);
});

test('a folder in use is refused; repeating the command keeps the time limit; merge sees that it was cut short', async () => {
  const words = ['fuzz', ...cheap, '--time', '1h', '--out', file('busy'), '--resume'];
  const first = start(words);
  await until(() => programsDone(file('busy')) > 0);
  const refused = await halfcheck(words);
  first.child.kill('SIGKILL');
  await first.ended;
  expectRefusal(refused, 2, new RegExp(`being written by process ${first.child.pid}`));
  const before = programsDone(file('busy'));
  const second = start([...words, '--timeout', '7s']);
  await until(() => programsDone(file('busy')) > before);
  second.child.kill('SIGTERM');
  await second.ended;
  expect(readJson(file('busy'), 'run.json')).toMatchObject({
    timeMs: 3_600_000,
    options: { subject: { timeoutMs: 7000 } },
  });
  expect(await halfcheckJson(['merge', file('busy'), '--out', file('merged')])).toMatchObject({ unfinished: ['0/1'] });
});

test('a worker that dies is replaced, and its program is recorded', async () => {
  const plugin = file(
    'dies.mjs',
    "export default (module) => (module.functions.has('f7') ? process.exit(9) : module);",
  );
  const subject = ['--plugin', plugin, '--passes', 'dies,promoted', '--seed', '1', '--jobs', '1'];
  const { code, totals, stderr } = await halfcheckJson([
    'fuzz',
    '--exit-zero',
    ...subject,
    '--programs',
    '12',
    '--out',
    file('dies'),
  ]);
  expect([code, totals]).toMatchObject([3, { programs: 12, undecided: 1, blamed: 1 }]);
  expect(stderr).toContain('program 7 is not checked: its worker died: exit code 9');
  expect(readdirSync(file('dies/lost'))).toEqual(['program-7.ll']);
  expect(readFileSync(file('dies/lost/program-7.ll'), 'utf8')).toMatch(/^define .*@f7\(/m);
});

/** A tool that hangs on all but the probe, in a child of its own, whose process id it notes. */
function hangingRun(name) {
  const env = { TMPDIR: file(`${name}-tmp`) };
  mkdirSync(env.TMPDIR);
  const noted = file(`${name}.pid`);
  // Its standard input ends once halfcheck has recorded it as running.
  const command = `grep -q @probe {in} && exec cp {in} {out}; cat > /dev/null; sleep 600 & echo $! > '${noted}'; wait`;
  const hangs = () => existsSync(noted) && readFileSync(noted, 'utf8').endsWith('\n');
  const stateOf = (pid) => spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout;
  const isEmpty = () => readdirSync(env.TMPDIR).length === 0;
  const isCleared = () => /^(?:Z\S*)?$/.test(stateOf(readFileSync(noted, 'utf8').trim()).trim()) && isEmpty();
  const words = ['fuzz', '--cmd', command, '--timeout', '10m', '--jobs', '1', '--out', file(name)];
  return { words, env, hangs, isCleared };
}

test.concurrent.each(['SIGTERM', 'SIGKILL'])('no tool and no temporary file outlives %s', async (signal) => {
  const { words, env, hangs, isCleared } = hangingRun(`hang-${signal}`);
  const { child, ended } = start(words, env);
  await until(hangs);
  expect(isCleared()).toBe(false);
  child.kill(signal);
  await ended;
  await until(isCleared);
});

test.concurrent('--time ends a run whose tool hangs, which then counts as having checked nothing', async () => {
  const { words, env, isCleared } = hangingRun('late');
  const { code, totals, stderr } = await halfcheckJson([...words, '--time', '1ms'], { env });
  expect([code, totals.programs]).toEqual([3, 0]);
  expect(stderr).toMatch(/ran out while the subject hung.*--timeout/);
  await until(isCleared);
});
