import { Unsupported } from '../base/errors.ts';
import { isNan, isSignalling } from '../float/format.ts';
import type { NumberType } from '../ir/types.ts';
import { allocate, walk } from './allocation.ts';
import { carrierOf } from './carriers.ts';
import { isNan as isNanLane, negated, quieted } from './float-lanes.ts';
import { mark } from './marks.ts';
import type { PointerTarget } from './objects.ts';
import { or, select } from './simd.ts';
import { Uses } from './uses.ts';
import {
  type Column,
  chunkInputs,
  columnAt,
  columnsEnd,
  type KernelKey,
  leastChunkInputs,
  type Recipe,
  type Words,
  workspace,
} from './workspace.ts';

/** A value's marks: those that every input has, and those in any of the columns. They are merged only on demand. */
interface Marks {
  readonly always: number;
  readonly columns: readonly Column[];
}

/** One scalar of the program. Integers are zero-extended; floats are held as their `Carrier` says. */
export interface BatchLane {
  readonly type: NumberType;
  readonly words: Words;
  readonly marks: Marks;
  /** Whether its NaNs have whatever bits the hardware made, which differ between machines and compilations. */
  readonly rawNans?: boolean;
  /** For an `i16`, the half whose bits it is. */
  readonly bitsOf?: BatchLane;
  /** For the bits of a result, the value that they were made from. */
  readonly exportOf?: BatchLane;
  /** For a pointer, whose lane holds its offset. */
  readonly target?: PointerTarget;
}

/** The sign that a run prefers for a zero or a NaN whose sign LLVM leaves open. */
export type Leaning = 'positive' | 'negative';

export interface PlanStep {
  readonly run: (...addresses: number[]) => void;
  /** All the temporary columns that it touches are among them. */
  readonly columns: readonly Column[];
  /** What `run` is given after the columns' addresses. It is asked once the whole program is planned. */
  readonly immediates?: () => readonly number[];
  /** All that `run` is given, once the columns are laid out. */
  addresses?: number[];
  /** The lists of steps that it runs. */
  readonly nested?: readonly (readonly PlanStep[])[];
  /** Roughly, in kernels. */
  readonly cost: number;
  /** What a kernel computes, so that it can be fused with others. */
  readonly formula?: {
    readonly recipe: Recipe;
    readonly operands: readonly Words[];
    readonly outputs: readonly Words[];
  };
  /** For a step that only mends the few inputs on which a formula does not hold: their mask. */
  readonly mends?: Column;
}

const maxUnmergedColumns = 4;
/** Up to this many columns, looking for those that can share a place costs more than it saves. */
const fewColumns = 96;
/** A program with many columns gets shorter ones, so that they take about this much. */
const workingBytes = 2 ** 24;
const maxColumns = 2 ** 22;

/** Collects the steps of a program, and hands out its columns. */
export class Plan {
  readonly constants = new Map<number, Column>();
  private readonly isTemporary: boolean[] = [];
  private places: Int32Array | undefined;
  /** How many inputs a column holds. */
  capacity = chunkInputs;
  private steps: PlanStep[] = [];
  private readonly shared = new Map<string, Column>();
  /** All ones for the inputs that are running the current block. */
  readonly active = this.column();
  /** UB or giving up, and the freedoms through which another behaviour might have UB. */
  readonly status = this.column();
  /** The freedoms that decided which way an input went, or where it stored. */
  readonly pathMarks = this.column();
  /** What the chunk that is running may still spend, in kernels, and whether it has given up an input. */
  readonly budget = { left: 0, ranOut: false };

  readonly uses = new Uses();

  lacksFormula = false;
  /** The arguments, if they are few enough bits for a proof, which has to follow the payloads of their NaNs. */
  nanSources: readonly BatchLane[] | undefined;

  readonly leaning: Leaning | undefined;
  /** The leanings under which the program might give other results. */
  readonly openSigns = new Set<Leaning>();

  constructor(leaning?: Leaning) {
    this.leaning = leaning;
  }

  /** A temporary column is first named by the step that writes it, and is touched only by steps that name it. */
  column(isTemporary = false): Column {
    if (this.isTemporary.length === maxColumns) throw new Unsupported('too many values for the batch engine');
    return this.isTemporary.push(isTemporary) - 1;
  }

  columnsFor(type: NumberType, isTemporary = false): Words {
    const low = this.column(isTemporary);
    return type.widthBits > 32 ? [low, this.column(isTemporary)] : [low];
  }

  /** Gives each column its address, once all the program's lists of steps are planned. */
  layOut(lists: readonly (readonly PlanStep[])[], outputs: readonly Column[]): void {
    if (this.isTemporary.length > fewColumns) {
      const { places, count } = allocate(lists, this.isTemporary, outputs);
      this.places = places;
      while (this.capacity > 4 * leastChunkInputs && 4 * this.capacity * count > workingBytes) this.capacity /= 2;
      if (columnAt(count, this.capacity) > columnsEnd) this.capacity = leastChunkInputs;
      if (columnAt(count, this.capacity) > columnsEnd) throw new Unsupported('too many values for the batch engine');
    }
    walk(lists, (step) => {
      step.addresses = step.columns.map((column) => this.at(column));
      if (step.immediates) step.addresses.push(...step.immediates());
    });
  }

  /** Where a column lies in the workspace. */
  at(column: Column): Column {
    return columnAt(this.places ? this.places[column] : column, this.capacity);
  }

  constantWord(word: number): Column {
    const column = this.constants.get(word) ?? this.column();
    this.constants.set(word, column);
    return column;
  }

  constant(type: NumberType, bits: bigint, always = 0): BatchLane {
    const low = Number(BigInt.asUintN(32, bits));
    const words = [this.constantWord(type.kind === 'float' ? carrierOf(type.format).wordOf(low) >>> 0 : low)];
    if (type.widthBits > 32) words.push(this.constantWord(Number(bits >> 32n)));
    return { type, words, marks: { always, columns: [] } };
  }

  /** A constant that the program spells out. */
  literal(type: NumberType, bits: bigint): BatchLane {
    if (type.kind !== 'float' || !isNan(type.format, bits)) return this.constant(type, bits);
    const hasPayload = this.nanSources && (bits & type.format.magnitudeMask) !== type.format.preferredNan;
    const signalling = isSignalling(type.format, bits) ? mark.signalling : 0;
    return this.constant(type, bits, signalling | (hasPayload ? mark.otherPayload : 0));
  }

  add(step: PlanStep): void {
    this.steps.push(step);
  }

  /** Runs a kernel, and gives the columns of each output: new ones, unless `into` names them. */
  compute(key: KernelKey, operands: readonly Words[], recipe: Recipe, into?: readonly Words[]): readonly Words[] {
    const { run, outputWords } = workspace().kernel(key, operands, recipe);
    if (outputWords.length === 0) return [];
    const outputs =
      into ??
      outputWords.map((count) =>
        count === 0 ? [] : count === 1 ? [this.column(true)] : [this.column(true), this.column(true)],
      );
    const columns: Column[] = [];
    for (const words of operands) for (const column of words) columns.push(column);
    for (const words of outputs) for (const column of words) columns.push(column);
    this.steps.push({ run, columns, cost: 1, formula: { recipe, operands, outputs } });
    return outputs;
  }

  /** The steps since the last call. They may be skipped or repeated, so later ones reuse none of their merges. */
  takeSteps(): PlanStep[] {
    const { steps } = this;
    this.steps = [];
    this.shared.clear();
    return steps;
  }

  /** Plans steps that are to run elsewhere than in the current list. */
  aside<T>(planSteps: () => T): [T, PlanStep[]] {
    const current = this.takeSteps();
    const planned: [T, PlanStep[]] = [planSteps(), this.takeSteps()];
    this.steps = current;
    return planned;
  }

  /** The marks of all these lanes, and further ones. */
  union(lanes: readonly BatchLane[], always = 0, extra: readonly Column[] = []): Marks {
    let columns = [...extra];
    let bits = always;
    for (const { marks } of lanes) {
      bits |= marks.always;
      for (const column of marks.columns) if (!columns.includes(column)) columns.push(column);
      if (columns.length > maxUnmergedColumns) columns = [this.merge(columns)];
    }
    return { always: bits, columns };
  }

  marked(lane: BatchLane, always: number, extra: readonly Column[] = []): BatchLane {
    return { type: lane.type, words: lane.words, marks: this.union([lane], always, extra), rawNans: lane.rawNans };
  }

  /** The lane's marks in one column. */
  marksOf({ marks: { always, columns } }: BatchLane): Words {
    return [this.merge(always === 0 && columns.length > 0 ? columns : [...columns, this.constantWord(always)])];
  }

  /** The lane with NaNs whose bits may be looked at: a computed one is the preferred NaN, of either sign. */
  settled(lane: BatchLane): BatchLane {
    if (!lane.rawNans) return lane;
    const isNegative = this.leaning === 'negative';
    const [words] = this.compute(`settle ${lane.words.length} ${isNegative}`, [lane.words], (a) => [
      isNegative ? select(isNanLane(a), negated(quieted(a)), a) : quieted(a),
    ]);
    return { type: lane.type, words, marks: lane.marks };
  }

  /** The column that `make` planned for this key since steps were last taken. */
  oncePerBlock(key: string, make: () => Column): Column {
    const column = this.shared.get(key) ?? make();
    this.shared.set(key, column);
    return column;
  }

  private merge(columns: readonly Column[]): Column {
    if (columns.length === 1) return columns[0];
    const merged = (): Column => {
      const operands = columns.map((column) => [column]);
      return this.compute(`merge ${columns.length}`, operands, (...all) => [all.reduce(or)])[0][0];
    };
    return this.oncePerBlock(columns.join(), merged);
  }
}
