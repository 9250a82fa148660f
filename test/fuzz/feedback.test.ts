import { expect, test } from 'vitest';
import { mnemonicsIn } from '../../fuzz/feedback/pairings.ts';
import { entryOf, joinPools, programIn } from '../../fuzz/feedback/pool.ts';
import { rewritesBetween } from '../../fuzz/feedback/rewrites.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { Feedback } from '../../src/campaign/feedback.ts';
import { poolText, readPool } from '../../src/campaign/pool-file.ts';
import { programAt } from '../../src/campaign/source.ts';
import { checkTogether } from '../../src/check/check.ts';
import { judgeOptionsOf } from '../../src/check/options.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';

const moduleOf = (body, type = 'half') =>
  readModule(`define T @f(T %x, T %y) { ${body}  ret T %r }`.replaceAll('T', type));

test.each([
  ['nothing changes but names', '%a = fneg T %x  %r = fmul T %a, %y', '%b = fneg T %x  %r = fmul T %b, %y', []],
  ['two become one', '%a = fneg T %y  %r = fsub T %x, %a', '%r = fadd T %x, %y', ['fsub(fneg) => fadd']],
  [
    'the users of a fold are no part of it',
    '%a = fmul T %x, 1.0  %r = fdiv T %a, %y',
    '%r = fdiv T %x, %y',
    ['fmul(C,x) => nothing'],
  ],
  [
    'two folds are two rewrites',
    '%a = fmul T %x, -1.0  %b = fdiv T %y, 2.0  %r = frem T %a, %b',
    '%a = fneg T %x  %b = fmul T %y, 0.5  %r = frem T %a, %b',
    ['fdiv(x,C) => fmul', 'fmul(C,x) => fneg'],
  ],
  [
    'only a flag that is gained is named',
    '%r = fsub nsz T 0.0, %x',
    '%r = fneg nnan nsz T %x',
    ['fsub(C,x) => fneg nnan'],
  ],
])('rewrites: %s', (_, before, after, rewrites) => {
  for (const type of ['half', 'double']) {
    const [old, made] = [before, after].map((body) => moduleOf(body, type).functions.get('f'));
    expect(rewritesBetween(old, made)).toEqual(rewrites);
  }
});

test('assembly is read by function, with callees and without moves', () => {
  const x86 = 'f:  # @f\n\tpushq\t%rax\n\tcallq\tfmodf@PLT\n.LBB0_1:\n\taddss\t%xmm1, %xmm0\n\tretq\n.Lfunc_end0:\n';
  const other = 'helper:\n\tmulss\t%xmm1, %xmm0\n.Lfunc_end1:\n';
  const ptx = '.visible .func  (.param .b8 func_retval0[2]) g(\n{\n\tld.param.b16 %rs1, [x];\n\tneg.f16 %rs2, %rs1;\n}';
  expect(Object.fromEntries(mnemonicsIn(x86 + other + ptx, ['f', 'g']))).toEqual({
    f: ['addss', 'fmodf'],
    g: ['neg.f16'],
  });
});

test.for([
  [{ kind: 'opt', tool: 'opt-22', passes: 'instcombine' }, '%r = fmul T %x, -1.0', 'instcombine: fmul(C,x) => fneg'],
  [
    { kind: 'llc', tool: 'llc-22', triple: 'nvptx64-nvidia-cuda' },
    '%r = fadd T %x, %y',
    'llc nvptx64: fadd half => add.rn.f16',
  ],
])('a tool shows what it did, %#', async ([spec, body, rewrite], context) => {
  needTools(context, spec.tool);
  const feedback = new Feedback(await openSubject({ ...spec, flags: [], timeoutMs: 60_000 }, () => {}));
  await checkTogether(feedback.subject, moduleOf(body), ['f'], judgeOptionsOf({}));
  expect(feedback.rewritesOf('f')).toEqual([rewrite]);
});

const file = scratchFiles();

test('a pool gives back the programs that went in', () => {
  const programs = Array.from({ length: 300 }, (_, index) => programAt(1, index, {}));
  const pool = { programs: programs.map((program) => entryOf(program, ['a'])), seen: { a: 300 } };
  const stored = readPool(file('pool.json', poolText(pool)));
  expect(stored).toEqual({ format: 1, ...pool });
  for (const [at, entry] of stored.programs.entries()) {
    const { functions, globals, types } = programs[at].module;
    const read = programIn(entry);
    // Other symbols get new names, and structs lose theirs.
    if (functions.size + globals.size + types.size === 1) expect(fingerprint(read)).toBe(fingerprint(programs[at]));
    else expect([read.fn.name, read.module.types.size]).toEqual(['f', 0]);
  }
});

test('joined pools keep the smallest program for each rewrite, and past their limit the small and rare', () => {
  const entry = (text, size, ...rewrites) => ({ text, size, rewrites });
  const first = { programs: [entry('large', 9, 'a', 'b'), entry('common', 3, 'c')], seen: { a: 5, b: 1, c: 900 } };
  const second = { programs: [entry('small', 3, 'a'), entry('longer', 4, 'c')], seen: { a: 2, c: 1, d: 1 } };
  const joined = joinPools([first, second]);
  expect(joined.programs.map(({ text }) => text)).toEqual(['small', 'common', 'large']);
  expect(joined.seen).toEqual({ a: 5, b: 1, c: 900, d: 1 });
  expect(joinPools([second, joined, first])).toEqual(joined);
  expect(joinPools([first, second], { programs: 1, rewrites: 2 })).toEqual({
    programs: [entry('small', 3, 'a')],
    seen: { a: 5, c: 900 },
  });
});
