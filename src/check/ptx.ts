import { InputError } from '../../interp/base/errors.ts';
import { judgedFunctions, type Module, type Program } from '../../interp/ir/module.ts';
import { ptxDataLayout } from '../../interp/ptx/abi.ts';
import { counterpartIn } from '../../interp/ptx/symbols.ts';
import type { PtxModule } from '../../interp/ptx/syntax.ts';
import { translatePtx } from '../../interp/ptx/translate.ts';
import { requireSupport } from '../../interp/semantics/support.ts';
import { type JudgeOptions, judgeStages, unlessUnsupported } from './pipeline.ts';
import type { Ruling } from './verdict.ts';

export const ptxCaveat =
  'the PTX was run in a model written from the PTX ISA; neither this result nor the model was checked on a GPU';

/** The functions of the module that get a verdict. Throws if the PTX is malformed, or has none of them. */
export function functionsToCompare(before: Module, ptx: PtxModule): Program[] {
  for (const { body } of ptx.functions.values()) body?.();
  const olds = judgedFunctions(before);
  if (olds.some(({ name }) => counterpartIn(ptx, name))) return olds.map((fn) => ({ module: before, fn }));
  const file = before.source?.file ?? 'the module';
  throw new InputError(`${file} and ${ptx.source.file} define no externally visible function of the same name`);
}

/** Judges the PTX function of the same name as `before`, which is laid out as llc would, whatever its module says. */
export function judgePtx(before: Program, ptx: PtxModule, pass: string | undefined, options: JudgeOptions): Ruling {
  const old = { fn: before.fn, module: { ...before.module, dataLayout: ptxDataLayout } };
  const {
    findings,
    changes: _,
    ...ruling
  } = unlessUnsupported(() => {
    requireSupport(old);
    return judgeStages(old, [{ pass, program: translatePtx(ptx, old) }], pass, { ...options, modelled: true });
  });
  if (!findings) return ruling;
  // The translation is ours, so a finding must not show it as the compiler's work.
  const unlinked = { before: old, after: undefined };
  return { ...ruling, findings: findings.map((finding) => ({ ...finding, after: undefined, unlinked })) };
}
