import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needTarget } from '../backends/cpu-support.ts';
import { halfcheckJson, scratchFiles } from '../support/cli.ts';
import { readJson } from './support.ts';

const file = scratchFiles();

function tool(name, body) {
  const path = file(name, `#!/bin/sh\n${body}\n`);
  chmodSync(path, 0o755);
  return path;
}

const fuzz = (folder, programs, ...subject) =>
  halfcheckJson(['fuzz', ...subject, '--seed', '1', '--programs', programs, '--jobs', '1', '--out', file(folder)]);

test('a fault that shows only among other functions is a finding, and its replay repeats it', async () => {
  const crowdShy = tool(
    'crowd-shy',
    `if [ "$(grep -c '^define [^i].*@f[0-9]*(' "$1")" -gt 1 ]; then sed 's/= fmul /= fadd /' "$1"; else cat "$1"; fi > "$2"`,
  );
  const { code, findings } = await fuzz('shy', '30', '--cmd', `'${crowdShy}' {in} {out}`);
  expect(code).toBe(1);
  for (const finding of findings) expect(finding.with).toHaveLength(1);
  const [{ dir, function: name, with: company }] = findings;
  const { replay } = readJson(join(file('shy'), dir), 'finding.json');
  const before = readFileSync(join(file('shy'), dir, 'before.ll'), 'utf8');
  for (const each of [name, ...company]) expect(before).toContain(`@${each}(`);
  const replayed = spawnSync(replay, { shell: true, encoding: 'utf8' });
  expect(replayed).toMatchObject({ status: 1, stdout: expect.stringContaining(`when compiled with @${company[0]}`) });
});

test('the programs that one faulty operation of a back end spoils need few reductions', async (context) => {
  needTarget(context, 22, 'x86_64');
  const faulty = tool('faulty-llc', `sed 's/= fmul half /= fadd half /' | llc-22 "$@"`);
  const without = ['--without', 'bfloat,vectors,fast-math'];
  const { findings } = await fuzz('llc', '120', '--llc', faulty, '--target', 'x86_64', ...without);
  const [{ id, count, operation }] = findings.toSorted((a, b) => b.count - a.count);
  expect(operation).toBe('fmul half');
  expect(count).toBeGreaterThan(5);
  const keys = Object.values(readJson(file('llc'), 'run.json').tally.keys);
  expect(keys.filter((entry) => JSON.stringify(entry).includes(id)).length).toBeLessThanOrEqual(3);
});
