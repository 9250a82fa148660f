import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { needTools, projectPath } from '../support/environment.ts';
import { needMachine } from '../support/targets.ts';
import { litStanding, runRepro } from './support.ts';

const root = projectPath('reports/llvm-22');
const read = (...path) => readFileSync([root, ...path].join('/'), 'utf8');
const { bugs } = JSON.parse(read('bugs.json'));

for (const { name, failsIn } of bugs) {
  const { subject, repro, observed, expected, verdict } = JSON.parse(read(name, 'finding.json'));
  test(`${name} shows without halfcheck`, async (context) => {
    needTools(context, 'opt-22', 'llc-16', 'FileCheck-22');
    if (repro === 'run') needMachine(context, subject.triple);
    const folder = `${root}/${name}`;
    const isModelled = /^(?:nvptx|amdgcn)/.test(subject.triple);
    if (observed && subject.kind === 'llc' && !isModelled) expect(repro).toBe('run');
    const { code, printed } = await runRepro(folder);
    expect(code, printed).toBe(1);
    if (verdict === 'mismatch') expect(printed).toContain([expected].flat().at(-1));
    expect(await litStanding(folder)).toBe('fails');
    expect(read(name, 'report.md')).not.toMatch(/\.cfi_|\.p2align|-- Begin|[\s'=]\/\w/);
    // A pipeline that changes nothing is a right compiler.
    if (subject.kind === 'opt') expect(await runRepro(folder, { PASSES: 'verify' })).toMatchObject({ code: 0 });
    // LLVM 16 may be unable to read the program.
    else if (!failsIn.includes(16)) expect([0, 2]).toContain((await runRepro(folder, { LLC: 'llc-16' })).code);
  });
}
