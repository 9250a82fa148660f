import { Collector } from '../../../interp/batch/collector.ts';
import { BatchResult, type ResultLane, type StoredLane } from '../../../interp/batch/result.ts';
import type { Program } from '../../../interp/ir/module.ts';
import { holdsPointer, i32, laneTypes } from '../../../interp/ir/types.ts';
import { Interpreter } from '../../../interp/reference/interpreter.ts';
import { type Lane, Pointer, sampleOf } from '../../../interp/reference/lanes.ts';
import type { RunOutcome } from '../../../interp/reference/outcome.ts';
import { numberedModes, numberOfMode } from '../../../interp/semantics/rounding-mode.ts';
import type { Input, InputBatch } from '../../../interp/signature/inputs.ts';
import { isRoundingSlot } from '../../../interp/signature/rounding-slot.ts';
import type { InputShape } from '../../../interp/signature/shape.ts';
import type { Stop } from './machine.ts';
import { type RowField, RowLayout, Rows } from './row-layout.ts';
import { RowMemory } from './row-memory.ts';

/** Some inputs of a batch, as rows: row `k` is input `chosen[k]`. */
export interface Sent {
  readonly batch: InputBatch;
  readonly chosen: Uint32Array;
  readonly rows: Rows;
  /** The rows as the code reads them. */
  readonly data: Uint8Array;
}

/** How the inputs and results of one function are laid out in rows for its compiled code. */
export class CallLayout {
  readonly program: Program;
  readonly shape: InputShape;
  /** A pointer is one `i32`: its offset in the arena. */
  readonly parameters: readonly (readonly RowField[])[];
  readonly result: readonly RowField[];
  readonly memory: RowMemory | undefined;
  /** If the processor's modes are set for the call: the rounding mode before it, and after it. */
  readonly rounding: { readonly input: RowField; readonly output: RowField } | undefined;
  readonly inputBytes: number;
  readonly outputBytes: number;

  /** Set for a big-endian machine. Here, the numbers in rows are always little-endian. */
  private readonly reversed: { readonly input: RowLayout; readonly output: RowLayout } | undefined;
  private interpreter: Interpreter | undefined;

  constructor(program: Program, shape: InputShape, bigEndian = false) {
    const [input, output] = [new RowLayout(), new RowLayout()];
    this.program = program;
    this.shape = shape;
    this.parameters = shape.parameterTypes.map((type) => input.fields(type.kind === 'pointer' ? i32 : type));
    this.result = output.fields(shape.resultType);
    const { roundings = [], flushes } = program.module.targetModes ?? {};
    const setsModes = flushes || (roundings.length > 1 && shape.slots.some(isRoundingSlot));
    this.rounding = setsModes ? { input: input.fields(i32)[0], output: output.fields(i32)[0] } : undefined;
    const hasMemory =
      shape.objects.length > 0 ||
      holdsPointer(shape.resultType) ||
      [...program.module.globals.values()].some(({ constant }) => !constant);
    this.memory = hasMemory ? new RowMemory(this.reference, input, output) : undefined;
    this.reversed = bigEndian ? { input, output } : undefined;
    this.inputBytes = input.sizeBytes;
    this.outputBytes = output.sizeBytes;
  }

  send(batch: InputBatch, chosen: Uint32Array): Sent {
    const { parameters, memory, inputBytes } = this;
    const rows = new Rows(new Uint8Array(chosen.length * inputBytes), inputBytes);
    for (const [slot, { role, owner, index }] of batch.slots.entries()) {
      if (typeof owner !== 'number') continue;
      if (role === 'argument') rows.put(parameters[owner][index], batch.columns[slot], chosen);
      if (role === 'placement' && memory)
        rows.put(parameters[owner][0], memory.pointerColumn(owner, batch, chosen), chosen);
    }
    if (this.rounding) {
      const given = batch.columns[batch.slots.findIndex(isRoundingSlot)];
      rows.put(
        this.rounding.input,
        given ?? new Uint32Array(batch.count).fill(Number(numberOfMode('tonearest'))),
        chosen,
      );
    }
    memory?.putContents(rows, batch, chosen);
    return { batch, chosen, rows, data: this.reversed?.input.reversed(rows.bytes) ?? rows.bytes };
  }

  /** The rows of results in the output of the code. */
  receive({ rows }: Sent, output: Uint8Array): Rows {
    const results = new Rows(this.reversed?.output.reversed(output) ?? output, this.outputBytes);
    this.memory?.relocate(rows, results);
    return results;
  }

  /** The results as the batch engine would give them, with the rows that stored somewhere else than `expected` did. */
  asBatch(expected: BatchResult, { chosen, rows }: Sent, results: Rows): { observed: BatchResult; strays: number[] } {
    const { memory } = this;
    const { count } = expected;
    // The screen is quickest with the zeros that collectors share.
    const zeros = new Collector(count).get(0);
    const laneOf = (field: RowField): ResultLane => ({
      type: field.type,
      low: results.column(field, 0, chosen, count),
      high: field.type.widthBits > 32 ? results.column(field, 1, chosen, count) : undefined,
      marks: zeros,
    });
    const stored = new Map<string, StoredLane>();
    const written: RowField[] = [];
    for (const [place, { final, initial }] of expected.stored) {
      const field = (memory as RowMemory).fieldAt(place, final.type);
      written.push(field);
      stored.set(place, { final: laneOf(field), initial });
    }
    const observed = new BatchResult(zeros, zeros, this.result.map(laneOf), stored);
    if (expected.image) {
      const { image = expected.image, strays = [] } = memory?.imageLike(expected.image, chosen, rows, results) ?? {};
      observed.image = image;
      return { observed, strays };
    }
    return { observed, strays: memory?.rowsWithStrayStores(written, rows, results) ?? [] };
  }

  /** What the code did on one row, which holds `input`. A row without a result ended in `stop`. */
  outcome(input: Input, { rows }: Sent, results: Rows, row: number, stop: Stop | undefined): RunOutcome {
    const memory = this.reference.memoryFor(input);
    const common = { memory, calls: [], steps: 0 };
    const overrun = row < results.count ? this.memory?.replay(memory, rows, results, row) : undefined;
    const reason = row < results.count ? overrun && `the compiled code writes outside ${overrun}` : `${stop?.reason}`;
    if (reason) return { kind: 'ub', reason, lanes: [], ...common };
    const rounding = this.rounding && numberedModes[Number(results.value(row, this.rounding.output))];
    return { kind: 'returned', lanes: this.result.map((field) => results.value(row, field)), rounding, ...common };
  }

  /** A row's outcome with its real addresses read as pointers. Only an outcome of the old program tells where they are. */
  withPointers(observed: RunOutcome, old: RunOutcome, results: Rows, row: number): RunOutcome {
    const addresses = this.memory?.addresses;
    if (!addresses) return observed;
    this.memory?.replayPointers(observed.memory, old.memory, results, row);
    const lanes = laneTypes(this.shape.resultType).map((type, at): Lane => {
      const [bits, likely] = [observed.lanes[at], old.kind === 'returned' && sampleOf(old.lanes[at])];
      if (type.kind !== 'pointer' || typeof bits !== 'bigint') return observed.lanes[at];
      return addresses.pointerFor(bits, results, row, likely instanceof Pointer ? likely : undefined);
    });
    return { ...observed, lanes };
  }

  /** It lays out memory, and most functions have none. */
  private get reference(): Interpreter {
    this.interpreter ??= new Interpreter(this.program, this.shape);
    return this.interpreter;
  }
}
