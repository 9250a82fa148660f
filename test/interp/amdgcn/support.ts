import { parseAmdgcn } from '../../../interp/amdgcn/parser.ts';
import { programOf } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { judgeCompiled } from '../../../src/check/check.ts';
import { rowOfArgs } from '../../../src/check/input-rows.ts';
import { judgeOptionsOf } from '../../../src/check/options.ts';
import { amdgcnModelOf } from '../../../src/subjects/common/amdgcn-model.ts';

export const fileFor = (processor, code) => `.amdgcn_target "amdgcn-amd-amdhsa--${processor}"\nf:\n${code}\n`;

/** The result for `@f` and a file of assembly, on the search's inputs or on these. */
export function judged(ir, text, inputs) {
  const options = judgeOptionsOf({ effort: 'quick', rows: inputs?.map((each) => rowOfArgs(each)) });
  const program = programOf(readModule(ir, 'f.ll'), 'f');
  const model = amdgcnModelOf(program, parseAmdgcn(text, 'f.s'), { link: options.link });
  return judgeCompiled(program, model, undefined, options);
}

export const agrees = ({ verdict }) => verdict === 'passed' || verdict === 'proved';
