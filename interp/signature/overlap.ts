import type { Instruction } from '../ir/instructions.ts';
import { type GlobalVariable, type IrFunction, instructionsOf, type Program } from '../ir/module.ts';
import type { PointerType } from '../ir/types.ts';
import type { Footprint, FootprintAnalysis } from './footprint.ts';
import { maxPlacementOffset, placement } from './placement.ts';

/** In elements: equal, and overlapping within and beyond one short vector. */
const overlapDistances = [0, 1, 2, 5];
const placesInGlobal = 3;
/** So many of the pointers behind one parameter may overlap others. */
const loadedPointersShared = 8;

/** Whether pointers that a caller gives in these address spaces can point to one object. */
function spacesMeet(triple: string | undefined, a: number, b: number): boolean {
  if (a === b) return true;
  // A GPU's passes may take a kernel's generic pointers for global ones. A module without a triple may go to a GPU.
  if (triple && !/^(?:nvptx|amdgcn|r600|spir)/.test(triple)) return true;
  const generic = triple?.startsWith('spir') ? 4 : 0;
  return [a, b].includes(generic) && [a, b].includes(1);
}

/** Under a promise that is not modelled, a difference on pointers that overlap could only be `undecided`. */
const hasUnmodelledPromise = ({ metadata = [] }: Instruction): boolean =>
  metadata.some(({ kind }) => /^(?:invariant\.group|llvm\.access\.group|llvm\.mem\.parallel_loop_access)$/.test(kind));

/** A parameter's position, or the name of a buffer that a pointer in memory leads to. */
type Owner = number | string;

/** A place for a pointer in the buffer of another. */
export interface SharedPlace {
  readonly guest: Owner;
  readonly guestFootprint: Footprint;
  readonly host: Owner;
  readonly offsetBytes: number;
  readonly isNearest: boolean;
}

export const loadedName = (holder: string, offsetBytes: number): string => `${holder}[${offsetBytes}]`;

/** The buffers that the pointers in an object lead to, directly or not. An array of pointers has one for all. */
function loadedFrom(name: string, { children }: Footprint): [Owner, Footprint, number][] {
  return [...children.values()].flatMap(({ offsetBytes, footprint, addressSpace }) => {
    const inner = loadedName(name, offsetBytes);
    return [[inner, footprint, addressSpace] as [Owner, Footprint, number], ...loadedFrom(inner, footprint)];
  });
}

/** Where the pointers of a program may point, other than to buffers of their own. */
export class Overlaps {
  private readonly program: Program;
  private readonly analysis: FootprintAnalysis;
  private readonly shareable: ReadonlyMap<Owner, Footprint>;
  private readonly spaces: ReadonlyMap<Owner, number>;

  constructor(program: Program, functions: readonly IrFunction[], analysis: FootprintAnalysis) {
    this.program = program;
    this.analysis = analysis;
    const tolerated = !functions.flatMap(instructionsOf).some(hasUnmodelledPromise);
    const { parameters } = program.fn;
    const isApart = (owner: Owner): boolean =>
      typeof owner === 'number' &&
      parameters[owner].attributes.some(({ name }) => /^(?:noalias|byval|sret|dead_on_)/.test(name));
    const pointers = [...analysis.parameters].flatMap(([position, footprint]): [Owner, Footprint, number][] => [
      [position, footprint, (parameters[position].type as PointerType).addressSpace],
      ...loadedFrom(`%${parameters[position].name}`, footprint).slice(0, loadedPointersShared),
    ]);
    this.spaces = new Map(pointers.map(([owner, , addressSpace]) => [owner, addressSpace]));
    this.shareable = new Map(
      pointers.flatMap(([owner, footprint]) => {
        const isUsed = footprint.accesses.size > 0 || analysis.comparesAddresses;
        return tolerated && isUsed && footprint.children.size === 0 && !isApart(owner) ? [[owner, footprint]] : [];
      }),
    );
  }

  /** `unitOf` gives the size of the elements behind a pointer. */
  inBuffers(unitOf: (owner: Owner, footprint: Footprint) => number): SharedPlace[] {
    return [...this.shareable].flatMap(([guest, own]) =>
      [...this.shareable].flatMap(([host, other]) => {
        if (host === guest || !this.meets(guest, this.spaceOf(host))) return [];
        const [needed, given] = [own, other].map((footprint) => this.analysis.alignmentOf(footprint));
        // The first place in the host that is aligned as the guest must be.
        const first = (given.skewBytes - given.alignBytes - needed.skewBytes) & (needed.alignBytes - 1);
        return overlapDistances.map((distance) => ({
          guest,
          guestFootprint: own,
          host,
          offsetBytes: first + distance * unitOf(guest, own),
          isNearest: distance === 0,
        }));
      }),
    );
  }

  /** Placements at the start of each variable, and where the pointer's first access meets one of the variable's own. */
  inGlobals(guest: number, pointees: readonly GlobalVariable[]): bigint[] {
    const own = this.shareable.get(guest);
    // The address of a variable is the compiler's choice, so nothing could be decided.
    if (!own || this.analysis.exposesAddresses) return [];
    const [first] = own.accesses.values();
    return pointees.flatMap(({ name, addressSpace }, host) => {
      const other = this.analysis.globals.get(name);
      if (!this.meets(guest, addressSpace)) return [];
      const met = [...(other?.accesses.values() ?? [])].map(
        ({ offsetBytes }) => offsetBytes - (first?.offsetBytes ?? 0),
      );
      const offsets = [...new Set([0, ...met])].filter((offset) => offset >= 0 && offset < maxPlacementOffset);
      return offsets.slice(0, placesInGlobal).map((offset) => placement.insideGlobal(host, offset));
    });
  }

  private spaceOf(owner: Owner): number {
    return this.spaces.get(owner) ?? 0;
  }

  private meets(owner: Owner, addressSpace: number): boolean {
    return spacesMeet(this.program.module.triple, this.spaceOf(owner), addressSpace);
  }
}
