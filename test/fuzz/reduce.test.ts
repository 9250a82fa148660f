import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { programArbitrary } from '../../fuzz/generator/arbitrary.ts';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { randomFor } from '../../fuzz/random.ts';
import { alone, candidates } from '../../fuzz/reduce/candidates.ts';
import { canonical } from '../../fuzz/reduce/canonical.ts';
import { compareSizes, sizeOf } from '../../fuzz/reduce/size.ts';
import { InputError } from '../../interp/base/errors.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { instructionsOf, judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { bury, styles } from '../support/bury.js';
import { fixturePath, needShared, sharedPath } from '../support/environment.ts';

const generated = Array.from({ length: 80 }, (_, index) => generateProgram(randomFor(1, index), 'f'));

function programsIn(text) {
  const module = readModule(text, 'input.ll');
  return judgedFunctions(module).map((fn) => ({ module, fn }));
}

/** Every candidate is smaller, and valid once printed and read again. */
function expectLawful(program) {
  const size = sizeOf(program);
  let count = 0;
  for (const { program: smaller } of candidates(program)) {
    if (compareSizes(sizeOf(smaller), size) >= 0) expect.fail(`not smaller:\n${printModule(smaller.module)}`);
    if (count++ % 8 === 0) readModule(printModule(smaller.module), 'candidate.ll');
  }
  return count;
}

const total = (counts) => counts.reduce((sum, count) => sum + count, 0);

test('the candidates of generated programs are valid and smaller', () => {
  expect(total(generated.map(expectLawful))).toBeGreaterThan(generated.length);
});

test.for(styles)('so are those of a long function of %s', (style) => {
  const [program] = programsIn(bury('define half @f(half %a) {\n  ret half %a\n}', style, 1, 30));
  expect(expectLawful(program)).toBeGreaterThan(30);
});

test.for([
  ['the kernels', fixturePath('kernels'), 1],
  ['third-party tests', sharedPath('outside'), Number(process.env.STRIDE ?? 12)],
])('so are those of the functions in %s', ([name, folder, stride], context) => {
  if (name === 'third-party tests') needShared(context, 'outside');
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.ll'));
  const readable = (name) => {
    try {
      return programsIn(readFileSync(`${folder}/${name}`, 'utf8')).slice(0, 2);
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  };
  const programs = files
    .sort()
    .filter((_, index) => index % stride === 0)
    .flatMap(readable)
    .filter((program) => sizeOf(program)[0] <= 80);
  expect(total(programs.map(alone).map(expectLawful))).toBeGreaterThan(100);
});

test('canonical names change no meaning, and are settled in one go', () => {
  for (const program of generated) {
    const named = canonical(program);
    expect(printModule(canonical(named).module)).toBe(printModule(named.module));
    if (program.module.globals.size === 0 && program.module.functions.size === 1)
      expect(fingerprint(named)).toBe(fingerprint(program));
  }
});

test.for(['frem', 'select', 'fptrunc'])('fast-check shrinks a program with %s to that one instruction', (wanted) => {
  const lacksIt = ({ fn }) => !instructionsOf(fn).some(({ op }) => op === wanted);
  const { counterexample } = fc.check(fc.property(programArbitrary(), lacksIt), { seed: 1, numRuns: 1000 });
  expect(instructionsOf(counterexample[0].fn).map(({ op }) => op)).toEqual([wanted, 'ret']);
});
