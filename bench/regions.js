// What judging the changed part gains: proofs of long chains, the share of a campaign that is proved, and known
// miscompiles in loops. PARTS in the environment chooses among chains, campaign and loops; PROGRAMS sizes the campaign.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pick, randomFor } from '../dist/fuzz/random.js';
import { check } from '../dist/src/index.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { withTemporaryFolder } from '../dist/src/system/temporary-folder.js';
import { inLoop } from '../test/support/in-loop.js';
import { cli, measure, measureCampaign, optionWords } from './support/measure.js';

/** Thirty operations on three inputs, each on the result of the one before. That at `fmaAt` is an `fma`. */
function chain(seed, fmaAt) {
  const random = randomFor(seed);
  const inputs = ['%a', '%b', '%c'];
  const lines = Array.from({ length: 30 }, (_, at) => {
    const [last, other] = [at === 0 ? '%a' : `%t${at - 1}`, pick(random, inputs)];
    if (at === fmaAt) return `%t${at} = call half @llvm.fma.f16(half ${last}, half %b, half %c)`;
    return `%t${at} = ${pick(random, ['fadd', 'fsub', 'fmul', 'fdiv'])} half ${last}, ${other}`;
  });
  return `define half @f(half %a, half %b, half %c) {\n${lines.join('\n')}\nret half %t29\n}\n`;
}

const chains = () =>
  withTemporaryFolder(async (folder) => {
    const env = { ...process.env, XDG_CACHE_HOME: folder };
    const cases = [[1], [2], ...[0, 7, 15, 22, 29].map((fmaAt) => [3, fmaAt])];
    for (const [seed, fmaAt] of cases) {
      writeFileSync(join(folder, 'chain.ll'), chain(seed, fmaAt));
      const words = [cli, 'check', join(folder, 'chain.ll'), '--mode=promoted', '--exhaustive', '--json'];
      const { cpu, value } = await measure(() => JSON.parse(spawnSync(process.execPath, words, { env }).stdout));
      const name = fmaAt === undefined ? `chain ${seed}` : `an fma at ${fmaAt}`;
      console.log(`${name}: ${value.results[0].verdict} ${value.results[0].class ?? ''} in ${cpu.toFixed(1)} s of CPU`);
    }
  });

async function campaign() {
  if (!findExecutable('opt-22')) return console.log('campaign: skipped, as it needs opt-22');
  const options = { opt: 'opt-22', passes: 'instcombine', seed: 1, programs: process.env.PROGRAMS ?? 10_000 };
  const { cpu, value } = await measureCampaign(optionWords(options));
  const { programs, unchanged, proved } = value.totals;
  const share = ((100 * proved) / (programs - unchanged)).toFixed(1);
  console.log(
    `instcombine: ${proved} of ${programs - unchanged} changed programs proved (${share}%), in ${cpu.toFixed(0)} s of CPU`,
  );
}

/** The rewrite still happens if the loop is wrong on the case's own input. */
async function loops() {
  const cases = new URL('../test/fixtures/miscompiles/', import.meta.url);
  const totals = { wrong: 0, caught: 0 };
  for (const name of readdirSync(cases).filter((each) => /^opt-(?!powi|ldexp-chain)/.test(each))) {
    const [described, input] = ['case.json', 'input.ll'].map((file) =>
      readFileSync(new URL(`${name}/${file}`, cases), 'utf8'),
    );
    const { wrongIn, flags, ...known } = JSON.parse(described);
    for (const opt of wrongIn.map((version) => `opt-${version}`).filter(findExecutable)) {
      const { text, args } = inLoop(input, known);
      const subject = { opt, passes: 'default<O2>', optFlags: flags };
      const isWrong = async (options) => (await check(text, subject, options)).results[0].verdict === 'mismatch';
      const [wrong, caught] = [await isWrong({ args }), await isWrong({})];
      totals.wrong += Number(wrong || caught);
      totals.caught += Number(caught);
      if (!caught) console.log(`  ${name} in ${opt}: ${wrong ? 'MISSED' : 'the rewrite does not happen'}`);
    }
  }
  console.log(`in loops: ${totals.caught} of ${totals.wrong} miscompiles caught`);
}

export async function run() {
  const parts = { chains, campaign, loops };
  for (const name of process.env.PARTS?.split(',') ?? Object.keys(parts)) await parts[name]();
}
