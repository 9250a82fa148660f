import { bfloatType, doubleType, floatType, halfType, i1, i16, i32, i64, type NumberType } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';
import { type Word, wordOf } from '../ptx/words.ts';
import type { Step } from './step.ts';
import type { WaveEmitter } from './wave-emitter.ts';

/** A `mask` is our lane's bit of a scalar operand. `scc` is that register, which is not written as an operand. */
export const kinds = {
  f16: halfType,
  bf16: bfloatType,
  f32: floatType,
  f64: doubleType,
  i16,
  i32,
  i64,
  mask: i1,
  scc: i1,
} as const satisfies Record<string, NumberType>;
export type Kind = keyof typeof kinds;

export interface Traits {
  /** Whether its destination is also its last source. */
  readonly accumulates?: boolean;
  /** Whether its destination is also its first source. */
  readonly updates?: boolean;
  /** Whether it takes and gives subnormals as they are, or always flushes them. Otherwise the mode says. */
  readonly subnormals?: 'kept' | 'flushed';
  /** Whether on gfx9 its result of 16 bits leaves the other half alone. From gfx10 on, every one does. */
  readonly keepsHalf?: boolean | 'perhaps';
  /** Whether an inline float is a half even where the source is an integer of 16 bits. */
  readonly hasHalfConstants?: boolean;
}

/** The meaning of an instruction, without the modifiers of its operands. */
export interface Row extends Traits {
  readonly sources: readonly Kind[];
  readonly results: readonly Kind[];
  readonly compute: (step: Step, sources: readonly Word[]) => readonly Word[];
}

export type Rows = Readonly<Record<string, Row>>;

/** An instruction on words, which may have several results. `signature` is like `i32 i32 -> i32 mask`. */
export function manyWords(signature: string, compute: Row['compute'], traits: Traits = {}): Row {
  const [sources, results] = signature.split(' -> ').map((list) => list.split(' ') as Kind[]);
  return { sources, results, compute, ...traits };
}

type Formula = (emitter: WaveEmitter, operands: readonly Value[], step: Step) => Value | readonly Value[];

/** An instruction on numbers. */
export function numeric(signature: string, formula: Formula, traits: Traits = {}): Row {
  const made: Row = manyWords(
    signature,
    (step, words) => {
      const operands = words.map((word, at) => step.emitter.read(word, kinds[made.sources[at]]));
      return [formula(step.emitter, operands, step)].flat().map(wordOf);
    },
    traits,
  );
  return made;
}

export type WordFormula = (emitter: WaveEmitter, operands: readonly Word[], step: Step) => Word;

/** An instruction that mostly moves bits, and so keeps the values that they belong to. */
export const bitwise = (signature: string, formula: WordFormula, traits: Traits = {}): Row =>
  manyWords(signature, (step, words) => [formula(step.emitter, words, step)], traits);

/** The rows for each of some types. `make` gives them by name, where `*` stands for the type. */
export function forEach<T extends string | number>(types: readonly T[], make: (type: T) => Rows): Rows {
  return Object.fromEntries(
    types.flatMap((type) => Object.entries(make(type)).map(([name, each]) => [name.replace('*', `${type}`), each])),
  );
}
