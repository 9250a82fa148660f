import { expect, test } from 'vitest';
import { duration, flagWords } from '../../src/cli/option-values.ts';
import { shellQuote } from '../../src/system/shell.ts';

const time = duration('time', '').coerce;
const words = flagWords('flags', '').coerce;

test.for(Object.entries({ 90: 90_000, 1.1: 1100, '7ms': 7, '1h30m': 5_400_000, '1.5d': 129_600_000 }))(
  'the time %s is %i ms',
  ([text, milliseconds]) => expect(time(text)).toBe(milliseconds),
);

test.for(['0', '-5s', '1,5h', '1h30', '1x30m', '1.2.3', '1M'])('%s is no time', (text) =>
  expect(() => time(text)).toThrow('needs a time'),
);

test('flags are split as a shell would, and nothing is expanded', () => {
  expect(words([`-a='b c' "$HOME"`, '-p=x<y;z> * #d e\\ f'])).toEqual([
    '-a=b c',
    '$HOME',
    '-p=x<y;z>',
    '*',
    '#d',
    'e f',
  ]);
  expect(() => words("-a='b")).toThrow('not closed');
});

test('a word is quoted only if the shell needs it, and then as a whole', () => {
  expect(shellQuote('-mtriple=x86_64-linux-gnu')).toBe('-mtriple=x86_64-linux-gnu');
  expect(shellQuote('-passes=instcombine<no-verify-fixpoint>')).toBe("'-passes=instcombine<no-verify-fixpoint>'");
});
