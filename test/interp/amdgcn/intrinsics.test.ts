import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { amdgcnIntrinsicsOf } from '../../../fuzz/generator/amdgcn/intrinsics.ts';
import { usualName } from '../../../interp/amdgcn/table.ts';
import { check, run } from '../../../src/api/library.ts';
import { needTools } from '../../support/environment.ts';
import { judged, outcomeOf } from '../nvvm/support.ts';

const triple = 'target triple = "amdgcn-amd-amdhsa"\n';

/** One function, which returns `%r`. `@@` is short for `@llvm.amdgcn.`, and `;` ends a line. */
function moduleOf(signature, body) {
  const [, result, parameters] = /^(.*?) (\(.*)$/.exec(signature);
  const lines = body.replaceAll('@@', '@llvm.amdgcn.').replaceAll(';', '\n');
  return `${triple}define ${result} @f${parameters} {\n${lines}\nret ${result} %r\n}\n`;
}

function callerOf({ name, result, operands, hasImmediate }) {
  const values = operands.map(({ text }, at) => `${text} %a${at}`);
  const processor = /fdot2|fma.legacy/.test(name) ? 'gfx1100' : 'gfx900';
  return `declare ${result.text} @${name}(${values})
    define ${result.text} @${name.replaceAll('.', '_')}(${values}) "target-cpu"="${processor}" {
      %r = call ${result.text} @${name}(${hasImmediate ? values.with(-1, 'i1 true') : values})
      ret ${result.text} %r
    }\n`;
}

test.for([16, 22])('each is the instruction that llc-%i prints for it', (version, context) => {
  needTools(context, `llc-${version}`);
  const plain = (opcode) =>
    usualName(opcode.replace(/_e(32|64)$/, '')).replace(/^v_(fma|ma)[cd]?_(legacy_(?=f16))?/, '$1');
  for (const isNew of [false, true]) {
    const some = amdgcnIntrinsicsOf(version).filter(({ name }) => /fdot2|fma.legacy/.test(name) === isNew);
    const input = triple + some.map(callerOf).join('');
    const { stdout, stderr } = spawnSync(`llc-${version}`, [isNew ? '-mcpu=gfx1100' : '-mcpu=gfx900'], { input });
    expect(`${stderr}`).toBe('');
    for (const { name, assembly } of some) {
      const body = `${stdout}`.split(`\n${name.replaceAll('.', '_')}:`)[1].split('s_setpc')[0];
      for (const opcode of assembly(true).match(/v_\w+/g))
        expect(body.match(/\bv_\w+/g).map(plain), name).toContain(plain(opcode));
    }
  }
});

const flushing = '"denormal-fp-math"="preserve-sign,preserve-sign"';

// The values are worked out from the formulas of the RDNA 3 manual.
test.for([
  ['half', 'fmed3.f16(half 3.0, half 1.0, half 2.0)', '0x4000'],
  ['half', 'fmed3.f16(half 0xH7E00, half 2.0, half 1.0)', '0x3c00'],
  ['half', 'fmed3.f16(half 0xH7C01, half 1.0, half 2.0)', '0x4000'],
  ['half', 'fmed3.f16(half 0xH7C01, half 1.0, half 2.0)', '0x3c00', '"amdgpu-ieee"="false"'],
  ['half', 'fmed3.f16(half 0xH0001, half -1.0, half 1.0)', '0x0001'],
  ['half', 'fmed3.f16(half 0xH0001, half -1.0, half 1.0)', '0x0000', flushing],
  ['half', 'fmed3(half 3.0, half 1.0, half 2.0)', '0x4000'],
  ['i1', 'class.f16(half 0xH8001, i32 16)', '1', flushing],
  ['<2 x half>', 'cvt.pkrtz(float 1.0e6, float 2051.0)', ['0x7bff', '0x6801']],
  ['<2 x i16>', 'cvt.pknorm.i16(float 2.0, float -1.0)', ['0x7fff', '0x8001']],
  ['<2 x i16>', 'cvt.pk.u16(i32 70000, i32 5)', ['0xffff', '5']],
  ['float', 'fmul.legacy(float -0.0, float 0x7FF0000000000000)', '0'],
  ['float', 'fdot2(<2 x half> <half 1.0, half 2.0>, <2 x half> <half 3.0, half 4.0>, float 5.0, i1 0)', '0x41800000'],
  ['float', 'fdot2(<2 x half> <half 1.0, half 2.0>, <2 x half> <half 3.0, half 4.0>, float 5.0, i1 1)', '0x3f800000'],
  [
    'float',
    'fdot2.f32.bf16(<2 x i16> <i16 16384, i16 0>, <2 x i16> <i16 16448, i16 1>, float 2.0, i1 0)',
    '0x41000000',
  ],
  ['float', 'rcp.f32(float 0x3800000000000000)', '0x7f800000'],
  ['i16', 'frexp.exp.i16.f16(half 0xH0001)', '0xffe9'],
  ['double', 'div.fixup.f64(double 2.0, double -3.0, double 6.0)', '0xc000000000000000'],
  ['float', 'div.fmas.f32(float 2.0, float 3.0, float 4.0, i1 0)', '0x41200000'],
  ['i32', 'sbfe.i32(i32 3840, i32 40, i32 4)', '0xffffffff'],
  ['i32', 'perm(i32 287454020, i32 1432778632, i32 218891264)', '0xff004488'],
  ['i32', 'alignbyte(i32 287454020, i32 1432778632, i32 1)', '0x44556677'],
  ['i64', 'mul.u24.i64(i32 -1, i32 65536)', '0xffffff0000'],
  ['i32', 'lerp(i32 511, i32 766, i32 1)', '0x01ff'],
  ['i32', 'sad.hi.u8(i32 769, i32 261, i32 7)', '0x60007'],
])('%s %s gives %s %s', ([result, call, expected, attributes = '']) => {
  const { value } = run(moduleOf(`${result} () ${attributes}`, `%r = call ${result} @@${call}`));
  expect([value].flat().map(BigInt)).toEqual([expected].flat().map(BigInt));
});

const median = (operands) => `%r = call half @@fmed3.f16(${operands.split(' ').map((each) => `half ${each}`)})`;
const number = (value) => `%r = select i1 true, float ${value}, float 0.0`;
const root = '%s = call contract half @@sqrt.f16(half %x); %r = call contract half @@rcp.f16(half %s)';
const subnormalMedian = [median('0xH0001 -1.0 1.0'), '%r = bitcast i16 1 to half'];
const doubled = (flag) => [`%r = call ${flag} float @@fmul.legacy(float %x, float 2.0)`, '%r = fmul float %x, 2.0'];

test.for([
  [
    'a median takes its operands in any order',
    'half (half %x)',
    median('-0.0 0.0 %x'),
    median('%x 0.0 -0.0'),
    'agrees',
  ],
  ['but not others', 'half (half %x)', median('%x 1.0 2.0'), median('%x 1.0 3.0'), 'mismatch'],
  ['a fold need not flush', `half () ${flushing}`, ...subnormalMedian, 'agrees'],
  ['but must not without a mode', 'half ()', subnormalMedian[0], '%r = bitcast i16 0 to half', 'mismatch'],
  ['a new intrinsic does flush', `half () ${flushing}`, ...subnormalMedian.toReversed(), 'mismatch'],
  [
    'a third may round down',
    'float ()',
    '%r = call float @@rcp.f32(float 3.0)',
    number('0x3FD5555540000000'),
    'agrees',
  ],
  ['but not further', 'float ()', '%r = call float @@rcp.f32(float 3.0)', number('0x3FD5555500000000'), 'mismatch'],
  ['a legacy product of zero is positive', 'float (float %x)', ...doubled(''), 'mismatch'],
  ['unless it has nsz', 'float (float %x)', ...doubled('nsz'), 'agrees'],
  ['contract joins a root and a reciprocal', 'half (half %x)', root, '%r = call half @@rsq.f16(half %x)', 'agrees'],
  ['and drops neither', 'half (half %x)', root, '%r = call half @@rcp.f16(half %x)', 'mismatch'],
])('%s', ([_, signature, before, after, expected]) => {
  expect(outcomeOf(judged(moduleOf(signature, before), moduleOf(signature, after)))).toBe(expected);
});

test('one that rounds is not modelled where the rounding mode may be any', () => {
  const [before, after] = ['1.0', '2.0'].map((addend) =>
    moduleOf('float (float %x) strictfp', `%r = call float @@fma.legacy(float %x, float %x, float ${addend}) strictfp`),
  );
  expect(judged(before, after)).toMatchObject({
    verdict: 'unsupported',
    reason: expect.stringContaining('llvm.amdgcn.fma.legacy'),
  });
});

test('opt-22 is caught taking a median with an infinity for a maximum', async (context) => {
  needTools(context, 'opt-22');
  const text = moduleOf(
    'float (float %x, float %y)',
    '%r = call float @@fmed3.f32(float %x, float %y, float 0x7FF0000000000000)',
  );
  const { results } = await check(text, { opt: 'opt-22', passes: 'instcombine' });
  expect(results).toMatchObject([{ verdict: 'mismatch' }]);
});
