import { Unsupported } from '../base/errors.ts';
import { intType, type NumberType } from '../ir/types.ts';
import { mark } from './marks.ts';
import { assign, bitcast, bitField, fromInteger, joinBits, snapshot, toInteger, variable } from './moves.ts';
import type { Cell, Initial, MemoryObject } from './objects.ts';
import type { BatchLane, Plan, PlanStep } from './plan.ts';
import type { Column } from './workspace.ts';

/** Where the bits of an input slot go. Poison goes to the marks. */
export interface Load {
  readonly slot: number;
  readonly into: BatchLane;
}

export function bytesOf({ widthBits, text }: NumberType): number {
  if (widthBits % 8 !== 0 || widthBits > 64) throw new Unsupported(`${text} in memory`);
  return widthBits / 8;
}

/** Plans reading and writing at fixed offsets of little-endian objects. The offsets must be within bounds. */
export class Cells {
  readonly loads: Load[] = [];
  /** Gives the cells their first contents. */
  readonly prologue: PlanStep[] = [];
  private readonly plan: Plan;

  constructor(plan: Plan) {
    this.plan = plan;
  }

  input(slot: number, type: NumberType): BatchLane {
    const into = variable(this.plan, type);
    this.loads.push({ slot, into });
    return fromInteger(this.plan, type, into);
  }

  read(object: MemoryObject, offsetBytes: number, type: NumberType): BatchLane {
    const { plan } = this;
    const end = offsetBytes + bytesOf(type);
    const cells = this.covering(object, offsetBytes, type);
    const lanes = cells.map(({ lane }) => (object.constant ? lane : snapshot(plan, lane)));
    if (cells.length === 1 && lanes[0].type.widthBits === type.widthBits) return bitcast(plan, lanes, [type])[0];
    const parts = cells.map((cell, at) => {
      const from = Math.max(offsetBytes, cell.offsetBytes);
      const to = Math.min(end, cell.offsetBytes + cell.sizeBytes);
      return bitField(plan, [toInteger(plan, lanes[at])], 8 * (from - cell.offsetBytes), 8 * (to - from));
    });
    return fromInteger(plan, type, joinBits(plan, parts));
  }

  write(object: MemoryObject, offsetBytes: number, lane: BatchLane, mask: Column): void {
    const { plan } = this;
    if (object.constant) throw new Unsupported('a store to a constant');
    const cells = this.covering(object, offsetBytes, lane.type);
    for (const cell of cells) {
      const start = cell.offsetBytes - offsetBytes;
      // A cell has one set of marks, so it cannot be poison in part.
      if (start < 0 || start + cell.sizeBytes > bytesOf(lane.type))
        throw new Unsupported('a store to part of a number');
      const part = cells.length === 1 ? lane : bitField(plan, [toInteger(plan, lane)], 8 * start, 8 * cell.sizeBytes);
      assign(plan, cell.lane, bitcast(plan, [part], [cell.lane.type])[0], mask);
      cell.written = true;
    }
  }

  /** The type of the number that starts here, if one is known to. */
  typeAt(object: MemoryObject, offsetBytes: number): NumberType | undefined {
    const cell = object.cells.get(offsetBytes);
    const number = cell ? { offsetBytes: cell.offsetBytes, type: cell.lane.type } : object.initialAt?.(offsetBytes);
    return number?.offsetBytes === offsetBytes ? number.type : undefined;
  }

  private covering(object: MemoryObject, offsetBytes: number, type: NumberType): Cell[] {
    const end = offsetBytes + bytesOf(type);
    const cells: Cell[] = [];
    for (let at = offsetBytes; at < end; ) {
      let cell = object.cells.get(at);
      if (!cell) {
        let free = 1;
        while (at + free < end && !object.cells.has(at + free)) free++;
        cell = this.create(object, at, free === bytesOf(type) ? type : intType(8 * free));
      }
      cells.push(cell);
      at = cell.offsetBytes + cell.sizeBytes;
    }
    return cells;
  }

  private create(object: MemoryObject, at: number, wanted: NumberType): Cell {
    const { plan } = this;
    const initial = object.initialAt?.(at);
    const { offsetBytes, type } = initial ?? { offsetBytes: at, type: wanted };
    const sizeBytes = bytesOf(type);
    if (offsetBytes + sizeBytes > object.sizeBytes) throw new Unsupported('a number that is cut off');
    const [lane, steps] = plan.aside((): BatchLane => {
      const first = this.firstValue(type, initial);
      if (object.constant || initial?.slot !== undefined) return first;
      const held = variable(plan, type);
      assign(plan, held, first, plan.active);
      return held;
    });
    (object.stack?.resets ?? this.prologue).push(...steps);
    const cell = { offsetBytes, sizeBytes, lane, initial, written: false };
    for (let byte = 0; byte < sizeBytes; byte++) object.cells.set(offsetBytes + byte, cell);
    return cell;
  }

  private firstValue(type: NumberType, initial: Initial | undefined): BatchLane {
    if (!initial) return this.plan.constant(type, 0n, mark.undef);
    return initial.slot === undefined ? this.plan.literal(type, initial.bits) : this.input(initial.slot, type);
  }
}
