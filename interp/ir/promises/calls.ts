import { type Call, calleeName } from '../instructions.ts';
import type { IrFunction, Module } from '../module.ts';
import { type CallPromises, callPromisesIn } from './declared.ts';

export const calleeOf = (module: Module, call: Call): IrFunction | undefined =>
  module.functions.get(calleeName(call) ?? '');

export const isTail = ({ site }: Call): boolean => site.tail === 'tail' || site.tail === 'musttail';

export const definitionPromises = ({ attributes, parameters }: IrFunction): CallPromises =>
  callPromisesIn(
    attributes,
    parameters.map(({ type, attributes: own }) => (type.kind === 'pointer' ? own : undefined)),
  );

/** Those of a call site, with those of its callee's declaration. A definition answers for its own. */
export function sitePromises(call: Call, callee: IrFunction | undefined): CallPromises {
  const declaration = callee?.blocks.length ? undefined : callee;
  const { attributes, argumentAttributes } = call.site;
  const ofPointers = call.operands.map(({ type }, at) =>
    type.kind === 'pointer'
      ? [...(argumentAttributes[at] ?? []), ...(declaration?.parameters[at]?.attributes ?? [])]
      : undefined,
  );
  return callPromisesIn([...attributes, ...(declaration?.attributes ?? [])], ofPointers, isTail(call));
}
