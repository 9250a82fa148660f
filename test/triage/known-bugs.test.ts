import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gateWith, isRed, readJson } from '../gate/support.ts';
import { halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools, projectPath } from '../support/environment.ts';
import { narrowedProduct, reduceText } from './support.ts';

const file = scratchFiles();
const shipped = readJson(projectPath('data/known-bugs.json'));
const instcombine = ['--opt', 'opt-22', '--passes', 'instcombine'];
const narrowing = { knownBug: 'narrowing-keeps-ninf', upstream: 'llvm-project#202489' };
const tagsOf = ({ knownBug, upstream }) => ({ knownBug, upstream });
const none = tagsOf({});

/** A build of LLVM's tool that has one more fault. */
function toolWith(tool, script) {
  const path = file(`${tool}-spoilt`, `#!/bin/bash\nset -o pipefail\n${tool} "$@" | sed -E '${script}'\n`);
  chmodSync(path, 0o755);
  return path;
}

test('the known bugs are those of reports/; `node scripts/known-bugs.js` writes them anew', () => {
  const printed = execFileSync(process.execPath, [projectPath('scripts/known-bugs.js'), '--print'], { stdio: 'pipe' });
  expect(shipped).toEqual(JSON.parse(printed));
  const { bugs } = readJson(projectPath('reports/llvm-22/bugs.json'));
  expect(shipped.bugs.filter(({ upstream }) => upstream).length).toBe(bugs.filter(({ report }) => report).length);
  expect(new Set(shipped.bugs.map(({ pass, rewrite }) => pass + rewrite)).size).toBe(shipped.bugs.length);
});

test('check, reduce and gate name the report of a known bug, and still fail', async (context) => {
  needTools(context, 'opt-22');
  const path = file('product.ll', narrowedProduct);
  const checked = await halfcheck(['check', path, ...instcombine, '--jobs', '1']);
  expect(checked).toMatchObject({ code: 1, stdout: expect.stringContaining('reported as llvm-project#202489') });
  expect(await halfcheckJson(['reduce', path, ...instcombine])).toMatchObject(narrowing);
  const outcome = await gateWith(narrowedProduct, { opt: 'opt-22', passes: 'instcombine' });
  expect([isRed(outcome), outcome.groups]).toMatchObject([true, [{ ...narrowing, status: 'new' }]]);
});

test('another rewrite of the same program is not taken for it, nor is any fault of a command', async (context) => {
  needTools(context, 'opt-22');
  const withOpt = async (text, tool) => tagsOf(await reduceText(text, { kind: 'opt', tool, passes: 'instcombine' }));
  const plain = narrowedProduct.replace('ninf ', '');
  expect(await withOpt(narrowedProduct, 'opt-22')).toEqual(narrowing);
  expect(await withOpt(plain, toolWith('opt-22', 's/= fmul half/= fmul ninf half/'))).toEqual(none);
  const command = 'opt-22 -passes=instcombine -S';
  expect(tagsOf(await reduceText(narrowedProduct, { kind: 'command', command }))).toEqual(none);
});

test("a back end has a known bug only if it gives that bug's wrong value", async (context) => {
  needTools(context, 'llc-22');
  const text = readFileSync(projectPath('reports/llvm-22/nvptx-fptosi-to-i1/before.ll'), 'utf8');
  const reduce = (tool) => reduceText(text, { kind: 'llc', tool, triple: 'nvptx64-nvidia-cuda' });
  const real = await reduce('llc-22');
  expect(real.upstream).toBe('llvm-project#200718');
  // Right at zero, where the known bug is wrong, and wrong at -1.
  const other = await reduce(toolWith('llc-22', 's/(selp.b32\\s+%r[0-9]+), -1,/\\1, 0,/'));
  expect([other.operation, other.class, tagsOf(other)]).toEqual([real.operation, real.class, none]);
});
