import { sizeOf } from '../../fuzz/reduce/size.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import type { GivenLaunch, Program } from '../../interp/ir/module.ts';
import { spell } from '../../interp/reference/shown-values.ts';
import { roundingOwner } from '../../interp/signature/rounding-slot.ts';
import type { Method } from '../repro/repro.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { causeOf } from './cause.ts';
import { nameOf } from './edits.ts';
import { type Evidence, evidenceOf } from './evidence.ts';
import { filesOf } from './example-files.ts';
import { type Explanation, explain } from './explanation.ts';
import type { Failure } from './failure.ts';
import { identityOf } from './identity.ts';
import { type Recognised, recogniseReduced } from './known-bugs.ts';
import type { Reduction } from './reduction.ts';
import {
  crashKey,
  describeOperation,
  namingCause,
  operationsIn,
  rewriteKey,
  shortHash,
  suspectsIn,
} from './signature.ts';
import type { SourcePlace } from './source-place.ts';
import type { Survey } from './survey.ts';
import { x87FaultOf } from './x87.ts';

/** A reduced program that shows a fault. All of it is plain data, so that it can cross threads and be stored. */
export interface Example extends Partial<Evidence>, Recognised {
  /** The same for every example of one fault. */
  readonly id: string;
  /** The id that release 0.3 gave it, if that is another. */
  readonly formerId?: string;
  readonly verdict: Failure['verdict'];
  /** The operations that the fault is in. */
  readonly operation?: string;
  readonly instructions: number;
  /** If it takes several functions of `before.ll` to show it: the one that fails, and the others. */
  readonly function?: string;
  readonly with?: readonly string[];
  /** Where the program that it was reduced from has the fault. */
  readonly source?: SourcePlace;
  /** Set if only `--end-to-end` shows it. */
  readonly endToEnd?: true;
  /** The `--max-ulp` that it was found with. */
  readonly maxUlp?: number;
  /** The `--block` and `--grid` that it was found with. */
  readonly launch?: GivenLaunch;
  /** The subject, cut down to the passes that are needed. */
  readonly subject: SubjectSpec;
  /** The tool's own command line for `before.ll`. */
  readonly command?: string;
  readonly caveat?: string;
  /** For a back end: the pass or option that first makes it wrong, and what else was tried. */
  readonly stage?: string;
  readonly trials?: readonly string[];
  /** How `repro.sh` tells whether the bug is there. */
  readonly repro?: Method;
  /** For a crash: LLVM's "Running pass" line and the top frames. */
  readonly stack?: readonly string[];
  readonly explanation?: Explanation;
  /** Of two examples, the one that is smaller by these measures is kept. */
  readonly size: readonly number[];
  /** The text of each file in the finding's folder. */
  readonly files: Readonly<Record<string, string>>;
}

export { programText } from './example-files.ts';

const keys = new WeakMap<Failure, string>();

/** Failures with the same key have the same cause, so only the first needs reducing. */
export function keyOf(failure: Failure): string {
  if (failure.verdict === 'crash') return shortHash([failure.pass, ...crashKey(failure.reason, failure.program)]);
  const { finding } = failure;
  const x87 = x87FaultOf(finding);
  if (x87) return shortHash([failure.pass, x87]);
  const key = keys.get(failure) ?? rewriteKey(finding, finding.after ? namingCause(finding) : causeOf(finding));
  keys.set(failure, key);
  return key;
}

/** A call and a load convert nothing, so they are not `call half to void` and `load ptr to half`. */
function forTitle(instruction: Instruction): string {
  if (instruction.op === 'load') return `load ${instruction.type.text}`;
  return instruction.op === 'call' ? nameOf(instruction) : describeOperation(instruction);
}

export async function exampleOf(reduction: Reduction, original: Program, survey?: Survey): Promise<Example> {
  const { spec, subject, failure } = reduction;
  const { verdict, pass, program, company } = failure;
  const size = sizeOf(program);
  const { id, formerId, described } = await identityOf(subject, failure);
  const common = {
    verdict,
    pass,
    // The return is not counted.
    instructions: size[0] - 1,
    ...(company && { function: program.fn.name, with: company }),
    ...(failure.verdict === 'mismatch' && failure.finding.endToEnd && { endToEnd: true as const }),
    ...(await recogniseReduced(reduction, [failure, described])),
    ...(formerId && { formerId }),
    subject: spec,
    command: subject.commandFor?.('before.ll'),
    caveat: failure.verdict === 'crash' ? undefined : subject.caveat,
    size,
    ...(await filesOf(reduction, original)),
  };
  if (failure.verdict === 'crash') {
    const { reason } = failure;
    return { id, ...common, reason };
  }
  const { finding } = failure;
  const cause = causeOf(finding);
  // A back end's finding has the stubs linked in, whose instructions are not the user's.
  const suspects = cause.sites.length > 0 ? cause.sites : finding.after ? suspectsIn(finding) : operationsIn(program);
  return {
    id,
    ...evidenceOf(finding, cause),
    maxUlp: cause.class === 'accuracy' ? finding.before.module.maxUlp : undefined,
    launch: finding.before.module.launch,
    operation: [...new Set(suspects.map(forTitle))].slice(0, 4).join(', ') || undefined,
    ...common,
    caveat: x87FaultOf(finding) ?? common.caveat,
    explanation: explain(finding, cause, survey),
  };
}

/** A wrong number comes before a crash, a poison flag, a zero's sign and NaN bits. What is not observed is last. */
const mildClasses = ['crash', 'poison', 'signed-zero', 'nan-bits', 'exception'];

export function worstFirst(
  a: Pick<Example, 'id' | 'class' | 'verdict' | 'observed'> & { readonly count: number },
  b: typeof a,
): number {
  const mildness = (group: typeof a): number =>
    group.observed === false ? mildClasses.length : mildClasses.indexOf(group.class ?? group.verdict);
  return mildness(a) - mildness(b) || b.count - a.count || a.id.localeCompare(b.id);
}

/** The failing input as `--args` takes it; undefined if it has parts that cannot be typed in. */
export function typedInput({
  args,
  surroundings,
  files,
  with: company,
}: Pick<Example, 'args' | 'surroundings' | 'files' | 'with'>): string | undefined {
  // The other functions take other arguments.
  if (company) return undefined;
  const hasBuffers = /^define .*\(.*(?:\bptr\b|\*).*\)/m.test(files['before.ll']);
  const { [roundingOwner]: mode, ...others } = surroundings ?? {};
  const values = [...(args ?? []), ...(mode ? [mode] : [])];
  const isTypable = values.length > 0 && Object.keys(others).length === 0 && !hasBuffers;
  return isTypable ? values.map((value) => spell(value)).join(', ') : undefined;
}
