import { basename } from 'node:path';
import * as v from 'valibot';
import { InputError } from '../../interp/base/errors.ts';
import type { LitPlan } from '../lit/plan.ts';
import type { RunPlace, UnusedLine } from '../lit/test-reader.ts';
import { version } from '../system/version.ts';
import { shortHash } from '../triage/signature.ts';
import type { Baseline } from './baseline.ts';

const hashes = v.array(v.string());

/** What a baseline of lit tests has under its key `lit`. Each of its entries names its subject in `run`. */
const recordSchema = v.looseObject({
  /** The RUN lines that were judged. */
  judged: hashes,
  /** The RUN lines that a tool or the machine kept from being judged, each with the cause. */
  accepted: hashes,
  /** `decided`, for each subject. */
  decided: v.record(v.string(), hashes),
});

/** Not by its number or folder, which change as tests are edited and moved. */
const keyOf = (file: string, { command = '' }: Partial<RunPlace>): string => shortHash([basename(file), command]);

/** A message may name the tool, the folder or a line, none of which makes it another failure. */
const keyOfUnused = (line: UnusedLine): string =>
  `${keyOf(line.file, line)} ${shortHash([line.kind, line.kind === 'failed' ? line.reason.split(': ').at(-1) : ''])}`;

/** One file for all the subjects that a set of lit tests has. */
export class LitBaseline {
  private readonly stored: Baseline;
  private readonly record: v.InferOutput<typeof recordSchema>;

  constructor(path: string, stored: Baseline) {
    const isNew = stored.subject === undefined && stored.groups.length === 0;
    if (!isNew && stored.subject?.kind !== 'lit')
      throw new InputError(`${path} is not a baseline of lit tests; give --lit a file of its own`);
    const parsed = v.safeParse(recordSchema, isNew ? { judged: [], accepted: [], decided: {} } : stored.lit);
    if (!parsed.success)
      throw new InputError(`${path} is damaged: in "lit": ${parsed.issues[0].message.slice(0, 200)}`);
    this.stored = stored;
    this.record = parsed.output;
  }

  /** The baseline of one subject. */
  partFor(subject: string): Baseline {
    const { halfcheck, groups } = this.stored;
    return { halfcheck, groups: groups.filter(({ run }) => run === subject), decided: this.record.decided[subject] };
  }

  accepts(line: UnusedLine): boolean {
    return this.record.accepted.includes(keyOfUnused(line));
  }

  /** Whether the line was judged then, and is kept from that by something other than the test's own text. */
  hasLapsed(line: UnusedLine): boolean {
    if (line.kind === 'skipped' || this.accepts(line)) return false;
    return this.record.judged.includes(keyOf(line.file, line));
  }

  /** What is known of subjects and lines that this run lacks stays. */
  updated({ jobs, summary }: LitPlan, parts: ReadonlyMap<string, Baseline>): Baseline {
    const { stored, record } = this;
    const obstacles = summary.unused.filter(({ kind }) => kind !== 'skipped');
    const judged = jobs.map(({ file, run }) => keyOf(file, run));
    const lapsed = new Set(obstacles.map((line) => keyOf(line.file, line)));
    const seen = new Set([...judged, ...lapsed]);
    const sorted = (keys: readonly string[]): string[] => [...new Set(keys)].sort();
    const decided = [...Object.entries(record.decided), ...[...parts].map(([run, part]) => [run, part.decided ?? []])];
    const lit = {
      ...record,
      judged: sorted([...record.judged.filter((key) => !lapsed.has(key)), ...judged]),
      accepted: sorted([
        ...record.accepted.filter((key) => !seen.has(key.split(' ')[0])),
        ...obstacles.map(keyOfUnused),
      ]),
      decided: Object.fromEntries(decided.sort(([a], [b]) => Number(a > b) - Number(a < b))),
    };
    const groups = [
      ...stored.groups.filter(({ run }) => !parts.has(String(run))),
      ...[...parts].flatMap(([run, part]) => part.groups.map((entry) => ({ ...entry, run }))),
    ].sort((a, b) => Number(String(a.run) > String(b.run)) - Number(String(a.run) < String(b.run)));
    return { ...stored, halfcheck: version, subject: { ...stored.subject, kind: 'lit' }, lit, groups };
  }
}
