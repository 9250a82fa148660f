import { type Attribute, hasAttribute } from '../ir/attributes.ts';
import type { DataLayout } from '../ir/layout.ts';

/** No buffer is aligned better than this. */
export const pageBytes = 4096;

/** What a program says of the memory behind a pointer without accessing it. */
export interface BufferPromise {
  readonly alignBytes: number;
  /** So many bytes from the pointer exist, unless it is null. */
  readonly sizeBytes: number;
  readonly writable: boolean;
  readonly isForLibrary?: boolean;
}

export const noPromise: BufferPromise = { alignBytes: 1, sizeBytes: 0, writable: false };

/** LLVM knows what a library function does with its arguments, and may put loads and stores in its place. */
export const libraryPromise: BufferPromise = {
  alignBytes: 16,
  sizeBytes: Number.POSITIVE_INFINITY,
  writable: true,
  isForLibrary: true,
};

export const joinPromises = (a: BufferPromise, b: BufferPromise): BufferPromise => ({
  alignBytes: Math.max(a.alignBytes, b.alignBytes),
  sizeBytes: Math.max(a.sizeBytes, b.sizeBytes),
  writable: a.writable || b.writable,
  isForLibrary: a.isForLibrary || b.isForLibrary,
});

/** The number in each attribute of this name; 0 if there is none. */
export const amountOf = (attributes: readonly Attribute[], wanted: string): number =>
  Math.max(0, ...attributes.map(({ name, argument }) => (name === wanted && Number(argument)) || 0));

/** Plain `dereferenceable` is left out, since a run checks it as it does a load. */
export function promiseOf(attributes: readonly Attribute[], layout: DataLayout): BufferPromise {
  const type = attributes.find((attribute) => attribute.type && attribute.name !== 'elementtype')?.type;
  const writable = ['writable', 'byval', 'sret', 'inalloca', 'preallocated'].some((name) =>
    hasAttribute(attributes, name),
  );
  const typeBytes = type && !(type.kind === 'struct' && type.opaque) ? layout.allocSize(type) : 0;
  return {
    // An attribute with a type lets the compiler or the ABI choose the alignment.
    alignBytes: type ? pageBytes : Math.max(1, amountOf(attributes, 'align')),
    sizeBytes: Math.max(
      typeBytes,
      amountOf(attributes, 'dereferenceable_or_null'),
      writable ? amountOf(attributes, 'dereferenceable') : 0,
    ),
    writable,
  };
}
