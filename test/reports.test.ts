import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { resultWithTool } from '../src/triage/versions.ts';
import { needTools, projectPath } from './support/environment.ts';

const folder = projectPath('reports/llvm-22');
const { bugs } = JSON.parse(readFileSync(`${folder}/bugs.json`, 'utf8'));

function exampleIn(name) {
  const finding = JSON.parse(readFileSync(`${folder}/${name}/finding.json`, 'utf8'));
  return { ...finding, files: { 'before.ll': readFileSync(`${folder}/${name}/before.ll`, 'utf8') } };
}

test('the table of published findings has a row for each folder', () => {
  const folders = readdirSync(folder).filter((name) => !name.includes('.'));
  const rows = [...readFileSync(`${folder}/README.md`, 'utf8').matchAll(/^\| \[([\w-]+)\]/gm)].map(([, name]) => name);
  expect(rows).toEqual(bugs.map(({ name }) => name));
  expect(folders.toSorted()).toEqual(rows.toSorted());
});

test('the published findings of instcombine show again', async (context) => {
  needTools(context, 'opt-22');
  const names = bugs.filter(({ run }) => run === 'instcombine').map(({ name }) => name);
  const standings = {};
  for (const name of names) standings[name] = await resultWithTool(exampleIn(name), 'opt-22');
  expect(standings).toEqual(Object.fromEntries(names.map((name) => [name, 'wrong'])));
});

test('a crash of another kind is not taken for the same one', async (context) => {
  needTools(context, 'opt-22');
  const example = { ...exampleIn('fcmp-bitcast-half-bfloat'), reason: 'killed by SIGSEGV' };
  expect(await resultWithTool(example, 'opt-22')).toBe('unknown');
});
