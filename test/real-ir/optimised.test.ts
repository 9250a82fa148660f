import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fixturePath, needShared, needTools, sharedPath } from '../support/environment.ts';
import { checkFiles } from './support.ts';

function filesAcceptedBy(version) {
  const rows = readFileSync(sharedPath('outside/MANIFEST.tsv'), 'utf8').trim().split('\n');
  const accepted = rows.map((row) => row.split('\t')).filter((cells) => cells[3].split(',').includes(`${version}`));
  // The kernels are as clang 22 prints them.
  return [
    ...accepted.map(([file]) => sharedPath(`outside/${file}`)),
    ...(version >= 22 ? [fixturePath('kernels')] : []),
  ];
}

// An fabs is moved above an fpext, which may give a NaN either sign.
const fabsBeforeExtension = [/^test_shrink_intrin_fabs_multi_use$/, 1, 'nan-bits'];

/** What LLVM does get wrong: the functions, their number, and the class. */
const miscompiled = {
  16: [
    // A select that passes a negative NaN through becomes fabs.
    [/^select_fcmp_(?:nnan_)?(?:ole|ugt)_/, 4, 'nan-bits'],
    // The nnan and ninf of a negation are copied to the select, whose other arm may be NaN or infinite.
    [/^select_fcmp_nnan_nsz_/, 20, 'poison'],
    // A select keeps ninf when it is moved after an fptrunc that overflows.
    [/^fptrunc_select_true_val(?:_extra_use)?$/, 2, 'poison'],
    // So do fabs and a negation.
    [/_fabs_fast_double_src$|^test4(?:_unary_fneg)?-fast$/, 4, 'poison'],
    fabsBeforeExtension,
  ],
  22: [fabsBeforeExtension],
};

test.for([16, 22])(
  '-O2 of LLVM %i on real IR: 85 in 100 are decided, with no false alarm',
  async (version, context) => {
    needShared(context, 'outside');
    needTools(context, `opt-${version}`);
    const results = await checkFiles(
      filesAcceptedBy(version),
      { tool: `opt-${version}`, passes: 'default<O2>' },
      'quick',
    );
    const having = (...verdicts) => results.filter(({ verdict }) => verdicts.includes(verdict));
    const findings = having('mismatch', 'crash');
    const explained = miscompiled[version].flatMap(([names, count, kind]) => {
      const found = findings.filter((result) => names.test(result.function) && result.class === kind);
      expect(found, String(names)).toHaveLength(count);
      return found;
    });
    expect(findings.filter((result) => !explained.includes(result))).toEqual([]);
    const changed = results.length - having('unchanged').length;
    expect(changed).toBeGreaterThan(300);
    expect(having('proved', 'passed', 'mismatch').length / changed).toBeGreaterThanOrEqual(0.85);
  },
);
