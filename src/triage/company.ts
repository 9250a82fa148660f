import { alone } from '../../fuzz/reduce/candidates.ts';
import { withSymbols } from '../../fuzz/reduce/canonical.ts';
import { extract } from '../../interp/ir/extract.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { inModuleOrder, type Program, programOf, programsOf } from '../../interp/ir/module.ts';
import { checkFunctions } from '../check/check.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { Compiled, Subject } from '../subjects/common/subject.ts';
import { unlessRefused } from '../system/errors.ts';
import { type Failure, failuresIn } from './failure.ts';
import { type SameFailure, shrink } from './reducer.ts';

/** Makes the function smaller for as long as it fails with the other functions that it needs. Those stay as they are. */
export async function shrinkInCompany(
  subject: Subject,
  start: Failure,
  options: JudgeOptions,
  isSame: SameFailure,
  onStep?: (failure: Failure) => void,
): Promise<Failure> {
  const { company = [], program } = start;
  const { name } = program.fn;
  const names = inModuleOrder(program.module, [name, ...company]);
  const whole = { ...start, program: programOf(extract(program.module, names), name) as Program };
  const at = names.indexOf(name);
  const [before, after] = [names.slice(0, at), names.slice(at + 1)].map((some) => extract(program.module, some));
  // A caller of the function would change with it.
  if (before.functions.has(name) || after.functions.has(name)) return whole;

  const joined = (candidate: Program): Program => {
    const named = withSymbols(alone(candidate), (kind, index, old) =>
      kind === 'function' && index === 0 ? name : old,
    );
    return programOf(mergeModules([before, named.module, after]), name) as Program;
  };
  const accompanied: Subject = {
    ...subject,
    sharesRuns: false,
    compile: async (module, wanted, request) => {
      const all: Compiled[] = [];
      for (const candidate of programsOf(module, wanted))
        all.push((await subject.compile(joined(candidate).module, names, request))[at]);
      return all;
    },
  };
  const smallest = await shrink(accompanied, { ...start, program: alone(program) }, options, isSame, onStep);
  const repeat = async (): Promise<Failure[]> => {
    const reduced = joined(smallest.program);
    return failuresIn(reduced, (await checkFunctions(subject, reduced.module, names, options))[at]);
  };
  return (await repeat().catch(unlessRefused))?.find((failure) => isSame(failure, false)) ?? whole;
}
