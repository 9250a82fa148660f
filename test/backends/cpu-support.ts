import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { parseModule } from '../../interp/ir/parse/parser.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { linker } from '../../src/builtins/linker.ts';
import { checkFunctions } from '../../src/check/check.ts';
import { tripleFor } from '../../src/subjects/common/triples.ts';
import { targets } from '../../src/subjects/llc/targets.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { hasTool, needTools } from '../support/environment.ts';
import { hasLibraryFor, toolsFor } from '../support/targets.ts';

const scratch = mkdtempSync(join(tmpdir(), 'halfcheck-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const opened = new Map();

/** CI has LLVM 16 and 22 and the time for some targets, so it skips what needs more. */
export function needTarget(context, version, name) {
  const target = targets.find((each) => each.name === name);
  const tools = [`llc-${version}`, ...toolsFor(target)];
  const inCi = [16, 22].includes(version) && /^(?:x86_64|aarch64|riscv64|s390x|loongarch64|wasm32)$/.test(name);
  if (!inCi && (process.env.CI === 'true' || !tools.every(hasTool) || !hasLibraryFor(target)))
    context.skip(`needs llc-${version} for ${name}`);
  needTools(context, ...tools);
}

export function backend(tool, target = 'x86_64', flags = [], timeoutMs = 120_000) {
  const options = { tool, triple: tripleFor(target), flags, timeoutMs, onlyUserModules: true };
  const key = JSON.stringify(options);
  if (!opened.has(key)) opened.set(key, openSubject({ kind: 'llc', ...options }));
  return opened.get(key);
}

/** The rulings on all functions of the text, by name. */
export async function checkText(subject, text, effort = quick) {
  const module = parseModule(text);
  const names = judgedFunctions(module).map(({ name }) => name);
  const rulings = await checkFunctions(await subject, module, names, { effort, link: linker([]) });
  return Object.fromEntries(names.map((name, index) => [name, rulings[index]]));
}

export const verdictsOf = (rulings) =>
  Object.fromEntries(Object.entries(rulings).map(([name, { verdict }]) => [name, verdict]));

export function script(name, body) {
  const path = join(scratch, name);
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}
