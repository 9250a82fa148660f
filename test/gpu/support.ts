import { compare, run } from '../../src/api/library.ts';

const kernelFor =
  (triple, convention, thread, declarations = '') =>
  (body, rest = '', attributes = '') =>
    `target triple = "${triple}"
  define ${convention} void @k(ptr addrspace(1) %x, ptr addrspace(1) %y) ${attributes} {
  entry:
    ${thread}
    %px = getelementptr i32, ptr addrspace(1) %x, i32 %t
    %py = getelementptr i32, ptr addrspace(1) %y, i32 %t
    %v = load i32, ptr addrspace(1) %px
    ${body}
    ret void
  }
  ${declarations}
  ${rest}`;

/** Kernels in which thread %t has loaded %v from x[t], and %py is the address of y[t]. */
export const cuda = kernelFor('nvptx64-nvidia-cuda', 'ptx_kernel', '%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()');
export const amd = kernelFor('amdgcn-amd-amdhsa', 'amdgpu_kernel', '%t = call i32 @llvm.amdgcn.workitem.id.x()');
export const opencl = kernelFor(
  'spir64',
  'spir_kernel',
  '%id = call i64 @_Z12get_local_idj(i32 0)\n%t = trunc i64 %id to i32',
  'declare i64 @_Z12get_local_idj(i32)',
);

/** Ends a body that has computed %r. */
export const kept = (body) => `${body}\nstore i32 %r, ptr addrspace(1) %py`;

export const upTo = (count) => [...Array(count).keys()];

/** One block's run, in which x[t] is 100 + t and y starts as zeros. */
export function runBlock(kernel, threads, options = {}) {
  const args = `[${upTo(threads).map((t) => 100 + t)}], [${upTo(threads).fill(0)}]`;
  return run(kernel, { args, block: [threads], ...options });
}

/** What that run leaves in y. */
export const leftBy = (...given) => runBlock(...given).memory['%y'].map(Number);

export const verdictOn = (before, after, options = {}) =>
  compare(before, after, { effort: 'quick', ...options }).results[0];
