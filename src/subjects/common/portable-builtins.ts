import { Unsupported } from '../../../interp/base/errors.ts';
import { isFormula } from '../../../interp/ir/builtin-calls.ts';
import { calleeName } from '../../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../../interp/ir/module.ts';
import { traitsOf } from '../../../interp/ir/operations.ts';
import { reachedBy } from '../../../interp/ir/reach.ts';
import { originOf, standsForPtx } from '../../../interp/nvvm/origins.ts';
import { isPrimitive } from '../../../interp/semantics/callees.ts';
import { accessesRounding } from '../../../interp/semantics/rounding-mode.ts';

/** Throws `Unsupported` if a shipped body needs what a back end may lack, which would be no fault of the back end's. */
export function requirePortableBuiltins(linked: Program): void {
  for (const fn of reachedBy(linked).functions.filter(isFormula)) {
    const isPortable = instructionsOf(fn).every((each) =>
      each.op === 'call'
        ? !isPrimitive(calleeName(each) ?? '') || accessesRounding(each)
        : traitsOf(each.op).since === undefined,
    );
    if (!isPortable)
      throw new Unsupported(`a call of @${fn.name.replace(/\.formula.*/, '')}, which only the reference can run`);
  }
}

/** Throws `Unsupported` if the program holds PTX, and the machine is no NVIDIA GPU. */
export function requireOwnAssembly(retargeted: Program): void {
  const ptx = reachedBy(retargeted).functions.find(standsForPtx);
  if (ptx && !retargeted.module.triple?.startsWith('nvptx'))
    throw new Unsupported(`${originOf(ptx.name)}, which only nvptx64 can compile`);
}
