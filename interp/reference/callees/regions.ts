import { i8, i16, type ScalarType } from '../../ir/types.ts';
import type { Allocation } from '../allocation.ts';
import type { Bytes } from '../bytes.ts';
import { type Indeterminacy, type Lane, Pointer, peek } from '../lanes.ts';
import type { AbstractMachine } from '../machine.ts';
import { madeUp, mix, readLimitBytes } from './invented.ts';

/** An object from some offset on. */
export interface Region {
  readonly allocation: Allocation;
  readonly offset: number;
}

/**
 * How a callee comes by a pointer, in words that mean the same in both programs: `#0` for an argument, `@g`, `f 0#1` for
 * an argument that the first call of `f` kept, and `@g+8` for the pointer that is stored there.
 */
export type Route = string;

/** One value that a callee stores, at an offset in its region. */
export interface Store {
  readonly offset: number;
  readonly type: ScalarType & { readonly widthBits: number };
  readonly bits: bigint;
}

export function regionAt({ memory }: AbstractMachine, lane: Lane): Region | undefined {
  const pointer = peek(lane);
  if (!(pointer instanceof Pointer) || !pointer.allocation || !memory.isLive(pointer.allocation)) return undefined;
  const { allocation } = pointer;
  const offset = Number(pointer.address - allocation.base);
  return allocation.kind === 'function' || offset < 0 || offset >= allocation.sizeBytes
    ? undefined
    : { allocation, offset };
}

/** The contents as they are now. */
export function snapshot(machine: AbstractMachine, { allocation, offset }: Region, limitBytes = readLimitBytes): Bytes {
  const { memory } = machine;
  const isShared = offset === 0 && limitBytes === readLimitBytes && allocation.visible;
  if (isShared && !memory.changedAllocations().includes(allocation)) return memory.initialBytesOf(allocation);
  const end = Math.min(allocation.sizeBytes, offset + limitBytes);
  machine.chargeBytes(end - offset);
  return memory.bytesOf(allocation).slice(offset, end);
}

/** The regions that the pointers in these bytes lead to, by their offsets. */
export function regionsIn(machine: AbstractMachine, bytes: Bytes): [number, Region][] {
  if (![...bytes.richLanes()].some((lane) => lane instanceof Pointer)) return [];
  const found: [number, Region][] = [];
  for (let at = 0; at < Math.min(bytes.data.length, readLimitBytes); at += bytes.laneSizeAt(at)) {
    const lane = bytes.readRich(at, bytes.laneSizeAt(at));
    const region = lane instanceof Pointer ? regionAt(machine, lane) : undefined;
    if (region) found.push([at, region]);
  }
  return found;
}

/**
 * New contents for the offsets from `from` to `to`. With `nudges`, a number only moves to its neighbour, which keeps the
 * variety of the inputs and leaves an index near its range; a pointer stays as it is.
 */
export function inventStores(
  machine: AbstractMachine,
  { allocation, offset: start }: Region,
  [from, to]: readonly [number, number],
  hash: bigint,
  nudges: boolean,
): Store[] {
  const bytes = machine.memory.bytesOf(allocation);
  const end = Math.min(to, allocation.sizeBytes - start);
  const stores: Store[] = [];
  for (let offset = Math.max(from, -start); offset < end; ) {
    const at = start + offset;
    const stored = nudges ? bytes.typeStoredAt(at) : undefined;
    if (stored?.kind === 'pointer') {
      offset += bytes.laneSizeAt(at);
      continue;
    }
    const fits = stored && stored.widthBits % 8 === 0 && offset + stored.widthBits / 8 <= end;
    const type = fits ? stored : offset + 2 <= end && !stored ? i16 : i8;
    const old = nudges ? bytes.readPlain(at, type.widthBits / 8) : undefined;
    const bits = old === undefined ? madeUp(mix(hash, BigInt(offset)), type) : BigInt.asUintN(type.widthBits, old + 1n);
    stores.push({ offset, type, bits });
    offset += type.widthBits / 8;
  }
  return stores;
}

export function applyStores(
  machine: AbstractMachine,
  { allocation, offset: start }: Region,
  stores: readonly Store[],
  indeterminacy: Indeterminacy | undefined,
): void {
  if (allocation.constant) return;
  const bytes = machine.memory.writable(allocation);
  machine.stepsLeft -= 2 * stores.length;
  for (const { offset, type, bits } of stores) {
    const [at, sizeBytes] = [start + offset, type.widthBits / 8];
    if (at >= 0 && at + sizeBytes <= allocation.sizeBytes)
      bytes.write(at, sizeBytes, machine.markIndeterminate(bits, indeterminacy), type);
  }
}
