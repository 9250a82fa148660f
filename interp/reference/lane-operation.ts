import { remembering } from '../base/remembering.ts';
import { isInfinite, isNan, isSignalling, isSubnormal, isZero } from '../float/format.ts';
import { smallAsHalf } from '../float/small-formats.ts';
import { fromPtx, hasAttribute } from '../ir/attributes.ts';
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
import { mayHaveBeenTiny } from './flushing.ts';
import {
  Choice,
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
import { nanPatterns } from './nan.ts';
import { bitwiseUndef, guess } from './undef.ts';

/** An instruction on one lane. Operands that it does not have are `0n`. */
export type LaneOperation = (machine: AbstractMachine, a: Lane, b: Lane, c: Lane) => Lane;

const harmlessFlags: ReadonlySet<Flag> = new Set<Flag>(['nsz', 'reassoc', 'arcp', 'contract', 'afn']);

export const isApproximating = (flags: readonly Flag[]): boolean =>
  flags.some((flag) => flag === 'reassoc' || flag === 'arcp' || flag === 'afn');

const isSquare = ({ op, operands: [a, b] }: Operation): boolean =>
  operations[op].multiplies === true && a.kind === 'local' && b.kind === 'local' && a.name === b.name;

function describe(fn: IrFunction, instruction: Operation, field: number): FloatRules {
  const { flags, operands } = instruction;
  const op = instruction.op as LaneOperationName;
  const { family } = operations[op];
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
    isSquare: isSquare(instruction),
    nnan: flags.includes('nnan'),
    ninf: flags.includes('ninf'),
    nsz: flags.includes('nsz'),
    contract: flags.includes('contract'),
    isFromPtx: hasAttribute(fn.attributes, fromPtx.name),
    arcp: flags.includes('arcp'),
    readsValues: family === 'arithmetic' || family === 'library' || family === 'inspect',
    operandSite: { format: context.from, modes: denormalModes(fn, context.from) },
    resultSite: { format: context.to, modes: denormalModes(fn, context.to) },
  };
}

/** The whole meaning of a lane operation: poison, undef, flags, NaNs and choices. Like instructions share one. */
class GeneralOperation {
  private readonly instruction: Operation;
  private readonly rules: FloatRules;
  private readonly origin: Origin | undefined;
  private readonly makesPoison: boolean;
  private readonly readsValues: boolean;
  /** Whether it is arithmetic with one formula, and without flags or denormal modes. */
  private readonly isPlain: boolean;

  constructor(instruction: Operation, rules: FloatRules) {
    const { family, partial = false } = operations[instruction.op];
    this.instruction = instruction;
    this.rules = rules;
    this.origin = family === 'library' ? 'library' : isApproximating(instruction.flags) ? 'rewrite' : undefined;
    this.makesPoison = partial || instruction.flags.some((flag) => !harmlessFlags.has(flag));
    this.readsValues = rules.computes || family === 'inspect';
    const hasModes = rules.operandSite.modes !== undefined || rules.resultSite.modes !== undefined;
    const hasOneResult = rules.formulas.length === 1 && !operations[instruction.op].openTies;
    this.isPlain =
      family === 'arithmetic' && rules.computes && hasOneResult && !hasModes && instruction.flags.length === 0;
  }

  /** `site` is the instruction that runs, which its choices are noted under. */
  apply(machine: AbstractMachine, site: Operation, given: Lane[]): Lane {
    const { rules } = this;
    if (operations[rules.op].divides) this.prepareDivision(machine, given);
    if (given.includes(POISON)) return POISON;
    const nan = this.isPlain && !machine.settings.denormals ? this.passedNan(machine, site, given) : undefined;
    if (nan) return nan;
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
    let result = combine(machine, site, operands, permitted, this.nanFormat(operands[0]));
    const { resultBits } = rules.context;
    if (arbitrary) result = guess(machine, wholeUndef(resultBits), intType(resultBits), 'freeze');
    else if (hasUndef && resultBits === 1 && isEitherBit(result)) return wholeUndef(1);
    const indeterminacy = mergeIndeterminacy(indeterminacyOf(lanes), own);
    const mayBePoison = indeterminacy?.mayBePoison || this.makesPoison;
    return machine.markIndeterminate(result, indeterminacy && { origin: indeterminacy.origin, mayBePoison });
  }

  /** A shorter way to what `apply` gives when a NaN results. Once there is one, it flows through all that follows. */
  private passedNan({ settings }: AbstractMachine, site: Operation, given: readonly Lane[]): Lane | undefined {
    const { op, context, formulas, floatOperands } = this.rules;
    const values: bigint[] = [];
    const nans: bigint[] = [];
    for (const lane of given) {
      if (typeof lane !== 'bigint' && !(lane instanceof Pending)) return undefined;
      const value = this.collapseNans(lane, values.length, nans);
      if (typeof value !== 'bigint') return undefined;
      values.push(value);
    }
    const result = formulas[0](context, values[0], values[1] ?? 0n, values[2] ?? 0n);
    if (typeof result !== 'bigint' || !isNan(context.to, result)) return undefined;
    const sources = values.slice(0, floatOperands).concat(nans);
    const patterns = nanPatterns(context.from, context.to, sources, op === 'canonicalize', settings);
    return new Pending(new Choice(site), patterns, context.to);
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
    // A small format's NaN passes on its payload as the half of the same value would.
    if (context.small && floatOperands === 0)
      for (const bits of lane instanceof Pending ? openOptions(lane) : [lane])
        if (typeof bits === 'bigint') nans.push(smallAsHalf(context.small, bits));
    if (!(lane instanceof Pending) || !this.readsValues || index >= floatOperands) return lane;
    const options = openOptions(lane);
    if (!allNans(context.from, options)) return lane;
    const { openTies, heedsSignalling } = operations[op];
    if ((openTies || heedsSignalling) && options.some((nan) => isSignalling(context.from, nan))) return lane;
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

/** The common case: plain operands, and one plain result. Gives undefined for any other. */
type Shortcut = (machine: AbstractMachine, a: Lane, b: Lane, c: Lane) => bigint | undefined;

function shortcutFor(instruction: Operation, rules: FloatRules): Shortcut {
  const { context, formulas, computes, floatOperands, nnan, ninf, nsz } = rules;
  const approximate = operations[instruction.op].family === 'library' || isApproximating(instruction.flags);
  if (approximate || rules.contract) return () => undefined;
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
    if (typeof a !== 'bigint' || typeof b !== 'bigint' || typeof c !== 'bigint') return undefined;
    const result = evaluate(context, a, b, c);
    if (typeof result !== 'bigint' || (computes && isNan(to, result))) return undefined;
    if (alternative && alternative(context, a, b, c) !== result) return undefined;
    if ((hasModes || machine.settings.denormals) && meetsSubnormal([a, b, c], result)) return undefined;
    if (computes && mayHaveBeenTiny(to, result, machine.settings)) return undefined;
    if (!flagged) return result;
    const ordinary = [a, b, c].every((operand, index) => index >= floatOperands || isOrdinary(from, operand));
    return ordinary && (!rules.floatResult || isOrdinary(to, result)) ? result : undefined;
  };
}

interface Meaning {
  readonly general: GeneralOperation;
  readonly shortcut: Shortcut;
  readonly operandCount: number;
}

/** By a function's attributes, which hold its denormal modes, and then by all else that a meaning depends on. */
const meanings = remembering((_: IrFunction['attributes']) => new Map<string, Meaning>());
const meaningsKept = 4096;

function meaningOf(fn: IrFunction, instruction: Operation, field: number): Meaning {
  const { op, type, flags, predicate, operands } = instruction;
  let key = `${op} ${field} ${type.text} ${predicate} ${flags} ${isSquare(instruction)} ${instruction.constraint?.rounding}`;
  for (const operand of operands) key += ` ${operand.kind === 'verbatim' ? operand.text : operand.type.text}`;
  const known = meanings(fn.attributes);
  let meaning = known.get(key);
  if (!meaning) {
    const rules = describe(fn, instruction, field);
    meaning = {
      general: new GeneralOperation(instruction, rules),
      shortcut: shortcutFor(instruction, rules),
      operandCount: operands.filter((operand) => operand.kind !== 'verbatim').length,
    };
    // Most functions have the same empty list of attributes, which outlives them.
    if (known.size >= meaningsKept) known.clear();
    known.set(key, meaning);
  }
  return meaning;
}

/** `instruction` has the flags that its function implies. `field` picks one of two results. */
export function laneOperation(fn: IrFunction, instruction: Operation, field = 0): LaneOperation {
  const { general, shortcut, operandCount } = meaningOf(fn, instruction, field);
  return (machine, a, b, c) =>
    shortcut(machine, a, b, c) ??
    general.apply(machine, instruction, operandCount === 2 ? [a, b] : ([a, b, c] as Lane[]).slice(0, operandCount));
}
