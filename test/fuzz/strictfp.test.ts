import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { randomFor } from '../../fuzz/random.ts';
import { candidates } from '../../fuzz/reduce/candidates.ts';
import { constraintOf } from '../../interp/ir/constrained.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { instructionsOf, programOf } from '../../interp/ir/module.ts';
import { parseModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { isStrict } from '../../interp/semantics/rounding-mode.ts';
import { givenInputs } from '../../src/check/given-inputs.ts';
import { rowOfArgs } from '../../src/check/input-rows.ts';
import { needTools } from '../support/environment.ts';

const strictPrograms = (llvmVersion) =>
  Array.from({ length: 2500 }, (_, index) =>
    generateProgram(randomFor(1, index), `f${index}`, { llvmVersion, strictfp: 'with-set-rounding' }),
  ).filter(({ fn }) => isStrict(fn));

test.for([16, 22])('LLVM %i reads the constrained programs, and so does the parser', (version, context) => {
  needTools(context, `opt-${version}`);
  const programs = strictPrograms(version);
  expect(programs.length).toBeGreaterThan(50);
  const input = printModule(mergeModules(programs.map(({ module }) => module)));
  const { status, stderr } = spawnSync(`opt-${version}`, ['-disable-output'], { input });
  expect([status, String(stderr)]).toEqual([0, '']);
  const read = parseModule(input);
  const own = programs.filter(({ module }) => module.functions.size === 1 && module.types.size === 0);
  expect(own.map(({ fn }) => fingerprint(programOf(read, fn.name)))).toEqual(own.map(fingerprint));
});

const sum = (metadata) =>
  `define half @f(half %a) strictfp {
    %r = call half @llvm.experimental.constrained.fadd.f16(half %a, half 3.0, ${metadata}) strictfp
    ret half %r
  }`;
const program = programOf(parseModule(sum('metadata !"round.upward", metadata !"fpexcept.strict"')), 'f');

test('the reducer drops strictfp only together with the constraints', () => {
  const forms = [...candidates(program)].map(({ program: { fn } }) => ({
    isMarked: fn.attributes.length > 0,
    isConstrained: instructionsOf(fn).some(constraintOf),
  }));
  expect(forms).toContainEqual({ isMarked: false, isConstrained: false });
  expect(forms).not.toContainEqual({ isMarked: false, isConstrained: true });
});

test.for([
  ['metadata !"fpexcept.strict"', 'takes 4 arguments'],
  ['metadata !"round.up", metadata !"fpexcept.strict"', 'needs a rounding mode'],
  ['metadata !"round.upward", metadata !"strict"', 'needs "fpexcept.ignore"'],
])('the metadata %s is refused', ([metadata, message]) => {
  expect(() => parseModule(sum(metadata))).toThrow(message);
});

test('the user gives the rounding mode as one more value', () => {
  const inputOf = (args) => [...givenInputs([rowOfArgs(args)], program)[0].batches][0].row(0);
  expect(inputOf('1, round.downward')).toEqual([0x3c00n, 3n]);
  expect(inputOf('1')).toEqual([0x3c00n, 2n]);
  expect(() => inputOf('1, round.dynamic')).toThrow('is none of round.tonearest');
});
