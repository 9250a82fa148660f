import { isNan, isSubnormal, isZero } from '../../interp/float/format.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { laneTypes, type ScalarType } from '../../interp/ir/types.ts';
import { type Choice, Pending, rounded, sampleOf } from '../../interp/reference/lanes.ts';
import { asBoth, showLane } from '../../interp/reference/shown-values.ts';
import { type Finding, tracesOf } from '../check/finding.ts';
import { quote } from './quote.ts';

/** A place where the new program's run takes another option than a plain run does. */
export interface MadeChoice {
  readonly instruction: Instruction;
  /** `gives A, and not B as in a plain run: WHY`. */
  readonly what: string;
}

function licenceFor({ op, flags }: Instruction, type: ScalarType, lane: Pending): string {
  const values = [0, lane.choice.taken].map((option) => rounded(lane.options[option]));
  const meets = (test: typeof isNan): boolean[] =>
    values.map((bits) => type.kind === 'float' && typeof bits === 'bigint' && test(type.format, bits));
  if (lane.choice.ofUndef) return 'an undef may be any value';
  if (!meets(isNan).includes(false)) return "LLVM leaves a computed NaN's sign and payload open";
  const turnsSign =
    type.kind === 'float' && values[0] === (typeof values[1] === 'bigint' && values[1] ^ type.format.signBit);
  if (flags.includes('nsz') && turnsSign) return 'nsz lets a zero have either sign';
  if (op === 'fmuladd') return 'fmuladd may be fused or not';
  if (flags.includes('arcp') && op === 'fdiv') return 'arcp lets it multiply by the reciprocal';
  if (flags.includes('contract')) return 'contract lets it be fused';
  if (meets(isSubnormal).includes(true) && meets(isZero).includes(true)) return 'the denormal mode lets it flush';
  return 'LLVM leaves this value open';
}

/** The choices that a finding needs, in the order of the run. None if a plain run shows it. */
export function choicesOf(finding: Finding): MadeChoice[] {
  if (finding.mismatch.needs !== 'other-choice') return [];
  const seen = new Set<Choice>();
  return (tracesOf(finding).after?.events ?? []).flatMap(({ instruction, result }) =>
    result.map(sampleOf).flatMap((lane, at) => {
      if (!(lane instanceof Pending) || lane.choice.taken <= 0 || seen.has(lane.choice)) return [];
      const type = laneTypes(instruction.type)[at];
      const [taken, usual] = [showLane(type, lane, asBoth), showLane(type, lane.options[0], asBoth)];
      if (taken === usual) return [];
      seen.add(lane.choice);
      const where = result.length > 1 ? ` in lane ${at}` : '';
      const why = licenceFor(instruction, type, lane);
      return [{ instruction, what: `gives ${taken}${where}, where a plain run gives ${usual}: ${why}` }];
    }),
  );
}

const choicesNamed = 3;

/** Undefined if a plain run shows the finding. */
export function describeChoice(finding: Finding): string | undefined {
  if (finding.mismatch.needs !== 'other-choice') return undefined;
  const named = choicesOf(finding).map(({ instruction, what }) => `${quote(instruction)} ${what}`);
  return (
    named.slice(0, choicesNamed).join('; ') || 'an undef or another open value is not what a plain run takes it for'
  );
}
