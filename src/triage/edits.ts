import { withLocalsRenamed } from '../../fuzz/reduce/canonical.ts';
import { atomicOf } from '../../interp/ir/atomics.ts';
import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program } from '../../interp/ir/module.ts';
import { isNumbered } from '../../interp/ir/names.ts';
import { spellTyped, spellValue } from '../../interp/ir/print-value.ts';
import { localNames } from '../../interp/ir/printer.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { elementOf, i1 } from '../../interp/ir/types.ts';
import { constantLanes, type Value } from '../../interp/ir/values.ts';
import { vectorIntrinsicOf } from '../../interp/ir/vector-intrinsics.ts';
import { findDivergence, rewrittenBehind } from '../../interp/refinement/divergence.ts';
import { targetOperationOf } from '../../interp/target-calls/origins.ts';
import { type Finding, tracesOf } from '../check/finding.ts';

/** An instruction that the subject kept in its place, but changed. */
export interface Edit {
  readonly old: Instruction;
  readonly made: Instruction;
  /** Such as `fadd to fsub`, `fcmp olt to fcmp ogt`, `fmul gains ninf` or `fsub takes operands 1 0`. */
  readonly changes: readonly string[];
  /** Those of the changes that are in its operation or in the order of its operands, where that order counts. */
  readonly structure: string;
  /** Those that put one number for another. */
  readonly constants: readonly string[];
  /** Passes turn `x - c` into `x + -c`, so a fault that confuses the two operations may look like a negated constant. */
  readonly negatesAddend: boolean;
}

/** The instructions that were taken away, and those that were put in. */
export interface Rewrite {
  readonly removed: readonly Instruction[];
  readonly added: readonly Instruction[];
  /** The value that they give, which may be a constant. */
  readonly result?: Value;
}

/** Where a finding's two programs first part. */
export interface Parting {
  /** The old instruction there, if that can be told. */
  readonly site?: Instruction;
  /** Undefined if no place was found. */
  readonly rewrite?: Rewrite;
  /** The edit there, or else those of a program that has only edits. Empty for any other rewrite. */
  readonly edits: readonly Edit[];
}

/** `fadd`. Atomics, and NVPTX's intrinsics and assembly, are told apart, as operations are. */
export function nameOf(instruction: Instruction): string {
  const atomic = atomicOf(instruction);
  if (!atomic) return targetOperationOf(instruction) ?? vectorIntrinsicOf(instruction)?.stem ?? instruction.op;
  return /load|store/.test(atomic.op) ? `${atomic.op} atomic` : `${atomic.op} ${atomic.update ?? ''}`.trim();
}

/** `fadd`, `fcmp olt`. */
export const opcodeOf = (instruction: Instruction): string =>
  isOperation(instruction) && instruction.predicate
    ? `${instruction.op} ${instruction.predicate}`
    : nameOf(instruction);

export const distinct = (words: readonly string[]): string[] => [...new Set(words)].sort();
export const changesIn = (edits: readonly Edit[]): string[] => distinct(edits.flatMap(({ changes }) => changes));

export const isSameValue = (a: Value, b: Value): boolean => spellTyped(a) === spellTyped(b);

const ordered = /^(?:f?sub|[fsu]div|[fsu]rem|shl|[la]shr|copysign|pow|[fi]cmp [osu][lg][te])$/;
const isOrdered = (instruction: Instruction): boolean => ordered.test(opcodeOf(instruction));

/** The new operations that take an old one's two operands the other way round, where that changes the result. */
export function reversalsIn({ removed, added }: Rewrite): string[] {
  const isAmongOld = (first: Value, second: Value): boolean =>
    removed.some(
      ({ operands }) => operands.length === 2 && isSameValue(operands[0], first) && isSameValue(operands[1], second),
    );
  const isReversed = ({ operands: [first, second] }: Instruction): boolean =>
    isAmongOld(second, first) && !isAmongOld(first, second);
  return distinct(added.filter((one) => isOrdered(one) && isReversed(one)).map(({ op }) => `${op} reversed`));
}

const isNegation = (a: Value, b: Value): boolean =>
  a.kind === 'bits' &&
  b.kind === 'bits' &&
  a.type.kind === 'float' &&
  (a.bits ^ b.bits) === 1n << BigInt(a.type.widthBits - 1);

function changedLanes(from: Value, to: Value): [Value, Value][] {
  const lanes = constantLanes(to);
  return constantLanes(from)
    .map((lane, at): [Value, Value] => [lane, lanes[at] ?? to])
    .filter(([lane, now]) => !isSameValue(lane, now));
}

/** Undef and poison are not computed from the constant that they replace. */
const describeChange = ([was, now]: readonly [Value, Value]): string =>
  `${now.kind === 'undef' || now.kind === 'poison' ? was.type.text : spellTyped(was)} to ${spellValue(now)}`;

/** Undefined if `made` computes from other values than `old`. A flag that is dropped does no harm, and is not listed. */
function editBetween(old: Instruction, made: Instruction, isLive: (value: Value) => boolean): Edit | undefined {
  if (old.type.text !== made.type.text || old.operands.length !== made.operands.length) return undefined;
  const [from, to] = [opcodeOf(old), opcodeOf(made)];
  const constants: [Value, Value][] = [];
  const sources: (number | string)[] = [];
  for (const [at, operand] of made.operands.entries()) {
    const former = old.operands[at];
    const source = isSameValue(former, operand) ? at : old.operands.findIndex((one) => isSameValue(one, operand));
    if (operand.kind !== 'local' && former.kind !== 'local' && former.type.text === operand.type.text) {
      const isMoved = source >= 0 && !isSameValue(made.operands[source], operand);
      if (!isMoved) constants.push(...changedLanes(former, operand));
      sources.push(isMoved ? source : at);
    } else if (source >= 0) sources.push(source);
    else if (operand.kind !== 'local' && isLive(former)) sources.push(spellValue(constantLanes(operand)[0] ?? operand));
    else return undefined;
  }
  // With another operation, as in `x / c` to `x * (1 / c)`, the new constant mostly follows from the old one.
  const replaced = from === to ? constants : [];
  const numbers = replaced.filter((pair) => pair.every(({ kind }) => kind === 'bits'));
  const operation = from === to ? [] : [`${from} to ${to}`];
  const order = sources.every((source, at) => source === at) ? [] : [`${from} takes operands ${sources.join(' ')}`];
  const changes = [
    ...replaced.map(describeChange),
    ...operation,
    ...made.flags.filter((flag) => !old.flags.includes(flag)).map((flag) => `${from} gains ${flag}`),
    ...order,
  ];
  const structure = [...operation, ...(isOrdered(made) ? order : [])].join();
  const isSum = from === to && (from === 'fadd' || from === 'fsub');
  return {
    old,
    made,
    changes,
    structure,
    constants: numbers.map(describeChange),
    negatesAddend: isSum && constants.some(([was, now]) => isNegation(was, now)),
  };
}

function isLiveIn(fn: IrFunction): (value: Value) => boolean {
  const names = new Set([...fn.parameters, ...instructionsOf(fn)].map(({ name }) => name));
  return (value) => value.kind === 'local' && names.has(value.name);
}

/** Printing closes the gaps that the reducer leaves among numbered values, so those are matched by their place. */
function numberedLike(fn: IrFunction, old: IrFunction): IrFunction {
  const [names, former] = [fn, old].map(localNames);
  const isAlike =
    names.length === former.length && names.every((name, at) => isNumbered(name) === isNumbered(former[at]));
  const changed = names
    .map((name, at) => [name, former[at]] as const)
    .filter(([name, was]) => isNumbered(name) && name !== was);
  return isAlike && changed.length > 0 ? withLocalsRenamed(fn, new Map(changed)) : fn;
}

/** All of a finding's edits, if its programs differ in nothing else; otherwise none. */
export function editsOf(finding: Finding): Edit[] {
  const { before, after } = finding.unlinked ?? finding;
  if (!after) return [];
  const [olds, news] = [before, after].map((program) =>
    reachedBy(program).functions.filter(({ blocks }) => blocks.length > 0),
  );
  if (olds.length !== news.length) return [];
  const edits: Edit[] = [];
  for (const [index, given] of news.entries()) {
    const fn = numberedLike(given, olds[index]);
    const [old, made] = [olds[index], fn].map(instructionsOf);
    if (old.length !== made.length) return [];
    const isLive = isLiveIn(fn);
    for (const [at, instruction] of old.entries()) {
      const edit = editBetween(instruction, made[at], isLive);
      if (!edit) return [];
      if (edit.changes.length > 0) edits.push(edit);
    }
  }
  return edits;
}

/** A pass that inverts a condition changes its users to match, and then that edit is no fault. */
function isCompensated({ old, made }: Edit, before: IrFunction, after: IrFunction): boolean {
  const usersOf = (fn: IrFunction, { name }: Instruction): string =>
    instructionsOf(fn)
      .filter(({ operands }) => operands.some((operand) => operand.kind === 'local' && operand.name === name))
      .map(
        (user) =>
          `${user.op} ${user.operands.map((operand) => spellValue(operand))} ${'labels' in user && user.labels}`,
      )
      .join();
  return elementOf(old.type) === i1 && usersOf(before, old) !== usersOf(after, made);
}

function findParting(finding: Finding): Parting {
  const { before, after } = tracesOf(finding);
  const divergence = findDivergence({ before, after });
  const all = editsOf(finding);
  if (!divergence || !after) return { site: all[0]?.old, edits: all };
  const rewrite = {
    removed: rewrittenBehind(before, after, divergence.before),
    added: rewrittenBehind(after, before, divergence.after),
    result: divergence.after,
  };
  // A wrong constant has no instruction of its own but the one that returns or stores it.
  const instructionFor = ({ fn }: Program, value: Value, [root]: readonly Instruction[]): Instruction | undefined =>
    divergence.before.kind === 'local' ? root : instructionsOf(fn).find(({ operands }) => operands.includes(value));
  const old = instructionFor(before.program, divergence.before, rewrite.removed);
  const made = instructionFor(after.program, divergence.after, rewrite.added);
  const edit = old && made && editBetween(old, made, isLiveIn(after.program.fn));
  if (edit?.changes.length && !isCompensated(edit, before.program.fn, after.program.fn))
    return { site: old, rewrite, edits: [edit] };
  return { site: all[0]?.old ?? old, rewrite, edits: all };
}

const partings = new WeakMap<Finding, Parting>();

export function partingOf(finding: Finding): Parting {
  const parting = partings.get(finding) ?? findParting(finding);
  partings.set(finding, parting);
  return parting;
}
