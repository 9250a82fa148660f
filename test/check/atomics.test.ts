import { expect, test } from 'vitest';
import { judged } from './support.ts';

const header = 'define half @f(ptr noundef align 2 %p, half noundef %x) {';
const narrow = `${header}\n%old = atomicrmw fadd ptr %p, half %x monotonic, align 2\nret half %old\n}`;

/** The same by a loop on the word around it. `kept` has the bits that are put back. */
const onWord = (kept, sum = 'fadd') => `${header}
entry:
  %word = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -4)
  %address = ptrtoint ptr %p to i32
  %byte = and i32 %address, 3
  %shift = shl i32 %byte, 3
  %mask = shl i32 65535, %shift
  %others = xor i32 %mask, -1
  %first = load i32, ptr %word, align 4
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %down = lshr i32 %seen, %shift
  %bits = trunc i32 %down to i16
  %old = bitcast i16 %bits to half
  %sum = ${sum} half %old, %x
  %sumBits = bitcast half %sum to i16
  %wide = zext i16 %sumBits to i32
  %up = shl i32 %wide, %shift
  %rest = and i32 %seen, ${kept}
  %new = or i32 %rest, %up
  %pair = cmpxchg ptr %word, i32 %seen, i32 %new monotonic monotonic, align 4
  %found = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %exit, label %loop
exit:
  ret half %old
}`;

test.for([
  ['keeps the other bytes', onWord('%others'), 'passed'],
  ['clears the other bytes', onWord('0'), 'mismatch'],
  ['computes something else', onWord('%others', 'fsub'), 'mismatch'],
])('a narrow atomic on the word around it that %s', ([, after, verdict]) => {
  expect(judged(narrow, after, { effort: 'quick' }).verdict).toBe(verdict);
});

test('a plain store may not be widened so', () => {
  const storing = (type, value) => `${header}\nstore ${type} ${value}, ptr %p, align 2\nfence seq_cst\nret half %x\n}`;
  expect(judged(storing('i16', 0), storing('i32', 0), { effort: 'quick' }).verdict).toBe('mismatch');
});

const withTwo = (body) =>
  `define i32 @f(ptr noundef %p, ptr noundef %q, i32 noundef %x) {\n${body.replaceAll('; ', '\n')}\nret i32 %r\n}`;
const loads = (first) =>
  `%a = load atomic i32, ptr %p ${first}, align 4; %b = load atomic i32, ptr %q acquire, align 4; %r = add i32 %a, %b`;
const exchange = (orderings) =>
  `%pair = cmpxchg ptr %p, i32 %x, i32 7 ${orderings}; %r = extractvalue { i32, i1 } %pair, 0`;
const plainLoad = '%r = load i32, ptr %p, align 4';
const atomicLoad = (ordering) => `%r = load atomic i32, ptr %p ${ordering}, align 4`;

test.for([
  ['one of two objects loses its ordering', loads('acquire'), loads('monotonic'), 'undecided'],
  ['a fence takes over an ordering', loads('acquire'), `${loads('monotonic')}; fence acquire`, 'passed'],
  ['a failed exchange loses its ordering', exchange('acquire acquire'), exchange('acquire monotonic'), 'undecided'],
  ['a load is no longer atomic', atomicLoad('monotonic'), plainLoad, 'undecided'],
])('%s', ([, before, after, verdict]) => {
  expect(judged(withTwo(before), withTwo(after), { effort: 'quick' }).verdict).toBe(verdict);
});

const throughSlot = (before, call) =>
  `%slot = alloca i32; %value = alloca i32; store i32 7, ptr %value; store i32 ${before}, ptr %slot; ${call}; %r = load i32, ptr %slot`;
const comparing = (name, operands) => throughSlot('%x', `%done = call i1 @__atomic_${name}(${operands})`);
const subtraction = '%r = atomicrmw sub ptr %p, i32 %x release';

test.for([
  [atomicLoad('acquire'), '%r = call i32 @__atomic_load_4(ptr %p, i32 2)', 'passed'],
  [atomicLoad('acquire'), '%r = call i32 @__atomic_load_4(ptr %p, i32 0)', 'undecided'],
  [atomicLoad('seq_cst'), throughSlot(0, 'call void @__atomic_load(i64 4, ptr %p, ptr %slot, i32 5)'), 'passed'],
  [atomicLoad('seq_cst'), throughSlot(0, 'call void @__atomic_load(i64 3, ptr %p, ptr %slot, i32 5)'), 'mismatch'],
  [subtraction, '%r = call i32 @__atomic_fetch_sub_4(ptr %p, i32 %x, i32 3)', 'passed'],
  [subtraction, '%r = call i32 @__atomic_fetch_add_4(ptr %p, i32 %x, i32 3)', 'mismatch'],
  [
    '%r = atomicrmw xchg ptr %p, i32 %x seq_cst',
    throughSlot('%x', 'call void @__atomic_exchange(i64 4, ptr %p, ptr %slot, ptr %slot, i32 5)'),
    'passed',
  ],
  [exchange('acq_rel acquire'), comparing('compare_exchange_4', 'ptr %p, ptr %slot, i32 7, i32 4, i32 2'), 'passed'],
  [exchange('acq_rel acquire'), comparing('compare_exchange_4', 'ptr %p, ptr %slot, i32 8, i32 4, i32 2'), 'mismatch'],
  [
    exchange('acq_rel acquire'),
    comparing('compare_exchange', 'i64 4, ptr %p, ptr %slot, ptr %value, i32 4, i32 2'),
    'passed',
  ],
  [
    exchange('acq_rel acquire'),
    comparing('compare_exchange', 'i64 4, ptr %p, ptr %value, ptr %slot, i32 4, i32 2'),
    'mismatch',
  ],
])('%s as the call in %s', ([before, after, verdict]) => {
  const [, result, callee, operands] = /call (\w+) (@\w+)\((.*?)\)/.exec(after);
  const declaration = `declare ${result} ${callee}(${operands.replace(/ [%\d]\w*/g, '')})`;
  expect(judged(withTwo(before), `${withTwo(after)}\n${declaration}`, { effort: 'quick' }).verdict).toBe(verdict);
});
