import { simdCode, type Vector } from './simd.ts';

const opcode = {
  loop: 0x03,
  end: 0x0b,
  brIf: 0x0d,
  localGet: 0x20,
  localSet: 0x21,
  localTee: 0x22,
  i32Load: 0x28,
  i32Const: 0x41,
  i32LtU: 0x49,
  i32Add: 0x6a,
} as const;
const valueType = { i32: 0x7f, v128: 0x7b, none: 0x40 } as const;
const sectionId = { type: 1, import: 2, function: 3, export: 7, code: 10 } as const;
const vectorBytes = 16;

function unsigned(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...unsigned(value >>> 7)];
}

const sized = (bytes: readonly number[]): number[] => [...unsigned(bytes.length), ...bytes];
const name = (text: string): number[] => sized([...text].map((letter) => letter.charCodeAt(0)));
const sectionOfOne = (id: number, entry: readonly number[]): number[] => [id, ...sized([1, ...entry])];
const get = (local: number): number[] => [opcode.localGet, ...unsigned(local)];
const set = (local: number): number[] => [opcode.localSet, ...unsigned(local)];

function loopBody(inputCount: number, outputs: readonly Vector[]): number[] {
  const offset = inputCount + outputs.length;
  const limit = offset + 1;
  let vectorCount = 0;
  const locals = new Map<Vector | string, number>();
  const prologue = [opcode.i32Const, 0, opcode.i32Load, 2, 0, ...set(limit)];
  const loop: number[] = [];
  const address = (parameter: number): number[] => [...get(parameter), ...get(offset), opcode.i32Add];

  function localOf(vector: Vector): number {
    const key = vector.kind === 'constant' ? vector.bytes.join() : vector;
    const known = locals.get(key);
    if (known !== undefined) return known;
    const local = limit + ++vectorCount;
    locals.set(key, local);
    if (vector.kind === 'constant') prologue.push(...simdCode(0x0c), ...vector.bytes, ...set(local));
    else if (vector.kind === 'column') loop.push(...address(vector.index), ...simdCode(0x00), 4, 0, ...set(local));
    else loop.push(...vector.operands.map(localOf).flatMap(get), ...vector.code, ...set(local));
    return local;
  }

  // Everything is read before anything is written, so an output may be one of the inputs.
  for (const [index, local] of outputs.map(localOf).entries()) {
    loop.push(...address(inputCount + index), ...get(local), ...simdCode(0x0b), 4, 0);
  }
  loop.push(...get(offset), opcode.i32Const, vectorBytes, opcode.i32Add, opcode.localTee, ...unsigned(offset));
  loop.push(...get(limit), opcode.i32LtU, opcode.brIf, 0);
  const declarations = [2, 2, valueType.i32, ...unsigned(vectorCount), valueType.v128];
  return [...declarations, ...prologue, opcode.loop, valueType.none, ...loop, opcode.end, opcode.end];
}

/**
 * A WebAssembly module that imports `batch.memory` and exports `run`, a loop that computes the outputs for whole
 * columns. Its parameters are the addresses of the input columns, then of the output columns. The word at address 0
 * holds the columns' length in bytes.
 */
export function emitKernel(inputCount: number, outputs: readonly Vector[]): Uint8Array<ArrayBuffer> {
  const parameters = new Array<number>(inputCount + outputs.length).fill(valueType.i32);
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  return Uint8Array.from([
    ...header,
    ...sectionOfOne(sectionId.type, [0x60, ...sized(parameters), 0]),
    ...sectionOfOne(sectionId.import, [...name('batch'), ...name('memory'), 2, 0, 1]),
    ...sectionOfOne(sectionId.function, [0]),
    ...sectionOfOne(sectionId.export, [...name('run'), 0, 0]),
    ...sectionOfOne(sectionId.code, sized(loopBody(inputCount, outputs))),
  ]);
}
