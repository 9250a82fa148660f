import { expect, test } from 'vitest';
import { i64 } from '../../interp/ir/types.ts';
import { InputBatch } from '../../interp/signature/inputs.ts';
import { pieceOf, thinned } from '../../src/check/admission.ts';
import { backend, checkText, needTarget, script, verdictsOf } from './cpu-support.ts';

const squares = (name) => `define void @${name}(ptr %m) {
entry:
  %data = load ptr, ptr %m
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr half, ptr %data, i32 %i
  %x = load half, ptr %at
  %square = fmul half %x, %x
  store half %square, ptr %at
  %next = add i32 %i, 1
  %${name} = icmp ult i32 %next, 1000
  br i1 %${name}, label %loop, label %exit
exit:
  ret void
}
`;

test('a loop over 1,000 elements is decided, and its last element counts', async (context) => {
  needTarget(context, 22, 'x86_64');
  const tool = script('short-llc', `sed '/%short = /s/1000/999/' | llc-22 "$@"`);
  const rulings = await checkText(backend(tool), squares('whole') + squares('short'));
  expect(verdictsOf(rulings)).toEqual({ whole: 'passed', short: 'mismatch' });
});

test('a batch without room keeps inputs from all over, and those that the reference ran', () => {
  const chosen = Uint32Array.of(0, 1, 2, 3, 4, 5, 6, 7, 20, 21);
  expect(thinned({ chosen, referred: 2, vacuous: 1 }, 4)).toEqual({
    chosen: Uint32Array.of(0, 4, 20, 21),
    referred: 2,
    vacuous: 1,
  });
});

test('the pieces of a batch hold all its inputs', () => {
  const rows = [[1n << 40n], ['poison'], [3n], [4n], [5n << 33n]];
  const batch = InputBatch.of([{ role: 'argument', type: i64, owner: 0, index: 0 }], rows);
  const pieces = [0, 2, 4].map((from) => pieceOf(batch, from, from + 2));
  expect(pieces.flatMap((piece) => Array.from({ length: piece.count }, (_, at) => piece.row(at)))).toEqual(rows);
});
