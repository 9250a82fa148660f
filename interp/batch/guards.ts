import { floatClasses } from '../float/format.ts';
import type { Attribute } from '../ir/attributes.ts';
import type { Flag } from '../ir/flags.ts';
import { valueRules } from '../ir/value-rules.ts';
import { classOf, isInfinite, isNan } from './float-lanes.ts';
import { allOnes, isLess, signBit, wrap } from './integer-lanes.ts';
import { freedomMarks, mark } from './marks.ts';
import type { BatchLane, Plan } from './plan.ts';
import { and, andNot, hasBits, int, intConstant, type Mask, not, or, type Quad, real, select } from './simd.ts';
import type { Column, Words } from './workspace.ts';

// What flags and attributes make poison, and what is UB.

type Test = (...operands: Quad[]) => Quad;

/** A column with these marks where the test holds. */
export function markedWhere(plan: Plan, key: string, operands: readonly Words[], marks: number, test: Test): Column {
  return plan.compute(key, operands, (...quads) => [and(test(...quads), marks)])[0][0];
}

/** Adds marks to the status of the running inputs. */
export function report(plan: Plan, key: string, operands: readonly Words[], marks: Test): void {
  const status = [plan.status];
  plan.compute(
    key,
    [status, [plan.active], ...operands],
    (old, active, ...quads) => [or(old, and(active, marks(...quads)))],
    [status],
  );
}

/** Stops the running inputs for which the test holds, and leaves them to the reference. */
export function giveUpWhere(plan: Plan, key: string, operands: readonly Words[], test: Test): void {
  const state = [[plan.status], [plan.active]];
  const recipe = (status: Quad, active: Quad, ...quads: Quad[]): Quad[] => {
    const stopped = and(active, test(...quads));
    return [or(status, and(stopped, mark.gaveUp)), andNot(active, stopped)];
  };
  plan.compute(`give up ${key}`, [...state, ...operands], recipe, state);
}

/** UB where the value is poison or `violated` is set; wherever it could be another value, there could be UB. */
export function demand(marks: Quad, violated: Mask = intConstant(0)): Quad {
  return or(and(or(hasBits(marks, mark.poison), violated), mark.ub), and(marks, freedomMarks));
}

export function requireDefined(plan: Plan, lane: BatchLane): void {
  if (lane.marks.columns.length === 0 && (lane.marks.always & (mark.poison | freedomMarks)) === 0) return;
  report(plan, 'defined', [plan.marksOf(lane)], demand);
}

/** Notes that the lane decides where the running inputs go, or where they store. */
export function notePath(plan: Plan, lane: BatchLane): void {
  const path = [plan.pathMarks];
  const operands = [path, [plan.active], plan.marksOf(lane)];
  plan.compute('path', operands, (old, active, marks) => [or(old, and(active, and(marks, freedomMarks)))], [path]);
}

export function requireTrue(plan: Plan, lane: BatchLane): void {
  report(plan, 'assume', [lane.words, plan.marksOf(lane)], (value, marks) => demand(marks, int.eq(value, 0)));
}

export function reportUb(plan: Plan): void {
  report(plan, 'ub', [], () => intConstant(mark.ub));
}

export function guardDivision(plan: Plan, a: BatchLane, b: BatchLane, isSigned: boolean): void {
  const { widthBits } = a.type;
  const operands = [a.words, b.words, plan.marksOf(a), plan.marksOf(b)];
  report(plan, `division ${widthBits} ${isSigned}`, operands, (x, y, xMarks, yMarks) => {
    const byZero = demand(yMarks, int.eq(y, 0));
    if (!isSigned) return byZero;
    return or(byZero, and(int.eq(y, allOnes(widthBits)), demand(xMarks, int.eq(x, signBit(widthBits)))));
  });
}

/** The promise of `returned`. Where it is unclear whether it is kept, there could be UB. */
export function requireSame(plan: Plan, result: BatchLane, argument: BatchLane): void {
  if (result === argument) return;
  const [a, b] = [plan.settled(result), plan.settled(argument)];
  const operands = [a.words, b.words, plan.marksOf(a), plan.marksOf(b)];
  report(plan, `returned ${a.type.text}`, operands, (x, y, xMarks, yMarks) => {
    const marks = or(xMarks, yMarks);
    const freeNan = a.type.kind === 'float' ? and(isNan(x), hasBits(marks, mark.computed)) : intConstant(0);
    const unclear = or(hasBits(marks, mark.poison), freeNan);
    const verdict = select(unclear, intConstant(mark.chosen), and(int.ne(x, y), mark.ub));
    return andNot(or(verdict, and(marks, freedomMarks)), hasBits(and(xMarks, yMarks), mark.poison));
  });
}

/** A NaN computed from a signalling one may be of either kind, which matters to a test for just one of them. */
export function nanQuietnessChoice(plan: Plan, lane: BatchLane, classes: Words): Column {
  const operands = [lane.words, plan.marksOf(lane), classes];
  return markedWhere(plan, `quietness ${lane.words.length}`, operands, mark.chosen, (a, marks, tested) => {
    const nans = and(tested, floatClasses.nan);
    const tellsApart = or(int.eq(nans, floatClasses.snan), int.eq(nans, floatClasses.qnan));
    return [isNan(a), tellsApart, hasBits(marks, mark.computed), hasBits(marks, mark.signalling)].reduce(and);
  });
}

/** The lane as the attributes of a parameter, an argument or a result leave it. */
export function applyRules(
  plan: Plan,
  lanes: readonly BatchLane[],
  attributes: readonly Attribute[],
): readonly BatchLane[] {
  const rules = valueRules(attributes);
  if (!rules) return lanes;
  return lanes.map((given) => {
    const { type } = given;
    const extra: Column[] = [];
    if (type.kind === 'float' && rules.bannedClasses !== 0) {
      const banned = [plan.constantWord(rules.bannedClasses)];
      const test = (a: Quad, classes: Quad): Mask => hasBits(classOf(type.format, a), classes);
      extra.push(markedWhere(plan, `nofpclass ${type.text}`, [plan.settled(given).words, banned], mark.poison, test));
      extra.push(nanQuietnessChoice(plan, given, banned));
    }
    for (const ranges of type.kind === 'int' ? rules.ranges : []) {
      const { widthBits } = type;
      const bounds = ranges.flatMap(([lower, upper]) => [lower, upper - lower]);
      const operands = [given, ...bounds.map((bound) => plan.constant(type, BigInt.asUintN(widthBits, bound)))];
      const outside = (a: Quad, ...limits: Quad[]): Mask =>
        ranges
          .map((_, at) =>
            not(isLess(widthBits, wrap(widthBits, int.sub(a, limits[2 * at])), limits[2 * at + 1], false)),
          )
          .reduce(and, intConstant(-1));
      const words = operands.map((operand) => operand.words);
      extra.push(markedWhere(plan, `range ${widthBits} ${ranges.length}`, words, mark.poison, outside));
    }
    const lane = extra.length === 0 ? given : plan.marked(given, 0, extra);
    if (rules.noundef) requireDefined(plan, lane);
    return lane;
  });
}

/**
 * The result under `nnan`, `ninf` and `nsz`. A zero operand's sign shows only in a zero result, unless it is that of
 * a divisor or of the donor of a sign: `signOperand`.
 */
export function applyValueFlags(
  plan: Plan,
  flags: readonly Flag[],
  result: BatchLane,
  operands: readonly BatchLane[],
  signOperand?: { readonly lane: BatchLane; readonly showsInNan: boolean },
): BatchLane {
  if (flags.length === 0) return result;
  const [nnan, ninf] = [flags.includes('nnan'), flags.includes('ninf')];
  const floats = [result, ...operands].filter((lane) => lane.type.kind === 'float').map((lane) => lane.words);
  const extra: Column[] = [];
  if (nnan || ninf) {
    const tests = [...(nnan ? [isNan] : []), ...(ninf ? [isInfinite] : [])];
    // A reduction has many operands.
    for (let first = 0; first < floats.length; first += 4) {
      const group = floats.slice(first, first + 4);
      const key = `banned ${nnan} ${ninf} ${group.map((words) => words.length)}`;
      const banned: Test = (...quads) => quads.flatMap((quad) => tests.map((test) => test(quad))).reduce(or);
      extra.push(markedWhere(plan, key, group, mark.poison, banned));
    }
  }
  if (flags.includes('nsz') && result.type.kind === 'float') {
    const key = `nsz ${result.words.length} ${signOperand?.showsInNan}`;
    const words = signOperand ? [result.words, signOperand.lane.words] : [result.words];
    const free: Test = (value, sign) => {
      if (!signOperand) return real.eq(value, 0);
      return or(real.eq(value, 0), signOperand.showsInNan ? real.eq(sign, 0) : andNot(real.eq(sign, 0), isNan(value)));
    };
    extra.push(markedWhere(plan, key, words, mark.chosen, free));
  }
  return extra.length === 0 ? result : plan.marked(result, 0, extra);
}
