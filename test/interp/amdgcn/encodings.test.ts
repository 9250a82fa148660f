// How constants are widened, which half is meant, and where sources differ. The expected values are those of AMD's manuals.
import { expect, test } from 'vitest';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { checkFunctions } from '../../../src/check/check.ts';
import { judgeOptionsOf } from '../../../src/check/options.ts';
import { openSubject } from '../../../src/subjects/open.ts';
import { needTools } from '../../support/environment.ts';
import { agrees, fileFor, judged } from './support.ts';

/** For `i64 @f(i64 %a)`, which gives `result` on this input. */
function resultOf(processor, code, input, result) {
  const text = fileFor(processor, `${code}; s_setpc_b64 s[30:31]`.replaceAll('; ', '\n'));
  return judged(`define i64 @f(i64 %a) {\nret i64 ${BigInt.asIntN(64, result)}\n}`, text, [`${input}`]);
}

const move = (literal) => `s_mov_b64 s[4:5], ${literal}; v_mov_b64 v[0:1], s[4:5]`;
const signed = 's_ashr_i64 s[4:5], 0x80000000, 0; v_mov_b64 v[0:1], s[4:5]';
const classTest = 'v_cmp_class_f16_e64 s0, v0.l, 0.15915494; v_cndmask_b32_e64 v0, 0, 1, s0';

test.each([
  ['an unsigned literal has zeros above it', 'gfx942', move('0xffffffffffffff00'), 0n, 0xffffff00n, -256n],
  ['an inline constant has its sign above it', 'gfx942', move('-16'), 0n, -16n, 0xfffffff0n],
  ['a signed literal has its sign above it', 'gfx942', signed, 0n, -0x80000000n, 0x80000000n],
  ['the exponent 1.0 is 0x3c00', 'gfx900', 'v_ldexp_f16_e64 v0, v0, 1.0', 0x3c00n, 0x7c00n, 0x3c00n],
  ['the classes 1/(2 pi) are 0x3118', 'gfx1100', classTest, 0xbc00n, 1n, 0n],
  ['a count may be an upper half', 'gfx1100', 'v_alignbit_b32 v0, 0, 64, v0.h', 0x20001n, 16n, 32n],
  ['a count of 4 shifts', 'gfx942', 'v_lshl_add_u64 v[0:1], 1, v0, 0', 4n, 16n, 1n],
  ['a count of 5 does not', 'gfx942', 'v_lshl_add_u64 v[0:1], 1, v0, 0', 5n, 1n, 32n],
  ['v_mac_f16 may clear the upper half', 'gfx900', 'v_mac_f16 v0, 0, v1', 0x12343c00n, 0x3c00n, 0xffff3c00n],
  ['v_mac_f16 may keep it', 'gfx900', 'v_mac_f16 v0, 0, v1', 0x12343c00n, 0x12343c00n, 0x12340000n],
])('%s', (_, processor, code, input, right, wrong) => {
  expect(agrees(resultOf(processor, code, input, right))).toBe(true);
  expect(resultOf(processor, code, input, wrong).verdict).toBe('mismatch');
});

test('only for equal operands is the scc of s_max open', () => {
  const code = 'v_readfirstlane_b32 s4, v0; s_max_i32 s4, s4, 7; s_cselect_b32 s4, 1, 0; v_mov_b32 v0, s4';
  const accepted = (input) => [0n, 1n].filter((scc) => agrees(resultOf('gfx900', code, input, scc)));
  expect([6n, 7n, 8n].map(accepted)).toEqual([[0n], [0n, 1n], [1n]]);
});

test.each(['v_add_nc_u32 v0, v0.h, v1', 'v_dual_dot2acc_f32_f16 v0, 1.0, v1 :: v_dual_mov_b32 v1, 0'])(
  '%s is not guessed at',
  (code) => expect(resultOf('gfx1100', code, 0n, 0n).verdict).toBe('unsupported'),
);

test('a bfloat is not guessed at in assembly that may be older than LLVM 18', () => {
  const ir = 'define bfloat @f(bfloat %a) {\nret bfloat %a\n}';
  const text = fileFor('gfx900', 's_setpc_b64 s[30:31]\n.size f, 4\n; ScratchSize: 0');
  expect(judged(ir, text, ['1.0']).verdict).toBe('unsupported');
  expect(agrees(judged(ir, `${text}.set f.private_seg_size, 0\n`, ['1.0']))).toBe(true);
});

test.for([[[]], [['-global-isel']]])('llc-16 %j passes a bfloat in its own way', async ([flags], context) => {
  needTools(context, 'llc-16');
  const module = readModule(
    `define i16 @f({ i32, bfloat } %s) { %a = extractvalue { i32, bfloat } %s, 1 %r = bitcast bfloat %a to i16 ret i16 %r }
     define bfloat @g(i16 %a) { %r = bitcast i16 %a to bfloat ret bfloat %r }`,
    'f.ll',
  );
  const triple = 'amdgcn-amd-amdhsa';
  const llc = await openSubject({
    kind: 'llc',
    tool: 'llc-16',
    triple,
    flags,
    onlyUserModules: true,
    timeoutMs: 120_000,
  });
  const results = await checkFunctions(llc, module, ['f', 'g'], judgeOptionsOf({ effort: 'quick' }));
  expect(results.map(agrees)).toEqual([true, true]);
});
