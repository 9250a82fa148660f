import { type Attribute, findAttribute, hasAttribute } from '../attributes.ts';

// What the attributes of a function or a call site promise.

/** A set of kinds of access. */
export const access = { none: 0, read: 1, write: 2, both: 3 } as const;

/** The accesses that are permitted to each kind of memory. */
export interface Effects {
  readonly argument: number;
  readonly inaccessible: number;
  readonly other: number;
}

const accessNamed: Readonly<Record<string, number>> = { none: 0, read: 1, write: 2, readwrite: 3 };

/** `readnone`, `readonly` and `writeonly` mean the same on a parameter as on a function. */
function accessIn(attributes: readonly Attribute[]): number {
  let permitted: number = access.both;
  for (const { name } of attributes) {
    if (name === 'readnone') permitted = access.none;
    else if (name === 'readonly') permitted &= access.read;
    else if (name === 'writeonly') permitted &= access.write;
  }
  return permitted;
}

/** From `memory(...)` and its spellings before LLVM 16. */
function effectsIn(attributes: readonly Attribute[]): Effects {
  let argument = accessIn(attributes);
  let [inaccessible, other] = [argument, argument];
  for (const { name, argument: text = '' } of attributes) {
    if (name === 'argmemonly') inaccessible = other = access.none;
    else if (name === 'inaccessiblememonly') argument = other = access.none;
    else if (name === 'inaccessiblemem_or_argmemonly') other = access.none;
    else if (name === 'memory') {
      const parts = text.split(',').map((part) => part.split(':').map((word) => word.trim()));
      const usual = accessNamed[parts.find((words) => words.length === 1)?.[0] ?? 'none'];
      const at = (location: string): number =>
        accessNamed[parts.find(([word]) => word === location)?.[1] ?? ''] ?? usual;
      argument &= at('argmem');
      inaccessible &= at('inaccessiblemem');
      other &= usual;
    }
  }
  return { argument, inaccessible, other };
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

function captureIn(components: string): Capture {
  if (components.includes('provenance')) return 'all';
  return /\baddress\b/.test(components) ? 'address' : 'nothing';
}

function capturesIn(attributes: readonly Attribute[]): PointerPromises['captures'] {
  let [result, elsewhere]: Capture[] = ['all', 'all'];
  const narrower = (a: Capture, b: Capture): Capture => (a === 'all' || b === 'nothing' ? b : a);
  for (const { name, argument = 'none' } of attributes) {
    if (name !== 'captures' && name !== 'nocapture') continue;
    const [usual, returned = usual] = argument.split(/ret\s*:/);
    [result, elsewhere] = [narrower(result, captureIn(returned)), narrower(elsewhere, captureIn(usual))];
  }
  return { result, elsewhere };
}

export function pointerPromisesIn(attributes: readonly Attribute[]): PointerPromises {
  const ranges = findAttribute(attributes, 'initializes')?.argument ?? '';
  const dead = findAttribute(attributes, 'dead_on_return');
  const promisedBytes = Number(findAttribute(attributes, 'dereferenceable')?.argument ?? 0);
  return {
    noalias: hasAttribute(attributes, 'noalias'),
    permitted: accessIn(attributes),
    captures: capturesIn(attributes),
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
