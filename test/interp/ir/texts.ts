import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { SourceError } from '../../../interp/base/errors.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { projectPath, sharedPath } from '../../support/environment.ts';

export const fixture = (name) => readFileSync(projectPath(`test/fixtures/ir/${name}.ll`), 'utf8');

export function sharedTexts() {
  return readdirSync(sharedPath(), { recursive: true })
    .filter((file) => file.endsWith('.ll'))
    .map((file) => ({ file, text: readFileSync(sharedPath(file), 'utf8') }));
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
