import type { Allocation } from '../allocation.ts';
import type { Bytes } from '../bytes.ts';
import { type AbstractMachine, undefinedBehaviour } from '../machine.ts';
import { type Access, mayBreak } from './accesses.ts';

export function holdSame(first: Bytes, second: Bytes, offset: number): boolean {
  if (first === second || first.plainlyEqual(second, offset)) return true;
  const [[a], [b]] = [first.pieces(offset, 1), second.pieces(offset, 1)];
  return a.lane === b.lane && a.shift === b.shift;
}

const reason = 'memory changes that is loaded with !invariant.load';

/** The promise of `!invariant.load`: the bytes hold one value throughout. */
export class InvariantBytes {
  private readonly loaded = new Map<Allocation, Set<number>>();

  get objects(): Iterable<Allocation> {
    return this.loaded.keys();
  }

  access(machine: AbstractMachine, { allocation, offset, sizeBytes, writes, site }: Access): void {
    if (allocation.constant || (writes ? !this.loaded.has(allocation) : !site.tags?.invariant)) return;
    // A stack object must be given its contents first, which the rule has no place for.
    if (allocation.kind === 'stack') mayBreak(machine, reason);
    const offsets = this.loaded.get(allocation) ?? new Set();
    this.loaded.set(allocation, offsets);
    if (allocation.kind === 'stack') return;
    const now = machine.memory.bytesOf(allocation);
    let initial: Bytes | undefined;
    for (let at = offset; at < Math.min(offset + sizeBytes, now.data.length); at++) {
      if (!writes) offsets.add(at);
      if (!offsets.has(at) || !now.written[at]) continue;
      initial ??= machine.memory.initialBytesOf(allocation);
      if (!holdSame(initial, now, at)) undefinedBehaviour(reason);
    }
  }
}
