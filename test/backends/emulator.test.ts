import { expect, test } from 'vitest';
import { backend, checkText, needTarget, verdictsOf } from './cpu-support.ts';

const sum =
  'define <8 x float> @sum(<8 x float> %a, <8 x float> %b) { %r = fadd <8 x float> %a, %b  ret <8 x float> %r }';
const choice = 'define i64 @choice(i1 %c, i64 %a) { %r = select i1 %c, i64 %a, i64 0  ret i64 %r }';

test('qemu gets the extensions and the vector length that the flags name', async (context) => {
  needTarget(context, 22, 'riscv64');
  const rulings = await checkText(backend('llc-22', 'riscv64', ['-mattr=+v,+zvl256b']), sum);
  expect(verdictsOf(rulings)).toEqual({ sum: 'passed' });
});

test('an extension that qemu lacks is unsupported, in the functions that use it', async (context) => {
  needTarget(context, 22, 'riscv64');
  const rulings = await checkText(backend('llc-22', 'riscv64', ['-mattr=+xmipscmov']), `${choice}\n${sum}`);
  expect(rulings.choice).toMatchObject({ verdict: 'unsupported', reason: expect.stringContaining('xmipscmov') });
  expect(rulings.sum.verdict).toBe('passed');
});
