import { locationsOf } from '../../interp/ir/debug-locations.ts';
import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { spellValue } from '../../interp/ir/print-value.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { findType } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import { type Lane, peek } from '../../interp/reference/lanes.ts';
import type { Trace } from '../../interp/reference/trace.ts';
import { findDivergence } from '../../interp/refinement/divergence.ts';
import { leadingDifference } from '../../interp/refinement/symptom.ts';
import { type Finding, tracesOf } from '../check/finding.ts';
import { causeOf } from './cause.ts';

/** One of a finding's two programs, as its debug locations show it. */
class Lines {
  readonly program: Program;
  private readonly entries = new Map<Instruction, { readonly line: string; readonly outline: string }>();
  private readonly outlines: ReadonlySet<string>;

  constructor(program: Program) {
    this.program = program;
    for (const instruction of reachedBy(program).functions.flatMap(instructionsOf)) {
      const [location] = locationsOf(program.module, instruction);
      if (!location) continue;
      const { op, type, flags, operands } = instruction;
      const line = `${location.file}:${location.line}`;
      const constants = operands.map((operand) => (operand.kind === 'local' ? '' : spellValue(operand)));
      const predicate = isOperation(instruction) ? instruction.predicate : undefined;
      const outline = [line, location.column, op, predicate, type.text, ...flags, ...constants].join();
      this.entries.set(instruction, { line, outline });
    }
    this.outlines = new Set([...this.entries.values()].map(({ outline }) => outline));
  }

  lineOf(instruction: Instruction): string | undefined {
    return this.entries.get(instruction)?.line;
  }

  /** The instructions that have no like at the same place in the other program. */
  lackingIn(other: Lines): Set<Instruction> {
    return new Set([...this.entries].filter(([, { outline }]) => !other.outlines.has(outline)).map(([each]) => each));
  }

  /** The first of these, if they all stand on one line. */
  onOneLine(instructions: Iterable<Instruction>): Instruction | undefined {
    const located = [...instructions].filter((each) => this.entries.has(each));
    return new Set(located.map((each) => this.lineOf(each))).size === 1 ? located[0] : undefined;
  }
}

const valuesOf = (lanes: readonly Lane[]): unknown[] =>
  lanes.map((lane) => peek(lane)).filter((value) => typeof value !== 'object');

/**
 * Follows values that a line did not have in the old run to the wrong result, and gives the new instruction that made
 * the first of them. It goes by values, since neither names nor the order of instructions outlast a pass.
 */
function originOfWrongValue(finding: Finding, old: Lines, made: Lines): Instruction | undefined {
  const difference = leadingDifference(finding.mismatch);
  const { before, after } = tracesOf(finding);
  if (difference.kind !== 'value' || !after) return undefined;
  const [results, operandsSeen] = [new Set<string>(), new Set<string>()];
  const key = (line: string | undefined, value: unknown): string => `${line} ${String(value)}`;
  for (const { instruction, result, operands } of before.events) {
    if (!isOperation(instruction)) continue;
    const line = old.lineOf(instruction);
    for (const value of valuesOf(result)) results.add(key(line, value));
    for (const value of valuesOf(operands.flat())) operandsSeen.add(key(line, value));
  }
  const added = made.lackingIn(old);
  const origins = new Map<unknown, Instruction>();
  for (const { instruction, result, operands } of after.events) {
    if (!isOperation(instruction) || /^(?:shufflevector|insertelement|extractelement)$/.test(instruction.op)) continue;
    const line = made.lineOf(instruction);
    const strange = valuesOf(operands.flat()).filter((value) => !operandsSeen.has(key(line, value)));
    const inherited = strange.map((value) => origins.get(value)).find(Boolean);
    const origin = inherited ?? (added.has(instruction) ? instruction : undefined);
    for (const value of valuesOf(result))
      if (origin && !results.has(key(line, value)) && !origins.has(value)) origins.set(value, origin);
  }
  return origins.get(difference.actual);
}

/** The nearest of these instructions that a value is computed from. */
function nearestBehind({ definitions }: Trace, root: Value, wanted: ReadonlySet<Instruction>): Instruction | undefined {
  const definitionsOf = (values: readonly Value[]): Instruction[] =>
    values.flatMap((value) => (value.kind === 'local' && definitions.get(value.name)) || []);
  const reached = new Set(definitionsOf([root]));
  for (const instruction of reached) {
    if (wanted.has(instruction)) return instruction;
    for (const each of definitionsOf(instruction.operands)) reached.add(each);
  }
  return undefined;
}

const computesOnFloats = (instruction: Instruction): boolean =>
  (isOperation(instruction) || instruction.op === 'call') &&
  [instruction, ...instruction.operands].some(({ type }) => findType(type, ({ kind }) => kind === 'float'));

/** The instruction to blame for a mismatch, if one with a debug location can be told. */
export function faultyInstruction(finding: Finding): { program: Program; instruction: Instruction } | undefined {
  const old = new Lines(finding.before);
  const within = ({ program }: Lines, instruction: Instruction | undefined): ReturnType<typeof faultyInstruction> =>
    instruction && { program, instruction };
  const site = causeOf(finding).sites.find((each) => old.lineOf(each));
  if (site) return within(old, site);
  const traces = tracesOf(finding);
  const run = (): Instruction[] => traces.before.events.map(({ instruction }) => instruction);
  if (!finding.after || finding.model) return within(old, old.onOneLine(run().filter(computesOnFloats)));
  const made = new Lines(finding.after);
  const origin = originOfWrongValue(finding, old, made);
  if (origin) return within(made, origin);
  const removed = old.lackingIn(made);
  const divergence = findDivergence(traces);
  const behind = divergence && nearestBehind(traces.before, divergence.before, removed);
  return within(old, behind ?? old.onOneLine(run().filter((each) => removed.has(each))));
}
