import { type Attribute, findAttribute } from '../ir/attributes.ts';
import { calleeName, type Instruction, siteOf } from '../ir/instructions.ts';
import { layoutOf } from '../ir/layout.ts';
import { instructionsOf, type Program } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';

export const pageBytes = 4096;

/** An attribute with a type, such as `byval`, lets the compiler or the ABI choose the alignment. */
const promisedBy = (attributes: readonly Attribute[]): number =>
  attributes.some(({ type }) => type) ? pageBytes : Number(findAttribute(attributes, 'align')?.argument ?? 1);

function promisesIndirectly(instruction: Instruction): boolean {
  const { op, metadata = [] } = instruction;
  if (op === 'ptrtoint' || op === 'ptrtoaddr' || metadata.some(({ kind }) => kind === 'align')) return true;
  return instruction.op === 'call' && /^llvm\.(?:assume|masked)/.test(calleeName(instruction) ?? '');
}

/** The best alignment that a program may count on in its buffers. They get no better, so that a pass that does shows. */
export function bufferAlignment(program: Program): number {
  const layout = layoutOf(program.module);
  const alignments = reachedBy(program).functions.flatMap((fn) => {
    const instructions = instructionsOf(fn);
    const allocas = new Set(instructions.flatMap(({ op, name }) => (op === 'alloca' ? [name] : [])));
    const neededBy = (instruction: Instruction): number[] => {
      if (instruction.op !== 'load' && instruction.op !== 'store') {
        const site = siteOf(instruction);
        return site ? [site.resultAttributes, ...site.argumentAttributes].map(promisedBy) : [];
      }
      const { op, type, operands, align } = instruction;
      const address = operands[operands.length - 1];
      if (address.kind === 'local' && allocas.has(address.name)) return [];
      return [align ?? layout.alignment(op === 'load' ? type : operands[0].type)];
    };
    const declared = [fn.resultAttributes, ...fn.parameters.map(({ attributes }) => attributes)].map(promisedBy);
    return instructions.some(promisesIndirectly) ? [pageBytes] : [...declared, ...instructions.flatMap(neededBy)];
  });
  return Math.min(
    pageBytes,
    alignments.reduce((best, alignment) => Math.max(best, alignment), 1),
  );
}
