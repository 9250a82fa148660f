import { describe, expect, test } from 'vitest';
import { halfcheck, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';
import { binary, judged } from './support.ts';

const file = scratchFiles();
const outcome = (before, after) => {
  const { verdict, blamesSubject, reason } = judged(before, after, { effort: 'quick' });
  return blamesSubject ? reason : verdict;
};

const bits = 'define signext i16 @f(half %a) {\n%r = bitcast half %a to i16\nret i16 %r\n}\n';
const copied = 'define half @f(ptr byval(half) %p) {\n%r = load half, ptr %p\nret half %r\n}\n';
const calls = 'declare void @g(i16 signext)\ndefine void @f(i16 %a) {\ncall void @g(i16 %a)\nret void\n}\n';
const scaled = binary('%k = load half, ptr @k\n%r = fmul half %a, %k', '@k = global half 0xH3C00\n');
const unused = `${bits}@t = global [2 x half] [half 1.0, half 2.0]\n`;
const pointing = `${bits}@p = global ptr getelementptr (half, ptr @t, i64 1)\n@t = private constant [2 x half] [half 1.0, half 2.0]\n`;
const constructed = `${scaled}@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @init, ptr null}]
define internal void @init() {\nstore half 0xH4000, ptr @k\nret void\n}\n`;

describe('the subject is blamed for changing', () => {
  test.for([
    ['an extension', bits, 'signext', 'zeroext', /the result was signext, and is now zeroext/],
    ['a register', bits, '(half', '(half inreg', /parameter 1 was plain/],
    ['a copy', copied, 'byval(half)', '', /parameter 1 was byval/],
    ['the size of a copy', copied, 'byval(half)', 'byval(i64)', /byval of 8 bytes/],
    ['the convention', bits, 'define', 'define fastcc', /now fastcc/],
    ['the convention, by number', bits, 'define', 'define cc 9', /now coldcc/],
    ['the end of the parameters', bits, '%a)', '%a, ...)', /now variadic/],
    ['the linkage', bits, 'define', 'define internal', /now internal/],
    ['the visibility', bits, 'define', 'define hidden', /now hidden/],
    ['a declaration', calls, 'signext', 'zeroext', /declaration of @g/],
    ['an initialiser', scaled, '0xH3C00', '0xH4000', /@k has another initial value/],
    ['an initialiser that no function reads', unused, '2.0', '3.0', /@t has another initial value/],
    ['an initial pointer', pointing, 'i64 1', 'i64 0', /@p has another initial value/],
    ['what an initial pointer leads to', pointing, '2.0', '3.0', /@p has another initial value/],
    ['an initialiser, and keeping the constructor', constructed, '0xH3C00', '0xH4000', /another initial value/],
    ["a variable's visibility", scaled, '= global', '= hidden global', /@k was external/],
  ])('%s', ([, before, from, to, reason]) => {
    expect(outcome(before, before.replace(from, to))).toMatch(reason);
  });
});

describe('the subject is not blamed for', () => {
  test.for([
    ['an i16 for a half', copied, copied.replaceAll('half', 'i16')],
    ['the same bits in an i16', scaled, scaled.replace('global half 0xH3C00', 'global i16 15360')],
    ['a value for an undef', scaled.replace('0xH3C00', 'undef'), scaled],
    ['the same pointer', pointing, pointing.replace('(half, ptr @t, i64 1)', '(i8, ptr @t, i64 2)')],
    [
      'a flag on an address that is not modelled',
      pointing.replace('getelementptr', 'getelementptr inrange(0, 2)'),
      pointing.replace('getelementptr', 'getelementptr inbounds inrange(0, 2)'),
    ],
    ['a name for a convention', bits.replace('define', 'define cc 8'), bits.replace('define', 'define fastcc')],
    ['hints on linking', bits, bits.replace('define', 'define dso_local')],
    ['a folded constructor', constructed, scaled.replace('0xH3C00', '0xH4000')],
  ])('%s', ([, before, after]) => {
    expect(outcome(before, after)).toMatch(/^(?:proved|passed|unchanged)$/);
  });
});

test.for([
  ['s/0xH3C00/0xH4000/', scaled],
  ['s/2.0/3.0/', unused],
  ['/^@t/d', unused],
  ['s/define/define internal/', bits],
])('sed %s gives exit 3', async ([script, text]) => {
  const { code, stderr } = await halfcheck(['check', file('m.ll', text), '--cmd', `sed '${script}'`]);
  expect([code, stderr]).toEqual([3, expect.stringContaining('could not be judged')]);
});

test.for([
  ['internalize', unused],
  ['default<O2>', constructed],
])('%s is not blamed', async ([passes, text], context) => {
  needTools(context, 'opt-22');
  const words = ['check', file('m.ll', text), '--opt', 'opt-22', '--passes', passes];
  expect((await halfcheck(words)).code).toBe(0);
});
