import { Unsupported } from '../base/errors.ts';
import type { KernelDescriptor, Operand, Statement } from './syntax.ts';

export const symbolPattern = String.raw`"(?:[^"\\]|\\.)*"|[\w.$]+`;
export const symbolName = (text: string): string =>
  text.startsWith('"') ? text.slice(1, -1).replace(/\\(.)/g, (_, escaped) => (escaped === 'n' ? '\n' : escaped)) : text;

const relocated = new RegExp(String.raw`^(${symbolPattern})(?:@([\w@]+))?((?:[+-]\d+)*)$`);
const token = /,|(?:"(?:[^"\\]|\\.)*"|\[[^\]]*\]|\([^)]*\)|[^\s,])+/g;
const mostRegisters = 32;

function registersIn(text: string): Operand | undefined {
  if (/^(?:vcc|exec|flat_scratch)$/.test(text)) return { kind: 'registers', names: [`${text}_lo`, `${text}_hi`] };
  if (/^(?:(?:vcc|exec|flat_scratch)_(?:lo|hi)|m0)$/.test(text)) return { kind: 'registers', names: [text] };
  const [, file, only, half, from = only, to = from] =
    /^([vsa])(?:(\d{1,3})(?:\.([lh]))?|\[(\d{1,3})(?::(\d{1,3}))?\])$/.exec(text) ?? [];
  const length = Number(to) - Number(from) + 1;
  if (!(length >= 1 && length <= mostRegisters)) return undefined;
  const names = Array.from({ length }, (_, at) => `${file}${Number(from) + at}`);
  return { kind: 'registers', names, half: half === undefined ? undefined : half === 'h' ? 1 : 0 };
}

export function operandOf(text: string): Operand {
  const [, sign, digits] = /^(-?)(0x[\da-f]+|\d+)$/i.exec(text) ?? [];
  if (digits) return { kind: 'integer', bits: sign ? -BigInt(digits) : BigInt(digits) };
  if (/^-?\d+\.\d*(?:e[+-]?\d+)?$/i.test(text)) return { kind: 'float', value: Number(text) };
  if (text.startsWith('-')) return { ...operandOf(text.slice(1)), neg: true };
  const [, wrapper = 'abs', wrapped, inner = wrapped] = /^(?:(neg|abs|sext)\((.+)\)|\|(.+)\|)$/.exec(text) ?? [];
  if (inner) return { ...operandOf(inner), [wrapper]: true };
  const registers = registersIn(text);
  if (registers) return registers;
  const [, name, relocation, terms] = relocated.exec(text) ?? [];
  if (name === undefined) return { kind: 'other', text };
  const addend = (terms.match(/[+-]\d+/g) ?? []).reduce((sum, term) => sum + Number(term), 0);
  return { kind: 'symbol', name: symbolName(name), relocation, addend };
}

/** `text` is a line without its comment. */
export function statementOf(text: string, offset: number, position: number): Statement {
  const [own, other] = text.startsWith('v_dual_') ? text.split('::') : [text];
  const [opcode = '', ...words] = own.match(token) ?? [];
  const operands: Operand[] = [];
  const modifiers = new Map<string, string>();
  for (const [at, word] of words.entries()) {
    if (word === ',') continue;
    if (at === 0 || words[at - 1] === ',') operands.push(operandOf(word));
    else modifiers.set(word.split(':')[0], word.replace(/^[^:]*:?/, ''));
  }
  const name = opcode.replace(/(?<=^v_)dual_|_(?:e32|e64|sdwa)$/g, '');
  const partner = other === undefined ? undefined : statementOf(other.trim(), offset, position);
  return { opcode, name, operands, modifiers, partner, offset, position };
}

export const isNamed = (operand: Operand | undefined, name: string): boolean =>
  operand?.kind === 'symbol' && operand.name === name && !operand.relocation;

/** Undefined if the descriptor leaves it at its default. */
export function settingIn(descriptor: KernelDescriptor, name: string): number | undefined {
  const text = descriptor.get(name);
  if (text === undefined) return undefined;
  const operand = operandOf(text);
  if (operand.kind !== 'integer') throw new Unsupported(`an .amdhsa_${name} that is no plain number`);
  return Number(operand.bits);
}
