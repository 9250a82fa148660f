import { shortestDecimal } from '../../interp/float/decimal.ts';
import { finite } from '../../interp/float/exact.ts';
import { double } from '../../interp/float/format.ts';
import { decode, round } from '../../interp/float/round.ts';
import { decodeSmall, roundSmall, type SmallFormat } from '../../interp/float/small-formats.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { elementOf, type FloatType } from '../../interp/ir/types.ts';
import { smallFormatOf } from '../../interp/ir/values.ts';
import { peek } from '../../interp/reference/lanes.ts';
import { asBoth } from '../../interp/reference/shown-values.ts';
import { Trace } from '../../interp/reference/trace.ts';
import { isObserved, leadingDifference } from '../../interp/refinement/symptom.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { Finding } from '../check/finding.ts';
import { judgeOf } from './witnesses.ts';

// A float of a small format lies in an integer, whose value says nothing of how it was rounded.

/** One lane of one run of a conversion to a small format. */
interface Conversion {
  readonly from: FloatType;
  readonly to: SmallFormat;
  readonly bits: bigint;
}

export const encodesSmall = ({ op }: Instruction): boolean => op === 'convert.to.arbitrary.fp';

const hasConversion = (program: Program): boolean =>
  reachedBy(program).functions.some((fn) => instructionsOf(fn).some(encodesSmall));

function conversionsIn({ before, after, model, shape, input, mismatch }: Finding): Conversion[] {
  const runs = [[before, mismatch.before] as const, [after ?? model, mismatch.after] as const];
  return runs
    .flatMap(([program, outcome]) =>
      program && hasConversion(program) ? new Trace(program, shape, input, outcome).events : [],
    )
    .filter(({ instruction }) => encodesSmall(instruction))
    .flatMap(({ instruction: { operands }, operands: [lanes] }) => {
      const [from, to] = [elementOf(operands[0].type) as FloatType, smallFormatOf(operands[1]) as SmallFormat];
      return lanes.map(peek).flatMap((bits) => (typeof bits === 'bigint' ? [{ from, to, bits }] : []));
    });
}

/** The two values that the operand lies midway between, the one nearer to zero first. */
function neighboursOfTie({ from, to, bits }: Conversion): bigint[] | undefined {
  const value = decode(from.format, bits);
  if (value.kind !== 'finite' || value.significand === 0n) return undefined;
  const [inner, outer] = [-1n, 1n].map((side) => {
    const beside = finite(value.negative, (value.significand << 64n) + side, value.exponent - 64);
    return roundSmall(to, beside, 'tonearest', true) as bigint;
  });
  return inner === outer ? undefined : [inner, outer];
}

/** The fields of a word that may hold several values. */
const fieldsOf = (word: bigint, wordBits: number, fieldBits: number): bigint[] =>
  Array.from({ length: Math.floor(wordBits / fieldBits) }, (_, at) =>
    BigInt.asUintN(fieldBits, word >> BigInt(at * fieldBits)),
  );

/** Says so if the two results are the two neighbours of a tie that one of the programs converts. */
export function describeTie(finding: Finding): string | undefined {
  const difference = leadingDifference(finding.mismatch);
  if (difference.kind !== 'value' || difference.type.kind !== 'int') return undefined;
  const { expected, actual, type } = difference;
  if (typeof expected !== 'bigint' || typeof actual !== 'bigint') return undefined;
  for (const conversion of conversionsIn(finding)) {
    const { from, to, bits } = conversion;
    const neighbours = neighboursOfTie(conversion) ?? [];
    const fieldBits = Math.min(type.widthBits, to.widthBits === 4 ? 4 : 8);
    const [old, made] = [expected, actual].map((word) => fieldsOf(word, type.widthBits, fieldBits));
    if (!old.some((one, at) => one !== made[at] && neighbours.includes(one) && neighbours.includes(made[at]))) continue;
    const [inner, outer] = neighbours.map(
      (one) =>
        `0x${one.toString(16).padStart(2, '0')} (${shortestDecimal(double, round(double, decodeSmall(to, one)))})`,
    );
    return `${asBoth(from, bits)} lies midway between ${inner} and ${outer} of ${to.name}`;
  }
  return undefined;
}

/** The input with a tie just above 1 wherever it holds an operand of a conversion. `step` picks the even or odd side. */
function withTies({ shape, input }: Finding, conversions: readonly Conversion[], step: bigint): Input {
  const [{ from, to }] = conversions;
  const operands = new Set(conversions.flatMap(({ bits }) => (bits === 0n ? [] : [bits])));
  const tie = from.format.one + ((2n * step + 1n) << BigInt(from.format.fractionBits - to.precision));
  return input.map((value, slot) => {
    const { type, choices } = shape.slots[slot];
    if (value === 'poison' || choices || type.widthBits % from.widthBits !== 0) return value;
    return fieldsOf(value, type.widthBits, from.widthBits).reduceRight(
      (word, field) => (word << BigInt(from.widthBits)) | (operands.has(field) ? tie : field),
      0n,
    );
  });
}

/**
 * A conversion that is written out in integers often fails on NaNs and overflows too, which the search meets first and
 * the author may have meant to leave. If it also fails on a tie, that input is shown.
 */
export function onTieIfAny(finding: Finding): Finding {
  const made = finding.after ?? finding.model;
  const conversions = made ? conversionsIn(finding) : [];
  if (!made || conversions.length === 0 || describeTie(finding)) return finding;
  const judge = judgeOf(finding, made, !finding.after);
  for (const step of [0n, 1n]) {
    const input = withTies(finding, conversions, step);
    const mismatch = judge(input);
    const other = mismatch.kind === 'mismatch' && isObserved(mismatch) && { ...finding, input, mismatch };
    if (other && describeTie(other)) return other;
  }
  return finding;
}
