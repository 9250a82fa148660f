import { remembering } from '../../../interp/base/remembering.ts';
import type { Type } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import { type NvvmIntrinsic, nvvmIntrinsics } from '../../../interp/nvvm/intrinsics.ts';
import type { Draft } from '../draft/draft.ts';
import type { GeneratorOptions } from '../draft/options.ts';
import { drawAmong, isAccepted } from '../gpu/calls.ts';

/** Those that a version of LLVM has. */
export const intrinsicsOf = (llvmVersion: number): NvvmIntrinsic[] =>
  [...nvvmIntrinsics().values()].filter(({ since }) => since !== undefined && since <= llvmVersion);

export const acceptedIntrinsics: (options: GeneratorOptions) => readonly NvvmIntrinsic[] = remembering(
  (options: GeneratorOptions) => intrinsicsOf(options.llvmVersion ?? 22).filter((each) => isAccepted(options, each)),
);

const isApproximate = ({ assembly }: NvvmIntrinsic): boolean => /\.(?:approx|full)\./.test(assembly.template);

export function drawIntrinsic(draft: Draft, result?: Type): NvvmIntrinsic {
  const permitted = draft.profile.intrinsics.filter((each) => !isApproximate(each) || draft.has('approximate'));
  return drawAmong(draft, permitted, result);
}

export const operandsFor = (draft: Draft, types: readonly Type[]): Value[] =>
  types.map((type, at) => (at === 0 ? draft.value(type) : draft.operand(type)));
