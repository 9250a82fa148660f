import { chmodSync, cpSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { check } from '../../src/api/library.ts';
import { subjectSpec } from '../../src/subjects/choice.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { hashOfFile } from '../../src/system/file-stamp.ts';
import { filesNamedBy } from '../../src/system/named-files.ts';
import { shellQuote } from '../../src/system/shell.ts';
import { needTarget } from '../backends/cpu-support.ts';
import { expectRefusal, halfcheck, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';

const file = scratchFiles();
const quoted = (name) => shellQuote(file(name));

function tool(name, body) {
  chmodSync(file(name, `#!/bin/sh\n${body}\n`), 0o755);
  return file(name);
}

const namesIn = async (line) => (await filesNamedBy(line)).map(({ path }) => basename(path));
const hashesOf = async (choice) => (await openSubject(subjectSpec(choice))).watched.hashes();
const commute = String.raw`sed -E 's/(= fadd half) (%\w+), (%\w+)/\1 \3, \2/'`;
const add = 'define half @add(half %a, half %b) {\n  %r = fadd half %a, %b\n  ret half %r\n}\n';

file('named/rules.sed', '');
file('named/pass.so', '\0');
file('named/helper.py', '');
file('named/main.py', 'import helper\n');
file('named/trace.txt', '');
tool('named/inner', 'cat');
tool('named/outer', 'here=$(dirname "$0")\n"$here/inner" 2>> "$here/trace.txt"');

test.each([
  ['an argument', `sed -f ${quoted('named/rules.sed')}`, 'rules.sed'],
  ['a value glued to a flag', `sed -Ef${quoted('named/rules.sed')}`, 'rules.sed'],
  ['a wildcard', `cat ${quoted('named')}/*.sed`, 'rules.sed'],
  ['the working folder', `cd ${quoted('named')}; sh "$(pwd)/inner"`, 'inner'],
  ['a Python module', `cd ${quoted('named')}; python3 -m main`, 'helper.py'],
  ['a later part of a pipe', `cat|${quoted('named/inner')}`, 'inner'],
  ['a quoted command', `sh -c "cat | ${quoted('named/inner')}"`, 'inner'],
  ['a flag', `true -load-pass-plugin=${quoted('named/pass.so')}`, 'pass.so'],
  ['a script', quoted('named/outer'), 'inner'],
  ['an import', `python3 ${quoted('named/main.py')}`, 'helper.py'],
  ['a folder that it changes to', `cd ${quoted('named')} && ./inner`, 'inner'],
  ['its own PATH', `PATH=${quoted('named')}:$PATH inner`, 'inner'],
])("a command's files include what is named in %s", async (_, line, name) => {
  expect(await namesIn(line)).toContain(name);
});

const trace = quoted('named/trace.txt');

test.each([
  ['a redirection', `cat 2>${trace}`],
  ['tee', `cat | tee -a ${trace}`],
  ['-o', `true -o ${trace}`],
  ['a flag for a log', `true --log-file=${trace}`],
  ['a script', quoted('named/outer')],
])('but not what is written by %s', async (_, line) => {
  expect(await namesIn(line)).not.toContain('trace.txt');
});

test('nor a file that it is seen to write, so equal files in two folders give equal hashes', async () => {
  const [first, second] = ['one', 'two'].map((folder) => ({
    cmd: `sh ${shellQuote(file(`${folder}/t.sh`, 'echo $$ >> "$1"; cat'))} ${quoted(`${folder}/calls`)}`,
  }));
  const hashes = await hashesOf(first);
  expect(hashes.map(({ name }) => name)).toContain('t.sh');
  expect([await hashesOf(first), await hashesOf(second)]).toEqual([hashes, hashes]);
});

test('a wrapper of opt stands for opt and its shared LLVM library too', async (context) => {
  needTools(context, 'opt-22', 'ldd');
  const names = await namesIn(shellQuote(tool('wrapped-opt', 'exec opt-22 "$@"')));
  expect(names).toEqual(expect.arrayContaining(['wrapped-opt', 'opt-22', expect.stringMatching(/^libLLVM/)]));
});

test('the kept hash of a large file does not outlive a change that keeps its size and date', async () => {
  const hashWith = (byte) => {
    utimesSync(file('large', Buffer.alloc(2 ** 21, byte)), 1, 1);
    return hashOfFile(file('large'));
  };
  expect(await hashWith(1)).not.toBe(await hashWith(2));
});

test('what is cached about an llc is not used once a script that it runs has changed', async (context) => {
  needTarget(context, 22, 'x86_64');
  const llc = tool('outer-llc', `exec sh ${quoted('inner-llc')} "$@"`);
  const lacks = async (inner) => {
    file('inner-llc', inner);
    return (await openSubject(subjectSpec({ llc, target: 'nvptx64' }, false))).accepts.withoutOperations;
  };
  const answering = (pattern) => `ir=$(cat); echo "$ir" | grep -q '${pattern}' && exit 1; echo probe`;
  expect(await lacks(answering('no such text'))).not.toContain('sqrt');
  expect(await lacks(answering('llvm.sqrt'))).toContain('sqrt');
});

const fuzz = (folder, ...words) => halfcheck(['fuzz', '--jobs', '1', ...words], { cwd: file(folder) });
const begin = (folder, ...words) => fuzz(folder, '--seed', '1', '--programs', '8', '--exit-zero', ...words);
const asCommand = ['--cmd', 'sh t.sh'];

test('--resume and merge refuse a script that has changed, and take one that is as it was', async () => {
  const script = file('resumed/t.sh', commute);
  const shard = (index) => begin('resumed', ...asCommand, '--shard', `${index}/2`, '--out', `shard${index}`);
  const resume = () => fuzz('resumed', '--resume', '--out', 'shard0');
  await shard(0);
  writeFileSync(script, 'sed s/fadd/fsub/');
  expectRefusal(await resume(), 2, /the subject's file t\.sh differs/);
  await shard(1);
  const merged = await halfcheck(['merge', 'shard0', 'shard1', '--out', 'merged'], { cwd: file('resumed') });
  expectRefusal(merged, 2, /the subject's file t\.sh differs/);

  // A run of an earlier release lists no files, and gets its list on resuming.
  const record = join(file('resumed'), 'shard0/run.json');
  const run = JSON.parse(readFileSync(record, 'utf8'));
  writeFileSync(record, JSON.stringify({ ...run, subject: { ...run.subject, files: undefined } }));
  writeFileSync(script, commute);
  expect((await resume()).stderr).toContain('after 4 programs');
  expect(JSON.parse(readFileSync(record, 'utf8')).subject).toEqual(run.subject);
});

test('--resume refuses a plugin whose import has changed', async () => {
  file('plugin/same.mjs', "export { pass as default } from './lib/pass.mjs';");
  file('plugin/lib/pass.mjs', 'export const pass = (module) => module;');
  await begin('plugin', '--plugin', 'same.mjs', '--passes', 'same', '--out', 'run');
  file('plugin/lib/pass.mjs', 'export const pass = (other) => other;');
  expectRefusal(await fuzz('plugin', '--resume', '--out', 'run'), 2, /the subject's file pass\.mjs differs/);
});

test.each([
  ['check', 'add.ll'],
  ['gate', 'add.ll', '--skip-corpus', '--programs', '4'],
  ['fuzz', '--programs', '8', '--out', 'run'],
])('%s gives exit 3 if a script is swapped while it runs', async (command, ...words) => {
  const cwd = file(command);
  file(`${command}/add.ll`, add);
  file(`${command}/inner.sh`, commute);
  file(`${command}/t.sh`, 'ir=$(cat); echo "$ir" | sh inner.sh; echo "$ir" | grep -q @probe || cp next inner.sh');
  file(`${command}/next`, 'cat');
  const { code, stderr } = await halfcheck([command, ...words, ...asCommand], { cwd });
  expect({ code, stderr }).toEqual({ code: 3, stderr: expect.stringMatching(/the subject changed .*inner\.sh/) });
});

test('so does a link that is turned to another tool', async () => {
  const link = file('link');
  cpSync(
    tool('first', `ir=$(cat); echo "$ir" | ${commute}; echo "$ir" | grep -q @probe || ln -sf second ${quoted('link')}`),
    file('second'),
  );
  symlinkSync('first', link);
  await expect(check(add, { cmd: quoted('link') }, { effort: 'quick' })).rejects.toThrow(/the subject changed/);
});
