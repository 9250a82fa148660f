import { append } from '../../interp/base/lists.ts';
import { isNan } from '../../interp/float/format.ts';
import { type Instruction, resultOf } from '../../interp/ir/instructions.ts';
import { instructionsOf } from '../../interp/ir/module.ts';
import { isNumbered } from '../../interp/ir/names.ts';
import type { Type } from '../../interp/ir/types.ts';
import { laneTypes } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import type { Lane } from '../../interp/reference/lanes.ts';
import { Pending, Pointer, peek, sampleOf } from '../../interp/reference/lanes.ts';
import type { Trace } from '../../interp/reference/trace.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import { calleeName } from '../ir/instructions.ts';
import { demandedLanes } from './demanded-lanes.ts';

/** The first place where the two programs differ on the failing input. */
export interface Divergence {
  readonly before: Value;
  readonly after: Value;
  readonly expected: readonly Lane[];
  readonly actual: readonly Lane[];
}

export interface Traces {
  readonly before: Trace;
  /** Undefined for machine code. */
  readonly after: Trace | undefined;
}

const definitionIn = ({ definitions }: Trace, value: Value): Instruction | undefined =>
  value.kind === 'local' ? definitions.get(value.name) : undefined;

const runsCompared = 64;

/** The earliest value that both programs have under one name, as passes mostly keep it, and that differs in a lane that is read. */
function divergenceByName(before: Trace, after: Trace): Divergence | undefined {
  const later = new Map<string | undefined, (readonly Lane[])[]>();
  for (const { instruction, result } of after.events) {
    const { name } = instruction;
    if (after.definitions.get(name) === instruction && (later.get(name)?.length ?? 0) < runsCompared)
      append(later, name, result);
  }
  const demanded = demandedLanes(after.program.fn);
  for (const { instruction, result } of before.events) {
    const { name, type } = instruction;
    const twin = after.definitions.get(name);
    if (
      name === undefined ||
      isNumbered(name) ||
      before.definitions.get(name) !== instruction ||
      twin?.type.text !== type.text
    )
      continue;
    const actual = later.get(name)?.shift();
    if (actual && differingLane(type, result, actual, demanded.get(name)) >= 0)
      return { before: resultOf(instruction), after: resultOf(twin), expected: result, actual };
  }
  return undefined;
}

function divergenceOf(
  before: Trace,
  after: Trace,
  old: Value | undefined,
  actual: Value | undefined,
): Divergence | undefined {
  if (!old || !actual) return undefined;
  const divergence = { before: old, after: actual, expected: before.lanesOf(old), actual: after.lanesOf(actual) };
  return differingLane(old.type, divergence.expected, divergence.actual) >= 0 ? divergence : undefined;
}

/** What is returned, stored or passed to a call, in order. */
function outputsOf({ program }: Trace): Value[] {
  return instructionsOf(program.fn).flatMap((instruction) => {
    const { op, operands } = instruction;
    if (op === 'ret' || op === 'store') return operands.slice(0, 1);
    return op === 'call' && calleeName(instruction) !== 'llvm.assume' ? operands : [];
  });
}

export function findDivergence({ before, after }: Traces): Divergence | undefined {
  if (!after) return undefined;
  const outputs = outputsOf(after);
  let divergence =
    divergenceByName(before, after) ??
    outputsOf(before)
      .map((old, index) => divergenceOf(before, after, old, outputs[index]))
      .find(Boolean);
  // While both programs do the same thing, the difference lies in an operand.
  for (const seen = new Set<Instruction>(); divergence; ) {
    const [old, actual] = [definitionIn(before, divergence.before), definitionIn(after, divergence.after)];
    if (!old || old.op !== actual?.op || old.op === 'select' || old.op === 'phi' || seen.has(old)) break;
    seen.add(old);
    const isKept = (operand: Value): boolean =>
      actual.operands.some(
        (other) => before.lanesOf(operand).length > 0 && !divergenceOf(before, after, operand, other),
      );
    const earlier = old.operands
      .map((operand, index) =>
        isKept(operand) ? undefined : divergenceOf(before, after, operand, actual.operands[index]),
      )
      .find(Boolean);
    if (earlier?.before.kind !== 'local') break;
    divergence = earlier;
  }
  return divergence;
}

/** A pass that renames every value seems to have rewritten all, and only the nearest instructions tell anything. */
const mostBehind = 256;

/** The instructions behind a value, back to those that the other program has too, with the same value. */
export function rewrittenBehind(own: Trace, other: Trace | undefined, root: Value): Instruction[] {
  const found = new Set<Instruction>();
  const add = (value: Value, isRoot: boolean): void => {
    const instruction = definitionIn(own, value);
    const twin = other && definitionIn(other, value);
    const isKept = !isRoot && twin?.op === instruction?.op && twin?.flags.join() === instruction?.flags.join();
    if (instruction && !(isKept && other && differingLane(value.type, own.lanesOf(value), other.lanesOf(value)) < 0))
      found.add(instruction);
  };
  add(root, true);
  for (const { operands } of found) for (const operand of operands) if (found.size < mostBehind) add(operand, false);
  return [...found];
}

/** The first lane in which the new value is not one that the old value permits; -1 if there is none, or no telling. */
function differingLane(type: Type, old: readonly Lane[], actual: readonly Lane[], among?: ReadonlySet<number>): number {
  if (old.length !== actual.length) return -1;
  const types = laneTypes(type);
  return old.findIndex((lane, index) => {
    const [expected, seen] = [peek(lane), peek(actual[index])];
    const [sample, sampleNow] = [sampleOf(lane), sampleOf(actual[index])];
    if (among?.has(index) === false || typeof expected !== 'bigint' || seen instanceof Pointer) return false;
    const laneType = types[index];
    const computedNow = sampleNow instanceof Pending && sampleNow.computedNan !== undefined;
    if (!(sample instanceof Pending))
      return expected !== seen || (computedNow && laneType?.kind === 'float' && isNan(laneType.format, expected));
    const format = sample.computedNan;
    // The payload is open, but `fabs` or `copysign` may have settled the sign, which makes another integer.
    const bothNan =
      format &&
      typeof seen === 'bigint' &&
      isNan(format, seen) &&
      isNan(format, expected) &&
      (laneType?.kind !== 'int' ||
        sample.options.some((option) => typeof option !== 'bigint' || ((option ^ seen) & format.signBit) === 0n));
    return !bothNan && !sample.options.some((option) => option === seen || option === POISON);
  });
}
