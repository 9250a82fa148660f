import { logicOpcodes, simdCode, type Vector } from './simd.ts';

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
const simd = { load: 0x00, loadSplat: 0x09, store: 0x0b, constant: 0x0c, anyTrue: 0x53 } as const;
const valueType = { i32: 0x7f, v128: 0x7b, none: 0x40 } as const;
const sectionId = { type: 1, import: 2, function: 3, export: 7, code: 10 } as const;
const vectorBytes = 16;

export function unsigned(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...unsigned(value >>> 7)];
}

const sized = (bytes: readonly number[]): number[] => unsigned(bytes.length).concat(bytes);
const name = (text: string): number[] => sized([...text].map((letter) => letter.charCodeAt(0)));
const get = (local: number): number[] => [opcode.localGet, ...unsigned(local)];
const set = (local: number): number[] => [opcode.localSet, ...unsigned(local)];

/** Ends a loop that goes on while a local, advanced by `step` (below 128), is less than another. */
function repeat(local: number, step: number, limit: number): number[] {
  // The step is a signed LEB128 number, in which 64 takes two bytes.
  const advance = [...get(local), opcode.i32Const, step | 128, 0, opcode.i32Add, opcode.localTee, ...unsigned(local)];
  return [...advance, ...get(limit), opcode.i32LtU, opcode.brIf, 0, opcode.end];
}

/** A short loop is unrolled, and so may run up to 15 inputs past the end. */
const unrolling = { copies: 4, belowBytes: 400 } as const;

/** What a loop reads and writes. Its parameters are addresses: of the inputs, and then of the outputs. */
interface Loop {
  readonly inputCount: number;
  /** The inputs from this one on are one word each, which holds for the whole loop. */
  readonly firstUniform: number;
  readonly outputs: readonly Vector[];
  /** The loop gives whether any bit of this was ever set. */
  readonly watched?: Vector;
}

function loopBody({ inputCount, firstUniform, outputs, watched }: Loop): number[] {
  const offset = inputCount + outputs.length;
  const limit = offset + 1;
  const seen = limit + 1;
  let vectorCount = 1;
  const invariants = new Map<string, number>();
  const prologue = [opcode.i32Const, 0, opcode.i32Load, 2, 0, ...set(limit)];

  function invariantLocal(code: readonly number[]): number {
    const key = String.fromCharCode(...code);
    const known = invariants.get(key);
    if (known !== undefined) return known;
    const local = limit + ++vectorCount;
    invariants.set(key, local);
    prologue.push(...code, ...set(local));
    return local;
  }

  function invariantCode(vector: Vector): number[] | undefined {
    if (vector.kind === 'constant') return [...simdCode(simd.constant), ...vector.bytes];
    const isUniform = vector.kind === 'column' && vector.index >= firstUniform;
    return isUniform ? [...get(vector.index), ...simdCode(simd.loadSplat), 2, 0] : undefined;
  }

  function iteration(copy: number): number[] {
    const code: number[] = [];
    const locals = new Map<Vector, number>();
    // Bytes are appended in place: a campaign compiles hundreds of kernels in each process.
    const append = (bytes: readonly number[]): void => {
      for (const byte of bytes) code.push(byte);
    };
    const withLocal = (operation: number, local: number): void => {
      code.push(operation);
      if (local < 128) code.push(local);
      else append(unsigned(local));
    };
    const address = (parameter: number): void => {
      withLocal(opcode.localGet, parameter);
      withLocal(opcode.localGet, offset);
      code.push(opcode.i32Add);
    };
    const [load, store] = [simd.load, simd.store].map((access) => [...simdCode(access), 4, copy * vectorBytes]);
    const localOf = (vector: Vector): number => {
      const known = locals.get(vector);
      if (known !== undefined) return known;
      const invariant = invariantCode(vector);
      const local = invariant ? invariantLocal(invariant) : limit + ++vectorCount;
      locals.set(vector, local);
      if (invariant || vector.kind === 'constant') return local;
      if (vector.kind === 'column') address(vector.index);
      else for (const operand of vector.operands.map(localOf)) withLocal(opcode.localGet, operand);
      append(vector.kind === 'column' ? load : vector.code);
      withLocal(opcode.localSet, local);
      return local;
    };
    if (watched) append([...get(localOf(watched)), ...get(seen), ...simdCode(logicOpcodes.or), ...set(seen)]);
    // Everything is read before anything is written, so an output may be one of the inputs.
    for (const [index, local] of outputs.map(localOf).entries()) {
      address(inputCount + index);
      withLocal(opcode.localGet, local);
      append(store);
    }
    return code;
  }

  const loop = iteration(0);
  const copies = loop.length < unrolling.belowBytes ? unrolling.copies : 1;
  for (let copy = 1; copy < copies; copy++) loop.push(...iteration(copy));
  loop.push(...repeat(offset, copies * vectorBytes, limit));
  const declarations = [2, 2, valueType.i32, ...unsigned(vectorCount), valueType.v128];
  const result = watched ? [...get(seen), ...simdCode(simd.anyTrue)] : [];
  return declarations.concat(prologue, opcode.loop, valueType.none, loop, result, opcode.end);
}

const sectionOf = (id: number, entries: readonly (readonly number[])[]): number[] =>
  [id].concat(sized(unsigned(entries.length).concat(...entries)));
const i32s = (count: number): number[] => sized(new Array<number>(count).fill(valueType.i32));
const memoryImport = [...name('batch'), ...name('memory'), 2, 0, 1];
const runName = name('run');

/** The type of a function whose parameters and results are i32. */
export interface Signature {
  readonly parameterCount: number;
  readonly resultCount: number;
}

/** A module that imports `batch.memory` and its helpers, which are functions 0, 1 and so on, and exports `run`. */
export function moduleOf(
  parameterCount: number,
  resultCount: number,
  body: readonly number[],
  helpers: readonly Signature[] = [],
): Uint8Array<ArrayBuffer> {
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [...helpers, { parameterCount, resultCount }].map((type) => [
    0x60,
    ...i32s(type.parameterCount),
    ...i32s(type.resultCount),
  ]);
  const imports = helpers.map((_, at) => [...name('helpers'), ...name(String(at)), 0, ...unsigned(at)]);
  return new Uint8Array(
    header.concat(
      sectionOf(sectionId.type, types),
      sectionOf(sectionId.import, [memoryImport, ...imports]),
      sectionOf(sectionId.function, [unsigned(helpers.length)]),
      sectionOf(sectionId.export, [[...runName, 0, ...unsigned(helpers.length)]]),
      sectionOf(sectionId.code, [sized(body)]),
    ),
  );
}

/**
 * A loop that computes the outputs for whole columns. Its parameters are the addresses of the input columns, then of
 * the output columns. The word at address 0 holds the columns' length in bytes.
 */
export function emitKernel(
  inputCount: number,
  outputs: readonly Vector[],
  firstUniform = inputCount,
): Uint8Array<ArrayBuffer> {
  return moduleOf(inputCount + outputs.length, 0, loopBody({ inputCount, firstUniform, outputs }));
}

/** A loop like a kernel's that writes nothing, and tells whether any bit of the expression is set for any input. */
export function emitSearch(inputCount: number, watched: Vector, firstUniform: number): Uint8Array<ArrayBuffer> {
  return moduleOf(inputCount, 1, loopBody({ inputCount, firstUniform, outputs: [], watched }));
}

/** Tells whether any bit is set between two addresses, which are a positive multiple of 64 bytes apart. */
export function emitAnyBitTest(): Uint8Array<ArrayBuffer> {
  const [at, end, seen] = [0, 1, 2];
  const [or, anyTrue] = [simdCode(logicOpcodes.or), simdCode(simd.anyTrue)];
  const load = (vector: number): number[] => [...get(at), ...simdCode(simd.load), 4, vector * vectorBytes];
  const gather = [...load(0), ...load(1), ...or, ...load(2), ...load(3), ...or, ...or, ...get(seen), ...or];
  const loop = [opcode.loop, valueType.none, ...gather, ...set(seen), ...repeat(at, 4 * vectorBytes, end)];
  return moduleOf(2, 1, [1, 1, valueType.v128, ...loop, ...get(seen), ...anyTrue, opcode.end]);
}

/** Moves one column to another and clears it, and tells whether any bit was set. */
export function emitMove(): Uint8Array<ArrayBuffer> {
  const [from, to, offset, limit, seen, held] = [0, 1, 2, 3, 4, 5];
  const address = (column: number): number[] => [...get(column), ...get(offset), opcode.i32Add];
  const [load, store] = [simd.load, simd.store].map((access) => [...simdCode(access), 4, 0]);
  const zero = [...simdCode(simd.constant), ...new Array<number>(vectorBytes).fill(0)];
  const body = [
    ...[2, 2, valueType.i32, 2, valueType.v128, opcode.i32Const, 0, opcode.i32Load, 2, 0, ...set(limit)],
    ...[opcode.loop, valueType.none, ...address(from), ...load, ...set(held)],
    ...[...address(to), ...get(held), ...store, ...address(from), ...zero, ...store],
    ...[...get(held), ...get(seen), ...simdCode(logicOpcodes.or), ...set(seen), ...repeat(offset, vectorBytes, limit)],
    ...[...get(seen), ...simdCode(simd.anyTrue), opcode.end],
  ];
  return moduleOf(2, 1, body);
}

/** The function of an emitted module, whose arguments are addresses in its memory. */
export type Runnable = (...addresses: number[]) => unknown;

export function instantiate(
  bytes: Uint8Array<ArrayBuffer>,
  memory: WebAssembly.Memory,
  helpers: readonly Runnable[] = [],
): Runnable {
  const imports = { batch: { memory }, helpers: Object.fromEntries(helpers.entries()) };
  return new WebAssembly.Instance(new WebAssembly.Module(bytes), imports).exports.run as Runnable;
}
