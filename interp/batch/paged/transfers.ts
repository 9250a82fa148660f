import { Unsupported } from '../../base/errors.ts';
import { findAttribute } from '../../ir/attributes.ts';
import type { Call } from '../../ir/instructions.ts';
import type { DataLayout } from '../../ir/layout.ts';
import { elementOf, i8, i64, type ScalarType, type Type } from '../../ir/types.ts';
import { fromBits } from '../carriers.ts';
import { bytesOf } from '../cells.ts';
import type { Runnable } from '../emitter.ts';
import { isSignalling } from '../float-lanes.ts';
import { giveUpWhere } from '../guards.ts';
import { maskOf } from '../integer-lanes.ts';
import { mark, nanMarks } from '../marks.ts';
import { choose, exported } from '../moves.ts';
import type { BatchLane, Plan } from '../plan.ts';
import { and, andNot, hasBits, or, select } from '../simd.ts';
import type { BatchLanes } from '../values.ts';
import type { Column } from '../workspace.ts';
import { kernels } from './kernels.ts';
import { requireOnStack, requireOutliving } from './pointers.ts';
import { byteWord, type StoredType, sizeOf } from './regions.ts';

/** The masks of an access's classes, which are known once the whole program is planned. */
export type ClassMasks = (writes: boolean) => readonly number[];

/** Lanes of one type that lie side by side, `distance` bytes past a pointer. */
interface Run {
  readonly type: StoredType;
  readonly count: number;
  readonly pointer: BatchLane;
  readonly distance: number;
  readonly alignBytes: number;
  readonly usedAlignBytes: number;
  readonly masks: ClassMasks;
  /** In place of the active inputs. */
  readonly enabled?: Column;
}

const lanesPerKernel = 8;

function storedType(type: ScalarType): StoredType {
  if (type.kind !== 'pointer') bytesOf(type);
  return type.kind === 'pointer' ? 'pointer' : type;
}

const alignmentAt = (alignBytes: number, distance: number): number =>
  distance === 0 ? alignBytes : Math.min(alignBytes, distance & -distance);

/** Plans the kernels that move lanes between columns and pages. */
export class Transfers {
  private readonly plan: Plan;
  private readonly layout: DataLayout;

  constructor(plan: Plan, layout: DataLayout) {
    this.plan = plan;
    this.layout = layout;
  }

  load(type: Type, pointer: BatchLane, alignBytes: number, masksAt: (offsetBytes: number) => ClassMasks): BatchLanes {
    return this.runsOf(type, pointer, alignBytes, masksAt).flatMap((run) => this.read(run));
  }

  store(type: Type, lanes: BatchLanes, pointer: BatchLane, alignBytes: number, masks: ClassMasks): void {
    let first = 0;
    for (const run of this.runsOf(type, pointer, alignBytes, () => masks)) {
      this.write(run, lanes.slice(first, first + run.count));
      first += run.count;
    }
  }

  /** `llvm.masked.load`, `store`, `gather` and `scatter`. Up to LLVM 21 the alignment is an operand. */
  masked(call: Call, stores: boolean, given: readonly BatchLanes[], masks: ClassMasks): BatchLanes {
    const { plan } = this;
    const addressAt = stores ? 1 : 0;
    const maskAt = given.length - (stores ? 1 : 2);
    const type = storedType(elementOf(stores ? call.operands[0].type : call.type) as ScalarType);
    const operand = call.operands[addressAt + 1];
    const attribute = findAttribute(call.site.argumentAttributes[addressAt] ?? [], 'align')?.argument ?? 1;
    const alignBytes = Math.max(1, Number(operand.kind === 'bits' ? operand.bits : attribute));
    const isSpread = call.operands[addressAt].type.kind === 'vector';
    return given[maskAt].flatMap((bit, lane) => {
      giveUpWhere(plan, 'marked', [plan.marksOf(bit)], (marks) => hasBits(marks, byteWord.numberMarks));
      const [[enabled]] = plan.compute('enabled', [[plan.active], bit.words], (active, is) => [
        and(active, maskOf(is)),
      ]);
      const distance = isSpread ? 0 : lane * sizeOf(type);
      const pointer = given[addressAt][isSpread ? lane : 0];
      const run = {
        type,
        count: 1,
        pointer,
        distance,
        alignBytes,
        usedAlignBytes: alignmentAt(alignBytes, distance),
        masks,
        enabled,
      };
      if (stores) this.write(run, [given[0][lane]]);
      const loaded = stores ? [] : [choose(plan, bit, this.read(run)[0], given[maskAt + 1][lane])];
      const state = [[plan.active], [plan.status]];
      plan.compute('running', state, (active, status) => [andNot(active, hasBits(status, mark.ub | mark.gaveUp))], [
        state[0],
      ]);
      return loaded;
    });
  }

  fill(pointer: BatchLane, byte: BatchLane, length: BatchLane, masks: ClassMasks, alignBytes: number): void {
    if (byte.type !== i8) throw new Unsupported('memset of more than a byte');
    this.add(
      kernels.fill(),
      [...this.columnsOf(pointer), ...this.columnsOf(byte), ...this.lengthColumns(length)],
      () => [...masks(true), alignBytes],
    );
  }

  copy(
    target: BatchLane,
    source: BatchLane,
    length: BatchLane,
    mayOverlap: boolean,
    masks: ClassMasks,
    alignments: readonly number[],
  ): void {
    const columns = [...this.columnsOf(target), ...this.columnsOf(source), ...this.lengthColumns(length)];
    this.add(kernels.copy(mayOverlap), columns, () => [...masks(true), ...masks(false), ...alignments]);
  }

  requireAligned(pointer: BatchLane, alignBytes: number): void {
    this.add(kernels.alignment(), this.columnsOf(pointer), () => [alignBytes]);
  }

  requireReadable(pointer: BatchLane, sizeBytes: number): void {
    if (sizeBytes > 2 ** 30) throw new Unsupported('a promise about a pointer');
    this.add(kernels.probe(), this.columnsOf(pointer), () => [sizeBytes]);
  }

  add(run: Runnable, columns: readonly Column[], immediates: () => readonly number[], active = this.plan.active): void {
    this.plan.add({ run, columns: [active, this.plan.status, ...columns], immediates, cost: 10 });
  }

  private columnsOf(lane: BatchLane): Column[] {
    return [...lane.words, ...this.plan.marksOf(lane)];
  }

  private lengthColumns(length: BatchLane): Column[] {
    return [length.words[0], length.words[1] ?? this.plan.constantWord(0), ...this.plan.marksOf(length)];
  }

  private runsOf(
    whole: Type,
    pointer: BatchLane,
    alignBytes: number,
    masksAt: (offsetBytes: number) => ClassMasks,
  ): Run[] {
    const runs: Run[] = [];
    let end = 0;
    for (const place of this.layout.lanePlaces(whole)) {
      const [type, last, masks] = [storedType(place.type), runs.at(-1), masksAt(end)];
      if (place.offsetBytes !== end) break;
      if (last?.type === type && last.masks === masks && last.count < lanesPerKernel)
        runs[runs.length - 1] = { ...last, count: last.count + 1 };
      else runs.push({ type, count: 1, pointer, distance: end, alignBytes, usedAlignBytes: alignBytes, masks });
      end += sizeOf(type);
    }
    if (end === 0 || end !== this.layout.storeSize(whole)) throw new Unsupported(`the padding of ${whole.text}`);
    return runs;
  }

  private move(run: Run, writes: boolean, lanes: BatchLanes): void {
    const { type, count, pointer, distance, alignBytes, usedAlignBytes, masks, enabled } = run;
    if (alignBytes > 2 ** 30) throw new Unsupported('a large alignment');
    const straddles = alignmentAt(alignBytes, distance) % sizeOf(type) !== 0;
    const columns = [pointer, ...lanes].flatMap((lane) => this.columnsOf(lane));
    const numbers = (): number[] => [distance, alignBytes, usedAlignBytes, ...masks(writes)];
    this.add(kernels.transfer({ type, count, writes, straddles }), columns, numbers, enabled);
  }

  private read(run: Run): BatchLane[] {
    const { plan } = this;
    const type = run.type === 'pointer' ? i64 : run.type;
    const lanes = Array.from({ length: run.count }, () => ({
      type,
      words: plan.columnsFor(type, true),
      marks: { always: 0, columns: [plan.column(true)] },
    }));
    this.move(run, false, lanes);
    if (type.kind === 'int') return lanes;
    return lanes.map((lane) => {
      const [words, columns] = plan.compute(`loaded ${type.text}`, [lane.words, lane.marks.columns], (bits, marks) => {
        const value = fromBits(type.format, bits);
        const asGiven = or(andNot(marks, nanMarks), and(isSignalling(value), mark.signalling));
        return [value, select(hasBits(marks, mark.computed), marks, asGiven)];
      });
      return { type, words, marks: { always: 0, columns } };
    });
  }

  private write(run: Run, lanes: BatchLanes): void {
    const { plan } = this;
    if (run.type === 'pointer') {
      if (run.enabled !== undefined) throw new Unsupported('a masked store of pointers');
      requireOnStack(plan, run.pointer);
      for (const lane of lanes) requireOutliving(plan, lane);
    }
    this.move(
      run,
      true,
      lanes.map((lane) => exported(plan, { ...lane, bitsOf: undefined })),
    );
  }
}
