import { expect, test } from 'vitest';
import { parse, print, run } from '../../src/index.ts';
import { judged } from './support.ts';

const quick = { effort: 'quick' };
const defining = (result, parameters, ...lines) =>
  `define ${result} @f(${parameters}) {\n${lines.join('\n')}\nret ${result} %r\n}\n`;

// LangRef gives the layouts: an fp128 literal has its low half first, and an x86_fp80 stores its integer bit.
test.for([
  ['fp128', '0xL00000000000000013FFF800000000000', '0x3fff8000000000000000000000000001'],
  ['x86_fp80', '0xKBFFFC000000000000001', '0xbfffc000000000000001'],
])('a literal of %s is read and printed', ([type, literal, bits]) => {
  const text = `define ${type} @f() {\n  ret ${type} ${literal}\n}\n`;
  expect(print(parse(text))).toContain(literal);
  expect(run(text).value).toBe(bits);
});

test.for([
  ['fp128', 'double', 'half'],
  ['fp128', 'x86_fp80', 'double'],
  ['x86_fp80', 'double', 'bfloat'],
  ['x86_fp80', 'float', 'half'],
])('a product in %s that goes through %s to %s is rounded twice', ([wide, between, narrow]) => {
  const ending = (...lines) => defining(narrow, `${wide} %x, ${wide} %y`, `%p = fmul ${wide} %x, %y`, ...lines);
  const once = ending(`%r = fptrunc ${wide} %p to ${narrow}`);
  const twice = ending(`%b = fptrunc ${wide} %p to ${between}`, `%r = fptrunc ${between} %b to ${narrow}`);
  expect(judged(once, twice, quick)).toMatchObject({ verdict: 'mismatch', class: 'double-rounding' });
});

test('a sum of doubles is the same through fp128, but not through x86_fp80', () => {
  const sum = (...lines) => defining('double', 'double %x, double %y', ...lines);
  const through = (wide) =>
    sum(
      ...['x', 'y'].map((name) => `%w${name} = fpext double %${name} to ${wide}`),
      `%s = fadd ${wide} %wx, %wy`,
      `%r = fptrunc ${wide} %s to double`,
    );
  expect(judged(sum('%r = fadd double %x, %y'), through('fp128'), quick).verdict).toBe('passed');
  expect(judged(through('x86_fp80'), sum('%r = fadd double %x, %y')).verdict).toBe('mismatch');
});

test('a library function must be accurate in its own format', () => {
  const unary = (...lines) => defining('fp128', 'fp128 %x', ...lines);
  const inDouble = unary(
    '%d = fptrunc fp128 %x to double',
    '%e = call double @llvm.exp.f64(double %d)',
    '%r = fpext double %e to fp128',
  );
  expect(judged(unary('%r = call fp128 @llvm.exp.f128(fp128 %x)'), inDouble, quick)).toMatchObject({
    verdict: 'mismatch',
    class: 'accuracy',
  });
  const square = unary('%r = call fp128 @llvm.pow.f128(fp128 %x, fp128 0xL00000000000000004000000000000000)');
  expect(judged(square, unary('%r = fmul fp128 %x, %x'), quick).verdict).toBe('passed');
});

test('an x86_fp80 whose integer bit is wrong is no mismatch, but any other is', () => {
  const fromBits = (set, last) =>
    defining(
      'i80',
      'i80 %x',
      `%b = ${set}`,
      '%f = bitcast i80 %b to x86_fp80',
      `%g = ${last}`,
      '%r = bitcast x86_fp80 %g to i80',
    );
  const verdictWith = (set) =>
    judged(fromBits(set, 'fneg x86_fp80 %f'), fromBits(set, 'freeze x86_fp80 %f'), quick).verdict;
  expect(verdictWith(`and i80 ${0x3fff_0000_0000_0000_0001n}, -1`)).toBe('undecided');
  expect(verdictWith(`or i80 %x, ${0x0001_8000_0000_0000_0000n}`)).toBe('mismatch');
});

test('ppc_fp128 is unsupported', () => {
  const [before, after] = ['fneg', 'freeze'].map((op) =>
    defining('ppc_fp128', 'ppc_fp128 %x', `%r = ${op} ppc_fp128 %x`),
  );
  expect(judged(before, after)).toMatchObject({ verdict: 'unsupported', reason: expect.stringContaining('ppc_fp128') });
});
