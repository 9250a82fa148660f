import type { VectorUnit } from '../../interp/ir/module.ts';
import { showBounds } from '../../interp/reference/bounds/bounds.ts';
import {
  asBoth,
  asBothFor,
  asHex,
  type Shown,
  type Style,
  showArguments,
  showLane,
  showResult,
  showSurroundings,
  spell,
} from '../../interp/reference/shown-values.ts';
import { ulpsBetween } from '../../interp/refinement/approximate-match.ts';
import type { Mismatch } from '../../interp/refinement/judge.ts';
import { isObserved, leadingDifference } from '../../interp/refinement/symptom.ts';
import type { Finding } from '../check/finding.ts';
import type { CheckResult, Verdict } from '../check/verdict.ts';
import { type Cause, causeOf, type MismatchClass } from '../triage/cause.ts';
import { describeChoice } from './choices.ts';
import { describeTie, onTieIfAny } from './small-ties.ts';
import { placeOfFinding, type SourcePlace } from './source-place.ts';

/** A mismatch as JSON has it. */
export interface Evidence {
  readonly pass?: string;
  readonly class: MismatchClass;
  /** False if it needs a choice that LLVM permits and a plain run does not make. `choice` then says which. */
  readonly observed: boolean;
  readonly choice?: string;
  /** The length of scalable vectors at which it was seen. */
  readonly vscale?: number;
  readonly args: readonly Shown[];
  readonly surroundings?: Readonly<Record<string, Shown>>;
  /** The results; or, with `memory` or `call`, the values there. */
  readonly expected: Shown;
  readonly actual: Shown;
  readonly memory?: { readonly buffer: string; readonly offset: number };
  readonly call?: string;
  /** The lanes of a vector or aggregate result that are wrong. */
  readonly lanes?: readonly number[];
  /** The greatest distance seen in an approximate value. */
  readonly ulps?: number;
  /** The cause of UB. */
  readonly reason?: string;
  /** The same for people, with decimals. */
  readonly lines: readonly string[];
}

/** What became of one function, as JSON has it. */
export interface FunctionResult extends Partial<Evidence> {
  /** If its failure is a bug that halfcheck knows: the bug's name, and its report. */
  readonly knownBug?: string;
  readonly upstream?: string;
  readonly file: string;
  readonly function: string;
  /** Its name in C++ or Rust. */
  readonly demangled?: string;
  readonly source?: SourcePlace;
  readonly verdict: Verdict;
  readonly inputs: number;
  readonly skipped?: number;
  /** How many regions a proof by parts has. */
  readonly regions?: number;
  /** The other functions that its failure needs to be compiled with. */
  readonly with?: readonly string[];
  readonly blocks?: CheckResult['blocks'];
  readonly blamesSubject?: true;
  readonly exempt?: true;
  /** What weakens the verdict, whichever it is. */
  readonly caveat?: string;
}

function showDifference(
  { shape, mismatch }: Finding,
  style: Style,
): Pick<Evidence, 'expected' | 'actual' | 'memory' | 'call' | 'reason'> {
  const difference = leadingDifference(mismatch);
  if (difference.kind === 'effect') return { expected: difference.expected, actual: difference.actual };
  if (difference.kind === 'calls') {
    const [expected, actual] = [difference.expected, difference.actual].map((name) =>
      name === undefined ? 'no call' : `a call of @${name}`,
    );
    return { expected, actual, call: difference.expected ?? difference.actual };
  }
  if (difference.kind === 'ub' || difference.place.kind === 'result') {
    const [expected, actual] = [mismatch.before, mismatch.after].map((outcome) =>
      showResult(shape.resultType, outcome, style),
    );
    return { expected, actual, reason: difference.kind === 'ub' ? difference.reason : undefined };
  }
  const { place, type } = difference;
  const [expected, actual] = [showLane(type, difference.expected, style), showLane(type, difference.actual, style)];
  if (place.kind === 'argument') return { expected, actual, call: place.callee };
  const origin = shape.objects.find(({ name }) => name === place.object)?.originBytes ?? 0;
  return { expected, actual, memory: { buffer: place.object, offset: place.offsetBytes - origin } };
}

function ulpsIn(mismatch: Mismatch): number | undefined {
  const difference = leadingDifference(mismatch);
  if (mismatch.ulps || difference.kind !== 'value' || difference.type.kind !== 'float') return mismatch.ulps;
  const { type, expected, actual } = difference;
  return typeof expected === 'bigint' && typeof actual === 'bigint'
    ? ulpsBetween(type.format, expected, actual)
    : undefined;
}

function describeBound(mismatch: Mismatch): string {
  const difference = leadingDifference(mismatch);
  const bounds = difference.kind === 'value' ? difference.bounds : undefined;
  return `bound     ${bounds ? showBounds(bounds) : 'just the expected value'}, by halfcheck's own policy, as LLVM gives none`;
}

function wrongLanes({ mismatch }: Finding): number[] | undefined {
  const leading = leadingDifference(mismatch);
  if (mismatch.before.lanes.length < 2 || leading.kind !== 'value' || leading.place.kind !== 'result') return undefined;
  return mismatch.differences
    .flatMap((one) => (one.kind === 'value' && one.place.kind === 'result' ? one.place.lane : []))
    .sort((a, b) => a - b);
}

const elementsShown = 8;

function describeLanes(lanes: readonly number[]): string {
  const rest = lanes.length > elementsShown ? ` and ${lanes.length - elementsShown} more` : '';
  return `${lanes.length > 1 ? 'lanes' : 'lane'} ${lanes.slice(0, elementsShown).join(', ')}${rest}`;
}

/** Without this, a value that the old program may also give would look like a false alarm. */
function describeJoint({ shape, mismatch }: Finding): string {
  const leading = leadingDifference(mismatch);
  const hidesResult = leading.kind === 'value' && leading.place.kind !== 'result' && mismatch.after.lanes.length > 0;
  const result = hidesResult ? `the result is ${spell(showResult(shape.resultType, mismatch.after, asBoth))}: ` : '';
  return `together  ${result}the old program can give each of the new values, but not all in one run`;
}

const describeUnit = ({ vscale, splitsEvenly }: VectorUnit): string =>
  `vscale    ${vscale}${splitsEvenly ? ', with get.vector.length giving the least that it may' : ''}`;

function describe(finding: Finding): string[] {
  const { shape, input, before } = finding;
  const given = [
    ...showArguments(shape, input, asBothFor(shape), finding.mismatch.before).map(
      (value, position): [string, Shown] => [`%${before.fn.parameters[position].name}`, value],
    ),
    ...Object.entries(showSurroundings(shape, input, asBothFor(shape), finding.mismatch.before) ?? {}),
  ].map(([name, value]) => `${name} = ${spell(value, elementsShown)}`);
  const { expected, actual, memory, call, reason } = showDifference(finding, asBothFor(shape));
  const [lanes, choice, tie] = [wrongLanes(finding), describeChoice(finding), describeTie(finding)];
  const inputLines = given.join(', ').length <= 100 ? [given.join(', ') || 'none'] : given;
  return [
    ...inputLines.map((line, index) => (index === 0 ? 'input' : '').padEnd(10) + line),
    ...(finding.unit ? [describeUnit(finding.unit)] : []),
    ...(memory ? [`where     ${memory.buffer}, at byte offset ${memory.offset}`] : []),
    ...(call === undefined ? [] : [`where     the call of @${call}`]),
    ...(lanes ? [`where     ${describeLanes(lanes)}`] : []),
    `expected  ${spell(expected)}`,
    `actual    ${spell(actual)}${reason ? `: ${reason}` : ''}`,
    ...(tie ? [`tie       ${tie}`] : []),
    ...(finding.mismatch.isJoint ? [describeJoint(finding)] : []),
    ...(choice ? [`choice    not observed: it is wrong only if ${choice}`] : []),
  ];
}

export function evidenceOf(finding: Finding, cause: Cause = causeOf(finding)): Evidence {
  const { pass, shape, input } = finding;
  return {
    pass,
    class: cause.class,
    observed: isObserved(finding.mismatch),
    choice: describeChoice(finding),
    ...(finding.unit && { vscale: finding.unit.vscale }),
    args: showArguments(shape, input, asHex, finding.mismatch.before),
    surroundings: showSurroundings(shape, input, asHex, finding.mismatch.before),
    ...showDifference(finding, asHex),
    lanes: wrongLanes(finding),
    ...(cause.class === 'accuracy' && { ulps: finding.ulps ?? ulpsIn(finding.mismatch) }),
    lines: [...describe(finding), ...(cause.class === 'accuracy' ? [describeBound(finding.mismatch)] : [])],
  };
}

/** Of several mismatches in one function, the earliest is shown. */
export function functionResultOf(file: string, name: string, result: CheckResult): FunctionResult {
  const common = { file, function: name, verdict: result.verdict, inputs: result.inputs };
  const needs = result.company?.length ? { with: result.company } : {};
  if (result.verdict !== 'mismatch') {
    const { changes: _, company: __, ...rest } = result;
    return { ...common, ...rest, ...needs };
  }
  const finding = onTieIfAny(result.findings[0]);
  const source = placeOfFinding(finding, file);
  return {
    ...common,
    ...(source && { source }),
    ...evidenceOf(finding),
    ...(result.blocks && { blocks: result.blocks }),
    ...needs,
  };
}
