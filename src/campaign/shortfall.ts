import { isAllUnchanged, shortfallsOf } from '../check/shortfall.ts';
import { plural } from '../system/words.ts';
import type { Coverage } from './coverage.ts';
import { isUnfinished, programsIn, type Run, type Shard } from './run.ts';

/** `legalize-f16` stands for `legalize-f16:sm_52` too, and `gvn` for `gvn<no-pre>`. */
const isNamed = (pass: string, name: string): boolean =>
  pass === name || (pass.startsWith(name) && /[:<]/.test(pass[name.length]));

function shortfallsOfPass({ changed, decided }: Coverage, name: string): string[] {
  const named = [...changed.keys()].filter((pass) => isNamed(pass, name));
  if (named.length === 0) return [`the required pass ${name} changed no function`];
  return named.some((pass) => decided.get(pass)) ? [] : [`no change by the required pass ${name} was decided`];
}

function shortfallsOfShard(run: Run, shard: Shard): string[] {
  const { index, of, done, hungAt } = shard;
  const name = of > 1 ? `shard ${index}/${of}` : 'the run';
  const limit = run.programs === undefined ? '' : ` of ${programsIn(run, shard).toLocaleString('en-US')}`;
  const causes: string[] = [];
  if (isUnfinished(run, shard))
    causes.push(`${name} was cut short after ${plural(done, 'program')}${limit}; fuzz --resume finishes it`);
  if (hungAt !== undefined)
    causes.push(
      `the time of ${name} ran out while the subject hung on program ${hungAt * of + index} or a later one; more --time or a shorter --timeout makes that a finding`,
    );
  return causes;
}

/** Why a campaign proves too little to be green. Unlike a check of the user's files, it must have run some input. */
export function shortfallsOfRun(run: Run, requiredPasses: readonly string[] = []): string[] {
  const { shards, minDecided, tally } = run;
  const { totals, firstBlamed, coverage } = tally;
  // Under `--compile-only`, compiling is all that was asked for.
  const hasRun = totals.proved + totals.passed + totals.mismatch + (totals.compiled ?? 0) > 0;
  return [
    ...shards.flatMap((shard) => shortfallsOfShard(run, shard)),
    ...(isAllUnchanged(totals) ? ['nothing was checked: no pass changed any function'] : []),
    ...(!hasRun && totals.crash > 0 ? ['nothing was checked: no function was decided but by a crash'] : []),
    ...shortfallsOf(totals, minDecided, firstBlamed && `${firstBlamed.name}: ${firstBlamed.reason}`),
    ...(hasRun ? requiredPasses.flatMap((name) => shortfallsOfPass(coverage, name)) : []),
  ];
}
