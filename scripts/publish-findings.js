// Writes the folders of reports/llvm-22 anew: each finding that bugs.json names is found again from its before.ll and
// its subject. With names, only those are. A finding without `failsIn`, or with --versions each, is also tried on the
// older LLVMs. Run findings-page.js and known-bugs.js afterwards.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { judgedFunctions } from '../dist/interp/ir/module.js';
import { readModule } from '../dist/interp/ir/parse/parser.js';
import { thorough } from '../dist/interp/refinement/effort.js';
import { isObserved } from '../dist/interp/refinement/symptom.js';
import { linker } from '../dist/src/builtins/linker.js';
import { givenInputs } from '../dist/src/check/given-inputs.js';
import { rowOfArgs } from '../dist/src/check/input-rows.js';
import { writeFinding } from '../dist/src/report/finding-folder.js';
import { standingBy } from '../dist/src/repro/run-script.js';
import { openSubject } from '../dist/src/subjects/open.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { recordFile } from '../dist/src/system/outputs.js';
import { shellQuote } from '../dist/src/system/shell.js';
import { succeeded } from '../dist/src/system/tool-failure.js';
import { runOwnCommand } from '../dist/src/triage/back-end-trials.js';
import { checkWords } from '../dist/src/triage/check-words.js';
import { failuresOf } from '../dist/src/triage/failure.js';
import { typedInput } from '../dist/src/triage/group.js';
import { reproducibleExample } from '../dist/src/triage/reproducible.js';
import { withSimplestInput } from '../dist/src/triage/simplest-input.js';
import { withStage } from '../dist/src/triage/stage.js';
import { resultWithTool } from '../dist/src/triage/versions.js';

const published = 'reports/llvm-22';
const olderVersions = [13, 14, 15, 16, 19];
const { values, positionals: names } = parseArgs({
  options: { versions: { type: 'boolean' } },
  allowPositionals: true,
});

const read = (...path) => readFileSync(join(published, ...path), 'utf8');
const findingOf = (name) => JSON.parse(read(name, 'finding.json'));
const list = JSON.parse(read('bugs.json'));
const subjects = new Map();

/** Opening an llc takes seconds, so that is left for when the finding's own script cannot settle it. */
async function failsWith(example, tool) {
  const { subject, repro, files, command } = example;
  if (subject.kind === 'llc' && (repro === 'run' || repro === 'crash')) {
    if ((await standingBy(files['repro.sh'], { LLC: tool }, subject.timeoutMs)) === 'wrong') return true;
    if (repro === 'crash') return false;
  }
  const compiled = await runOwnCommand({ ...example, command: command.replace(subject.tool, tool) }, []);
  if (example.verdict === 'mismatch' && !succeeded(compiled)) return false;
  return (await resultWithTool(example, tool).catch(() => 'unknown')) === 'wrong';
}

async function versionsWrong(example) {
  const wrong = [];
  for (const version of olderVersions) {
    const tool = `${example.subject.kind}-${version}`;
    if (!findExecutable(tool)) throw new Error(`the table needs ${tool}`);
    if (await failsWith(example, tool)) wrong.push(version);
  }
  return [...wrong, 22];
}

/** On the stored input, unless only the search finds one on which a plain run shows it. */
async function failureOf(subject, program, stored) {
  const options = { effort: thorough, link: linker([], stored.maxUlp) };
  const input = typedInput(stored);
  const isAlike = ({ verdict, pass }) => verdict === stored.verdict && pass === stored.pass;
  const isPlain = (failure) => failure && (failure.verdict === 'crash' || isObserved(failure.finding.mismatch));
  const onInput = input && { ...options, givenInputs: (own) => givenInputs([rowOfArgs(input)], own) };
  const given = onInput && (await failuresOf(subject, program, onInput)).find(isAlike);
  const searched = isPlain(given) ? undefined : (await failuresOf(subject, program, options)).find(isAlike);
  const failure = isPlain(searched) ? searched : given || searched;
  return failure && withSimplestInput(subject, failure, options.link);
}

async function publish(bug) {
  const { name, report } = bug;
  const stored = { ...findingOf(name), files: { 'before.ll': read(name, 'before.ll') } };
  // This spares each llc the search for what generated programs must do without.
  const spec = stored.subject.kind === 'llc' ? { ...stored.subject, onlyUserModules: true } : stored.subject;
  const key = JSON.stringify(spec);
  if (!subjects.has(key)) subjects.set(key, await openSubject(spec));
  const subject = subjects.get(key);
  const module = readModule(stored.files['before.ll'], 'before.ll');
  const program = { module, fn: judgedFunctions(module)[0] };
  const failure = await failureOf(subject, program, stored);
  if (!failure) throw new Error(`${name} does not fail on LLVM 22`);
  const example = await withStage(await reproducibleExample({ spec, subject, failure }, program));
  const folder = join(published, name);
  const words = ['halfcheck', 'check', join(folder, 'before.ll'), ...checkWords(example, '.')];
  const { 'original.ll': _, ...files } = example.files;
  const upstream = report && `llvm-project#${/#(\d+)/.exec(report)[1]}`;
  rmSync(folder, { recursive: true });
  const finding = {
    ...example,
    files,
    upstream,
    knownBug: undefined,
    formerId: undefined,
    replay: words.map(shellQuote).join(' '),
  };
  writeFinding(folder, finding, subject, { onWarning: console.warn });
  rmSync(join(folder, recordFile));
  if (values.versions || !bug.failsIn) bug.failsIn = await versionsWrong(example);
  console.log(name, example.repro, example.stage ?? '');
}

const oneLineLists = (text) => text.replace(/\[\s+([\d,\s]+?)\s+\]/g, (_, items) => `[${items.replace(/\s+/g, ' ')}]`);

const unknown = names.filter((name) => !list.bugs.some((bug) => bug.name === name));
if (unknown.length > 0) throw new Error(`bugs.json does not name ${unknown.join(', ')}`);
for (const bug of list.bugs.filter(({ name }) => names.length === 0 || names.includes(name))) {
  await publish(bug);
  writeFileSync(join(published, 'bugs.json'), `${oneLineLists(JSON.stringify(list, undefined, 2))}\n`);
}
