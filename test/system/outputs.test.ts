import { execFileSync, spawn, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { text as textOf } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { InputError } from '../../interp/base/errors.ts';
import { insistOnOutputFolder, OutputFolder, outputFile } from '../../src/system/outputs.ts';
import * as stored from '../../src/system/stored.ts';
import { packagePath } from '../../src/system/version.ts';
import { contentsOf } from '../campaign/support.ts';
import { scratchFiles } from '../support/cli.ts';

const file = scratchFiles();
const read = (name) => fs.readFileSync(file(name), 'utf8');
const kind = { name: 'a table', recognises: (text) => text.startsWith('table') };
const out = (path, others) => outputFile('--out', path, kind, others);

function link(make, target, name) {
  make(target, file(name));
  return file(name);
}

describe('a file that an option names', () => {
  test.for([
    ['is missing, as is its folder', undefined],
    ['is empty', ''],
    ['is an earlier output', 'table 1'],
  ])('is written if it %s, and not before the work is done', ([name, contents]) => {
    const output = out(file(`${name}/t`, contents));
    expect(fs.existsSync(file(name))).toBe(contents !== undefined);
    output.write('table 2');
    expect(contentsOf(file(name))).toEqual({ t: 'table 2' });
  });

  test.for([
    ['something else', () => [file('notes', 'mine')], /notes holds something else, not a table/],
    ['a link to something else', () => [link(fs.symlinkSync, file('notes', 'mine'), 'to notes')], /something else/],
    ['a folder', () => [file('')], /is a directory/],
    ['a folder to be', () => [`${file('to be')}/`], /is a directory/],
    ['under a file', () => [`${file('notes', 'mine')}/t`], /cannot write .*not a directory/],
    ['a loop of links', () => [link(fs.symlinkSync, 'loop', 'loop')], /cannot write .*symbolic links/],
    ['an input of the same kind', () => [file('in', 'table'), { input: file('in') }], /and input name the same/],
    ['a hard link to an input', () => [link(fs.linkSync, file('in', ''), 'hard'), { input: file('in') }], /the same/],
    ['another output', () => [file('two'), { '--plot': `${file('two')}/../two` }], /and --plot name the same/],
    ['a link to another output', () => [link(fs.symlinkSync, 'two', 'to two'), { '--plot': file('two') }], /the same/],
    ["another output's folder", () => [file('two'), { '--plot': file('two/p') }], /the same/],
  ])('is refused if it is %s', ([, given, cause]) => {
    const [path, others] = given();
    expect(() => out(path, others)).toThrow(
      expect.objectContaining({ constructor: InputError, message: expect.stringMatching(cause) }),
    );
  });

  test('is kept if it appears during the work', () => {
    const output = out(file('late'));
    file('late', 'mine');
    expect(() => output.write('table')).toThrow(/something else/);
    expect(read('late')).toBe('mine');
  });

  test('keeps its mode, and stays a link', () => {
    fs.chmodSync(file('private', 'table 1'), 0o640);
    out(link(fs.symlinkSync, 'private', 'to private')).write('table 2');
    expect([read('private'), fs.statSync(file('private')).mode & 0o777]).toEqual(['table 2', 0o640]);
    expect(fs.readlinkSync(file('to private'))).toBe('private');
  });

  test('is written to, and not replaced, if it is a FIFO', async () => {
    execFileSync('mkfifo', [file('fifo')]);
    const reader = spawn('cat', [file('fifo')]);
    out(file('fifo'), { '--plot': file('fifo') }).write('table');
    expect([await textOf(reader.stdout), fs.statSync(file('fifo')).isFIFO()]).toEqual(['table', true]);
  });

  const inChild = (shell, code, ...words) => {
    const module = JSON.stringify(pathToFileURL(packagePath('dist/src/system/outputs.js')));
    const script = `const { outputFile } = await import(${module});
      const out = (path) => outputFile('--out', path, { recognises: () => true }); ${code}`;
    const node = [process.execPath, '--input-type=module', '-e', script, ...words];
    return spawnSync('sh', ['-c', shell, 'sh', ...node], { cwd: file(''), encoding: 'utf8' });
  };

  test('is added to if the shell opened it', () => {
    file('log', 'earlier\n');
    file('third', 'earlier\n');
    inChild(
      '"$@" >>log 3>>third',
      `out('/dev/stdout').write('a\\n'); out('/dev/fd/3').write('b\\n'); console.log('c')`,
    );
    expect([read('log'), read('third')]).toEqual(['earlier\na\nc\n', 'earlier\nb\n']);
  });

  test('is as it was, or still missing, after a write that is cut short', () => {
    file('full/page', 'old');
    const code = `for (const name of ['page', 'new'])
      try { out('full/' + name).write('x'.repeat(100_000)) } catch (error) { console.log(error.code) }`;
    expect(inChild('ulimit -f 1; exec "$@"', code).stdout).toBe('EFBIG\nEFBIG\n');
    expect(contentsOf(file('full'))).toEqual({ page: 'old' });
  });

  test('is refused if it or its folder is read-only', () => {
    fs.chmodSync(file(''), 0o755);
    fs.chmodSync(file('open/locked', 'table'), 0o444);
    fs.chmodSync(file('open'), 0o777);
    fs.mkdirSync(file('shut'), 0o555);
    const code = `if (process.getuid() === 0) process.setuid(65534);
      for (const path of ['open/locked', 'shut/a/new', 'open/new'])
        try { out(path); console.log('fine') } catch (error) { console.log(error.message) }`;
    expect(inChild('"$@"', code).stdout.split('\n')).toEqual([
      'cannot write --out open/locked: permission denied',
      'cannot write --out shut/a/new: permission denied',
      'fine',
      '',
    ]);
  });
});

describe('an output folder', () => {
  function folderAt(name, settings) {
    const warnings = [];
    const folder = new OutputFolder(file(name), { ...settings, onWarning: (message) => warnings.push(message) });
    const contents = () => {
      const { 'written.json': record, ...rest } = contentsOf(file(name));
      expect(JSON.parse(record).format).toBe(1);
      return rest;
    };
    return { folder, warnings, contents };
  }

  test('is refused if it is a file, or is to be another output', () => {
    expect(() => insistOnOutputFolder('--out', file('plain', ''))).toThrow(/is a file/);
    expect(() => insistOnOutputFolder('--out', file('b'), { '--baseline': file('b') })).toThrow(/same file/);
  });

  test('replaces and deletes its own files, and keeps edits with the new file beside them', () => {
    const { folder, warnings, contents } = folderAt('edits');
    folder.update({ 'a.ll': '1', 'b.ll': '1', 'c.ll': '1', 'd.ll': '1', 'e.ll': '1' });
    for (const name of ['b.ll', 'd.ll', 'e.ll', 'f.ll']) file(`edits/${name}`, 'mine');
    const next = { 'a.ll': '2', 'b.ll': '2', 'c.ll': undefined, 'd.ll': undefined, 'e.ll': '1', 'f.ll': undefined };
    folder.update(next);
    const mine = { 'd.ll': 'mine', 'e.ll': 'mine', 'f.ll': 'mine' };
    expect(contents()).toEqual({ 'a.ll': '2', 'b.ll': 'mine', 'b.new.ll': '2', ...mine });
    expect(warnings).toEqual([expect.stringMatching(/b\.ll may hold your edits.*b\.new\.ll/)]);
    fs.rmSync(file('edits/b.ll'));
    folder.update(next);
    expect(contents()).toEqual({ 'a.ll': '2', 'b.ll': '2', ...mine });
  });

  test('writes through no link, and over no input', () => {
    const { folder, contents } = folderAt('links', { inputs: [file('links/in.ll')] });
    folder.update({ 'soft.ll': '1', 'hard.ll': '1', 'in.ll': '1' });
    fs.renameSync(file('links/soft.ll'), file('soft'));
    fs.symlinkSync(file('soft'), file('links/soft.ll'));
    fs.linkSync(file('links/hard.ll'), file('second name'));
    folder.update({ 'soft.ll': '2', 'hard.ll': '2', 'in.ll': '2' });
    expect(contents()).toEqual({ 'soft.ll': '1', 'soft.new.ll': '2', 'hard.ll': '2', 'in.ll': '1', 'in.new.ll': '2' });
    expect(read('second name')).toBe('1');
  });

  test("leaves a user's file that has the record's name", () => {
    file('taken/written.json', 'mine');
    folderAt('taken').folder.update({ 'a.ll': '1' });
    expect(contentsOf(file('taken'))).toEqual({ 'written.json': 'mine', 'a.ll': '1' });
  });

  test.for([0, 1, 2])('still knows its files if it is stopped after %i writes', (writes) => {
    const { folder, warnings, contents } = folderAt(`stopped ${writes}`);
    folder.update({ 'a.ll': '1', 'b.ll': '1' });
    const { writeAtomically } = stored;
    let left = writes;
    const spy = vi.spyOn(stored, 'writeAtomically').mockImplementation((...given) => {
      if (left-- === 0) throw new Error('stopped');
      writeAtomically(...given);
    });
    expect(() => folder.update({ 'a.ll': '2', 'b.ll': '2' })).toThrow('stopped');
    spy.mockRestore();
    folder.update({ 'a.ll': '3', 'b.ll': '3' });
    expect([contents(), warnings]).toEqual([{ 'a.ll': '3', 'b.ll': '3' }, []]);
  });
});
