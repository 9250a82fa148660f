import type { Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { elementOf, formatOf } from '../../interp/ir/types.ts';
import { constantLanes } from '../../interp/ir/values.ts';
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

/**
 * The old program's sums and products, if the new one has the same arithmetic and would be right had they `reassoc`.
 * A vectorised or unrolled sum has too many orders to replay.
 */
export function reorderedSites(finding: Finding): Instruction[] | undefined {
  const { before, after } = finding;
  const sites = instructionsOf(before.fn).filter(isRegroupable);
  if (!after || sites.length === 0 || ingredientsOf(before) !== ingredientsOf(after)) return undefined;
  const fn = mapInstructions(before.fn, (instruction) =>
    isRegroupable(instruction)
      ? { ...instruction, flags: [...new Set([...instruction.flags, 'reassoc', 'nsz'] as const)] }
      : instruction,
  );
  const judge = judgeOf({ ...finding, before: { fn, module: withFunctions(before.module, [fn]) } }, after);
  const kinds = [finding, ...otherFindings(finding)].map(({ input }) => judge(input).kind);
  return !kinds.includes('mismatch') && kinds.filter((kind) => kind === 'agree').length >= 3 ? sites : undefined;
}
