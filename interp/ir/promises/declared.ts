import { type Attribute, findAttribute, hasAttribute } from '../attributes.ts';
import { type MemoryEffects, memoryEffects, places } from './memory-effects.ts';

// What the attributes of a function or a call site promise.

/** A set of kinds of access. */
export const access = { none: 0, read: 1, write: 2, both: 3 } as const;

/** The accesses that are permitted to each kind of memory. */
export interface Effects {
  readonly argument: number;
  readonly inaccessible: number;
  readonly other: number;
}

const accessTo = (place: number, { reads, writes }: MemoryEffects): number =>
  (reads & place ? access.read : access.none) | (writes & place ? access.write : access.none);

function effectsIn(attributes: readonly Attribute[]): Effects {
  const effects = memoryEffects(attributes);
  return {
    argument: accessTo(places.arguments, effects),
    inaccessible: accessTo(places.inaccessible, effects),
    other: accessTo(places.other, effects),
  };
}

/** How much of a pointer may outlive a call. `address` is the address without the right to access it. */
type Capture = 'nothing' | 'address' | 'all';

export type ByteRange = readonly [start: number, end: number];

export interface PointerPromises {
  readonly noalias: boolean;
  /** The accesses that may be made through it. */
  readonly permitted: number;
  readonly captures: { readonly result: Capture; readonly elsewhere: Capture };
  readonly initializes: readonly ByteRange[];
  /** What is written through it, up to this offset, is poison after the call. */
  readonly deadBytes: number;
  /** This many bytes count as stored when the call begins. */
  readonly writableBytes: number;
  /** Whether a load through it may have been speculated. */
  readonly dereferenceable: boolean;
}

/** The components of `captures(...)` that a pointer keeps within, from the narrowest. */
const components = ['none', 'address', 'read_provenance', 'provenance'] as const;
const captureBy: readonly Capture[] = ['nothing', 'address', 'all', 'all'];

/** How far a pointer may be captured, as an index of `components`. */
function capturedIn(attributes: readonly Attribute[]): { result: number; elsewhere: number } {
  const widest = (text: string): number => {
    const words = text.split(',').map((word) => word.trim());
    return Math.max(
      0,
      components.findLastIndex((component) => words.includes(component)),
    );
  };
  let [result, elsewhere] = [components.length - 1, components.length - 1];
  for (const { name, argument = 'none' } of attributes) {
    if (name !== 'captures' && name !== 'nocapture') continue;
    const [usual, returned = usual] = argument.split(/ret\s*:/);
    [result, elsewhere] = [Math.min(result, widest(returned)), Math.min(elsewhere, widest(usual))];
  }
  return { result, elsewhere };
}

/** Whether a callee may keep a pointer with these attributes, and access memory through it later. */
export const mayKeep = (attributes: readonly Attribute[]): boolean =>
  components[capturedIn(attributes).elsewhere] === 'provenance';

export function pointerPromisesIn(attributes: readonly Attribute[]): PointerPromises {
  const ranges = findAttribute(attributes, 'initializes')?.argument ?? '';
  const { result, elsewhere } = capturedIn(attributes);
  const dead = findAttribute(attributes, 'dead_on_return');
  const promisedBytes = Number(findAttribute(attributes, 'dereferenceable')?.argument ?? 0);
  return {
    noalias: hasAttribute(attributes, 'noalias'),
    permitted: accessTo(places.arguments, memoryEffects(attributes)),
    captures: { result: captureBy[result], elsewhere: captureBy[elsewhere] },
    initializes: [...ranges.matchAll(/(-?\d+)\s*,\s*(-?\d+)/g)].map(([, start, end]) => [Number(start), Number(end)]),
    deadBytes: dead ? Number(dead.argument ?? Number.POSITIVE_INFINITY) : 0,
    writableBytes: hasAttribute(attributes, 'writable') ? promisedBytes : 0,
    dereferenceable: attributes.some(({ name, type }) => name.startsWith('dereferenceable') || type !== undefined),
  };
}

export const limitsCapture = ({ captures }: PointerPromises): boolean =>
  captures.result !== 'all' || captures.elsewhere !== 'all';

export const limitsEffects = ({ argument, inaccessible, other }: Effects): boolean =>
  (argument & inaccessible & other) !== access.both;

/** All that is promised about one call. */
export interface CallPromises {
  readonly effects: Effects;
  /** One for each argument; undefined for one that is no pointer. */
  readonly pointers: readonly (PointerPromises | undefined)[];
  readonly willReturn: boolean;
  readonly mustProgress: boolean;
  readonly noUnwind: boolean;
  /** That the callee leaves the caller's stack objects alone. */
  readonly tail: boolean;
}

/** `ofPointers` has the attributes of each argument that is a pointer. */
export function callPromisesIn(
  attributes: readonly Attribute[],
  ofPointers: readonly (readonly Attribute[] | undefined)[],
  tail = false,
): CallPromises {
  return {
    effects: effectsIn(attributes),
    pointers: ofPointers.map((own) => own && pointerPromisesIn(own)),
    willReturn: hasAttribute(attributes, 'willreturn'),
    mustProgress: hasAttribute(attributes, 'mustprogress'),
    noUnwind: hasAttribute(attributes, 'nounwind'),
    tail,
  };
}
