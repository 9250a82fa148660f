import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { judgedFunctions, type Program } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import { checkFunctions } from '../check/check.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import { type JudgeOptions, judgeOptionsOf } from '../check/options.ts';
import { type CheckResult, findingsOf } from '../check/verdict.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { unlessRefused } from '../system/errors.ts';
import { packagePath } from '../system/version.ts';
import { type BugTraits, traitsOfFailure } from './bug-traits.ts';
import { causeOf } from './cause.ts';
import { type Evidence, evidenceOf } from './evidence.ts';
import { type Failure, failuresIn } from './failure.ts';
import type { OpenedSubject } from './reduction.ts';

/** A bug of LLVM's that ships with halfcheck. `scripts/known-bugs.js` makes these from `reports/`. */
interface KnownBug extends BugTraits {
  readonly name: string;
  readonly upstream?: string;
  readonly tool: 'opt' | 'llc';
  /** For a back end: `llc x86_64`. */
  readonly pass: string;
  readonly flags: readonly string[];
  /** For machine code: a program, an input, and the wrong value that the bug gives there. */
  readonly witness?: { readonly program: string; readonly input: string; readonly actual: Evidence['actual'] };
}

/** What a result or finding says of the known bug that it is. */
export interface Recognised {
  /** The name of its folder in `reports/`. */
  readonly knownBug?: string;
  /** Its report, such as `llvm-project#202489`. */
  readonly upstream?: string;
}

let shipped: readonly KnownBug[] | undefined;

/** Only LLVM's own tools have LLVM's bugs, whatever a plugin or a command calls its passes. */
function bugsOf(spec: SubjectSpec, pass: string | undefined): KnownBug[] {
  if (spec.kind !== 'opt' && spec.kind !== 'llc') return [];
  shipped ??= JSON.parse(readFileSync(packagePath('data/known-bugs.json'), 'utf8')).bugs as KnownBug[];
  return shipped.filter(
    (bug) => bug.tool === spec.kind && bug.pass === pass && bug.flags.every((flag) => spec.flags.includes(flag)),
  );
}

function matches(spec: SubjectSpec, failures: readonly Failure[]): KnownBug[] {
  const bugs = bugsOf(spec, failures[0].pass);
  const seen = bugs.length > 0 ? failures.flatMap(traitsOfFailure) : [];
  const fits = (bug: KnownBug, { rewrite, needs }: BugTraits): boolean =>
    rewrite === bug.rewrite && bug.needs.every((need) => needs.includes(need));
  return bugs.filter((bug) => seen.some((traits) => fits(bug, traits)));
}

/** Machine code shows no rewrite, and an operation can be wrong in many ways. Only a replayed cause tells which. */
const needsWitness = (failure: Failure): boolean =>
  failure.verdict === 'mismatch' && !failure.finding.after && causeOf(failure.finding).sites.length === 0;

/** Whether the subject gives just the wrong value that the bug is known by. */
async function hasBug({ subject }: OpenedSubject, { witness }: KnownBug): Promise<boolean> {
  if (!witness) return false;
  const module = { ...readModule(witness.program), source: undefined };
  const options: JudgeOptions = {
    ...judgeOptionsOf({}),
    effort: reducing,
    givenInputs: (program) => givenInputs([rowOfArgs(witness.input)], program),
  };
  const results = await checkFunctions(subject, module, [judgedFunctions(module)[0].name], options).catch(
    unlessRefused,
  );
  return (results ?? [])
    .flatMap(findingsOf)
    .some((found) => isDeepStrictEqual(evidenceOf(found).actual, witness.actual));
}

const recognisedAs = (bug: KnownBug | undefined): Recognised =>
  bug ? { knownBug: bug.name, ...(bug.upstream && { upstream: bug.upstream }) } : {};

/** The known bug that a function's first failure is, as far as that can be told without running the subject. */
export function recognise(spec: SubjectSpec, program: Program, result: CheckResult): Recognised {
  const [failure] = failuresIn(program, result);
  return recognisedAs(failure && matches(spec, [failure]).find(() => !needsWitness(failure)));
}

/** The same for a reduced failure, which is given in each of its forms. */
export async function recogniseReduced(opened: OpenedSubject, forms: readonly Failure[]): Promise<Recognised> {
  for (const bug of matches(opened.spec, forms))
    if (!needsWitness(forms[0]) || (await hasBug(opened, bug))) return recognisedAs(bug);
  return {};
}
