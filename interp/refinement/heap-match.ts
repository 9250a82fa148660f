import type { Allocation } from '../reference/allocation.ts';
import type { Bytes } from '../reference/bytes.ts';
import type { Pointer } from '../reference/lanes.ts';
import type { Memory } from '../reference/memory.ts';
import type { EffectDifference } from './promise-match.ts';

const differs = (expected: string, actual: string): EffectDifference => ({
  kind: 'effect',
  symptom: 'memory',
  expected,
  actual,
});

/** A heap object is aligned no better than its call asks. */
const alignmentOf = ({ base }: Allocation): bigint => base & -base;

function describe(memory: Memory, pointer: Pointer): string {
  const object = memory.allocationOf(pointer);
  if (!object) return pointer.address === 0n ? 'a null pointer' : 'a pointer to no object';
  const size = object.kind === 'heap' ? `, which has ${object.sizeBytes} bytes` : '';
  const state = memory.heap.freed.has(object) ? `${size ? ' and' : ', which'} is freed` : '';
  return `a pointer to byte ${pointer.address - object.base} of ${object.name}${size}${state}`;
}

/**
 * A pass may remove, merge and reorder allocations, so heap objects are paired by the pointers that lead to them from
 * outside. Those that no such pointer leads to are no result.
 */
export class HeapMatch {
  private readonly old: Memory;
  private readonly actual: Memory;
  private readonly pairs = new Map<Allocation, Allocation>();
  private readonly taken = new Set<Allocation>();

  constructor(old: Memory, actual: Memory) {
    this.old = old;
    this.actual = actual;
  }

  /** For a pointer to the heap that outlives the run. */
  pair(old: Pointer, actual: Pointer): EffectDifference | undefined {
    const [was, is] = [old.allocation as Allocation, this.actual.allocationOf(actual)];
    if (!this.old.isLive(was)) return undefined;
    const [expected, found] = [describe(this.old, old), describe(this.actual, actual)];
    const isSamePlace = is?.kind === 'heap' && actual.address - is.base === old.address - was.base;
    if (!isSamePlace || !this.actual.isLive(is) || is.sizeBytes < was.sizeBytes) return differs(expected, found);
    const [family, newFamily] = [this.old.heap.families.get(was), this.actual.heap.families.get(is)];
    if (family !== newFamily) return differs(`an object from ${family}`, `an object from ${newFamily}`);
    if (alignmentOf(is) < alignmentOf(was))
      return differs(`an object aligned to ${alignmentOf(was)} bytes`, `an object aligned to ${alignmentOf(is)} bytes`);
    const known = this.pairs.get(was);
    if (known ? known !== is : this.taken.has(is))
      return differs(
        `pointers to ${known ? 'one heap object' : 'two heap objects'}`,
        `pointers to ${known ? 'two' : 'one'}`,
      );
    this.pairs.set(was, is);
    this.taken.add(is);
    return undefined;
  }

  /** For one that a callee only uses. A pass may move its object elsewhere, as long as that has the room. */
  lend(old: Pointer, actual: Pointer): EffectDifference | undefined {
    const roomAt = (memory: Memory, pointer: Pointer): number => {
      const object = memory.allocationOf(pointer);
      return object ? object.sizeBytes - Number(pointer.address - object.base) : -1;
    };
    const [needed, given] = [roomAt(this.old, old), roomAt(this.actual, actual)];
    const argument = (room: number): string => `an argument that points to ${room < 0 ? 'no object' : `${room} bytes`}`;
    return given < needed ? differs(argument(needed), argument(given)) : undefined;
  }

  /** Gives the contents of each pair to `compare`, which may find more pairs. */
  compareContents(compare: (old: Bytes, actual: Bytes, name: string) => void): EffectDifference | undefined {
    for (const [was, is] of this.pairs) {
      const isBlank = !this.old.isFilled(was) && !this.actual.isFilled(is);
      if (isBlank && was.sizeBytes > 0 && this.old.heap.zeroed.has(was) && !this.actual.heap.zeroed.has(is))
        return differs(`zeros in ${was.name}`, 'bytes that are not initialised');
      const [before, after] = isBlank ? [] : [this.old.finalBytesOf(was), this.actual.finalBytesOf(is)];
      if (before && after) compare(before, after, was.name);
    }
    return undefined;
  }

  /** Both must free the same buffers of the caller's. */
  compareFrees(): EffectDifference | undefined {
    if (this.old.heap.freed.size + this.actual.heap.freed.size === 0) return undefined;
    const freesIn = ({ heap }: Memory): Map<string, number> =>
      new Map([...heap.freed].flatMap(([{ kind, name }, offset]) => (kind === 'buffer' ? [[name, offset]] : [])));
    const [old, actual] = [freesIn(this.old), freesIn(this.actual)];
    const name = [...old.keys(), ...actual.keys()].find((each) => old.get(each) !== actual.get(each));
    if (name === undefined) return this.compareDeallocators();
    if (old.has(name) && actual.has(name)) return differs(`${name} is freed`, `a pointer inside ${name} is freed`);
    const state = (frees: typeof old): string => `${name} is ${frees.has(name) ? '' : 'not '}freed`;
    return differs(state(old), state(actual));
  }

  private compareDeallocators(): EffectDifference | undefined {
    const now = new Map([...this.actual.heap.families].map(([{ name }, family]) => [name, family]));
    for (const [{ kind, name }, family] of this.old.heap.families)
      if (kind === 'buffer' && now.get(name) !== family)
        return differs(`${name} is freed as an object from ${family}`, `as one from ${now.get(name)}`);
    return undefined;
  }
}
