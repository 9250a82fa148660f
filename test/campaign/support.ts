import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll } from 'vitest';
import { main } from '../support/cli.ts';

/** A subject that is quick to check, and has a fault. */
export const cheap = ['--passes', 'fold:ieee-remainder', '--seed', '1', '--jobs', '1'];

export const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), 'utf8'));

export const programsDone = (folder) =>
  existsSync(join(folder, 'run.json')) ? readJson(folder, 'run.json').tally.totals.programs : 0;

/** What must not depend on how a campaign was shared out or interrupted. */
export const outcomeOf = ({ totals, findings }) => ({
  totals,
  counts: Object.fromEntries(findings.map(({ id, count }) => [id, count])),
});

// A test that fails must not leave an hour's campaign behind.
const children = [];
afterAll(() => {
  for (const child of children) child.kill('SIGKILL');
});

/** Starts the built program, and leaves it running. */
export function start(words, env) {
  const child = spawn(process.execPath, [main, ...words], { env: { ...process.env, ...env } });
  children.push(child);
  child.stdout.resume();
  child.stderr.resume();
  const ended = new Promise((resolve) => child.on('close', (code, signal) => resolve(code ?? signal)));
  return { child, ended };
}

export async function until(isSo) {
  while (!isSo()) await sleep(20);
}

/** The text of every file under a folder. */
export function contentsOf(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}
