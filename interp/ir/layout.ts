import { Unsupported } from '../base/errors.ts';
import type { Module } from './module.ts';
import { elementOf, type ScalarType, type StructType, type Type } from './types.ts';

/** Where one lane of a value lies in memory. */
interface LanePlace {
  readonly type: ScalarType;
  readonly offsetBytes: number;
}

interface PointerLayout {
  readonly widthBits: number;
  readonly alignBytes: number;
  readonly indexBits: number;
}

interface StructLayout {
  readonly offsets: readonly number[];
  readonly sizeBytes: number;
  readonly alignBytes: number;
}

export const alignUp = (value: number, alignment: number): number => Math.ceil(value / alignment) * alignment;
const powerOfTwoAtLeast = (value: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, value)));

/** Sizes, alignments and byte order, as a module's `target datalayout` gives them. */
export class DataLayout {
  readonly bigEndian: boolean;
  private readonly alignments = new Map([
    ['i1', 1],
    ['i8', 1],
    ['i16', 2],
    ['i32', 4],
    ['i64', 4],
  ]);
  private readonly pointers = new Map<number, PointerLayout>([[0, { widthBits: 64, alignBytes: 8, indexBits: 64 }]]);
  private readonly structs = new WeakMap<StructType, StructLayout>();

  constructor(text = '') {
    const entries = text.split('-');
    this.bigEndian = entries.includes('E');
    for (const entry of entries) {
      const [head, ...rest] = entry.split(':');
      const numbers = rest.map(Number);
      const pointer = /^p[a-z]*(\d*)$/.exec(head);
      if (pointer && numbers[0] > 0) {
        const [widthBits, alignBits, , indexBits = widthBits] = numbers;
        this.pointers.set(Number(pointer[1]), { widthBits, alignBytes: Math.max(1, alignBits / 8 || 1), indexBits });
      } else if (/^(?:[ifv]\d+|a0?)$/.test(head) && numbers[0] >= 8) {
        this.alignments.set(head === 'a0' ? 'a' : head, numbers[0] / 8);
      }
    }
  }

  pointer(addressSpace: number): PointerLayout {
    return this.pointers.get(addressSpace) ?? this.pointer(0);
  }

  /** Of a scalar, or of a vector's element. */
  laneBits(type: Type): number {
    const element = elementOf(type);
    if (element.kind === 'pointer') return this.pointer(element.addressSpace).widthBits;
    if (element.kind === 'int' || element.kind === 'float') return element.widthBits;
    throw new Unsupported(`the type ${type.text}`);
  }

  /** The bytes that a store writes. */
  storeSize(type: Type): number {
    if (type.kind === 'struct') return this.struct(type).sizeBytes;
    if (type.kind === 'array') return type.length * this.allocSize(type.element);
    return Math.ceil(((type.kind === 'vector' ? type.length : 1) * this.laneBits(type)) / 8);
  }

  /** The distance between the elements of an array. */
  allocSize(type: Type): number {
    return alignUp(this.storeSize(type), this.alignment(type));
  }

  alignment(type: Type): number {
    if (type.kind === 'struct') return this.struct(type).alignBytes;
    if (type.kind === 'array') return this.alignment(type.element);
    if (type.kind === 'pointer') return this.pointer(type.addressSpace).alignBytes;
    if (type.kind === 'int') return this.integerAlignment(type.widthBits);
    const name = type.kind === 'vector' ? `v${type.length * this.laneBits(type)}` : `f${this.laneBits(type)}`;
    return this.alignments.get(name) ?? powerOfTwoAtLeast(this.storeSize(type));
  }

  fieldOffset(type: StructType, field: number): number {
    return this.struct(type).offsets[field];
  }

  /** Whether a vector's lanes share bytes, as in `<8 x i1>`. */
  packsBits(type: Type): boolean {
    return type.kind === 'vector' && this.laneBits(type) % 8 !== 0;
  }

  lanePlaces(type: Type, offsetBytes = 0, places: LanePlace[] = []): LanePlace[] {
    if (type.kind === 'struct') {
      for (const [index, field] of type.fields.entries()) {
        this.lanePlaces(field, offsetBytes + this.fieldOffset(type, index), places);
      }
    } else if (type.kind === 'array' || type.kind === 'vector') {
      if (this.packsBits(type)) throw new Unsupported(`${type.text} inside an aggregate in memory`);
      const stride = type.kind === 'array' ? this.allocSize(type.element) : this.storeSize(type.element);
      for (let index = 0; index < type.length; index++) {
        this.lanePlaces(type.element, offsetBytes + index * stride, places);
      }
    } else if (type.kind === 'int' || type.kind === 'float' || type.kind === 'pointer') {
      places.push({ type, offsetBytes });
    } else throw new Unsupported(`the type ${type.text}`);
    return places;
  }

  /** That of the next wider integer that is listed, or else of the widest. */
  private integerAlignment(widthBits: number): number {
    const widths = [...this.alignments.keys()].flatMap((name) => (name[0] === 'i' ? [Number(name.slice(1))] : []));
    const wider = widths.filter((width) => width >= widthBits);
    return this.alignments.get(`i${wider.length > 0 ? Math.min(...wider) : Math.max(...widths)}`) ?? 1;
  }

  private struct(type: StructType): StructLayout {
    const known = this.structs.get(type);
    if (known) return known;
    let end = 0;
    let alignBytes = type.packed ? 1 : (this.alignments.get('a') ?? 1);
    let fieldsAlign = 1;
    const offsets = type.fields.map((field) => {
      const alignment = type.packed ? 1 : this.alignment(field);
      const offset = alignUp(end, alignment);
      fieldsAlign = Math.max(fieldsAlign, alignment);
      end = offset + this.allocSize(field);
      return offset;
    });
    alignBytes = Math.max(alignBytes, fieldsAlign);
    const layout = { offsets, sizeBytes: alignUp(end, fieldsAlign), alignBytes };
    this.structs.set(type, layout);
    return layout;
  }
}

const layouts = new Map<string, DataLayout>();

export function layoutOf({ dataLayout = '' }: Module): DataLayout {
  const layout = layouts.get(dataLayout) ?? new DataLayout(dataLayout);
  layouts.set(dataLayout, layout);
  return layout;
}

/** What one index of a `getelementptr` adds: itself times `scaleBytes`, or for a struct's field `fixedBytes`. */
type IndexStep = { readonly scaleBytes: number } | { readonly fixedBytes: number };

/** `fields` holds each index's value, which is read only where it selects a field. */
export function indexSteps(layout: DataLayout, indexed: Type, fields: readonly number[]): IndexStep[] {
  let current = indexed;
  return fields.map((field, position) => {
    if (position === 0) return { scaleBytes: layout.allocSize(indexed) };
    const outer = current;
    if (outer.kind === 'struct') {
      current = outer.fields[field];
      return { fixedBytes: layout.fieldOffset(outer, field) };
    }
    if (outer.kind === 'array' || outer.kind === 'vector') current = outer.element;
    return { scaleBytes: layout.allocSize(current) };
  });
}

/** How many bytes a `getelementptr` with these indices moves its pointer. */
export const constantOffset = (layout: DataLayout, indexed: Type, indices: readonly number[]): number =>
  indexSteps(layout, indexed, indices).reduce(
    (total, step, at) => total + ('fixedBytes' in step ? step.fixedBytes : step.scaleBytes * indices[at]),
    0,
  );
