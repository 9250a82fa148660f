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
