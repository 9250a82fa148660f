import { append } from '../base/lists.ts';
import { remembering } from '../base/remembering.ts';
import type { FloatFormat } from '../float/format.ts';
import type { NumberType } from '../ir/types.ts';

/**
 * One number that a function's result can depend on, and that the search therefore chooses:
 * - `argument`: lane `index` of a parameter;
 * - `buffer`: what lies `index` bytes into the memory that a pointer parameter points to;
 * - `global`: the same for a mutable global variable;
 * - `placement`: where a pointer parameter, or a pointer in memory, points: to a buffer of its own, into another's, or into a global;
 * - `query`: the answer to a work-item query such as `get_global_id`, or a whole launch;
 * - `thread`: a lane of a parameter in the second thread or a later one;
 * - `environment`: what varies the results of undefined functions, and which allocation fails.
 */
export interface InputSlot {
  readonly role: 'argument' | 'buffer' | 'global' | 'placement' | 'query' | 'thread' | 'environment';
  readonly type: NumberType;
  /** The parameter's position, or the global's or the query's name. */
  readonly owner: number | string;
  readonly index: number;
  /** If given, the only values that it may take, but on a `Path`. The first is the usual one. */
  readonly choices?: readonly bigint[];
  /** Values that get a few inputs of their own, whatever the sample holds: a null pointer, say. */
  readonly probes?: readonly InputValue[];
  /** Whether a caller may pass poison here. */
  readonly mayBePoison?: boolean;
  /** For an integer in memory: a lone one that bounds a loop or indexes a buffer, one of an array of such, or one that decides a branch. */
  readonly use?: 'length' | 'index' | 'guard';
  /** For an integer in memory whose bits are read as floats: their format. */
  readonly holds?: FloatFormat;
}

/** A way through a function, which trial runs have found. */
export interface Path {
  /** By slot: the lengths, strides, ids and placements that lead along it. */
  readonly values: ReadonlyMap<number, bigint>;
  /** The whole input of the trial. */
  readonly example: Input;
  /** What the longest of its runs took. */
  readonly steps: number;
}

/** What the search meant an input to be. */
export const inputKind = { other: 0, special: 1, aimed: 2, random: 3 } as const;

const rowsKept = 256;

/** Many inputs, as one column of bit patterns for each slot. It must not be changed once an engine has run on it. */
export class InputBatch {
  readonly slots: readonly InputSlot[];
  readonly count: number;
  /** Each value takes `wordsPerValue` 32-bit words, the least significant first. Unused high bits are zero. */
  readonly columns: readonly Uint32Array[];
  /** For each slot that is poison in some input: 1 for those inputs. */
  readonly poison: (Uint8Array | undefined)[];
  /** One of `inputKind` for each input of a sample. */
  kinds: Uint8Array | undefined;
  /** Whether these are the few inputs that try the slots' `probes`. Each is judged, though a pass needs none. */
  isProbe = false;
  /** The steps of one run, if trials have shown that these inputs are long and end. */
  expectedSteps: number | undefined;

  private readonly rows = new Map<number, Input>();

  constructor(slots: readonly InputSlot[], count: number) {
    this.slots = slots;
    this.count = count;
    this.columns = slots.map((slot) => new Uint32Array(count * wordsPerValue(slot.type)));
    this.poison = slots.map(() => undefined);
  }

  static of(slots: readonly InputSlot[], rows: readonly Input[]): InputBatch {
    const batch = new InputBatch(slots, rows.length);
    rows.forEach((row, index) => {
      for (let slot = 0; slot < slots.length; slot++) batch.set(slot, index, row[slot]);
    });
    return batch;
  }

  kindOf(input: number): number {
    return this.kinds?.[input] ?? inputKind.other;
  }

  get(slot: number, input: number): InputValue {
    if (this.poison[slot]?.[input]) return 'poison';
    const words = wordsPerValue(this.slots[slot].type);
    const column = this.columns[slot];
    let bits = BigInt(column[(input + 1) * words - 1]);
    for (let word = words - 2; word >= 0; word--) bits = (bits << 32n) | BigInt(column[input * words + word]);
    return bits;
  }

  set(slot: number, input: number, value: InputValue): void {
    if (value === 'poison') {
      this.poison[slot] ??= new Uint8Array(this.count);
      this.poison[slot][input] = 1;
      return;
    }
    const words = wordsPerValue(this.slots[slot].type);
    if (words === 1) this.columns[slot][input] = Number(value);
    for (let word = 0; words > 1 && word < words; word++) {
      this.columns[slot][input * words + word] = Number(BigInt.asUintN(32, value >> BigInt(32 * word)));
    }
  }

  /** The same array each time, so the batch must not be changed once a row is taken. */
  row(input: number): Input {
    const row = this.rows.get(input) ?? this.slots.map((_, slot) => this.get(slot, input));
    if (this.rows.size < rowsKept) this.rows.set(input, row);
    return row;
  }
}

export type InputValue = bigint | 'poison';

/** One value for each slot. */
export type Input = readonly InputValue[];

export const wordsPerValue = (type: NumberType): number => (type.widthBits + 31) >> 5;

const slotsByOwner = remembering((slots: readonly InputSlot[]) => {
  const found = new Map<string, number[]>();
  for (const [slot, { role, owner }] of slots.entries()) append(found, `${role} ${typeof owner} ${owner}`, slot);
  return found;
});

/** The indices of the slots of one parameter or object. */
export const slotsOf = (
  slots: readonly InputSlot[],
  role: InputSlot['role'],
  owner: InputSlot['owner'],
): readonly number[] => slotsByOwner(slots).get(`${role} ${typeof owner} ${owner}`) ?? [];
