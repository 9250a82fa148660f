// How the CPU time and peak memory of each command grow with ten times the instructions, blocks or lanes.
// SHAPES, COMMANDS and FAULTS each choose some of their kind: SHAPES=chain,lanes FAULTS=value-late npm run bench scaling
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readModule } from '../dist/interp/ir/parse/parser.js';
import { printModule } from '../dist/interp/ir/printer.js';
import { withTemporaryFolder } from '../dist/src/system/temporary-folder.js';
import { cli } from './support/measure.js';
import passes from './support/planted-pass.js';
import { shapes } from './support/shapes.js';

const plugin = fileURLToPath(new URL('support/planted-pass.js', import.meta.url));
const hook = `--import=${new URL('support/own-time.js', import.meta.url)}`;
const mostGrowth = 15;

/** Each pass but `right` is named after the class that its fault has; `value` is the one that no replay explains. */
const faults = {
  right: { pass: 'right', share: 0.5 },
  'contraction-early': { pass: 'contraction', share: 0.02 },
  'contraction-middle': { pass: 'contraction', share: 0.5 },
  'contraction-late': { pass: 'contraction', share: 1 },
  'value-early': { pass: 'value', share: 0.02 },
  'value-late': { pass: 'value', share: 1 },
};

const commands = {
  check: (before, _, pass) => ['check', before, '--plugin', plugin, '--passes', pass],
  compare: (before, after) => ['compare', before, after],
  explain: (before, after) => ['explain', before, after],
  reduce: (before, _, pass) => ['reduce', before, '--plugin', plugin, '--passes', pass],
};

function chosen(variable, all) {
  const names = process.env[variable]?.split(',') ?? Object.keys(all);
  const unknown = names.find((name) => !(name in all));
  if (unknown !== undefined) throw new Error(`${variable} takes ${Object.keys(all).join(', ')}, not '${unknown}'`);
  return names;
}

function measureCommand(folder, command, text, pass) {
  const [before, after, usage] = ['before.ll', 'after.ll', 'usage.json'].map((name) => join(folder, name));
  writeFileSync(before, text);
  writeFileSync(after, printModule(passes[pass].run(readModule(text, before))));
  const options = { env: { ...process.env, OWN_TIME_FILE: usage }, encoding: 'utf8', maxBuffer: 2 ** 28 };
  const words = [hook, cli, ...commands[command](before, after, pass), '--json'];
  const { stdout, stderr } = spawnSync(process.execPath, words, options);
  if (stdout === '') throw new Error(`${command} failed: ${stderr}`);
  const printed = JSON.parse(stdout);
  const result = printed.results?.[0] ?? printed;
  return { ...JSON.parse(readFileSync(usage, 'utf8')), answer: result.class ?? result.verdict ?? 'no failure' };
}

function describe([small, large]) {
  const growth = (key, digits) =>
    [small[key].toFixed(digits), large[key].toFixed(digits), `${(large[key] / small[key]).toFixed(1)}x`]
      .map((figure) => figure.padStart(7))
      .join('');
  const isSteep = ['cpu', 'megabytes'].some((key) => large[key] > mostGrowth * small[key]);
  const answers = [...new Set([small.answer, large.answer])].join(', ');
  return `${growth('cpu', 1)}${growth('megabytes', 0)}  ${answers}${isSteep ? `  over ${mostGrowth}x` : ''}`;
}

export async function run() {
  console.log(`${'scaling'.padEnd(48)}${'CPU seconds'.padEnd(21)}peak MB`);
  await withTemporaryFolder(async (folder) => {
    for (const shape of chosen('SHAPES', shapes)) {
      const { write, sizes } = shapes[shape];
      for (const fault of chosen('FAULTS', faults)) {
        const { pass, share } = faults[fault];
        for (const command of chosen('COMMANDS', commands)) {
          if (command === 'reduce' && pass === 'right') continue;
          const figures = sizes.map((size) => measureCommand(folder, command, write(size, share), pass));
          console.log(
            `${`${shape} ${sizes[1]}`.padEnd(15)}${fault.padEnd(20)}${command.padEnd(9)}${describe(figures)}`,
          );
        }
      }
    }
  });
}
