import { candidates } from '../../fuzz/reduce/candidates.ts';
import type { Program } from '../../interp/ir/module.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import { endlessReason } from '../../interp/refinement/refinement-test.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { CheckResult } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { type Failure, failuresOf } from './failure.ts';
import { windowsIn } from './windows.ts';

const candidatesTried = 48;

export const isMadeEndless = (result: CheckResult): boolean =>
  result.verdict === 'undecided' && result.blamesSubject === true && result.reason === endlessReason;

/**
 * A wrong counter or exit test gives no result to compare. A smaller program, such as the step alone or one trip of the loop, mostly
 * shows the same fault as a mismatch, which can be reduced, grouped and kept in a baseline.
 */
export async function failuresBehindLoop(subject: Subject, program: Program, given: JudgeOptions): Promise<Failure[]> {
  const options = { ...given, effort: reducing, givenInputs: undefined };
  for (const parts of [windowsIn(program), candidates(program)]) {
    let left = candidatesTried;
    for (const part of parts) {
      if (left-- === 0) break;
      const failures = await failuresOf(subject, part.program, options);
      if (failures[0]?.verdict === 'mismatch') return failures;
    }
  }
  return [];
}
