import { type NumberType, vectorType } from '../../ir/types.ts';
import type { Allocation } from '../../reference/allocation.ts';
import type { Pointer } from '../../reference/lanes.ts';
import { elementBytes } from '../../signature/buffer-plan.ts';
import { repeatedOffset } from '../../signature/repetition.ts';
import type { InputShape } from '../../signature/shape.ts';
import { bitcastOf } from './lane-terms.ts';
import type { Term, TermGraph } from './terms.ts';

const sizeOf = ({ type }: Term): number => elementBytes(type as NumberType);

/** The term that an input object holds at first, this far from its start. */
export type InitialTerms = (object: string, offsetBytes: number) => Term | undefined;

export function initialTerms({ slots, objects }: InputShape, slotTerms: readonly Term[]): InitialTerms {
  const bySlot = new Map(slots.map(({ role, owner, index }, slot) => [`${role} ${owner} ${index}`, slotTerms[slot]]));
  const byName = new Map(objects.map((object) => [object.name, object]));
  return (name, offsetBytes) => {
    const object = byName.get(name);
    if (!object) return undefined;
    const { role, owner, originBytes, repetition } = object;
    const at = (index: number): Term | undefined => bySlot.get(`${role} ${owner} ${index}`);
    return at(offsetBytes - originBytes) ?? (repetition && at(repeatedOffset(repetition, offsetBytes - originBytes)));
  };
}

/** Which term each number in memory is, during one run. A number without one is taken as a constant. */
export class TermMemory {
  /** Undefined for the bytes of what has no term, and for all but the first of what has. */
  private readonly written = new Map<Allocation, Map<number, Term | undefined>>();
  private readonly graph: TermGraph;
  private readonly initial: InitialTerms;

  constructor(graph: TermGraph, initial: InitialTerms) {
    this.graph = graph;
    this.initial = initial;
  }

  load(pointer: Pointer, withinBytes: number, type: NumberType): Term | undefined {
    const first = this.termAt(pointer, withinBytes);
    if (!first || first.type === type) return first;
    const count = type.widthBits / (first.type as NumberType).widthBits;
    if (!Number.isInteger(count)) return undefined;
    const parts = Array.from({ length: count }, (_, part) => this.termAt(pointer, withinBytes + part * sizeOf(first)));
    if (!parts.every((part): part is Term => part?.type === first.type)) return undefined;
    return bitcastOf(this.graph, parts, count === 1 ? first.type : vectorType(count, first.type), type)[0];
  }

  store({ allocation, address }: Pointer, withinBytes: number, sizeBytes: number, term: Term | undefined): void {
    if (!allocation) return;
    const terms = this.written.get(allocation) ?? new Map<number, Term | undefined>();
    this.written.set(allocation, terms);
    const start = Number(address - allocation.base) + withinBytes;
    for (let byte = 0; byte < sizeBytes; byte++) terms.set(start + byte, byte === 0 ? term : undefined);
  }

  /** Without a source, the bytes are filled. */
  copy(to: Pointer, from: Pointer | undefined, sizeBytes: number): void {
    const { allocation } = to;
    // A heap object starts without terms, and may be filled whole however large it is.
    if (!from && allocation?.kind === 'heap' && !this.written.has(allocation)) return;
    const terms = Array.from({ length: sizeBytes }, (_, byte) => from && this.termAt(from, byte));
    for (const [byte, term] of terms.entries()) this.store(to, byte, 1, term);
  }

  /** What was stored where the caller can see it, by its place. */
  *visible(): Generator<[place: string, term: Term]> {
    for (const [{ name, visible }, terms] of this.written)
      for (const [offset, term] of visible ? terms : []) if (term) yield [`${name} ${offset}`, term];
  }

  private termAt({ allocation, address }: Pointer, withinBytes: number): Term | undefined {
    if (!allocation) return undefined;
    const offset = Number(address - allocation.base) + withinBytes;
    const terms = this.written.get(allocation);
    if (terms?.has(offset)) return terms.get(offset);
    return allocation.kind === 'stack' ? undefined : this.initial(allocation.name, offset);
  }
}
