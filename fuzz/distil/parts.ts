import { noAttributes } from '../../interp/ir/attributes.ts';
import { type Instruction, isOperation, resultOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { localNames } from '../../interp/ir/printer.ts';
import { mapInstructions, substitute } from '../../interp/ir/rewrite.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import { withLocalsRenamed } from '../reduce/canonical.ts';
import { earlierResults, laterInputs, ret } from '../reduce/cuts.ts';
import { replacing, straightenedBranches, withoutEffects } from '../reduce/edits.ts';
import { asProgram, type Specimen, specimenOf, trimmed } from './specimen.ts';

/** A function with fewer instructions than the whole. */
export interface Part extends Specimen {
  /** The whole, with this in the part's place. It must have the part's parameters, and one block. */
  readonly put?: (made: IrFunction) => IrFunction;
}

const isExpression = (fn: IrFunction): boolean =>
  instructionsOf(fn).every((one) => isOperation(one) || one.op === 'extractvalue' || one.op === 'ret');

/** The instructions of `made`, reading the values that `part` reads, under names of their own. */
function inlined(made: IrFunction, part: IrFunction): Instruction[] {
  const names = new Map(localNames(made).map((name) => [name, `made.${name}`]));
  for (const [at, { name }] of made.parameters.entries()) names.set(name, part.parameters[at].name);
  return instructionsOf(withLocalsRenamed(made, names)).map((one) => ({ ...one, site: undefined }) as Instruction);
}

const withBody = (fn: IrFunction, instructions: readonly Instruction[]): IrFunction => ({
  ...fn,
  blocks: [{ label: fn.blocks[0].label, instructions }],
});

/** What computes this value. */
function coneOf(fn: IrFunction, value: Instruction): Part {
  const returning = mapInstructions(fn, (one) => (one.op === 'ret' ? ret(resultOf(value)) : one));
  const cone = trimmed({ ...returning, resultType: value.type, resultAttributes: noAttributes });
  const put = (made: IrFunction): IrFunction => {
    const body = inlined(made, cone);
    const [result] = (body.pop() as Instruction).operands;
    return substitute(replacing(fn, value, body), new Map([[value.name as string, result]]));
  };
  return { ...specimenOf(cone), put };
}

/** All that is left if the caller gives this value. */
function restOf(fn: IrFunction, value: Instruction): Part {
  const parameter = { name: value.name as string, type: value.type, attributes: noAttributes };
  const rest = trimmed({ ...replacing(fn, value, []), parameters: [...fn.parameters, parameter] });
  const put = (made: IrFunction): IrFunction =>
    withBody(fn, [...instructionsOf(fn).slice(0, -1), ...inlined(made, rest)]);
  return { ...specimenOf(rest), put };
}

/** In the order in which a pass would meet them: the operands before their users. */
export function partsOf(fn: IrFunction): Part[] {
  const all = instructionsOf(fn);
  if (isExpression(fn)) {
    const inner = all.slice(0, -2);
    return [...inner.map((one) => coneOf(fn, one)), ...inner.map((one) => restOf(fn, one))];
  }
  return [earlierResults, laterInputs, straightenedBranches, withoutEffects]
    .flatMap((cut) => [...cut(fn)].map(specimenOf))
    .filter((part) => instructionsOf(part.fn).length < all.length && isValid(asProgram(part.fn).module));
}
