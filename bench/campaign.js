// The CPU time of campaigns on generated programs, beside release 0.2.0 in the same run. Both find and reduce as usual.
// BASELINE names a built checkout of 0.2.0; without it, one is built from this repository's history. PROGRAMS is the
// size, and CAMPAIGNS chooses among instcombine, O2 and x86_64. Node compiles its own code during the first few thousand
// programs, which a short run shows and a night does not.
import { findExecutable } from '../dist/src/system/executables.js';
import { measureCampaign, optionWords } from './support/measure.js';
import { withRelease } from './support/release.js';

const [opt, llc] = [process.env.OPT ?? 'opt-22', process.env.LLC ?? 'llc-22'];
const programs = Number(process.env.PROGRAMS ?? 20_000);
const campaigns = {
  instcombine: { opt, passes: 'instcombine' },
  O2: { opt, passes: 'default<O2>' },
  x86_64: { llc, target: 'x86_64' },
};

function describe(name, { cpu, toolCpu, value: { totals } }) {
  const inputs = Math.round(totals.inputs / (totals.programs - totals.unchanged));
  const times = `${cpu.toFixed(1)} s, of which ${toolCpu.toFixed(1)} s in the tools`;
  const found = `${totals.proved} proved, ${totals.mismatch} mismatches, ${totals.undecided} undecided`;
  return `  ${name.padEnd(10)}${times}; ${inputs} inputs for each changed program; ${found}`;
}

export async function run() {
  await withRelease(async (baseline) => {
    for (const name of process.env.CAMPAIGNS?.split(',') ?? Object.keys(campaigns)) {
      const subject = campaigns[name];
      const tool = subject.opt ?? subject.llc;
      if (!findExecutable(tool)) {
        console.log(`${name}: skipped, as it needs ${tool}`);
        continue;
      }
      const words = optionWords({ ...subject, seed: 1, programs, jobs: 1 });
      const [old, now] = [await measureCampaign(words, baseline), await measureCampaign(words)];
      console.log(`${name}, ${programs} programs: ${(now.cpu / old.cpu).toFixed(2)} times the CPU time of 0.2.0`);
      console.log(`${describe('0.2.0', old)}\n${describe('this tree', now)}`);
    }
  });
}
