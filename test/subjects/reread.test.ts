import { expect, test } from 'vitest';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { programOf } from '../../interp/ir/module.ts';
import { KnownBodies } from '../../interp/ir/parse/known-bodies.ts';
import { readModule, rereadModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { runTool } from '../../src/system/tool.ts';

const sum = (parameters, after = '') =>
  `define half @f(${parameters}) ${after} {\n  %r = fsub half %x, %y\n  ret half %r\n}\n`;
const call = (site = '') => `define half @f(half %x) {\n  %r = call half @g(half %x) ${site}\n  ret half %r\n}\n`;
const callee = 'declare half @g(half)\n';

test.for([
  ['attributes', sum('half %x, half %y'), sum('half noundef %x, half %y', 'strictfp')],
  ['the order of parameters', sum('half %x, half %y'), sum('half %y, half %x')],
  ['a group', ...['noreturn', 'readnone'].map((word) => `${call('#0')}${callee}attributes #0 = { ${word} }`)],
  ['a callee', call() + callee, `${call()}declare half @g(half noundef)`],
])('a body that is read again follows a change of %s', ([, first, second]) => {
  const known = new KnownBodies();
  const prints = [first, second].map((text) => {
    const [again, fresh] = [rereadModule(text, known), readModule(text)];
    expect(printModule(again)).toBe(printModule(fresh));
    expect(fingerprint(programOf(again, 'f'))).toBe(fingerprint(programOf(fresh, 'f')));
    return fingerprint(programOf(again, 'f'));
  });
  expect(prints[0]).not.toBe(prints[1]);
});

test('a repeated body is shared, and is verified again if it uses the module', () => {
  const known = new KnownBodies();
  const blocksIn = (text) => rereadModule(text, known).functions.get('f').blocks;
  expect(blocksIn(call() + callee)).toBe(blocksIn(callee + call()));
  expect(() => blocksIn(call())).toThrow(/@g/);
});

test('a long log comes back whole, and an endless one is cut off', async () => {
  const options = { timeoutMs: 120_000, shell: true, logsMuch: true, maxOutputBytes: 1000 };
  expect((await runTool('echo a >&2; echo b >&2', [], options)).stderr.toString()).toBe('a\nb\n');
  const endless = await runTool('while :; do echo more >&2; done', [], options);
  expect([endless.overflowed, endless.timedOut, endless.stderr.length]).toEqual([true, false, 1000]);
});
