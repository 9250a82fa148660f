import { difference, type Exact, negate } from '../float/exact.ts';
import { decode, round } from '../float/round.ts';
import type { Program } from '../ir/module.ts';
import type { LaneOperationName } from '../ir/operations.ts';
import { reachedInstructions } from '../ir/reach.ts';
import { contractible } from '../semantics/float-semantics.ts';
import type { FloatRules } from './float-rules.ts';
import { rounded, type Settled, Unrounded } from './lanes.ts';
import type { RunSettings } from './machine.ts';

/** The contractions that back ends make: which operations take in the unrounded result of which. */
const knownContractions: Readonly<Partial<Record<LaneOperationName, readonly LaneOperationName[]>>> = {
  fmul: ['fadd', 'fsub'],
  sqrt: ['fdiv'],
  fma: ['fptrunc'],
};

const fusible: ReadonlySet<string> = new Set(Object.entries(knownContractions).flat(2));

class UnroundedResult extends Unrounded {
  readonly producer: LaneOperationName;

  constructor(bits: bigint, exact: Exact, producer: LaneOperationName) {
    super(bits, exact);
    this.producer = producer;
  }
}

/** These lose nothing, so a result passes through them to the operation that it is fused with. */
const transparent: Readonly<Partial<Record<LaneOperationName, (a: Exact) => Exact>>> = {
  fneg: negate,
  fabs: (a) => (a.negative ? negate(a) : a),
  fpext: (a) => a,
};

/** The results under `contract`: with each operand's last rounding kept or dropped, and their own still open. */
export function contracted(rules: FloatRules, settings: RunSettings, operands: readonly Settled[]): Settled[] {
  const { op, context } = rules;
  const [first] = operands;
  const passOn = transparent[op];
  const { fusion } = settings;
  if (passOn && first instanceof UnroundedResult && !(fusion && op === 'fpext')) {
    const bits = rules.formulas[0](context, first.bits, 0n, 0n) as bigint;
    return [new UnroundedResult(bits, passOn(first.exact), first.producer)];
  }
  const formula = rules.contract && contractible[op as keyof typeof contractible];
  if (!formula) return [];
  settings.disputes?.add('leniency');
  const hasEveryFreedom = settings.side === 'old' || settings.reading !== undefined;
  if (fusion ? fusion === 'never' : !hasEveryFreedom && !settings.fuses) return [];
  const isFree = hasEveryFreedom && !fusion && !rules.isFromPtx;

  const floats = operands.slice(0, rules.floatOperands);
  let readings = [floats.map((value) => decode(context.from, rounded(value) as bigint))];
  for (const [index, value] of floats.entries()) {
    if (!(value instanceof UnroundedResult && (isFree || knownContractions[value.producer]?.includes(op)))) continue;
    // A fused multiply-add takes in only one product.
    const others = isFree ? readings : readings.slice(0, 1);
    readings = [...readings, ...others.map((reading) => reading.with(index, value.exact))];
  }
  if (fusion === 'always' && readings.length > 1) readings.shift();
  const whole = rounded(operands[rules.floatOperands] ?? 0n) as bigint;
  return readings.map((reading) => {
    const exact = formula(reading, context, whole);
    const bits = round(context.to, exact, context.rounding);
    const isOpen = exact.kind === 'finite' && (isFree || op in knownContractions);
    const isLost = isOpen && difference(exact, decode(context.to, bits)).significand !== 0n;
    return isLost ? new UnroundedResult(bits, exact, op) : bits;
  });
}

/** The operations that could be part of a known contraction. A narrowing seldom has flags, and needs an `fma`. */
function fusibleParts(program: Program): { readonly flagged: number; readonly plain: number } {
  const instructions = reachedInstructions(program);
  const hasFma = instructions.some(({ op }) => op === 'fma');
  const parts = instructions.filter(({ op }) => fusible.has(op) && (op !== 'fptrunc' || hasFma));
  const flagged = parts.filter(({ flags }) => flags.includes('contract')).length;
  return { flagged, plain: parts.length - flagged };
}

/** Whether the program may make every contraction that a back end could find in a later form of it. */
export function contractsThroughout(program: Program): boolean {
  const { flagged, plain } = fusibleParts(program);
  return flagged > 1 && plain === 0;
}

/** Whether operations without `contract` have given way in a program that has it. */
export function maySpreadContract(before: Program, after: Program): boolean {
  const now = fusibleParts(after);
  return now.flagged > 1 && now.plain < fusibleParts(before).plain;
}
