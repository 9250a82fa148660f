import { alone } from '../../fuzz/reduce/candidates.ts';
import { withSymbols } from '../../fuzz/reduce/canonical.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import type { Program } from '../../interp/ir/module.ts';
import { lacking, needsOf } from '../../interp/ir/needs.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { quick, thorough } from '../../interp/refinement/effort.ts';
import { checkTogether } from '../check/check.ts';
import type { JudgeOptions } from '../check/options.ts';
import { unlessRefused } from '../system/errors.ts';
import { splitOnFailure } from '../system/split-batch.ts';
import { carriedFrom } from './carried-input.ts';
import { causeOf } from './cause.ts';
import { changesIn, distinct, partingOf } from './edits.ts';
import { type Failure, failuresIn, failuresOf } from './failure.ts';
import type { OpenedSubject } from './reduction.ts';
import { crashSignature, operationsIn } from './signature.ts';
import { typeVariants } from './variants.ts';

// A group's example is reduced to the plainest types that fail, so its id says little of types. Its forms do.

/** A longer program that fails as a whole does not tell which of its operations is at fault. */
const mostOperations = 3;

function siteOf(failure: Failure): Instruction | undefined {
  if (failure.verdict === 'mismatch') {
    const { finding } = failure;
    const { site, edits } = partingOf(finding);
    const found = edits.length > 0 ? site : (causeOf(finding).sites[0] ?? site);
    if (found || finding.after) return found;
  }
  const all = operationsIn(failure.program);
  return all.length <= mostOperations ? all.at(-1) : undefined;
}

/** The operation at which a failure starts, with its types: `fadd <4 x bfloat>`, `sitofp iN to half`. */
export function formOf(failure: Failure): string | undefined {
  const site = siteOf(failure);
  if (!site) return undefined;
  const { op, type, operands } = site;
  const data = op === 'select' ? [] : operands.map((operand) => operand.type);
  const from = data.find(({ kind }) => kind === 'vector') ?? data[0] ?? type;
  const types = type.kind === 'void' || traitsOf(op).predicates ? [from] : [from, type];
  return `${op} ${[...new Set(types.map(({ text }) => text.replace(/\bi\d+\b/g, 'iN')))].join(' to ')}`;
}

/** What a failure has in common with the same rewrite on other types. */
const kindOf = (failure: Failure): string =>
  JSON.stringify([
    failure.pass,
    failure.verdict === 'crash' ? crashSignature(failure.reason) : changesIn(partingOf(failure.finding).edits),
  ]);

/** The forms at which a reduced program, and its variants on other formats and vector lengths, fail in its way. */
export async function formsShown(
  { subject }: OpenedSubject,
  program: Program,
  link: JudgeOptions['link'],
): Promise<string[]> {
  const own = await failuresOf(subject, program, { effort: thorough, link });
  if (own.length === 0) return [];
  const [first] = own;
  const suggest = first.verdict === 'mismatch' ? carriedFrom(first.finding).suggest : undefined;
  // More inputs than a campaign tries, so that what it can find is found here.
  const effort = { ...quick, inputs: 4 * quick.inputs, suggest };
  const variants = typeVariants(alone(program))
    .filter((variant) => !lacking(needsOf(variant), subject.accepts))
    .map((variant, at) => withSymbols(variant, (kind, index) => `${kind[0]}${at}.${index}`));
  const failures = await splitOnFailure<Program, Failure[]>(variants, async (some) => {
    const module = mergeModules(some.map((variant) => variant.module));
    const names = some.map(({ fn }) => fn.name);
    const results = await checkTogether(subject, module, names, { effort, link }).catch(unlessRefused);
    if (results) return results.map((result, at) => failuresIn(some[at], result));
    return some.length === 1 ? [[]] : { culprit: -1, timedOut: false };
  });
  const kinds = new Set(own.map(kindOf));
  const alike = failures.flat().filter((failure) => kinds.has(kindOf(failure)));
  return distinct([...own, ...alike].flatMap((failure) => formOf(failure) ?? []));
}

const operationOf = (form: string): string => form.split(' ')[0];

/** The seen forms that have a recorded operation on other types. Any other operation only shows the fault. */
export function formsBeyond(seen: readonly string[], recorded: readonly string[]): string[] {
  const known = new Set(recorded.map(operationOf));
  // No variant has a format wider than double, and older baselines name none, so double stands for those too.
  const isRecorded = (form: string): boolean =>
    recorded.includes(form) || recorded.includes(form.replace(/\b(?:fp128|x86_fp80)\b/g, 'double'));
  return seen.filter((form) => known.has(operationOf(form)) && !isRecorded(form));
}
