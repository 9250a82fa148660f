import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { shellQuote } from '../../src/system/shell.ts';
import { halfcheckJson, scratchFiles } from '../support/cli.ts';

const file = scratchFiles();
const define = (name) => `define i8 @${name}(i8 %a) {\n  %r = add i8 %a, %a\n  ret i8 %r\n}\n`;
const hundred = file('hundred.ll', Array.from({ length: 100 }, (_, index) => define(`f${index}`)).join(''));

/** A compiler that adds a dead instruction to each function, and makes these edits in @f1, which `fuzz` has too. */
function compiler(name, edits, declaration = '') {
  const inOne = edits.map((edit) => `/^define.*@f1\\(/,/^}/ ${edit}\n`).join('');
  const declare = `/^define.*@f1\\(/ s/^/${declaration}\\n/\n`;
  const script = file(`${name}.sed`, `${inOne}s/^ *ret /  %dead = add i8 0, 0\\n&/\n${declare}`);
  return `sed -E -f ${shellQuote(script)}`;
}
const atReturn = (lines) => [`s/^ *ret /${lines.join('\\n')}\\n&/`];

const commands = {
  check: (cmd) => ['check', hundred, '--cmd', cmd],
  compare: (cmd, name) => ['compare', hundred, file(`${name}.ll`, execFileSync('sh', ['-c', `${cmd} "$0"`, hundred]))],
  gate: (cmd) => ['gate', hundred, '--cmd', cmd, '--skip-corpus', '--programs', '0', '--jobs', '1'],
  fuzz: (cmd, name) => [
    ...['fuzz', '--cmd', cmd, '--seed', '1', '--programs', '20', '--jobs', '1', '--out', file(name)],
    ...['--without', 'approximate,fast-math,undef,calls'],
  ],
};

// These options leave only the blame to keep a run from being green.
const lenient = ['--min-decided', '0', '--exit-zero'];

describe.each(Object.entries(commands))('%s', (command, wordsFor) => {
  const run = (name, ...fault) => halfcheckJson([...wordsFor(compiler(name, ...fault), name), ...lenient]);

  test('is green on the compiler without a fault', async () => {
    expect(await run(command, [])).toMatchObject({ code: 0, shortfalls: [] });
  });

  test.for([
    ['a changed signature', /different parameters/, ['s/@f1\\(([^)])/@f1(i8 %more, \\1/']],
    ['a new endless loop', /step limit/, atReturn(['br label %spin', 'spin:', 'br label %spin', 'never:'])],
    ['a missing helper', /calls @helper/, atReturn(['call void @helper()']), 'declare void @helper()'],
    ['an added va_arg', /va_arg/, atReturn(['%next = va_arg ptr null, i32'])],
  ])('exits with 3 on %s in one function, though the others pass', async ([name, cause, ...fault]) => {
    const { code, totals, shortfalls } = await run(`${command} ${name}`, ...fault);
    expect([code, totals.blamed, shortfalls]).toEqual([3, 1, [expect.stringMatching(cause)]]);
    if (command !== 'fuzz') expect(totals.proved).toBe(99);
  });
});
