import { divide, multiply } from '../float/arithmetic.ts';
import { difference, type Exact, negate } from '../float/exact.ts';
import { type FloatFormat, isInfinite, isNan, isSubnormal, isZero } from '../float/format.ts';
import { decode, round } from '../float/round.ts';
import type { DenormalMode, DenormalModes } from '../ir/float-environment.ts';
import { type LaneOperationName, operations } from '../ir/operations.ts';
import { contractible } from '../semantics/float-semantics.ts';
import { type LaneContext, type LaneFunction, type LaneResult, POISON } from '../semantics/lane-semantics.ts';
import { sameSettled } from './combine.ts';
import { rounded, type Settled, Unrounded } from './lanes.ts';
import type { RunSettings, Side } from './machine.ts';
import { nanPatterns } from './nan.ts';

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
  readonly arcp: boolean;
  readonly operandModes: DenormalModes | undefined;
  readonly resultModes: DenormalModes | undefined;
}

/** What a subnormal may be replaced by. */
function flushed(format: FloatFormat, bits: bigint, mode: DenormalMode | undefined): bigint[] {
  if (mode === undefined || mode === 'ieee' || !isSubnormal(format, bits)) return [];
  const signed = bits & format.signBit;
  return mode === 'dynamic' ? [signed, 0n] : [mode === 'preservesign' ? signed : 0n];
}

const isBanned = ({ nnan, ninf }: FloatRules, format: FloatFormat, bits: bigint): boolean =>
  (nnan && isNan(format, bits)) || (ninf && isInfinite(format, bits));

/** The operands as they are, and as `nsz` and the denormal mode let the operation see them. */
function operandReadings(rules: FloatRules, operands: bigint[], side: Side): bigint[][] {
  const { from } = rules.context;
  let readings = [operands];
  for (let index = 0; index < rules.floatOperands; index++) {
    const others = flushed(from, operands[index], rules.operandModes?.input);
    // LLVM's analyses take a square to be positive and copysign to copy, with or without nsz.
    const isTrusted = side === 'new' && (rules.isSquare || (rules.op === 'copysign' && index === 1));
    if (rules.nsz && !isTrusted && isZero(from, operands[index])) others.push(operands[index] ^ from.signBit);
    if (others.length === 0) continue;
    readings = [...readings, ...readings.flatMap((reading) => others.map((other) => reading.with(index, other)))];
  }
  return readings;
}

function withExact(format: FloatFormat, bits: bigint, exact: Exact): Settled {
  const lost = exact.kind === 'finite' && difference(exact, decode(format, bits)).significand !== 0n;
  return lost ? new Unrounded(bits, exact) : bits;
}

/** The results under `contract`: with each operand's last rounding kept or dropped, and their own still open. */
function contracted(rules: FloatRules, { side, fuses }: RunSettings, operands: readonly Settled[]): Settled[] {
  const { op, context } = rules;
  const [first, second = 0n] = operands;
  // These two lose nothing, so a product passes through them to the addition that it is fused with.
  if (first instanceof Unrounded && (op === 'fneg' || op === 'fpext')) {
    const bits = rules.formulas[0](context, first.bits, 0n, 0n) as bigint;
    return [new Unrounded(bits, op === 'fneg' ? negate(first.exact) : first.exact)];
  }
  const formula = rules.contract && (side === 'old' || fuses) && contractible[op as keyof typeof contractible];
  if (!formula) return [];
  const consumes = side === 'old' || op === 'fadd' || op === 'fsub';
  const produces = side === 'old' || op === 'fmul';
  const readings = (value: Settled): Exact[] => [
    decode(context.from, rounded(value) as bigint),
    ...(consumes && value instanceof Unrounded ? [value.exact] : []),
  ];
  return readings(first).flatMap((a, firstDropped) =>
    readings(second).flatMap((b, secondDropped) => {
      // A fused multiply-add takes in only one product.
      if (side === 'new' && firstDropped && secondDropped) return [];
      const exact = formula(a, b);
      const bits = round(context.to, exact);
      return [produces ? withExact(context.to, bits, exact) : bits];
    }),
  );
}

/** Every result that a float operation permits. `nans` are the patterns that its operands may have. */
export function permittedResults(
  rules: FloatRules,
  settings: RunSettings,
  operands: readonly Settled[],
  nans: readonly bigint[],
): (LaneResult | Unrounded)[] {
  const { context } = rules;
  const { from, to } = context;
  const bits = operands.map(rounded) as bigint[];
  const floats = bits.slice(0, rules.floatOperands);
  if (floats.some((operand) => isBanned(rules, from, operand))) return [POISON];
  const candidates: (LaneResult | Unrounded)[] = contracted(rules, settings, operands);
  const known = candidates.map((candidate) => (candidate instanceof Unrounded ? candidate.bits : candidate));
  for (const [a, b = 0n, c = 0n] of operandReadings(rules, bits, settings.side)) {
    // Only some versions of LLVM let minnum turn a signalling NaN into a NaN, so that is not held against a new program.
    const unsure = settings.side === 'new' && operations[rules.op].openTies && (isNan(from, a) || isNan(from, b));
    for (const formula of unsure ? rules.formulas.slice(0, 1) : rules.formulas) {
      const result = formula(context, a, b, c);
      if (!known.includes(result)) candidates.push(result);
    }
    if (rules.arcp && rules.op === 'fdiv') candidates.push(multiply(to, a, divide(to, to.one, b)));
  }
  const results: (LaneResult | Unrounded)[] = [];
  const add = (result: LaneResult | Unrounded): void => {
    if (!results.some((other) => sameSettled(other as Settled, result as Settled))) results.push(result);
  };
  for (const candidate of candidates) {
    const value = candidate instanceof Unrounded ? candidate.bits : candidate;
    if (typeof value !== 'bigint' || !rules.floatResult) add(candidate);
    else if (isBanned(rules, to, value)) add(POISON);
    else if (rules.computes && isNan(to, value)) nanPatterns(from, to, [...floats, ...nans], settings).forEach(add);
    else {
      add(candidate);
      flushed(to, value, rules.resultModes?.output).forEach(add);
      // After LLVM 22 only an operand's zero may flip, and its analyses already assume so.
      if (rules.nsz && settings.side === 'old' && isZero(to, value)) add(value ^ to.signBit);
    }
  }
  return results;
}
