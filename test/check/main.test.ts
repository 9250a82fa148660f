import { describe, expect, test } from 'vitest';
import { parseModule } from '../../interp/ir/parse/parser.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { comparePrograms, pairFunctions } from '../../src/check/compare.ts';
import { functionResultOf } from '../../src/triage/evidence.ts';
import { backend, checkText, needTarget, script } from '../backends/cpu-support.ts';

/** The key is neither a constant nor one step from one, so only a run of `main` finds it. */
const program = ({ rare = 'fadd', last = 'fadd', hasMain = true, tag = '' } = {}) => `
@format = private constant [4 x i8] c"%f\\0A\\00"
declare ptr @malloc(i64)
declare i32 @printf(ptr, ...)
define half @f(ptr %box, ptr %other) {
  %data = load ptr, ptr %box
  %key = load i64, ptr %data
  %square = mul i64 %key, %key
  %mixed = xor i64 %square, %key
  %hash = mul i64 %mixed, %mixed
  %is = icmp eq i64 %hash, ${(() => {
    const key = 0x1234_5678_9abcn * 3001n;
    return BigInt.asIntN(64, (BigInt.asUintN(64, key * key) ^ key) ** 2n);
  })()}
  %a = load half, ptr %other
  %usual = fadd half %a, 1.0
  %rare = ${rare} half %a, 1.0
  %r = select i1 %is, half %rare, half %usual
  ret half %r
}
define i32 @${hasMain ? 'main' : 'other'}() {
entry:
  %box = alloca ptr
  %data = call ptr @malloc(i64 16)
  store ptr %data, ptr %box
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %key = phi i64 [0, %entry], [%sum, %loop]
  %sum = add i64 %key, ${0x1234_5678_9abcn}
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 3001
  br i1 %done, label %exit, label %loop
exit:
  store i64 %sum, ptr %data
  %other = getelementptr i8, ptr %data, i64 8
  store half 3.0, ptr %other, !tbaa !3
  %bits = load i16, ptr %other${tag}
  %v = call half @f(ptr %box, ptr %other)
  %w = ${last} half %v, 2.0
  %x = fpext half %w to double
  %n = call i32 (ptr, ...) @printf(ptr @format, double %x)
  ret i32 0
}
!0 = !{!"root"}
!1 = !{!"half", !0, i64 0}
!2 = !{!"short", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}`;

function judged(name, common, change) {
  const pairs = pairFunctions(parseModule(program(common)), parseModule(program({ ...common, ...change })));
  const pair = pairs.find(({ before }) => before.fn.name === name);
  return functionResultOf('', name, comparePrograms(pair, { effort: quick }));
}

describe('the calls that main makes', () => {
  test('show a fault that the search misses', () => {
    expect(judged('f', { hasMain: false }, { rare: 'fsub' }).verdict).toBe('passed');
    expect(judged('f', {}, { rare: 'fsub' })).toMatchObject({
      verdict: 'mismatch',
      expected: '0x4400',
      actual: '0x4000',
    });
  });

  test('are recorded though it breaks its !tbaa', () => {
    expect(judged('f', { tag: ', !tbaa !4' }, { rare: 'fsub' }).verdict).toBe('mismatch');
  });

  test('are run on a back end', async (context) => {
    needTarget(context, 22, 'x86_64');
    const faulty = script('llc-with-a-rare-fault', `sed 's/%rare = fadd/%rare = fsub/' | llc-22 "$@"`);
    const { f, main } = await checkText(backend(faulty), program());
    expect([f.verdict, main.verdict]).toEqual(['mismatch', 'mismatch']);
  });
});

describe('main', () => {
  test('has one input', () => {
    expect(judged('main', {}, { last: 'fadd nnan' })).toMatchObject({ verdict: 'passed', inputs: 1 });
  });

  test('does not pass if it fails after a result that is made up', () => {
    const ending = (last) =>
      parseModule(`declare i32 @unknown()
        define i32 @main() {
        entry: br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]  %next = add i32 %i, 1  %more = icmp ult i32 %next, 1000
          br i1 %more, label %loop, label %end
        end:
          %n = call i32 @unknown()  %wrong = icmp ne i32 %n, 12345  %r = ${last}  ret i32 %r
        }`);
    const [pair] = pairFunctions(ending('zext i1 %wrong to i32'), ending('select i1 %wrong, i32 1, i32 0'));
    expect(comparePrograms(pair, { effort: quick })).toMatchObject({
      verdict: 'undecided',
      reason: 'it returns a failure after @unknown, which is not modelled',
    });
  });

  test('must print the same', () => {
    expect(judged('main', {}, { last: 'fsub' })).toMatchObject({ verdict: 'mismatch', call: 'printf' });
  });

  test('is not blamed for a difference if it breaks its !tbaa', () => {
    const common = { tag: ', !tbaa !4' };
    expect(judged('main', common, { last: 'fadd nnan' }).verdict).toBe('passed');
    expect(judged('main', common, { last: 'fsub' })).toMatchObject({
      verdict: 'undecided',
      reason: expect.stringContaining('!tbaa'),
    });
  });
});
