import { expect, test } from 'vitest';
import { amd, cuda, kept, leftBy, opencl, upTo } from './support.ts';

// The expected lanes are from CUDA's programming guide, OpenCL C's specification and LLVM's AMDGPU guide.

const shfl = (mode, distance, bounds) =>
  cuda(kept(`%r = call i32 @llvm.nvvm.shfl.sync.${mode}.i32(i32 -1, i32 %v, i32 ${distance}, i32 ${bounds})`));
/** What CUDA's headers pass for a `width`. */
const segments = (width, last = 31) => ((32 - width) << 8) | last;
const dpp = (control, zeroes) =>
  amd(kept(`%r = call i32 @llvm.amdgcn.update.dpp.i32(i32 7, i32 %v, i32 ${control}, i32 15, i32 15, i1 ${zeroes})`));
const inSubGroup = (name, operands = 'i32 %v') =>
  opencl(
    kept(`%r = call i32 @${name}(${operands})`),
    `declare i32 @${name}(${operands.replaceAll(/ [%\w]+(?=,|$)/g, '')})`,
    '!intel_reqd_sub_group_size !{i32 8}',
  );
const sum = (from, to) => upTo(to - from).reduce((total, at) => total + 100 + from + at, 0);
const everyThird = '%m = urem i32 %t, 3\n%p = icmp eq i32 %m, 0';
const thirdsIn = (first) => upTo(32).reduce((mask, lane) => mask + ((first + lane) % 3 ? 0 : 2 ** lane), 0);

test.for([
  ['__shfl_xor_sync', shfl('bfly', 5, 31), (t) => 100 + (t ^ 5)],
  ['__shfl_down_sync keeps the last lanes', shfl('down', 3, 31), (t) => 100 + (t % 32 < 29 ? t + 3 : t)],
  ['__shfl_up_sync keeps the first lanes', shfl('up', 3, 0), (t) => 100 + (t % 32 < 3 ? t : t - 3)],
  ['__shfl_up_sync in segments', shfl('up', 1, segments(8, 0)), (t) => 100 + (t % 8 ? t - 1 : t)],
  ['__shfl_sync wraps in its segment', shfl('idx', 10, segments(8)), (t) => 100 + t - (t % 8) + 2],
  ['__shfl_xor_sync reads only earlier segments', shfl('bfly', 8, segments(8)), (t) => 100 + (t & ~8)],
  [
    '__ballot_sync',
    cuda(kept(`${everyThird}\n%r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %p)`)),
    (t) => thirdsIn(t & 32),
  ],
  [
    '__syncthreads_count',
    cuda(kept(`${everyThird}\n%n = zext i1 %p to i32\n%r = call i32 @llvm.nvvm.barrier0.popc(i32 %n)`)),
    () => 22,
  ],
  [
    '__match_any_sync',
    cuda(kept('%q = lshr i32 %t, 2\n%r = call i32 @llvm.nvvm.match.any.sync.i32(i32 -1, i32 %q)')),
    (t) => 15 * 2 ** (t & 28),
  ],
  [
    '__reduce_add_sync',
    cuda(kept('%r = call i32 @llvm.nvvm.redux.sync.add(i32 %v, i32 -1)')),
    (t) => sum(t & 32, (t & 32) + 32),
  ],
  [
    'shfl in inline PTX',
    cuda(kept('%r = call i32 asm sideeffect "shfl.sync.bfly.b32 $0, $1, 2, 31, -1;", "=r,r"(i32 %v)')),
    (t) => 100 + (t ^ 2),
  ],
  ['readfirstlane', amd(kept('%r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)')), () => 100],
  ['readlane', amd(kept('%r = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 40)')), () => 140],
  [
    'ds.bpermute takes a byte address',
    amd(kept('%l = xor i32 %t, 33\n%a = shl i32 %l, 2\n%r = call i32 @llvm.amdgcn.ds.bpermute(i32 %a, i32 %v)')),
    (t) => 100 + (t ^ 33),
  ],
  ['row_shr:1 keeps the old value', dpp(0x111, false), (t) => (t % 16 ? 99 + t : 7)],
  ['row_shr:1 with bound_ctrl gives zero', dpp(0x111, true), (t) => (t % 16 ? 99 + t : 0)],
  ['row_mirror', dpp(0x140, false), (t) => 100 + t - (t % 16) + 15 - (t % 16)],
  ['sub_group_reduce_add', inSubGroup('_Z20sub_group_reduce_addi'), (t) => sum(t & ~7, (t & ~7) + 8)],
  ['sub_group_scan_exclusive_add', inSubGroup('_Z28sub_group_scan_exclusive_addi'), (t) => sum(t & ~7, t)],
  ['sub_group_broadcast', inSubGroup('_Z19sub_group_broadcastij', 'i32 %v, i32 3'), (t) => 103 + (t & ~7)],
  ['work_group_reduce_max', inSubGroup('_Z21work_group_reduce_maxi'), () => 163],
])('%s', ([, kernel, expected]) => {
  expect(leftBy(kernel, 64)).toEqual(upTo(64).map(expected));
});

test('lanes that have parted see only each other', () => {
  const kernel = cuda(`%low = icmp ult i32 %t, 5
    br i1 %low, label %some, label %end
  some:
    ${kept('%r = call i32 @llvm.nvvm.activemask()')}
    br label %end
  end:`);
  expect(leftBy(kernel, 8)).toEqual([31, 31, 31, 31, 31, 0, 0, 0]);
});

test.for([
  ['add', 'i32 %v', sum(0, 8)],
  ['umax', 'i32 %v', 107],
  ['or', 'i32 %t', 7],
  ['uinc_wrap', 'i32 4', 3],
])('atomicrmw %s by every thread', ([update, operand, expected]) => {
  const kernel = cuda(`%o = atomicrmw ${update} ptr addrspace(1) %y, ${operand} monotonic`);
  expect(leftBy(kernel, 8)[0]).toBe(expected);
});

test('every block of the grid runs', () => {
  const kernel = cuda('%o = atomicrmw add ptr addrspace(1) %py, i32 %v monotonic');
  expect(leftBy(kernel, 2, { grid: [3, 2] })).toEqual([600, 606]);
});
