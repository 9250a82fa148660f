import { InputError } from '../../interp/base/errors.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { isDefined, judgedFunctions, type Module, type Program, programOf } from '../../interp/ir/module.ts';
import { unsupportedReason } from '../../interp/semantics/support.ts';
import type { JudgeOptions } from './options.ts';
import { judgeStages } from './pipeline.ts';
import type { CheckResult } from './verdict.ts';
import { unsupported } from './verdict.ts';

/** A function and what it is compared with, if there is such a function. */
export interface Counterparts {
  readonly before: Program;
  readonly after: Program | undefined;
  readonly wanted: string;
}

const fileOf = ({ source }: Module): string => source?.file ?? 'the module';

/** Same-named functions of two modules; in one module, each `@srcX` with its `@tgtX`. */
export function pairFunctions(before: Module, after: Module | undefined): Counterparts[] {
  const olds = after
    ? judgedFunctions(before)
    : [...before.functions.values()].filter((fn) => isDefined(fn) && fn.name.startsWith('src'));
  const pairs = olds.map((fn) => {
    const wanted = after ? fn.name : fn.name.replace('src', 'tgt');
    return { before: { module: before, fn }, after: programOf(after ?? before, wanted), wanted };
  });
  if (pairs.some((pair) => pair.after)) return pairs;
  throw new InputError(
    after
      ? `${fileOf(before)} and ${fileOf(after)} define no externally visible function of the same name`
      : `${fileOf(before)} has no pair of functions named @src and @tgt; give a second file to compare same-named functions`,
  );
}

export function comparePrograms({ before, after, wanted }: Counterparts, options: JudgeOptions): CheckResult {
  const reason = after ? unsupportedReason(before) : `there is no @${wanted} to compare it with`;
  if (!after || reason) return unsupported(reason ?? '');
  if (fingerprint(before) === fingerprint(after)) return { verdict: 'unchanged', inputs: 0 };
  return judgeStages(before, [{ pass: undefined, program: after }], undefined, options);
}
