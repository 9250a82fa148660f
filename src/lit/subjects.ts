import { InputError } from '../../interp/base/errors.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { openSubject, type SubjectSpec } from '../subjects/open.ts';
import { SetupError } from '../system/errors.ts';
import type { LlcSpec } from './llc-line.ts';
import type { OptSpec } from './opt-line.ts';
import { type Obstacle, Unusable } from './unusable.ts';

export type LitSpec = OptSpec | LlcSpec;

/** The same for a tool that is rebuilt or upgraded, and for a plugin that has moved. */
export function nameOfSubject(spec: LitSpec): string {
  const flags = spec.flags.filter((flag) => !/^--?load(?:-pass-plugin)?(?:=|$)|\//.test(flag));
  const mode = spec.kind === 'llc' && spec.compileOnly ? ['--compile-only'] : [];
  return [
    spec.kind,
    spec.kind === 'opt' ? `-passes=${spec.passes}` : `-mtriple=${spec.triple}`,
    ...flags,
    ...mode,
  ].join(' ');
}

const lacks =
  /unknown .*(?:pass|alias analysis)|invalid .*pass parameter|Unknown command line argument|is not a recognized|ignoring target-abi|unable to get target|No available targets|invalid target/i;
const cannotRunHere =
  /an instruction that this processor may lack|(?:that|which) qemu-\S+ lacks|different floating-point ABI|cannot be linked: .*incompatible/;

/** Any other complaint may be the compiler's own fault, as when it miscompiles the smoke test. */
export const obstacleIn = (complaint: string): Obstacle =>
  cannotRunHere.test(complaint) ? 'unrunnable' : lacks.test(complaint) ? 'refused' : 'failed';

/** Opens each subject once, however many lines name it. */
export class LitSubjects {
  private readonly opened = new Map<string, Promise<Subject>>();
  private readonly onWarning: (message: string) => void;

  constructor(onWarning: (message: string) => void) {
    this.onWarning = onWarning;
  }

  open(spec: LitSpec): Promise<Subject> {
    const name = nameOfSubject(spec);
    const subject = this.opened.get(name) ?? this.attempt(spec);
    this.opened.set(name, subject);
    return subject;
  }

  private async attempt(spec: SubjectSpec): Promise<Subject> {
    try {
      return await openSubject(spec, this.onWarning);
    } catch (error) {
      if (!(error instanceof InputError || error instanceof SetupError)) throw error;
      // The advice that follows is for flags that the user gave.
      throw new Unusable(error.message.replace(/\. Its code must follow.*/, ''), obstacleIn(error.message));
    }
  }
}
