import { expect, test } from 'vitest';
import { FastRandom } from '../../../fuzz/inputs/fast-random.ts';
import { bfloat, double, float, half, isSubnormal } from '../../../interp/float/format.ts';
import { programOf } from '../../../interp/ir/module.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { behaviourRunner } from '../../../interp/reference/behaviour.ts';
import { numberOfMode } from '../../../interp/semantics/rounding-mode.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { scratchFiles } from '../../support/cli.ts';
import { expectAsMpfr, exponentFor, modes, operand, pattern } from './mpfr-cases.ts';

// Constrained intrinsics, as the reference runs them. DIRECTED_CASES=1000000 compares that many with MPFR itself.
const count = Number(process.env.DIRECTED_CASES ?? 0);
const quick = 20_000;
const file = scratchFiles();
const narrow = [half, bfloat, float, double];
const integer = { name: 'i128' };
const runners = new Map();

function run(op, result, types, operands, mode) {
  const parameters = types.map((type, at) => `${type} %a${at}`).join();
  const text = `define ${result} @f(${parameters}) strictfp {
    %r = call ${result} @llvm.experimental.constrained.${op}(${parameters}, metadata !"round.dynamic", metadata !"fpexcept.strict")
    ret ${result} %r }`;
  if (!runners.has(text)) {
    const program = programOf(parseModule(text), 'f');
    runners.set(text, behaviourRunner(program, inputShape(program)));
  }
  return runners.get(text)([...operands, numberOfMode(modes[mode])]).lanes[0];
}

const arithmetic = { fadd: 2, fsub: 2, fmul: 2, fdiv: 2, frem: 2, fma: 3, sqrt: 1 };
const kinds = [
  ...Object.keys(arithmetic),
  'ldexp',
  'fptrunc',
  'fptrunc',
  'sitofp',
  'uitofp',
  'rint',
  'nearbyint',
  'lrint',
  'llrint',
];

function drawCase(rng) {
  const any = (list) => list[rng.below(list.length)];
  const [op, mode, format] = [any(kinds), rng.below(modes.length), any(narrow)];
  const { name, precision } = format;
  const made = (word, from, to, [a, b = 0n, c = 0n], result) => ({
    words: [word, from.name, to.name, mode, a, b, c],
    to,
    result,
  });
  const first = exponentFor(rng, format);
  const gap = rng.chance(50) ? rng.between(-2, 2) : rng.between(-precision - 2, precision + 2);
  if (op in arithmetic) {
    const exponents = [first, /mul|div|fma/.test(op) ? gap : first + gap, first + gap].slice(0, arithmetic[op]);
    const operands = exponents.map((exponent) => operand(rng, format, exponent));
    const word = { frem: 'fmod', fma: 'fma' }[op] ?? op.replace(/^f/, '');
    return made(
      word,
      format,
      format,
      operands,
      run(
        op,
        name,
        operands.map(() => name),
        operands,
        mode,
      ),
    );
  }
  if (op === 'ldexp') {
    const [a, power] = [operand(rng, format, first), BigInt(gap)];
    return made(op, format, format, [a, power], run(op, name, [name, 'i32'], [a, BigInt.asUintN(32, power)], mode));
  }
  if (op === 'fptrunc') {
    const to = any(narrow.slice(0, 3));
    const from = to === float ? double : any([float, double]);
    const a = operand(rng, from, exponentFor(rng, to));
    return made('set', from, to, [a], run(op, to.name, [from.name], [a], mode));
  }
  if (op.endsWith('tofp')) {
    const width = any([16, 32, 64, 128]);
    const bits = BigInt.asUintN(width, pattern(rng, rng.between(1, width)) * BigInt(rng.sign()));
    const value = op === 'sitofp' ? BigInt.asIntN(width, bits) : bits;
    return made('set', integer, format, [value], run(op, name, [`i${width}`], [bits], mode));
  }
  const a = operand(rng, format, rng.chance(90) ? rng.between(-3, precision + 1) : -format.maxExponent);
  if (!op.startsWith('l')) return made('integral', format, format, [a], run(op, name, [name], [a], mode));
  // What is not finite gives any integer.
  if ((a & format.infinity) === format.infinity) return drawCase(rng);
  const whole = BigInt.asIntN(64, run(op, 'i64', [name], [a], mode));
  return made('integral', format, integer, [a], BigInt.asUintN(128, whole).toString(16));
}

test('each operation that heeds the rounding mode agrees with MPFR', { timeout: 600_000 }, () => {
  const rng = new FastRandom(19);
  const cases = Array.from({ length: Math.max(quick, count) }, () => drawCase(rng));
  expectAsMpfr(cases, 'directed', quick, count > 0 && file('directed', ''));

  const subnormals = cases.filter(({ to, result }) => to !== integer && isSubnormal(to, result));
  expect(subnormals.length / cases.length).toBeGreaterThan(0.03);
  // Only on a tie do the two ways of rounding to nearest differ.
  const sums = cases
    .slice(0, quick)
    .filter(({ words: [word, , , mode] }) => word === 'add' && modes[mode] === 'tonearestaway');
  const ties = sums.filter(
    ({ words: [, name, , , a, b], result }) => run('fadd', name, [name, name], [a, b], 0) !== result,
  );
  expect(ties.length).toBeGreaterThan(3);
});
