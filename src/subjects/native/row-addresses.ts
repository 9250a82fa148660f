import { layoutOf } from '../../../interp/ir/layout.ts';
import { instructionsOf, isDefined, type Program } from '../../../interp/ir/module.ts';
import { holdsPointer, i64 } from '../../../interp/ir/types.ts';
import type { Allocation } from '../../../interp/reference/allocation.ts';
import type { Bytes } from '../../../interp/reference/bytes.ts';
import { Pointer, sampleOf } from '../../../interp/reference/lanes.ts';
import type { Memory } from '../../../interp/reference/memory.ts';
import type { InputShape } from '../../../interp/signature/shape.ts';
import type { RowLayout, Rows } from './row-layout.ts';

/** The real addresses that an output row starts its list with. Those of the symbols follow. */
const bases = { null: 0, arena: 1, firstSymbol: 2 } as const;
export const baseBytes = 8;

/** A place in the compiled program: so many bytes past one of the bases. */
export interface Relative {
  readonly base: number;
  readonly offsetBytes: number;
}

/** Whether a pointer may lie in memory or be returned, so that real addresses show in the rows. */
export function showsAddresses({ module, fn }: Program, { objects }: InputShape): boolean {
  const instructions = [...module.functions.values()].flatMap(instructionsOf);
  const stored = instructions.flatMap(({ op, operands }) => (op === 'store' ? [operands[0]] : []));
  return (
    objects.some(({ pointers }) => pointers.length > 0) ||
    holdsPointer(fn.resultType) ||
    [...stored, ...module.globals.values()].some(({ type }) => holdsPointer(type))
  );
}

/** The pointer that lies whole at this offset. */
export function pointerAt(bytes: Bytes, offset: number): Pointer | undefined {
  const sizeBytes = bytes.laneSizeAt(offset);
  const lane = sizeBytes > 1 ? bytes.readRich(offset, sizeBytes) : undefined;
  const sample = lane === undefined ? undefined : sampleOf(lane);
  return sample instanceof Pointer ? sample : undefined;
}

/** The offsets of the whole pointers, and whether there is also a part of one. */
export function pointersIn(bytes: Bytes): { offsets: number[]; hasPart: boolean } {
  const offsets: number[] = [];
  let parts = 0;
  for (const lane of bytes.richLanes()) if (sampleOf(lane) instanceof Pointer) parts++;
  for (let at = 0; parts > 0 && at < bytes.data.length; at++) {
    if (!pointerAt(bytes, at)) continue;
    offsets.push(at);
    parts -= bytes.laneSizeAt(at);
    at += bytes.laneSizeAt(at) - 1;
  }
  return { offsets, hasPart: parts > 0 };
}

/** Translates between the reference's pointers and real addresses, which the compiled code reports in each row. */
export class RowAddresses {
  /** The variables, constants and functions, in the order of their bases. */
  readonly symbols: readonly string[];
  readonly outputOffset: number;
  readonly pointerBytes: number;
  private readonly bigEndian: boolean;
  private readonly places: Map<string, Relative & { readonly allocation: Allocation }>;

  /** `buffers` gives the offset of each in the arena. */
  constructor({ module }: Program, memory: Memory, buffers: ReadonlyMap<Allocation, number>, output: RowLayout) {
    const defined = [
      ...module.globals.keys(),
      ...[...module.functions.values()].filter(isDefined).map(({ name }) => name),
    ];
    const allocations = defined.flatMap((name) => memory.allocationNamed(`@${name}`) ?? []);
    this.symbols = allocations.map(({ name }) => name.slice(1));
    this.outputOffset = output.reserveNumbers(bases.firstSymbol + allocations.length, baseBytes);
    this.pointerBytes = layoutOf(module).pointer(0).widthBits / 8;
    this.bigEndian = layoutOf(module).bigEndian;
    const places = [
      ...[...buffers].map(([allocation, offsetBytes]) => ({ allocation, base: bases.arena, offsetBytes })),
      ...allocations.map((allocation, at) => ({ allocation, base: bases.firstSymbol + at, offsetBytes: 0 })),
    ];
    this.places = new Map(places.map((place) => [place.allocation.name, place]));
  }

  /** Undefined for a pointer to the stack. */
  relative({ address, allocation }: Pointer): Relative | undefined {
    if (!allocation) return { base: bases.null, offsetBytes: Number(address) };
    const place = allocation.kind === 'stack' ? undefined : this.places.get(allocation.name);
    return place && { base: place.base, offsetBytes: place.offsetBytes + Number(address - allocation.base) };
  }

  real({ base, offsetBytes }: Relative, results: Rows, row: number): bigint {
    const start = results.value(row, { type: i64, offsetBytes: this.outputOffset + baseBytes * base });
    return BigInt.asUintN(8 * this.pointerBytes, start + BigInt(offsetBytes));
  }

  /** The address in these bytes of a buffer or variable. */
  read(bytes: Uint8Array): bigint {
    return (this.bigEndian ? bytes : bytes.toReversed()).reduce((high, byte) => (high << 8n) | BigInt(byte), 0n);
  }

  write(bytes: Uint8Array, address: bigint): void {
    for (const at of bytes.keys()) bytes[at] = Number((address >> BigInt(8 * at)) & 0xffn);
    if (this.bigEndian) bytes.reverse();
  }

  /**
   * The pointer that a real address stands for. One address may be the end of one object and the start of another, or
   * lie outside the object that it is derived from, so it is `likely` if that has this address.
   */
  pointerFor(bits: bigint, results: Rows, row: number, likely?: Pointer): Pointer {
    const place = likely?.allocation && this.places.get(likely.allocation.name);
    const from = (start: Relative): bigint =>
      BigInt.asIntN(8 * this.pointerBytes, bits - this.real(start, results, row));
    if (place && BigInt.asUintN(8 * this.pointerBytes, place.allocation.base + from(place)) === likely.address)
      return likely;
    const holds = (each: Relative & { allocation: Allocation }): boolean =>
      from(each) >= 0n && from(each) <= BigInt(each.allocation.sizeBytes);
    // A wrong pointer is shown from the right one's object, since a real address may differ from run to run.
    const host = [...this.places.values()].find(holds) ?? (bits === 0n ? undefined : place);
    if (!host) return new Pointer(bits, undefined);
    return new Pointer(BigInt.asUintN(8 * this.pointerBytes, host.allocation.base + from(host)), host.allocation);
  }
}
