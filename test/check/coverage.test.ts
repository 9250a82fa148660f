import { describe, expect, test } from 'vitest';
import { describeResult } from '../../src/report/results.ts';
import { judged } from './support.ts';

/** Five blocks count. An `i128` keeps the batch engine from running it. */
const branching = ({ rare, sum = 'fadd half %a, 1.0', start = '', wide = 'i32' }) => `
  define half @f(half %a, i32 noundef %k) {
  entry:
    ${start}
    %own = bitcast i32 %k to i32
    %wide = ${wide === 'i32' ? 'bitcast' : 'zext'} i32 %own to ${wide}
    %square = mul ${wide} %wide, %wide
    %is = ${rare}
    br i1 %is, label %rare, label %usual
  rare:
    br label %last
  usual:
    switch i32 %k, label %last [i32 123456789, label %never]
  never:
    unreachable
  dead:
    br label %last
  last:
    br label %exit
  exit:
    %r = ${sum}
    ret half %r
  }`;

describe.for(['i32', 'i128'])('blocks, with %s', (wide) => {
  const result = (form, options = {}) =>
    judged(branching({ ...form, wide }), branching({ ...form, wide, sum: 'fadd half 1.0, %a' }), {
      effort: 'quick',
      ...options,
    });
  const seven = 'icmp eq i32 %k, 7';

  test('are all reached', () => {
    const all = result({ rare: seven });
    expect(all).toMatchObject({ verdict: 'passed', blocks: { reached: 5, total: 5 } });
    expect(describeResult(all)).not.toContain('reached');
  });

  test('leave out one that no input enters, and the text says so', () => {
    const some = result({ rare: `icmp eq ${wide} %square, 2` });
    expect(some).toMatchObject({ verdict: 'passed', blocks: { reached: 4, total: 5 } });
    expect(describeResult(some)).toContain("1 of the new program's 5 blocks was never reached");
  });

  test('leave out one that is entered only where the old program has UB', () => {
    const start = '%apart = sub i32 %k, 7\n%q = udiv i32 1, %apart';
    const after = branching({ rare: seven, wide });
    expect(judged(branching({ rare: seven, start, wide }), after, { effort: 'quick' }).blocks).toEqual({
      reached: 4,
      total: 5,
    });
  });

  test('follow the given inputs', () => {
    expect(result({ rare: seven }, { args: '1.5, 7' }).blocks).toEqual({ reached: 4, total: 5 });
  });
});
