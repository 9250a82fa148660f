import { Unsupported } from '../base/errors.ts';
import { formats } from '../float/format.ts';
import { type Flag, rewriteFlags } from '../ir/flags.ts';
import { isFloatOperation, type LaneOperationName, operations } from '../ir/operations.ts';
import { doubleType, type NumberType } from '../ir/types.ts';
import type { LaneContext } from '../semantics/lane-semantics.ts';
import { laneSemantics } from '../semantics/semantics.ts';
import { roundTo } from './carriers.ts';
import { floatFormulas } from './float-formulas.ts';
import { isNan } from './float-lanes.ts';
import type { Formula } from './formula.ts';
import { guardDivision, markedWhere, nanQuietnessChoice } from './guards.ts';
import { integerFormulas } from './integer-formulas.ts';
import { mark, nanMarks } from './marks.ts';
import { passedNanMarks, withoutMarks } from './nan-marks.ts';
import type { BatchLane, Plan } from './plan.ts';
import { exactStep, libraryStep, remainderStep } from './scalar-steps.ts';
import { and, andNot, hasBits, int, or, type Quad, real } from './simd.ts';
import type { Column, KernelKey, Words } from './workspace.ts';

/** One result of a lane operation, the same for each lane of a vector. */
export interface LaneTask {
  readonly op: LaneOperationName;
  readonly context: LaneContext;
  readonly type: NumberType;
  readonly field: number;
}

const flagsInFormulas: readonly Flag[] = ['nuw', 'nsw', 'exact', 'disjoint', 'nneg', 'samesign'];

const operationNumbers = new Map(Object.keys(operations).map((name, index) => [name, index]));

const formatNumbers = new Map(Object.values(formats).map((format, index) => [format, 65 + index]));

/** Below 128, and of its own for each type. */
const typeNumber = (type: NumberType): number =>
  type.kind === 'int' ? type.widthBits : (formatNumbers.get(type.format) as number);

/** A number where it can be, since making and hashing a string would be much of the cost of compiling a program. */
function kernelKey({ op, context, type, field }: LaneTask, [a, b = a]: readonly BatchLane[]): KernelKey {
  const types = (typeNumber(type) << 14) | (typeNumber(a.type) << 7) | typeNumber(b.type);
  const key = ((operationNumbers.get(op) ?? 0) << 22) | (field << 21) | types;
  const { flags, predicate, rounding } = context;
  if (flags.length === 0 && predicate === 'false' && rounding === 'tonearest') return key;
  return `${key} ${predicate} ${rounding} ${flags.filter((flag) => flagsInFormulas.includes(flag))}`;
}

/** The result's bits, and the marks that the operation itself makes: in one column, or none if it makes none. */
function evaluate(plan: Plan, task: LaneTask, operands: readonly BatchLane[]): [words: Words, marks: Words] {
  const { op, context, type, field } = task;
  const recipe = (a: Quad, b: Quad, c: Quad): (Quad | undefined)[] => {
    const formula: Formula | undefined = isFloatOperation(op) ? floatFormulas[op] : integerFormulas[op];
    const given = formula?.(context, a, b, c);
    if (!given) return [];
    const outcome = field === 0 ? given : { ...given, arbitrary: given.secondArbitrary };
    const marks = (['poison', 'arbitrary', 'chosen'] as const).flatMap((name) =>
      outcome[name] ? [and(outcome[name], mark[name])] : [],
    );
    return [field === 0 ? outcome.value : outcome.second, marks[0] && marks.reduce(or), outcome.deferred];
  };
  const inputs = operands.map((operand) => operand.words);
  const computed = plan.compute(kernelKey(task, operands), inputs, recipe);
  if (computed[2]?.length === 0) return [computed[0], computed[1]];

  const semantics = laneSemantics[op];
  if (semantics.onDoubles && field === 0 && computed.length === 0) {
    plan.lacksFormula = true;
    const wide = plan.columnsFor(doubleType, true);
    plan.add(libraryStep(plan.active, semantics.onDoubles, inputs, wide));
    return [plan.compute(`round to ${type.text}`, [wide], (a) => [roundTo(context.to, a)])[0], []];
  }
  const [words = plan.columnsFor(type, true), marks = op === 'frem' ? [] : [plan.column(true)], deferred] = computed;
  plan.lacksFormula ||= !deferred;
  const wanted = deferred ? plan.compute('both', [deferred, [plan.active]], (a, b) => [and(a, b)])[0][0] : plan.active;
  const scalarTask = { wanted, operands, result: { type, words } };
  const exact = field === 0 ? semantics.evaluate : semantics.second;
  if (!exact) throw new Unsupported(`field ${field} of ${op}`);
  const alternative = field === 0 ? semantics.alternative : undefined;
  const step = op === 'frem' ? remainderStep(scalarTask) : exactStep(scalarTask, context, [exact, alternative], marks);
  plan.add({ ...step, mends: deferred && wanted });
  return [words, marks];
}

/** `minnum` and `maxnum` may order zeros either way, and may or may not pass over a signalling NaN. */
function tieChoice(plan: Plan, a: BatchLane, b: BatchLane): Column {
  const operands = [a.words, b.words, plan.marksOf(a), plan.marksOf(b)];
  return markedWhere(plan, `tie ${a.words.length}`, operands, mark.chosen, (x, y, xMarks, yMarks) => {
    const signals = (nan: Quad, marks: Quad, other: Quad): Quad =>
      andNot(and(isNan(nan), hasBits(marks, mark.signalling)), isNan(other));
    return [and(real.eq(x, y), int.ne(x, y)), signals(x, xMarks, y), signals(y, yMarks, x)].reduce(or);
  });
}

/** The marks of a value that gives only its sign, which is a choice if it is a computed NaN. */
function signDonorMarks(plan: Plan, donor: BatchLane): Words {
  plan.openSigns.add('negative');
  return plan.compute(`sign donor ${donor.words.length}`, [donor.words, plan.marksOf(donor)], (a, marks) => [
    or(andNot(marks, nanMarks), and(and(isNan(a), hasBits(marks, mark.eitherSign)), mark.chosen)),
  ])[0];
}

/** Computes one lane, with its marks, but for those of `nnan`, `ninf` and `nsz`. */
export function laneOperation(plan: Plan, task: LaneTask, given: readonly BatchLane[]): BatchLane {
  const { op, type, context } = task;
  const { family, divides, openTies } = operations[op];
  const operands = family === 'sign' || family === 'bits' ? given.map((lane) => plan.settled(lane)) : given;
  const [a, b] = operands;
  if (divides) guardDivision(plan, a, b, divides === 'signed');

  const [words, made] = evaluate(plan, task, operands);
  if (op === 'copysign')
    return { type, words, marks: plan.union([withoutMarks(plan, a, mark.eitherSign)], 0, signDonorMarks(plan, b)) };
  const extra = [...made];
  if (openTies) extra.push(tieChoice(plan, a, b));
  // The marks cannot name the payload of a small format's NaN.
  if (op === 'convert.from.arbitrary.fp')
    extra.push(markedWhere(plan, `nan ${words.length}`, [words], mark.chosen, isNan));
  if (op === 'is.fpclass') extra.push(nanQuietnessChoice(plan, a, b.words));

  const computes = family === 'arithmetic' || family === 'library';
  const rawNans = computes && type.kind === 'float';
  let always = (rawNans ? mark.computed | mark.eitherSign : 0) | (family === 'library' ? mark.library : 0);
  if (computes && context.flags.length > 0) {
    for (const flag of rewriteFlags) if (context.flags.includes(flag)) always |= mark[flag];
  }
  const passed = type.kind === 'float' ? passedNanMarks(plan, op, { type, words }, operands) : operands;
  return { type, words, marks: plan.union(passed, always, extra), rawNans };
}
