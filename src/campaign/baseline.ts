import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import * as v from 'valibot';
import { InputError, SourceError } from '../../interp/base/errors.ts';
import { judgedFunctions, type Program } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { plainName } from '../campaign/schemas.ts';
import { readStored, toJson, writeAtomically } from '../system/stored.ts';
import { classes } from '../triage/cause.ts';
import type { Example } from '../triage/group.ts';
import { typedInput } from '../triage/group.ts';

// Format 1 of a baseline. Keys that we do not know are kept, so a team can add its own.

const maybeText = v.optional(v.string());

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
  /** The failing input, as `--args` takes it. */
  input: maybeText,
  program: v.array(v.string()),
});

const baselineSchema = v.looseObject({ groups: v.array(entrySchema) });

export type Entry = v.InferOutput<typeof entrySchema>;
export type Baseline = v.InferOutput<typeof baselineSchema>;

export function programIn({ id, program }: Entry): Program {
  const module = readModule(program.join('\n'), id);
  const [fn] = judgedFunctions(module);
  if (!fn) throw new InputError('it defines no function');
  // A tool that cannot read it gives a verdict, and does not end the run.
  return { fn, module: { ...module, source: undefined } };
}

export function readBaseline(path: string): Baseline {
  const baseline = readStored(path, 'baseline', baselineSchema);
  for (const entry of baseline.groups) {
    try {
      programIn(entry);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const problem = error instanceof SourceError ? error.problem : error.message;
      throw new InputError(`${path} is damaged: in the program of group ${entry.id}: ${problem}`);
    }
  }
  return baseline;
}

export function entryOf(example: Example): Entry {
  const { id, pass, operation, verdict, reason, subject, files } = example;
  return {
    id,
    pass,
    class: example.class ?? 'crash',
    operation,
    reason: verdict === 'crash' ? reason : undefined,
    note: '',
    passes: 'passes' in subject ? subject.passes : undefined,
    input: typedInput(example),
    program: files['before.ll'].trimEnd().split('\n'),
  };
}

/** In an order that no locale changes. */
export function writeBaseline(path: string, baseline: Baseline): void {
  const place = (entry: Entry): string => [entry.pass, entry.class, entry.id].join('\0');
  const groups = baseline.groups.toSorted((a, b) => (place(a) < place(b) ? -1 : 1));
  const { format, groups: _, ...others } = baseline;
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, toJson({ format: 1, ...others, groups }));
}
