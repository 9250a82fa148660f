// `compare --exhaustive` on two programs of two halves and three operations, beside a C loop over the same inputs.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withTemporaryFolder } from '../dist/src/system/temporary-folder.js';
import { cli, measure } from './support/measure.js';
import { buildYardstick } from './support/yardstick.js';

const define = (name, body) => `define half @${name}(half %a, half %b) {\n${body}\n  ret half %r\n}\n`;
const source = define('src', '%s = fadd half %a, %b\n%p = fmul half %s, %a\n%r = fsub half %p, %b');
const commuted = '%s = fadd half %b, %a\n%p = fmul half %a, %s';
/** The needle is hidden behind a multiplication, so that no constant of the program gives it away. */
const needle = `${commuted}
  %right = fsub half %p, %b
  %x = bitcast half %a to i16
  %y = bitcast half %b to i16
  %hx = mul i16 %x, 12345
  %hy = mul i16 %y, 23457
  %cx = icmp eq i16 %hx, 7771
  %cy = icmp eq i16 %hy, 30103
  %c = and i1 %cx, %cy
  %r = select i1 %c, half 0xH3C00, half %right`;

const pairs = [
  ['the same function', define('tgt', `${commuted}\n%r = fsub half %p, %b`)],
  ['wrong on one input', define('tgt', needle)],
];

export async function run() {
  await withTemporaryFolder(async (folder) => {
    const binary = buildYardstick('exhaustive', folder);
    const native = binary && (await measure(() => spawnSync(binary, { encoding: 'utf8' })));
    const baseline = native?.value.stdout === '0\n' ? native.cpu : undefined;
    console.log('compare --exhaustive on 2^32 inputs, in seconds of CPU');
    console.log(
      `  ${'C with AVX2 and F16C'.padEnd(22)}${baseline?.toFixed(1) ?? 'not run: it needs a compiler and both'}`,
    );
    for (const [name, target] of pairs) {
      const file = join(folder, 'pair.ll');
      writeFileSync(file, source + target);
      const { cpu, value } = await measure(() =>
        spawnSync(process.execPath, [cli, 'compare', file, '--exhaustive', '--json']),
      );
      const [{ verdict, inputs, args = [] }] = JSON.parse(value.stdout).results;
      const ratio = baseline ? `, ${(cpu / baseline).toFixed(1)} times C` : '';
      console.log(`  ${name.padEnd(22)}${cpu.toFixed(1)}${ratio}: ${verdict} after ${inputs} inputs ${args.join(' ')}`);
    }
  });
}
