import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const projectPath = (path = '') => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const sharedPath = (path = '') => projectPath(`../shared/${path}`);

const found = new Map();

export function hasTool(tool) {
  if (!found.has(tool)) found.set(tool, !spawnSync(tool, ['--version']).error);
  return found.get(tool);
}

/** Skips the test if a tool is missing. CI installs the tools, so there it fails instead. */
export function needTools(context, ...tools) {
  const missing = tools.filter((tool) => !hasTool(tool));
  if (missing.length === 0) return;
  if (process.env.CI === 'true') throw new Error(`${missing.join(', ')} must be installed in CI`);
  context.skip(`needs ${missing.join(', ')}`);
}

export const hasShared = existsSync(sharedPath('pairs'));

export function needShared(context) {
  if (!hasShared) context.skip('needs the test data in ../shared');
}
