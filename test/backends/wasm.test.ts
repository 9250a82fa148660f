import { expect, test } from 'vitest';
import { wasmExecutable } from '../../src/subjects/llc/wasm.ts';

/** A module with one function that returns an i32, and has this code. */
function moduleWith(...code) {
  const body = [0, ...code, 0x0b];
  const sections = [1, 5, 1, 0x60, 0, 1, 0x7f, 3, 2, 1, 0, 10, body.length + 2, 1, body.length, ...body];
  return Uint8Array.from([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...sections]);
}

test('ill-typed code is a failure of the compiler', () => {
  const f32Const = [0x43, 0, 0, 0, 0];
  expect(wasmExecutable(moduleWith(...f32Const))).toMatchObject({
    kind: 'crash',
    reason: expect.stringContaining('invalid WebAssembly'),
  });
});

test('an opcode that Node does not know may be right, and so is no crash', () => {
  expect(wasmExecutable(moduleWith(0xfd, 0xff, 0x07))).toMatchObject({ kind: 'unusable' });
});
