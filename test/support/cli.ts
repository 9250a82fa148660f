import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { projectPath } from './environment.ts';

/** The program as one bundle, unless another build is named. */
export const main = process.env.HALFCHECK_MAIN;

/** A plugin may import the package, and must then find the same modules that the program runs. */
export const mainFor = (words) => (words.includes('--plugin') ? projectPath('dist/src/cli/main.js') : main);

/** Runs the built program. */
export function halfcheck(words, { input = '', cwd, env } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [mainFor(words), ...words], { cwd, env: { ...process.env, ...env } });
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        printed[name] += text;
      });
    }
    child.on('error', reject).on('close', (code) => resolve({ code, ...printed }));
    // The program may end without reading its input.
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Runs it with `--json`, and gives the object with the exit code and standard error. */
export async function halfcheckJson(words, options) {
  const { code, stdout, stderr } = await halfcheck([...words, '--json'], options);
  expect(stdout, stderr).not.toBe('');
  const printed = JSON.parse(stdout);
  expect(printed.format).toBe(1);
  return { ...printed, code, stderr };
}

/** A refusal is one line on standard error, and nothing on standard output. */
export function expectRefusal({ code, stdout, stderr }, expectedCode, cause) {
  expect(stderr).toMatch(/^halfcheck: [^\n]+\n$/);
  expect(stderr).toMatch(cause);
  expect({ code, stdout }).toEqual({ code: expectedCode, stdout: '' });
}

/** A folder with a space in its name, removed after the file's tests. Gives a function that names or writes a file. */
export function scratchFiles() {
  const folder = mkdtempSync(join(tmpdir(), 'halfcheck test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (name, contents) => {
    const path = join(folder, name);
    if (contents === undefined) return path;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
    return path;
  };
}
