import { isInfinite, isNan, isSignalling, isSubnormal, isZero } from '../float/format.ts';
import type { Flag } from '../ir/flags.ts';
import { denormalModes } from '../ir/float-environment.ts';
import type { Operation } from '../ir/instructions.ts';
import type { IrFunction } from '../ir/module.ts';
import { type LaneOperationName, operations } from '../ir/operations.ts';
import { elementOf, formatOf, intType, memberOf, type ScalarType } from '../ir/types.ts';
import { ARBITRARY, POISON, UB } from '../semantics/lane-semantics.ts';
import { laneContext, laneSemantics } from '../semantics/semantics.ts';
import { allNans, combine } from './combine.ts';
import { type FloatRules, permittedResults } from './float-rules.ts';
import {
  type Indeterminacy,
  indeterminacyOf,
  type Lane,
  mergeIndeterminacy,
  type Origin,
  openOptions,
  Pending,
  type Settled,
  sampleOf,
  Undef,
  wholeUndef,
} from './lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from './machine.ts';
import { bitwiseUndef, guess } from './undef.ts';

/** An instruction on one lane. Operands that it does not have are `0n`. */
export type LaneOperation = (machine: AbstractMachine, a: Lane, b: Lane, c: Lane) => Lane;

const harmlessFlags: ReadonlySet<Flag> = new Set<Flag>(['nsz', 'reassoc', 'arcp', 'contract', 'afn']);

export const isApproximating = (flags: readonly Flag[]): boolean =>
  flags.some((flag) => flag === 'reassoc' || flag === 'arcp' || flag === 'afn');

function describe(fn: IrFunction, instruction: Operation, field: number): FloatRules {
  const { flags, operands } = instruction;
  const op = instruction.op as LaneOperationName;
  const { family, multiplies = false } = operations[op];
  const { evaluate, second, alternative } = laneSemantics[op];
  const context = laneContext(instruction, field);
  const resultType = instruction.type.kind === 'struct' ? memberOf(instruction.type, field) : instruction.type;
  const floatResult = op === 'convert.to.fp16' || formatOf(resultType ?? instruction.type) !== undefined;
  const computes = floatResult && (family === 'arithmetic' || family === 'library');
  return {
    op,
    context,
    formulas: field === 1 && second ? [second] : alternative ? [evaluate, alternative] : [evaluate],
    floatOperands: op === 'convert.from.fp16' ? 1 : operands.filter((operand) => formatOf(operand.type)).length,
    floatResult,
    computes,
    isSquare:
      multiplies &&
      operands[0].kind === 'local' &&
      operands[1].kind === 'local' &&
      operands[0].name === operands[1].name,
    nnan: flags.includes('nnan'),
    ninf: flags.includes('ninf'),
    nsz: flags.includes('nsz'),
    contract: flags.includes('contract'),
    arcp: flags.includes('arcp'),
    readsValues: family === 'arithmetic' || family === 'library' || family === 'inspect',
    operandSite: { format: context.from, modes: denormalModes(fn, context.from) },
    resultSite: { format: context.to, modes: denormalModes(fn, context.to) },
  };
}

/** The whole meaning of a lane operation: poison, undef, flags, NaNs and choices around its formula. */
class GeneralOperation {
  private readonly instruction: Operation;
  private readonly rules: FloatRules;
  private readonly origin: Origin | undefined;
  private readonly makesPoison: boolean;
  private readonly readsValues: boolean;

  constructor(instruction: Operation, rules: FloatRules) {
    const { family, partial = false } = operations[instruction.op];
    this.instruction = instruction;
    this.rules = rules;
    this.origin = family === 'library' ? 'library' : isApproximating(instruction.flags) ? 'rewrite' : undefined;
    this.makesPoison = partial || instruction.flags.some((flag) => !harmlessFlags.has(flag));
    this.readsValues = rules.computes || family === 'inspect';
  }

  apply(machine: AbstractMachine, given: Lane[]): Lane {
    const { instruction, rules } = this;
    if (operations[rules.op].divides) this.prepareDivision(machine, given);
    if (given.includes(POISON)) return POISON;
    const hasUndef = given.some((lane) => sampleOf(lane) instanceof Undef);
    const bitwise = hasUndef ? bitwiseUndef(rules.op, rules.context, given) : undefined;
    if (bitwise !== undefined) return bitwise;
    const lanes = hasUndef ? given.map((lane, index) => this.withoutUndef(machine, lane, index)) : given;
    const nans: bigint[] = [];
    const operands = lanes.map((lane, index) => this.collapseNans(sampleOf(lane) as Settled | Pending, index, nans));
    const own: Indeterminacy | undefined = this.origin && { origin: this.origin, mayBePoison: false };
    let arbitrary = false;
    const permitted = (values: readonly Settled[]): Settled[] => {
      const results = permittedResults(rules, machine.settings, values, nans);
      if (results.includes(UB)) undefinedBehaviour(`${rules.op} divides by zero or overflows`);
      arbitrary ||= results.includes(ARBITRARY);
      return results.map((result) => (result === ARBITRARY ? 0n : result)) as Settled[];
    };
    let result = combine(machine, instruction, operands, permitted, this.nanFormat(operands[0]));
    const { resultBits } = rules.context;
    if (arbitrary) result = guess(machine, wholeUndef(resultBits), intType(resultBits), 'freeze');
    else if (hasUndef && resultBits === 1 && isEitherBit(result)) return wholeUndef(1);
    const indeterminacy = mergeIndeterminacy(indeterminacyOf(lanes), own);
    const mayBePoison = indeterminacy?.mayBePoison || this.makesPoison;
    return machine.markIndeterminate(result, indeterminacy && { origin: indeterminacy.origin, mayBePoison });
  }

  /** Division can be UB, so its operands cannot be left open. */
  private prepareDivision(machine: AbstractMachine, operands: Lane[]): void {
    const divisor = sampleOf(operands[1]);
    const neverZero = divisor instanceof Undef && divisor.bits !== 0n;
    operands[1] = machine.decide(neverZero ? this.withoutUndefBits(machine, divisor) : operands[1], 'a divisor');
    const { op, context } = this.rules;
    if (operands[1] === 0n) undefinedBehaviour(`${op} divides by zero`);
    if (operations[op].divides !== 'signed' || BigInt.asIntN(context.widthBits, operands[1]) !== -1n) return;
    operands[0] = machine.decide(operands[0], 'the dividend of a division by -1');
  }

  private withoutUndefBits(machine: AbstractMachine, { bits }: Undef): bigint {
    machine.dependOn({ origin: 'undef', mayBePoison: false });
    return bits;
  }

  private withoutUndef(machine: AbstractMachine, lane: Lane, index: number): Lane {
    const sample = sampleOf(lane);
    if (!(sample instanceof Undef)) return lane;
    const type = elementOf(this.instruction.operands[index].type) as ScalarType;
    return machine.markIndeterminate(guess(machine, sample, type, 'undef'), indeterminacyOf([lane]));
  }

  /** An operation that reads only values sees all NaNs as one, so their payloads are set aside in `nans`. */
  private collapseNans(lane: Settled | Pending, index: number, nans: bigint[]): Settled | Pending {
    const { context, floatOperands, op } = this.rules;
    if (!(lane instanceof Pending) || !this.readsValues || index >= floatOperands) return lane;
    const options = openOptions(lane);
    if (!allNans(context.from, options)) return lane;
    if (operations[op].openTies && options.some((nan) => isSignalling(context.from, nan))) return lane;
    nans.push(...options);
    return options[0];
  }

  private nanFormat(first: Settled | Pending): FloatRules['context']['to'] | undefined {
    const { computes, context, op } = this.rules;
    if (computes) return context.to;
    return operations[op].family === 'sign' && first instanceof Pending ? first.computedNan : undefined;
  }
}

function isEitherBit(lane: Lane): boolean {
  return lane instanceof Pending && !lane.options.includes(POISON) && lane.choice.taken < 0;
}

/** `instruction` has the flags that its function implies. `field` picks one of two results. */
export function laneOperation(fn: IrFunction, instruction: Operation, field = 0): LaneOperation {
  const rules = describe(fn, instruction, field);
  const general = new GeneralOperation(instruction, rules);
  const count = instruction.operands.filter((operand) => operand.kind !== 'verbatim').length;
  const inFull: LaneOperation = (machine, a, b, c) => general.apply(machine, ([a, b, c] as Lane[]).slice(0, count));
  const { context, formulas, computes, floatOperands, nnan, ninf, nsz } = rules;
  const approximate = operations[instruction.op].family === 'library' || isApproximating(instruction.flags);
  if (approximate || rules.contract) return inFull;

  // The common case: plain operands, and one plain result.
  const [evaluate, alternative] = formulas;
  const { from, to } = context;
  const flagged = nnan || ninf || nsz;
  const isOrdinary = (format: typeof from, bits: bigint): boolean =>
    !isNan(format, bits) && !isInfinite(format, bits) && !isZero(format, bits);
  const hasModes = rules.operandSite.modes !== undefined || rules.resultSite.modes !== undefined;
  const meetsSubnormal = (operands: readonly bigint[], result: bigint): boolean =>
    operands.some((operand, index) => index < floatOperands && isSubnormal(from, operand)) ||
    (computes && isSubnormal(to, result));
  return (machine, a, b, c) => {
    if (typeof a !== 'bigint' || typeof b !== 'bigint' || typeof c !== 'bigint') return inFull(machine, a, b, c);
    const result = evaluate(context, a, b, c);
    if (typeof result !== 'bigint' || (computes && isNan(to, result))) return inFull(machine, a, b, c);
    if (alternative && alternative(context, a, b, c) !== result) return inFull(machine, a, b, c);
    if ((hasModes || machine.settings.denormals) && meetsSubnormal([a, b, c], result)) return inFull(machine, a, b, c);
    if (!flagged) return result;
    const ordinary = [a, b, c].every((operand, index) => index >= floatOperands || isOrdinary(from, operand));
    return ordinary && (!rules.floatResult || isOrdinary(to, result)) ? result : inFull(machine, a, b, c);
  };
}
