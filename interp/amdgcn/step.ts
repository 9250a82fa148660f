import { SourceError, type SourceText, Unsupported } from '../base/errors.ts';
import { doubleType, floatType, halfType } from '../ir/types.ts';
import { numberConstant } from '../ir/values.ts';
import { knownBits, literalWord, overwrite, type Word, widthOf, wordOf } from '../ptx/words.ts';
import { Mode } from './mode.ts';
import { isNamed } from './statements.ts';
import type { Operand, Statement } from './syntax.ts';
import type { Wave } from './wave.ts';
import type { WaveEmitter } from './wave-emitter.ts';

/** The upper half of a flat address on the stack. */
export const privateAperture = 0x7f00_0000n;

/** How a constant is widened: to so many bits, for an operand of this format. */
export interface ConstantForm {
  readonly widthBits: number;
  readonly floatBits?: number;
  readonly isSigned?: boolean;
}

const formats = { 16: halfType, 32: floatType, 64: doubleType } as const;

/** What is no inline constant is encoded in 32 bits, however it is written, and the operand's type extends those. */
function wideInteger(written: bigint, { floatBits, isSigned }: ConstantForm): bigint {
  const bits = BigInt.asIntN(64, written);
  const isLiteral = (bits < -16n || bits > 64n) && bits >= -(1n << 31n) && bits < 1n << 32n;
  if (!isLiteral) return bits;
  return floatBits === 64 ? bits << 32n : (isSigned ? BigInt.asIntN : BigInt.asUintN)(32, bits);
}

function constantWord(operand: Operand & { kind: 'integer' | 'float' }, form: ConstantForm): Word {
  const { widthBits, floatBits } = form;
  if (operand.kind === 'float') {
    // An integer operand of 16 bits gets the low half of the float.
    const type = formats[(floatBits ?? Math.max(32, widthBits)) as keyof typeof formats];
    return literalWord(widthBits, knownBits(wordOf(numberConstant(type, operand.value))) as bigint);
  }
  return literalWord(widthBits, widthBits === 64 ? wideInteger(operand.bits, form) : operand.bits);
}

/** One instruction while it is translated. It notes the modifiers that were heeded, and holds back what is written. */
export class Step {
  readonly statement: Statement;
  readonly wave: Wave;
  readonly emitter: WaveEmitter;
  private readonly source: SourceText;
  private readonly heeded = new Set<string>();
  private readonly effects: (() => void)[] = [];

  constructor(statement: Statement, wave: Wave, source: SourceText) {
    this.statement = statement;
    this.wave = wave;
    this.emitter = wave.emitter;
    this.source = source;
  }

  get mode(): Mode {
    return new Mode(this.wave.registers.get('mode'));
  }

  unsupported(detail = ''): never {
    throw new Unsupported(`the AMDGPU instruction ${this.statement.opcode}${detail && ` ${detail}`}`);
  }

  malformed(problem: string): never {
    throw new SourceError(this.source, this.statement.offset, `${this.statement.opcode} ${problem}`);
  }

  expectOperands(count: number): readonly Operand[] {
    const { operands } = this.statement;
    return operands.length === count ? operands : this.malformed(`takes ${count} operands, not ${operands.length}`);
  }

  /** The modifier's value, which is empty for a flag. */
  take(modifier: string): string | undefined {
    this.heeded.add(modifier);
    return this.statement.modifiers.get(modifier);
  }

  has(modifier: string): boolean {
    return this.take(modifier) !== undefined;
  }

  /** A modifier such as `op_sel:[0,1]`. */
  bitList(modifier: string): number[] | undefined {
    const text = this.take(modifier);
    if (text === undefined) return undefined;
    return /^\[[01](?:,\s*[01])*\]$/.test(text) ? JSON.parse(text) : this.malformed(`has a bad ${modifier}`);
  }

  registerNames(operand: Operand | undefined, widthBits: number): readonly string[] {
    if (operand?.kind !== 'registers') this.unsupported('with an operand that is no register');
    const count = Math.ceil(widthBits / 32);
    if (operand.names.length !== count)
      this.unsupported(`with ${operand.names.length} registers for ${widthBits} bits`);
    return operand.names;
  }

  /** All the bits of an operand, before any selection or modifier. `form.widthBits` is a multiple of 32. */
  word(operand: Operand, form: ConstantForm): Word {
    if (operand.kind === 'integer' || operand.kind === 'float') return constantWord(operand, form);
    if (isNamed(operand, 'null')) return literalWord(form.widthBits, 0n);
    if (isNamed(operand, 'src_private_base')) {
      this.wave.hasFlatStack = true;
      return literalWord(form.widthBits, privateAperture << 32n);
    }
    if (isNamed(operand, 'src_scc')) return this.emitter.fit(this.wave.registers.get('scc'), form.widthBits);
    if (operand.kind !== 'registers')
      this.unsupported(`with the operand ${operand.kind === 'other' ? operand.text : operand.name}`);
    return this.wave.registers.getAll(this.registerNames(operand, form.widthBits));
  }

  /** An operand that can have no modifier. */
  plain(operand: Operand, widthBits: number): Word {
    if (operand.neg || operand.abs || operand.sext) this.unsupported('with an input modifier');
    return this.word(operand, { widthBits });
  }

  write(operand: Operand | undefined, word: Word): void {
    if (!isNamed(operand, 'null')) this.writeTo(this.registerNames(operand, widthOf(word)), word);
  }

  writeTo(names: readonly string[], word: Word): void {
    if (this.mayWrite(names)) this.afterwards(() => this.wave.registers.setAll(names, word));
  }

  /** Replaces a half of a register. */
  writeHalf(operand: Operand, half: number, word: Word): void {
    const names = this.registerNames(operand, 32);
    const { registers } = this.wave;
    if (this.mayWrite(names))
      this.afterwards(() => registers.setAll(names, overwrite(registers.getAll(names), 16 * half, word)));
  }

  afterwards(effect: () => void): void {
    this.effects.push(effect);
  }

  finish(): void {
    const missed = [...this.statement.modifiers.keys()].find((modifier) => !this.heeded.has(modifier));
    if (missed !== undefined) this.unsupported(`with ${missed}`);
    for (const effect of this.effects) effect();
  }

  /** An inactive lane keeps its vector registers. */
  private mayWrite([name]: readonly string[]): boolean {
    return this.wave.isActive || !/^[va]\d/.test(name) || this.statement.name === 'v_writelane_b32';
  }
}
