// Writes the tables of reports/llvm-22/README.md, or with --print prints the page. It needs neither a build nor LLVM.
// With the folder of hunt.js's runs, it also writes the table of runs.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const published = fileURLToPath(new URL('../reports/llvm-22', import.meta.url));
const {
  values,
  positionals: [runs],
} = parseArgs({ options: { print: { type: 'boolean' } }, allowPositionals: true });

const read = (...path) => readFileSync(join(...path), 'utf8');
const readJson = (...path) => JSON.parse(read(...path));
const tableOf = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

const sections = ['wrong numbers', 'crashes', 'poison', 'not observed'];
/** Among wrong numbers these come last, in this order. */
const mildClasses = ['signed-zero', 'nan-bits', 'exception'];

function sectionOf({ verdict, observed, class: kind }) {
  if (verdict === 'crash') return 'crashes';
  if (observed === false) return 'not observed';
  return kind === 'poison' ? 'poison' : 'wrong numbers';
}

/** The GPU whose model gave the result, by running its code or by giving its intrinsics their meaning. */
function modelOf({ verdict, subject, name }) {
  if (verdict === 'crash') return undefined;
  const programs = () => ['before.ll', 'after.ll'].map((file) => read(published, name, file)).join('');
  const text = subject.kind === 'llc' ? `@llvm.${subject.triple}` : programs();
  return /@llvm\.amdgcn/.test(text) ? 'AMDGPU' : /@llvm\.nv(?:ptx|vm)/.test(text) ? 'PTX' : undefined;
}

function rowOf({ name, failsIn, cause, report, searched, finding }) {
  const { pass, subject, stage } = finding;
  const where = `\`${[pass, ...(subject.kind === 'llc' ? subject.flags : [])].join(' ')}\``;
  const model = modelOf(finding);
  return [
    `[${name}](${name}/report.md)`,
    stage ? `${where}: ${stage}` : where,
    `${finding.class ?? 'crash'}${model ? `, **in the ${model} model**` : ''}`,
    failsIn.join(', '),
    cause,
    report ?? (searched ? 'no report found' : ''),
  ];
}

function findingTables() {
  const bugs = readJson(published, 'bugs.json').bugs.map((bug) => ({
    ...bug,
    finding: { ...readJson(published, bug.name, 'finding.json'), name: bug.name },
  }));
  const mildness = ({ finding }) => mildClasses.indexOf(finding.class);
  const parts = sections.map((section) => [
    section,
    bugs.filter(({ finding }) => sectionOf(finding) === section).sort((a, b) => mildness(a) - mildness(b)),
  ]);
  const head = ['finding', 'pass, or target and stage', 'class', 'fails in', 'cause', 'upstream'];
  const counts = (title, own) => [
    title,
    own.length,
    own.filter(({ finding }) => modelOf(finding)).length,
    own.filter(({ report }) => report).length,
    own.filter(({ report, searched }) => searched && !report).length,
  ];
  return {
    counts: tableOf(
      ['kind', 'findings', 'from a model', 'with a report', 'no report found'],
      [...parts.map(([title, own]) => counts(`[${title}](#${title.replace(' ', '-')})`, own)), counts('all', bugs)],
    ),
    ...Object.fromEntries(parts.map(([section, own]) => [section, tableOf(head, own.map(rowOf))])),
  };
}

function runTable() {
  const names = readdirSync(runs).filter((name) => existsSync(join(runs, name, 'summary.json')));
  if (names.length === 0) throw new Error(`${runs} holds no run`);
  const rows = names.map((name) => {
    const { totals, timing, findings } = readJson(runs, name, 'summary.json');
    const { programs, mismatch, crash, undecided, unsupported } = totals;
    return [name, timing.seconds / 60, programs, mismatch + crash, undecided + unsupported, findings.length];
  });
  const sums = rows[0].map((_, at) => (at === 0 ? 'all' : rows.reduce((sum, row) => sum + row[at], 0)));
  return tableOf(
    ['run', 'minutes', 'programs', 'failed', 'not decided', 'groups'],
    [...rows, sums].map(([name, ...figures]) => [name, ...figures.map((one) => Math.round(one).toLocaleString('en'))]),
  );
}

const tables = { ...findingTables(), ...(runs && { runs: runTable() }) };
const page = read(published, 'README.md').replace(/<!-- (?!end)([a-z ]+) -->[\s\S]*?<!-- end -->/g, (all, name) =>
  name in tables ? `<!-- ${name} -->\n\n${tables[name]}\n\n<!-- end -->` : all,
);
if (values.print) process.stdout.write(page);
else writeFileSync(join(published, 'README.md'), page);
