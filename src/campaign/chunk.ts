import { mergeModules } from '../../interp/ir/reach.ts';
import { checkFunctions } from '../harness/check.ts';
import { quick } from '../harness/effort.ts';
import { count } from '../harness/verdict.ts';
import { linker } from '../libraries/linker.ts';
import type { Subject } from '../subjects/subject.ts';
import { addGroup, crashGroup, mismatchGroup } from '../triage/group.ts';
import type { CampaignOptions } from './options.ts';
import { generatorOptions, programAt } from './programs.ts';
import { addCount, emptyTally, type Tally } from './tally.ts';

/** Generates and checks these programs of a campaign. */
export async function runChunk(subject: Subject, options: CampaignOptions, indices: readonly number[]): Promise<Tally> {
  const { seed, detail, ignore } = options;
  const programs = indices.map((index) => programAt(seed, index, generatorOptions(subject, options)));
  const module = mergeModules(programs.map((program) => program.module));
  const rulings = await checkFunctions(
    subject,
    module,
    programs.map(({ fn }) => fn.name),
    { effort: quick, detail, link: linker([]) },
  );
  const tally = emptyTally();
  for (const [at, { verdict, inputs, findings = [], pass, reason }] of rulings.entries()) {
    const groups = findings
      .map((finding) => mismatchGroup(finding, programs[at], indices[at]))
      .filter(({ example }) => !ignore.some((kind) => kind === example.class));
    if (verdict === 'crash') groups.push(crashGroup(pass, reason, programs[at], indices[at]));
    for (const group of groups) addGroup(tally.groups, group);
    if (verdict === 'undecided' || verdict === 'unsupported') addCount(tally.unchecked, `${verdict}: ${reason}`);
    count(tally.totals, { verdict: verdict === 'mismatch' && groups.length === 0 ? 'passed' : verdict, inputs });
  }
  return tally;
}
