import { describe, expect, test } from 'vitest';
import { randomFor } from '../../fuzz/random.ts';
import { emitKernel } from '../../interp/batch/emitter.ts';
import { column } from '../../interp/batch/simd.ts';
import { convert } from '../../interp/float/arithmetic.ts';
import { float, half } from '../../interp/float/format.ts';
import { smallAsHalf } from '../../interp/float/small-formats.ts';
import { definitionOf, differsOn } from '../../src/sweep/definition.ts';
import { sidesOf } from '../../src/sweep/formulas.ts';
import { allRows, inputBits, operandTypes } from '../../src/sweep/rows.ts';
import { Scanner } from '../../src/sweep/scanner.ts';

const nameOf = ({ op, type, other, small, through }) =>
  `${op} ${type.text} ${other?.text ?? small?.name ?? ''} through ${through}`;
const rows = allRows.filter((row) => inputBits(row) === 32);

function pairsFor({ format }, count) {
  const { fractionMask, one, infinity, quietBit } = format;
  const sizes = [0n, 1n, 3n, fractionMask, fractionMask + 1n, one, one + 1n, one + quietBit, 0x477fn, 0x1000n, 0x7fffn];
  const specials = [...sizes, infinity - 1n, infinity, infinity + 1n].flatMap((size) => [size, size | 0x8000n]);
  const pairs = specials.flatMap((low) => specials.map((high) => [Number(low), Number(high)]));
  const random = randomFor(7);
  while (pairs.length < count) {
    const low = random.nextInt(0, 0xffff);
    // Operands of like size cancel and tie, which uniform ones seldom do.
    const near = (low + random.nextInt(-2048, 2048)) ^ (random.nextInt(0, 1) << 15);
    pairs.push([low, pairs.length % 2 ? near & 0xffff : random.nextInt(0, 0xffff)]);
  }
  return pairs;
}

/** The halves of each float with four fraction bits, and of its two neighbours. */
const floatsBesideTies = Array.from({ length: 2 ** 13 }, (_, top) => [
  [0, top << 3],
  [1, top << 3],
  [0xffff, (top << 3) | 7],
]).flat();

const operandsOf = (row, low, high) =>
  (operandTypes(row).length === 2 ? [low, high] : [high * 65536 + low]).map(BigInt);

function runSides(row, pairs) {
  const { length } = pairs;
  const memory = new WebAssembly.Memory({ initial: 1 + Math.ceil(length / 4096) });
  const words = new Uint32Array(memory.buffer);
  const starts = [0, 1, 2, 3].map((index) => 16 + index * length);
  words[0] = 4 * length;
  for (const half of [0, 1])
    words.set(
      pairs.map((pair) => pair[half]),
      starts[half],
    );
  const module = new WebAssembly.Module(emitKernel(2, sidesOf(row, [column(0)], [column(1)]).flat()));
  new WebAssembly.Instance(module, { batch: { memory } }).exports.run(...starts.map((start) => 4 * start));
  return starts.slice(2).map((start) => words.subarray(start, start + length));
}

describe.for(rows.map((row) => [nameOf(row), row]))('%s', ([, row]) => {
  test('gives the results of exact arithmetic on both sides', () => {
    const count = /^f(add|sub|mul|div|rem)$/.test(row.op) ? 16384 : 4096;
    const pairs = row.small ? floatsBesideTies : pairsFor(row.type, count);
    const { native, detoured } = definitionOf(row);
    const asFloat = (bits) =>
      row.small ? convert(half, float, smallAsHalf(row.small, bits)) : convert(row.type.format, float, bits);
    const inLane = (bits) => Number(row.op === 'fcmp' ? bits : asFloat(bits));
    const computed = runSides(row, pairs);
    for (const [index, side] of [native, detoured].entries()) {
      const wrong = pairs.filter((pair, at) => inLane(side(operandsOf(row, ...pair))[0]) !== computed[index][at]);
      expect(wrong.slice(0, 3)).toEqual([]);
    }
  });
});

test.for([
  ['frem half  through ieee-remainder', 0x4248],
  ['frem half  through float-quotient', 0x0123],
  ['sitofp bfloat i32 through float', 0x0101],
])('the loop for %s marks the inputs that exact arithmetic does', ([name, high]) => {
  const row = rows.find((candidate) => nameOf(candidate) === name);
  const definition = definitionOf(row);
  const counts = new Scanner(row).scan(high, 1);
  expect(counts.includes(1)).toBe(true);
  const isWrong = (count, low) => count !== Number(differsOn(definition, operandsOf(row, low, high)));
  expect(counts.findIndex(isWrong)).toBe(-1);
});
