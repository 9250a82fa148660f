import { InputBatch, type InputSlot } from '../../interp/signature/inputs.ts';

/** Rows `from` up to `to` of a batch. */
export interface RowRange {
  readonly batch: InputBatch;
  readonly from: number;
  readonly to: number;
}

/** A run of inputs of one kind. It may span batches: `first` counts the inputs that it has given so far. */
export interface Section {
  readonly count: number;
  /** One of `inputKind`. */
  readonly kind?: number;
  readonly fill: (rows: RowRange, first: number) => void;
}

export const ofKind = (kind: number, ...some: Section[]): Section[] => some.map((section) => ({ ...section, kind }));

export function* packSections(
  slots: readonly InputSlot[],
  sections: readonly Section[],
  batchSize: number,
): Generator<InputBatch> {
  let remaining = sections.reduce((total, section) => total + section.count, 0);
  let batch: InputBatch | undefined;
  let from = 0;
  for (const section of sections) {
    for (let first = 0; first < section.count; ) {
      batch ??= new InputBatch(slots, Math.min(batchSize, remaining));
      const length = Math.min(section.count - first, batch.count - from);
      section.fill({ batch, from, to: from + length }, first);
      if (section.kind !== undefined) {
        batch.kinds ??= new Uint8Array(batch.count);
        batch.kinds.fill(section.kind, from, from + length);
      }
      first += length;
      from += length;
      remaining -= length;
      if (from < batch.count) continue;
      yield batch;
      batch = undefined;
      from = 0;
    }
  }
}

/** The slots of each parameter, buffer or global that pass the test, by their index. */
export function groupByOwner(slots: readonly InputSlot[], test: (slot: InputSlot) => boolean): number[][] {
  const groups: number[][] = [];
  let previous: InputSlot | undefined;
  slots.forEach((slot, index) => {
    if (!test(slot)) return;
    if (slot.role !== previous?.role || slot.owner !== previous.owner) groups.push([]);
    groups[groups.length - 1].push(index);
    previous = slot;
  });
  return groups;
}
