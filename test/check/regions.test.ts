import { readdirSync, readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { pick, randomFor } from '../../fuzz/random.ts';
import { programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { thorough } from '../../interp/refinement/effort.ts';
import { check } from '../../src/api/library.ts';
import { pairOf } from '../../src/check/pair-tests.ts';
import { judgeStages } from '../../src/check/pipeline.ts';
import { proveByParts } from '../../src/check/proof-by-parts.ts';
import { halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fixturePath } from '../support/environment.ts';
import { judged } from './support.ts';

const program = (text) => programOf(readModule(text), 'f');
function byParts(before, after, effort = thorough) {
  const [old, made] = [before, after].map(program);
  return proveByParts(pairOf(undefined, old, made, { before: old, after: made }), effort);
}

/** Too many input bits for a proof by trying them all. */
const wide = (body, result = 'half') =>
  `define ${result} @f(half %a, half %b, half %c, i16 %i, i16 %j, ptr %p, ptr %q) {\n${body.replaceAll('; ', '\n')}\n}`;

const loop = (body, before = '') =>
  wide(`entry: ${before}; br label %loop
    loop: %k = phi i16 [0, %entry], [%next, %loop]; %at = getelementptr half, ptr %p, i16 %k; %x = load half, ptr %at
    ${body}; store half %y, ptr %at
    %next = add i16 %k, 1; %more = icmp slt i16 %next, %i; br i1 %more, label %loop, label %exit
    exit: ret half %a`);

describe('a function is proved by parts', () => {
  test.each([
    [
      'in straight-line code',
      wide('%s = fadd half %a, %b; %t = fmul half %s, 2.0; %r = fdiv half %t, %c; ret half %r'),
      wide('%s = fadd half %b, %a; %t = fadd half %s, %s; %r = fdiv half %t, %c; ret half %r'),
    ],
    ['in a loop over a buffer', loop('%y = fdiv half %x, 4.0'), loop('%y = fmul half %x, 0.25')],
    [
      'where the old side ignores a large value',
      wide('%s = mul i16 %i, %j; %r = and i16 %s, 0; ret i16 %r', 'i16'),
      wide('ret i16 0', 'i16'),
    ],
    [
      'where a load that fed nothing is dropped',
      wide('%x = load half, ptr %p; %r = fmul half %a, 1.0; ret half %r'),
      wide('ret half %a'),
    ],
    [
      'lane by lane',
      'define <64 x half> @f(<64 x half> %a) { %r = fsub <64 x half> %a, splat (half 1.5) ret <64 x half> %r }',
      'define <64 x half> @f(<64 x half> %a) { %r = fadd <64 x half> %a, splat (half -1.5) ret <64 x half> %r }',
    ],
  ])('%s', (_, before, after) =>
    expect(judged(before, after)).toMatchObject({ verdict: 'proved', regions: expect.any(Number) }),
  );

  test('after 2,000 operations that overflow long before the end', () => {
    const chain = (scale) =>
      wide(
        `%t0 = fadd half %a, %b; ${Array.from({ length: 1000 }, (_, k) => `%s${k} = ${scale} ; %t${k + 1} = fmul half %s${k}, %c`.replaceAll('X', `%t${k}`)).join('; ')}; ret half %t1000`,
      );
    expect(byParts(chain('fmul half X, 2.0'), chain('fadd half X, X'))).toBe(1000);
  });
});

// Each would be proved if every part were judged by itself. The reason is from the LangRef.
describe('there is no proof by parts', () => {
  const xor = (first, second) =>
    `%u = bitcast half ${first} to i16; %v = bitcast half ${second} to i16; %r = xor i16 %u, %v; ret i16 %r`;
  test.each([
    [
      'if one freeze becomes two',
      wide('%x = freeze i16 %i; %m = mul i16 %x, %j; %r = sub i16 %m, %x; ret i16 %r', 'i16'),
      wide('%x = freeze i16 %i; %y = freeze i16 %i; %m = mul i16 %x, %j; %r = sub i16 %m, %y; ret i16 %r', 'i16'),
    ],
    [
      'if a NaN whose bits are read is computed twice',
      wide(`%x = fadd half %a, %b; ${xor('%x', '%x')}`, 'i16'),
      wide(`%x = fadd half %a, %b; %y = fadd half %a, %b; ${xor('%x', '%y')}`, 'i16'),
    ],
    [
      'if a NaN that was moved is now computed',
      wide(`%x = fneg half %a; ${xor('%x', '%b')}`, 'i16'),
      wide(`%x = fsub half -0.0, %a; ${xor('%x', '%b')}`, 'i16'),
    ],
    [
      'if two regions each choose the sign of one zero',
      wide(
        '%z = fmul nsz half %a, 1.0; %x = fneg half %z; %y = call half @llvm.fabs.f16(half %z); store half %x, ptr %p; store half %z, ptr %q; ret half %y',
      ),
      wide(
        '%x = fneg half %a; %w = fmul nsz half %a, 1.0; %y = call half @llvm.fabs.f16(half %a); store half %x, ptr %p; store half %w, ptr %q; ret half %y',
      ),
    ],
    [
      'if a freeze sinks into a loop',
      loop('%y = fadd half %x, %z', '%z = freeze half %b'),
      loop('%z = freeze half %b; %y = fadd half %x, %z'),
    ],
    [
      'if a load moves across a store',
      wide('%x = load half, ptr %p; store half %a, ptr %q; ret half %x'),
      wide('store half %a, ptr %q; %x = load half, ptr %p; ret half %x'),
    ],
    ['if a load that feeds nothing is added', wide('ret half %a'), wide('%x = load half, ptr %p; ret half %a')],
    ['if a division that feeds nothing is added', wide('ret half %a'), wide('%x = udiv i16 %i, %j; ret half %a')],
    [
      'if a signed division by -1 that feeds nothing is added',
      wide('ret half %a'),
      wide('%x = sdiv i16 %i, -1; ret half %a'),
    ],
    [
      'if a noundef call that feeds nothing is added',
      wide('ret half %a'),
      wide('%x = call noundef half @llvm.fabs.f16(half %b); ret half %a'),
    ],
    [
      'if undef reaches an input',
      wide('%x = or i16 %i, undef; %r = mul i16 %x, 2; ret i16 %r', 'i16'),
      wide('%x = or i16 %i, undef; %r = add i16 %x, %x; ret i16 %r', 'i16'),
    ],
    [
      'if a fresh stack slot does',
      wide('%s = alloca i16; %x = load i16, ptr %s; %r = mul i16 %x, 2; ret i16 %r', 'i16'),
      wide('%s = alloca i16; %x = load i16, ptr %s; %r = add i16 %x, %x; ret i16 %r', 'i16'),
    ],
    [
      'if poison spreads from the other arm of a select',
      wide('%x = fcmp olt half %a, %b; %y = fcmp olt half %b, %c; %r = select i1 %x, i1 %y, i1 false; ret i1 %r', 'i1'),
      wide('%x = fcmp olt half %a, %b; %y = fcmp olt half %b, %c; %r = and i1 %x, %y; ret i1 %r', 'i1'),
    ],
    [
      'if an index becomes poison',
      wide('%e = getelementptr half, ptr %p, i16 %i; store half %a, ptr %e; ret half %a'),
      wide('%e = getelementptr half, ptr %p, i16 poison; store half %a, ptr %e; ret half %a'),
    ],
    [
      'if only the new program reads the bits of two copies of a NaN',
      wide('%x = fadd half %a, %b; ret half %x'),
      wide(
        '%x = fadd half %a, %b; %y = fadd half %a, %b; %u = bitcast half %x to i16; %v = bitcast half %y to i16; %e = icmp eq i16 %u, %v; %r = select i1 %e, half %x, half 1.0; ret half %r',
      ),
    ],
    [
      'if one frozen value becomes what each round loads',
      ...['%z', '%w'].map((stored) =>
        loop(
          `%w = load half, ptr %q, !noundef !{}; store half %w, ptr %at; %y = bitcast half ${stored} to half`,
          '%z = freeze half poison',
        ),
      ),
    ],
    [
      'if a fence between two callees that may be fused goes',
      ...['%f', '%m'].map(
        (given) =>
          `${wide(`%m = call half @mul(half %a, half %b); %f = call half @llvm.arithmetic.fence.f16(half %m); %r = call half @add(half ${given}, half %c); ret half %r`)} ${['mul', 'add'].map((op) => `define internal half @${op}(half %x, half %y) { %r = f${op} contract half %x, %y ret half %r }`).join(' ')}`,
      ),
    ],
    [
      'if a byte that initializes leaves undef reaches an input',
      ...['mul i16 %x, 2', 'add i16 %x, %x'].map((step) =>
        wide(`%x = load i16, ptr %q; %r = ${step}; ret i16 %r`, 'i16').replace(
          'ptr %q)',
          'ptr initializes((0, 2)) %q)',
        ),
      ),
    ],
    ['if a flag is added', wide('%r = fadd half %a, %b; ret half %r'), wide('%r = fadd nnan half %a, %b; ret half %r')],
    [
      'if a fence between two contractible operations goes',
      wide(
        '%m = fmul contract half %a, %b; %f = call half @llvm.arithmetic.fence.f16(half %m); %r = fadd contract half %f, %c; ret half %r',
      ),
      wide('%m = fmul contract half %a, %b; %r = fadd contract half %m, %c; ret half %r'),
    ],
    [
      'if a store gains alignment',
      wide('store half %a, ptr %p, align 2; ret half %a'),
      wide('store half %a, ptr %p, align 4; ret half %a'),
    ],
    [
      'if a step gains inbounds',
      wide('%e = getelementptr half, ptr %p, i64 2; ret ptr %e', 'ptr'),
      wide('%e = getelementptr inbounds i8, ptr %p, i64 4; ret ptr %e', 'ptr'),
    ],
    [
      'if one value in 65,536 is wrong',
      wide('%s = add i16 %i, %j; ret i16 %s', 'i16'),
      wide('%s = add i16 %i, %j; %e = icmp eq i16 %s, 12345; %r = select i1 %e, i16 0, i16 %s; ret i16 %r', 'i16'),
    ],
  ])('%s', (_, before, after) => expect(byParts(before, after)).toBeUndefined());

  test('with an unknown callee', () => {
    const calling = (step) => `${wide(`%x = ${step}; %r = call half @g(half %x); ret half %r`)}\ndeclare half @g(half)`;
    expect(judged(calling('fdiv half %a, 2.0'), calling('fmul half %a, 0.5')).verdict).toBe('passed');
  });
});

// X and Y are earlier values. Each row is an operation and its forms, of which some are right and some are not.
const forms = [
  ['fmul half X, 2.0', 'fadd half X, X', 'fmul nnan half X, 2.0', 'fmul nsz half X, 2.0'],
  [
    'fmul half X, 1.0',
    'bitcast half X to half',
    'fadd half X, -0.0',
    'fadd half X, 0.0',
    'call half @llvm.canonicalize.f16(half X)',
  ],
  ['fneg half X', 'fsub half -0.0, X', 'fmul half X, -1.0', 'fneg nsz half X'],
  ['fadd nsz half X, 0.0', 'bitcast half X to half', 'fadd half X, 0.0'],
  ['freeze half X', 'bitcast half X to half'],
  ['fdiv half X, 4.0', 'fmul half X, 0.25', 'fmul ninf half X, 0.25'],
  ['fdiv half X, 3.0', 'fmul half X, 0xH3555'],
  ['fsub half X, Y', 'fsub nnan half X, Y', 'fsub half Y, X'],
  ['fmul half X, Y', 'fmul half Y, X'],
  ['call half @llvm.copysign.f16(half 1.0, half X)'],
  ['call half @llvm.minnum.f16(half X, half 0.0)', 'call half @llvm.minimum.f16(half X, half 0.0)'],
  ['call half @llvm.fabs.f16(half X)', 'call nsz half @llvm.fabs.f16(half X)', 'bitcast half X to half'],
];

function randomPair(random) {
  const [old, made] = [[], []];
  const [oldNames, newNames] = [['%a'], [['%a']]];
  for (let step = random.nextInt(2, 5); step > 0; step--) {
    const row = pick(random, forms);
    const [x, y] = [Math.max(0, oldNames.length - random.nextInt(1, 2)), random.nextInt(0, oldNames.length - 1)];
    const form = pick(random, row);
    old.push(`%t${step} = ${form.replaceAll('X', oldNames[x]).replaceAll('Y', oldNames[y])}`);
    // A second copy makes its choices anew.
    const copies = random.nextInt(0, 3) === 0 ? [`%t${step}`, `%u${step}`] : [`%t${step}`];
    for (const name of copies) {
      const rewritten = random.nextInt(0, 2) === 0 ? pick(random, row) : form;
      made.push(`${name} = ${rewritten.replace(/[XY]/g, (which) => pick(random, newNames[which === 'X' ? x : y]))}`);
    }
    oldNames.push(`%t${step}`);
    newNames.push(copies);
  }
  const other = oldNames.length - random.nextInt(1, 2);
  const readsBits = random.nextInt(0, 1) === 0;
  const finish = (lines, x, y) =>
    readsBits
      ? `define i16 @f(half %a) { ${lines.join('\n')}\n%x = bitcast half ${x} to i16\n%y = bitcast half ${y} to i16\n%r = xor i16 %x, %y\nret i16 %r }`
      : `define half @f(half %a) { ${lines.join('\n')}\n%r = fdiv half ${x}, ${y}\nret half %r }`;
  return [finish(old, oldNames.at(-1), oldNames[other]), finish(made, newNames.at(-1)[0], newNames[other].at(-1))];
}

test('what is proved by parts has no wrong input', () => {
  const seen = { proved: 0, wrong: 0 };
  // The enumeration begins with the special values, on which the choices are.
  const effort = process.env.PAIRS ? thorough : { ...thorough, chosenInputs: 1 };
  for (let seed = 0; seed < Number(process.env.PAIRS ?? 120); seed++) {
    const [before, after] = randomPair(randomFor(15, seed));
    const isProved = byParts(before, after, effort) !== undefined;
    if (!isProved && seen.wrong >= 15) continue;
    const { verdict } = judgeStages(program(before), [{ program: program(after) }], undefined, { effort });
    if (isProved) expect(verdict, `${before}\n${after}`).not.toBe('mismatch');
    seen.proved += Number(isProved);
    seen.wrong += Number(verdict === 'mismatch');
  }
  expect(Math.min(seen.proved, seen.wrong)).toBeGreaterThanOrEqual(15);
});

const file = scratchFiles();

test('the proof of a large region is kept for the next run, and used only under --exhaustive', async () => {
  const [before, after] = ['%n = sub i10 0, %y\n%r = add i10 %x, %n', '%r = sub i10 %x, %y'].map((body, side) =>
    file(
      `${side}.ll`,
      `define i10 @f(i10 %a, i10 %b, i10 %c, i10 %d) {\n%x = udiv i10 %a, %b\n%y = udiv i10 %c, %d\n${body}\nret i10 %r }`,
    ),
  );
  const env = { XDG_CACHE_HOME: file('cache') };
  const verdict = async (...words) =>
    (await halfcheckJson(['compare', before, after, ...words], { env })).results[0].verdict;
  // An entry is replaced whenever its region is proved.
  const entries = () =>
    readdirSync(file('cache/halfcheck')).map((name) => statSync(file(`cache/halfcheck/${name}`)).ino);
  expect(await verdict('--exhaustive')).toBe('proved');
  const first = entries();
  expect(first).toHaveLength(1);
  expect([await verdict('--exhaustive'), await verdict()]).toEqual(['proved', 'passed']);
  expect(entries()).toEqual(first);
});

describe('a buried fault is found', () => {
  test('in an fma whose operands are computed', () => {
    const text = readFileSync(fixturePath('buried/fma-with-computed-operands.ll'), 'utf8');
    expect(judged(text, undefined)).toMatchObject({ verdict: 'mismatch', class: 'double-rounding' });
  });

  test('in an fma deep in a chain on three inputs', async () => {
    const steps = Array.from({ length: 30 }, (_, k) =>
      k === 17
        ? '%t18 = call half @llvm.fma.f16(half %t17, half %t6, half %t13)'
        : `%t${k + 1} = ${['fadd', 'fmul', 'fsub', 'fdiv'][k % 4]} half %t${k}, %${'abc'[k % 3]}`,
    );
    const text = `define half @f(half %a, half %b, half %c) {\n%t0 = fneg half %c\n${steps.join('\n')}\nret half %t30\n}`;
    const { results } = await check(text, { mode: 'promoted' });
    expect(results[0]).toMatchObject({ verdict: 'mismatch', class: 'double-rounding' });
  });

  test('in a loop, for values that no ordinary input has', () => {
    const scaled = '%e = getelementptr bfloat, ptr %q, i16 %k; %s = load bfloat, ptr %e; %w = fpext bfloat %s to float';
    const before = loop(
      `${scaled}; %v = fpext half %x to float; %m = fmul float %v, %w; %y = fptrunc float %m to half`,
    );
    const after = loop(`${scaled}; %h = fptrunc float %w to half; %y = fmul half %x, %h`);
    expect(judged(before, after).verdict).toBe('mismatch');
  });
});
