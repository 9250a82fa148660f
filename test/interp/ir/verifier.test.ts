import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../../interp/base/errors.ts';
import { ControlFlow } from '../../../interp/ir/cfg.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { verifyFunction } from '../../../interp/ir/verify/verifier.ts';
import { needTools } from '../../support/environment.ts';
import { llvmComplaint, refusal } from './texts.ts';

const inFunction = (body) => `%opaque = type opaque
@g = addrspace(1) global half 0.0
declare half @callee(half)
define half @f(half %x, i32 %n, i1 %c, ptr %p, <2 x half> %v, { half, i8 } %s) {
entry:
  ${body}
  ret half %x
}`;
const diamond = 'br i1 %c, label %left, label %join left: %l = fneg half %x br label %join join:';

const invalidBodies = [
  ['%a = fneg half %nothing', '%nothing is not defined'],
  ['%x = fneg half 1.0', '%x is defined twice'],
  ['br label %x x:', '%x is defined twice'],
  ['%a = fneg float %x', '%x has the type half, not float'],
  ['%a = call half @llvm.vector.reduce.add.v2f16(<2 x half> %v)', 'needs an integer type'],
  ['%a = fneg half %entry', 'has the type label'],
  ['%a = fneg half %a', 'does not dominate'],
  ['%a = fneg half %b %b = fneg half %x', 'does not dominate'],
  [`${diamond} %a = fneg half %l`, 'does not dominate'],
  ['br label %on dead: %d = fneg half %x br label %on on: %a = fneg half %d', 'does not dominate'],
  [`${diamond} %a = phi half [ %l, %entry ], [ %l, %left ]`, 'does not dominate'],
  [`${diamond} %a = phi half [ %l, %left ]`, 'no value for an edge from %entry'],
  [`${diamond} %a = phi half [ %x, %entry ], [ %l, %left ], [ %x, %join ]`, 'does not branch here'],
  [`${diamond} %a = phi half [ %x, %entry ], [ %l, %left ], [ %l, %left ]`, 'more values'],
  [`${diamond} %b = fneg half %x %a = phi half [ %x, %entry ], [ %l, %left ]`, 'start of its block'],
  ['br i1 %c, label %j, label %j j: %a = phi half [ %x, %entry ], [ 1.0, %entry ]', 'two different values'],
  ['%a = fneg half %x next:', 'does not end in a terminator'],
  ['br label %nowhere', 'no block %nowhere'],
  ['br label %entry', 'entry block'],
  ['br i32 %n, label %j, label %j j:', 'condition of type i1'],
  ['ret float 1.0', 'returns half, not float'],
  ['ret void', 'returns half, not void'],
  ['switch half %x, label %j [] j:', 'needs an integer'],
  ['switch i32 %n, label %j [ i8 1, label %j ] j:', 'constant of type i32'],
  ['switch i32 %n, label %j [ i32 1, label %j i32 1, label %j ] j:', 'twice'],
  ['%a = add half %x, %x', 'needs an integer type'],
  ['%a = fpext half %x to bfloat', 'wider'],
  ['%a = bitcast half %x to i32', 'cannot bitcast'],
  ['%a = select i1 %c, half %x, float 1.0', 'mixes'],
  ['%a = call half @llvm.fma.f16(half %x, half %x)', 'takes 3 operands'],
  ['%a = call i32 @llvm.abs.i32(i32 %n, i1 %c)', 'must be a constant'],
  ['%a = shufflevector <2 x half> %v, <2 x half> %v, <1 x i32> <i32 4>', 'no lane 4'],
  ['%a = fadd nsw half %x, %x', 'flag nsw'],
  ['%a = select nnan i1 %c, i32 %n, i32 %n', 'flag nnan'],
  ['%a = load half, i32 %n', 'needs a pointer'],
  ['%a = load %opaque, ptr %p', 'has a size'],
  ['store half %x, half %x', 'needs a pointer'],
  ['%a = store half %x, ptr %p', 'has no result'],
  ['%a = alloca half, half %x', 'must be an integer'],
  ['%a = getelementptr half, ptr %p, half %x', 'integer index'],
  ['%a = getelementptr { half }, ptr %p, i32 0, i32 %n', 'selects nothing'],
  ['%a = getelementptr { half }, ptr %p, i32 0, i32 1', 'selects nothing'],
  ['%a = extractvalue { half, i8 } %s, 2', 'select nothing'],
  ['%a = insertvalue { half, i8 } %s, half %x, 1', 'puts half in place of i8'],
  ['%a = fneg <2 x half> <half 1.0>', '1 members'],
  ['%a = fneg <2 x half> <half 1.0, float 1.0>', 'cannot be float'],
  ['%a = fneg <2 x half> <half 1.0, half %x>', 'expected a constant'],
  ['%a = fneg half bitcast (i32 1 to float)', 'gives float, not half'],
  ['%a = load half, ptr @missing', '@missing is not defined'],
  ['call void @missing()', '@missing is not defined'],
  ['%a = load half, ptr @g', 'address space 1'],
  ['%a = call half (half, ...) @callee(i32 1)', 'do not fit'],
];

const invalid = [
  ...invalidBodies.map(([body, problem]) => [body, inFunction(body), problem]),
  ...[
    ['@t = global [2 x i8] c"abc"', '3 bytes'],
    ['@t = global { half, i8 } { half 1.0, i16 1 }', 'cannot be i16'],
    ['@t = global [1 x ptr] [ptr @missing]', '@missing is not defined'],
  ].map(([text, problem]) => [text, text, problem]),
];

const valid = [
  `${diamond} %a = phi nnan half [ %l, %left ], [ %x, %entry ]`,
  'br i1 %c, label %j, label %j j: %a = phi half [ 1.0, %entry ], [ 0xH3C00, %entry ]',
  'ret half %x dead: %none = phi half %a = fneg half %b %b = fneg half %b',
  '%a = call float @callee(i32 %n, i32 %n)',
  '%a = call nnan { half, half } @callee()',
  '%a = call half @llvm.canonicalize(half %x)',
  '%a = call <2 x half> @llvm.ldexp.v2f16.i32(<2 x half> %v, i32 %n)',
  '%a = getelementptr [2 x { half }], ptr %p, <2 x i8> zeroinitializer, i32 %n, i32 0',
  '%a = fpext half %x to fp128 %b = bitcast fp128 %a to <8 x half>',
  '%a = add i8 300, -300',
];

describe('what LLVM refuses', () => {
  test.each(invalid)('%s', (_, text, problem) => expect(refusal(text)?.problem).toContain(problem));
});

describe('what LLVM accepts', () => {
  test.each(valid)('%s', (body) => expect(refusal(inFunction(body))).toBeUndefined());
});

test('LLVM agrees with both lists', (context) => {
  needTools(context, 'llvm-as-22');
  expect(invalid.filter(([, text]) => !llvmComplaint(22, text))).toEqual([]);
  expect(valid.flatMap((body) => llvmComplaint(22, inFunction(body)) ?? [])).toEqual([]);
});

test('an error points at its instruction', () => {
  expect(refusal(inFunction('%a = fneg half %x  %b = fneg half %q')).message).toBe('in.ll:6:22: %q is not defined');
});

test('without a source, an error names the function and the instruction', () => {
  const module = { ...parseModule(inFunction('%a = fneg half %q')), source: undefined };
  const fn = module.functions.get('f');
  expect(() => verifyFunction(module, fn)).toThrow(new InputError("@f, at '%a = fneg': %q is not defined"));
  const [negation, exit] = fn.blocks[0].instructions;
  const withBody = (...instructions) => ({ ...fn, blocks: [{ label: 'entry', instructions }] });
  expect(() => verifyFunction(module, withBody(negation))).toThrow('does not end in a terminator');
  expect(() => verifyFunction(module, withBody(exit, exit))).toThrow('must be the last instruction');
});

test('a block dominates another just when removing it cuts that one off', () => {
  const size = 8;
  const targets = fc.array(fc.integer({ min: 1, max: size - 1 }), { maxLength: 3 });
  const property = fc.property(fc.array(targets, { minLength: size, maxLength: size }), (edges) => {
    const blocks = edges.map((to, from) => ({
      label: `b${from}`,
      instructions: [{ op: 'switch', labels: to.map((n) => `b${n}`) }],
    }));
    const flow = new ControlFlow({ blocks });
    for (const removed of edges.keys()) {
      const reached = new Set(removed === 0 ? [] : [0]);
      for (const from of reached) for (const to of edges[from]) if (to !== removed) reached.add(to);
      expect(edges.map((_, block) => flow.dominates(removed, block))).toEqual(
        edges.map((_, block) => !reached.has(block)),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
