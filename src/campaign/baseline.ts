import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import * as v from 'valibot';
import { InputError, SourceError } from '../../interp/base/errors.ts';
import type { Program } from '../../interp/ir/module.ts';
import { judgedFunctions, programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { readStored, toJson, writeAtomically } from '../system/stored.ts';
import { classes } from '../triage/classes.ts';
import { plainName } from './schemas.ts';

// Formats 1 and 2 of a baseline. Keys that we do not know are kept, so a team can add its own.

const maybeText = v.optional(v.string());
const lines = v.array(v.string());

/** Digests of the wrong results on the stored `inputs`, and on the `search` with that digest. */
const machineSchema = v.looseObject({ inputs: lines, stored: v.string(), search: v.string(), searched: v.string() });
const crashSchema = v.looseObject({ pass: maybeText, reason: v.string() });
const subjectSchema = v.looseObject({ kind: v.string(), passes: maybeText, target: maybeText });

/** How a program failed. */
const recordSchema = v.looseObject({
  /** What each faulty pass made of it; for PTX, our translation. */
  wrong: v.optional(v.array(lines)),
  machine: v.optional(machineSchema),
  crash: v.optional(crashSchema),
  /** Whether the rest of the pipeline could not be judged. */
  undecided: v.optional(v.boolean()),
});

const storedProgram = {
  /** The failing input, as `--args` takes it. */
  input: maybeText,
  /** The function that fails, if the program has others that it fails with. */
  function: maybeText,
  program: lines,
};

const functionSchema = v.looseObject({
  file: v.string(),
  ...storedProgram,
  function: v.string(),
  failure: recordSchema,
});

const entrySchema = v.looseObject({
  id: plainName,
  pass: maybeText,
  class: v.picklist([...classes, 'crash']),
  operation: maybeText,
  /** A crash's message. */
  reason: maybeText,
  note: v.optional(v.string(), ''),
  /** The pipeline that the program was reduced with. */
  passes: maybeText,
  ...storedProgram,
  // Format 1 lacks the rest.
  failure: v.optional(recordSchema),
  /** The operations, with their types, on which the fault showed. */
  forms: v.optional(lines),
  /** The gate's functions that it excuses. */
  functions: v.optional(v.array(functionSchema)),
});

const baselineSchema = v.looseObject({
  /** The release that gave the ids. */
  halfcheck: maybeText,
  subject: v.optional(subjectSchema),
  groups: v.array(entrySchema),
  /** Hashes of the gate's functions that were decided or unchanged, several to a line. */
  decided: v.optional(lines),
});

export type FailureRecord = v.InferOutput<typeof recordSchema>;
export type FunctionRecord = v.InferOutput<typeof functionSchema>;
export type Entry = v.InferOutput<typeof entrySchema>;
export type Baseline = v.InferOutput<typeof baselineSchema>;
export type StoredProgram = Pick<Entry, 'program' | 'function' | 'input'>;

export const linesOf = (text: string): string[] => text.trimEnd().split('\n');

export function programIn({ program, function: name }: StoredProgram): Program {
  const module = readModule(program.join('\n'));
  const fn = name === undefined ? judgedFunctions(module)[0] : programOf(module, name)?.fn;
  if (!fn) throw new InputError(name === undefined ? 'it defines no function' : `it does not define @${name}`);
  // A tool that cannot read it gives a verdict, and does not end the run.
  return { fn, module: { ...module, source: undefined } };
}

/** The programs that the subject made of a stored one. */
export function wrongProgramsOf({ fn }: Program, { wrong = [] }: FailureRecord): Program[] {
  return wrong.map((program) => programIn({ program, function: fn.name }));
}

const addedKeys = (stored: object | undefined, { entries }: { readonly entries: object }): object =>
  Object.fromEntries(Object.entries(stored ?? {}).filter(([key]) => !Object.hasOwn(entries, key)));

/** A record that replaces another, with the keys that people added to that one. */
export function inPlaceOf(old: FailureRecord | undefined, record: FailureRecord): FailureRecord {
  const { machine, crash } = record;
  return {
    ...addedKeys(old, recordSchema),
    ...record,
    machine: machine && { ...addedKeys(old?.machine, machineSchema), ...machine },
    crash: crash && { ...addedKeys(old?.crash, crashSchema), ...crash },
  };
}

/** In a file of format 1, keys with these names are the user's. */
const sinceFormat2 = {
  top: ['halfcheck', 'subject', 'decided'],
  entry: ['function', 'failure', 'forms', 'functions'],
} as const;

const isObject = (data: unknown): data is Record<string, unknown> =>
  typeof data === 'object' && data !== null && !Array.isArray(data);

function withKeysRenamed(data: Record<string, unknown>, taken: readonly string[]): Record<string, unknown> {
  const freeName = (key: string): string => (Object.hasOwn(data, key) ? freeName(`user-${key}`) : key);
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [taken.includes(key) ? freeName(key) : key, value]),
  );
}

function inFormat2(data: unknown): unknown {
  if (!isObject(data) || data.format !== 1 || !Array.isArray(data.groups)) return data;
  const groups = data.groups.map((entry: unknown) =>
    isObject(entry) ? withKeysRenamed(entry, sinceFormat2.entry) : entry,
  );
  return { ...withKeysRenamed(data, sinceFormat2.top), groups };
}

export function readBaseline(path: string): Baseline {
  const baseline = readStored(path, 'baseline', v.pipe(v.unknown(), v.transform(inFormat2), baselineSchema), 2);
  for (const entry of baseline.groups) {
    try {
      for (const stored of [entry, ...(entry.functions ?? [])])
        wrongProgramsOf(programIn(stored), stored.failure ?? {});
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const problem = error instanceof SourceError ? error.problem : error.message;
      throw new InputError(`${path} is damaged: in the program of group ${entry.id}: ${problem}`);
    }
  }
  return baseline;
}

/** The flags that choose a target, each as `-name=value`, whichever way it was written. */
function targetFlags(flags: readonly string[]): string[] {
  return flags.flatMap((flag, at) => {
    const [, name, value = flags[at + 1] ?? ''] = /^--?(mtriple|march|mcpu|mattr)(?:=(.*))?$/s.exec(flag) ?? [];
    return name === undefined ? [] : [`-${name}=${value}`];
  });
}

/** What makes two subjects the same for a baseline. The tool is no part of it, as it is rebuilt and upgraded. */
export function baselineSubject(spec: SubjectSpec): NonNullable<Baseline['subject']> {
  const flags = 'flags' in spec ? targetFlags(spec.flags) : [];
  const mode = spec.kind === 'llc' && spec.compileOnly ? ['--compile-only'] : [];
  const target = [...(('triple' in spec && spec.triple && [spec.triple]) || []), ...flags, ...mode].join(' ');
  return { kind: spec.kind, passes: 'passes' in spec ? spec.passes : undefined, target: target || undefined };
}

/** In an order that no locale changes. */
export function writeBaseline(path: string, baseline: Baseline): void {
  const place = (entry: Entry): string => [entry.pass, entry.class, entry.id].join('\0');
  // Parsing puts the keys in the schema's order, however an entry was made.
  const { format, halfcheck, subject, groups, decided, ...others } = v.parse(baselineSchema, baseline);
  const sorted = groups.toSorted((a, b) => (place(a) < place(b) ? -1 : 1));
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, toJson({ format: 2, halfcheck, subject, ...others, groups: sorted, decided }));
}
