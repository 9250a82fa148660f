import { withSymbols } from '../../fuzz/reduce/canonical.ts';
import { fromNumber, toNumber } from '../../interp/float/arithmetic.ts';
import { shortestDecimal } from '../../interp/float/decimal.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { spellTyped, spellValue } from '../../interp/ir/print-value.ts';
import { mergeModules, reachedBy } from '../../interp/ir/reach.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import {
  aggregate,
  type Bits,
  constant,
  constantLanes,
  membersOf,
  numberConstant,
  type Value,
} from '../../interp/ir/values.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import type { CompileRequest, Subject } from '../subjects/common/subject.ts';
import { unlessRefused } from '../system/errors.ts';
import { distinct, opcodeOf, type Rewrite } from './edits.ts';

// A constant that a pass brings in is part of its rewrite. One that it computes from the old program's is not.

const numbersIn = (value: Value): Bits[] => constantLanes(value).filter((lane) => lane.kind === 'bits');

/** The operands that are computed with: no index, lane number or setting. */
function dataOf({ op, operands }: Instruction): readonly Value[] {
  const { operands: slots = [], picksLanes } = traitsOf(op);
  if (op === 'getelementptr' || op === 'alloca') return [];
  return operands.filter(
    ({ type }, at) =>
      !slots[at]?.startsWith('#') && !(picksLanes && at === operands.length - 1 && /\bi(?:32|64)\b/.test(type.text)),
  );
}

const constantsIn = (instructions: readonly Instruction[]): Bits[] => instructions.flatMap(dataOf).flatMap(numbersIn);

/** For those that are compared in pairs, as a wide vector may repeat one a thousand times. */
const eachOnce = (lanes: readonly Bits[]): Bits[] => [
  ...new Map(lanes.map((lane) => [`${lane.type.text} ${lane.bits}`, lane])).values(),
];

const numberOf = ({ type, bits }: Bits): number =>
  type.kind === 'float' ? toNumber(type.format, bits) : Number(BigInt.asIntN(type.widthBits, bits));

/** The same for one number in any float format. */
function nameOf(lane: Bits): string {
  if (lane.type.kind === 'int') return spellTyped(lane);
  if (lane.type.format.exceedsDouble) return shortestDecimal(lane.type.format, lane.bits);
  return Object.is(numberOf(lane), -0) ? '-0' : `${numberOf(lane)}`;
}

const isSame = (a: Bits, b: Bits): boolean =>
  a.type === b.type ? a.bits === b.bits : Object.is(numberOf(a), numberOf(b));

/** Allows for rounding, also in the factor that gave `value`. */
function isAbout(lane: Bits, value: number): boolean {
  const [seen, { type, bits }] = [numberOf(lane), lane];
  if (Object.is(seen, value) || Math.abs(seen / value - 1) < 0.02) return true;
  return type.kind === 'float' && Math.abs(Number(fromNumber(type.format, value) - bits)) <= 1;
}

/** Arithmetic on constants alone gives any constant. */
function isFold(removed: readonly Instruction[]): boolean {
  const names = new Set(removed.map(({ name }) => name));
  return removed.every(({ operands }) => operands.every((one) => one.kind !== 'local' || names.has(one.name)));
}

const neutralOf: Readonly<Record<string, number>> = { fadd: 0, fsub: 0, fmul: 1, fdiv: 1 };

/** One fold makes `c ? x op y : x` into `x op (c ? y : neutral)` for each operation, and its constant follows from that. */
const isNeutral = (lane: Bits, around: readonly Instruction[]): boolean =>
  around.some(({ op }) => op === 'select' || op === 'shufflevector') &&
  around.some(({ op }) => neutralOf[op] === numberOf(lane));

const madeIn = ({ removed, added, result }: Rewrite): Bits[] =>
  eachOnce([...constantsIn(added), ...(result ? numbersIn(result) : [])]).filter(
    (lane) => !isNeutral(lane, [...removed, ...added]),
  );

/** The commonest ways in which a pass comes by a constant, which need no experiment. */
function plainOrigin(lane: Bits, olds: readonly Bits[]): 'carried' | 'negated' | 'inverted' | undefined {
  if (olds.some((old) => isSame(old, lane))) return 'carried';
  if (lane.type.kind === 'int') return undefined;
  const comesFrom = (rule: (old: number) => number): boolean =>
    olds.some((old) => isSame(lane, numberConstant(lane.type, rule(numberOf(old))) as Bits));
  return comesFrom((old) => -old) ? 'negated' : comesFrom((old) => 1 / old) ? 'inverted' : undefined;
}

/** For a key: the constants of a rewrite that the old instructions lack. */
export function newConstants(rewrite: Rewrite): string[] {
  if (isFold(rewrite.removed)) return [];
  const olds = eachOnce(constantsIn(rewrite.removed));
  const names = madeIn(rewrite).map((lane) => plainOrigin(lane, olds) ?? nameOf(lane));
  return distinct(names.filter((name) => name !== 'carried'));
}

/** The new constants that the subject may have brought in itself. */
export function unexplainedIn(rewrite: Rewrite): Bits[] {
  const olds = eachOnce(constantsIn(rewrite.removed));
  return isFold(rewrite.removed) ? [] : madeIn(rewrite).filter((lane) => !plainOrigin(lane, olds));
}

/** Whether all of the old constants are still there, so that the new ones are hardly computed from them. */
export function usesUpNone(rewrite: Rewrite): boolean {
  const made = eachOnce([...constantsIn(rewrite.added), ...madeIn(rewrite)]);
  return eachOnce(constantsIn(rewrite.removed)).every((old) => made.some((lane) => isSame(old, lane)));
}

export function bringsOtherConstants(first: Rewrite, second: Rewrite): boolean {
  const [had, all] = [unexplainedIn(first), madeIn(first)];
  // A mask has another value at another width.
  const isComparable = (a: Bits, b: Bits): boolean =>
    a.type === b.type || [a, b].every(({ type }) => type.kind === 'float');
  return unexplainedIn(second).some(
    (lane) => had.some((one) => isComparable(one, lane)) && !all.some((one) => isSame(one, lane)),
  );
}

/** An old constant, and the new one that stands in some place of the subject's output. */
interface Sample {
  readonly old: Bits;
  readonly made: Bits;
}

/** A reduced program has few constants. One with more was not reduced. */
const mostConstants = 8;

/** Powers of two, other plain numbers, and some that are likely to meet a condition that this one meets. */
function othersFor(lane: Bits): Bits[] {
  const { type, bits } = lane;
  const isFloat = type.kind === 'float';
  const others = [
    ...(isFloat ? [8, 0.125, 7, 11.5] : [8, 64, 7, 11]).map((value) => numberConstant(type, value)),
    ...[bits + 1n, bits - 1n, isFloat ? bits ^ (1n << BigInt(type.widthBits - 1)) : -bits].map((one) =>
      constant(type, one),
    ),
  ];
  return others.flatMap(numbersIn).filter((other) => other.bits !== bits);
}

function withConstant({ module, fn }: Program, from: Bits, to: Bits): Program {
  const replaced = (value: Value): Value => {
    if (value.kind === 'bits') return value.type === from.type && value.bits === from.bits ? to : value;
    const members = numbersIn(value).length > 0 && membersOf(value);
    return members ? aggregate(value.type, members.map(replaced)) : value;
  };
  const functions = reachedBy({ module, fn }).functions.map((each) =>
    mapInstructions(each, (one) => ({
      ...one,
      operands: one.operands.map((operand) => (dataOf(one).includes(operand) ? replaced(operand) : operand)),
    })),
  );
  return { module: withFunctions(module, functions), fn: functions[0] };
}

const bodyOf = (program: Program): Instruction[] => reachedBy(program).functions.flatMap(instructionsOf);

/** The same for two outputs whose constants can be compared place by place. */
const shapeOf = (body: readonly Instruction[]): string =>
  body.map((one) => `${opcodeOf(one)} ${dataOf(one).map((operand) => numbersIn(operand).length)}`).join();

/** What the pass makes of each program; undefined where the tool fails. */
export async function outputsOf(
  subject: Subject,
  pass: string | undefined,
  given: readonly Program[],
): Promise<(Program | undefined)[]> {
  const programs = given.map((program, at) => withSymbols(program, (kind, index) => `${kind[0]}${at}.${index}`));
  const request: CompileRequest = {
    detail: 'each-pass',
    link: (program) => program,
    shapesOf: () => [],
    newFolder: () => {
      throw new Error('a transform needs no folder');
    },
  };
  const names = programs.map(({ fn }) => fn.name);
  const compiled = await subject
    .compile(mergeModules(programs.map(({ module }) => module)), names, request)
    .catch(unlessRefused);
  return programs.map((program, at) => {
    if (!compiled || compiled[at].failure) return undefined;
    const { stages } = compiled[at];
    const code = (stages.findLast((stage) => stage.pass === pass) ?? stages.at(-1))?.code;
    return code?.kind === 'ir' ? code.program : program;
  });
}

/** Such as `times -1`. */
function ruleOf(samples: readonly Sample[]): string {
  const plain = samples.find(({ old, made }) =>
    [old, made].map(numberOf).every((one) => Number.isFinite(one) && one !== 0),
  );
  if (!plain) return 'computed';
  const [old, made] = [plain.old, plain.made].map(numberOf);
  const fits = (rule: (value: number) => number): boolean =>
    samples.every((one) => isAbout(one.made, rule(numberOf(one.old))));
  if (fits((value) => value * (made / old))) return `times ${(made / old).toPrecision(2)}`;
  return fits((value) => (made * old) / value) ? `${(made * old).toPrecision(2)} over` : 'computed';
}

/** How a new constant comes about: what tells its rewrite from others. Undefined if it is only carried over. */
function originOf(op: string, own: Sample, others: readonly Sample[], isEdit: boolean): string | undefined {
  const isCarried = ({ old, made }: Sample): boolean => isSame(old, made);
  if (isCarried(own)) return undefined;
  const changed = others.filter((sample) => !isCarried(sample));
  if (changed.length === 0) return `${spellTyped(own.old)} to ${spellValue(own.made)}`;
  const rule = ruleOf([...changed, own]);
  const equal = changed.filter(({ made }) => isSame(made, own.made)).length;
  const agree = changed.length > 1 && changed.every(({ made }) => isSame(made, changed[0].made));
  // A second fault may take some of the other values.
  if (agree || equal === changed.length || (equal > 1 && rule === 'computed')) return `${op} gets ${nameOf(own.made)}`;
  // A larger rewrite is the same one on constants as on parameters.
  return isEdit ? `${op} ${rule}` : undefined;
}

/**
 * Finds by experiment where the constants in a transform's output come from: it compiles the reduced program again with
 * other values for each of its constants. Undefined if that cannot be done.
 */
export async function constantOrigins(
  subject: Subject,
  pass: string | undefined,
  program: Program,
  isEdit: boolean,
): Promise<string[] | undefined> {
  const body = bodyOf(program);
  if (!isEdit && isFold(body)) return [];
  const olds = [...new Map(constantsIn(body).map((lane) => [spellTyped(lane), lane])).values()];
  if (olds.length > mostConstants) return undefined;
  const trials = olds
    .flatMap((from) => othersFor(from).map((to) => ({ from, to, program: withConstant(program, from, to) })))
    .filter((trial) => isValid(trial.program.module));
  const compiled = await outputsOf(subject, pass, [program, ...trials.map((trial) => trial.program)]);
  const [own, ...outputs] = compiled.map((output) => output && bodyOf(output));
  if (!own) return undefined;
  const alike = trials.flatMap((trial, at) => {
    const output = outputs[at];
    return output && shapeOf(output) === shapeOf(own) ? [{ ...trial, constants: constantsIn(output) }] : [];
  });
  const places = own.flatMap((one) => constantsIn([one]).map((made) => ({ op: one.op, made })));
  const origins = places.flatMap(({ op, made }, at) => {
    if (!isEdit && isNeutral(made, body)) return [];
    const samplesOf = (old: Bits): Sample[] =>
      alike.filter(({ from }) => from === old).map(({ to, constants }) => ({ old: to, made: constants[at] }));
    const sources = olds.filter((old) => samplesOf(old).some((sample) => !isSame(sample.made, made)));
    if (sources.length > 1) return isEdit ? `${op} computed` : [];
    if (sources.length === 1) return originOf(op, { old: sources[0], made }, samplesOf(sources[0]), isEdit) ?? [];
    // A constant that the rewrite needs cannot be varied.
    const isCarried = olds.some((old) => isSame(old, made) && samplesOf(old).length === 0);
    return isCarried ? [] : `${op} gets ${nameOf(made)}`;
  });
  return distinct(origins);
}
