import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const projectPath = (path = '') => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const fixturePath = (path = '') => projectPath(`test/fixtures/${path}`);
/** Third-party data, which is kept beside the repository. CONTRIBUTING.md gives its layout. */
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

export function needShared(context, set) {
  if (!existsSync(sharedPath(set))) context.skip(`needs the third-party data in ../shared/${set}`);
}
