import { flatMap } from '../base/lists.ts';
import { divide, multiply } from '../float/arithmetic.ts';
import {
  type FloatFormat,
  floatClasses,
  isInfinite,
  isNan,
  isSignalling,
  isSubnormal,
  isZero,
} from '../float/format.ts';
import { type LaneOperationName, operations } from '../ir/operations.ts';
import { type LaneContext, type LaneFunction, type LaneResult, POISON } from '../semantics/lane-semantics.ts';
import { sameSettled } from './combine.ts';
import { contracted } from './contraction.ts';
import { type FlushSite, mayMisclassify, operandAsFlushed, resultAsFlushed } from './flushing.ts';
import { rounded, type Settled, Unrounded } from './lanes.ts';
import type { RunSettings } from './machine.ts';
import { nanPatterns } from './nan.ts';
import { smallNans } from './small-nans.ts';

/** One instruction, as far as the rules around its formula need to know it. */
export interface FloatRules {
  readonly op: LaneOperationName;
  readonly context: LaneContext;
  readonly formulas: readonly LaneFunction[];
  /** How many of the leading operands are floats. */
  readonly floatOperands: number;
  readonly floatResult: boolean;
  /** Whether a NaN result's bits are LLVM's choice. */
  readonly computes: boolean;
  /** Whether it multiplies a value by itself. */
  readonly isSquare: boolean;
  readonly nnan: boolean;
  readonly ninf: boolean;
  readonly nsz: boolean;
  readonly contract: boolean;
  readonly isFromPtx: boolean;
  readonly arcp: boolean;
  /** Whether it reads its operands as numbers and not as bits, so that the denormal mode applies. */
  readonly readsValues: boolean;
  readonly operandSite: FlushSite;
  readonly resultSite: FlushSite;
}

type Result = LaneResult | Unrounded;

const bitsOf = (result: Result): LaneResult => (result instanceof Unrounded ? result.bits : result);

const isBanned = ({ nnan, ninf }: FloatRules, format: FloatFormat, bits: bigint): boolean =>
  (nnan && isNan(format, bits)) || (ninf && isInfinite(format, bits));

/** What `nsz` and the denormal mode let the operation take one operand for. */
function operandValues(rules: FloatRules, settings: RunSettings, bits: bigint, index: number): bigint[] {
  const { op, context, operandSite } = rules;
  const values = rules.readsValues
    ? operandAsFlushed(operandSite, bits, op === 'fcmp' || op === 'canonicalize', settings)
    : [bits];
  const zero = rules.nsz ? values.find((value) => isZero(context.from, value)) : undefined;
  if (zero === undefined) return values;
  settings.disputes?.add('nsz');
  // LLVM's analyses take a square to be positive and copysign to copy, with or without nsz.
  const isTrusted = rules.isSquare || (op === 'copysign' && index === 1);
  if (isTrusted && settings.side === 'new' && !settings.reading) return values;
  const flipped = zero ^ context.from.signBit;
  return values.includes(flipped) ? values : [...values, flipped];
}

function operandReadings(
  rules: FloatRules,
  settings: RunSettings,
  operands: readonly Settled[],
): (readonly Settled[])[] {
  let readings = [operands];
  for (let index = 0; index < rules.floatOperands; index++) {
    const bits = rounded(operands[index]) as bigint;
    const values = operandValues(rules, settings, bits, index);
    if (values.length === 1 && values[0] === bits) continue;
    readings = flatMap(values, (value) => readings.map((one) => (value === bits ? one : one.with(index, value))));
  }
  return readings;
}

/** The results of the operation's formulas. Every version of LLVM permits that of the first. */
function evaluated(rules: FloatRules, settings: RunSettings, operands: readonly bigint[]): LaneResult[] {
  const [a, b, c] = [operands[0], operands[1] ?? 0n, operands[2] ?? 0n];
  const { op, context } = rules;
  const results = rules.formulas.map((formula) => formula(context, a, b, c));
  if (op === 'is.fpclass' && mayMisclassify(rules.operandSite, a, settings)) {
    const small = floatClasses.zero | floatClasses.sub;
    if ([0, small].includes(Number(b) & small)) return [results[0], results[0] === 0n ? 1n : 0n];
  }
  // To a processor that flushes, the two are equal, and a comparison may pick either.
  const isTiny = (bits: bigint): boolean => isSubnormal(context.from, bits) || isZero(context.from, bits);
  if (
    settings.denormals?.isSet &&
    /^m(?:in|ax)/.test(op) &&
    isTiny(a) &&
    isTiny(b) &&
    (a | b) & context.from.magnitudeMask
  )
    return [...results, a, b];
  if (operations[op].heedsSignalling && settings.side === 'old') {
    const floats = operands.slice(0, rules.floatOperands);
    // Where the quiet bit is inverted, the C library takes LLVM's quiet NaNs for signalling ones.
    const signals = settings.ownNans === 'inverted' ? isNan : isSignalling;
    if (floats.some((bits) => signals(context.from, bits))) return [...results, context.to.preferredNan];
  }
  if (!operations[op].openTies || results[0] === results[1]) return results;
  settings.disputes?.add('minnum');
  const { reading, side, modelled } = settings;
  const open = isNan(context.from, a) || isNan(context.from, b) ? 'signalling' : 'zeros';
  const isOpen = reading ? reading.openInMinnum === open : side === 'old' || (modelled && open === 'zeros');
  return isOpen ? results : results.slice(0, 1);
}

/** After LLVM 22 only an operand's zero may flip, and its analyses already assume so. An integer has no such zero. */
function flipsResult({ nsz, floatOperands }: FloatRules, { reading, side, disputes }: RunSettings): boolean {
  if (!nsz) return false;
  disputes?.add('nsz');
  return reading ? reading.flipsResults || floatOperands === 0 : side === 'old';
}

/** Every result that a float operation permits. `nans` are the patterns that its operands may have. */
export function permittedResults(
  rules: FloatRules,
  settings: RunSettings,
  operands: readonly Settled[],
  nans: readonly bigint[],
): Result[] {
  const { from, to, small } = rules.context;
  const floats = operands.slice(0, rules.floatOperands).map(rounded) as bigint[];
  if (floats.some((operand) => isBanned(rules, from, operand))) return [POISON];
  if (small && floats.some((operand) => isNan(from, operand)))
    return smallNans(from, small, floats.concat(nans), settings);
  const candidates: Result[] = [];
  for (const reading of operandReadings(rules, settings, operands)) {
    const fused = contracted(rules, settings, reading);
    const bits = reading.map(rounded) as bigint[];
    for (const result of fused) candidates.push(result);
    for (const result of settings.fusion === 'always' && fused.length > 0 ? [] : evaluated(rules, settings, bits))
      if (!fused.some((other) => bitsOf(other) === result)) candidates.push(result);
    if (rules.arcp && rules.op === 'fdiv') candidates.push(multiply(to, bits[0], divide(to, to.one, bits[1])));
  }
  const results: Result[] = [];
  const add = (result: Result): void => {
    if (!results.some((other) => sameSettled(other as Settled, result as Settled))) results.push(result);
  };
  const canonicalizes = rules.op === 'canonicalize';
  for (const candidate of candidates) {
    const value = bitsOf(candidate);
    if (typeof value !== 'bigint' || !rules.floatResult) add(candidate);
    else if (isBanned(rules, to, value)) add(POISON);
    else if (rules.computes && isNan(to, value))
      for (const nan of nanPatterns(from, to, nans.length > 0 ? floats.concat(nans) : floats, canonicalizes, settings))
        add(nan);
    else {
      for (const bits of rules.computes ? resultAsFlushed(rules.resultSite, value, canonicalizes, settings) : [value]) {
        add(bits === value ? candidate : bits);
        if (isZero(to, bits) && flipsResult(rules, settings)) add(bits ^ to.signBit);
      }
    }
  }
  return results;
}
