import { describe, expect, test } from 'vitest';
import { Chooser } from '../../interp/reference/chooser.ts';
import { amd, cuda, kept, leftBy, verdictOn } from './support.ts';

const read = (name, register) => `%${name} = call i32 @llvm.nvvm.read.ptx.sreg.${register}()`;
const sync = 'call void @llvm.nvvm.barrier0()';

describe('the search', () => {
  const ids = `${read('x0', 'ctaid.x')}\n${read('y0', 'ctaid.y')}\n${read('width', 'nctaid.x')}`;
  const byBlock = (body) => cuda(kept(`${ids}\n${sync}\n${body}`));

  test.for([
    ['an id past 1', '%r = add i32 %x0, 0', '%r = and i32 %x0, 1'],
    ['a grid that is wide and high', '%r = mul i32 %y0, %width', '%r = add i32 %y0, 0'],
  ])('runs blocks with %s', ([, right, wrong]) => {
    expect(verdictOn(byBlock(right), byBlock(wrong), { block: [4] }).verdict).toBe('mismatch');
  });

  test('runs a block of more than 256 threads', () => {
    const masked = (mask) => cuda(kept(`${sync}\n%r = and i32 %t, ${mask}`));
    expect(verdictOn(masked(1023), masked(255)).verdict).toBe('mismatch');
  });

  test('gives a lone thread a block whose size is no power of two', () => {
    const index = (op) =>
      cuda(kept(`${read('b', 'ctaid.x')}\n${read('n', 'ntid.x')}\n%s = mul i32 %b, %n\n%r = ${op} i32 %s, %t`));
    expect(verdictOn(index('add'), index('or')).verdict).toBe('mismatch');
  });

  test('fills integers that are read as halves with ordinary halves', () => {
    // Only a warp whose 32 halves all lie in [1/8, 8) tells the two apart.
    const tame = (result) =>
      cuda(
        kept(`%low = trunc i32 %v to i16\n%h = bitcast i16 %low to half\n%a = call half @llvm.fabs.f16(half %h)
        %above = fcmp oge half %a, 0.125\n%below = fcmp olt half %a, 8.0\n%is = and i1 %above, %below
        %ayes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %is)\n%all = icmp eq i32 %ayes, -1
        %other = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %v, i32 1, i32 31)
        %r = select i1 %all, i32 ${result}, i32 0`),
      );
    expect(verdictOn(tame('%v'), tame('%other'), { block: [32] }).verdict).toBe('mismatch');
  });
});

describe("HIP's sizes of block and grid", () => {
  const flags = (version) => `declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
    declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
    !llvm.module.flags = !{!0}
    !0 = !{i32 1, !"amdhsa_code_object_version", i32 ${version}}
    !1 = !{i16 1, i16 3}`;
  const loading = (pointer, offset, type, { version = 600, before = '', promise = '' } = {}) =>
    amd(
      kept(`${before}
      %base = call ptr addrspace(4) @llvm.amdgcn.${pointer}.ptr()
      %p = getelementptr i8, ptr addrspace(4) %base, i64 ${offset}
      %size = load ${type}, ptr addrspace(4) %p${promise}
      %r = ${type === 'i16' ? 'zext' : 'bitcast'} ${type} %size to i32`),
      flags(version),
    );

  // The offsets are those of LLVM's AMDGPUUsage and of HSA's kernel dispatch packet.
  test.for([
    ['implicitarg', 0, 'i32', 3],
    ['implicitarg', 12, 'i16', 2],
    ['implicitarg', 12, '<2 x i16>', 0x10002],
    ['implicitarg', 18, 'i16', 0],
    ['dispatch', 4, 'i16', 2],
    ['dispatch', 12, 'i32', 6],
  ])('%s at %i, as %s', ([pointer, offset, type, value]) => {
    expect(leftBy(loading(pointer, offset, type), 2, { grid: [3] })).toEqual([value, value]);
  });

  test('an offset may be selected', () => {
    const before = '%odd = trunc i32 %t to i1\n%at = select i1 %odd, i64 12, i64 18';
    expect(leftBy(loading('implicitarg', '%at', 'i16', { before }), 2)).toEqual([0, 2]);
  });

  test.for([
    ['another axis', loading('implicitarg', 14, 'i16')],
    ['a range that is too narrow', loading('implicitarg', 12, 'i16', { promise: ', !range !1' })],
  ])('%s is a mismatch', ([, wrong]) => {
    expect(verdictOn(loading('implicitarg', 12, 'i16'), wrong).verdict).toBe('mismatch');
  });

  test.for([
    ['another field', { offset: 64 }],
    ['an older code object', { offset: 12, version: 400 }],
  ])('%s is not modelled', ([, { offset, version }]) => {
    const old = loading('implicitarg', offset, 'i16', { version });
    expect(verdictOn(old, amd(kept('%r = add i32 0, 0'), flags(version ?? 600)))).toMatchObject({
      verdict: 'unsupported',
      reason: expect.stringContaining('implicitarg'),
    });
  });
});

test('a run that starts again after a race takes no option that a choice lacks', () => {
  const chooser = new Chooser([3]);
  expect(chooser.choose(4, chooser)).toBe(3);
  chooser.rewind();
  expect(chooser.choose(2, chooser)).toBe(0);
});
