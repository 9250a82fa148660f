import { Arena } from '../batch/arena.ts';
import { emitKernel, emitSearch } from '../batch/emitter.ts';
import type { BatchProgram } from '../batch/engine.ts';
import type { Expressed, ExpressedLane } from '../batch/expressed.ts';
import { isNan, signOf } from '../batch/float-lanes.ts';
import { foldMarks } from '../batch/fold-marks.ts';
import { type Hoisted, hoist } from '../batch/hoist.ts';
import { freedomMarks, mark } from '../batch/marks.ts';
import { keepsNanSign, newNanOrigins } from '../batch/nan-marks.ts';
import {
  and,
  andNot,
  column,
  hasBits,
  int,
  intConstant,
  not,
  or,
  type Quad,
  select,
  type Vector,
} from '../batch/simd.ts';
import { InputBatch, type InputSlot } from '../signature/inputs.ts';

// Inputs are numbered, and each slot is a field of the number. The loop runs over the low 16 bits for each high half.

const halfValues = 2 ** 16;
/** The parts of this many low halves stay in the first-level cache. */
const tileInputs = 2048;
const batchInputs = 2 ** 16;
/** Past these, one loop is no quicker than the columns, and would overrun the stack or WebAssembly's limits. */
const limits = { depth: 600, nodes: 10_000, parts: 200 } as const;

export type ProgramPair = readonly [before: BatchProgram, after: BatchProgram];

/** Not zero unless the new lane is certainly one that the old lane allows. */
function doubtOfLane(old: ExpressedLane, made: ExpressedLane): Quad {
  let differs = int.ne(old.value, made.value);
  if (old.type.kind === 'float') {
    const [wasNan, isNewNan] = [isNan(old.value), isNan(made.value)];
    const hasOpenBits = old.always & mark.computed ? intConstant(0) : and(hasBits(made.marks, mark.computed), isNewNan);
    const hasSameSign = int.eq(signOf(old.value), signOf(made.value));
    const isAllowed = andNot(
      and(isNewNan, keepsNanSign(old.marks, made.marks, hasSameSign)),
      int.ne(newNanOrigins(old.marks, made.marks), 0),
    );
    differs = select(and(hasBits(old.marks, mark.computed), wasNan), not(isAllowed), or(differs, hasOpenBits));
  }
  return andNot(or(differs, and(made.marks, mark.poison | freedomMarks)), hasBits(old.marks, mark.poison));
}

/** Undefined where the doubt would hold for every input. */
function doubtOfPair(old: Expressed, made: Expressed): Quad | undefined {
  const isComparable = ({ type, always }: ExpressedLane, at: number): boolean =>
    type.text === old.lanes[at].type.text && (always & freedomMarks) === 0;
  if (old.lanes.length !== made.lanes.length || !made.lanes.every(isComparable)) return undefined;
  const doubts = old.lanes.map((lane, at) => doubtOfLane(lane, made.lanes[at])).reduce(or, made.status);
  return [andNot(doubts, hasBits(old.status, mark.ub)), old.unknown, made.unknown].reduce(or);
}

function isManageable(expression: Vector): boolean {
  const seen = new Set<Vector>();
  let level = [expression];
  // A node comes again at each depth at which it is used, so the last level is that of the longest chain.
  for (let depth = 0; level.length > 0; depth++) {
    for (const node of level) seen.add(node);
    if (depth > limits.depth || seen.size > limits.nodes) return false;
    level = [...new Set(level.flatMap((node) => (node.kind === 'instruction' ? node.operands : [])))];
  }
  return true;
}

const bitsIn = (slots: readonly InputSlot[]): number => slots.reduce((total, { type }) => total + type.widthBits, 0);

/** Where each slot starts in an input's number. The widest come first, so that two halves are one half each. */
function startsOf(slots: readonly InputSlot[]): number[] {
  const order = [...slots.keys()].sort((a, b) => slots[b].type.widthBits - slots[a].type.widthBits);
  const before = (slot: number): number[] => order.slice(0, order.indexOf(slot));
  return slots.map((_, slot) => before(slot).reduce((bits, other) => bits + slots[other].type.widthBits, 0));
}

function fieldOf(start: number, widthBits: number): Vector {
  const [low, high] = [[column(0)], [column(1)]];
  const whole = start + widthBits <= 16 ? low : start >= 16 ? int.shl(high, 16) : or(low, int.shl(high, 16));
  return and(int.lshr(whole, start), 2 ** widthBits - 1)[0];
}

/** Runs both programs of each pair in one SIMD loop over every input, and keeps those that do not plainly agree. */
export class FusedLoop {
  /** How many inputs so far certainly agree, or test nothing. */
  cleared = 0;
  private readonly arena = new Arena();
  private readonly slots: readonly InputSlot[];
  private readonly starts: readonly number[];
  private readonly doubt: Hoisted;

  private constructor(slots: readonly InputSlot[], starts: readonly number[], doubt: Hoisted) {
    this.slots = slots;
    this.starts = starts;
    this.doubt = doubt;
  }

  /** Undefined unless the programs are straight-line code on arguments of 17 to 32 bits in all. */
  static of(pairs: readonly ProgramPair[], slots: readonly InputSlot[]): FusedLoop | undefined {
    const bits = bitsIn(slots);
    if (bits <= 16 || bits > 32 || slots.some(({ role, choices }) => role !== 'argument' || choices)) return undefined;
    const starts = startsOf(slots);
    const fields = slots.map(({ type }, slot) => fieldOf(starts[slot], type.widthBits));
    const doubts = pairs.map((pair) => {
      const [old, made] = pair.map((program) => program.expressedIn(fields));
      return old && made && doubtOfPair(old, made);
    });
    if (!doubts.every((doubt) => doubt !== undefined)) return undefined;
    const [doubt] = doubts.reduce(or);
    const hoisted = isManageable(doubt) ? hoist(foldMarks(doubt)) : undefined;
    return hoisted && hoisted.parts.flat().length <= limits.parts ? new FusedLoop(slots, starts, hoisted) : undefined;
  }

  /** The inputs that are left, as they are found. */
  *batches(): Generator<InputBatch> {
    const { parts, rest } = this.doubt;
    const [lows, highs] = this.tabulate(parts);
    const masks = this.arena.allocate(tileInputs);
    const count = lows.length + highs.length;
    const search = this.arena.instantiate(emitSearch(count, rest, lows.length));
    const markDoubts = this.arena.instantiate(emitKernel(count, [rest], lows.length));
    const doubts = this.arena.view(masks, tileInputs);
    this.arena.setLength(tileInputs);
    const highCount = 2 ** (bitsIn(this.slots) - 16);
    const left = new Uint32Array(batchInputs + tileInputs);
    let leftCount = 0;
    for (let low = 0; low < halfValues; low += tileInputs) {
      const addresses = [...lows.map((part) => part + 4 * low), ...highs];
      for (let high = 0; high < highCount; high++) {
        for (let at = 0; at < highs.length; at++) addresses[lows.length + at] = highs[at] + 4 * high;
        const before = leftCount;
        if (search(...addresses)) {
          markDoubts(...addresses, masks);
          for (let at = 0; at < tileInputs; at++) if (doubts[at] !== 0) left[leftCount++] = (high << 16) | (low + at);
        }
        this.cleared += tileInputs - (leftCount - before);
        if (leftCount < batchInputs) continue;
        yield this.batchOf(left.subarray(0, leftCount));
        leftCount = 0;
      }
    }
    if (leftCount > 0) yield this.batchOf(left.subarray(0, leftCount));
  }

  /** Computes what depends on one half alone, for each of its values, and gives the columns' addresses. */
  private tabulate(parts: readonly (readonly Vector[])[]): number[][] {
    const counting = this.arena.counting(halfValues);
    const columns = parts.map((side) => side.map(() => this.arena.allocate(halfValues)));
    this.arena.setLength(halfValues);
    this.arena.instantiate(emitKernel(2, parts.flat()))(counting, counting, ...columns.flat());
    return columns;
  }

  private batchOf(numbers: Uint32Array): InputBatch {
    const batch = new InputBatch(this.slots, numbers.length);
    for (const [slot, values] of batch.columns.entries()) {
      const [start, mask] = [this.starts[slot], -1 >>> (32 - this.slots[slot].type.widthBits)];
      for (let at = 0; at < numbers.length; at++) values[at] = (numbers[at] >>> start) & mask;
    }
    return batch;
  }
}
