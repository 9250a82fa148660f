import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SourceError } from '../../../interp/base/errors.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { fixturePath, sharedPath } from '../../support/environment.ts';

export const fixture = (name) => readFileSync(fixturePath(`ir/${name}.ll`), 'utf8');

/** The project's own cases and, where they are laid out, the third-party ones. */
export function caseTexts() {
  return [...['pairs', 'modules', 'miscompiles', 'kernels'].map(fixturePath), sharedPath()]
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((file) => file.endsWith('.ll'))
    .map((file) => ({ file, text: readFileSync(file, 'utf8') }));
}

/** What `llvm-as` has against the text; undefined if it accepts it. */
export function llvmComplaint(version, text) {
  const { status, stderr } = spawnSync(`llvm-as-${version}`, ['--disable-output'], { input: text, encoding: 'utf8' });
  return status === 0 ? undefined : stderr;
}

/** The error that reading gives; undefined if there is none. Any other exception fails the test. */
export function refusal(text) {
  try {
    readModule(text, 'in.ll');
    return undefined;
  } catch (error) {
    if (error instanceof SourceError) return error;
    throw error;
  }
}
