import { isDeepStrictEqual } from 'node:util';
import type { DecidedShare } from '../check/shortfall.ts';
import type { SubjectIdentity } from '../subjects/common/subject.ts';
import { differingFile } from '../subjects/common/watched-files.ts';
import { version } from '../system/version.ts';
import type { Learning } from './learning.ts';
import type { CampaignOptions } from './options.ts';
import type { Sample } from './sample.ts';
import { emptyTally, type Tally } from './tally.ts';

/** Shard `index` of `of` has the programs `index`, `index + of` and so on. The first `done` of them are in the tally. */
export interface Shard {
  readonly index: number;
  readonly of: number;
  done: number;
  /** Set where the run's limits do not tell: after a signal, and in a merged run. */
  cutShort?: boolean;
  /** The position of the first program of a chunk that the time limit cut off while the subject hung on it. */
  hungAt?: number;
}

/** A campaign, and all that it has found so far. */
export interface Run extends DecidedShare {
  /** The version of halfcheck that began it, on which the programs depend. */
  readonly halfcheck: string;
  readonly options: CampaignOptions;
  readonly subject: SubjectIdentity;
  /** The folder that it was started in, which the user's own commands may depend on. */
  readonly directory: string;
  /** The limits that it was given: on the programs of all shards together, and on its time. */
  programs: number | undefined;
  timeMs: number | undefined;
  /** One, unless it was merged from several. */
  readonly shards: readonly Shard[];
  elapsedMs: number;
  readonly tally: Tally;
  readonly learning?: Learning;
  /** If it was held against a baseline when it ended: the ids of the groups that were excused. */
  excused?: readonly string[];
  /** What `--resume` holds the subject to, and the version of halfcheck that made those programs. */
  samples?: { readonly halfcheck: string; readonly chunks: readonly Sample[] };
}

export function newRun(
  options: CampaignOptions,
  subject: SubjectIdentity,
  shard: Omit<Shard, 'done'> = { index: 0, of: 1 },
): Run {
  const { description, llvmVersion, hash, files } = subject;
  return {
    halfcheck: version,
    options,
    subject: { description, version: subject.version, llvmVersion, hash, files },
    directory: process.cwd(),
    programs: undefined,
    timeMs: undefined,
    shards: [{ ...shard, done: 0 }],
    elapsedMs: 0,
    tally: emptyTally(),
  };
}

export function programsIn({ programs = Number.POSITIVE_INFINITY }: Run, { index, of }: Shard): number {
  return Math.max(0, Math.ceil((programs - index) / of));
}

/** Whether the shard has neither done its programs nor used its time. */
export function isUnfinished(run: Run, shard: Shard): boolean {
  return (
    shard.cutShort ?? (shard.done < programsIn(run, shard) && run.elapsedMs < (run.timeMs ?? Number.POSITIVE_INFINITY))
  );
}

const optionNames: Readonly<Record<string, string>> = {
  detail: '--end-to-end',
  corpus: '--corpus',
  distilled: '--distilled',
  learns: '--learn',
  triple: '--target',
  without: '--without',
  ignore: '--ignore',
  maxUlp: '--max-ulp',
};

/** What keeps two runs from being parts of one campaign; undefined if nothing does. */
export function conflictBetween(a: Run, b: Run): string | undefined {
  const traits = ({ halfcheck, options, subject, shards }: Run): Record<string, unknown> =>
    JSON.parse(
      JSON.stringify({
        'version of halfcheck': halfcheck,
        ...options,
        // A slower machine may be given more time.
        subject: { ...options.subject, timeoutMs: undefined },
        "tool's version": subject.version,
        "tool's hash": subject.hash,
        'number of shards': shards[0].of,
      }),
    );
  const [first, second] = [traits(a), traits(b)];
  const name = Object.keys({ ...first, ...second }).find((key) => !isDeepStrictEqual(first[key], second[key]));
  const file = a.subject.files && b.subject.files && differingFile(a.subject.files, b.subject.files);
  if (file !== undefined && (name === undefined || name.startsWith("tool's")))
    return `the subject's file ${file} differs`;
  if (name === undefined) return undefined;
  const values = [first, second].map((run) => JSON.stringify(run[name]) ?? 'none');
  return `${optionNames[name] ?? `the ${name}`} differs: ${values.join(' and ')}`;
}
