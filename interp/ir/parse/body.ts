import { type Instruction, isTerminator } from '../instructions.ts';
import type { Block } from '../module.ts';
import { isNumbered, spellName } from '../names.ts';
import { readInstruction } from './instructions.ts';
import { atOpeningBracket, skipBracketed } from './raw-text.ts';
import type { IrReader } from './reader.ts';

/** Gives a function's unnamed parameters, blocks and results the numbers that LLVM gives them. */
export class Numbering {
  private readonly reader: IrReader;
  private nextNumber = 0;

  constructor(reader: IrReader) {
    this.reader = reader;
  }

  /** The name of something that was written with this name, or with none. Numbers may skip but not go back. */
  name(written: string | undefined, start: number): string {
    if (!written) return String(this.nextNumber++);
    if (!isNumbered(written)) return written;
    const number = Number(written);
    if (number >= 2 ** 32) this.reader.fail('this number is too large for a name', start);
    if (number < this.nextNumber) {
      this.reader.fail(`%${written} is out of order: the next free number is ${this.nextNumber}`, start);
    }
    this.nextNumber = number + 1;
    return written;
  }
}

/** Skips `uselistorder VALUE, { INDICES }`, from after its first word. */
export function skipUseListOrder(reader: IrReader): void {
  for (let afterComma = false; !afterComma || !reader.at('{'); ) {
    afterComma = reader.at(',');
    if (reader.is('end')) reader.expected('the order of the uses');
    if (atOpeningBracket(reader)) skipBracketed(reader, reader.word);
    else reader.next();
  }
  skipBracketed(reader, '{');
}

function readStatement(reader: IrReader, numbering: Numbering): Instruction | undefined {
  if (reader.is('record')) {
    reader.next();
    skipBracketed(reader, '(');
    return undefined;
  }
  const { start, offset } = reader;
  const written = reader.is('local') ? reader.take('local', 'a name') : undefined;
  if (written !== undefined) reader.expect('=');
  const instruction = readInstruction(reader, written, offset);
  if (!instruction || instruction.type.kind === 'void') {
    if (written !== undefined) reader.fail(`%${spellName(written)} names an instruction that has no result`, start);
    return instruction;
  }
  const name = numbering.name(written, start);
  return name === written ? instruction : { ...instruction, name };
}

function readBlock(reader: IrReader, numbering: Numbering): Block {
  const { start } = reader;
  const label = numbering.name(reader.is('label') ? reader.take('label', 'a label') : undefined, start);
  const instructions: Instruction[] = [];
  for (;;) {
    if (reader.is('label') || reader.at('}'))
      reader.fail(`the block %${spellName(label)} does not end in a terminator`);
    const instruction = readStatement(reader, numbering);
    if (!instruction) continue;
    instructions.push(instruction);
    if (isTerminator(instruction)) return { label, instructions };
  }
}

/** Reads the braces and all between them. Throws `Unsupported` at an instruction that the IR has no form for. */
export function readBlocks(reader: IrReader, numbering: Numbering): Block[] {
  reader.expect('{');
  const blocks: Block[] = [];
  do {
    if (reader.is('end')) reader.expected("'}'");
    blocks.push(readBlock(reader, numbering));
    while (reader.accept('uselistorder')) skipUseListOrder(reader);
  } while (!reader.accept('}'));
  return blocks;
}
