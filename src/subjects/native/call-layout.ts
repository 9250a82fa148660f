import { Collector } from '../../../interp/batch/collector.ts';
import { BatchResult, type ResultLane, type StoredLane } from '../../../interp/batch/result.ts';
import type { Program } from '../../../interp/ir/module.ts';
import { i32 } from '../../../interp/ir/types.ts';
import type { Interpreter } from '../../../interp/reference/interpreter.ts';
import type { Memory } from '../../../interp/reference/memory.ts';
import type { RunOutcome } from '../../../interp/reference/outcome.ts';
import { screen } from '../../../interp/refinement/screen.ts';
import { screening } from '../../../interp/refinement/screening.ts';
import type { InputBatch } from '../../../interp/signature/inputs.ts';
import type { InputShape } from '../../../interp/signature/shape.ts';
import { type Field, RowLayout, Rows } from './row-layout.ts';
import { RowMemory } from './row-memory.ts';

/** Some inputs of a batch, as rows: row `k` is input `chosen[k]`. */
export interface Sent {
  readonly batch: InputBatch;
  readonly chosen: Uint32Array;
  readonly rows: Rows;
}

/** How the inputs and results of one function cross to its compiled code and back. */
export class Crossing {
  readonly program: Program;
  readonly shape: InputShape;
  /** A pointer is one `i32`: its offset in the arena. */
  readonly parameters: readonly (readonly Field[])[];
  readonly result: readonly Field[];
  readonly memory: RowMemory | undefined;
  readonly inputBytes: number;
  readonly outputBytes: number;

  /** The interpreter is asked for only if the function has memory. */
  constructor(program: Program, shape: InputShape, interpreter: () => Interpreter) {
    const [input, output] = [new RowLayout(), new RowLayout()];
    this.program = program;
    this.shape = shape;
    this.parameters = shape.parameterTypes.map((type) => input.fields(type.kind === 'pointer' ? i32 : type));
    this.result = output.fields(shape.resultType);
    const hasMemory =
      shape.objects.length > 0 || [...program.module.globals.values()].some(({ constant }) => !constant);
    this.memory = hasMemory ? new RowMemory(interpreter(), input, output) : undefined;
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
    memory?.putContents(rows, batch, chosen);
    return { batch, chosen, rows };
  }

  /** The filter's code for each input. It means nothing for those without a row of results. */
  screen(expected: BatchResult, { chosen, rows }: Sent, results: Rows): Uint8Array {
    const { memory } = this;
    const { count } = expected;
    // The filter is quickest with the zeros that collectors share.
    const zeros = new Collector(count).get(0);
    const observed = (field: Field): ResultLane => ({
      type: field.type,
      low: results.column(field, 0, chosen, count),
      high: field.type.widthBits > 32 ? results.column(field, 1, chosen, count) : undefined,
      marks: zeros,
    });
    const stored = new Map<string, StoredLane>();
    const written: Field[] = [];
    for (const [place, { final, initial }] of expected.stored) {
      const field = (memory as RowMemory).fieldAt(place, final.type);
      written.push(field);
      stored.set(place, { final: observed(field), initial });
    }
    const codes = screen(expected, new BatchResult(zeros, zeros, this.result.map(observed), stored));
    for (const row of memory?.rowsWithStrayStores(written, rows, results) ?? []) codes[chosen[row]] = screening.suspect;
    return codes;
  }

  /** What the code did on one row, given the memory that the reference starts that input with. */
  outcome(memory: Memory, { rows }: Sent, results: Rows, row: number): RunOutcome {
    const overrun = this.memory?.replay(memory, rows, results, row);
    if (overrun !== undefined) return stopped(memory, `the compiled code writes outside ${overrun}`);
    return {
      kind: 'returned',
      lanes: this.result.map((field) => results.value(row, field)),
      memory,
      calls: [],
      steps: 0,
    };
  }
}

export function stopped(memory: Memory, reason: string): RunOutcome {
  return { kind: 'ub', reason, lanes: [], memory, calls: [], steps: 0 };
}
