import type { HeapFamily } from '../../semantics/c-library.ts';
import { addressMap, nextAddress } from '../../signature/addresses.ts';
import type { Allocation } from '../allocation.ts';
import { RunStop } from '../machine.ts';

/** A larger object gets only so many addresses of its own, since it may be larger than the address space. */
const spanBytes = 2 ** 20;
const lastAddress = 2 ** 31;

/** Larger sizes are not told apart, as no run that ends can reach so far. */
export const heapSize = (sizeBytes: bigint): number => Math.min(Number(sizeBytes), 2 ** 52);

/** Which objects one run has allocated and freed. No address is used twice. */
export class Heap {
  /** In the order in which they were made. */
  readonly objects: Allocation[] = [];
  /** Also the caller's buffers, each with the offset of the pointer that freed it. */
  readonly freed = new Map<Allocation, number>();
  /** What allocated each object, or freed each of the caller's buffers. */
  readonly families = new Map<Allocation, HeapFamily>();
  readonly zeroed = new Set<Allocation>();
  /** Those that are promised `dereferenceable`. LLVM takes that to last for ever, and may load from one that is freed. */
  readonly dereferenceable = new Set<Allocation>();
  /** How many allocations that may fail it has asked for. */
  requests = 0;
  private end: number = addressMap.heap;

  /** The object is aligned no better than it must be, so that a pass that counts on more shows. */
  allocate(sizeBytes: number, alignBytes: number): Allocation {
    const base = nextAddress(this.end, 2 * alignBytes) + alignBytes;
    this.end = base + Math.min(sizeBytes, spanBytes);
    if (this.end >= lastAddress) throw new RunStop('gave-up', 'a run allocates more than the heap has addresses for');
    const name = `heap object ${this.objects.length + 1}`;
    const object: Allocation = { kind: 'heap', name, base: BigInt(base), sizeBytes, constant: false, visible: false };
    this.objects.push(object);
    return object;
  }

  objectAt(address: bigint): Allocation | undefined {
    const object = this.objects.findLast(({ base }) => base <= address);
    return object && address <= object.base + BigInt(object.sizeBytes) ? object : undefined;
  }

  /** Whether it was allocated after the heap had this many objects. */
  isNewer({ kind, base }: Allocation, count: number): boolean {
    return kind === 'heap' && count < this.objects.length && base >= this.objects[count].base;
  }
}
