import type { InputSlot } from '../../interp/inputs.ts';
import { type DataLayout, indexSteps } from '../../interp/ir/layout.ts';
import type { Type } from '../../interp/ir/types.ts';
import { type Graph, Node, unknown } from './graph.ts';

/** What lies in one buffer, global or `alloca`, by its offset in bytes. */
export type Region = Map<number, Lane>;

export interface Address {
  readonly region: Region;
  readonly offset: number;
}

export type Lane = Node | Address;

export const asNode = (lane: Lane | undefined): Node => (lane instanceof Node ? lane : unknown);

/** The memory of one traced program. The last store to a place wins, whichever path it is on. */
export class TracedMemory {
  private readonly graph: Graph;
  private readonly slots: readonly InputSlot[];
  private readonly layout: DataLayout;
  private readonly regions = new Map<number | string, Region>();

  constructor(graph: Graph, slots: readonly InputSlot[], layout: DataLayout) {
    this.graph = graph;
    this.slots = slots;
    this.layout = layout;
  }

  /** Where a pointer parameter or a global begins. `initialise` runs once, before the slots are put in. */
  start(owner: number | string, initialise?: (start: Address) => void): Address {
    const known = this.regions.get(owner);
    if (known) return { region: known, offset: 0 };
    const region: Region = new Map();
    this.regions.set(owner, region);
    initialise?.({ region, offset: 0 });
    this.slots.forEach((slot, index) => {
      const isHere = slot.owner === owner && (slot.role === 'buffer' || slot.role === 'global');
      if (isHere) region.set(slot.index, this.graph.slot(index));
    });
    return { region, offset: 0 };
  }

  element(base: Lane, indexed: Type, indices: readonly Node[]): Lane {
    if (base instanceof Node) return unknown;
    const values = indices.map((index) => this.graph.assumeIndex(index) || 0);
    const offset = indexSteps(this.layout, indexed, values).reduce(
      (total, step, position) => total + ('fixedBytes' in step ? step.fixedBytes : step.scaleBytes * values[position]),
      base.offset,
    );
    return { region: base.region, offset };
  }

  load(address: Lane, type: Type): Lane[] {
    if (address instanceof Node || this.layout.packsBits(type)) return [];
    return this.layout.lanePlaces(type, address.offset).map((place) => {
      if (place.type.kind === 'pointer') return address.region.get(place.offsetBytes) ?? unknown;
      // The place may be inside a wider value.
      for (let back = 0; back < 8; back++) {
        const lane = address.region.get(place.offsetBytes - back);
        if (lane) return this.graph.bitcast(asNode(lane), place.type, 8 * back);
      }
      return unknown;
    });
  }

  store(address: Lane, type: Type, lanes: readonly Lane[]): void {
    if (address instanceof Node || this.layout.packsBits(type)) return;
    this.layout.lanePlaces(type, address.offset).forEach((place, lane) => {
      address.region.set(place.offsetBytes, lanes[lane] ?? unknown);
    });
  }
}
