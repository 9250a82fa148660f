import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { programArbitrary } from '../../fuzz/generator/arbitrary.ts';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { randomFor } from '../../fuzz/random.ts';
import { compareSizes, sizeOf } from '../../fuzz/reduce/size.ts';
import { toNumber } from '../../interp/float/arithmetic.ts';
import { half } from '../../interp/float/format.ts';
import { atomicOf } from '../../interp/ir/atomics.ts';
import { rewriteFlags } from '../../interp/ir/flags.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { instructionsOf } from '../../interp/ir/module.ts';
import { features } from '../../interp/ir/needs.ts';
import { operations } from '../../interp/ir/operations.ts';
import { parseModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { elementOf, halfType, laneTypes } from '../../interp/ir/types.ts';
import { verifyModule } from '../../interp/ir/verify/verifier.ts';
import { needTools } from '../support/environment.ts';

const generate = (count, options = {}, seed = 1) =>
  Array.from({ length: count }, (_, index) => generateProgram(randomFor(seed, index), `f${index}`, options));
const printAll = (programs) => printModule(mergeModules(programs.map(({ module }) => module)));
const allInstructions = ({ module }) => [...module.functions.values()].flatMap(instructionsOf);

const sample = generate(10_000);
const percentWhere = (holds) => (100 * sample.filter(holds).length) / sample.length;
const percentWith = (holds) =>
  percentWhere((program) => allInstructions(program).some((instruction) => holds(instruction, program.fn)));

function runTool(tool, args, input) {
  const { status, stdout, stderr } = spawnSync(tool, args, { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  expect(stderr).toBe('');
  expect(status).toBe(0);
  return stdout;
}

describe('generated programs', () => {
  test('depend on the seed and on nothing else', () => {
    expect(printAll(generate(300))).toBe(printAll(sample.slice(0, 300)));
    expect(printAll(generate(300, {}, 2))).not.toBe(printAll(sample.slice(0, 300)));
  });

  test('pass the bits of vectors of half where the subject needs that', () => {
    const programs = generate(300, { passesNoHalfVectors: true });
    for (const { module } of programs) verifyModule(module);
    expect(printAll(programs)).toMatch(/= fadd <\d x half>/);
    expect(printAll(programs)).not.toMatch(/^define (?=.*@f\d+\().*x half>/m);
  });

  test('verify', () => {
    for (const { module } of sample) expect(() => verifyModule(module)).not.toThrow();
  });

  test.for([14, 22])('print as they did after parsing, for LLVM %i', (llvmVersion) => {
    const text = printAll(generate(2000, { llvmVersion }));
    expect(printModule(parseModule(text))).toBe(text);
  });

  test('use every parameter and every result', () => {
    for (const fn of sample.flatMap(({ module }) => [...module.functions.values()])) {
      const instructions = instructionsOf(fn);
      const used = new Set(instructions.flatMap(({ operands }) => operands.map((operand) => operand.name)));
      const unused = [...fn.parameters, ...instructions.filter((one) => !atomicOf(one)?.update)].filter(
        ({ name }) => name !== undefined && !used.has(name),
      );
      expect(
        unused.map(({ name }) => name),
        fn.name,
      ).toEqual([]);
    }
  });

  test('name their globals, helpers and types after themselves', () => {
    for (const { module, fn } of sample) {
      const names = [...module.functions.keys(), ...module.globals.keys(), ...module.types.keys()];
      expect(names.filter((name) => !name.startsWith(`${fn.name}.`))).toEqual([fn.name]);
    }
  });

  test('hold every exact operation on numbers that LLVM 22 has', () => {
    const seen = new Set(sample.flatMap(allInstructions).map(({ op }) => op));
    const missing = Object.entries(operations).filter(
      ([op, { family, operands, result, since = 0 }]) =>
        family !== 'library' && since <= 22 && ![...operands, ...result].includes('P') && !seen.has(op),
    );
    expect(missing.map(([op]) => op)).toEqual([]);
  });
});

describe('LLVM', () => {
  test('22 accepts 10,000 programs', (context) => {
    needTools(context, 'llvm-as-22');
    runTool('llvm-as-22', ['--disable-output'], printAll(sample));
  });

  test('16 accepts the programs made for it, and knows their intrinsics', (context) => {
    needTools(context, 'opt-16');
    const printed = runTool('opt-16', ['-S'], printAll(generate(3000, { llvmVersion: 16 })));
    // LLVM gives attributes to the intrinsics that it knows, and takes any other for a plain function.
    expect(printed.match(/^declare .*\)$/gm)).toBeNull();
  });

  test('22 accepts programs for AMDGPU, whose allocas are unlike those of other targets', (context) => {
    needTools(context, 'llvm-as-22');
    const text = printAll(generate(1000, { triple: 'amdgcn-amd-amdhsa' }));
    expect(text).toContain('target triple = "amdgcn-amd-amdhsa"');
    runTool('llvm-as-22', ['--disable-output'], text);
  });

  test("22's instcombine changes most programs", (context) => {
    needTools(context, 'opt-22');
    const text = printAll(sample.slice(0, 2000));
    // On a few of them it makes invalid IR, which is a finding and no fault of theirs.
    const [before, after] = ['verify', 'instcombine<no-verify-fixpoint>'].map((passes) =>
      runTool('opt-22', ['-S', '-disable-verify', `-passes=${passes}`], text).match(
        /(?<=^define .*@f\d+\(.*\n)[\s\S]*?^}/gm,
      ),
    );
    expect(before.filter((body, index) => body !== after[index]).length).toBeGreaterThan(1200);
  });
});

describe('options', () => {
  const traces = {
    bfloat: /bfloat/,
    double: /double/,
    'odd-widths': /\bi(?!(1|8|16|32|64)\b)\d+/,
    vectors: /<\d+ x/,
    branches: /\b(br|switch|phi)\b/,
    loops: /^(b\d+):\n(?:(?!}\n).*\n)*? {2}br .*label %\1\b/m,
    flags: /\b(nuw|nsw|exact|disjoint|nneg|samesign)\b/,
    'fast-math': /(?<!nofpclass\([\w ]*)\b(nnan|ninf|nsz|reassoc|arcp|contract|afn|fast)\b/,
    approximate: /\b(reassoc|arcp|contract|afn|fast)\b|llvm\.(sin|cos|exp2?|log2?|powi?)\./,
    attributes: /noundef|nofpclass/,
    poison: /poison/,
    undef: /\b(undef|freeze)\b/,
    structs: /insertvalue|= type|define.*[{[].*\)/,
    memory: /\b(load|store|alloca|ptr)\b/,
    calls: /@f\d+\.helper/,
    fp128: /fp128/,
    x86_fp80: /x86_fp80/,
    atomics: /atomic|cmpxchg|^ +fence/m,
  };
  const unrestricted = printAll(sample.slice(0, 1500));

  test.for(features)('leave out %s', (feature) => {
    expect(traces[feature].test(unrestricted)).toBe(true);
    expect(printAll(generate(1500, { without: [feature] })).match(traces[feature])?.[0]).toBeUndefined();
  });

  test.for([
    ['common operations', ['fadd', 'fma', 'select', 'bitcast', 'fpext', 'and', 'insertelement']],
    ['every operation', Object.keys(operations)],
  ])('leave out %s', ([, withoutOperations]) => {
    for (const program of generate(1000, { withoutOperations })) {
      verifyModule(program.module);
      expect(allInstructions(program).filter(({ op }) => withoutOperations.includes(op))).toEqual([]);
    }
  });

  test('give typed pointers, and no newer flags or attributes, to LLVM 13', () => {
    const text = printAll(generate(2000, { llvmVersion: 13 }));
    expect(text).toContain('half*');
    expect(text.match(/\bptr\b|nofpclass|disjoint|nneg|samesign|is\.fpclass|ldexp/)?.[0]).toBeUndefined();
  });
});

describe('the share of programs', () => {
  const isHalf = ({ type }) => elementOf(type) === halfType;
  const areInputs = (operands, fn) =>
    new Set(operands.map(({ name }) => name).filter((name) => fn.parameters.some((p) => p.name === name))).size ===
    operands.length;
  const ofInputs = (op, operand) => (instruction, fn) =>
    instruction.op === op &&
    isHalf(instruction) &&
    elementOf(instruction.operands[0].type).text === operand &&
    areInputs(instruction.operands, fn) &&
    instructionsOf(fn).length <= 4;
  const isHalfConstant = (value) => value.kind === 'bits' && isHalf(value);
  const hasHalfFields = ({ type }) =>
    type.kind === 'struct' && laneTypes(type).filter((lane) => lane === halfType).length >= 2;

  test.for([
    ['a half fma of three inputs', 3, ofInputs('fma', 'half')],
    ['a double input rounded to half', 3, ofInputs('fptrunc', 'double')],
    ['a half frem of inputs', 2, ofInputs('frem', 'half')],
    ['a half frem of constants', 2, ({ op, operands }) => op === 'frem' && operands.every(isHalfConstant)],
    [
      'an integer from a half constant with a fraction',
      2,
      ({ op, operands: [from] }) =>
        /^fpto[su]i$/.test(op) && isHalfConstant(from) && Math.abs(toNumber(half, from.bits) % 1) > 0,
    ],
    [
      'a struct of several halves',
      2,
      ({ op, operands }) => /^(insert|extract)value$/.test(op) && hasHalfFields(operands[0]),
    ],
  ])('with %s is at least %i in 100', ([, least, holds]) => {
    expect(percentWith(holds)).toBeGreaterThanOrEqual(least);
  });

  test('that may end undecided is small', () => {
    const isApproximate = ({ op, flags }) =>
      operations[op]?.family === 'library' || rewriteFlags.some((flag) => flags.includes(flag));
    expect(percentWith(isApproximate)).toBeLessThanOrEqual(2);
    expect(percentWhere(({ module }) => /\b(undef|freeze)\b/.test(printModule(module)))).toBeLessThanOrEqual(3);
  });

  test('with at most six instructions is over half, and some are long', () => {
    expect(percentWhere(({ fn }) => instructionsOf(fn).length <= 7)).toBeGreaterThan(50);
    expect(percentWhere(({ fn }) => instructionsOf(fn).length > 20)).toBeGreaterThan(2);
  });
});

test('the arbitrary shrinks programs to smaller, valid ones', () => {
  const arbitrary = programArbitrary();
  let shrinks = 0;
  const shrinksWell = fc.property(arbitrary, (program) => {
    for (const { value } of arbitrary.shrink(program, undefined).take(10)) {
      verifyModule(value.module);
      expect(compareSizes(sizeOf(value), sizeOf(program))).toBeLessThan(0);
      shrinks++;
    }
  });
  fc.assert(shrinksWell, { seed: 1, numRuns: 300 });
  expect(shrinks).toBeGreaterThan(300);
});
