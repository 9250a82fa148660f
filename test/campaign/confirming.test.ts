import { chmodSync } from 'node:fs';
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

const fuzz = (folder, ...subject) =>
  halfcheckJson(['fuzz', ...subject, '--seed', '1', '--programs', '120', '--jobs', '1', '--out', file(folder)]);

test('a fault that shows only among other functions is no finding, and no pass either', async () => {
  const crowdShy = tool(
    'crowd-shy',
    `if [ "$(grep -c '^define [^i].*@f[0-9]*(' "$1")" -gt 1 ]; then sed 's/= fmul /= fadd /' "$1"; else cat "$1"; fi > "$2"`,
  );
  const { totals, findings, unchecked } = await fuzz('shy', '--cmd', `'${crowdShy}' {in} {out}`);
  expect({ findings, mismatch: totals.mismatch }).toEqual({ findings: [], mismatch: 0 });
  expect(totals.undecided).toBeGreaterThan(5);
  expect(JSON.stringify(unchecked)).toContain('only when the subject is given other functions');
});

test('the programs that one faulty operation of a back end spoils need few reductions', async (context) => {
  needTarget(context, 22, 'x86_64');
  const faulty = tool('faulty-llc', `sed 's/= fmul half /= fadd half /' | llc-22 "$@"`);
  const without = ['--without', 'bfloat,vectors,fast-math'];
  const { findings } = await fuzz('llc', '--llc', faulty, '--target', 'x86_64', ...without);
  const [{ id, count, operation }] = findings.toSorted((a, b) => b.count - a.count);
  expect(operation).toBe('fmul half');
  expect(count).toBeGreaterThan(5);
  const keys = Object.values(readJson(file('llc'), 'run.json').tally.keys);
  expect(keys.filter((entry) => JSON.stringify(entry).includes(id)).length).toBeLessThanOrEqual(3);
});
