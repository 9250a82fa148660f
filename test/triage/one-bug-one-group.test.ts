import { expect, test } from 'vitest';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { demandedLanes } from '../../interp/refinement/demanded-lanes.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import { linker } from '../../src/builtins/linker.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { causeOf } from '../../src/triage/cause.ts';
import { type Failure, failuresOf } from '../../src/triage/failure.ts';
import { identityOf } from '../../src/triage/identity.ts';
import { type Reduction, reduceFailure } from '../../src/triage/reduction.ts';
import { needTools } from '../support/environment.ts';

const spec = { kind: 'opt', tool: 'opt-16', passes: 'instcombine', flags: [], timeoutMs: 120_000 } as const;
const link = linker([]);
const declarations = `declare half @llvm.fabs.f16(half)
declare float @llvm.fabs.f32(float)
declare half @llvm.canonicalize.f16(half)
declare half @llvm.sqrt.f16(half)`;

const define = (head: string, ...body: string[]): string => `define ${head} {\n${body.join('\n')}\n}\n`;

async function failing(text: string): Promise<Reduction> {
  const [subject, module] = [await openSubject(spec), readModule(text + declarations)];
  const [failure] = await failuresOf(subject, { module, fn: judgedFunctions(module)[0] }, { effort: reducing, link });
  return { spec, subject, failure };
}

/** As a campaign gives it. */
async function idOf(text: string): Promise<string> {
  const { subject, failure } = await reduceFailure(await failing(text), { link, keep: 'root' });
  return (await identityOf(subject, failure)).id;
}

const negatedMagnitude = [
  '%c = fcmp uge half %a, 0.0',
  '%n = fmul ninf half %a, -1.0',
  '%r = select i1 %c, half %n, half %a',
  'ret half %r',
];
const magnitudeOfWide = ['%w = fpext half %a to float', '%m = call float @llvm.fabs.f32(float %w)'];
const magnitudeOf = (head: string, ...body: string[]): string =>
  define(head, ...body, '%r = call half @llvm.fabs.f16(half %v)', 'ret half %r');
const selectedZero = magnitudeOf('half @f(i1 %c)', '%v = select nsz i1 %c, half 3.0, half 0.0');
const plusZero = (op: string): string =>
  define(
    'half @f(half %a)',
    '%m = call half @llvm.fabs.f16(half %a)',
    `%v = call nsz half @llvm.${op}.f16(half %m)`,
    '%r = fadd half %v, 0.0',
    'ret half %r',
  );

const pairs: Readonly<Record<string, readonly [string, string]>> = {
  'beside a shuffle that loses lanes that nothing reads': [
    define(
      'half @f(half %a)',
      '%w = fpext half %a to float',
      '%s = fadd ninf float %w, 2048.0',
      '%r = fptrunc float %s to half',
      'ret half %r',
    ),
    define(
      '<2 x half> @f(<2 x i32> %i, <2 x float> %x, <2 x float> %y, <2 x half> %a)',
      '%p = shufflevector <2 x float> %x, <2 x float> %y, <2 x i32> <i32 0, i32 3>',
      '%b = bitcast <2 x float> %p to <2 x i32>',
      '%q = shufflevector <2 x i32> %b, <2 x i32> %i, <2 x i32> <i32 2, i32 1>',
      '%h = sitofp <2 x i32> %q to <2 x half>',
      '%w = fpext <2 x half> %a to <2 x float>',
      '%s = fadd ninf <2 x float> %w, <float 2048.0, float 2048.0>',
      '%n = fptrunc <2 x float> %s to <2 x half>',
      '%r = fadd <2 x half> %h, %n',
      'ret <2 x half> %r',
    ),
  ],
  'behind conversions that are rightly joined': [
    define('half @f(float %a)', '%n = fneg ninf float %a', '%r = fptrunc float %n to half', 'ret half %r'),
    define(
      'half @f(float %a)',
      '%n = fneg ninf float %a',
      '%w = fpext float %n to double',
      '%r = fptrunc double %w to half',
      'ret half %r',
    ),
  ],
  "with a NaN's sign seen as an integer": [
    define('float @f(half %a)', ...magnitudeOfWide, 'ret float %m'),
    define(
      'i32 @f(half %a)',
      ...magnitudeOfWide,
      '%b = bitcast float %m to i32',
      '%r = sub i32 %b, -2147483648',
      'ret i32 %r',
    ),
  ],
  'in a callee': [
    define('half @f(half %a)', ...negatedMagnitude),
    define('half @f(half %a)', '%r = call half @g(half %a)', 'ret half %r') +
      define('internal half @g(half %a)', ...negatedMagnitude),
  ],
  'whichever operation has the nsz that is overlooked': [
    selectedZero,
    magnitudeOf('half @f(half %a)', '%m = call half @llvm.fabs.f16(half %a)', '%v = fmul nsz half %m, 3.0'),
  ],
  'whichever operation has the nsz when adding a zero is dropped': [plusZero('sqrt'), plusZero('canonicalize')],
  'whichever comparisons lead to its invalid types': [
    define(
      'i1 @f(bfloat %a)',
      '%h = bitcast bfloat %a to half',
      '%l = fcmp ule half %h, 0.0',
      '%g = fcmp ole half 0.0, %h',
      '%r = select i1 %l, i1 %g, i1 false',
      'ret i1 %r',
    ),
    define(
      'i1 @f(bfloat %a)',
      '%i = bitcast bfloat %a to i16',
      '%h = bitcast i16 %i to half',
      '%m = call half @llvm.fabs.f16(half %h)',
      '%r = fcmp ugt half %m, 0.0',
      'ret i1 %r',
    ),
  ],
};

for (const [name, [plain, other]] of Object.entries(pairs))
  test(`a fold is one group ${name}`, async (context) => {
    needTools(context, 'opt-16');
    expect(await idOf(other)).toBe(await idOf(plain));
  });

test('a zero whose sign is wrong in a plain run is not grouped with an overlooked nsz', async (context) => {
  needTools(context, 'opt-16');
  const root = magnitudeOf('half @f(half %a)', '%v = call nnan nsz half @llvm.sqrt.f16(half %a)');
  expect(await idOf(root)).not.toBe(await idOf(selectedZero));
});

test('a wrong number is subnormal if it needs a denormal mode, and only then', async (context) => {
  needTools(context, 'opt-16');
  const classOf = (failure: Failure): unknown => failure.verdict === 'mismatch' && causeOf(failure.finding).class;
  const flushing = '"denormal-fp-math"="positive-zero,positive-zero"';
  const texts = [
    define(
      `half @f(half %a) ${flushing}`,
      '%c = fcmp ule half %a, 0.0',
      '%n = fsub half 0.0, %a',
      '%r = select i1 %c, half %n, half %a',
      'ret half %r',
    ),
    define(
      'i1 @f(bfloat %a) "denormal-fp-math-f32"="preserve-sign,preserve-sign"',
      '%w = fpext bfloat %a to float',
      '%r = fcmp ole float %w, 0.0',
      'ret i1 %r',
    ),
    define(
      `float @f(i32 %a) ${flushing}`,
      '%m = and i32 %a, 66584576',
      '%h = sitofp i32 %m to half',
      '%r = fpext half %h to float',
      'ret float %r',
    ),
  ];
  const found = [];
  for (const text of texts) found.push(classOf((await failing(text)).failure));
  expect(found).toEqual(['subnormal', 'subnormal', 'excess-precision']);
});

test('a lane is demanded if any user reads it', () => {
  const text = define(
    'half @f(<4 x half> %a, i32 %i, ptr %p)',
    '%stored = fneg <4 x half> %a',
    'store <4 x half> %stored, ptr %p',
    '%indexed = fneg <4 x half> %a',
    '%any = extractelement <4 x half> %indexed, i32 %i',
    '%left = fneg <4 x half> %a',
    '%right = fneg <4 x half> %a',
    '%mixed = shufflevector <4 x half> %left, <4 x half> %right, <4 x i32> <i32 3, i32 5, i32 0, i32 6>',
    '%set = insertelement <4 x half> %mixed, half %any, i32 2',
    '%sum = fadd <4 x half> %set, %a',
    '%x = extractelement <4 x half> %sum, i32 0',
    '%y = extractelement <4 x half> %sum, i32 1',
    '%z = extractelement <4 x half> %sum, i32 2',
    'ret half %x',
  );
  const demanded = demandedLanes(judgedFunctions(readModule(text))[0]);
  const lanes = ['stored', 'indexed', 'left', 'right', 'mixed'].map((name) => [...(demanded.get(name) ?? [])].sort());
  expect(lanes).toEqual([[0, 1, 2, 3], [0, 1, 2, 3], [3], [1], [0, 1]]);
});
