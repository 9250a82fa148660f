import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { searchInputs } from '../../fuzz/inputs/search.ts';
import { randomFor } from '../../fuzz/random.ts';
import { spellTyped } from '../../interp/ir/print-value.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { laneCount, memberCount, memberOf } from '../../interp/ir/types.ts';
import { aggregate, constant } from '../../interp/ir/values.ts';
import { Judge } from '../../interp/refinement/judge.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import { needTools } from '../support/environment.ts';

// LLVM 22 gets some bfloat operations and ldexp wrong, and for x86 it fails to compile some uses of the other three.
const options = {
  without: ['bfloat', 'memory', 'fp128', 'x86_fp80'],
  withoutOperations: ['ldexp', 'canonicalize', 'modf', 'fptrunc.round'],
};
const inputsEach = 16;

function literal(type, lanes) {
  if (type.kind === 'int' || type.kind === 'float') return constant(type, lanes.shift());
  return aggregate(
    type,
    Array.from({ length: memberCount(type) }, (_, index) => literal(memberOf(type, index), lanes)),
  );
}

/** Instructions that print each lane of `%name` as a hexadecimal line. */
function printing(name, type) {
  if (type.kind !== 'int' && type.kind !== 'float') {
    return Array.from({ length: memberCount(type) }, (_, index) => {
      const take =
        type.kind === 'vector' ? `extractelement ${type.text} %${name}, i32` : `extractvalue ${type.text} %${name},`;
      return `%${name}.${index} = ${take} ${index}\n${printing(`${name}.${index}`, memberOf(type, index))}`;
    }).join('');
  }
  const bits = `i${type.widthBits}`;
  return `%${name}.b = bitcast ${type.text} %${name} to ${bits}
    %${name}.w = ${type.widthBits === 64 ? 'bitcast' : 'zext'} ${bits} %${name}.b to i64
    call i32 (ptr, ...) @printf(ptr @format, i64 %${name}.w)\n`;
}

test('the reference agrees with the code that LLVM 22 compiles for this machine', (context) => {
  needTools(context, 'lli-22');
  const cases = Array.from({ length: 1000 }, (_, index) => {
    const program = generateProgram(randomFor(5, index), `f${index}`, options);
    const shape = inputShape(program);
    const judge = new Judge(program, shape);
    const search = { random: randomFor(6, index), count: 256, poison: false, sweeps: 0, exhaustiveBits: 0 };
    const [batch] = searchInputs([program], shape.slots, search).batches;
    const rows = Array.from({ length: Math.min(inputsEach, batch.count) }, (_, at) =>
      batch.row((at * 17) % batch.count),
    );
    return { program, shape, judge, rows: rows.filter((row) => judge.runOld(row, 10_000).kind === 'returned') };
  });
  const calls = cases.flatMap(({ program: { fn }, rows }) => [
    `define void @show.${fn.name}(${fn.resultType.text} %r) {\n${printing('r', fn.resultType)}ret void }`,
    `define void @run.${fn.name}() {`,
    ...rows.map((row, at) => {
      const lanes = [...row];
      const given = fn.parameters.map(({ type }) => spellTyped(literal(type, lanes))).join(', ');
      return `%r${at} = call ${fn.resultType.text} @${fn.name}(${given})\ncall void @show.${fn.name}(${fn.resultType.text} %r${at})`;
    }),
    'ret void }',
  ]);
  const text = [
    printModule(mergeModules(cases.map(({ program }) => program.module))),
    '@format = constant [6 x i8] c"%llx\\0A\\00"\ndeclare i32 @printf(ptr, ...)',
    ...calls,
    `define i32 @main() {\n${cases.map(({ program }) => `call void @run.${program.fn.name}()`).join('\n')}\nret i32 0 }`,
  ].join('\n');
  const judgedAt = (level) => {
    const printed = execFileSync('lli-22', ['-jit-kind=mcjit', level], {
      input: text,
      encoding: 'utf8',
      maxBuffer: 2 ** 26,
    })
      .trim()
      .split('\n');
    const judged = cases.flatMap(({ program, shape, judge, rows }) =>
      rows.map((row) => {
        const lanes = printed.splice(0, laneCount(shape.resultType)).map((line) => BigInt(`0x${line}`));
        const observed = { kind: 'returned', lanes, memory: judge.before.memoryFor(row), calls: [], steps: 0 };
        return { program, row, lanes, kind: judge.judgeOutcomes(row, [observed], 10_000).kind };
      }),
    );
    expect(printed).toEqual([]);
    return judged;
  };
  const [optimised, plain] = ['-O2', '-O0'].map(judgedAt);
  const having = (wanted) => optimised.filter(({ kind }) => kind === wanted);
  // Where LLVM's two levels disagree with each other, one of them is a real miscompile, and a few of those are expected.
  const wrong = optimised.filter(({ kind }, index) => kind === 'mismatch' && plain[index].kind === 'mismatch');
  const hex = (values) => values.map((bits) => bits.toString(16));
  expect(
    wrong.map(({ program, row, lanes }) => `${printModule(program.module)}${hex(row)} gives ${hex(lanes)}`),
  ).toEqual([]);
  expect(new Set(having('mismatch').map(({ program }) => program)).size).toBeLessThan(5);
  expect(having('agree').length).toBeGreaterThan(12_000);
  expect(having('undecided').length).toBeLessThan(120);
});
