import { expect, test } from 'vitest';
import { instructionsOf, programOf } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { verifyModule } from '../../../interp/ir/verify/verifier.ts';
import { parsePtx } from '../../../interp/ptx/parser.ts';
import { translatePtx } from '../../../interp/ptx/translate.ts';
import { behaviourRunner } from '../../../interp/reference/behaviour.ts';
import { quick } from '../../../interp/refinement/effort.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { judgeCompiled } from '../../../src/check/check.ts';
import { modelOf } from '../../../src/subjects/common/ptx-model.ts';

const parsed = (text) => parsePtx(`.version 8.0 .target sm_90 .address_size 64\n${text}`);
const old = programOf(readModule('define i32 @f(i32 %a) {\n  ret i32 0\n}'), 'f');

/** Code that leaves in `r` the short address of the word at index `a` of `m`, and so reads 7 there. */
test.each([
  ['an offset', 'mov.u32 r, m; shl.b32 s, a, 2; add.s32 r, r, s', 3n],
  ['mad', 'mov.u32 s, m; mad.lo.s32 r, a, 4, s', 3n],
  ['offsets that wrap', 'mov.u32 r, m; add.s32 r, r, a; add.s32 r, r, a; add.s32 r, r, 12', 0x8000_0000n],
  ['cvta', 'mov.u64 w, m; cvta.shared.u64 w, w; add.s64 w, w, 12; cvta.to.shared.u64 w, w; cvt.u32.u64 r, w', 0n],
  ['and back', 'mov.u32 r, m; cvt.u64.u32 w, r; add.s64 w, w, 12; cvt.u32.u64 r, w', 0n],
  ['a loop', 'mov.u32 r, m; L: add.s32 r, r, 4; sub.s32 a, a, 1; setp.ne.s32 p, a, 0; @p bra L', 3n],
  ['selp', 'mov.u32 r, m; add.s32 s, r, 12; setp.eq.s32 p, a, 0; selp.b32 r, r, s, p', 1n],
])('a 32-bit address keeps its object through %s', (_, code, argument) => {
  const program = translatePtx(
    parsed(`.func (.param .b32 out) f(.param .b32 x) {
      .shared .align 4 .b8 m[16]; .reg .b32 a, r, s; .reg .b64 w; .reg .pred p;
      ld.param.b32 a, [x]; st.shared.b32 [m+8], 5; st.shared.b32 [m+12], 7; ${code};
      ld.shared.b32 s, [r]; ld.shared.b32 r, [r+-4]; mad.lo.s32 r, r, 10, s; st.param.b32 [out], r; }`),
    old,
  );
  verifyModule(program.module);
  expect(instructionsOf(program.fn).filter(({ op }) => op === 'inttoptr')).toEqual([]);
  expect(behaviourRunner(program, inputShape(old))([argument]).lanes).toEqual([57n]);
});

test('shared variables are in address space 3, and have no initial value', () => {
  const { module } = translatePtx(
    parsed(`.extern .shared .align 16 .b8 dynamic[];
      .func (.param .b32 out) f(.param .b32 x) { .shared .b32 own; st.shared.b32 [own], 1; st.shared.b32 [dynamic], 1; }`),
    old,
  );
  expect([...module.globals.values()]).toMatchObject([
    { name: 'own', addressSpace: 3, initializer: { kind: 'undef' } },
    { name: 'dynamic', addressSpace: 3, initializer: undefined, linkage: [] },
  ]);
});

const body = '{\n  store i16 1, ptr %p\n  ret void\n}';
const annotated = `define void @f(ptr %p) ${body}\n!nvvm.annotations = !{!0}
  !0 = !{ptr @f, !"kernel", i32 1, !"maxntidx", i32 64}`;
const kernel = (attribute) => `define ptx_kernel void @f(ptr %p) ${attribute} ${body}`;

test.each([
  [kernel('"nvvm.reqntid"="32"'), '.entry', '.reqntid 32, 1, 1', undefined],
  [kernel('"nvvm.reqntid"="32"'), '.entry', '.reqntid 64', 'its .reqntid was 32,1,1, and is now 64,1,1'],
  [kernel('"nvvm.maxntid"="8,4"'), '.entry', '.minnctapersm 2', 'its .maxntid was 8,4,1, and is now not given'],
  [kernel(''), '.entry', '.maxntid 32', 'its .maxntid was not given, and is now 32,1,1'],
  [kernel(''), '.func', '', 'it was a kernel, and is now a .func'],
  [annotated, '.entry', '.maxntid 64', undefined],
  [annotated, '.entry', '', 'its .maxntid was 64,1,1, and is now not given'],
  [`define void @f(ptr %p) ${body}`, '.entry', '.maxntid 64', undefined],
])('the launch of a kernel must stay as it was (%#)', (ir, kind, directives, reason) => {
  const program = programOf(readModule(ir), 'f');
  const ptx = parsed(`.visible ${kind} f(.param .u64 x) ${directives} {
    .reg .b64 p; ld.param.u64 p, [x]; st.global.u16 [p], 1; }`);
  const result = judgeCompiled(program, modelOf(program, ptx), undefined, { effort: quick });
  expect(result.reason).toBe(reason);
  expect(result.blamesSubject).toBe(reason && true);
});
