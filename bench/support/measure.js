// What the benchmarks share: CPU time that includes child processes, and campaigns run through the command line.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withTemporaryFolder } from '../../dist/src/system/temporary-folder.js';
import { classes } from '../../dist/src/triage/classes.js';

export const cli = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));

/** Of this process and of the children that have ended. Linux counts it in hundredths of a second. */
function cpuSeconds() {
  const fields = readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return fields.slice(11, 15).reduce((total, ticks) => total + Number(ticks) / 100, 0);
}

/** What `work` gives, with the seconds of CPU and of the clock that it took. */
export async function measure(work) {
  const [cpu, wall] = [cpuSeconds(), performance.now()];
  const value = await work();
  return { value, cpu: cpuSeconds() - cpu, wall: (performance.now() - wall) / 1000 };
}

export const optionWords = (options) => Object.entries(options).map(([option, value]) => `--${option}=${value}`);

/** With every class ignored, each wrong input is dropped, so all of a program's inputs are run and nothing is reduced. */
export const withoutReduction = classes.map((name) => `--ignore=${name}`);

/** Measures one run of `halfcheck fuzz` on generated programs. The value is its summary, and `toolCpu` the part of `cpu` that its tools took. */
export function measureCampaign(words, program = cli) {
  return withTemporaryFolder(async (folder) => {
    const env = { ...process.env, OWN_TIME_FILE: join(folder, 'seconds') };
    // Release 0.2.0 has only generated programs, and no such option.
    const generated = program === cli ? ['--no-distilled'] : [];
    const command = [program, 'fuzz', ...words, ...generated, '--exit-zero', '--json', '--out', join(folder, 'run')];
    const hook = `--import=${new URL('own-time.js', import.meta.url)}`;
    const options = { env, stdio: ['ignore', 'pipe', 'ignore'], maxBuffer: 2 ** 28 };
    const measured = await measure(() => JSON.parse(execFileSync(process.execPath, [hook, ...command], options)));
    return { ...measured, toolCpu: measured.cpu - JSON.parse(readFileSync(env.OWN_TIME_FILE, 'utf8')).cpu };
  });
}
