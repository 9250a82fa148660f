import type { Program } from '../../interp/ir/module.ts';
import { thorough } from '../../interp/refinement/effort.ts';
import { checkFunctions } from '../check/check.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { CheckResult } from '../check/verdict.ts';
import { openSubject } from '../subjects/open.ts';
import { unlessRefused } from '../system/errors.ts';
import { causeOf } from '../triage/cause.ts';
import { type Failure, failuresIn } from '../triage/failure.ts';
import { keyFailures } from '../triage/keyed-failures.ts';
import type { OpenedSubject } from '../triage/reduction.ts';
import { crashSignature } from '../triage/signature.ts';
import { type Entry, programIn } from './baseline.ts';

export interface RecheckOptions {
  readonly link: JudgeOptions['link'];
  /** The passes that changed something in this run. */
  readonly activePasses: readonly string[];
  readonly onWarning: (message: string) => void;
}

/** What an entry's program does now. */
export interface Recheck {
  /** `unknown` if the subject could not be judged on it. */
  readonly state: 'fails' | 'fixed' | 'unknown';
  /** The ids that the entry's fault has today. It costs a reduction. */
  readonly ids: () => Promise<string[]>;
}

/** The subject; then the passes that the program was reduced with, since earlier ones may hide its fault. */
async function* subjectsFor(
  entry: Entry,
  opened: OpenedSubject,
  { activePasses }: RecheckOptions,
): AsyncGenerator<OpenedSubject> {
  yield opened;
  const { passes, pass = '' } = entry;
  if (!('passes' in opened.spec) || passes === undefined || passes === opened.spec.passes) return;
  if (!activePasses.includes(pass)) return;
  const spec = { ...opened.spec, passes };
  const subject = await openSubject(spec).catch(unlessRefused);
  if (subject) yield { spec, subject };
}

/** The search; then the stored input, which the search may not find again. */
async function* resultsOn(
  { subject }: OpenedSubject,
  program: Program,
  input: string | undefined,
  link: JudgeOptions['link'],
): AsyncGenerator<CheckResult> {
  const check = async (more: Partial<JudgeOptions>): Promise<CheckResult> => {
    const options = { effort: thorough, link, ...more } as const;
    return (await checkFunctions(subject, program.module, [program.fn.name], options))[0];
  };
  const searched = await check({});
  yield searched;
  if (input === undefined || searched.verdict !== 'passed') return;
  const result = await check({ givenInputs: (first) => givenInputs([rowOfArgs(input)], first) }).catch(unlessRefused);
  if (result) yield result;
}

/** Another pass's failure, or another crash, on an entry's program is no part of that entry. */
function isOfEntry(entry: Entry, failure: Failure, { spec }: OpenedSubject): boolean {
  // A command is its own pass, and its line may be spelt in another way from one machine to the next.
  if (failure.pass !== entry.pass && !('command' in spec)) return false;
  if (failure.verdict === 'mismatch') return entry.class !== 'crash';
  return entry.class === 'crash' && crashSignature(failure.reason) === crashSignature(entry.reason ?? failure.reason);
}

export async function recheck(entry: Entry, whole: OpenedSubject, options: RecheckOptions): Promise<Recheck> {
  const { link, onWarning } = options;
  const program = programIn(entry);
  let state: Recheck['state'] = 'fixed';
  for await (const opened of subjectsFor(entry, whole, options)) {
    for await (const result of resultsOn(opened, program, entry.input, link)) {
      const failure = failuresIn(program, result).find((found) => isOfEntry(entry, found, opened));
      if (['unsupported', 'undecided', 'crash'].includes(result.verdict)) state = 'unknown';
      if (!failure) continue;
      const ids = async (): Promise<string[]> => {
        const settings = { link, ignore: [], isNew: () => true, onWarning };
        const keyed = await keyFailures(opened, program, [failure], settings);
        const keepsClass = failure.verdict === 'crash' || causeOf(failure.finding).class === entry.class;
        // A program that is now wrong in another way must not vouch for the new fault.
        return keyed.flatMap(({ example }) =>
          example && (keepsClass || example.class === entry.class) ? [example.id] : [],
        );
      };
      return { state: 'fails', ids };
    }
  }
  return { state, ids: async () => [] };
}
