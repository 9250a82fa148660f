import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { pathToFileURL } from 'node:url';
import * as v from 'valibot';
import { expect, onTestFinished, test } from 'vitest';
import { lockFolder } from '../../src/system/lock.ts';
import { readStored, writeAtomically } from '../../src/system/stored.ts';
import { packagePath } from '../../src/system/version.ts';
import { scratchFiles } from '../support/cli.ts';

const file = scratchFiles();
const built = (name) => `(await import(${JSON.stringify(pathToFileURL(packagePath(`dist/src/system/${name}.js`)))}))`;
const nodeWords = (code, path) => ['--input-type=module', '-e', code, path];

test.for([
  ['exists', 'old'],
  ['is missing', undefined],
])('a write keeps a symlink whose target %s', ([name, contents]) => {
  const [target, link] = [file(`target ${name}`, contents), file(`link ${name}`)];
  symlinkSync(`target ${name}`, link);
  writeAtomically(link, 'new');
  expect([lstatSync(link).isSymbolicLink(), readFileSync(target, 'utf8')]).toEqual([true, 'new']);
});

test('a write that is cut short fails, and leaves only the old file', () => {
  const path = file('full/page', 'old');
  const code = `${built('stored')}.writeAtomically(process.argv[1], 'x'.repeat(100_000))`;
  const { stderr } = spawnSync('sh', [
    '-c',
    'ulimit -f 1; exec "$@"',
    'sh',
    process.execPath,
    ...nodeWords(code, path),
  ]);
  expect(`${stderr}`).toContain('EFBIG');
  expect([readFileSync(path, 'utf8'), readdirSync(file('full'))]).toEqual(['old', ['page']]);
});

test('a stored file is read in UTF-16, and refused where a letter would be lost', () => {
  const text = '{ "format": 1, "note": "caf\u00e9" }';
  const read = (bytes) => readStored(file('stored.json', bytes), 'baseline', v.any());
  expect(read(Buffer.from(`\ufeff${text}`, 'utf16le')).note).toBe('caf\u00e9');
  expect(() => read(Buffer.from(text, 'latin1'))).toThrow(/stored.json.*utf-8/);
});

test('a lock holds while its process is stopped, and is free once that is killed', async () => {
  const code = `${built('lock')}.lockFolder(process.argv[1]); console.log(); setInterval(() => {}, 1000)`;
  const holder = spawn(process.execPath, nodeWords(code, file('held')));
  onTestFinished(() => holder.kill('SIGKILL'));
  await once(holder.stdout, 'readable');
  holder.kill('SIGSTOP');
  expect(() => lockFolder(file('held'))).toThrow(`being written by process ${holder.pid}`);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  lockFolder(file('held'))();
  expect(existsSync(file('held/lock'))).toBe(false);
});

test('a lock file that nobody holds is taken over, whichever process it names', () => {
  const path = file('left/lock', `${process.ppid} ${hostname()}\n`);
  const unlock = lockFolder(file('left'));
  expect(readFileSync(path, 'utf8')).toBe(`${process.pid} ${hostname()}\n`);
  unlock();
});

test.for([
  ['a text of the user', (path) => writeFileSync(path, 'mine')],
  ['a link', (path) => symlinkSync(file('linked', ''), path)],
])('%s is not taken for a lock', ([name, make]) => {
  mkdirSync(file(name));
  make(file(`${name}/lock`));
  const before = readFileSync(file(`${name}/lock`), 'utf8');
  expect(() => lockFolder(file(name))).toThrow(/is not a lock/);
  expect(readFileSync(file(`${name}/lock`), 'utf8')).toBe(before);
});

test('another user cannot take over a live lock, but can one that a kill left', async (context) => {
  if (process.getuid() !== 0) context.skip('needs root, to become a second user');
  const folder = file('of all');
  mkdirSync(folder);
  chmodSync(folder, 0o777);
  chmodSync(file(''), 0o755);
  // The first lock loads the library, which the second user may not be able to read.
  const code = `const { lockFolder } = ${built('lock')}; lockFolder(process.argv[1] + ' warm')();
    process.setgid(65534); process.setuid(65534);
    try { lockFolder(process.argv[1]); console.log('taken') } catch (error) { console.log(error.message) }`;
  const asOther = () => `${spawnSync(process.execPath, nodeWords(code, folder)).stdout}`;
  const holds = `${built('lock')}.lockFolder(process.argv[1]); console.log(); setInterval(() => {}, 1000)`;
  const holder = spawn(process.execPath, nodeWords(holds, folder));
  onTestFinished(() => holder.kill('SIGKILL'));
  await once(holder.stdout, 'readable');
  expect(asOther()).toContain(`being written by process ${holder.pid}`);
  const { mode } = lstatSync(file('of all/lock'));
  chmodSync(file('of all/lock'), 0o644);
  expect(asOther()).toMatch(new RegExp(`being written by process ${holder.pid} .* of another user`));
  chmodSync(file('of all/lock'), mode);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  expect(asOther()).toBe('taken\n');
});
