// Writes data/known-bugs.json from reports/llvm-22, or with --print prints it. It needs a build, and no LLVM.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { judgedFunctions } from '../dist/interp/ir/module.js';
import { readModule } from '../dist/interp/ir/parse/parser.js';
import { spell } from '../dist/interp/reference/shown-values.js';
import { comparePrograms } from '../dist/src/check/compare.js';
import { givenInputs } from '../dist/src/check/given-inputs.js';
import { rowOfArgs } from '../dist/src/check/input-rows.js';
import { judgeOptionsOf } from '../dist/src/check/options.js';
import { traitsOfFailure, traitsOfMachineCode } from '../dist/src/triage/bug-traits.js';
import { failuresIn } from '../dist/src/triage/failure.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const published = 'reports/llvm-22';

function programIn(file) {
  const module = readModule(readFileSync(file, 'utf8'), file);
  return { module, fn: judgedFunctions(module)[0] };
}

function traitsIn(folder, { verdict, pass, reason, class: kind, args, actual }) {
  const program = programIn(`${folder}/before.ll`);
  if (verdict === 'crash') return traitsOfFailure({ verdict, pass, reason, program })[0];
  const input = args.map((value) => spell(value)).join(', ');
  if (!existsSync(`${folder}/after.ll`)) {
    const witness = { program: readFileSync(`${folder}/before.ll`, 'utf8'), input, actual };
    return { ...traitsOfMachineCode(kind, program), witness };
  }
  const options = {
    ...judgeOptionsOf({}),
    ...(input && { givenInputs: (old) => givenInputs([rowOfArgs(input)], old) }),
  };
  const [failure] = failuresIn(
    program,
    comparePrograms({ before: program, after: programIn(`${folder}/after.ll`) }, options),
  );
  return failure && traitsOfFailure(failure)[0];
}

const bugs = JSON.parse(readFileSync(`${published}/bugs.json`, 'utf8')).bugs.flatMap(({ name, report }) => {
  const folder = `${published}/${name}`;
  const finding = JSON.parse(readFileSync(`${folder}/finding.json`, 'utf8'));
  const number = /llvm\/llvm-project\/(?:issues|pull)\/(\d+)/.exec(report ?? '')?.[1];
  const { kind: tool, flags } = finding.subject;
  const traits = traitsIn(folder, finding);
  if (!traits) {
    console.error(`${name} is left out: its after.ll is not wrong on the input of its finding.json`);
    return [];
  }
  return {
    name,
    upstream: number && `llvm-project#${number}`,
    tool,
    pass: finding.pass,
    // A pass of `opt` has its bug whichever target led the pipeline there.
    flags: tool === 'llc' ? flags : [],
    ...traits,
  };
});
const text = `${JSON.stringify({ format: 1, bugs }, undefined, 2)}\n`;
if (process.argv.includes('--print')) process.stdout.write(text);
else writeFileSync('data/known-bugs.json', text);
