import { InputError } from '../../interp/base/errors.ts';
import { inModuleOrder, judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { thorough } from '../../interp/refinement/effort.ts';
import { checkFunctions } from '../check/check.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import { judgeOptionsOf } from '../check/options.ts';
import { openSubject } from '../subjects/open.ts';
import type { Example } from './group.ts';
import { typedInput } from './group.ts';
import { crashSignature } from './signature.ts';

/** `unknown` means that the tool cannot take the program or the passes, that it crashes in another way, or that the result cannot be decided. */
export type VersionResult = 'wrong' | 'right' | 'unknown';

/** Whether another `opt` or `llc` fails on the example too: on its input, or on any that the search finds. */
export async function resultWithTool(example: Example, tool: string): Promise<VersionResult> {
  if (!('tool' in example.subject)) return 'unknown';
  const module = readModule(example.files['before.ll'], 'before.ll');
  const name = example.function ?? judgedFunctions(module)[0].name;
  const names = inModuleOrder(module, [name, ...(example.with ?? [])]);
  const input = typedInput(example);
  const options = {
    effort: thorough,
    link: judgeOptionsOf({ maxUlp: example.maxUlp, launch: example.launch }).link,
    detail: example.endToEnd && ('end-to-end' as const),
  };
  try {
    const subject = await openSubject({ ...example.subject, tool });
    const attempts = [
      ...(input ? [{ ...options, givenInputs: givenInputs.bind(undefined, [rowOfArgs(input)]) }] : []),
      options,
    ];
    let outcome: VersionResult = 'unknown';
    for (const attempt of attempts) {
      const result = (await checkFunctions(subject, module, names, attempt))[names.indexOf(name)];
      const { verdict } = result;
      // An old version may crash on a type or an intrinsic long before it gets to the fault.
      const isAlike = verdict !== 'crash' || crashSignature(result.reason) === crashSignature(example.reason ?? '');
      if (verdict === example.verdict && isAlike) return 'wrong';
      outcome = ['proved', 'passed', 'unchanged', 'compiled'].includes(verdict) ? 'right' : 'unknown';
    }
    return outcome;
  } catch (error) {
    if (error instanceof InputError) return 'unknown';
    throw error;
  }
}
