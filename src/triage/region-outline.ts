import { type Flag, isRewriteFlag } from '../../interp/ir/flags.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { isObserved, type Symptom, symptomOf } from '../../interp/refinement/symptom.ts';
import type { Finding } from '../check/finding.ts';
import { distinct, isSameValue, nameOf, opcodeOf, type Rewrite } from './edits.ts';
import { isCast, onlyCarries } from './signature.ts';
import type { Region } from './value-numbering.ts';

/** A region without its names, types, constants and predicates. */
export interface RegionOutline {
  readonly symptom: Symptom;
  readonly before: readonly string[];
  readonly after: readonly string[];
}

/** A fold that keeps one of these as it is mostly serves them all. So does one that moves a conversion past a `select`. */
const arithmetic = /^f(?:add|sub|mul|div|rem)$/;

/** A fold that knows a minimum knows the maximum too. */
export const mirrored = (op: string): string => op.replace(/max(?=num|imum|$)/, 'min');

/** Whether the instruction takes a minimum or a maximum, by its name or as a `select` on a comparison of its two values. */
function extremeOf(instruction: Instruction, region: readonly Instruction[]): 'min' | 'max' | undefined {
  const { op, operands } = instruction;
  if (op !== 'select') return /(min|max)(?=num|imum|$)/.exec(op)?.[1] as 'min' | 'max' | undefined;
  const [condition, ...arms] = operands;
  const test = region.find(({ name }) => condition.kind === 'local' && name === condition.name);
  const order = test && /^[fi]cmp [osu]([lg])[te]$/.exec(opcodeOf(test))?.[1];
  if (!test || !order) return undefined;
  const compares = (values: typeof arms): boolean => values.every((value, at) => isSameValue(value, test.operands[at]));
  if (!compares(arms) && !compares(arms.toReversed())) return undefined;
  return (order === 'l') === compares(arms) ? 'min' : 'max';
}

/** `mirrored` and the lack of predicates would make this one fault with a minimum that is only wrong on NaNs. */
export function turnsExtreme({ removed, added }: Rewrite): boolean {
  const [old, made] = [removed, added].map((side) =>
    side.flatMap((one) => extremeOf(one, [...removed, ...added]) ?? []),
  );
  return old.length > 0 && made.length > 0 && !made.some((one) => old.includes(one));
}

/** The others only let the fold apply. */
export const flagsBehind = (symptom: Symptom, flags: readonly Flag[]): Flag[] =>
  flags.filter((flag) => (flag === 'nsz' || isRewriteFlag(flag)) !== (symptom === 'poison'));

/** A fold that copies the old flags to a place where they do not hold does so with either. One that it makes up is named. */
export const asCarried = (flag: string, { before }: Finding): string =>
  (flag === 'nnan' || flag === 'ninf') && instructionsOf(before.fn).some(({ flags }) => flags.includes(flag))
    ? 'nnan or ninf'
    : flag;

export function outlineOf({ removed, added, result, survivor }: Region, finding: Finding): RegionOutline {
  const symptom = symptomOf(finding.mismatch);
  const isKept = (op: string): boolean => [removed, added].every((side) => side.some((one) => one.op === op));
  const crossesSelect = isKept('select');
  const familyOf = (one: Instruction): string => {
    if (one.op === 'call') return nameOf(one);
    if (!isKept(one.op)) return mirrored(one.op);
    if (isCast(one) && crossesSelect) return 'conversion';
    return arithmetic.test(one.op) ? 'arithmetic' : mirrored(one.op);
  };
  const wordOf = (one: Instruction): string =>
    [familyOf(one), ...distinct(flagsBehind(symptom, one.flags).map((flag) => asCarried(flag, finding)))].join(' ');
  const wordsOf = (side: readonly Instruction[]): string[] => {
    const operations = side.filter(({ op }) => !onlyCarries(op));
    // An operand that is a constant needs no conversion, so the number of those says nothing.
    const counted = operations.filter((one) => !isCast(one)).map(wordOf);
    const isRepeated = (word: string): boolean => counted.indexOf(word) !== counted.lastIndexOf(word);
    return distinct(operations.map(wordOf).map((word) => (isRepeated(word) ? `several ${word}` : word)));
  };
  const before = [...(removed.length > 0 && traitsOf(removed[0].op).picksLanes ? ['lanes'] : []), ...wordsOf(removed)];
  if (survivor) {
    // What was wrongly taken to be known of a value depends on its operation. But any may give a NaN of either sign,
    // and with `nsz` a zero of either sign. A plain run that is wrong too shows more than a flag that was overlooked.
    const dropsSignFix = removed.every(({ op }) => op === 'fabs' || op === 'fadd');
    const hasNsz = instructionsOf(finding.before.fn).some(({ flags }) => flags.includes('nsz'));
    const isByNsz = dropsSignFix && symptom === 'signed-zero' && hasNsz && !isObserved(finding.mismatch);
    const value = symptom === 'nan-bits' ? 'value' : isByNsz ? 'value nsz' : wordOf(survivor);
    return { symptom, before, after: [`the old ${value}`] };
  }
  const isOperand = removed.some(({ operands }) => operands.some((one) => result && isSameValue(one, result)));
  if (added.length === 0) return { symptom, before, after: [isOperand ? 'an operand' : 'a constant'] };
  // A fold that knows |x| knows -|x| too.
  const isNegatedMagnitude = added.length === 2 && added[0].op === 'fneg' && added[1].op === 'fabs';
  const after = wordsOf(isNegatedMagnitude ? added.slice(1) : added);
  return { symptom, before, after: turnsExtreme({ removed, added }) ? [...after, 'the other extreme'] : after };
}
