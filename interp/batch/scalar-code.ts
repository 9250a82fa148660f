import { moduleOf, type Signature, unsigned } from './emitter.ts';

// WebAssembly on one i32 at a time, for the kernels in which each input goes to a place of its own.

/** Instructions that leave one value or none. */
export type Code = readonly number[];
/** A number stands for itself. */
export type Operand = Code | number;

const [localGet, localSet, i32Type, noType, end] = [0x20, 0x21, 0x7f, 0x40, 0x0b];

function signed(value: number): number[] {
  const [low, rest] = [value & 127, value >> 7];
  return rest === (low & 64 ? -1 : 0) ? [low] : [low | 128, ...signed(rest)];
}

const codeOf = (operand: Operand): Code => (typeof operand === 'number' ? [0x41, ...signed(operand | 0)] : operand);

const chain =
  (opcode: number) =>
  (first: Operand, ...others: Operand[]): Code => [
    ...codeOf(first),
    ...others.flatMap((other) => [...codeOf(other), opcode]),
  ];

export const eq = chain(0x46);
export const ne = chain(0x47);
export const above = chain(0x4b);
export const atMost = chain(0x4c);
export const add = chain(0x6a);
export const sub = chain(0x6b);
export const mul = chain(0x6c);
export const and = chain(0x71);
export const or = chain(0x72);
export const xor = chain(0x73);
export const shl = chain(0x74);
export const shr = chain(0x76);

export const load = (address: Operand, offset = 0): Code => [...codeOf(address), 0x28, 2, ...unsigned(offset)];
export const loadByte = (address: Operand): Code => [...codeOf(address), 0x2d, 0, 0];
export const store = (address: Operand, offset: number, value: Operand): Code => [
  ...[address, value].flatMap(codeOf),
  ...[0x36, 2, ...unsigned(offset)],
];

/** Both values are computed. */
export const pick = (test: Code, whenSet: Operand, otherwise: Operand): Code => [
  ...[whenSet, otherwise, test].flatMap(codeOf),
  0x1b,
];
export const larger = (a: Operand, b: Operand): Code => pick(above(a, b), a, b);

/** A local is the code that reads it. */
export const set = (local: Code, value: Operand): Code => [...codeOf(value), localSet, ...local.slice(1)];
export const all = (...statements: Code[]): Code => statements.flat();
export const when = (test: Code, ...body: Code[]): Code => all(test, [0x04, noType], ...body, [end]);
export const either = (test: Code, whenSet: Code, otherwise: Code): Code => when(test, whenSet, [0x05], otherwise);
/** Runs the body for `counter` from 0 up to `limit`, which is positive. */
export const repeat = (counter: Code, limit: Operand, step: number, ...body: Code[]): Code =>
  all(set(counter, 0), [0x03, noType], ...body, set(counter, add(counter, step)), above(limit, counter), [
    0x0d,
    0,
    end,
  ]);
export const callHelper = (helper: number, ...operands: Operand[]): Code =>
  all(...operands.map(codeOf), [0x10, ...unsigned(helper)]);

/** Hands out the parameters of one function, and then its locals. */
export class Routine {
  private parameterCount = 0;
  private localCount = 0;

  parameters(count: number): Code[] {
    if (this.localCount > 0) throw new Error('parameters come before locals');
    return Array.from({ length: count }, () => [localGet, ...unsigned(this.parameterCount++)]);
  }

  locals(count: number): Code[] {
    return Array.from({ length: count }, () => [localGet, ...unsigned(this.parameterCount + this.localCount++)]);
  }

  module(body: Code, resultCount: number, helpers?: readonly Signature[]): Uint8Array<ArrayBuffer> {
    const code = [1, ...unsigned(this.localCount), i32Type, ...body, end];
    return moduleOf(this.parameterCount, resultCount, code, helpers);
  }
}
