import { describe, expect, test } from 'vitest';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { quick, thorough } from '../../interp/refinement/effort.ts';
import { TestedInputs } from '../../interp/refinement/tested-inputs.ts';
import { inputKind } from '../../interp/signature/inputs.ts';
import { comparePrograms, pairFunctions } from '../../src/check/compare.ts';
import { rowOfArgs } from '../../src/check/input-rows.ts';
import { judgeOptionsOf } from '../../src/check/options.ts';
import { backend, checkText, needTarget } from '../backends/cpu-support.ts';
import { binary, judged, longLoop } from './support.ts';

const judgedWith = (before, after, options) =>
  comparePrograms(pairFunctions(readModule(before, 'a'), readModule(after, 'b'))[0], options);
/** The same sum, in a region of too many bits for a proof. */
const negated = (text) => text.replace('%r = fadd half %y, %b', '%n = fneg half %b\n%r = fsub half %y, %n');

describe('a long loop', () => {
  test.for([
    [4096, 'i32'],
    [4096, 'i128'],
    [50_000, 'i32'],
  ])('of %i trips on %s shows an fsub at its end', ([trips, counter]) => {
    expect(judged(longLoop(trips, 'fadd', counter), longLoop(trips, 'fsub', counter)).verdict).toBe('mismatch');
  });

  test('passes on at least 256 inputs, though the filter gives up at first', () => {
    const loop = longLoop(30_000, 'fadd');
    const { verdict, inputs } = judgedWith(loop, negated(loop), { effort: quick });
    expect(verdict).toBe('passed');
    expect(inputs).toBeGreaterThanOrEqual(256);
  });

  test('is undecided, and says how many inputs ran, where 256 cost too much', () => {
    const loop = longLoop(4096, 'fadd', 'i128');
    const { verdict, reason, blamesSubject } = judgedWith(loop, negated(loop), { effort: quick });
    expect([verdict, blamesSubject]).toEqual(['undecided', undefined]);
    expect(reason).toMatch(/^only \d+ inputs? tested something, and a pass needs 256/);
  });

  test('is run to its end though most inputs pass it by', () => {
    const guarded = (last) =>
      longLoop(100_000, last)
        .replace('br label %loop', '%c = fcmp ogt half %b, 1.0\nbr i1 %c, label %loop, label %early')
        .replace('exit:', 'early:\nret half %a\nexit:');
    expect(judged(guarded('fadd'), guarded('fsub')).verdict).toBe('mismatch');
  });

  test('passes in machine code on at least 256 inputs', async (context) => {
    needTarget(context, 22, 'x86_64');
    const { f } = await checkText(backend('llc-22'), longLoop(30_000, 'fadd'));
    expect(f.verdict).toBe('passed');
    expect(f.inputs).toBeGreaterThanOrEqual(256);
  });
});

test('an endless loop in both programs is undecided, and not the fault of the subject', () => {
  const endless = longLoop(1, 'fadd').replace('%i, 1', '%i, 2');
  const { verdict, reason, blamesSubject } = judgedWith(endless, negated(endless), { effort: quick });
  expect([verdict, reason, blamesSubject]).toEqual(['undecided', 'the step limit was reached', undefined]);
});

test('a function that only the reference can run gets 256 inputs in a campaign too', () => {
  const loop = longLoop(2, 'fadd', 'i128');
  const { verdict, inputs } = judgedWith(loop, negated(loop), { effort: quick });
  expect(verdict).toBe('passed');
  expect(inputs).toBeGreaterThanOrEqual(256);
});

test('a function that has UB on nearly every input does not pass on the few others', () => {
  const narrow = binary(`%p = fcmp oeq half %a, 1.0\n%q = fcmp oeq half %b, 1.0\n%c = and i1 %p, %q
      br i1 %c, label %sum, label %never\nnever:\nunreachable\nsum:\n%y = fneg half %a\n%r = fadd half %y, %b`);
  expect(judged(narrow, negated(narrow), { effort: 'quick' })).toMatchObject({
    verdict: 'undecided',
    reason: expect.stringMatching(/tested something/),
  });
});

test.for([
  [{ special: 1, aimed: 1, random: 254 }, /^$/],
  [{ special: 1, aimed: 1, random: 253 }, /only 255 inputs tested something, and a pass needs 256/],
  [{ aimed: 150, random: 150 }, /no special one did/],
  [{ special: 150, random: 150 }, /no aimed one did/],
  [{ special: 150, aimed: 150 }, /no random one did/],
])('a pass needs 256 inputs, and some of each kind: %j', ([counts, lack]) => {
  const tested = new TestedInputs();
  tested.noteKinds({ kinds: Uint8Array.of(inputKind.special, inputKind.aimed, inputKind.random) });
  for (const [kind, count] of Object.entries(counts)) tested.add(inputKind[kind], count);
  expect(tested.shortfall ?? '').toMatch(lack);
});

describe('inputs on which the old program has a choice and the two differ', () => {
  const before = binary('%r = call half @llvm.fmuladd.f16(half %a, half %b, half %a)');
  const fused = before.replace('fmuladd', 'fma');
  const split = binary('%m = fmul half %a, %b\n%r = fadd half %m, %a');

  test('are all judged before a pass', () => {
    for (const after of [fused, split])
      expect(judgedWith(before, after, { effort: quick })).toMatchObject({ verdict: 'passed', skipped: undefined });
  });

  test('leave the function undecided if some are not', () => {
    const effort = { ...thorough, budgetSteps: 1000, limitSteps: 2000 };
    const reasons = [fused, split].map((after) => judgedWith(before, after, { effort }).reason);
    expect(reasons.join()).toMatch(/on which they differ unjudged/);
  });
});

describe('no budget cuts', () => {
  const spent = { budgetSteps: 0, limitSteps: 0, referenceRuns: 0 };

  test("the user's inputs", () => {
    const rows = [...Array(30).fill('1, 0'), '1, 1'].map(rowOfArgs);
    const options = { ...judgeOptionsOf({ rows }), effort: { ...thorough, ...spent } };
    const against = (op) => judgedWith(longLoop(4096, 'fadd', 'i128'), longLoop(4096, op, 'i128'), options);
    expect(against('fsub').verdict).toBe('mismatch');
    expect(against('fadd nsz')).toMatchObject({ verdict: 'passed', inputs: 31 });
  });

  test('an exhaustive search', () => {
    const wide = (operands) =>
      `define i128 @f(i10 %a) {\n%w = zext i10 %a to i128\n%r = mul i128 ${operands}\nret i128 %r\n}`;
    const effort = { ...judgeOptionsOf({ effort: 'exhaustive' }).effort, ...spent };
    expect(judgedWith(wide('%w, 3'), wide('3, %w'), { effort }).verdict).toBe('proved');
  });
});
