import type { Instruction } from '../../interp/ir/instructions.ts';
import { printInstruction } from '../../interp/ir/print-instruction.ts';
import { asWritten, templateBehind } from '../../interp/target-calls/origins.ts';
import { plural } from '../system/words.ts';

function statementOf({ source: { text }, offset }: NonNullable<Instruction['readFrom']>): string {
  return text
    .slice(offset, text.indexOf(';', offset))
    .replace(/\/\/.*/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** On one line, without metadata. Our translation of PTX is shown as that PTX. */
export const codeOf = (instruction: Instruction): string =>
  instruction.readFrom
    ? statementOf(instruction.readFrom)
    : printInstruction({ ...asWritten(instruction), metadata: undefined }).replace(/\s*\n\s*/g, ' ');

export const quote = (instruction: Instruction): string => `\`${templateBehind(instruction) ?? codeOf(instruction)}\``;

const mostListed = 8;

export function listed(instructions: readonly Instruction[]): string {
  const others = instructions.length - mostListed;
  const items = [
    ...instructions.slice(0, mostListed).map(quote),
    ...(others > 0 ? [plural(others, 'more instruction')] : []),
  ];
  return items.length > 2 ? `${items.slice(0, -1).join(', ')} and ${items.at(-1)}` : items.join(' and ');
}
