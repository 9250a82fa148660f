import { InputError } from '../../interp/base/errors.ts';
import type { Module } from '../../interp/ir/module.ts';
import { checkFunctions, functionsAtOnce } from '../check/check.ts';
import { blamed } from '../check/verdict.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import { subjectSpec } from '../subjects/choice.ts';
import type { Detail } from '../subjects/common/subject.ts';
import { openSubject } from '../subjects/open.ts';
import { chunks } from '../system/split-batch.ts';
import { plural } from '../system/words.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import { functionResultOf } from '../triage/evidence.ts';
import type { Example } from '../triage/group.ts';
import { reduceModule } from '../triage/reduce-program.ts';
import { allInstructions } from '../triage/signature.ts';
import type { CheckSettings, Listener } from './options.ts';
import { judgingOf } from './options.ts';
import { functionsToCheck, insistOnFunction } from './user-files.ts';

/** Runs every function before and after every pass of a subject, or on a back end. */
export async function* checkModules(
  modules: readonly Module[],
  choice: SubjectOptions,
  settings: CheckSettings & { readonly detail?: Detail },
  listener: Listener,
): AsyncGenerator<FunctionResult> {
  const spec = subjectSpec(choice);
  const files = functionsToCheck(modules, settings.functions, listener);
  const options = { ...judgingOf(settings), detail: settings.detail };
  const subject = await openSubject(spec, listener.onWarning);
  for (const { file, module, names } of files) {
    for (const some of chunks(names, functionsAtOnce)) {
      const results = await checkFunctions(subject, module, some, options).catch((error) => {
        // One file that the tool cannot read should not keep the others from being checked.
        if (!(error instanceof InputError) || files.length === 1 || options.givenInputs) throw error;
        listener.onWarning(error.message);
        return some.map(() => blamed(error.message));
      });
      yield* some.map((name, index) => functionResultOf(file, name, results[index]));
    }
  }
}

/** Cuts the worst failure of a module down. It throws an `InputError` if nothing fails. */
export async function reduceWorst(
  module: Module,
  choice: SubjectOptions,
  settings: CheckSettings,
  listener: Listener,
): Promise<Reduced> {
  const spec = subjectSpec(choice);
  const [{ names }] = functionsToCheck([module], settings.functions, listener);
  const opened = { spec, subject: await openSubject(spec, listener.onWarning) };
  const { files, size, ...example } = await reduceModule(opened, module, names, {
    ...judgingOf(settings),
    onStep: ({ program }) => listener.onProgress?.(`down to ${plural(allInstructions(program).length, 'instruction')}`),
  });
  return { ...example, ir: files['before.ll'] };
}

export interface Reduced extends Omit<Example, 'files' | 'size'> {
  readonly ir: string;
}

/** The text of a module after a subject's passes. */
export async function applyTo(module: Module, choice: SubjectOptions, { onWarning }: Listener): Promise<string> {
  return (await openSubject(subjectSpec(choice), onWarning)).apply(insistOnFunction(module));
}
