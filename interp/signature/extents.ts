import { alignUp } from '../ir/layout.ts';
import type { InputObject, InputShape } from './shape.ts';

/** So many bytes of a buffer lie before its pointer, and from it on. */
export interface Extent {
  readonly beforeBytes: number;
  readonly afterBytes: number;
}

/** Growth in such steps keeps every element as aligned in its object as it was. */
const growthBytes = 64;

/** Whether a run may need more of the object than its accesses tell. */
export const isGrowable = ({ role, isUnsized, repetition }: InputObject): boolean =>
  (role === 'buffer' || isUnsized === true) && repetition !== undefined;

export const extentOf = ({ originBytes, sizeBytes }: InputObject): Extent => ({
  beforeBytes: originBytes,
  afterBytes: sizeBytes - originBytes,
});

export const joinExtents = (a: Extent, b: Extent | undefined): Extent => ({
  beforeBytes: Math.max(a.beforeBytes, b?.beforeBytes ?? 0),
  afterBytes: Math.max(a.afterBytes, b?.afterBytes ?? 0),
});

/** An array of pointers goes on at the distance of its last two. */
function pointersUpTo({ pointers }: InputObject, endBytes: number): InputObject['pointers'] {
  const all = [...pointers];
  for (const [at, last] of pointers.entries()) {
    if (pointers[at + 1]?.owner === last.owner || pointers[at - 1]?.owner !== last.owner) continue;
    const strideBytes = last.offsetBytes - pointers[at - 1].offsetBytes;
    for (
      let offsetBytes = last.offsetBytes + strideBytes;
      offsetBytes + last.sizeBytes <= endBytes;
      offsetBytes += strideBytes
    )
      all.push({ ...last, offsetBytes });
  }
  return all;
}

/** The same slots, in buffers that are at least as large as wanted. An input means the same bytes in both shapes. */
export function grownShape(shape: InputShape, wanted: (object: InputObject) => Extent | undefined): InputShape {
  const objects = shape.objects.map((object) => {
    const had = extentOf(object);
    const { beforeBytes, afterBytes } = joinExtents(had, isGrowable(object) ? wanted(object) : undefined);
    const [before, after] = [object.isUnsized ? 0 : beforeBytes - had.beforeBytes, afterBytes - had.afterBytes].map(
      (bytes) => alignUp(bytes, growthBytes),
    );
    if (before + after === 0) return object;
    const pointers = pointersUpTo(object, had.afterBytes + after);
    return {
      ...object,
      originBytes: object.originBytes + before,
      sizeBytes: object.sizeBytes + before + after,
      pointers,
    };
  });
  return { ...shape, objects };
}
