import { describe, expect, test } from 'vitest';
import { commandsOf } from '../../src/lit/commands.ts';
import { fits, holds } from '../../src/lit/conditions.ts';
import { runLinesOf } from '../../src/lit/script.ts';

const has = (name) => ['a', 'b', 'target=x86_64-linux'].some((feature) => fits(name, feature));
const expand = (...lines) => runLinesOf(lines.map((line) => `; ${line}\n`).join(''), has).map((run) => run.expand());

describe("lit's directives", () => {
  test.each([
    ['continuations', ['RUN: opt \\', 'a comment', 'RUN:   -S %/s'], ['opt -S %s']],
    ['END.', ['RUN: one', 'END.', 'RUN: two'], ['one']],
    ['%if', ['RUN: x %if a && !c %{y%} %else %{z%}', 'RUN: x %if c %{y%}'], ['x y', 'x ']],
    ['nested %if', ['RUN: %if c %{1%} %else %{%if b %{2%} %else %{3%}%}'], ['2']],
    [
      'DEFINE and REDEFINE',
      ['DEFINE: %{p} = 1', 'DEFINE: %{r} = x %{p}', 'RUN: %{r}', 'REDEFINE: %{p} = 2', 'RUN: %if a %{%{r}%}'],
      ['x 1', 'x 2'],
    ],
    ['conditions that hold', ['REQUIRES: a, c || b', 'UNSUPPORTED: c', 'XFAIL: target=arm{{.*}}', 'RUN: x'], ['x']],
  ])('%s', (_, lines, expected) => expect(expand(...lines)).toEqual(expected));

  test.each([
    [['RUN: x', 'REQUIRES: a, c'], /REQUIRES: c/],
    [['UNSUPPORTED: target=x86{{.*}}', 'RUN: x'], /UNSUPPORTED/],
    [['REQUIRES: (a', 'RUN: x'], /cannot be read/],
    [['RUN: x \\'], /backslash/],
    [['DEFINE: %{p} = %{p}%{p}', 'RUN: %{p}'], /do not end/],
  ])('%j cannot be used', (lines, reason) => expect(() => expand(...lines)).toThrow(reason));

  test('&& binds more tightly than ||', () => expect(holds('a || c && c', has)).toBe(true));
});

test('a RUN line is split into commands as a shell would', () => {
  expect(commandsOf(`opt<%s -passes='default<O2>,a|b' "-x=1 2" 2>&1|llc 2> /dev/null >%t && cat %t`)).toEqual([
    { words: ['opt', '-passes=default<O2>,a|b', '-x=1 2'], isPiped: false, stdin: '%s' },
    { words: ['llc'], isPiped: true, stdout: '%t' },
    { words: ['cat', '%t'], isPiped: false },
  ]);
  expect(() => commandsOf("opt -passes='a")).toThrow(/not closed/);
});
