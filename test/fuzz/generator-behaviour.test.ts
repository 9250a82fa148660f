import { beforeAll, expect, test } from 'vitest';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { pick, randomFor } from '../../fuzz/random.ts';
import { fromNumber } from '../../interp/float/arithmetic.ts';
import { behaviourRunner } from '../../interp/reference/behaviour.ts';
import { inputShape } from '../../interp/signature/shape.ts';

const inputsEach = 24;
const maxSteps = 100_000;

function ordinaryValue(random, { type, choices }) {
  if (choices) return choices[0];
  if (type.kind === 'int') return BigInt.asUintN(type.widthBits, BigInt(random.nextInt(-20, 100)));
  return fromNumber(type.format, random.nextInt(-1000, 1000) * pick(random, [2 ** -12, 2 ** -7, 0.125, 1]));
}

function behavioursOf(index) {
  const random = randomFor(3, index);
  const program = generateProgram(random, `f${index}`);
  const shape = inputShape(program);
  const run = behaviourRunner(program, shape, maxSteps);
  return Array.from({ length: inputsEach }, () => run(shape.slots.map((slot) => ordinaryValue(random, slot))));
}

let sample = [];
beforeAll(() => {
  sample = Array.from({ length: 3000 }, (_, index) => behavioursOf(index));
});

const percentWhere = (holds) => (100 * sample.filter(holds).length) / sample.length;
const isAllPoison = ({ lanes = [] }) => lanes.length > 0 && lanes.every((lane) => lane === 'poison');

test('every generated program ends', () => {
  expect(sample.flat().filter(({ kind }) => kind === 'gave-up')).toEqual([]);
});

test('few generated programs have UB on most ordinary inputs', () => {
  expect(percentWhere((runs) => runs.filter(({ kind }) => kind === 'ub').length > inputsEach / 2)).toBeLessThan(0.5);
});

test('few generated programs return only poison', () => {
  expect(percentWhere((runs) => runs.every(isAllPoison))).toBeLessThan(3);
});

// The rest are constant on purpose, return nothing, or turn on special values such as NaN.
test('most generated programs give results that vary over ordinary inputs', () => {
  expect(percentWhere((runs) => new Set(runs.map(({ lanes }) => String(lanes))).size > 1)).toBeGreaterThan(70);
});
