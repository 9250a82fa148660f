import { ordinal } from '../../interp/float/arithmetic.ts';
import { isNan } from '../../interp/float/format.ts';
import { type Instruction, isTerminator } from '../../interp/ir/instructions.ts';
import { asWritten, instructionsOf } from '../../interp/ir/module.ts';
import { spellValue } from '../../interp/ir/print-value.ts';
import type { Value } from '../../interp/ir/values.ts';
import { asBoth, showValue, spell } from '../../interp/reference/shown-values.ts';
import type { Trace } from '../../interp/reference/trace.ts';
import { findDivergence } from '../../interp/refinement/divergence.ts';
import { leadingDifference } from '../../interp/refinement/symptom.ts';
import type { Finding } from '../check/finding.ts';
import { tracesOf } from '../check/finding.ts';
import { because, type TwoRoundings, twoRoundings } from './because.ts';
import type { Cause } from './cause.ts';
import { choicesOf } from './choices.ts';
import { conditionIn } from './condition.ts';
import { codeOf } from './quote.ts';
import type { Survey } from './survey.ts';

export interface TraceLine {
  readonly code: string;
  /** In hex and decimal. In a loop, the last one. */
  readonly value?: string;
  /** Whether the programs first differ here. */
  readonly parts?: boolean;
  /** Whether the value is a choice that a plain run does not make. */
  readonly chosen?: boolean;
}

/** Why two programs differ on one input. */
export interface Explanation {
  readonly cause: string;
  /** For which of the inputs that were tried it is wrong, such as `only when %a is a NaN`. `cause` ends with it. */
  readonly condition?: string;
  /** The first place where they differ. */
  readonly parting?: string;
  /** The distance between the two results, in units of the last place. */
  readonly ulps?: number;
  readonly roundings?: TwoRoundings;
  readonly before: readonly TraceLine[];
  /** Empty for machine code. */
  readonly after: readonly TraceLine[];
}

const lanesShown = 16;
/** Of a longer function, only this many lines around the first difference are kept. */
const linesShown = 120;

function linesOf(trace: Trace, divergence: Value | undefined, chosen: readonly Instruction[] = []): TraceLine[] {
  const { blocks } = asWritten(trace.program).fn;
  const fixedTypes = new Map(instructionsOf(trace.program.fn).map(({ name, type }) => [name, type]));
  const line = (instruction: Instruction): TraceLine => {
    const lanes = instruction.name === undefined ? undefined : trace.named(instruction.name);
    const parts =
      divergence?.kind === 'local'
        ? divergence.name === instruction.name
        : divergence !== undefined && isTerminator(instruction) && instruction.operands[0] === divergence;
    const code = codeOf(instruction);
    return {
      code,
      value: lanes && spell(showValue(fixedTypes.get(instruction.name) ?? instruction.type, lanes, asBoth), lanesShown),
      parts: parts || undefined,
      chosen: chosen.includes(instruction) || undefined,
    };
  };
  const lines = blocks.flatMap(
    ({ label, instructions }) =>
      [...(blocks.length > 1 ? [{ code: `${label}:` }] : []), ...instructions.map(line)] as TraceLine[],
  );
  const centre = lines.findIndex(({ parts }) => parts);
  const first = Math.max(0, (centre < 0 ? lines.length : centre + linesShown / 4) - linesShown);
  const gap = (count: number): TraceLine[] => (count > 0 ? [{ code: `; ${count} more lines` }] : []);
  return [...gap(first), ...lines.slice(first, first + linesShown), ...gap(lines.length - first - linesShown)];
}

function ulpsApart({ mismatch }: Finding): number | undefined {
  const difference = leadingDifference(mismatch);
  if (difference.kind !== 'value' || difference.type.kind !== 'float') return undefined;
  const { expected, actual, type } = difference;
  if (
    typeof expected !== 'bigint' ||
    typeof actual !== 'bigint' ||
    isNan(type.format, expected) ||
    isNan(type.format, actual)
  )
    return undefined;
  return Math.abs(Number(ordinal(type.format, expected) - ordinal(type.format, actual)));
}

export function explain(finding: Finding, cause: Cause, survey?: Survey): Explanation {
  const condition = survey && cause.sites.length === 0 ? conditionIn(finding, survey) : undefined;
  const traces = tracesOf(finding);
  const divergence = findDivergence(traces);
  const chosen = choicesOf(finding).map(({ instruction }) => instruction);
  const shown = (value: Value, lanes: Parameters<typeof showValue>[1]): string =>
    `${value.kind === 'local' ? `${spellValue(value)} = ` : ''}${spell(showValue(value.type, lanes, asBoth), lanesShown)}`;
  return {
    cause: [because(finding, cause, traces), condition?.sentence].filter(Boolean).join(' '),
    condition: condition?.words,
    parting:
      divergence &&
      `${shown(divergence.before, divergence.expected)} before, ${shown(divergence.after, divergence.actual)} after`,
    ulps: ulpsApart(finding),
    roundings: cause.class === 'double-rounding' ? twoRoundings(traces, cause) : undefined,
    before: linesOf(traces.before, divergence?.before),
    after: traces.after ? linesOf(traces.after, divergence?.after, chosen) : [],
  };
}
