import { type Loosened, withoutOneAnnotation } from '../../fuzz/reduce/details.ts';
import { Unsupported } from '../../interp/base/errors.ts';
import { convert } from '../../interp/float/arithmetic.ts';
import type { Exact } from '../../interp/float/exact.ts';
import { formats } from '../../interp/float/format.ts';
import { decode, round } from '../../interp/float/round.ts';
import { type DenormalMode, hasDenormalModes } from '../../interp/ir/float-environment.ts';
import { type Instruction, isTerminator, type Operation } from '../../interp/ir/instructions.ts';
import { instructionsOf, withFunctions } from '../../interp/ir/module.ts';
import { floatTypes } from '../../interp/ir/types.ts';
import { type Bounds, licence, regroupingLicences, showBounds } from '../../interp/reference/bounds/bounds.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import { type Lane, Pending, peek } from '../../interp/reference/lanes.ts';
import { visibleLanes } from '../../interp/reference/outcome.ts';
import { asBoth } from '../../interp/reference/shown-values.ts';
import type { Race } from '../../interp/reference/threads/races.ts';
import type { Trace } from '../../interp/reference/trace.ts';
import { findDivergence, rewrittenBehind, type Traces } from '../../interp/refinement/divergence.ts';
import { Judge } from '../../interp/refinement/judge.ts';
import { leadingDifference, symptomOf } from '../../interp/refinement/symptom.ts';
import { newLoadRace, newStoreRace } from '../../interp/refinement/thread-match.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import { laneContext } from '../../interp/semantics/semantics.ts';
import type { Finding } from '../check/finding.ts';
import type { Cause } from './cause.ts';
import { exactResult } from './exact-result.ts';
import { codeOf, listed, quote } from './quote.ts';

/** Every digit, as a binary fraction has finitely many. */
function exactDecimal({ negative, significand, exponent }: Exact): string {
  const places = Math.max(0, -exponent);
  const digits = String(exponent >= 0 ? significand << BigInt(exponent) : significand * 5n ** BigInt(places)).padStart(
    places + 1,
    '0',
  );
  const fraction = digits.slice(digits.length - places).replace(/0+$/, '');
  return `${negative ? '-' : ''}${digits.slice(0, digits.length - places)}${fraction && `.${fraction}`}`;
}

/** The numbers of a double rounding. */
export interface TwoRoundings {
  readonly exact: string;
  readonly wideFormat: string;
  /** The wide value, which is the midpoint of `lower` and `upper`. */
  readonly midpoint: string;
  readonly midpointBits: string;
  readonly lower: string;
  readonly upper: string;
  /** The neighbour that one rounding gives. Two give the other. */
  readonly right: 'lower' | 'upper';
}

export function twoRoundings({ before }: Traces, { sites, variant }: Cause): TwoRoundings | undefined {
  const wide = variant === 'double' || variant === 'x86_fp80' ? formats[variant] : formats.float;
  const changed = new Set(sites);
  for (const { instruction, result, operands } of before.events.filter((event) => changed.has(event.instruction))) {
    const { to } = laneContext(instruction as Operation);
    for (const lane of result.keys()) {
      const bits = operands.map((lanes) => (lanes.length > 0 ? peek(lanes[lane] ?? lanes[0]) : undefined));
      const value = bits.every((one) => typeof one === 'bigint')
        ? exactResult(instruction as Operation, bits)
        : undefined;
      if (value?.kind !== 'finite') continue;
      const [once, halfway] = [round(to, value), round(wide, value)];
      const twice = convert(wide, to, halfway);
      if (once === twice) continue;
      const isLower = once < twice !== value.negative;
      const [lower, upper] = (isLower ? [once, twice] : [twice, once]).map((one) => asBoth(floatTypes[to.name], one));
      const midpointBits = `0x${halfway.toString(16).padStart(wide.widthBits / 4, '0')}`;
      return {
        exact: exactDecimal(value),
        wideFormat: wide.name,
        midpoint: exactDecimal(decode(wide, halfway)),
        midpointBits,
        lower,
        upper,
        right: isLower ? 'lower' : 'upper',
      };
    }
  }
  return undefined;
}

function aboutDoubleRounding(site: Instruction, roundings: TwoRoundings | undefined, wide: string | undefined): string {
  const what = `${quote(site)} is rounded twice, first to ${wide}`;
  if (!roundings) return `${what}.`;
  const { exact, midpoint, midpointBits, lower, upper, right } = roundings;
  const [once, twice] = right === 'lower' ? [lower, upper] : [upper, lower];
  return (
    `${what}. Its exact value is ${exact}. The nearest ${wide} is ${midpointBits} (${midpoint}), the midpoint of ${lower} and ${upper}, ` +
    `and that tie goes to the even one, ${twice}. Rounding once gives ${once}.`
  );
}

const isPoison = (lanes: readonly Lane[]): boolean => lanes.some((lane) => peek(lane) === POISON);

/** The instructions that make poison from operands that are none, in the order in which they do. */
const poisonSources = ({ events }: Trace): Instruction[] =>
  events.filter(({ result, operands }) => isPoison(result) && !operands.some(isPoison)).map((one) => one.instruction);

/** Each is a run of both programs, so a long function gets fewer. */
const annotationsTried = { most: 200, fewest: 12, instructions: 40_000 } as const;

/** If there are too many to try: those where poison starts or the programs part, then the function's own, then others. */
function likeliestAnnotations(traces: Traces, after: Trace): Loosened[] {
  const { fn } = after.program;
  const { most, fewest, instructions } = annotationsTried;
  const count = Math.max(fewest, Math.min(most, Math.floor(instructions / instructionsOf(fn).length)));
  const all = [...withoutOneAnnotation(fn)];
  if (all.length <= count) return all;
  const divergence = findDivergence(traces);
  const behind = divergence ? rewrittenBehind(after, traces.before, divergence.after) : [];
  // Where there is UB, the run ends in the instruction after its last event.
  const last = after.events.at(-1)?.instruction;
  const stop = instructionsOf(fn).find((_, at, list) => list[at - 1] === last);
  const near = [behind[0], poisonSources(after)[0], stop, undefined, ...poisonSources(after), ...behind];
  const ranks = new Map([...new Set(near)].map((instruction, rank) => [instruction, rank]));
  const rankOf = ({ from }: Loosened): number => ranks.get(from) ?? ranks.size;
  return all.sort((a, b) => rankOf(a) - rankOf(b)).slice(0, count);
}

/** The one flag or attribute of the new program without which this input no longer shows the symptom. */
function causingAnnotation({ before, after, shape, input, mismatch }: Finding, traces: Traces): string | undefined {
  if (!after || !traces.after) return undefined;
  const judge = new Judge(before, shape);
  for (const { make, dropped, from } of likeliestAnnotations(traces, traces.after)) {
    const fn = make();
    try {
      const interpreter = new Interpreter({ module: withFunctions(after.module, [fn]), fn }, shape);
      const judgement = judge.judge(input, interpreter, 1000 + 4 * (mismatch.before.steps + mismatch.after.steps));
      const remains =
        judgement.kind === 'mismatch' &&
        symptomOf(judgement) === symptomOf(mismatch) &&
        judgement.after.kind === mismatch.after.kind;
      if (!remains && judgement.kind !== 'gave-up') return from ? `${dropped} on ${quote(from)}` : dropped;
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
    }
  }
  return undefined;
}

function aboutPoison(finding: Finding, traces: Traces): string {
  const { after: outcome } = finding.mismatch;
  const what =
    outcome.kind === 'ub' ? `The new program has UB (${outcome.reason})` : 'The new program gives poison or undef';
  const annotation = causingAnnotation(finding, traces);
  if (annotation) return `${what}, and the old one does not. It comes from ${annotation}.`;
  const source = traces.after && poisonSources(traces.after).at(0);
  if (source) return `${what}, and the old one does not. It starts at ${quote(source)}.`;
  return finding.input.includes('poison')
    ? `${what}: it passes on a poison argument that the old one keeps from the result.`
    : `${what}, and the old one does not.`;
}

function aboutAccuracy(bounds: Bounds | undefined): string {
  const policy = "LLVM promises no accuracy here, so this bound is halfcheck's own.";
  if (!bounds)
    return `The old result is a special case of a library function, or is the same for any error that its operations may have. ${policy}`;
  const { licences, ulps } = bounds;
  const range = showBounds(bounds);
  if (licences & licence.estimate)
    return `Under afn the old result is an estimate, here from ${range}. The new one is outside such bounds on most ordinary inputs. ${policy}`;
  const given = [
    ...(licences & regroupingLicences ? ['in any order of evaluation'] : []),
    ...(ulps > 0 ? [`with an error of ${ulps} ulps in each inexact operation`] : []),
  ];
  return `The old result lies from ${range}, ${given.join(' and ') || 'in any order of evaluation'}. The new one is outside that. ${policy}`;
}

const remainderKinds: Readonly<Record<string, string>> = {
  'ieee-remainder': 'the IEEE remainder, whose quotient is rounded to nearest and not toward zero',
  floored: "the floored remainder, which has the divisor's sign",
  "divisor's sign": "the right magnitude with the divisor's sign",
};

const modeNames: Readonly<Record<DenormalMode, string>> = {
  ieee: 'ieee',
  preservesign: 'preserve-sign',
  positivezero: 'positive-zero',
  dynamic: 'dynamic',
};

const mostForRewrite = 12;

/** What the pass took away and put in. Of a large change, only what lies behind the first wrong value. */
function aboutRewrite({ before, after, unlinked, mismatch }: Finding, traces: Traces): string {
  if (!after || !traces.after) return '';
  const [old, made] = [unlinked?.before ?? before, unlinked?.after ?? after].map(({ fn }) => instructionsOf(fn));
  const only = (own: readonly Instruction[], other: readonly Instruction[]): Instruction[] => {
    const kept = new Set(other.map(codeOf));
    const changed = own.filter((instruction) => !kept.has(codeOf(instruction)));
    return changed.every(isTerminator) ? changed : changed.filter(({ op }) => op !== 'ret');
  };
  let [removed, added] = [only(old, made), only(made, old)];
  if (removed.length + added.length > mostForRewrite) {
    const divergence = findDivergence(traces);
    removed = divergence ? rewrittenBehind(traces.before, traces.after, divergence.before).reverse() : [];
    added = divergence ? rewrittenBehind(traces.after, traces.before, divergence.after).reverse() : [];
  }
  const isShort = removed.length + added.length <= mostForRewrite;
  if (isShort && removed.length > 0 && added.length > 0)
    return `The rewrite replaces ${listed(removed)} with ${listed(added)}.`;
  if (isShort && removed.length + added.length > 0)
    return `The rewrite ${removed.length > 0 ? 'drops' : 'adds'} ${listed([...removed, ...added])}.`;
  const last = removed.at(-1);
  if (last) return `The rewrite is in the code that computes ${quote(last)}.`;
  return symptomOf(mismatch) === 'number' ? 'The new program gives another result.' : '';
}

/** The cause in a sentence or three. */
export function because(finding: Finding, cause: Cause, traces: Traces): string {
  const mode = finding.mismatch.before.settings?.denormals?.dynamic;
  const isDynamic = finding.before.fn.attributes.some(
    ({ name, argument }) => name.includes('denormal') && argument?.includes('dynamic'),
  );
  const where =
    mode && isDynamic ? ` Here the dynamic mode is "${modeNames[mode.output]},${modeNames[mode.input]}".` : '';
  const rewrite = cause.sites.length === 0 && cause.class !== 'accuracy' ? aboutRewrite(finding, traces) : '';
  return [aboutClass(finding, cause, traces), rewrite].filter(Boolean).join(' ') + where;
}

function aboutRace({ before, after }: Finding['mismatch']): string {
  const stores = newStoreRace(before, after);
  const { object, threads } = (stores ?? newLoadRace(before, after)) as Race;
  const access = stores ? 'stores there too' : 'loads the same bytes';
  return `In the new program thread ${threads[0]} stores to ${object.name} and thread ${threads[1]} ${access}, with no barrier between them.`;
}

function aboutMachineCode({ before, unlinked }: Finding): string {
  const instructions = instructionsOf((unlinked?.before ?? before).fn).filter((one) => !isTerminator(one));
  if (instructions.length === 0) return 'The machine code does not return what the program does.';
  return `The machine code for ${listed(instructions)} gives another result.`;
}

function aboutClass(finding: Finding, cause: Cause, traces: Traces): string {
  const sites = listed(cause.sites);
  const through = (): string => {
    const annotation = causingAnnotation(finding, traces);
    return annotation ? ` It comes from ${annotation}.` : '';
  };
  const difference = leadingDifference(finding.mismatch);
  switch (cause.class) {
    case 'poison':
      return aboutPoison(finding, traces);
    case 'memory': {
      const lacks =
        difference.kind === 'value' && difference.place.kind === 'memory' && difference.place.storedBy === 'old';
      return lacks
        ? 'The new program lacks a store that the old one makes.'
        : 'The new program makes a store that the old one does not.';
    }
    case 'race':
      return aboutRace(finding.mismatch);
    case 'exception':
      return 'The values agree, but fpexcept.strict keeps each floating-point exception, and a function that never ignores them may gain none.';
    case 'nan-bits':
      return visibleLanes(finding.mismatch.before).some((lane) => lane instanceof Pending && lane.computedNan)
        ? 'The old program computes this NaN, but sets its sign or makes it quiet. The new one can give a NaN that it cannot.'
        : 'The old program only moves this NaN or changes its sign, so its bits must stay. The new one computes with it, or changes it.';
    case 'signed-zero':
      return `The new program can give a zero of the other sign, which no flag of the old one permits.${through()}`;
    case 'contraction':
      return `A multiplication is fused into ${sites}, so the product is never rounded.`;
    case 'double-rounding':
      return aboutDoubleRounding(cause.sites[0], twoRoundings(traces, cause), cause.variant);
    case 'excess-precision':
      return `The result of ${sites} is used without being rounded to its own type, as if it were kept in ${cause.variant}.`;
    case 'remainder':
      return `${sites} is computed as ${remainderKinds[cause.variant ?? ''] ?? `x - n * y with n from a rounded quotient (${cause.variant}), which is not exact`}.`;
    case 'subnormal':
      return hasDenormalModes(finding.before.fn)
        ? "A subnormal operand or result is not treated as the function's denormal mode says."
        : 'A subnormal operand or result is flushed to zero.';
    case 'split-fma':
      return `${sites} is split into a multiplication and an addition, so the product is rounded.`;
    case 'reassociation':
      return `The operands of ${sites} are ${cause.variant ? 'regrouped with those of the operation before' : 'combined in another order'}, which no reassoc permits.`;
    case 'rounding-direction':
      return `${sites} rounds in another direction: ${cause.variant}.`;
    case 'narrowed':
      return `${sites} is done in ${cause.variant}, which lacks the range or the precision of its values.`;
    case 'fast-math':
      return `The new program has a rewrite flag that the old one lacks, and the rewrite changes the result.${through()}`;
    case 'accuracy':
      return aboutAccuracy(difference.kind === 'value' ? difference.bounds : undefined);
    case 'value':
      return finding.after ? '' : aboutMachineCode(finding);
  }
}
