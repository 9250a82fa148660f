import { expect, test } from 'vitest';
import { generateProgram } from '../../../fuzz/generator/program.ts';
import { everyCombination } from '../../../fuzz/inputs/enumerate.ts';
import { packSections } from '../../../fuzz/inputs/sections.ts';
import { randomFor } from '../../../fuzz/random.ts';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { withFunctions } from '../../../interp/ir/module.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { intType } from '../../../interp/ir/types.ts';
import { exhaustive } from '../../../interp/refinement/effort.ts';
import { FusedLoop } from '../../../interp/refinement/fused-loop.ts';
import { screen } from '../../../interp/refinement/screen.ts';
import { screening } from '../../../interp/refinement/screening.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { comparePrograms, pairFunctions } from '../../../src/check/compare.ts';
import { mutated } from '../batch/near-misses.ts';

/** The program with an idle parameter that brings its inputs to 17 bits, the fewest that the fused loop takes. */
function padded({ module, fn }) {
  const bits = inputShape({ module, fn }).slots.reduce((total, { type }) => total + type.widthBits, 0);
  if (bits === 0 || bits > 17) return undefined;
  const idle = bits < 17 ? [{ name: 'idle', type: intType(17 - bits), attributes: [] }] : [];
  const longer = { ...fn, parameters: [...idle, ...fn.parameters] };
  return { fn: longer, module: withFunctions(module, [longer]) };
}

const numberOf = ({ columns, slots }, row) =>
  columns.reduce((number, column, slot) => (number << slots[slot].type.widthBits) | column[row], 0);

test('the fused loop clears no input that the column kernels would send to the reference', () => {
  const counts = { pairs: 0, cleared: 0, doubted: 0 };
  for (let index = 0; index < 500; index++) {
    const random = randomFor(17, index);
    const original = padded(generateProgram(random, 'f'));
    const programs = [original, original && mutated(random, original)];
    if (index % 2) programs.reverse();
    const shape = original && inputShape(original);
    const pair = programs.map((program) => program && compileBatch(program, shape));
    const fusedLoop = pair.every(Boolean) && FusedLoop.of([pair], shape.slots);
    if (!fusedLoop) continue;
    const isLeft = new Uint8Array(2 ** 17);
    for (const batch of fusedLoop.batches())
      for (let row = 0; row < batch.count; row++) isLeft[numberOf(batch, row)] = 1;
    const [all] = packSections(shape.slots, [everyCombination(shape.slots, [...shape.slots.keys()])], 2 ** 17);
    const codes = screen(pair[0].run(all), pair[1].run(all));
    const missed = codes.findIndex((code, row) => code > screening.vacuous && !isLeft[numberOf(all, row)]);
    expect(missed, programs.map(({ module }) => printModule(module)).join('\n')).toBe(-1);
    expect(fusedLoop.cleared + isLeft.reduce((sum, bit) => sum + bit, 0)).toBe(2 ** 17);
    counts.pairs++;
    counts.cleared += fusedLoop.cleared;
    counts.doubted += 2 ** 17 - fusedLoop.cleared;
  }
  expect(counts.pairs).toBeGreaterThan(80);
  expect(counts.cleared).toBeGreaterThan(2 * counts.doubted);
  expect(counts.doubted).toBeGreaterThan(2 ** 17);
});

function compared(source, target) {
  const define = (name, body) =>
    `define half @${name}(half %a, i8 %n) {\n%b = sitofp i8 %n to half\n${body}\nret half %r\n}\n`;
  const [pair] = pairFunctions(parseModule(define('src', source) + define('tgt', target)), undefined);
  return comparePrograms(pair, { effort: exhaustive });
}

test('an exhaustive check counts every input, and proves', () => {
  const { verdict, inputs } = compared('%r = fadd half %a, %b', '%n = fneg half %b\n%r = fsub half %a, %n');
  expect(verdict).toBe('proved');
  expect(inputs).toBeGreaterThanOrEqual(2 ** 24);
  expect(inputs).toBeLessThan(2 ** 24 + 1000);
});

test('an exhaustive check finds a difference on one input that no constant gives away', () => {
  // 0x9b33 * 12345 is 7771 modulo 2^16, and 77 * 37 is 33 modulo 2^8.
  const { verdict, findings } = compared(
    '%r = fadd half %a, %b',
    `%sum = fadd half %a, %b
    %bits = bitcast half %a to i16
    %x = mul i16 %bits, 12345
    %y = mul i8 %n, 37
    %cx = icmp eq i16 %x, 7771
    %cy = icmp eq i8 %y, 33
    %c = and i1 %cx, %cy
    %r = select i1 %c, half 0xH3C00, half %sum`,
  );
  expect({ verdict, input: findings[0].input }).toEqual({ verdict: 'mismatch', input: [0x9b33n, 77n] });
});

test('an exhaustive check of a program that gives only poison is no proof', () => {
  expect(compared('%r = fadd nnan half %a, 0xH7E00', '%r = fadd half %a, %b').verdict).toBe('undecided');
});

test.for([20, 400])('an exhaustive check takes a chain of %i operations', (length) => {
  const define = (name, first) => {
    const chain = Array.from(
      { length },
      (_, at) => `%v${at + 1} = call half @llvm.fma.f16(half %v${at}, half %a, half %b)`,
    );
    return `define half @${name}(half %a, i1 %n) {\n%b = uitofp i1 %n to half\n%v0 = ${first}\n${chain.join('\n')}\nret half %v${length}\n}\n`;
  };
  const text = `${define('src', 'fadd half %a, %b')}${define('tgt', 'fadd half %b, %a')}declare half @llvm.fma.f16(half, half, half)`;
  const [pair] = pairFunctions(parseModule(text), undefined);
  expect(comparePrograms(pair, { effort: exhaustive }).verdict).toBe('proved');
});
