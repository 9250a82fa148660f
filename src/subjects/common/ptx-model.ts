import { Unsupported } from '../../../interp/base/errors.ts';
import type { Program } from '../../../interp/ir/module.ts';
import { ptxDataLayout, UnsupportedSignature } from '../../../interp/ptx/abi.ts';
import { launchChange } from '../../../interp/ptx/kernels.ts';
import { counterpartIn } from '../../../interp/ptx/symbols.ts';
import type { PtxModule } from '../../../interp/ptx/syntax.ts';
import { translatePtx } from '../../../interp/ptx/translate.ts';
import { defaultModes } from '../../../interp/semantics/rounding-mode.ts';
import { unsupportedReason } from '../../../interp/semantics/support.ts';
import { withTargetBodies } from '../../../interp/target-calls/link.ts';
import { absenceOf } from './absence.ts';
import type { Compiled } from './subject.ts';
import { declined, unusable } from './subject.ts';
import { tripleFor } from './triples.ts';

export const ptxCaveat =
  'the PTX was run in a model of the PTX ISA, whose arithmetic agrees with an H200; this result was not checked on a GPU';

/** The PTX function of the same name as `before`, which is laid out as llc would, whatever its module says. */
export function modelOf(before: Program, ptx: PtxModule, pass: string | undefined): Compiled {
  const source = {
    fn: before.fn,
    module: { ...before.module, triple: tripleFor('nvptx64'), dataLayout: ptxDataLayout, targetModes: defaultModes },
  };
  const { fn } = before;
  if (!counterpartIn(ptx, fn.name)) {
    const failure = absenceOf(fn, ptx.functions.has(fn.name));
    return failure.kind === 'dropped'
      ? { stages: [], failure }
      : unusable(`there is no ${fn.name} in the PTX to compare it with`);
  }
  const reason = unsupportedReason(withTargetBodies(source));
  if (reason) return declined(reason);
  try {
    const program = translatePtx(ptx, source);
    const change = launchChange(source, program);
    return { ...(change && unusable(change)), stages: [{ pass, code: { kind: 'model', source, program } }] };
  } catch (error) {
    if (error instanceof UnsupportedSignature) return declined(error.message);
    if (error instanceof Unsupported) return unusable(error.message);
    throw error;
  }
}
