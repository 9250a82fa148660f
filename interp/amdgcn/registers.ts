import { i1 } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import { concat, knownBits, literalWord, slice, type Word, widthOf, wordOf } from '../ptx/words.ts';

const junkWords = new Map<string, Word>([['scc', wordOf(constant(i1, 1n))]]);

/** What was never written. No byte of it is zero, and neighbours differ, so that it cannot pass for a right value. */
export function junkIn(name: string): Word {
  const known = junkWords.get(name);
  if (known) return known;
  const byte = ([...name].reduce((hash, each) => hash * 31n + BigInt(each.charCodeAt(0)), 0n) % 255n) + 1n;
  const word = literalWord(32, 0xda00_5a00n | (byte << 16n) | byte);
  junkWords.set(name, word);
  return word;
}

export function sameWord(a: Word, b: Word): boolean {
  if (a === b) return true;
  if (widthOf(a) !== widthOf(b)) return false;
  let start = 0;
  return a.every((field) => {
    const other = concat([slice(b, start, field.widthBits)]);
    start += field.widthBits;
    if (field.value.kind === 'bits') return knownBits(other) === knownBits([field]);
    return other.length === 1 && other[0].value === field.value && other[0].shift === field.shift;
  });
}

/** The register or stack slot after this one. */
export const nextAfter = (name: string): string =>
  name.replace(/\d+(?=@|$)|_lo$/, (end) => (end === '_lo' ? '_hi' : String(Number(end) + 1)));

/** The name of what another lane than ours holds in a vector register or a stack slot. */
export const inLane = (name: string, lane: number): string => `${name}@${lane}`;

/** The wave's registers at one place, and the stack slots that are held like registers. Each has 32 bits, but `scc`. */
export class Registers {
  readonly words: Map<string, Word>;
  /** The conditions that are known on the way here. */
  readonly facts: Map<Value, boolean>;

  constructor(from?: Registers) {
    this.words = new Map(from?.words);
    this.facts = new Map(from?.facts);
  }

  get(name: string): Word {
    return this.words.get(name) ?? junkIn(name);
  }

  getAll(names: readonly string[]): Word {
    return names.length === 1 ? this.get(names[0]) : concat(names.map((name) => this.get(name)));
  }

  setAll(names: readonly string[], word: Word): void {
    for (const [at, name] of names.entries()) this.words.set(name, slice(word, 32 * at, 32));
  }

  /** Replaces each field for which `replacement` gives something. */
  substitute(replacement: (field: Word[number]) => Word | undefined): void {
    for (const [name, word] of this.words)
      if (word.some((field) => replacement(field)))
        this.words.set(name, concat(word.map((field) => replacement(field) ?? [field])));
  }
}
