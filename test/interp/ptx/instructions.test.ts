import { describe, expect, test } from 'vitest';
import { Unsupported } from '../../../interp/base/errors.ts';
import { programOf } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { verifyModule } from '../../../interp/ir/verify/verifier.ts';
import { parsePtx } from '../../../interp/ptx/parser.ts';
import { translatePtx } from '../../../interp/ptx/translate.ts';
import { behaviourRunner } from '../../../interp/reference/behaviour.ts';
import { inputShape } from '../../../interp/signature/shape.ts';

const old = programOf(readModule('define i64 @f(i64 %a, i64 %b, i64 %c) {\n  ret i64 0\n}'), 'f');

/** Runs code whose sources are the 64-bit registers a, b and c, and whose result is d. */
function run(code, operands) {
  const ptx = parsePtx(`.version 8.0 .target sm_90 .address_size 64
    .func (.param .b64 r) f(.param .b64 x, .param .b64 y, .param .b64 z) {
      .reg .b64 a, b, c, d; .reg .b16 lo, hi; .reg .pred p, q;
      ld.param.b64 a, [x]; ld.param.b64 b, [y]; ld.param.b64 c, [z];
      ${code};
      st.param.b64 [r], d;
      ret;
    }`);
  const program = translatePtx(ptx, old);
  verifyModule(program.module);
  return behaviourRunner(program, inputShape(old))([0, 1, 2].map((index) => BigInt(operands[index] ?? 0))).lanes[0];
}

const both = 'selp.b16 lo, 1, 0, p; selp.b16 hi, 1, 0, q; mov.b32 d, {lo, hi}';
const truth = 'selp.b32 d, 1, 0, p';

// Each expected value is worked out from the PTX ISA's rule for the instruction.
const forms = {
  'float arithmetic': [
    ['add.rn.f16 d, a, b', [0x3c00, 0x1000], 0x3c00],
    ['add.rn.f16 d, a, b', [0x3c01, 0x1000], 0x3c02],
    ['sub.rn.f16x2 d, a, b', [0x4200_4000, 0x3c00_3c00], 0x4000_3c00],
    ['mul.rn.bf16x2 d, a, b', [0x4000_3f80, 0x4040_c000], 0x40c0_c000],
    ['fma.rn.f16 d, a, b, c', [0x3c01, 0x3c01, 0xbc02], 0x0010],
    ['fma.rn.relu.f16 d, a, b, c', [0x3c00, 0xc000, 0x3c00], 0],
    ['add.rn.ftz.f16 d, a, b', [0x8001, 0x8001], 0x8000],
    ['mul.rn.ftz.f32 d, a, 0f3F000000', [0x0080_0000], 0],
    ['add.rn.sat.f32 d, a, b', [0x3f80_0000, 0x3f80_0000], 0x3f80_0000],
    ['add.rn.sat.f16 d, a, b', [0x7e00, 0x3c00], 0],
    ['add.rp.f32 d, a, b', [0x3f80_0000, 1], 0x3f80_0001],
    ['sub.rz.f32 d, a, b', [0x3f80_0000, 1], 0x3f7f_ffff],
    ['sub.rm.f32 d, a, a', [0x3f80_0000], 0x8000_0000],
    ['mul.rz.f32 d, a, a', [0x7f00_0000], 0x7f7f_ffff],
    ['div.rz.f32 d, 0f3F800000, a', [0x4040_0000], 0x3eaa_aaaa],
    ['add.rp.f64 d, a, b', [0x3ff0_0000_0000_0000n, 1], 0x3ff0_0000_0000_0001n],
    ['add.rn.f32.f16 d, a, b', [0x3c01, 0x3380_0000], 0x3f80_2000],
    ['add.rp.f32.bf16 d, a, b', [0x3f80, 1], 0x3f80_0001],
    ['sub.sat.f32.f16 d, a, b', [0x4400, 0x3f80_0000], 0x3f80_0000],
    ['fma.rn.f32.f16 d, a, b, c', [0x3c01, 0x3c01, 0xbf80_0000], 0x3b00_1000],
    ['mul.rz.f32x2 d, a, a', [0x7f00_0000_4000_0000n], 0x7f7f_ffff_4080_0000n],
    ['max.abs.f32 d, a, b, c', [0x3f80_0000, 0x7fc0_0000, 0xc000_0000], 0x4000_0000],
    ['rcp.rn.f32 d, a', [0x4040_0000], 0x3eaa_aaab],
    ['sqrt.rn.f64 d, 0d4010000000000000', [], 0x4000_0000_0000_0000n],
    ['copysign.f32 d, a, b', [0xbf80_0000, 0x4000_0000], 0xc000_0000],
    ['neg.f16x2 d, a', [0x8000_3c00], 0x0000_bc00],
    ['min.f16 d, a, b', [0x7d00, 0x4000], 0x4000],
    ['min.f16 d, a, b', [0, 0x8000], 0x8000],
    ['max.NaN.f16 d, a, b; testp.notanumber.f16 p, d; selp.b32 d, 1, 0, p', [0x7e00, 0x4000], 1],
    ['max.xorsign.abs.f16 d, a, b', [0x3c00, 0xc000], 0xc000],
  ],
  conversions: [
    ['cvt.rn.f16x2.f32 d, a, b', [0x3f80_0000, 0x4000_0000], 0x3c00_4000],
    ['cvt.rn.satfinite.e4m3x2.f32 d, a, b', [0x3f88_0000, 0xff80_0000], 0x38fe],
    ['cvt.rn.satfinite.relu.e5m2x2.bf16x2 d, a', [0xffc0_bf80], 0x7f00],
    ['cvt.rn.f16x2.e4m3x2 d, a', [0x017e], 0x1800_5f00],
    ['cvt.rn.satfinite.e2m1x2.f32 d, a, b', [0xc020_0000, 0xffc0_0000], 0xc7],
    ['cvt.rn.f16x2.e2m1x2 d, a', [0x9f], 0xb800_c600],
    ['cvt.rn.satfinite.e3m2x2.f32 d, a, b', [0xff80_0000, 0x3f80_0000], 0x3f0c],
    ['cvt.rn.relu.f16x2.e2m3x2 d, a', [0x3f1f], 0x0000_4780],
    ['cvt.rp.ue8m0x2.f32 d, a, b', [0x3f80_0001, 0x7f7f_ffff], 0x80ff],
    ['cvt.rz.satfinite.ue8m0x2.bf16x2 d, a', [0x7f80_3fff], 0xfe7f],
    ['cvt.rn.bf16x2.ue8m0x2 d, a', [0x7f00], 0x3f80_0040],
    ['cvt.rna.tf32.f32 d, a', [0xbf80_1000], 0xbf80_2000],
    ['cvt.rn.tf32.f32 d, a', [0x3f80_1000], 0x3f80_0000],
    ['cvt.rn.tf32.f32 d, a', [0x3f80_3000], 0x3f80_4000],
    ['cvt.rz.relu.tf32.f32 d, a', [0xbf80_1000], 0],
    ['cvt.rna.tf32.f32 d, a', [0x7f7f_ffff], 0x7f80_0000],
    ['cvt.rna.satfinite.tf32.f32 d, a', [0xff7f_ffff], 0xff7f_e000],
    ['cvt.pack.sat.s16.s32 d, a, b', [0x8000_0000, 0x1_0000], 0x8000_7fff],
    ['cvt.pack.sat.u8.s32.b32 d, a, b, c', [0xffff_ffff, 300, 0x1234_5678], 0x5678_00ff],
    ['cvt.pack.sat.s4.s32.b32 d, a, b, c', [0xffff_fff0, 3, 0x1234_5678], 0x3456_7883],
    ['cvt.rp.f64.u64 d, a', [(1n << 64n) - 1n], 0x43f0_0000_0000_0000n],
    ['cvt.rm.f32.s64 d, a', [(1n << 64n) - (1n << 62n) - 1n], 0xde80_0001],
    ['cvt.rz.f16.f32 d, a', [0x4780_0000], 0x7bff],
    ['cvt.rn.satfinite.f16.f32 d, a', [0xff80_0000], 0xfbff],
    ['cvt.rn.bf16.f16 d, a', [0x3c04], 0x3f80],
    ['cvt.ftz.f32.f16 d, a', [1], 0x3380_0000],
    ['cvt.rmi.f16.f16 d, a', [0xb800], 0xbc00],
    ['cvt.rni.s32.f16 d, a', [0x4100], 2],
    ['cvt.rzi.s16.f16 d, a', [0x7bff], 0x7fff],
    ['cvt.rzi.u32.f16 d, a', [0xc000], 0],
    ['cvt.rzi.s32.f32 d, a', [0x7fc0_0000], 0],
    ['cvt.rzi.u32.f64 d, a', [0x7ff8_0000_0000_0000n], 0x8000_0000],
    ['cvt.rzi.u64.f16 d, a', [0x7e00], 1n << 63n],
    ['cvt.rn.f16.u16 d, a', [0xffff], 0x7c00],
    ['cvt.rz.f32.u32 d, a', [0xffff_ffff], 0x4f7f_ffff],
    ['cvt.s16.s8 d, a', [0x180], 0xffff_ffff_ffff_ff80n],
    ['cvt.sat.u8.s32 d, a', [0xffff_ffff], 0],
  ],
  comparisons: [
    [`setp.ne.f16 p, a, b; ${truth}`, [0x7e00, 0], 0],
    [`setp.neu.f16 p, a, b; ${truth}`, [0x7e00, 0], 1],
    [`setp.lt.f16x2 p|q, a, b; ${both}`, [0x4000_0000, 0x3c00_3c00], 1],
    [`setp.lo.u32 p|q, a, b; ${both}`, [0xffff_ffff, 0], 0x1_0000],
    [`mov.pred q, 1; setp.lt.and.s32 p, a, b, !q; ${truth}`, [0, 1], 0],
    [`testp.normal.f32 p, a; ${truth}`, [0], 1],
    [`testp.subnormal.f32 p, a; ${truth}`, [1], 1],
    ['set.eq.f16x2.f16x2 d, a, b', [0x8000_3c00, 0], 0x3c00_0000],
    ['set.gt.u32.f32 d, a, b', [1, 0], 0xffff_ffff],
  ],
  integers: [
    ['mul.hi.s16 d, a, b', [0xffff, 2], 0xffff],
    ['mad.wide.u16 d, a, b, c', [0xffff, 2, 3], 0x2_0001],
    ['add.sat.s32 d, a, b', [0x7fff_ffff, 1], 0x7fff_ffff],
    ['add.s16x2 d, a, b', [0x0001_ffff, 1], 0x0001_0000],
    ['add.cc.u32 c, a, b; addc.u32 d, 0, 0', [0xffff_ffff, 1], 1],
    ['sub.cc.u32 c, a, b; subc.u32 d, 5, 0', [0, 1], 4],
    ['div.s32 d, a, b', [0xffff_fff9, 2], 0xffff_fffd],
    ['div.s32 d, a, b', [7, 0xffff_ffff], 0xffff_fff9],
    ['div.u32 c, a, b; and.b32 d, c, 0', [1, 0], 0],
    ['abs.s16 d, a', [0x8000], 0x8000],
    ['mul24.lo.s32 d, a, b', [0x01ff_ffff, 3], 0xffff_fffd],
    ['mul24.hi.u32 d, a, a', [0xff80_0000], 0x4000_0000],
    ['mad24.hi.sat.s32 d, a, a, b', [0x40_0000, 0x7fff_0000], 0x7fff_ffff],
    ['sad.s32 d, a, b, c', [0xffff_fffe, 3, 10], 15],
    ['sad.u16 d, a, b, c', [0xfffe, 3, 0], 0xfffb],
    ['dp4a.s32.u32 d, a, b, c', [0x0201_80ff, 0x0403_01ff, 1000], 628],
    ['dp2a.hi.s32.s32 d, a, b, c', [0xffff_0100, 0x02ff_0707, 300], 42],
    ['vabsdiff4.u32.u32.u32.add d, a, b, c', [0x00ff_1001, 0xff00_0110, 1], 541],
    ['vsub4.s32.s32.s32.sat d, a, b, c', [0x807f_0105, 0x01ff_0203], 0x807f_ff02],
    ['vavrg2.s32.s32.s32 d, a, b, c', [0xfffe_0001, 0xffff_0002], 0xfffe_0002],
    ['vset4.s32.s32.lt d, a, b, c', [0x80_0100, 0x01_0001], 0x01_0001],
    ['slct.u32.f32 d, a, b, c', [1, 2, 0x8000_0000], 1],
    ['slct.u32.f32 d, a, b, c', [1, 2, 0x7fc0_0000], 2],
    ['slct.b16.s32 d, a, b, c', [1, 2, 0xffff_ffff], 2],
  ],
  bits: [
    ['shl.b16 d, a, b', [1, 16], 0],
    ['shr.s16 d, a, b', [0x8000, 0x1_0000], 0xffff],
    ['shr.u32 d, a, 40', [0xffff_ffff], 0],
    ['shf.l.wrap.b32 d, a, b, c', [0x8000_0000, 1, 33], 3],
    ['shf.r.clamp.b32 d, a, b, c', [1, 2, 33], 2],
    ['bfe.s32 d, a, b, c', [0x80, 4, 4], 0xffff_fff8],
    ['bfe.s32 d, a, b, c', [0x8000_0000, 28, 8], 0xffff_fff8],
    ['bfe.u32 d, a, b, c', [0xffff_ffff, 4, 0], 0],
    ['bfi.b32 d, a, b, c, 8', [0xab, 0xffff_ffff, 28], 0xbfff_ffff],
    ['prmt.b32 d, a, b, 0x7610U', [0x3322_1100, 0x7766_5544], 0x7766_1100],
    ['prmt.b32 d, a, b, c', [0x3322_1180, 0x7766_5544, 0x4098], 0x4480_00ff],
    ['lop3.b32 d, a, b, c, 0x1a', [0xf0, 0xcc, 0xaa], 0x1a],
    [`mov.pred q, 0; lop3.or.b32 c|p, a, b, c, 0x80, q; ${truth}`, [3, 6, 2], 1],
    ['prmt.b32.f4e d, a, b, c', [0x3322_1100, 0x7766_5544, 5], 0x4433_2211],
    ['prmt.b32.b4e d, a, b, c', [0x3322_1100, 0x7766_5544, 1], 0x6677_0011],
    ['prmt.b32.ecr d, a, b, c', [0x3322_1100, 0x7766_5544, 2], 0x2222_1100],
    ['fns.b32 d, a, b, c', [0xaaaa_aaaa, 3, 1], 3],
    ['fns.b32 d, a, b, c', [0xaaaa_aaaa, 2, 3], 7],
    ['fns.b32 d, a, b, c', [0xaaaa_aaaa, 2, 0xffff_ffff], 1],
    ['fns.b32 d, a, b, c', [0xaaaa_aaaa, 2, 0], 0xffff_ffff],
    ['clz.b64 d, a', [1], 63],
    ['bfind.s32 d, a', [0xffff_ffff], 0xffff_ffff],
    ['brev.b32 d, a', [1], 0x8000_0000],
    ['szext.wrap.s32 d, a, b', [0x80, 8], 0xffff_ff80],
    ['bmsk.wrap.b32 d, a, b', [1, 2], 6],
    ['{ .reg .b16 d; mov.b32 {d, hi}, a; } cvt.u32.u16 d, hi', [0x1234_5678], 0x1234],
  ],
  'control and memory': [
    ['mov.b64 d, 1; setp.eq.s64 p, a, 0; @!p add.s64 d, d, a', [4], 5],
    ['mov.b64 d, 0; L: add.s64 d, d, a; sub.s64 a, a, 1; setp.gt.s64 p, a, 0; @p bra L', [4], 10],
    ['T: .branchtargets A, B; mov.b64 d, 1; brx.idx a, T; A: add.s64 d, d, 1; B: add.s64 d, d, 4', [1], 5],
    [
      '.local .align 8 .b8 m[8]; st.local.b64 [m], a; mov.b64 c, m; add.s64 c, c, b; ld.local.s8 d, [c]',
      [0x7f00, 1],
      0x7f,
    ],
    ['mov.b64 d, 0; { bra L; mov.b64 d, 8; L: } { add.s64 d, d, 1; bra L; mov.b64 d, 8; L: }', [], 1],
    [
      '{ .reg.b128 w; .local .align 16 .b8 m[16]; mov.b128 w, {a, b}; st.b128 [m], w; ld.b128 w, [m]; mov.b128 {_, d}, w; }',
      [1, 2],
      2,
    ],
    [
      `.local .align 8 .b8 m[8]; createpolicy.fractional.L2::evict_last.b64 c, 1.0; prefetch.L2 [m];
       st.L2::cache_hint.b64 [m], a, c; ld.L1::no_allocate.L2::cache_hint.L2::128B.b64 d, [m], c`,
      [7],
      7,
    ],
    ['alloca.u64 c, b, 8; st.local.b64 [c+8], a; ld.local.b64 d, [c+8]', [7, 16], 7],
    [`.local .b32 m; cvta.local.u64 c, m; isspacep.local p, c; isspacep.shared q, c; ${both}`, [], 1],
    [`.shared .b32 m; cvta.shared.u64 c, m; isspacep.global p, c; isspacep.shared q, c; ${both}`, [], 0x1_0000],
    ['mov.b64 c, y; ld.param.u16 d, [c+2]', [0, 0x1234_5678], 0x1234],
  ],
};

describe.each(Object.entries(forms))('%s', (_, rows) => {
  test.each(rows)('%s', (code, operands, expected) => expect(run(code, operands)).toBe(BigInt(expected)));
});

test.each([
  'add.rn.odd.f16 d, a, b',
  'add.rz.f16 d, a, b',
  'vadd4.u32.u32.u32 d, a.b0123, b, c',
  'mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {a, b}, {a, b}, {c}, {a, b}',
  'cvt.rn.e4m3x2.f32 d, a, b',
])('%s is unsupported by name', (code) =>
  expect(() => run(code, [])).toThrow(new Unsupported(`the PTX instruction ${code.split(' ')[0]}`)),
);

test.each([
  ['add.s32 d, a', /:5:7: add.s32 has too few operands/],
  ['neg.s32 d, a, b', /too many operands/],
  ['mov.b32 d, %r9', /%r9, which is not declared/],
  ['mov.b32 lo, a', /more bits than lo has/],
  ['bra Nowhere', /no label 'Nowhere'/],
  ['add.s32 d, a b', /expected ';'/],
  ['{ mov.b32 d, a', /expected '}'/],
])('%s is malformed', (code, message) => expect(() => run(code, [])).toThrow(message));
