import { fromNumber } from '../../interp/float/arithmetic.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { elementOf, formatOf } from '../../interp/ir/types.ts';
import { constantLanes } from '../../interp/ir/values.ts';
import type { Judgement } from '../../interp/refinement/judge.ts';
import { symptomOf } from '../../interp/refinement/symptom.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { Finding } from '../check/finding.ts';
import { judgeOf, otherFindings } from './witnesses.ts';

const stepOf = ({ op }: Instruction): string => (traitsOf(op).step ?? op).replace('fsub', 'fadd');
const isRegroupable = (instruction: Instruction): boolean => ['fadd', 'fmul'].includes(stepOf(instruction));

/** Its kinds of float arithmetic, and its float constants other than the neutral ones. */
function ingredientsOf({ fn }: Program): string {
  const words = instructionsOf(fn).flatMap((instruction) => [
    ...(traitsOf(stepOf(instruction)).family === 'arithmetic'
      ? [`${stepOf(instruction)} ${elementOf(instruction.type).text}`]
      : []),
    ...instruction.operands
      .flatMap((operand) => (formatOf(operand.type) ? constantLanes(operand) : []))
      .flatMap((lane) => {
        const format = formatOf(lane.type);
        const magnitude = format && lane.kind === 'bits' ? lane.bits & format.magnitudeMask : 0n;
        return magnitude === 0n || magnitude === format?.one ? [] : [String(magnitude)];
      }),
  ]);
  return [...new Set(words)].sort().join();
}

const isWrongNumber = (one: Judgement): boolean => one.kind === 'mismatch' && symptomOf(one) === 'number';

const smallValues = [1, 2, -1, 0.5, -2];

/** The failing input with floats whose sums and products are exact in any order. */
const exactInputs = ({ shape: { slots }, input }: Finding): Input[] =>
  [1, 2, 3, 4].map((step) =>
    slots.map(({ type }, slot) =>
      type.kind === 'float'
        ? fromNumber(type.format, smallValues[(step * (slot + 1)) % smallValues.length])
        : input[slot],
    ),
  );

/**
 * The old program's sums and products, if the new one has the same arithmetic and would be right had they `reassoc`.
 * A vectorised or unrolled sum has too many orders to replay.
 */
export function reorderedSites(finding: Finding): Instruction[] | undefined {
  const { before, after } = finding;
  const sites = instructionsOf(before.fn).filter(isRegroupable);
  if (!after || sites.length === 0 || ingredientsOf(before) !== ingredientsOf(after)) return undefined;
  // The bounds of a long sum are wide enough to hide a wrong term.
  const isRight = judgeOf(finding, after);
  if (exactInputs(finding).some((input) => isWrongNumber(isRight(input)))) return undefined;
  const fn = mapInstructions(before.fn, (instruction) =>
    isRegroupable(instruction)
      ? { ...instruction, flags: [...new Set([...instruction.flags, 'reassoc', 'nsz'] as const)] }
      : instruction,
  );
  const judge = judgeOf({ ...finding, before: { fn, module: withFunctions(before.module, [fn]) } }, after);
  const kinds = [finding, ...otherFindings(finding)].map(({ input }) => judge(input).kind);
  return !kinds.includes('mismatch') && kinds.filter((kind) => kind === 'agree').length >= 3 ? sites : undefined;
}
