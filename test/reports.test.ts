import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { listingOf, noiseIn } from '../src/repro/listing.ts';
import { findTarget } from '../src/subjects/llc/targets.ts';
import { runOwnCommand } from '../src/triage/back-end-trials.ts';
import { resultWithTool } from '../src/triage/versions.ts';
import { needTools, projectPath } from './support/environment.ts';
import { needMachine } from './support/targets.ts';

const folder = projectPath('reports/llvm-22');
const read = (...path) => readFileSync([folder, ...path].join('/'), 'utf8');
const { bugs } = JSON.parse(read('bugs.json'));
const names = bugs.map(({ name }) => name);

const exampleIn = (name) => ({
  ...JSON.parse(read(name, 'finding.json')),
  files: { 'before.ll': read(name, 'before.ll') },
});

describe('the page of published findings', () => {
  const page = read('README.md');
  const rowsUnder = (title) =>
    [
      ...page
        .split(`\n## ${title}\n`)[1]
        .split('\n## ')[0]
        .matchAll(/^\| \[([\w-]+)\]/gm),
    ].map(([, name]) => name);

  test('is that of bugs.json; `node scripts/findings-page.js` writes it anew', () => {
    expect(page).toBe(`${execFileSync(process.execPath, [projectPath('scripts/findings-page.js'), '--print'])}`);
  });

  test('has one row for each folder', () => {
    const rows = ['Wrong numbers', 'Crashes', 'Poison', 'Not observed'].flatMap(rowsUnder);
    expect(rows.toSorted()).toEqual(names.toSorted());
    expect(readdirSync(folder).filter((name) => !name.includes('.'))).toEqual(names.toSorted());
  });

  test('counts as a wrong number only what a plain run shows', () => {
    const wrong = rowsUnder('Wrong numbers').map(exampleIn);
    expect(new Set(wrong.map(({ verdict, observed }) => `${verdict} ${observed}`))).toEqual(new Set(['mismatch true']));
    expect(wrong.filter((example) => example.class === 'poison')).toEqual([]);
  });
});

test("no published file has a path of the machine that made it, and each names its list's report", () => {
  for (const { name, report } of bugs) {
    for (const file of readdirSync(`${folder}/${name}`))
      expect(read(name, file), `${name}/${file}`).not.toMatch(/\/(?:tmp|home|work|root)\//);
    expect(exampleIn(name).upstream, name).toBe(report && `llvm-project${/#\d+/.exec(report)}`);
  }
});

for (const name of names) {
  const example = exampleIn(name);
  const { subject, verdict } = example;
  const needsMachine = subject.kind === 'llc' && verdict === 'mismatch' && findTarget(subject.triple) !== undefined;

  if (needsMachine) {
    // Its repro.sh runs that code, in test/repro/published.test.ts.
    test(`${name}: llc still gives the wrong code`, async (context) => {
      needTools(context, subject.tool);
      const [made, stored] = [`${(await runOwnCommand(example, [])).stdout}`, read(name, 'after.s')];
      const noise = noiseIn(stored, subject.triple);
      expect(listingOf(stored, noise).length).toBeGreaterThan(1);
      expect(listingOf(made, noise)).toEqual(listingOf(stored, noise));
    });
  }

  test(`${name}: halfcheck finds it again${needsMachine ? ', by running the code' : ''}`, async (context) => {
    needTools(context, subject.tool);
    if (needsMachine) needMachine(context, subject.triple);
    // A crash needs no machine. The stored command has the flags that the target adds.
    const isLlcCrash = subject.kind === 'llc' && verdict === 'crash';
    const cheaper = isLlcCrash && { compileOnly: true, flags: example.command.split(' ').slice(2, -3) };
    expect(await resultWithTool({ ...example, subject: { ...subject, ...cheaper } }, subject.tool)).toBe('wrong');
  });
}

test('a crash of another kind is not taken for the same one', async (context) => {
  needTools(context, 'opt-22');
  const example = { ...exampleIn('fcmp-bitcast-half-bfloat'), reason: 'killed by SIGSEGV' };
  expect(await resultWithTool(example, 'opt-22')).toBe('unknown');
});
