import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

// This file runs from dist/src/system, and in tests from src/system.
const root = new URL(
  existsSync(new URL('../../package.json', import.meta.url)) ? '../../' : '../../../',
  import.meta.url,
);

/** A file or folder that ships in the package. */
export const packagePath = (path: string): string => fileURLToPath(new URL(path, root));

export const version: string = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
