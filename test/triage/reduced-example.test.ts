import { expect, test } from 'vitest';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import { linker } from '../../src/builtins/linker.ts';
import { givenInputs } from '../../src/check/given-inputs.ts';
import { rowOfArgs } from '../../src/check/input-rows.ts';
import type { Subject } from '../../src/subjects/common/subject.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { failuresOf } from '../../src/triage/failure.ts';
import { exampleFor } from '../../src/triage/reduced-example.ts';
import { needTools } from '../support/environment.ts';

const spec = { kind: 'opt', tool: 'opt-16', passes: 'instcombine', flags: [], timeoutMs: 120_000 } as const;
const link = linker([]);

/** A worker, which counts the compilations that each example takes. */
async function worker() {
  const real = await openSubject(spec);
  let compilations = 0;
  const subject: Subject = {
    ...real,
    compile(...request) {
      compilations++;
      return real.compile(...request);
    },
  };
  return async (body: string, args?: string) => {
    const module = readModule(`define half @f(half %a, half %b) {\n${body}\n  ret half %r\n}\n`);
    const program = { module, fn: judgedFunctions(module)[0] };
    const given = args ? givenInputs.bind(undefined, [rowOfArgs(args)]) : undefined;
    const [failure] = await failuresOf(real, program, { effort: reducing, link, givenInputs: given });
    compilations = 0;
    const example = await exampleFor({ spec, subject, failure }, program, { link, onWarning: expect.unreachable });
    return { example, compilations };
  };
}

/** LLVM 16 keeps `ninf` when it does this sum in half, where it can overflow. */
const narrowed = (operand: string, result: string): string => `
  %w${result} = fpext half %${operand} to float
  %s${result} = fadd ninf float %w${result}, 2048.0
  %${result} = fptrunc float %s${result} to half`;

test('a window is reduced once, and its example does not depend on the program that had it first', async (context) => {
  needTools(context, 'opt-16');
  const [first, second] = [
    `${narrowed('a', 'x')}\n  %r = fmul half %x, %b`,
    `${narrowed('b', 'y')}\n  %r = fdiv half %a, %y`,
  ];
  const [one, other] = [await worker(), await worker()];
  const earlier = await one(first);
  const [remembered, fresh] = [await one(second), await other(second)];
  expect([remembered.compilations, remembered.example.id]).toEqual([1, earlier.example.id]);
  expect(fresh.compilations).toBeGreaterThan(2);
  expect(remembered.example).toEqual(fresh.example);
  expect(remembered.example.files['original.ll']).toContain('fdiv');
});

test('a known fault that the failing input does not meet stands for no other', async (context) => {
  needTools(context, 'opt-16');
  const reduce = await worker();
  const magnitude = (operand: string): string => `
  %c = fcmp uge half %${operand}, 0.0
  %n = fmul ninf half %${operand}, -1.0
  %r = select i1 %c, half %n, half %${operand}`;
  const known = await reduce(`${narrowed('a', 'x')}\n  %r = fmul half %x, %b`);
  const alone = await reduce(magnitude('a'));
  const beside = await reduce(`${narrowed('b', 'x')}\n  %y = fadd half %x, %a${magnitude('y')}`, '-inf, 1');
  expect(alone.example.id).not.toBe(known.example.id);
  expect(beside.example.id).toBe(alone.example.id);
});
