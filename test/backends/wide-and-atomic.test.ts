import { expect, test } from 'vitest';
import { needTools } from '../support/environment.ts';
import { backend, checkText, needTarget, verdictsOf } from './cpu-support.ts';

const conversion = (op, from, to) =>
  `define ${to} @${from}.${to}(${from} %x) {\n%r = ${op} ${from} %x to ${to}\nret ${to} %r\n}\n`;
const conversionsOf = (wide) =>
  conversion('fptrunc', wide, 'half') + conversion('fptrunc', wide, 'bfloat') + conversion('fpext', 'half', wide);
const update = (op, type, align, space = '') =>
  `define ${type} @${op}.${type}${space}(ptr${space && ` addrspace(${space})`} %p, ${type} %x) {
  %r = atomicrmw ${op} ptr${space && ` addrspace(${space})`} %p, ${type} %x monotonic, align ${align}
  ret ${type} %r
}\n`;
const distinctVerdicts = (rulings) => [...new Set(Object.values(verdictsOf(rulings)))];

test.for([
  ['x86_64', ['fp128', 'x86_fp80']],
  ['riscv64', ['fp128']],
])('on %s, the helpers for wide formats and atomics agree with the reference', async ([target, types], context) => {
  needTarget(context, 22, target);
  // An access that is not aligned becomes a call.
  const atomics =
    update('fadd', 'half', 2) + update('fsub', 'float', 1) + update('xchg', 'i64', 2) + update('nand', 'i128', 16);
  const rulings = await checkText(backend('llc-22', target), types.map(conversionsOf).join('') + atomics);
  expect(distinctVerdicts(rulings)).toEqual(['passed']);
});

test('a result that llc reads from the wrong register is a mismatch', async (context) => {
  needTarget(context, 19, 'riscv64');
  const rulings = await checkText(backend('llc-19', 'riscv64'), conversion('fptrunc', 'fp128', 'half'));
  expect(distinctVerdicts(rulings)).toEqual(['mismatch']);
});

test("PTX's atomic addition flushes floats in global memory only", async (context) => {
  needTools(context, 'llc-22');
  const text = [
    update('fadd', 'float', 4),
    update('fadd', 'float', 4, '1'),
    update('fadd', 'float', 4, '3'),
    update('fadd', 'half', 2, '1'),
  ];
  expect(verdictsOf(await checkText(backend('llc-22', 'nvptx64', ['-mcpu=sm_80']), text.join('')))).toEqual({
    'fadd.float': 'mismatch',
    'fadd.float1': 'mismatch',
    'fadd.float3': 'passed',
    'fadd.half1': 'passed',
  });
});
