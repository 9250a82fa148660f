import * as fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { runFuzzer } from '../../src/api/fuzz.ts';
import { keepFinding, mergeFolders, writePage } from '../../src/api/stored-runs.ts';
import { sweepTable } from '../../src/api/sweep.ts';
import { RunFolder, readRun } from '../../src/report/run-folder.ts';
import { plotKind } from '../../src/sweep/plot.ts';
import { tableKind } from '../../src/sweep/table.ts';
import { contentsOf, readJson } from '../campaign/support.ts';
import { fmaViaFloat, gate, gateJson, only } from '../gate/support.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fixturePath, projectPath } from '../support/environment.ts';

const file = scratchFiles();
const read = (...parts) => fs.readFileSync(join(...parts), 'utf8');
const quiet = { onWarning: () => {} };
const formatOne = fixturePath('format-1/run');
const [{ dir, id }] = readJson(formatOne, 'summary.json').findings;
const fma = read(formatOne, dir, 'before.ll');

function copyOf(source, name) {
  fs.cpSync(source, file(name), { recursive: true });
  return file(name);
}

/** Saves the run as a resumed one would after ten more failures, of which one is a new example. Gives the warnings. */
function goOn(folder, change = {}) {
  const [run, warnings] = [readRun(folder), []];
  const writer = new RunFolder(folder, run, (message) => warnings.push(message));
  const group = run.tally.groups.get(id);
  const { 'alive2.ll': _, ...files } = group.example.files;
  const example = { ...group.example, files: { ...files, 'before.ll': `; smaller\n${fma}` }, ...change };
  run.tally.groups.set(id, { ...group, example });
  [...run.tally.keys.values()][0].count += 10;
  run.tally.totals.mismatch += 10;
  run.tally.totals.programs += 10;
  run.shards[0].done += 10;
  writer.save(true);
  return warnings;
}

function edit(folder, names) {
  for (const name of names) fs.appendFileSync(join(folder, name), name.endsWith('.json') ? '\n' : 'my words\n');
  return Object.fromEntries(names.map((name) => [name, read(folder, name)]));
}

beforeAll(async () => void (await mergeFolders([formatOne], { out: file('recorded') }, quiet)));

describe.each([
  ['with a record', file('recorded'), []],
  ['with no record', formatOne, ['report.old.html']],
])('a run folder %s', (kind, source, copies) => {
  test('is brought up to date', () => {
    const folder = copyOf(source, `plain ${kind}`);
    expect(goOn(folder)).toHaveLength(copies.length);
    const contents = contentsOf(folder);
    expect(Object.keys(contents).filter((name) => /\.(?:new|old)\.|alive2/.test(name))).toEqual(copies);
    expect([readJson(folder, 'summary.json').findings[0].count, readJson(folder, dir, 'finding.json').count]).toEqual([
      13, 13,
    ]);
    expect(contents['findings.csv']).toContain(`${id},13,`);
    expect(contents['report.html']).toContain('13 of 70 programs');
    for (const name of ['before.ll', 'report.md']) expect(read(folder, dir, name)).toContain('; smaller');
    expect(goOn(folder)).toEqual([]);
  });

  test("keeps the user's files and edits, and updates the rest", () => {
    const folder = copyOf(source, `edited ${kind}`);
    const names = ['before.ll', 'report.md', 'alive2.ll', 'after.fixed.ll', 'notes.txt'].map((name) => join(dir, name));
    const mine = edit(folder, names);
    expect(goOn(folder)).toContainEqual(expect.stringMatching(/before\.ll may hold your edits/));
    goOn(folder);
    expect(contentsOf(folder)).toMatchObject(mine);
    expect(read(folder, dir, 'before.new.ll')).toContain('; smaller');
    expect(readJson(folder, dir, 'finding.json').count).toBe(23);
    expect(read(folder, 'report.html')).toContain('23 of 80 programs');
  });

  test('keeps edits to its page and its counts, and writes the new ones beside them', () => {
    const folder = copyOf(source, `counts ${kind}`);
    const mine = edit(folder, ['report.html', 'findings.csv', 'summary.json', join(dir, 'finding.json')]);
    expect(() => writePage(folder, undefined, quiet)).toThrow(/report\.html is not as halfcheck wrote it/);
    goOn(folder);
    expect(contentsOf(folder)).toMatchObject(mine);
    expect(readJson(folder, 'summary.new.json').totals.programs).toBe(70);
    expect(read(folder, 'report.new.html')).toContain('13 of 70 programs');
  });

  test("deletes a group's earlier folder only if nothing in it is the user's", () => {
    const [plain, noted] = ['moved', 'noted'].map((name) => copyOf(source, `${name} ${kind}`));
    fs.cpSync(join(plain, dir), join(plain, `findings/my-copy-${id}`), { recursive: true });
    edit(noted, [join(dir, 'notes.txt')]);
    const before = contentsOf(join(noted, dir));
    for (const folder of [plain, noted]) goOn(folder, { class: 'value' });
    expect(fs.readdirSync(join(plain, 'findings')).sort()).toEqual([`my-copy-${id}`, `value-${id}`]);
    expect(contentsOf(join(noted, dir))).toEqual(before);
  });
});

test('an edit inside the page of a folder with no record is kept in a copy', () => {
  const folder = copyOf(formatOne, 'inside');
  const mine = read(folder, 'report.html').replace('<main>', '<main>my words');
  fs.writeFileSync(join(folder, 'report.html'), mine);
  fs.writeFileSync(join(folder, 'report.old.html'), 'older');
  writePage(folder, undefined, quiet);
  expect(contentsOf(folder)).toMatchObject({ 'report.old.html': 'older', 'report.old2.html': mine });
  expect(goOn(folder)).toEqual([]);
});

test('--resume keeps edits, and goes on', async () => {
  const folder = copyOf(formatOne, 'resumed');
  const mine = edit(
    folder,
    ['before.ll', 'report.md', 'after.mine.ll'].map((name) => join(dir, name)),
  );
  expect((await halfcheck(['fuzz', '--resume', '--out', folder, '--programs', '62', '--jobs', '1'])).code).toBe(1);
  expect(contentsOf(folder)).toMatchObject(mine);
  expect(readJson(folder, 'summary.json').totals.programs).toBe(62);
});

test.for(['report.html', 'findings.csv', 'lock', 'written.json'])(
  'no run begins over a %s of the user',
  async (name) => {
    const out = file(`has ${name}`);
    file(`has ${name}/${name}`, 'mine');
    await expect(runFuzzer({}, { out, programs: 1 }, quiet)).rejects.toThrow(`${name} exists and is not`);
    await expect(mergeFolders([formatOne], { out }, quiet)).rejects.toThrow(`${name} exists and is not`);
    expect(contentsOf(out)).toEqual({ [name]: 'mine' });
  },
);

test('the baseline cannot be a file of the run', async () => {
  const settings = { out: file('new run'), baseline: file('new run/run.json'), updateBaseline: true };
  await expect(runFuzzer({}, settings, quiet)).rejects.toThrow(/same file/);
});

test('report replaces a page, and no other file of the run', () => {
  const folder = copyOf(formatOne, 'reported');
  for (const name of ['run.json', 'summary.json', join(dir, 'report.md')])
    expect(() => writePage(folder, join(folder, name), quiet)).toThrow(/not a page of halfcheck's/);
  expect(contentsOf(folder)).toEqual(contentsOf(formatOne));
  const page = file('earlier.html', read(formatOne, 'report.html'));
  for (const run of [folder, file('recorded')]) expect(read(writePage(run, page, quiet))).toContain(join(run, dir));
});

test('keep fills an empty file', async () => {
  const path = file(`corpus/double-rounding-${id}.ll`, '');
  expect(await keepFinding(join(formatOne, dir), file('corpus'), false)).toEqual({ path, isNew: true });
  expect(read(path)).toContain(fma);
});

test('sweep replaces only its own table and plot', async () => {
  const [table, plot] = ['reports/promotion.csv', 'docs/promotion.svg'].map((name) => read(projectPath(name)));
  expect([tableKind.recognises(table), plotKind.recognises(plot)]).toEqual([true, true]);
  for (const [settings, cause] of [
    [{ out: file('my.csv', 'op,time\n') }, /not a table/],
    [{ out: file('plot.svg', plot) }, /not a table/],
    [{ plot: file('my.svg', '<svg >\n</svg>\n') }, /not a plot/],
    [{ out: file('both'), plot: file('both') }, /same file/],
  ])
    await expect(sweepTable(settings, quiet)).rejects.toThrow(cause);
});

test('gate replaces its own JUnit report and findings, and nothing else', async () => {
  const [a, b] = ['a.ll', 'b.ll'].map((name) => file(name, fma));
  expectRefusal(await gate(['--junit', a, b, ...fmaViaFloat]), 2, /a\.ll holds something else/);
  expect(read(a)).toBe(fma);
  const words = [...fmaViaFloat, ...only('fma'), '--jobs', '1', '--junit', file('junit.xml'), '--out', file('found')];
  const { groups } = await gateJson(words);
  const mine = edit(groups[0].dir, ['report.md', 'after.mine.ll']);
  expect((await gate(words)).code).toBe(1);
  expect(contentsOf(groups[0].dir)).toMatchObject(mine);
});

test('reduce replaces its own output, unless that was edited or is its input', async () => {
  const reduce = (input, out) => ['reduce', input, ...fmaViaFloat, '--out', out];
  const [input, out] = [file('large.ll', fma), file('small.ll')];
  const { ir } = await halfcheckJson(reduce(input, out));
  expect(read(out)).toBe(ir);
  expect((await halfcheck(reduce(input, out))).code).toBe(0);
  expectRefusal(await halfcheck(reduce(out, out)), 2, /overwrites/);
  for (const text of [fma, `; my words\n${ir}`]) {
    expectRefusal(await halfcheck(reduce(input, file('mine.ll', text))), 2, /not an unedited output/);
    expect(read(file('mine.ll'))).toBe(text);
  }
});

test('a symlinked baseline stays a link', async () => {
  fs.symlinkSync('real.json', file('link.json'));
  await gate([...fmaViaFloat, ...only('fma'), '--jobs', '1', '--baseline', file('link.json'), '--update-baseline']);
  expect([fs.readlinkSync(file('link.json')), readJson(file('real.json')).groups.length]).toEqual(['real.json', 1]);
});
