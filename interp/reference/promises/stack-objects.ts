import type { Allocation } from '../allocation.ts';
import type { Memory } from '../memory.ts';

export interface StackObject {
  /** The depth of the call that it belongs to. */
  readonly depth: number;
  /** The alignment that it asked for; unlimited once the program has looked at its address. */
  alignBytes: number;
}

/** Such as a variable before `sroa`. It is cheap to copy, so it counts as part of a loop's state. */
export const isSmallLocal = (allocation: Allocation | undefined): boolean =>
  allocation?.kind === 'stack' && allocation.sizeBytes <= 64;

/** What promises need to know about the objects on the stack. */
export class StackObjects {
  private readonly objects = new Map<Allocation, StackObject & { readonly height: number }>();
  private readonly byHeight: Allocation[] = [];

  /** For the object that was allocated last. */
  add(memory: Memory, allocation: Allocation, { depth, alignBytes }: StackObject): void {
    const height = memory.stackHeight - 1;
    this.objects.delete(this.byHeight[height]);
    this.byHeight[height] = allocation;
    this.objects.set(allocation, { depth, alignBytes, height });
  }

  /** Those that are on the stack now. */
  all(memory: Memory): Allocation[] {
    return this.byHeight.slice(0, memory.stackHeight);
  }

  /** Undefined unless it is on the stack now, alive or not. */
  find(memory: Memory, allocation: Allocation | undefined): StackObject | undefined {
    const object = allocation?.kind === 'stack' ? this.objects.get(allocation) : undefined;
    return object && object.height < memory.stackHeight ? object : undefined;
  }
}
