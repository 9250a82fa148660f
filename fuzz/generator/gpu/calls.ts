import { plainFunction } from '../../../interp/ir/builder.ts';
import type { Flag } from '../../../interp/ir/flags.ts';
import { calleeName } from '../../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../../interp/ir/module.ts';
import { type Capabilities, permits } from '../../../interp/ir/needs.ts';
import { bfloatType, doubleType, elementOf, type Type } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { extend } from '../draft/emit.ts';

interface Intrinsic {
  readonly name: string;
  readonly family: string;
  readonly result: Type;
  readonly operands: readonly Type[];
}

export function isAccepted(
  accepts: Capabilities & { readonly withoutIntrinsics?: readonly string[] },
  { name, result, operands }: Intrinsic,
): boolean {
  const isPermitted = (type: Type): boolean =>
    type.kind === 'struct'
      ? permits(accepts, 'structs')
      : (type.kind !== 'vector' || permits(accepts, 'vectors')) &&
        (elementOf(type) !== bfloatType || permits(accepts, 'bfloat')) &&
        (type !== doubleType || permits(accepts, 'double'));
  return !accepts.withoutIntrinsics?.includes(name) && [result, ...operands].every(isPermitted);
}

const isNarrow = (type: Type): boolean => /half|bfloat/.test(type.text);

/** First a family and then a member, or the many roundings of a conversion would crowd out the rest. */
export function drawAmong<T extends Intrinsic>(draft: Draft, intrinsics: readonly T[], result?: Type): T {
  const onlyNarrow = !result && draft.chance(55);
  const fitting = intrinsics.filter(
    (each) =>
      (!result || each.result.text === result.text) &&
      (!onlyNarrow || isNarrow(each.result) || each.operands.some(isNarrow)),
  );
  const family = draft.pick([...new Set(fitting.map((each) => each.family))]);
  return draft.pick(fitting.filter((each) => each.family === family));
}

/** It is declared once the program is written. */
export function callIntrinsic(
  draft: Draft,
  name: string,
  result: Type,
  operands: readonly Value[],
  flags: readonly Flag[] = [],
): Value {
  if (draft.profile.withoutIntrinsics.includes(name)) draft.decline();
  const value = draft.builder.call(plainFunction(name, result, []), operands, flags);
  return result.kind === 'void' ? value : draft.computedFrom(operands, value, flags);
}

/** Declares the intrinsics and library functions that these functions call. LLVM gives intrinsics their attributes. */
export function declarationsFor(functions: readonly IrFunction[]): IrFunction[] {
  return functions.flatMap(instructionsOf).flatMap((call) => {
    const name = (call.op === 'call' && calleeName(call)) || '';
    const parameters = call.operands.map(({ type }, at) => ({ name: `a${at}`, type }));
    return /^(?:llvm\.(?:nvvm|amdgcn)\.|_Z)/.test(name) ? plainFunction(name, call.type, parameters) : [];
  });
}

export const maybeUsed = (draft: Draft, value: Value): Value => (draft.chance(40) ? extend(draft, value) : value);
