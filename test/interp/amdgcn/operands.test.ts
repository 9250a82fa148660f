// Hand-written assembly against IR that says what AMD's ISA manuals say of it. Each has twins, which differ in one
// place and must be caught. Arguments arrive in v0, v1 ..., and a result leaves in v0.
import { describe, expect, test } from 'vitest';
import { agrees, fileFor, judged } from './support.ts';

const lines = (text) => text.replaceAll(/\s*;\s*/g, '\n');

/** `signature` is like `half(half %a)`, and the last instruction of `body` is `%r`. */
function define(signature, body, attributes = '') {
  const [, result, parameters] = /^(.*?)(\(.*)$/.exec(signature);
  const calls = new Map([...body.matchAll(/call (.*?) (@[\w.]+)\((.*?)\)/g)].map((call) => [call[2], call]));
  const declarations = [...calls.values()].map(
    ([, type, name, operands]) => `declare ${type} ${name}(${operands.replaceAll(/ [%\d.-]\S*?(?=,|$)/g, '')})`,
  );
  return `define ${result} @f${parameters} ${attributes} {\n${lines(body)}\nret ${result} %r\n}\n${declarations.join('\n')}`;
}

function holds(title, processor, ir, code, ...twins) {
  test(`${title} (${processor})`, () => {
    const resultOf = (text) => judged(ir, fileFor(processor, lines(`${text}; s_setpc_b64 s[30:31]`)));
    const right = resultOf(code);
    expect(agrees(right), `${right.verdict} ${right.reason}`).toBe(true);
    expect(twins).not.toEqual([]);
    for (const [from, to] of twins)
      expect(resultOf(code.replace(from, to)).verdict, `${from} -> ${to}`).toBe('mismatch');
  });
}

const pairs = '<2 x half>(<2 x half> %a, <2 x half> %b)';
const shuffle = (name, from, ...lanes) =>
  `%${name} = shufflevector <2 x half> %${from}, <2 x half> poison, <2 x i32> <${lanes.map((lane) => `i32 ${lane}`)}>`;
const flushing = '"denormal-fp-math-f32"="preserve-sign"';

describe('SDWA', () => {
  holds(
    'selects a byte and a word, and extends each as told',
    'gfx900',
    define(
      'i32(i32 %a, i32 %b)',
      '%s = shl i32 %a, 8; %x = ashr i32 %s, 24; %y = lshr i32 %b, 16; %r = add i32 %x, %y',
    ),
    'v_add_u32_sdwa v0, sext(v0), v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_2 src1_sel:WORD_1',
    ['sext(v0)', 'v0'],
    ['v1', 'sext(v1)'],
    ['BYTE_2', 'BYTE_3'],
    ['WORD_1', 'WORD_0'],
  );
  const intoByte = (unused) => `v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_${unused} src0_sel:DWORD`;
  const meanings = {
    PAD: '%y = and i32 %b, 255; %r = shl i32 %y, 8',
    SEXT: '%y = shl i32 %b, 24; %r = ashr i32 %y, 16',
    PRESERVE: '%x = and i32 %a, -65281; %y = and i32 %b, 255; %z = shl i32 %y, 8; %r = or i32 %x, %z',
  };
  for (const [unused, body] of Object.entries(meanings))
    holds(
      `fills the rest of the result by UNUSED_${unused}`,
      'gfx1030',
      define('i32(i32 %a, i32 %b)', body),
      intoByte(unused),
      ...Object.keys(meanings).flatMap((other) => (other === unused ? [] : [[unused, other]])),
    );
  holds(
    'negates the half that it has selected',
    'gfx942',
    define(
      'float(<2 x half> %a)',
      '%x = extractelement <2 x half> %a, i32 1; %n = fneg half %x; %r = fpext half %n to float',
    ),
    'v_cvt_f32_f16_sdwa v0, -v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1',
    ['-v0', 'v0'],
    ['WORD_1', 'WORD_0'],
  );
});

describe('packed and mixed instructions', () => {
  holds(
    'op_sel feeds the low result, and op_sel_hi the high one',
    'gfx900',
    define(pairs, `${shuffle('x', 'a', 1, 0)}; ${shuffle('y', 'b', 0, 0)}; %r = fadd <2 x half> %x, %y`),
    'v_pk_add_f16 v0, v0, v1 op_sel:[1,0] op_sel_hi:[0,0]',
    ['op_sel:[1,0]', 'op_sel:[0,0]'],
    ['op_sel:[1,0]', 'op_sel:[1,1]'],
    ['hi:[0,0]', 'hi:[0,1]'],
    [' op_sel_hi:[0,0]', ''],
  );
  holds(
    'neg_lo and neg_hi each negate for one result, after the selection',
    'gfx1100',
    define(
      pairs,
      `${shuffle('x', 'b', 1, 0)}; %d = fsub <2 x half> %a, %x; %s = fadd <2 x half> %a, %x
       %r = shufflevector <2 x half> %d, <2 x half> %s, <2 x i32> <i32 0, i32 3>`,
    ),
    'v_pk_add_f16 v0, v0, v1 op_sel:[0,1] op_sel_hi:[1,0] neg_lo:[0,1]',
    ['neg_lo', 'neg_hi'],
    ['neg_lo:[0,1]', 'neg_lo:[1,0]'],
  );
  holds(
    'an inline constant is only in the low half',
    'gfx1030',
    define('<2 x half>(<2 x half> %a)', '%r = fmul <2 x half> %a, <half 4.0, half 4.0>'),
    'v_pk_mul_f16 v0, v0, 4.0 op_sel_hi:[1,0]',
    [' op_sel_hi:[1,0]', ''],
  );
  holds(
    'floats come in pairs of registers',
    'gfx942',
    define(
      '<2 x float>(<2 x float> %a, <2 x float> %b)',
      '%x = shufflevector <2 x float> %b, <2 x float> poison, <2 x i32> <i32 1, i32 1>; %r = fmul <2 x float> %a, %x',
    ),
    'v_pk_mul_f32 v[0:1], v[0:1], v[2:3] op_sel:[0,1]',
    ['[0,1]', '[1,0]'],
  );
  holds(
    'a mixed source is a half if op_sel_hi says so',
    'gfx942',
    define(
      'float(<2 x half> %a, float %b, half %c)',
      `%h = extractelement <2 x half> %a, i32 1; %x = fpext half %h to float; %z = fpext half %c to float
       %r = call float @llvm.fma.f32(float %x, float %b, float %z)`,
    ),
    'v_fma_mix_f32 v0, v0, v1, v2 op_sel:[1,0,0] op_sel_hi:[1,0,1]',
    ['op_sel:[1', 'op_sel:[0'],
    ['[1,0,1]', '[1,1,1]'],
    ['[1,0,1]', '[1,0,0]'],
  );
  holds(
    'v_fma_mixhi rounds to float, then to half, and keeps the low half',
    'gfx1030',
    define(
      '<2 x half>(<2 x half> %a, float %b, float %c)',
      '%m = fmul float %b, %c; %h = fptrunc float %m to half; %r = insertelement <2 x half> %a, half %h, i32 1',
    ),
    'v_fma_mixhi_f16 v0, v1, v2, neg(0)',
    ['neg(0)', '0'],
    ['mixhi', 'mixlo'],
  );
  holds(
    'op_sel picks the halves of a plain instruction, and last that of its result',
    'gfx900',
    define(
      pairs,
      `%x = extractelement <2 x half> %a, i32 0; %y = extractelement <2 x half> %b, i32 1
       %s = call half @llvm.fma.f16(half %x, half %y, half %x); %r = insertelement <2 x half> %a, half %s, i32 1`,
    ),
    'v_fma_f16 v0, v0, v1, v0 op_sel:[0,1,0,1]',
    ['[0,1,0,1]', '[0,1,0,0]'],
    ['[0,1,0,1]', '[0,1,1,1]'],
  );
});

describe('modifiers', () => {
  holds(
    'abs comes before neg',
    'gfx900',
    define('float(float %a, float %b)', '%x = call float @llvm.fabs.f32(float %a); %r = fsub float %b, %x'),
    'v_add_f32_e64 v0, -|v0|, v1',
    ['-|v0|', '|v0|'],
    ['-|v0|', '-v0'],
  );
  const clamped = (ofNan) =>
    `%s = fadd float %a, %b; %lo = fcmp ${ofNan === 'zero' ? 'ogt' : 'ugt'} float %s, 0.0; %x = select nsz i1 %lo, float %s, float 0.0
     %hi = fcmp ogt float %x, 1.0; %r = select i1 %hi, float 1.0, float %x`;
  holds(
    'clamp limits to [0, 1], and makes zero of a NaN',
    'gfx942',
    define('float(float %a, float %b)', clamped('zero')),
    'v_add_f32_e64 v0, v0, v1 clamp',
    [' clamp', ''],
    [/^/, 's_setreg_imm32_b32 hwreg(HW_REG_MODE, 8, 1), 0;'],
  );
  holds(
    'without DX10_CLAMP a NaN passes',
    'gfx942',
    define('float(float %a, float %b)', clamped('nan'), '"amdgpu-dx10-clamp"="false"'),
    'v_add_f32_e64 v0, v0, v1 clamp',
    [/^/, 's_setreg_imm32_b32 hwreg(HW_REG_MODE, 8, 1), 1;'],
  );
  holds(
    'clamp saturates integers',
    'gfx1100',
    define('i32(i32 %a, i32 %b)', '%r = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)'),
    'v_add_nc_i32 v0, v0, v1 clamp',
    [' clamp', ''],
    ['i32', 'u32'],
  );
  const ieeeOff = `${flushing} "amdgpu-ieee"="false"`;
  holds(
    'the output factor applies outside IEEE mode, and turns -0 into +0',
    'gfx900',
    define('float(i32 %a)', '%x = uitofp i32 %a to float; %n = fsub float 0.0, %x; %r = fmul float %n, 4.0', ieeeOff),
    'v_cvt_f32_u32_e32 v0, v0; v_mul_f32_e64 v0, v0, -1.0 mul:4',
    ['mul:4', 'mul:2'],
    ['mul:4', 'div:2'],
    ['-1.0 mul:4', '-4.0'],
  );
  for (const [when, attributes] of [
    ['in IEEE mode', flushing],
    ['while results may be subnormal', '"amdgpu-ieee"="false"'],
  ])
    holds(
      `the output factor is ignored ${when}`,
      'gfx900',
      define('float(i32 %a)', '%r = uitofp i32 %a to float', attributes),
      'v_cvt_f32_u32_e64 v0, v0 mul:2',
      [/^/, 's_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 6), 0x1c;'],
    );
});

describe('constants', () => {
  holds(
    'an inline float has the format of its operand',
    'gfx900',
    define('half(half %a)', '%x = fmul half %a, 0xH3118; %r = fadd half %x, -0.5'),
    'v_mul_f16_e32 v0, 0.15915494, v0; v_add_f16_e32 v0, -0.5, v0',
    ['-0.5', '0.5'],
    ['0.15915494', '0x3119'],
  );
  holds(
    'an inline integer is not converted',
    'gfx900',
    define('half(half %a)', '%r = fadd half %a, 0xH0002'),
    'v_add_f16_e32 v0, 2, v0',
    ['2,', '2.0,'],
  );
  holds(
    'a literal is the upper half of a double',
    'gfx1030',
    define('double(double %a)', '%r = fmul double %a, 10.0'),
    'v_mul_f64 v[0:1], 0x40240000, v[0:1]',
    ['40240000', '40240001'],
  );
  holds(
    'an inline integer is sign-extended to 64 bits',
    'gfx942',
    define('i64(i64 %a)', '%r = add i64 %a, -16'),
    'v_lshl_add_u64 v[0:1], v[0:1], 0, -16',
    ['-16', '16'],
  );
});

describe('the other half of a result of 16 bits', () => {
  const sum =
    '%x = extractelement <2 x half> %a, i32 0; %y = extractelement <2 x half> %b, i32 0; %s = fadd half %x, %y';
  const into = (rest) => define(pairs, `${sum}; %r = insertelement <2 x half> ${rest}, half %s, i32 0`);
  holds('is zeroed', 'gfx900', into('zeroinitializer'), 'v_add_f16_e32 v0, v0, v1', [
    /.*/,
    'v_fma_f16 v0, v0, 1.0, v1',
  ]);
  holds('is kept by v_fma_f16', 'gfx900', into('%a'), 'v_fma_f16 v0, v0, 1.0, v1', ['fma', 'fma_legacy']);
  holds('is kept', 'gfx1030', into('%a'), 'v_add_f16_e32 v0, v0, v1', [/$/, '; v_and_b32_e32 v0, 0xffff, v0']);
  holds('is named .h', 'gfx1100', into('%a'), 'v_add_f16_e32 v0.l, v0.l, v1.l', ['v0.l', 'v0.h'], ['v1.l', 'v1.h']);
});

describe('the mode register', () => {
  holds(
    'has one rounding mode for float, and one for half and double',
    'gfx1030',
    define('half(float %a)', '%r = call half @llvm.fptrunc.round.f16.f32(float %a, metadata !"round.upward")').replace(
      /(declare.*metadata).*/,
      '$1)',
    ),
    's_round_mode 0x4; v_cvt_f16_f32_e32 v0, v0; s_round_mode 0x0',
    ['0x4', '0x1'],
    ['0x4', '0x8'],
    ['0x4', '0xc'],
  );
  holds(
    'flushes the subnormals of each format apart',
    'gfx1100',
    define('half(half %a, half %b)', '%r = fmul half %a, %b'),
    's_denorm_mode 12; v_mul_f16_e32 v0, v0, v1; s_denorm_mode 15',
    ['12', '3'],
    ['12', '4'],
    ['12', '8'],
  );
});

describe('dual instructions', () => {
  holds(
    'both read before either writes',
    'gfx1100',
    define(
      '<2 x float>(float %a, float %b)',
      `%s = fadd float %a, %b; %v = insertelement <2 x float> poison, float %s, i32 0
       %r = insertelement <2 x float> %v, float %a, i32 1`,
    ),
    'v_dual_add_f32 v0, v0, v1 :: v_dual_mov_b32 v1, v0',
    [/.*/, 'v_add_f32_e32 v0, v0, v1; v_mov_b32_e32 v1, v0'],
    ['mov_b32 v1, v0', 'mov_b32 v1, v1'],
  );
});

describe('exec', () => {
  const chosen = define(
    'i32(i32 %a, i32 %b)',
    '%c = icmp slt i32 %a, %b; %x = add i32 %a, 1; %y = xor i32 %a, %b; %r = select i1 %c, i32 %x, i32 %y',
  );
  holds(
    'masks an if and its else, without a branch',
    'gfx900',
    chosen,
    `v_cmp_lt_i32_e32 vcc, v0, v1; s_and_saveexec_b64 s[4:5], vcc; s_xor_b64 s[4:5], exec, s[4:5]; v_add_u32_e32 v0, 1, v0
     s_andn2_saveexec_b64 s[4:5], s[4:5]; v_xor_b32_e32 v0, v0, v1; s_or_b64 exec, exec, s[4:5]`,
    ['s_xor_b64', 's_and_b64'],
    ['s_andn2_saveexec', 's_or_saveexec'],
    // The caller's mask is not restored.
    ['; s_or_b64 exec, exec, s[4:5]', ''],
  );
  holds(
    'is written by v_cmpx',
    'gfx1100',
    chosen,
    `s_mov_b32 s0, exec_lo; v_mov_b32_e32 v2, v0; v_xor_b32_e32 v0, v0, v1; v_cmpx_lt_i32_e32 v2, v1
     v_add_nc_u32_e32 v0, 1, v2; s_mov_b32 exec_lo, s0`,
    ['v_cmpx_lt_i32_e32', 'v_cmp_lt_i32_e32 vcc_lo,'],
  );
  holds(
    'takes a lane out of a loop',
    'gfx1030',
    define('i32(i32 %a)', '%n = and i32 %a, 7; %k = add i32 %n, 1; %r = mul i32 %k, 3'),
    `v_and_b32_e32 v1, 7, v0; v_mov_b32_e32 v0, 0; s_mov_b32 s4, 0
     .LBB0_1: v_add_nc_u32_e32 v0, 3, v0; v_cmp_eq_u32_e32 vcc_lo, 0, v1; v_add_nc_u32_e32 v1, -1, v1
     s_or_b32 s4, vcc_lo, s4; s_andn2_b32 exec_lo, exec_lo, s4; s_cbranch_execnz .LBB0_1; s_or_b32 exec_lo, exec_lo, s4`,
    ['execnz', 'execz'],
    ['s_mov_b32 s4, 0', 's_mov_b32 s4, exec_lo'],
  );
});

describe('spills', () => {
  const sum = define('i32(i32 %a, i32 %b)', '%r = add i32 %a, %b');
  holds(
    'a preserved vector register goes to the stack and back',
    'gfx900',
    sum,
    `buffer_store_dword v40, off, s[0:3], s32 offset:4; v_add_u32_e32 v40, v0, v1; v_mov_b32_e32 v0, v40
     buffer_load_dword v40, off, s[0:3], s32 offset:4`,
    [/offset:4$/, 'offset:8'],
    [/buffer_load.*/, ''],
  );
  holds(
    'the return address goes to two lanes and back',
    'gfx942',
    sum,
    `s_xor_saveexec_b64 s[0:1], -1; scratch_store_dword off, v2, s32; s_mov_b64 exec, s[0:1]
     v_writelane_b32 v2, s30, 0; v_writelane_b32 v2, s31, 1; s_mov_b64 s[30:31], 0; v_add_u32_e32 v0, v0, v1
     v_readlane_b32 s31, v2, 1; v_readlane_b32 s30, v2, 0
     s_xor_saveexec_b64 s[0:1], -1; scratch_load_dword v2, off, s32; s_mov_b64 exec, s[0:1]`,
    ['s30, v2, 0', 's30, v2, 1'],
  );
});

describe('the division sequence', () => {
  const ir = define('float(float %a, float %b)', '%r = fdiv float %a, %b');
  const code = `v_div_scale_f32 v2, s[4:5], v1, v1, v0; v_rcp_f32_e32 v3, v2; v_fma_f32 v4, -v2, v3, 1.0; v_fma_f32 v3, v4, v3, v3
    v_div_scale_f32 v4, vcc, v0, v1, v0; v_mul_f32_e32 v5, v4, v3; v_fma_f32 v6, -v2, v5, v4; v_fma_f32 v5, v6, v3, v5
    v_fma_f32 v2, -v2, v5, v4; v_div_fmas_f32 v2, v2, v3, v5; v_div_fixup_f32 v0, v2, v1, v0`;
  const resultOn = (text, inputs) => judged(ir, fileFor('gfx900', lines(`${text}; s_setpc_b64 s[30:31]`)), inputs);
  const magnitudes =
    '0 1 3 7fffff 800000 b800001 1f800000 3f800000 40400000 407fffff 6f800001 7e800001 7f7fffff 7f800000 7fc00000'.split(
      ' ',
    );

  test('is IEEE division on every pair of edge cases', () => {
    const inputs = magnitudes.flatMap((a) =>
      magnitudes.map((b) => `0x${a}, 0x${(0x80000000n | BigInt(`0x${b}`)).toString(16)}`),
    );
    expect(resultOn(code, inputs)).toMatchObject({ verdict: 'passed', inputs: inputs.length });
  });

  test.for([
    ['a subnormal quotient', '0x00000007, 0x40400000', 'v_div_fmas_f32', 'v_fma_f32'],
    ['a subnormal denominator', '0x00000003, 0x00000001', 'v_div_scale_f32 v2, s[4:5], v1, v1, v0', 'v_mov_b32 v2, v1'],
    ['a zero denominator', '0x3f800000, 0x00000000', 'v_div_fixup_f32 v0, v2, v1, v0', 'v_mov_b32 v0, v2'],
  ])('needs each of its parts, for %s', ([, input, from, to]) => {
    expect([code, code.replace(from, to)].map((text) => resultOn(text, [input]).verdict)).toEqual([
      'passed',
      'mismatch',
    ]);
  });
});
