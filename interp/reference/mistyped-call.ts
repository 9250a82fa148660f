import type { Module } from '../ir/module.ts';
import { laneTypes } from '../ir/types.ts';
import type { CallRecord } from './outcome.ts';

/** A call whose arguments are not those of the declaration may be UB: that is the target's to say. */
export function mistypedCall({ functions }: Module, calls: readonly CallRecord[]): string | undefined {
  const found = calls.find(({ callee, types }) => {
    const declaration = functions.get(callee);
    if (!declaration || declaration.variadic) return false;
    const declared = declaration.parameters.flatMap(({ type }) => laneTypes(type));
    const kindOf = (type: (typeof types)[number]): string => (type.kind === 'pointer' ? 'ptr' : type.text);
    return declared.map(kindOf).join() !== types.map(kindOf).join();
  });
  return found && `@${found.callee} is called with other types than it is declared with`;
}
