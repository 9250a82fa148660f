import { InputError } from '../../interp/base/errors.ts';
import { remembering, rememberingLocally } from '../../interp/base/remembering.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { isDefined, judgedFunctions, type Module, type Program, programOf } from '../../interp/ir/module.ts';
import { unsupportedAsWritten } from '../../interp/semantics/support.ts';
import { withTargetBodies } from '../../interp/target-calls/link.ts';
import { absenceOf, isUsedIn } from '../subjects/common/absence.ts';
import { unusedVariables, variableChange } from '../subjects/common/exported-variables.ts';
import { interfaceChange, withChangeBlamed } from './interface.ts';
import type { JudgeOptions } from './options.ts';
import { judgeStages } from './pipeline.ts';
import type { CheckResult } from './verdict.ts';
import { blamed, exempted, unsupported } from './verdict.ts';

/** A function and what it is compared with. */
export interface Counterparts {
  readonly before: Program;
  /** Or the verdict, if there is none. */
  readonly after: Program | CheckResult;
  readonly wanted: string;
}

const fileOf = ({ source }: Module): string => source?.file ?? 'the module';

function withoutCounterpart({ module, fn }: Program, after: Module | undefined, wanted: string): CheckResult {
  const reason = `there is no @${wanted} to compare it with`;
  // In a lone file, a helper's name may begin with `src` too.
  if (!after) return isUsedIn(module, fn.name) ? exempted(reason) : blamed(reason);
  const absence = absenceOf(fn, isUsedIn(after, wanted));
  return absence.kind === 'dropped' ? exempted(absence.reason) : blamed(reason);
}

/** Same-named functions of two modules; in one module, each `@srcX` with its `@tgtX`. */
export function pairFunctions(before: Module, after: Module | undefined): Counterparts[] {
  const olds = after
    ? judgedFunctions(before)
    : [...before.functions.values()].filter((fn) => isDefined(fn) && fn.name.startsWith('src'));
  const pairs = olds.map((fn) => {
    const wanted = after ? fn.name : fn.name.replace('src', 'tgt');
    const old = { module: before, fn };
    return { before: old, after: programOf(after ?? before, wanted) ?? withoutCounterpart(old, after, wanted), wanted };
  });
  if (pairs.some((pair) => 'fn' in pair.after)) return pairs;
  throw new InputError(
    after
      ? `${fileOf(before)} and ${fileOf(after)} define no externally visible function of the same name`
      : `${fileOf(before)} has no pair of functions named @src and @tgt; give a second file to compare same-named functions`,
  );
}

function compareBehaviours(before: Program, after: Program, options: JudgeOptions): CheckResult {
  const reason = unsupportedAsWritten(withTargetBodies(before));
  if (reason) return unsupported(reason);
  if (fingerprint(before) === fingerprint(after)) return { verdict: 'unchanged', inputs: 0 };
  return judgeStages(before, [{ pass: undefined, program: after }], undefined, options);
}

/** A second file is often cut down to the functions that matter. */
const may = { sawConstructors: true, isPartial: true } as const;
const unusedChange = remembering((before: Module) =>
  rememberingLocally((after: Module) => ({ change: variableChange(unusedVariables(before), before, after, may) })),
);

export function comparePrograms({ before, after }: Counterparts, options: JudgeOptions): CheckResult {
  if ('verdict' in after) return after;
  const change = interfaceChange(before, after, may) ?? unusedChange(before.module)(after.module).change;
  return withChangeBlamed(compareBehaviours(before, after, options), change);
}
