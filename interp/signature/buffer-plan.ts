import { runLimits } from '../base/limits.ts';
import { fp80Type, type NumberType } from '../ir/types.ts';
import type { Footprint, Offsets } from './footprint.ts';
import type { Repetition } from './repetition.ts';

/** A number in an object's initial contents, at an offset from where its pointer points. */
interface BufferElement {
  readonly offsetBytes: number;
  readonly type: NumberType;
}

/** The size of an object, and the numbers in it that are inputs. */
export interface BufferPlan {
  /** The lowest offset in use, which is never above 0, and the end of the highest. */
  readonly startBytes: number;
  readonly endBytes: number;
  readonly elements: readonly BufferElement[];
  /** Undefined if nothing is indexed by a variable. */
  readonly repetition: Repetition | undefined;
}

/** An array that a variable indexes has this many elements, unless trial runs need more. */
const arrayLength = 256;
/** About this many numbers of an array are inputs of their own. */
const variedElements = 96;
/** What a pointer gets if the program only passes it on. */
const unusedBytes = 64;

export const elementBytes = ({ widthBits }: NumberType): number => Math.ceil(widthBits / 8);

/** With the padding of an `x86_fp80` in an array. */
export const elementStride = (type: NumberType): number => (type === fp80Type ? 16 : elementBytes(type));

/** The offsets in [0, endBytes), or the one fixed offset. */
export function offsetsBelow({ offsetBytes, strideBytes }: Offsets, endBytes: number): number[] {
  if (strideBytes === 0) return [offsetBytes];
  const first = ((offsetBytes % strideBytes) + strideBytes) % strideBytes;
  return Array.from(
    { length: Math.max(0, Math.ceil((endBytes - first) / strideBytes)) },
    (_, k) => first + k * strideBytes,
  );
}

function repetitionOf(elements: readonly BufferElement[], strideBytes: number, periodBytes: number): Repetition {
  const repeated = elements.filter(({ offsetBytes }) => offsetBytes >= 0 && offsetBytes < periodBytes);
  const sizeBytes = repeated.length > 0 ? elementBytes(repeated[0].type) : 0;
  const isPlain =
    repeated.length * sizeBytes === periodBytes && repeated.every(({ type }) => type === repeated[0].type);
  const divides = (unit: number): boolean =>
    periodBytes % unit === 0 &&
    repeated.every(({ offsetBytes, type }) => (offsetBytes % unit) + elementBytes(type) <= unit);
  const units = [...(isPlain ? [sizeBytes] : []), ...[1, 2, 4, 8].map((strides) => strides * strideBytes)];
  return { periodBytes, unitBytes: units.find(divides) ?? periodBytes };
}

interface PlanOptions {
  /** Just that many elements, as when the user gives the contents. */
  readonly givenCount?: number;
  /** Whether the integer at an offset is a length, which must not be taken for part of an array beside it. */
  readonly isLength?: (offsetBytes: number) => boolean;
}

export function planObject(footprint: Footprint, { givenCount, isLength }: PlanOptions = {}): BufferPlan {
  const usable = [...footprint.accesses.values()].filter(
    ({ offsetBytes }) => Math.abs(offsetBytes) < runLimits.memoryBytes / 4,
  );
  // Where two accesses overlap, the one that says most about the contents wins.
  const rank = ({ untyped, type, offsetBytes, strideBytes }: (typeof usable)[number]): number =>
    untyped ? 3 : type.kind === 'float' ? 1 : strideBytes === 0 && isLength?.(offsetBytes) ? 0 : 2;
  const accesses = usable.toSorted((a, b) => rank(a) - rank(b));
  const pointers = [...footprint.children.values()];
  const spans = [...accesses.map((access) => ({ ...access, sizeBytes: elementBytes(access.type) })), ...pointers];
  const strided = spans.filter(({ strideBytes }) => strideBytes > 0);
  const stride = strided.reduce((widest, span) => Math.max(widest, span.strideBytes, span.sizeBytes), 0);
  const perStride = new Set(strided.map(({ offsetBytes }) => offsetBytes % stride)).size;
  const periodBytes = stride * (givenCount ?? Math.max(4, Math.floor(variedElements / Math.max(1, perStride))));

  const taken = new Set<number>();
  const claim = (offsetBytes: number, sizeBytes: number): boolean => {
    const bytes = Array.from({ length: sizeBytes }, (_, byte) => offsetBytes + byte);
    if (bytes.some((byte) => taken.has(byte))) return false;
    for (const byte of bytes) taken.add(byte);
    return true;
  };
  for (const pointer of pointers)
    for (const offset of offsetsBelow(pointer, periodBytes)) claim(offset, pointer.sizeBytes);
  const elements = accesses
    .flatMap((access) => offsetsBelow(access, periodBytes).map((offsetBytes) => ({ offsetBytes, type: access.type })))
    .filter(({ offsetBytes, type }) => claim(offsetBytes, elementBytes(type)))
    .sort((a, b) => a.offsetBytes - b.offsetBytes);

  const startBytes = spans.reduce((low, span) => (span.strideBytes === 0 ? Math.min(low, span.offsetBytes) : low), 0);
  const fixedEnd = spans.reduce((high, span) => Math.max(high, span.offsetBytes + span.sizeBytes), 0);
  const arrayBytes = Math.min(stride * arrayLength, Math.max(2 ** 16, periodBytes));
  const endBytes = Math.max(footprint.promisedBytes, spans.length === 0 ? unusedBytes : Math.max(fixedEnd, arrayBytes));
  return {
    startBytes,
    endBytes,
    elements,
    repetition: stride > 0 ? repetitionOf(elements, stride, periodBytes) : undefined,
  };
}

/** Fills what no slot covers. It is no common result, so that a missing store shows. */
export const fillerByte = 0xa5;
