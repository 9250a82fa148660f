import { hasAttribute } from '../../ir/attributes.ts';
import { type Call, calleeName, type Instruction } from '../../ir/instructions.ts';
import type { IrFunction, Module } from '../../ir/module.ts';
import { breakableAt, breakableIn } from '../../ir/promises/breakable.ts';
import { pointsToConstants } from '../../ir/promises/constant-spaces.ts';
import { accessTags } from '../../ir/promises/metadata.ts';
import { laneCount, type Type } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import type { AccessSite } from './accesses.ts';
import { needsWatching, type Watch } from './watched-call.ts';

// What is watched at each definition, call and access. It is found once, when the function is compiled.

function firstLanes(values: readonly { readonly type: Type }[]): number[] {
  let next = 0;
  return values.map(({ type }) => {
    next += laneCount(type);
    return next - laneCount(type);
  });
}

const copiesOf = (fn: IrFunction | undefined): boolean[] =>
  fn?.parameters.map(({ attributes }) => hasAttribute(attributes, 'byval')) ?? [];

export function definitionWatch(module: Module, fn: IrFunction): Watch | undefined {
  const watch: Watch = {
    promises: breakableIn(module, fn),
    callee: `@${fn.name}`,
    names: fn.parameters.map(({ name }) => `%${name} of @${fn.name}`),
    lanes: firstLanes(fn.parameters),
    copies: copiesOf(fn),
  };
  return needsWatching(watch) ? watch : undefined;
}

/** For a call of a definition, or of an intrinsic, whose metadata is that of its accesses. */
export function siteWatch(module: Module, caller: IrFunction, call: Call, callee?: IrFunction): Watch | undefined {
  const name = `@${callee?.name ?? calleeName(call)}`;
  const watch: Watch = {
    promises: breakableAt(module, caller, call),
    callee: name,
    names: call.operands.map((_, position) => `argument ${position + 1} of ${name}`),
    lanes: firstLanes(call.operands),
    copies: copiesOf(callee),
    scoped: callee && accessTags(module, call)?.scoped,
  };
  return needsWatching(watch) ? watch : undefined;
}

export function accessSite(module: Module, instruction: Instruction, address: Value, volatile: boolean): AccessSite {
  const tags = accessTags(module, instruction);
  const constant = tags?.invariant || pointsToConstants(address.type);
  return { tags, constant, speculable: address.kind !== 'local', volatile };
}
