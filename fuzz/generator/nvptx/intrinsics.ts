import { remembering } from '../../../interp/base/remembering.ts';
import { plainFunction } from '../../../interp/ir/builder.ts';
import { permits } from '../../../interp/ir/needs.ts';
import { bfloatType, doubleType, elementOf, type Type } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import { type NvvmIntrinsic, nvvmIntrinsics } from '../../../interp/nvvm/intrinsics.ts';
import type { Draft } from '../draft/draft.ts';
import type { GeneratorOptions } from '../draft/options.ts';

/** Those that a version of LLVM has. */
export const intrinsicsOf = (llvmVersion: number): NvvmIntrinsic[] =>
  [...nvvmIntrinsics().values()].filter(({ since }) => since !== undefined && since <= llvmVersion);

export const acceptedIntrinsics: (options: GeneratorOptions) => readonly NvvmIntrinsic[] = remembering(
  (options: GeneratorOptions) => {
    const isPermitted = (type: Type): boolean =>
      (type.kind !== 'vector' || permits(options, 'vectors')) &&
      (elementOf(type) !== bfloatType || permits(options, 'bfloat')) &&
      (type !== doubleType || permits(options, 'double'));
    return intrinsicsOf(options.llvmVersion ?? 22).filter(
      ({ name, result, operands }) =>
        !options.withoutIntrinsics?.includes(name) && [result, ...operands].every(isPermitted),
    );
  },
);

const isApproximate = ({ assembly }: NvvmIntrinsic): boolean => /\.(?:approx|full)\./.test(assembly.template);

const isNarrow = (type: Type): boolean => /half|bfloat/.test(type.text);

/** First a family and then a member, or the many roundings of `cvt` would crowd out the rest. */
export function drawIntrinsic(draft: Draft, result?: Type): NvvmIntrinsic {
  const onlyNarrow = !result && draft.chance(55);
  const fitting = draft.profile.intrinsics.filter(
    (each) =>
      (!result || each.result.text === result.text) &&
      (!onlyNarrow || isNarrow(each.result) || each.operands.some(isNarrow)) &&
      (!isApproximate(each) || draft.has('approximate')),
  );
  const family = draft.pick([...new Set(fitting.map((each) => each.family))]);
  return draft.pick(fitting.filter((each) => each.family === family));
}

/** It is declared once the program is written. */
export function callIntrinsic(draft: Draft, name: string, result: Type, operands: readonly Value[]): Value {
  if (draft.profile.withoutIntrinsics.includes(name)) draft.decline();
  const value = draft.builder.call(plainFunction(name, result, []), operands);
  return result.kind === 'void' ? value : draft.computedFrom(operands, value);
}

export const operandsFor = (draft: Draft, types: readonly Type[]): Value[] =>
  types.map((type, at) => (at === 0 ? draft.value(type) : draft.operand(type)));
