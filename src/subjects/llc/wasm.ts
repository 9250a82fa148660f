import { Script } from 'node:vm';
import { ToolFailure } from '../../system/errors.ts';
import { entrySymbol } from '../native/dispatcher.ts';
import {
  type Executable,
  expectsHang,
  hang,
  outputSize,
  type RowBlock,
  type RowResults,
  trap,
} from '../native/machine.ts';

const pageBytes = 65_536;
/** The code has hung if one row takes all of a slice. Slices are in wall time, so they leave room for a busy machine. */
const sliceMs = { usual: 3000, brief: 200 };
const callWork = new Script('work()');

/** False if the work was interrupted. */
function finishes(work: () => void, timeout: number): boolean {
  try {
    callWork.runInNewContext({ work }, { timeout });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  }
}

/** Runs the rows whose results start at `progress.bytes` or later, in a new instance. */
function runFrom(
  module: WebAssembly.Module,
  blocks: readonly RowBlock[],
  output: Uint8Array,
  progress: Progress,
): void {
  const { exports } = new WebAssembly.Instance(module);
  const memory = exports.memory as WebAssembly.Memory;
  const call = exports[entrySymbol] as (index: number, input: number, output: number) => void;
  const inputs = memory.buffer.byteLength;
  const results = inputs + Math.max(0, ...blocks.map(({ data }) => data.length));
  memory.grow(Math.ceil((results - inputs + output.length) / pageBytes));
  const heap = new Uint8Array(memory.buffer);
  const first = progress.bytes;
  progress.collect = (): void => output.set(heap.subarray(results + first, results + progress.bytes), first);
  let at = 0;
  for (const { index, rows, inputBytes, outputBytes, data } of blocks) {
    heap.set(data, inputs);
    for (let row = 0; row < rows; row++, at += outputBytes) {
      if (at < first) continue;
      call(index, inputs + row * inputBytes, results + at);
      progress.bytes = at + outputBytes;
    }
  }
}

interface Progress {
  bytes: number;
  /** Copies the finished rows out of the instance. */
  collect?: () => void;
}

function run(module: WebAssembly.Module, blocks: readonly RowBlock[]): RowResults {
  const output = new Uint8Array(outputSize(blocks));
  const progress: Progress = { bytes: 0 };
  const timeout = sliceMs[expectsHang(blocks) ? 'brief' : 'usual'];
  for (;;) {
    const before = progress.bytes;
    try {
      if (finishes(() => runFrom(module, blocks, output, progress), timeout)) return { output };
      if (progress.bytes === before) return { output: output.subarray(0, before), stop: hang };
    } catch (error) {
      const overflows = error instanceof RangeError && error.message.includes('call stack');
      if (!(overflows || error instanceof WebAssembly.RuntimeError)) throw error;
      return { output: output.subarray(0, progress.bytes), stop: trap(error.message) };
    } finally {
      progress.collect?.();
    }
  }
}

/** No engine accepts such code, whereas an unknown opcode or type may be one that only this Node lacks. */
const isIllTyped = /type error|expected type|not enough arguments|expected \d+ elements/;

/** A linked WebAssembly program, run in this thread. */
export function wasmExecutable(program: Uint8Array<ArrayBuffer>): Executable | ToolFailure {
  try {
    const module = new WebAssembly.Module(program);
    const [needed] = WebAssembly.Module.imports(module);
    if (needed) return new ToolFailure('unusable', `its code imports ${needed.name}`);
    return async (blocks) => run(module, blocks);
  } catch (error) {
    if (!(error instanceof WebAssembly.CompileError)) throw error;
    const complaint = error.message.replace(/^.*?(?:failed|\(\)): (?!Compiling)| @\+\d+/g, '');
    if (isIllTyped.test(complaint)) return new ToolFailure('crash', `made invalid WebAssembly: ${complaint}`);
    return new ToolFailure('unusable', `this Node cannot load its code: ${complaint}`);
  }
}
