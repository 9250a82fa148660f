import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseModule } from '../../interp/ir/parse/parser.ts';
import { comparePrograms, pairFunctions } from '../../src/check/compare.ts';
import { judgeOptionsOf } from '../../src/check/options.ts';
import { needTarget } from '../backends/cpu-support.ts';
import { halfcheckJson, scratchFiles } from '../support/cli.ts';

const file = scratchFiles();

/** A sum of products of these factors, grouped as `splits` says. */
function sumOfProducts(type, terms, splits, flags) {
  const lines = [];
  let used = 0;
  const fold = (op, values) => {
    if (values.length === 1) return values[0];
    const at = 1 + (splits[used++ % splits.length] % (values.length - 1));
    const operands = [values.slice(0, at), values.slice(at)].map((part) => fold(op, part));
    lines.push(`%t${lines.length} = ${op} ${flags} ${type} ${operands.join(', ')}`);
    return `%t${lines.length - 1}`;
  };
  const total = fold(
    'fadd',
    terms.map((factors) => fold('fmul', factors)),
  );
  return parseModule(
    `define ${type} @f(${type} %a, ${type} %b, ${type} %c) {\n${lines.join('\n')}\nret ${type} ${total}\n}`,
  );
}

test('no order of a sum of products is outside the bounds of another', () => {
  const factor = fc.constantFrom('%a', '%b', '%c', '3.0', '-2048.0', '0.0009765625');
  const terms = fc.array(fc.array(factor, { minLength: 1, maxLength: 4 }), { minLength: 2, maxLength: 5 });
  const splits = fc.array(fc.nat(5), { minLength: 8, maxLength: 8 });
  const options = judgeOptionsOf({ effort: 'quick' });
  const verdicts = fc
    .sample(fc.tuple(fc.constantFrom('half', 'bfloat', 'float', 'double'), terms, splits, splits), {
      seed: 14,
      numRuns: 60,
    })
    .map(([type, given, first, second]) => {
      const reversed = given.map((factors) => factors.toReversed()).toReversed();
      // Without flags the new program has no bounds of its own, as machine code has none.
      const [pair] = pairFunctions(
        sumOfProducts(type, given, first, 'reassoc nsz'),
        sumOfProducts(type, reversed, second, ''),
      );
      return comparePrograms(pair, options).verdict;
    });
  expect(verdicts).not.toContain('mismatch');
  expect(verdicts.filter((verdict) => verdict === 'passed' || verdict === 'proved').length).toBeGreaterThan(45);
});

// e is 2.71828..., which is 0.24 ulps below the half 0x4170.
const constantFor = (flags, bits) =>
  file(
    `${flags}${bits}.ll`,
    `define half @src() {\n%r = call ${flags} half @llvm.exp.f16(half 1.0)\nret half %r\n}\ndefine half @tgt() {\nret half 0xH${bits}\n}\n`,
  );

test.for([
  ['', '4173', [], { verdict: 'passed', ulps: 3 }],
  ['', '4173', ['--max-ulp', '2.5'], { verdict: 'mismatch', class: 'accuracy', ulps: 3 }],
  ['', '4179', [], { verdict: 'mismatch', class: 'accuracy', ulps: 9 }],
  ['', '4179', ['--max-ulp', '10'], { verdict: 'passed', ulps: 9 }],
  ['', '4171', ['--max-ulp', '0'], { verdict: 'mismatch' }],
  ['afn', '4179', [], { verdict: 'passed', ulps: 9 }],
  ['afn', '4179', ['--max-ulp', '4'], { verdict: 'mismatch', class: 'accuracy' }],
])('exp %s against %s with %j', async ([flags, bits, words, expected]) => {
  expect((await halfcheckJson(['compare', constantFor(flags, bits), ...words])).results).toMatchObject([expected]);
});

test('a finding keeps its --max-ulp, and says that the bound is our own', async () => {
  const scaled = String.raw`sed -E 's/^  (%\w+) = (call half @llvm.exp.f16.*)/%e = \2\n\1 = fmul half %e, 0xH3C02/'`;
  const own = file(
    'exp.ll',
    'define half @f(half %a) {\n  %r = call half @llvm.exp.f16(half %a)\n  %s = fadd half %r, -0.0\n  ret half %s\n}\n',
  );
  const { groups } = await halfcheckJson([
    'gate',
    own,
    '--skip-corpus',
    '--programs',
    '0',
    '--cmd',
    scaled,
    '--max-ulp',
    '1',
  ]);
  expect(groups).toMatchObject([{ class: 'accuracy', replay: expect.stringContaining('--max-ulp 1') }]);
  expect(groups[0].lines.at(-1)).toContain("halfcheck's own");
});

test('machine code that regroups and calls the maths library passes', async (context) => {
  needTarget(context, 22, 'x86_64');
  const text = `define float @f(float %a, float %b, float %c) {
    %s = fadd fast float %a, 3.0\n%t = fadd fast float %s, %b\n%u = fadd fast float %t, 0x3FB99999A0000000
    %q = call fast float @llvm.sqrt.f32(float %c)\n%d = fdiv fast float %u, %q\n%r = call float @llvm.tanh.f32(float %d)\nret float %r\n}`;
  const { results } = await halfcheckJson(['check', file('fast.ll', text), '--llc', 'llc-22', '--target', 'x86_64']);
  expect(results).toMatchObject([{ verdict: 'passed', ulps: expect.any(Number) }]);
});
