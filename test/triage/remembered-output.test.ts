import { expect, test, vi } from 'vitest';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { crashed } from '../../src/subjects/common/subject.ts';
import { withOutputRemembered } from '../../src/triage/remembered-output.ts';

const moduleWith = (constant) => ({
  ...readModule(`define half @f(half %x) {\n  %r = fadd half %x, ${constant}\n  ret half %r\n}`),
  source: undefined,
});
const usual = { constant: '1.0', detail: 'each-pass' };

async function startsFor(requests, output = { stages: [] }, kind = 'transform') {
  const compile = vi.fn(async () => [output]);
  const subject = withOutputRemembered({ kind, sharesRuns: true, compile });
  for (const { constant, detail } of requests)
    expect(await subject.compile(moduleWith(constant), ['f'], { detail })).toEqual([output]);
  return compile.mock.calls.length;
}

test('the tool is started once for the same request', async () => {
  expect(await startsFor([usual, usual])).toBe(1);
});

test('another program or another detail starts it again', async () => {
  expect(await startsFor([usual, { ...usual, constant: '2.0' }, { ...usual, detail: 'end-to-end' }])).toBe(3);
});

test('a time-out and machine code are not remembered', async () => {
  expect(await startsFor([usual, usual], crashed('gvn', 'timed out after 30 s'))).toBe(2);
  expect(await startsFor([usual, usual], { stages: [] }, 'backend')).toBe(2);
});
