import { Builder, nameSupply } from '../../../interp/ir/builder.ts';
import type { Parameter } from '../../../interp/ir/module.ts';
import { elementBits, i64, laneCount, pointerType, type Type } from '../../../interp/ir/types.ts';
import { local, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';

export const spaces = { generic: 0, global: 1, shared: 3, constant: 4, local: 5 } as const;

/** Whether an array of these has no padding. */
export const isStorable = (type: Type): boolean =>
  (type.kind === 'vector' ? [2, 4].includes(type.length) : type.kind === 'int' || type.kind === 'float') &&
  [8, 16, 32, 64].includes(elementBits(type));

export const bytesOf = (type: Type): number => (laneCount(type) * elementBits(type)) / 8;

export type ThreadIds = Pick<Thread, 'id' | 'index'>;

/** What a kernel works out before all else: where its thread is, and that thread's place in each buffer. */
export class Thread {
  readonly start = new Builder(nameSupply('k'));
  readonly buffers: Parameter[] = [];
  /** The number of threads that the kernel asks for, if it does. */
  readonly blockSize: number | undefined;
  /** Its place in the block, and among all that share the buffers. */
  readonly id: Value;
  readonly index: Value;
  private readonly draft: Draft;
  private readonly offset: Value;

  constructor(draft: Draft, blockSize: number | undefined, idsOf: (start: Builder) => ThreadIds) {
    const { start } = this;
    this.draft = draft;
    this.blockSize = blockSize;
    ({ id: this.id, index: this.index } = idsOf(start));
    this.offset = start.cast(draft.pick(['zext', 'sext']), this.index, i64);
  }

  /** The thread's own element of a new buffer. */
  place(builder: Builder, type: Type): Value {
    const { draft } = this;
    const name = `p${this.buffers.length}`;
    const pointer = pointerType(draft.chance(70) ? spaces.global : spaces.generic);
    this.buffers.push({ name, type: pointer, attributes: [{ name: 'noalias' }] });
    const given = local(pointer, name);
    const other = pointerType(pointer.addressSpace === spaces.global ? spaces.generic : spaces.global);
    const base = draft.chance(20) ? builder.cast('addrspacecast', given, other) : given;
    return builder.elementPointer(type, [base, this.offset], draft.chance(80) ? ['inbounds'] : []);
  }
}
