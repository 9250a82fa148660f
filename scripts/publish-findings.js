// Writes reports/llvm-22 from the runs of hunt.js and from bugs.json there, which names one group for each distinct bug.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupsOf } from '../dist/src/campaign/tally.js';
import { bugReport } from '../dist/src/report/bug-report.js';
import { subjectWords } from '../dist/src/report/replay.js';
import { readRun } from '../dist/src/report/run-folder.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { shellQuote } from '../dist/src/system/shell.js';
import { typedInput } from '../dist/src/triage/group.js';
import { resultWithTool } from '../dist/src/triage/versions.js';

const [runsFolder = 'reports/runs/llvm-22'] = process.argv.slice(2);
const published = 'reports/llvm-22';
const versions = [13, 14, 15, 16, 19, 22];

const runs = new Map(readdirSync(runsFolder).map((name) => [name, readRun(join(runsFolder, name))]));
const { bugs } = JSON.parse(readFileSync(join(published, 'bugs.json'), 'utf8'));

const table = (head, rows) => [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

async function versionsWrong(group) {
  const wrong = [];
  // This spares each llc the search for what generated programs must do without.
  const subject = { ...group.subject, onlyUserModules: true };
  for (const version of versions) {
    const tool = `${group.subject.kind}-${version}`;
    if (!findExecutable(tool)) throw new Error(`the table needs ${tool}`);
    if ((await resultWithTool({ ...group, subject }, tool).catch(() => 'unknown')) === 'wrong') wrong.push(version);
  }
  return wrong;
}

async function publish({ name, run: runName, id, cause, report }) {
  const run = runs.get(runName);
  const group = groupsOf(run.tally, []).find((each) => each.id === id);
  if (!group) throw new Error(`the run ${runName} has no group ${id}, which bugs.json names for ${name}`);
  const wrong = await versionsWrong(group);
  if (!wrong.includes(22)) throw new Error(`${name} does not fail on LLVM 22`);
  const folder = join(published, name);
  const input = typedInput(group);
  const words = [join(folder, 'before.ll'), ...subjectWords(group.subject, '.'), ...(input ? ['--args', input] : [])];
  const replay = `halfcheck check ${words.map(shellQuote).join(' ')}`;
  const { files, size, seconds, count, program, ...finding } = group;
  const { 'original.ll': _, ...reduced } = files;
  const texts = {
    ...reduced,
    'report.md': bugReport(group, run.subject, replay),
    'finding.json': `${JSON.stringify({ format: 1, ...finding, replay }, undefined, 2)}\n`,
  };
  mkdirSync(folder);
  for (const [file, text] of Object.entries(texts)) writeFileSync(join(folder, file), text);
  const flags = group.subject.kind === 'llc' ? group.subject.flags : [];
  const where = [group.pass, ...flags].join(' ');
  return [
    `[${name}](${name}/report.md)`,
    `\`${where}\``,
    group.class ?? 'crash',
    wrong.join(', '),
    cause,
    report ?? '',
  ];
}

for (const entry of readdirSync(published, { withFileTypes: true }))
  if (entry.isDirectory()) rmSync(join(published, entry.name), { recursive: true });
const bugRows = [];
for (const bug of bugs) bugRows.push(await publish(bug));
const runRows = [...runs]
  .sort(([, a], [, b]) => b.timeMs - a.timeMs)
  .map(([name, { tally, elapsedMs }]) => {
    const { programs, mismatch, crash, undecided, unsupported } = tally.totals;
    const counts = [programs, mismatch + crash, undecided + unsupported, tally.groups.size];
    return [name, Math.round(elapsedMs / 60_000), ...counts.map((each) => each.toLocaleString('en-US'))];
  });
const tables = {
  bugs: table(['finding', 'pass or target', 'class', 'fails in', 'cause', 'upstream'], bugRows),
  runs: table(['run', 'minutes', 'programs', 'failed', 'not decided', 'groups'], runRows),
};
const page = join(published, 'README.md');
const filled = readFileSync(page, 'utf8').replace(
  /<!-- (bugs|runs) -->[\s\S]*?<!-- end -->/g,
  (_, name) => `<!-- ${name} -->\n\n${tables[name]}\n\n<!-- end -->`,
);
writeFileSync(page, filled);
