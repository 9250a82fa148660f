import { constantOffset, type DataLayout } from '../../interp/ir/layout.ts';
import type { Type } from '../../interp/ir/types.ts';
import type { InputSlot } from '../../interp/signature/inputs.ts';
import { type Graph, Node, unknown } from './graph.ts';

/** What lies in one buffer, global or `alloca`, by its offset in bytes. */
type TracedAllocation = Map<number, TracedLane>;

interface Address {
  readonly allocation: TracedAllocation;
  readonly offset: number;
}

export type TracedLane = Node | Address;

export const asNode = (lane: TracedLane | undefined): Node => (lane instanceof Node ? lane : unknown);

/** The memory of one traced program. The last store to a place wins, whichever path it is on. */
export class TracedMemory {
  private readonly graph: Graph;
  private readonly slots: readonly InputSlot[];
  private readonly layout: DataLayout;
  private readonly allocations = new Map<number | string, TracedAllocation>();

  constructor(graph: Graph, slots: readonly InputSlot[], layout: DataLayout) {
    this.graph = graph;
    this.slots = slots;
    this.layout = layout;
  }

  /** Where a pointer parameter or a global begins. `initialise` runs once, before the slots are put in. */
  start(owner: number | string, initialise?: (start: Address) => void): Address {
    const known = this.allocations.get(owner);
    if (known) return { allocation: known, offset: 0 };
    const allocation: TracedAllocation = new Map();
    this.allocations.set(owner, allocation);
    initialise?.({ allocation, offset: 0 });
    this.slots.forEach((slot, index) => {
      const isHere = slot.owner === owner && (slot.role === 'buffer' || slot.role === 'global');
      if (isHere) allocation.set(slot.index, this.graph.slot(index));
    });
    return { allocation, offset: 0 };
  }

  element(base: TracedLane, indexed: Type, indices: readonly Node[]): TracedLane {
    if (base instanceof Node) return unknown;
    const values = indices.map((index) => this.graph.assumeIndex(index) || 0);
    const offset = base.offset + constantOffset(this.layout, indexed, values);
    return { allocation: base.allocation, offset };
  }

  load(address: TracedLane, type: Type): TracedLane[] {
    if (address instanceof Node || this.layout.packsBits(type)) return [];
    return this.layout.lanePlaces(type, address.offset).map((place) => {
      if (place.type.kind === 'pointer') return address.allocation.get(place.offsetBytes) ?? unknown;
      // The place may be inside a wider value.
      for (let back = 0; back < 8; back++) {
        const lane = address.allocation.get(place.offsetBytes - back);
        if (lane) return this.graph.bitcast(asNode(lane), place.type, 8 * back);
      }
      return unknown;
    });
  }

  store(address: TracedLane, type: Type, lanes: readonly TracedLane[]): void {
    if (address instanceof Node || this.layout.packsBits(type)) return;
    this.layout.lanePlaces(type, address.offset).forEach((place, lane) => {
      address.allocation.set(place.offsetBytes, lanes[lane] ?? unknown);
    });
  }
}
