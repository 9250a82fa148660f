import { createHash } from 'node:crypto';
import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { isOperationName, operations, traitsOf } from '../../interp/ir/operations.ts';
import { spellTyped } from '../../interp/ir/print-value.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { bfloatType, elementOf, formatOf, halfType, partsOf, type Type } from '../../interp/ir/types.ts';
import { constantLanes } from '../../interp/ir/values.ts';
import { vectorIntrinsicOf } from '../../interp/ir/vector-intrinsics.ts';
import { symptomOf } from '../../interp/refinement/symptom.ts';
import { targetOperationOf } from '../../interp/target-calls/origins.ts';
import type { Finding } from '../check/finding.ts';
import { type Cause, causeOf, type MismatchClass } from './cause.ts';
import { newConstants } from './constants.ts';
import { changesIn, distinct, type Edit, editsOf, nameOf, opcodeOf, partingOf, reversalsIn } from './edits.ts';

export const shortHash = (parts: readonly unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 10);

export const allInstructions = (program: Program): Instruction[] =>
  reachedBy(program).functions.flatMap(instructionsOf);

/** Instructions that only carry a value to where it can be seen. */
export const onlyCarries = (op: Instruction['op']): boolean =>
  traitsOf(op).picksLanes ??
  !(isOperationName(op) || op === 'load' || op === 'store' || op === 'call' || op === 'switch');
export const isCast = (instruction: Instruction): boolean =>
  isOperation(instruction) && operations[instruction.op].syntax === 'cast';
const withFlags = (instruction: Instruction): string =>
  [nameOf(instruction), ...instruction.flags.toSorted()].join(' ');
const withPredicate = (instruction: Instruction): string =>
  [opcodeOf(instruction), ...instruction.flags.toSorted()].join(' ');

/** `fma half`, `fptrunc double to half`. The width of an integer is left out. */
export function describeOperation(instruction: Instruction): string {
  const own = targetOperationOf(instruction);
  if (own) return own;
  const { op, type, operands } = instruction;
  const name = (part: Type): string => (elementOf(part).kind === 'int' ? 'integer' : elementOf(part).text);
  const intrinsic = vectorIntrinsicOf(instruction);
  if (intrinsic)
    return `${intrinsic.stem} ${name(type.kind === 'void' ? operands[0].type : (partsOf(type)[0] ?? type))}`;
  const [from, to] = [operands.at(op === 'select' ? 1 : 0)?.type ?? type, type].map(name);
  const { predicates, result } = traitsOf(op);
  const namesOperand = op === 'store' || predicates || (traitsOf(op).neverRounds && result?.length === 2);
  return from === to || namesOperand ? `${op} ${from}` : `${op} ${from} to ${to}`;
}

/** Those of `instructions` that have no like among `others`. */
function without(instructions: readonly Instruction[], others: readonly Instruction[]): Instruction[] {
  const key = (instruction: Instruction): string =>
    `${withFlags(instruction)} ${describeOperation(instruction)} ${isOperation(instruction) && instruction.predicate}`;
  const left = new Map<string, number>();
  for (const other of others.map(key)) left.set(other, (left.get(other) ?? 0) + 1);
  return instructions.filter((instruction) => {
    const own = key(instruction);
    const count = left.get(own) ?? 0;
    left.set(own, count - 1);
    return count <= 0 && !onlyCarries(instruction.op);
  });
}

/** A program's instructions but for those that only carry values. */
export const operationsIn = (program: Program): Instruction[] =>
  allInstructions(program).filter(({ op }) => !onlyCarries(op));

/** The instructions that the subject took away and those that it put in. For machine code, it took all away. */
export function rewriteOf({ before, after, unlinked }: Finding): {
  readonly removed: Instruction[];
  readonly added: Instruction[];
} {
  const [old, made] = [unlinked?.before ?? before, unlinked?.after ?? after].map((program) =>
    program ? allInstructions(program) : [],
  );
  return { removed: without(old, made), added: without(made, old) };
}

/** The instructions to name in a finding's title. */
export function suspectsIn(finding: Finding): Instruction[] {
  const { removed } = rewriteOf(finding);
  return removed.length > 0 ? removed : without(allInstructions(finding.before), []);
}

/** One fold mostly serves all five. */
export const asFamily = (word: string): string => word.replace(/^f(?:add|sub|mul|div|rem)\b/, 'arithmetic');

const sixteenBitFormats = (instructions: readonly Instruction[]): string[] =>
  [halfType, bfloatType]
    .filter((format) =>
      instructions.some(({ type, operands }) =>
        [type, ...operands.map((operand) => operand.type)].some((part) => elementOf(part) === format),
      ),
    )
    .map(({ text }) => text);

const attributeNames = ({ fn }: Program): string[] =>
  [...fn.resultAttributes, ...fn.parameters.flatMap(({ attributes }) => attributes)]
    .map(({ name }) => name)
    .filter((name) => name !== 'returned');

/** The float constants among the operands, lane by lane. Zero is left out, since the reducer fills gaps with it. */
export const bareConstants = (instructions: readonly Instruction[]): string[] =>
  distinct(
    instructions
      .flatMap(({ operands }) => operands.flatMap(constantLanes))
      .filter((lane) => lane.kind === 'bits' && lane.type.kind === 'float' && lane.bits !== 0n)
      .map((lane) => spellTyped(lane)),
  );

/**
 * Where only the old program is known, all that sets a lone operation apart: its predicate, and the constants beside
 * its inputs. Without any operation, the constants. Nothing for a longer program.
 */
function loneDetails(program: Program): string[] {
  const [lone, ...others] = operationsIn(program);
  if (!lone) {
    // A phi that picks the wrong value does so for any constant.
    const all = allInstructions(program);
    const isPhi = ({ op }: Instruction): boolean => op === 'phi';
    const picked = bareConstants(all.filter(isPhi)).length > 0 ? ['phi of a constant'] : [];
    return [...bareConstants(all.filter((one) => !isPhi(one))), ...picked];
  }
  if (others.length > 0) return [];
  // Wrong arithmetic on constants alone is one fault, whichever they are.
  return [opcodeOf(lone), ...(lone.operands.some(({ kind }) => kind === 'local') ? bareConstants([lone]) : [])];
}

/** The `origins` of the new constants, if they are known, stand in for what each old constant became. */
export function editDetails(edits: readonly Edit[], origins?: readonly string[]): string[] {
  const replaced = origins ? edits.flatMap(({ constants }) => constants) : [];
  return [
    ...distinct([...changesIn(edits).filter((change) => !replaced.includes(change)), ...(origins ?? [])]),
    ...(edits.some(({ negatesAddend }) => negatesAddend) ? ['addend'] : []),
  ];
}

const detailsOf = (finding: Finding, origins?: readonly string[]): string[] =>
  finding.after ? editDetails(partingOf(finding).edits, origins) : loneDetails((finding.unlinked ?? finding).before);

/** The classes that say which rewrite was made, as those of promotion do. Many rewrites may have one of the others. */
const namingClasses: readonly MismatchClass[] = ['contraction', 'double-rounding', 'excess-precision', 'remainder'];

function causeAmong(classes: readonly MismatchClass[], finding: Finding): Cause {
  const cause = causeOf(finding);
  return cause.sites.length === 0 || classes.includes(cause.class) ? cause : { class: 'value', sites: [] };
}

/** The cause, if it tells the rewrite. Otherwise just a wrong value, so that a better class changes no id. */
export const namingCause = (finding: Finding): Cause => causeAmong(namingClasses, finding);

/** The cause as release 0.3 had it. */
export const formerCause = (finding: Finding): Cause => causeAmong([...namingClasses, 'subnormal'], finding);

/** A skipped rounding is the same slip in any format. */
function sitesOutline({ class: kind, sites }: Cause): unknown[] {
  return [
    kind,
    distinct(sites.map((site) => (kind === 'excess-precision' ? asFamily(site.op) : describeOperation(site)))),
  ];
}

/** For a finding whose class names its rewrite. */
export const promotionSignature = (finding: Finding): unknown[] => [
  ...sitesOutline(causeOf(finding)),
  ...detailsOf(finding),
];

/**
 * Tells a reduced finding by its operations, for where there is no region to go by. Stored baselines hold the hashes of
 * these for all findings, so they must not change.
 */
export function operationSignature(finding: Finding, cause: Cause, origins?: readonly string[]): unknown[] {
  const edits = editsOf(finding);
  if (edits.length > 0)
    return [cause.class, editDetails(edits, origins), distinct(edits.flatMap(({ old }) => old.flags))];
  const outline = rewriteOutline(finding, cause);
  if (cause.sites.length > 0 || mixesFormats(finding)) return [...outline, ...detailsOf(finding)];
  const { rewrite } = partingOf(finding);
  return [...outline, ...detailsOf(finding, origins), ...(rewrite ? reversalsIn(rewrite) : [])];
}

/** A wrong fold of conversions that confuses the two 16-bit formats shows in every pair of them, as every class. */
export function mixesFormats(finding: Finding): boolean {
  const { removed } = rewriteOf(finding);
  return finding.after !== undefined && sixteenBitFormats(removed).length === 2 && removed.some(isCast);
}

/**
 * The operations that were rewritten, with their flags, and what they became. Constants, predicates, names and whatever
 * only makes the fault visible are left out.
 */
function rewriteOutline(finding: Finding, cause: Cause): unknown[] {
  const { removed, added } = rewriteOf(finding);
  if (mixesFormats(finding)) return ['half and bfloat', removed.some(({ op }) => op === 'bitcast')];
  if (cause.sites.length > 0) return sitesOutline(cause);
  if (removed.length + added.length === 0) {
    const had = attributeNames(finding.before);
    const gained = distinct((finding.after ? attributeNames(finding.after) : []).filter((name) => !had.includes(name)));
    // With no new attribute either, the same instructions were put together in another way.
    return [
      cause.class,
      gained.length > 0 ? gained : distinct(without(allInstructions(finding.before), []).map(withFlags)),
    ];
  }
  const counterToInteger =
    removed.some(({ type }) => formatOf(type)) && instructionsOf(finding.before.fn).some(({ op }) => op === 'phi');
  const vectors = removed.some(({ type }) => type.kind === 'vector');
  if (!finding.after) return [cause.class, distinct(removed.map(describeOperation)), vectors];
  const made = distinct(added.filter((instruction) => !isCast(instruction)).map(withFlags));
  const taken = distinct(removed.filter((instruction) => !counterToInteger || !isCast(instruction)).map(withFlags));
  return [cause.class, distinct(taken.map(asFamily)), distinct(made.map(asFamily))];
}

/**
 * Tells, without running the subject, that two findings have one cause: the same rewrite where the programs first
 * part. It errs toward telling findings apart, since each new key costs only one reduction.
 */
export function rewriteKey(finding: Finding, cause: Cause): string {
  const { pass, mismatch, after } = finding;
  if (cause.sites.length > 0 && (!after || cause.class !== 'excess-precision'))
    return shortHash([pass, cause.class, distinct(cause.sites.map(describeOperation)), detailsOf(finding)]);
  const rewrite = partingOf(finding).rewrite ?? rewriteOf(finding);
  const { removed, added } = rewrite;
  const words = (instructions: readonly Instruction[]): string[] =>
    distinct(instructions.filter(({ op }) => !onlyCarries(op)).map(after ? withPredicate : describeOperation));
  const onlyAttributes = removed.length + added.length === 0 && after ? attributeNames(after) : [];
  return shortHash([
    pass,
    symptomOf(mismatch),
    words(removed),
    words(added),
    sixteenBitFormats(removed).length > 1,
    distinct(onlyAttributes),
    detailsOf(finding),
    ...(after && cause.sites.length === 0 ? [...newConstants(rewrite), ...reversalsIn(rewrite)] : []),
  ]);
}

/** A crash's message without the names and numbers of one program. */
export function crashSignature(message: string): string {
  const problem = message
    .replace(/^(made invalid IR): (?:in @\S+?[,:] )?/, '$1: ')
    .replace(/(?:, in| in) [`'"@%].*| \(in .*/, '')
    .replace(/: *%\S+(?:, %\S+)* = (?:[a-z]+ )*(G_\w+).*/, ': $1')
    .replace(/: *%\S+ = (\w+).*/, ': $1')
    .replace(/\bt\d+\b/g, 't');
  const general = problem.replace(/[%@](?:"[^"]*"|[-\w$.]+)/g, '_').replace(/0x[0-9a-f]+|(?<![a-z\d])\d+/gi, 'N');
  return message.startsWith('made invalid IR') ? general.replace(/[{<[].*[}>\]]/, '_') : general;
}

/** Whether the message says which instruction the tool could not handle. A signal or an assertion does not. */
export const namesInstruction = (message: string): boolean =>
  /cannot select|unable to (?:legalize|map) instruction|^ptxas rejects.*(?:modifier|feature) '/i.test(message);

/** Up to this many operations, a crashing program is taken to need them all. */
const mostTelling = 7;

/** Tells two crashes with one message apart by the part of the program that each needs. */
export function crashKey(message: string, program: Program): unknown[] {
  if (namesInstruction(message)) return [crashSignature(message)];
  const all = operationsIn(program);
  // Where no window crashes, the cause lies in what windows leave out.
  const telling = all.length <= mostTelling ? all : allInstructions(program).filter((one) => !isOperation(one));
  return [crashSignature(message), distinct(telling.map(withPredicate)), loneDetails(program)];
}

/** Whether the verifier found types that do not fit, and the program has to take a half's bits for a bfloat's or back. */
function confusesFormats(message: string, program: Program): boolean {
  const casts = operationsIn(program).filter(({ op }) => op === 'bitcast');
  return (
    /^(?:made invalid IR|LLVM ERROR: Broken \w+ found).*\btype/.test(message) && sixteenBitFormats(casts).length === 2
  );
}

/** What a reduced crash has in common with others of the same bug. */
export function crashOutline(message: string, program: Program): unknown[] {
  if (namesInstruction(message)) return [crashSignature(message)];
  if (confusesFormats(message, program)) return [crashSignature(message), 'half and bfloat'];
  return [crashSignature(message), distinct(operationsIn(program).map(withFlags)), loneDetails(program)];
}
