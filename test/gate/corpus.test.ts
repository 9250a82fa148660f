import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { programOf } from '../../interp/ir/module.ts';
import { features, lacking, needsOf } from '../../interp/ir/needs.ts';
import { floatOperations } from '../../interp/ir/operations.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { extract } from '../../interp/ir/reach.ts';
import { unsupportedReason } from '../../interp/semantics/support.ts';
import { corpusFiles, moduleOf } from '../../src/campaign/fixed-source.ts';
import { allInstructions } from '../../src/triage/signature.ts';
import { needTools } from '../support/environment.ts';
import { gateJson, only } from './support.ts';

const sources = (await corpusFiles()).map((file) => ({ module: moduleOf(file), names: file.names }));
const isTaken = (program, accepts) => lacking(needsOf(program), accepts) === undefined;
const programs = sources.flatMap(({ module, names }) => names.map((name) => programOf(module, name)));

describe('the corpus', () => {
  test('has distinct, supported programs with every float operation', () => {
    expect(new Set(programs.map(({ fn }) => fn.name)).size).toBe(programs.length);
    expect(programs.length).toBeGreaterThanOrEqual(150);
    expect(programs.map(unsupportedReason).filter(Boolean)).toEqual([]);
    const used = new Set(programs.flatMap(allInstructions).map(({ op }) => op));
    expect(Object.keys(floatOperations).filter((op) => !used.has(op))).toEqual([]);
  });

  test.for([16, 22])('gives LLVM %i only what it reads', async (llvmVersion, context) => {
    needTools(context, `llvm-as-${llvmVersion}`);
    for (const { module, names } of sources) {
      const input = printModule(
        extract(
          module,
          names.filter((name) => isTaken(programOf(module, name), { llvmVersion })),
        ),
      );
      expect(spawnSync(`llvm-as-${llvmVersion}`, ['-disable-output'], { input, encoding: 'utf8' }).stderr).toBe('');
    }
  });

  // Not every target has these, so only the gate's generated programs use them.
  const generatedOnly = ['fp128', 'x86_fp80', 'atomics'];
  test.each(features.filter((feature) => !generatedOnly.includes(feature)))(
    'has programs that --without %s leaves out',
    async (feature) => {
      const left = programs.filter((program) => !isTaken(program, { without: [feature] })).map(({ fn }) => fn.name);
      expect(left).not.toHaveLength(0);
      expect(left).not.toContain('fadd');
    },
  );

  test.each([
    ['promote-half:double-via-float', 'fptrunc_f64_to_f16', 'double-rounding'],
    ['promote-half:first-field-only', 'make_pair', 'crash'],
    ['legalize-f16:fma-via-float', 'fma', 'double-rounding'],
    ['fold:ieee-remainder', 'remainder_past_halfway', 'remainder'],
    ['fold:round-to-int', 'truncate_to_signed', 'value'],
    ['handle-frem:quotient', 'frem', 'remainder'],
  ])('catches %s with @%s', async (pass, name, kind) => {
    const { code, results } = await gateJson(['--passes', pass, ...only(name)]);
    expect([code, ...results.map((result) => result.class ?? result.verdict)]).toEqual([1, kind]);
  });

  test('counts what a tool cannot read as unsupported', async (context) => {
    needTools(context, 'opt-16');
    for (const subject of [
      ['--opt', 'opt-16', '--passes', 'instcombine'],
      ['--cmd', 'opt-16 -S -passes=instcombine {in} -o {out}'],
    ]) {
      const { code, totals } = await gateJson([...subject, ...only('never_nan_argument', 'divide_by_four')]);
      expect({ code, totals }).toMatchObject({ code: 0, totals: { proved: 1, unsupported: 1 } });
    }
  });
});
