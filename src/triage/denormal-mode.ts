import { hasDenormalModes, isDenormalAttribute } from '../../interp/ir/float-environment.ts';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import type { Finding } from '../check/finding.ts';
import { judgeOf, otherFindings } from './witnesses.ts';

function withoutModes(program: Program): Program {
  const functions = reachedBy(program).functions.map((fn) => ({
    ...fn,
    attributes: fn.attributes.filter((attribute) => !isDenormalAttribute(attribute)),
  }));
  return { module: withFunctions(program.module, functions), fn: functions[0] };
}

/** Whether the two programs would agree on every input that is known to fail, if neither had a denormal mode. */
export function needsDenormalMode(finding: Finding): boolean {
  const { before, after } = finding;
  if (!after || !hasDenormalModes(before.fn)) return false;
  const judge = judgeOf({ ...finding, before: withoutModes(before) }, withoutModes(after));
  return [finding, ...otherFindings(finding)].every(({ input }) => judge(input).kind === 'agree');
}
