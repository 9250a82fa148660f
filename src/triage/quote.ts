import type { Instruction } from '../../interp/ir/instructions.ts';
import { printInstruction } from '../../interp/ir/print-instruction.ts';

/** On one line, without metadata. */
export const codeOf = (instruction: Instruction): string =>
  printInstruction({ ...instruction, metadata: undefined }).replace(/\s*\n\s*/g, ' ');

export const quote = (instruction: Instruction): string => `\`${codeOf(instruction)}\``;
