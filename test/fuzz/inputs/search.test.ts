import { expect, test } from 'vitest';
import { toNumber } from '../../../interp/float/arithmetic.ts';
import { half } from '../../../interp/float/format.ts';
import { i32, i64 } from '../../../interp/ir/types.ts';
import { bufferLength, programFrom, rowsOf, search, slotsOf } from './setup.ts';

const taking = (parameters, body = '') => programFrom(`define void @f(${parameters}) {\n${body}\nret void\n}`);
const rowsFor = (program, options) => [...rowsOf(search([program], options))];
const shareOf = (rows, holds) => rows.filter(holds).length / rows.length;
const distinct = (rows) => new Set(rows.map(String)).size;

test.for([
  ['', 1],
  ['half %a', 65536],
  ['i1 %a, <2 x i3> %b, i8 %c', 32768],
  ['i17 %a', 131072],
  ['i2 %a, bfloat %b', 262144],
])('tries every input of (%s) once', ([parameters, count]) => {
  const found = search([taking(parameters)], { exhaustiveBits: 18 });
  const rows = [...rowsOf(found)];
  expect([found.exhaustive, rows.length, distinct(rows)]).toEqual([true, count, count]);
});

test.for([
  ['half', [0n, 0x3c00n, 0xbc00n, 0x8000n, 0x7c00n]],
  ['float', [0n, 0x3f800000n, 0xbf800000n, 0x80000000n, 0x7f800000n]],
  ['i32', [0n, 1n, 0xffffffffn, 2n]],
])('begins with the simplest values of %s, exhaustive or not', ([type, simplest]) => {
  for (const exhaustiveBits of [0, 32]) {
    const [batch] = search([taking(`${type} %a`)], { exhaustiveBits }).batches;
    expect(simplest.map((_, row) => batch.get(0, row))).toEqual(simplest);
  }
});

test('samples when there is one bit too many', () => {
  expect(search([taking('half %a, i1 %b')], { exhaustiveBits: 16 }).exhaustive).toBe(false);
});

test.for([1, 64, 1024, 10_000])('gives %i inputs that fit their types', (count) => {
  const program = taking('half %a, double %b, i1 %c, i7 %d, i33 %e, i128 %g, bfloat %h', '%x = add i33 %e, -1');
  const batches = [...search([program], { count }).batches];
  const rows = [...rowsOf({ batches })];
  const widths = slotsOf(program).map(({ type }) => BigInt(type.widthBits));
  expect(rows.length).toBe(count);
  expect(batches.every((batch) => batch.count <= 4096)).toBe(true);
  expect(rows.filter((row) => row.some((bits, slot) => bits >> widths[slot] !== 0n))).toEqual([]);
});

test('depends on the seed and on nothing else', () => {
  const program = taking('half %a, half %b', '%x = fmul half %a, %b');
  const found = search([program]);
  const rows = [...rowsOf(found)];
  expect(rowsFor(program, { seed: 2 })).not.toEqual(rows);
  expect(rowsFor(program)).toEqual(rows);
  expect([...rowsOf(found)]).toEqual(rows);
  expect(distinct(rows)).toBeGreaterThan(850);
});

test('tries all pairs of the commonest special values', () => {
  const rows = new Set(rowsFor(taking('half %a, half %b')).map(String));
  const specials = [0, 0x8000, 0x3c00, 0xbc00, 0x7c00, 0xfc00, 0x7e00, 0x7c01, 0x0001, 0x7bff];
  expect(specials.flatMap((a) => specials.map((b) => `${a},${b}`)).filter((pair) => !rows.has(pair))).toEqual([]);
});

test('tries the constants of callees and tables, with their neighbours, by value and by bits', () => {
  const program = programFrom(`
    @table = constant [2 x float] [float 1234.0, float 0.0]
    define void @f(half %a, i16 %b) { call void @g(half %a)\n ret void }
    define void @g(half %a) { %x = fadd half %a, 0xH5678\n %y = load float, ptr @table\n ret void }`);
  const rows = rowsFor(program);
  expect(rows.map(([a]) => a)).toEqual(expect.arrayContaining([0x5677n, 0x5678n, 0x5679n, 0xd678n, 0x64d2n]));
  expect(rows.map(([, b]) => b)).toEqual(expect.arrayContaining([0x5678n, 1233n, 1234n, 1235n]));
});

test('sweeps each 16-bit slot in turn with the others fixed', () => {
  const [, ...sweeps] = search([taking('half %a, double %b, i16 %c')], { sweeps: 2 }).batches;
  const variety = sweeps.map((batch) => {
    const rows = [...rowsOf({ batches: [batch] })];
    return [0, 1, 2].map((slot) => new Set(rows.map((row) => row[slot])).size).join();
  });
  expect(variety.sort()).toEqual(['1,1,65536', '65536,1,1']);
});

test('tries poison last, in whole parameters and single lanes, and only where it may be', () => {
  const program = taking('<2 x half> %a, half %b, half %c');
  const slots = slotsOf(program).map((slot) => ({ ...slot, mayBePoison: slot.owner < 2 }));
  const patterns = rowsFor(program, { slots, poison: true }).map((row) =>
    row.map((value) => (value === 'poison' ? 'p' : '-')).join(''),
  );
  expect(new Set(patterns.slice(0, 1024))).toEqual(new Set(['----']));
  expect(new Set(patterns.slice(1024))).toEqual(new Set(['pp--', 'p---', '-p--', '--p-', 'ppp-']));
});

test('tries poison with every value of a few other bits', () => {
  const rows = rowsFor(taking('i1 %a, i4 %b'), { exhaustiveBits: 16, poison: true });
  expect([rows.length, distinct(rows)]).toEqual([3 * 17, 3 * 17]);
});

test('keeps to the choices of a slot, and mostly to the first', () => {
  const program = taking('half %a', '%x = fadd half %a, 1.0');
  const query = { role: 'query', type: i64, owner: 'id', index: 0, choices: [7n, 1n << 40n, 0n] };
  const placement = { role: 'placement', type: i32, owner: 1, index: 0, choices: [0n, 3n] };
  const rows = rowsFor(program, { slots: [...slotsOf(program), query], poison: true });
  expect(new Set(rows.map((row) => row[1]))).toEqual(new Set(query.choices));
  expect(shareOf(rows, (row) => row[1] === 7n)).toBeCloseTo(0.6, 1);
  expect(rowsFor(program, { slots: [query, placement], exhaustiveBits: 3 })).toEqual(
    placement.choices.flatMap((place) => query.choices.map((id) => [id, place])),
  );
});

test('keeps indices small and buffers mostly tame', () => {
  const rows = rowsFor(taking('i64 %n, ptr %p', '%q = getelementptr half, ptr %p, i64 %n'));
  const isTame = ([, ...buffer]) => buffer.every((bits) => Math.abs(toNumber(half, bits)) < 256);
  expect(shareOf(rows, ([n]) => n <= 70n)).toBeGreaterThan(0.85);
  expect(shareOf(rows, ([n]) => n < 8n)).toBeGreaterThan(0.4);
  expect(new Set(rows.map(([n]) => n).filter((n) => n < bufferLength)).size).toBeGreaterThan(55);
  expect(shareOf(rows, isTame)).toBeGreaterThan(0.75);
  expect(shareOf(rows, isTame)).toBeLessThan(0.95);
});

test('gives inputs for a program that never ends or has types without a layout', () => {
  const endless = programFrom(`define void @f(half %a, half %b) {
    entry: br label %loop
    loop: call void @f(half %b, half %a)\n br label %loop }`);
  expect(rowsFor(endless).length).toBe(1024);
  expect(rowsFor(taking('ptr %p', '%x = load ppc_fp128, ptr %p')).length).toBe(1024);
});
