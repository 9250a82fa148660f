import type { Instruction } from '../../interp/ir/instructions.ts';
import { printInstruction } from '../../interp/ir/print-instruction.ts';
import { plural } from '../system/words.ts';

/** On one line, without metadata. */
export const codeOf = (instruction: Instruction): string =>
  printInstruction({ ...instruction, metadata: undefined }).replace(/\s*\n\s*/g, ' ');

export const quote = (instruction: Instruction): string => `\`${codeOf(instruction)}\``;

const mostListed = 8;

export function listed(instructions: readonly Instruction[]): string {
  const others = instructions.length - mostListed;
  const items = [
    ...instructions.slice(0, mostListed).map(quote),
    ...(others > 0 ? [plural(others, 'more instruction')] : []),
  ];
  return items.length > 2 ? `${items.slice(0, -1).join(', ')} and ${items.at(-1)}` : items.join(' and ');
}
