import * as v from 'valibot';
import { features } from '../../interp/ir/needs.ts';
import type { Shown } from '../../interp/reference/shown-values.ts';
import { verdicts } from '../check/verdict.ts';
import { classes } from '../triage/classes.ts';
import { entrySchema } from './pool-file.ts';

// Format 1 of a run folder's files. Keys may be added, so unknown ones are kept.

const words = v.array(v.string());
const maybeText = v.optional(v.string());
const whole = v.pipe(v.number(), v.integer(), v.minValue(0));
const counts = v.array(v.tuple([v.string(), whole]));
/** Ids and file names become paths, so they must not lead out of the folder. */
export const plainName = v.pipe(v.string(), v.regex(/^\w[\w.-]*$/));
const shown: v.GenericSchema<Shown> = v.union([v.string(), v.array(v.lazy(() => shown))]);

const timeoutMs = v.number();
const subjectSpec = v.variant('kind', [
  v.looseObject({ kind: v.literal('passes'), timeoutMs, passes: v.string(), plugins: v.optional(words) }),
  v.looseObject({ kind: v.literal('opt'), timeoutMs, tool: v.string(), passes: v.string(), flags: words }),
  v.looseObject({ kind: v.literal('llc'), timeoutMs, tool: v.string(), triple: v.string(), flags: words }),
  v.looseObject({ kind: v.picklist(['command', 'run-command']), timeoutMs, command: v.string() }),
]);

const traceLines = v.array(v.looseObject({ code: v.string(), value: maybeText }));

export const findingSchema = v.looseObject({
  id: plainName,
  verdict: v.picklist(['mismatch', 'crash']),
  pass: maybeText,
  class: v.optional(v.picklist(classes)),
  args: v.optional(v.array(shown)),
  expected: v.optional(shown),
  actual: v.optional(shown),
  reason: maybeText,
  operation: maybeText,
  knownBug: maybeText,
  upstream: maybeText,
  lines: v.optional(words),
  instructions: whole,
  function: maybeText,
  with: v.optional(words),
  subject: subjectSpec,
  explanation: v.optional(
    v.looseObject({
      cause: v.string(),
      parting: maybeText,
      ulps: v.optional(v.number()),
      before: traceLines,
      after: traceLines,
    }),
  ),
});

const example = v.looseObject({
  ...findingSchema.entries,
  size: v.array(v.number()),
  files: v.record(plainName, v.string()),
});

const tally = v.looseObject({
  totals: v.object({
    ...(Object.fromEntries(['programs', 'inputs', ...verdicts].map((name) => [name, whole])) as Record<
      'programs' | 'inputs' | (typeof verdicts)[number],
      typeof whole
    >),
    blamed: v.optional(whole),
    exempt: v.optional(whole),
    compiled: v.optional(whole),
  }),
  unchecked: counts,
  coverage: v.object({ operations: counts, types: counts, changed: counts, decided: counts }),
  keys: v.array(
    v.tuple([
      v.string(),
      v.object({ id: plainName, program: whole, count: whole, forms: v.optional(v.record(v.string(), whole)) }),
    ]),
  ),
  groups: v.array(v.tuple([plainName, v.object({ example, seconds: v.number() })])),
  lost: v.array(v.object({ program: whole, reason: v.string(), text: v.string() })),
  firstBlamed: v.optional(v.object({ program: whole, name: v.string(), reason: v.string() })),
  workMs: v.object({ all: v.number(), reducing: v.number() }),
});

export const runSchema = v.pipe(
  v.looseObject({
    halfcheck: v.string(),
    options: v.looseObject({
      seed: whole,
      subject: subjectSpec,
      detail: v.picklist(['each-pass', 'end-to-end']),
      triple: maybeText,
      corpus: v.optional(v.object({ paths: words, hash: v.string() })),
      distilled: v.optional(v.literal(true)),
      learns: v.optional(v.literal(true)),
      without: v.array(v.picklist(features)),
      ignore: v.array(v.picklist(classes)),
      maxUlp: v.optional(v.pipe(v.number(), v.minValue(0))),
    }),
    subject: v.looseObject({
      description: v.string(),
      version: maybeText,
      hash: maybeText,
      files: v.optional(v.array(v.object({ name: v.string(), hash: maybeText }))),
    }),
    directory: v.string(),
    programs: v.optional(whole),
    timeMs: v.optional(v.number()),
    shards: v.pipe(
      v.array(
        v.object({
          index: whole,
          of: v.pipe(whole, v.minValue(1)),
          done: whole,
          cutShort: v.optional(v.boolean()),
          hungAt: v.optional(whole),
        }),
      ),
      v.nonEmpty(),
    ),
    minDecided: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(100))),
    elapsedMs: v.number(),
    tally,
    learning: v.optional(
      v.object({
        folder: v.string(),
        parents: v.array(
          v.object({ ...entrySchema.entries, weight: v.pipe(whole, v.minValue(1), v.maxValue(10_000)), from: whole }),
        ),
        seen: counts,
        firstSeen: v.array(v.tuple([v.string(), v.number()])),
      }),
    ),
    excused: v.optional(words),
    samples: v.optional(
      v.object({
        halfcheck: v.string(),
        chunks: v.array(
          v.object({ first: whole, size: v.pipe(whole, v.minValue(1), v.maxValue(10_000)), digest: v.string() }),
        ),
      }),
    ),
  }),
  v.forward(
    v.check(
      ({ shards }) =>
        shards.every(({ index, of }, at) => of === shards[0].of && index < of && index > (shards[at - 1]?.index ?? -1)),
      'they are not shards of one campaign',
    ),
    ['shards'],
  ),
  v.forward(
    v.check(({ options, learning }) => !options.learns === !learning, 'it does not fit the options'),
    ['learning'],
  ),
  v.forward(
    v.check(({ tally, shards }) => {
      const ids = new Set(tally.groups.map(([id]) => id));
      return (
        tally.keys.every(([, { id }]) => ids.has(id)) &&
        tally.totals.programs ===
          verdicts.reduce((sum, verdict) => sum + tally.totals[verdict], tally.totals.compiled ?? 0) &&
        tally.totals.programs === shards.reduce((sum, { done }) => sum + done, 0)
      );
    }, 'its counts do not add up'),
    ['tally'],
  ),
);

export const summarySchema = v.looseObject({
  totals: tally.entries.totals,
  findings: v.array(v.looseObject({ id: plainName })),
});
