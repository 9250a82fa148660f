import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';
import { subtract } from './programs.ts';

const file = scratchFiles();
const cwd = file('.');
file('f.ll', subtract);
file('empty.ll', '');

test.for(['run', 'apply', 'compare', 'check', 'gen', 'fuzz'])('%s --help has an example', async (name) => {
  const { code, stdout, stderr } = await halfcheck([name, '--help']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(new RegExp(`--json.*Examples:\\s+halfcheck ${name}`, 's'));
});

test.for([
  ['', 2, 'give a command'],
  ['check f.ll --bogus', 2, 'bogus'],
  ['check f.ll --passes bogus', 2, "unknown pass 'bogus'"],
  ['check f.ll --function g', 2, 'no function @g'],
  ['check f.ll --opt= --passes instcombine', 2, /opt/],
  ['check f.ll --opt no-such-opt --passes instcombine', 3, 'cannot find no-such-opt'],
  ['check f.ll --mode excess --cmd true', 2, 'give one'],
  ['check missing.ll', 2, 'missing.ll: no such file'],
  ['check empty.ll --json', 2, 'defines no function'],
  ['apply empty.ll', 2, 'defines no function'],
  ['run empty.ll', 2, 'defines no function'],
  ['compare empty.ll f.ll', 2, 'defines no function'],
  ['compare f.ll', 2, '@src and @tgt'],
  ['compare - -', 2, 'only once'],
  ['run .', 2, 'is a folder'],
  ['run f.ll', 2, 'give --args or --inputs'],
  ['fuzz --programs -5', 2, 'whole number'],
  ['fuzz --time soon', 2, 'needs a time'],
  ['fuzz --out f.ll/run', 2, 'not a directory'],
  ['gen --without bogus', 2, "no value 'bogus'"],
])('halfcheck %s exits with %i', async ([line, code, cause]) => {
  expectRefusal(await halfcheck(line.split(' ').filter(Boolean), { cwd, input: subtract }), code, cause);
});

test('a pass that opt does not know is bad usage', async (context) => {
  needTools(context, 'opt-22');
  expectRefusal(await halfcheck(['check', 'f.ll', '--opt', 'opt-22', '--passes', 'bogus'], { cwd }), 2, 'bogus');
});

test('malformed IR is shown with its file, line and column', async () => {
  file('bad.ll', subtract.replace('%a, %b', '%a %b'));
  const { code, stdout, stderr } = await halfcheck(['check', 'bad.ll'], { cwd });
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(/^halfcheck: bad\.ll:2:21: .+\n {2}%r = fsub half %a %b\n {20}\^\n$/);
});

describe('bitcode', () => {
  test('goes through llvm-dis', async (context) => {
    needTools(context, 'llvm-as-22', 'llvm-dis-22');
    const input = execFileSync('llvm-as-22', ['-o', '-'], { input: subtract });
    expect((await halfcheckJson(['run', '-', '--args', '2, 1'], { input })).results[0].value).toBe('0x3c00');
    expectRefusal(await halfcheck(['check', '-'], { input: input.subarray(0, 60) }), 2, 'cannot read');
  });

  test('is refused without llvm-dis', async () => {
    const input = Buffer.from('4243c0de35140000', 'hex');
    expectRefusal(await halfcheck(['check', '-'], { input, env: { PATH: cwd } }), 2, 'no llvm-dis');
  });
});
