import { Unsupported } from '../../../interp/base/errors.ts';
import { isFormula } from '../../../interp/ir/builtin-calls.ts';
import { calleeName } from '../../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../../interp/ir/module.ts';
import { traitsOf } from '../../../interp/ir/operations.ts';
import { reachedBy } from '../../../interp/ir/reach.ts';
import { isPrimitive } from '../../../interp/semantics/callees.ts';
import { accessesRounding } from '../../../interp/semantics/rounding-mode.ts';
import { originOf, targetOf } from '../../../interp/target-calls/origins.ts';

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

/** Throws `Unsupported` if the program holds instructions of a GPU, and the machine is another. */
export function requireOwnAssembly(retargeted: Program): void {
  for (const { name } of reachedBy(retargeted).functions) {
    const target = targetOf(name);
    if (target && !retargeted.module.triple?.startsWith(target.replace('64', '')))
      throw new Unsupported(`${originOf(name)}, which only ${target} can compile`);
  }
}
