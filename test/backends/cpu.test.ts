import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { thorough } from '../../interp/refinement/effort.ts';
import { targets } from '../../src/subjects/llc/targets.ts';
import { projectPath } from '../support/environment.ts';
import { backend, checkText, needTarget, verdictsOf } from './cpu-support.ts';

const portable = readFileSync(projectPath('test/backends/portable.ll'), 'utf8');
const product = 'define half @f(half %a, half %b) {\n %r = fmul half %a, %b\n ret half %r\n}';
const unchecked = (rulings) => Object.entries(rulings).filter(([, { verdict }]) => !/^p(?:assed|roved)$/.test(verdict));

describe('code that llc compiles rightly', () => {
  test.for(targets.map(({ name }) => name))(
    'passes on %s, whatever the file says of its target',
    async (name, context) => {
      needTarget(context, 22, name);
      const rulings = await checkText(backend('llc-22', name, name === 'i686' ? ['-mattr=+sse2'] : []), portable);
      expect(Object.keys(rulings)).toHaveLength(10);
      expect(unchecked(rulings)).toEqual([]);
    },
  );

  test.for([
    [13, 'x86_64'],
    [16, 'riscv64'],
  ])('passes with the helper ABI of llc-%i on %s', async ([version, name], context) => {
    needTarget(context, version, name);
    expect(verdictsOf(await checkText(backend(`llc-${version}`, name), product))).toEqual({ f: 'passed' });
  });

  test('is unsupported where the machine may differ from the reference', async (context) => {
    needTarget(context, 22, 'x86_64');
    const rulings = await checkText(
      backend('llc-22'),
      `declare half @unknown(half)
      declare half @llvm.nvvm.ex2.approx.f16(half)
      define ptr @names() { ret ptr @unknown }
      define half @foreign(half %a) { %r = call half @llvm.nvvm.ex2.approx.f16(half %a)  ret half %r }
      define i64 @address(ptr %p) { %r = ptrtoint ptr %p to i64  ret i64 %r }
      define half @made(i64 %a) { %p = inttoptr i64 %a to ptr  %r = load half, ptr %p  ret half %r }`,
    );
    expect(rulings.names).toMatchObject({ verdict: 'unsupported', reason: expect.stringContaining('@unknown') });
    expect(verdictsOf(rulings)).toMatchObject({
      foreign: 'unsupported',
      address: 'unsupported',
      made: 'unsupported',
    });
  });
});

describe('our run-time library', () => {
  const cast = (op, from, to) =>
    `define ${to} @${from}.${to}(${from} %a) { %r = ${op} ${from} %a to ${to}  ret ${to} %r }`;
  const call = (name, type, arity) => {
    const list = ['%a', '%b', '%c'].slice(0, arity).map((value) => `${type} ${value}`);
    const callee = `@llvm.${name}.${type === 'float' ? 'f32' : 'f64'}`;
    return `declare ${type} ${callee}(${list})
      define ${type} @${name}.${type}(${list}) { %r = call ${type} ${callee}(${list})  ret ${type} %r }`;
  };
  const arities = { fma: 3, roundeven: 1, minnum: 2, maxnum: 2, minimumnum: 2, maximumnum: 2 };

  // Without F16C and FMA, llc makes each of these a call.
  test.for(['x86_64', 'wasm32'])('agrees with the reference on %s', async (name, context) => {
    needTarget(context, 22, name);
    const functions = ['float', 'double'].flatMap((wide) => [
      cast('fpext', 'half', wide),
      cast('fptrunc', wide, 'half'),
      ...(name === 'x86_64' ? [cast('fptrunc', wide, 'bfloat')] : []),
      ...Object.entries(arities).map(([operation, arity]) => call(operation, wide, arity)),
    ]);
    const rulings = await checkText(backend('llc-22', name), functions.join('\n'), thorough);
    expect(unchecked(rulings)).toEqual([]);
    expect(rulings['half.float']).toMatchObject({ verdict: 'proved', inputs: 65_536 });
  });
});
