import type { IrFunction } from '../../../interp/ir/module.ts';
import type { Type } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { binaryFor } from '../draft/emit.ts';
import { anyKind, kindOf, type Piece } from '../draft/piece.ts';

function defineHelper(draft: Draft, type: Type): IrFunction {
  const body = draft.sibling(draft.between(1, 3));
  const result = body.rest(type);
  const { name, helpers } = draft.unit;
  const fn = body.finish(`${name}.helper${helpers.length}`, result);
  if (fn.parameters.some((parameter) => parameter.type.kind === 'pointer')) draft.decline();
  const helper: IrFunction = {
    ...fn,
    linkage: ['internal'],
    // A computed argument could break `noundef` on most inputs.
    parameters: fn.parameters.map((parameter) => ({ ...parameter, attributes: [] })),
    // Kept out of line, it is left to the passes that work across functions.
    attributes: draft.chance(35) ? [{ name: 'noinline' }] : [],
  };
  helpers.push(helper);
  return helper;
}

export function callHelper(draft: Draft, type: Type): Value {
  const helper = defineHelper(draft, type);
  const call = (): Value => {
    const operands = helper.parameters.map((parameter, index) =>
      index === 0 ? draft.value(parameter.type) : draft.operand(parameter.type),
    );
    return draft.offer(draft.builder.call(helper, operands));
  };
  return kindOf(type) === 'aggregate' || draft.chance(70) ? call() : draft.op(binaryFor(draft, type), [call(), call()]);
}

export const callPieces: readonly Piece[] = [{ makes: anyKind, weight: 20, cost: 3, needs: 'calls', emit: callHelper }];
