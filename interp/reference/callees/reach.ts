import { type Attribute, hasAttribute } from '../../ir/attributes.ts';
import { mayKeep, pointerPromisesIn } from '../../ir/promises/declared.ts';
import { type MemoryEffects, memoryEffects, places } from '../../ir/promises/memory-effects.ts';
import type { Bytes } from '../bytes.ts';
import type { Lane } from '../lanes.ts';
import type { AbstractMachine } from '../machine.ts';
import type { Access, Exposure } from './exposure.ts';
import { historyOf } from './history.ts';
import { type Region, type Route, regionAt, regionsIn, snapshot } from './regions.ts';

/** Of the memory behind a pointer argument, this much is read. */
export const pointeeLimitBytes = 1024;

/** What the attributes of a pointer argument let a callee do with it. */
export interface PointerUse extends Access {
  readonly mayKeep: boolean;
  readonly isExclusive: boolean;
  /** For `byval`: the size of the copy. */
  readonly copiedBytes: number | undefined;
  /** The offsets that the callee must write. */
  readonly initialises: readonly (readonly [number, number])[];
}

export function pointerUse(
  attributes: readonly Attribute[],
  effects: MemoryEffects,
  copiedBytes: number | undefined,
): PointerUse {
  const own = memoryEffects(attributes);
  const isOutput = attributes.some(({ name }) => /^(?:sret|initializes|dead_on_)/.test(name));
  const isCopy = copiedBytes !== undefined;
  return {
    reads: (own.reads & effects.reads & places.arguments) !== 0 && !isOutput,
    writes: (own.writes & effects.writes & places.arguments) !== 0 && !isCopy,
    mayKeep: mayKeep(attributes) && !isCopy && own.writes !== 0 && own.reads !== 0,
    isExclusive: hasAttribute(attributes, 'noalias') || isOutput,
    copiedBytes,
    initialises: pointerPromisesIn(attributes).initializes,
  };
}

export const isArgument = (route: Route): boolean => /^#\d+$/.test(route);

/** The memory that one call can get at. */
export class Reach {
  private readonly machine: AbstractMachine;
  private readonly uses: readonly (PointerUse | undefined)[];
  private readonly regions: readonly (Region | undefined)[];
  private readonly contents = new Map<Route, Bytes | undefined>();

  constructor(machine: AbstractMachine, lanes: readonly Lane[], uses: readonly (PointerUse | undefined)[]) {
    this.machine = machine;
    this.uses = uses;
    this.regions = lanes.map((lane, index) => uses[index] && regionAt(machine, lane));
  }

  /** Where a route leads, whether or not the callee may take it. */
  regionOf(route: Route): Region | undefined {
    const { machine } = this;
    if (isArgument(route)) return this.regions[Number(route.slice(1))];
    const allocation = machine.memory.allocationNamed(route);
    if (allocation) return { allocation, offset: 0 };
    const given = historyOf(machine).given.get(route)?.region;
    if (given) return machine.memory.isLive(given.allocation) ? given : undefined;
    const [, parent, offset] = /^(.*)\+(\d+)$/s.exec(route) ?? [];
    const holder = parent === undefined ? undefined : this.read(parent);
    return holder && regionsIn(machine, holder).find(([at]) => at === Number(offset))?.[1];
  }

  /** The contents before the call. */
  read(route: Route): Bytes | undefined {
    if (!this.contents.has(route)) {
      const region = this.regionOf(route);
      const limit = isArgument(route)
        ? (this.uses[Number(route.slice(1))]?.copiedBytes ?? pointeeLimitBytes)
        : undefined;
      this.contents.set(route, region && snapshot(this.machine, region, limit));
    }
    return this.contents.get(route);
  }

  /** The arguments that the callee may use. It writes to an object through one of them at most. */
  throughArguments(exposure: Exposure): Map<Route, Access> {
    const routes = new Map<Route, Access>();
    for (const [index, region] of this.regions.entries()) {
      const use = this.uses[index];
      if (!region || !use) continue;
      const sharers = [...this.regions.keys()].filter((at) => this.regions[at]?.allocation === region.allocation);
      const isSole =
        sharers.length === 1 || (sharers[0] === index && !sharers.some((at) => this.uses[at]?.isExclusive));
      const { reads, writes } = exposure.accessTo(region.allocation, true, this.machine.input);
      routes.set(`#${index}`, { reads: reads && use.reads, writes: writes && use.writes && isSole });
    }
    return routes;
  }

  /** Adds the objects that the callee may find by itself: public ones, kept ones, and those that it reads pointers to. */
  addOthers(routes: Map<Route, Access>, exposure: Exposure, { reads, writes }: Access): void {
    const { machine } = this;
    const met = new Set(this.regions.map((region) => region?.allocation));
    const add = (route: Route, region: Region | undefined): void => {
      if (!region || met.has(region.allocation) || region.allocation.constant) return;
      met.add(region.allocation);
      const allowed = exposure.accessTo(region.allocation, false, machine.input);
      routes.set(route, { reads: reads && allowed.reads, writes: writes && allowed.writes });
    };
    for (const name of exposure.publicObjects) add(name, this.regionOf(name));
    for (const [route, { isKept }] of historyOf(machine).given) if (isKept) add(route, this.regionOf(route));
    for (const [route, access] of routes) {
      const bytes = access.reads ? this.read(route) : undefined;
      for (const [at, region] of bytes ? regionsIn(machine, bytes) : []) add(`${route}+${at}`, region);
    }
  }
}
