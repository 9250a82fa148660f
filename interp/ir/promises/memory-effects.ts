import type { Attribute } from '../attributes.ts';

/** The kinds of memory that `memory(...)` tells apart, as bits. `inaccessible` is a callee's own state. */
export const places = { arguments: 1, inaccessible: 2, errno: 4, other: 8 } as const;
const everywhere = 15;
/** Where a callee can keep something from one call to the next. */
export const lastingPlaces = places.inaccessible | places.other;

export interface MemoryEffects {
  readonly reads: number;
  readonly writes: number;
}

const placesByWord: Readonly<Record<string, number>> = {
  argmem: places.arguments,
  inaccessiblemem: places.inaccessible,
  errnomem: places.errno,
};

function placesWith(access: 'read' | 'write', argument: string): number {
  let found = 0;
  // The default comes first. Memory that only a target has is left out.
  for (const part of argument.split(',')) {
    const [word, allowed] = part.includes(':') ? part.split(':') : [undefined, part];
    const meant = word === undefined ? everywhere : (placesByWord[word.trim()] ?? 0);
    found = allowed.includes(access) ? found | meant : found & ~meant;
    if (meant === 0 && allowed.includes(access)) found |= places.inaccessible;
  }
  return found;
}

const olderSpellings: ReadonlyMap<string, string> = new Map([
  ['readnone', 'none'],
  ['readonly', 'read'],
  ['writeonly', 'write'],
  ['argmemonly', 'argmem: readwrite'],
  ['inaccessiblememonly', 'inaccessiblemem: readwrite'],
  ['inaccessiblemem_or_argmemonly', 'argmem: readwrite, inaccessiblemem: readwrite'],
]);

/** What all of these attributes of a function, a call or a pointer allow. */
export function memoryEffects(attributes: readonly Attribute[]): MemoryEffects {
  let [reads, writes] = [everywhere, everywhere];
  for (const { name, argument = '' } of attributes) {
    const text = name === 'memory' ? argument : olderSpellings.get(name);
    if (text === undefined) continue;
    reads &= placesWith('read', text);
    writes &= placesWith('write', text);
  }
  return { reads, writes };
}

export const restrictsMemory = (attributes: readonly Attribute[]): boolean =>
  attributes.some(({ name }) => name === 'memory' || olderSpellings.has(name));

/** Whether one call can change what the next one does. Other calls may be merged, hoisted or dropped. */
export const isStateful = ({ reads, writes }: MemoryEffects): boolean =>
  (reads & lastingPlaces) !== 0 && (writes & lastingPlaces) !== 0;
