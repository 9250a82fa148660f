import { expect, test } from 'vitest';
import { randomFor } from '../../../fuzz/random.ts';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { Interpreter } from '../../../interp/reference/interpreter.ts';
import { Judge } from '../../../interp/refinement/judge.ts';
import { screen } from '../../../interp/refinement/screen.ts';
import { screening } from '../../../interp/refinement/screening.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { loopInputs } from '../batch/paged-compare.ts';
import { programFrom } from '../batch/support.ts';

const scalarLoop = `
  scalar: %i = phi i64 [ %start, %rest ], [ %next, %scalar ]
    %from = getelementptr inbounds half, ptr %x, i64 %i
    %to = getelementptr inbounds half, ptr %out, i64 %i
    %v = load half, ptr %from, align 2
    %w = fmul half %v, 3.0
    store half %w, ptr %to, align 2
    %next = add nuw i64 %i, 1
    %more = icmp slt i64 %next, %n
    br i1 %more, label %scalar, label %end
  end: ret void }`;

const original = `define void @f(ptr %out, ptr %x, i64 %n) {
  rest: %start = add i64 0, 0
    %any = icmp sgt i64 %n, 0
    br i1 %any, label %scalar, label %end ${scalarLoop}`;

const vectorised = `define void @f(ptr %out, ptr %x, i64 %n) {
  entry: %whole = and i64 %n, -4
    %bytes = shl i64 %n, 1
    %outEnd = getelementptr i8, ptr %out, i64 %bytes
    %xEnd = getelementptr i8, ptr %x, i64 %bytes
    %below = icmp ult ptr %out, %xEnd
    %above = icmp ult ptr %x, %outEnd
    %meet = and i1 %below, %above
    %few = icmp slt i64 %n, 4
    %skip = or i1 %few, %meet
    br i1 %skip, label %rest, label %vector
  vector: %j = phi i64 [ 0, %entry ], [ %jNext, %vector ]
    %froms = getelementptr inbounds half, ptr %x, i64 %j
    %tos = getelementptr inbounds half, ptr %out, i64 %j
    %vs = load <4 x half>, ptr %froms, align 2, !alias.scope !0
    %ws = fmul <4 x half> %vs, splat (half 3.0)
    store <4 x half> %ws, ptr %tos, align 2, !noalias !0
    %jNext = add nuw i64 %j, 4
    %again = icmp ne i64 %jNext, %whole
    br i1 %again, label %vector, label %rest
  rest: %start = phi i64 [ 0, %entry ], [ %whole, %vector ]
    %any = icmp slt i64 %start, %n
    br i1 %any, label %scalar, label %end ${scalarLoop}
  define internal void @put(ptr noalias %to, ptr noalias %from) {
    %v = load half, ptr %from
    %w = fmul half %v, 3.0
    store half %w, ptr %to
    ret void }
  !0 = !{!1}
  !1 = distinct !{!1, !2}
  !2 = distinct !{!2}
  !3 = !{!"root"}
  !4 = !{!"a", !3, i64 0}
  !5 = !{!"b", !3, i64 0}
  !6 = !{!4, !4, i64 0}
  !7 = !{!5, !5, i64 0}`;

const before = programFrom(original);
const shape = inputShape(before);
const rows = loopInputs(randomFor(9), shape, 120, 24);
const batch = InputBatch.of(shape.slots, rows);

function codesFor(text: string): number[] {
  const [old, made] = [before, programFrom(text)].map((program) => compileBatch(program, shape)?.run(batch));
  if (!old || !made) throw new Error('the batch engine refused a program');
  return [...screen(old, made)];
}

test('a vectorised loop is cleared on every input, also where its pointers overlap', () => {
  const placements = [...shape.slots.keys()].filter((slot) => shape.slots[slot].role === 'placement');
  expect(rows.filter((row) => placements.some((slot) => row[slot] !== 0n)).length).toBeGreaterThan(20);
  expect(new Set(codesFor(vectorised))).toEqual(new Set([screening.agree]));
});

const scalarStore = 'store half %w, ptr %to, align 2';
const scalarLoad = '%v = load half, ptr %from, align 2';

test.each<[string, ...[string, string][]]>([
  ['a store that is skipped', [scalarStore, '']],
  ['one element too many', ['slt i64 %next', 'sle i64 %next']],
  ['one lane with another factor', ['splat (half 3.0)', '<half 3.0, half 3.0, half 0xH4201, half 3.0>']],
  ['no alias check', ['or i1 %few, %meet', 'or i1 %few, false'], [', !alias.scope !0', '']],
  [
    'an alias check that lets equal pointers into the scopes',
    ['ult ptr %x, %outEnd', 'ne ptr %x, %out'],
    ['ult ptr %out, %xEnd', 'ne ptr %x, %out'],
  ],
  ['more alignment', ['ptr %froms, align 2', 'ptr %froms, align 8']],
  ['a speculated load', ['%whole =', '%early = load half, ptr %x\n %whole =']],
  [
    'a load past the last element',
    [scalarLoad, '%pair = load <2 x half>, ptr %from, align 2\n %v = extractelement <2 x half> %pair, i32 0'],
  ],
  ['a store of what was there', [scalarStore, `store half %v, ptr %from\n ${scalarStore}`]],
  ['a flag that makes poison', ['%w = fmul half', '%w = fmul nnan half']],
  ['noalias on a parameter', ['@f(ptr %out', '@f(ptr noalias %out']],
  ['noalias in a callee', [scalarStore, 'call void @put(ptr %to, ptr %from)']],
  ['types that are apart', [scalarLoad, `${scalarLoad}, !tbaa !6`], [scalarStore, `${scalarStore}, !tbaa !7`]],
  ['an invariant load', [scalarLoad, `${scalarLoad}, !invariant.load !{}`]],
])('no input is cleared on which the reference finds %s', (_, ...edits) => {
  const text = edits.reduce((edited, [from, to]) => edited.replace(from, to), vectorised);
  const codes = codesFor(text);
  const [judge, after] = [new Judge(before, shape), new Interpreter(programFrom(text), shape)];
  const wrong = codes.filter((_, at) => judge.judge(rows[at], after, 20_000).kind === 'mismatch');
  expect(wrong.length).toBeGreaterThan(0);
  expect(wrong.filter((code) => code !== screening.suspect && code !== screening.unfinished)).toEqual([]);
});

test('a promise that an access breaks is left to the reference, though a look at an address is not', () => {
  const withAttribute = (position: string) =>
    compileBatch(
      programFrom(vectorised.replace(position, position.replace('ptr', 'ptr readonly captures(none)'))),
      shape,
    );
  expect(withAttribute('ptr %out')).toBeUndefined();
  expect(withAttribute('ptr %x')).toBeDefined();
});

test('a program without a loop is compared with one that has it', () => {
  const first = `define void @f(ptr %out, ptr %x, i64 %n) {
    %v = load half, ptr %x
    %w = fmul half %v, 3.0
    store half %w, ptr %out
    ret void }`;
  const length = shape.slots.findIndex(({ role }) => role === 'argument');
  expect(codesFor(first).map((code) => code === screening.agree)).toEqual(rows.map((row) => row[length] === 1n));
});
