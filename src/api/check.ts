import { availableParallelism } from 'node:os';
import type { Module } from '../../interp/ir/module.ts';
import { spellName } from '../../interp/ir/names.ts';
import { judgingOf } from '../campaign/judging.ts';
import { checkFiles } from '../campaign/sharing/shared-check.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import { subjectSpec } from '../subjects/choice.ts';
import type { Detail, SubjectIdentity } from '../subjects/common/subject.ts';
import { caveatOf, openSubject } from '../subjects/open.ts';
import { plural } from '../system/words.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import type { Example } from '../triage/group.ts';
import { reduceModule } from '../triage/reduce-program.ts';
import { allInstructions } from '../triage/signature.ts';
import type { CheckSettings, Listener } from './options.ts';
import { functionsToCheck, insistOnFunction, sourceNamer } from './user-files.ts';

/** Runs every function before and after every pass of a subject, or on a back end. */
export async function* checkModules(
  modules: readonly Module[],
  choice: SubjectOptions,
  { jobs = availableParallelism(), ...settings }: CheckSettings & { readonly detail?: Detail; readonly jobs?: number },
  listener: Listener,
): AsyncGenerator<FunctionResult> {
  const subject = subjectSpec(choice);
  const files = functionsToCheck(modules, settings.functions, listener);
  const all = plural(
    files.reduce((sum, { names }) => sum + names.length, 0),
    'function',
  );
  const onProgress = (done: number, [next, ...more]: readonly string[] = []): void => {
    const doing =
      next === undefined ? '' : `; checking @${spellName(next)}${more.length > 0 ? ` and ${more.length} more` : ''}`;
    listener.onProgress?.(`${done.toLocaleString('en-US')} of ${all} done${doing}`);
  };
  const named = sourceNamer(modules);
  for await (const result of checkFiles(files, { subject, settings, jobs, onWarning: listener.onWarning, onProgress }))
    yield named({ ...result, ...caveatOf(subject) });
}

/** Cuts the worst failure of a module down. It throws an `InputError` if nothing fails. */
export async function reduceWorst(
  module: Module,
  choice: SubjectOptions,
  settings: CheckSettings,
  listener: Listener,
): Promise<{ reduced: Reduced; example: Example; subject: SubjectIdentity }> {
  const spec = subjectSpec(choice);
  const [{ names }] = functionsToCheck([module], settings.functions, listener);
  const subject = await openSubject(spec, listener.onWarning);
  const example = await reduceModule({ spec, subject }, module, names, {
    ...judgingOf(settings),
    onStep: ({ program }) => listener.onProgress?.(`down to ${plural(allInstructions(program).length, 'instruction')}`),
  });
  const { files, size, ...rest } = example;
  return { reduced: { ...rest, ir: files['before.ll'] }, example, subject };
}

export interface Reduced extends Omit<Example, 'files' | 'size'> {
  readonly ir: string;
}

/** The text of a module after a subject's passes. */
export async function applyTo(module: Module, choice: SubjectOptions, { onWarning }: Listener): Promise<string> {
  return (await openSubject(subjectSpec(choice), onWarning)).apply(insistOnFunction(module));
}
