import { execFileSync, spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFiles } from '../support/cli.ts';
import { projectPath } from '../support/environment.ts';

const file = scratchFiles();

test('the packed files alone run fuzz and gate, and a strict TypeScript program compiles against them', () => {
  const installed = file('node_modules/halfcheck/.keep', '').replace('/.keep', '');
  // npm would build again, under the other tests' feet, so this packs what its list of files names.
  const { files } = JSON.parse(
    execFileSync('npm', ['pkg', 'get', 'files', 'name'], { cwd: projectPath(), encoding: 'utf8' }),
  );
  execFileSync('cp', ['-r', 'package.json', ...files, installed], { cwd: projectPath() });
  symlinkSync(projectPath('node_modules'), `${installed}/node_modules`);
  const status = (...args) => spawnSync(process.execPath, args, { cwd: file('.'), encoding: 'utf8' });
  const main = `${installed}/dist/src/cli/main.js`;
  expect(status(main, 'fuzz', '--seed', '1', '--programs', '100').status).toBe(1);
  expect(status(main, 'gate', '--passes', 'fold', '--programs', '20').status).toBe(0);

  file(
    'use.mts',
    `import { check, compare, Half, parse, type Report } from 'halfcheck';
     const report: Report = compare(parse(''), '', { effort: 'quick' });
     export const verdict: string = (await check('', { opt: 'opt' })).results[0].verdict + report.totals.mismatch;
     // @ts-expect-error
     Half.fromBits(1).add(2);`,
  );
  const flags = ['--strict', '--noEmit', '--module', 'nodenext', '--target', 'es2022'];
  expect(status(projectPath('node_modules/typescript/bin/tsc'), ...flags, 'use.mts')).toMatchObject({
    stdout: '',
    status: 0,
  });
});
