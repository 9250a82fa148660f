import { describe, expect, test } from 'vitest';
import { amd, cuda, kept, leftBy, opencl, runBlock, upTo, verdictOn } from './support.ts';

const tile = '@s = internal addrspace(3) global [64 x i32] undef';
const at = (name, index) => `%${name} = getelementptr i32, ptr addrspace(3) @s, i32 ${index}`;
const put = `${at('own', '%t')}\nstore i32 %v, ptr addrspace(3) %own`;
const get = (distance, name = 'r') =>
  `%${name}.i = xor i32 %t, ${distance}\n${at(`${name}.p`, `%${name}.i`)}\n%${name} = load i32, ptr addrspace(3) %${name}.p`;
const sync = 'call void @llvm.nvvm.barrier0()';
const syncWarp = 'call void @llvm.nvvm.bar.warp.sync(i32 -1)';
const swap = (barrier, distance = 32) => cuda(kept(`${put}\n${barrier}\n${get(distance)}`), tile);
const onlyIf = (condition, body) =>
  `%c = ${condition}\nbr i1 %c, label %then, label %end\nthen:\n${body}\nbr label %end\nend:`;
/** The same program in other words, so that it is run. */
const reworded = (kernel) => kernel.replace('%v = load i32,', '%w = add i32 %t, 1\n%v = load i32,');
const block = [64];

describe('barriers', () => {
  const inOpenCl = (flags) =>
    opencl(kept(`${put}\ncall void @_Z7barrierj(i32 ${flags})\n${get(32)}`), `${tile}\ndeclare void @_Z7barrierj(i32)`);
  const onAmd = (barrier) => amd(kept(`${put}\n${barrier}\n${get(32)}`), tile);

  test.for([
    ['CUDA', swap(sync), swap('')],
    ['CUDA, narrowed to a warp', swap(sync), swap(syncWarp)],
    ['OpenCL, with the flag of the other memory', inOpenCl(1), inOpenCl(2)],
    ['AMDGPU', onAmd('call void @llvm.amdgcn.s.barrier()'), onAmd('')],
  ])('a lost one is a race, at a launch that the search finds: %s', ([, right, wrong]) => {
    expect(leftBy(right, 64)).toEqual(upTo(64).map((t) => 100 + (t ^ 32)));
    expect(verdictOn(right, wrong)).toMatchObject({ verdict: 'mismatch', class: 'race' });
  });

  test('one for the warp is enough within a warp', () => {
    // If x and y overlap, the barrier also parts the loads of one warp from the stores of another.
    const apart = (kernel) => kernel.replace('%x,', 'noalias %x,');
    expect(verdictOn(apart(swap(sync, 1)), apart(swap(syncWarp, 1)), { block }).verdict).toBe('passed');
  });

  test('a second one may go', () => {
    expect(verdictOn(swap(`${sync}\n${sync}`), swap(sync), { block }).verdict).toBe('passed');
  });

  test('a store that overtakes an earlier load is a race, whichever thread runs first', () => {
    const body = (barrier) => `${put}\n${sync}\n${kept(get(1))}\n${barrier}
      ${onlyIf('icmp eq i32 %t, 63', 'store i32 0, ptr addrspace(3) %own')}`;
    expect(verdictOn(cuda(body(sync), tile), cuda(body(''), tile), { block }).class).toBe('race');
  });

  const divergent = cuda(kept(`${put}\n${onlyIf('icmp ult i32 %t, 40', sync)}\n${get(1)}`), tile);

  test('a divergent one is UB', () => {
    expect(JSON.stringify(runBlock(divergent, 64))).toContain('thread 40 never comes there');
    expect(verdictOn(swap(sync, 1), divergent).verdict).toBe('mismatch');
  });

  test('a kernel that races at every launch is not passed', () => {
    const result = verdictOn(swap('', 1), swap('', 2));
    expect(result).toMatchObject({ verdict: 'undecided', reason: expect.stringContaining('race') });
  });
});

describe('races', () => {
  const guarded = cuda(
    `${onlyIf('icmp eq i32 %t, 0', `%a = load i32, ptr addrspace(3) @s\nstore i32 %v, ptr addrspace(3) @s`)}
    ${sync}\n${kept('%r = load i32, ptr addrspace(3) @s')}`,
    tile,
  );

  test('a speculated load may race', () => {
    const hoisted = guarded
      .replace('%a = load i32, ptr addrspace(3) @s', '')
      .replace('%c =', '%a = load i32, ptr addrspace(3) @s\n%c =');
    expect(verdictOn(guarded, hoisted, { block }).verdict).toBe('passed');
  });

  test('a speculated store may not, even of the value that is there', () => {
    const right = cuda(`${sync}\n${onlyIf('icmp eq i32 %t, 0', 'store i32 1, ptr addrspace(1) %y')}`);
    const wrong = cuda(`${sync}\nstore i32 1, ptr addrspace(1) %y`);
    expect(verdictOn(right, wrong)).toMatchObject({ verdict: 'mismatch', class: 'race' });
  });

  test('a shuffle whose mask leaves out a lane that calls it is UB', () => {
    const shuffle = (mask) =>
      cuda(kept(`%r = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 ${mask}, i32 %v, i32 1, i32 31)`));
    expect(verdictOn(shuffle(-1), shuffle(0x7fffffff)).verdict).toBe('mismatch');
  });
});

describe('atomics', () => {
  const update = (op, ordering = 'monotonic', operand = '%v') =>
    `%r = atomicrmw ${op} ptr addrspace(1) %y, i32 ${operand} ${ordering}`;
  const floatSum = (op) =>
    cuda(`%f = bitcast i32 %v to float\n%r = atomicrmw ${op} ptr addrspace(1) %y, float %f monotonic`);

  test.for([
    ['another operator', cuda(update('add')), cuda(update('sub'))],
    ['another float operator', floatSum('fadd'), floatSum('fmax')],
    ['a signed maximum for an unsigned one', cuda(update('umax')), cuda(update('max'))],
    [
      'a plain load and store',
      cuda(update('add')),
      cuda('%o = load i32, ptr addrspace(1) %y\n%n = add i32 %o, %v\nstore i32 %n, ptr addrspace(1) %y'),
    ],
  ])('%s is a mismatch', ([, right, wrong]) => {
    expect(verdictOn(right, wrong).verdict).toBe('mismatch');
  });

  test('one update for the whole warp is as good as one for each lane', () => {
    const merged = cuda(`%s = call i32 @llvm.nvvm.redux.sync.add(i32 %v, i32 -1)\n%lane = and i32 %t, 31
      ${onlyIf('icmp eq i32 %lane, 0', update('add', 'monotonic', '%s'))}`);
    expect(verdictOn(cuda(update('add')), merged, { block }).verdict).toBe('passed');
  });

  test('their order raises no alarm', () => {
    const ticket = '%r = atomicrmw add ptr addrspace(1) %x, i32 1 monotonic';
    const kernel = (body) => cuda(kept(body)).replace(/%v = load.*/, '');
    // The odd threads now come first.
    const late = `%odd = trunc i32 %t to i1
      br i1 %odd, label %first, label %wait
    first:
      ${ticket.replace('%r', '%a')}
      br label %wait
    wait:
      %early = phi i32 [%a, %first], [0, %entry]
      ${sync}
      br i1 %odd, label %end, label %second
    second:
      ${ticket.replace('%r', '%b')}
      br label %end
    end:
      %r = phi i32 [%early, %wait], [%b, %second]`;
    expect(verdictOn(kernel(ticket), kernel(late), { block }).verdict).not.toBe('mismatch');
  });

  test('a weaker ordering is never green', () => {
    const result = verdictOn(cuda(update('add', 'release')), cuda(update('add')), { block });
    expect(result).toMatchObject({ verdict: 'undecided', reason: expect.stringContaining('release') });
  });
});

describe('the launch', () => {
  const masked = (mask, attributes) => cuda(kept(`%r = and i32 %t, ${mask}`), '', attributes);

  test.for([31, 63, 255, 511])('ids go past %i', (mask) => {
    expect(verdictOn(masked(1023), masked(mask)).verdict).toBe('mismatch');
  });

  test('ids stay within what the kernel or the user gives', () => {
    const promise = '"nvvm.maxntid"="32"';
    expect(verdictOn(masked(63, promise), masked(31, promise)).verdict).toBe('passed');
    expect(verdictOn(masked(63), masked(31), { block: [32] }).verdict).toBe('passed');
    expect(verdictOn(masked(63), masked(31), { block: [33] }).verdict).toBe('mismatch');
  });

  test('a pass may not narrow the promise', () => {
    expect(verdictOn(masked(63), masked(63, '"nvvm.maxntid"="32"')).verdict).toBe('undecided');
  });

  test('a block that the kernel forbids is refused', () => {
    const kernel = masked(63, '"nvvm.reqntid"="32"');
    expect(verdictOn(kernel, reworded(kernel), { block }).reason).toContain('needs a block of 32');
    expect(() => verdictOn(kernel, kernel, { block: [2048] })).toThrow('block must have');
  });

  test('a matrix instruction is unsupported, by name', () => {
    const kernel = amd(
      '%m = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float 1.0, float 1.0, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)\nstore <4 x float> %m, ptr addrspace(1) %y',
    );
    expect(verdictOn(kernel, reworded(kernel))).toMatchObject({
      verdict: 'unsupported',
      reason: expect.stringContaining('mfma'),
    });
  });
});

test('integers in memory that are read as halves get the values of halves', () => {
  const product = (last) =>
    cuda(`%pair = bitcast i32 %v to <2 x half>
    ${upTo(8)
      .map((at) => `%s${at} = fmul <2 x half> ${at ? `%s${at - 1}` : '%pair'}, %pair`)
      .join('\n')}
    %last = ${last} <2 x half> %s7, %s6
    ${kept('%r = bitcast <2 x half> %last to i32')}\n${sync}`);
  // Small integers are subnormal, so their powers are all zero, and negative ones are NaNs.
  expect(verdictOn(product('fadd'), product('fsub'))).toMatchObject({ verdict: 'mismatch', inputs: 1 });
});

test('two additions in inline PTX are each rounded', () => {
  const add = (sum, a, b) => `%${sum} = call i16 asm "add.f16 $0, $1, $2;", "=h,h,h"(i16 %${a}, i16 %${b})`;
  const sumOf = (body) => `target triple = "nvptx64"\ndefine i16 @f(i16 %a, i16 %b, i16 %c) {\n${body}\nret i16 %r\n}`;
  const inFloat = `${['a', 'b', 'c'].map((name) => `%${name}.h = bitcast i16 %${name} to half\n%${name}.f = fpext half %${name}.h to float`).join('\n')}
    %s = fadd float %a.f, %b.f
    %t = fadd float %s, %c.f
    %h = fptrunc float %t to half
    %r = bitcast half %h to i16`;
  // 2048 + 1 is a tie, and stays 2048.
  const result = verdictOn(sumOf(`${add('s', 'a', 'b')}\n${add('r', 's', 'c')}`), sumOf(inFloat), {
    args: '0x6800, 0x3c00, 0x3c00',
  });
  expect(result).toMatchObject({ verdict: 'mismatch', expected: '0x6800', actual: '0x6801' });
});

test('the guard of each statement of inline PTX is tried both ways', () => {
  const load = (at) => `%i${at} = or i32 %t, ${32 * at}
    %c${at} = icmp slt i32 %i${at}, %n
    %p${at} = getelementptr i32, ptr addrspace(1) %x, i32 %i${at}
    %v${at} = call i32 asm sideeffect "mov.u32 $0, 0; @$2 ld.global.b32 $0, [$1];", "=r,l,b"(ptr addrspace(1) %p${at}, i1 %c${at})`;
  const kernel = (op) =>
    cuda(
      kept(`${[0, 7].map(load).join('\n')}\n${syncWarp}\n%r = ${op} i32 %v0, %v7`),
      '',
      '"nvvm.reqntid"="32"',
    ).replace('%y)', '%y, i32 %n)');
  expect(verdictOn(kernel('add'), kernel('sub')).verdict).toBe('mismatch');
});
