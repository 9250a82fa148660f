import { type AmdgcnIntrinsic, amdgcnIntrinsics } from '../../../interp/amdgcn/intrinsics.ts';
import { remembering } from '../../../interp/base/remembering.ts';
import type { Flag } from '../../../interp/ir/flags.ts';
import { type FloatType, floatType, formatOf, halfType, i1, i32, type Type } from '../../../interp/ir/types.ts';
import { constant, numberConstant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { changeSign } from '../draft/emit.ts';
import { drawFlags } from '../draft/flags.ts';
import type { Profile } from '../draft/profile.ts';
import { times } from '../draft/weights.ts';
import { callIntrinsic, drawAmong, isAccepted } from '../gpu/calls.ts';

/** Those that a version of LLVM has. */
export const amdgcnIntrinsicsOf = (llvmVersion: number): AmdgcnIntrinsic[] =>
  amdgcnIntrinsics().filter(({ versions: [since, until] }) => since <= llvmVersion && llvmVersion < until);

const available = remembering((profile: Profile) =>
  amdgcnIntrinsicsOf(profile.llvmVersion).filter(
    (each) => isAccepted(profile, each) && (!each.isApproximate || profile.features.has('approximate')),
  ),
);

/** One of the values for which the instructions have rules of their own. */
function special(draft: Draft, type: FloatType): Value {
  const { infinity, quietBit, signBit } = type.format;
  if (draft.chance(25)) return numberConstant(type, 1);
  const size = draft.pick([0n, 0n, 0n, infinity, infinity, infinity | quietBit, infinity | 1n, quietBit]);
  return constant(type, draft.chance(45) ? size | signBit : size);
}

/** The constants that mean something as a mask, a selector, a width or a place. */
function control(draft: Draft, { family }: AmdgcnIntrinsic, at: number): bigint | undefined {
  if (family === 'class' && at === 1)
    return BigInt(draft.chance(40) ? 1 << draft.between(0, 10) : draft.between(0, 0x3ff));
  if (family === 'perm' && at === 2)
    return times(4, () => BigInt(draft.between(0, 14))).reduce((word, byte) => (word << 8n) | byte);
  const isAmount = family.endsWith('bfe') ? at > 0 : family.startsWith('align') && at === 2;
  return isAmount ? BigInt(draft.between(0, 36)) : undefined;
}

function operandFor(draft: Draft, intrinsic: AmdgcnIntrinsic, at: number): Value {
  const { operands, hasImmediate } = intrinsic;
  const type = operands[at];
  if (hasImmediate && at === operands.length - 1) return constant(i1, draft.chance(40) ? 1n : 0n);
  const hole = draft.chance(30) && draft.unit.constants.hole(type);
  if (hole) return hole;
  const bits = control(draft, intrinsic, at);
  if (bits !== undefined && draft.chance(75)) return constant(i32, bits);
  if (type.kind === 'float' && draft.chance(operands.length > 1 ? 20 : 10)) return special(draft, type);
  if (type === floatType && draft.chance(15)) return draft.cast('fpext', draft.value(halfType), type);
  const value = at === 0 || draft.chance(50) ? draft.value(type) : draft.operand(type);
  // An instruction takes the sign's changes as modifiers.
  return formatOf(type) && value.kind === 'local' && draft.chance(12) ? changeSign(draft, value) : value;
}

/** The fast-math flags for a call that gives this type. */
export const callFlags = ({ unit, profile }: Draft, type: Type): readonly Flag[] =>
  formatOf(type) ? drawFlags(unit.random, profile, 'fadd', type) : [];

export function intrinsicCall(draft: Draft, type?: Type): Value {
  const intrinsic = drawAmong(draft, available(draft.profile), type);
  const { name, result } = intrinsic;
  const operands = intrinsic.operands.map((_, at) => operandFor(draft, intrinsic, at));
  const value = callIntrinsic(draft, name, result, operands, callFlags(draft, result));
  if (result.kind !== 'struct') return value;
  return draft.computedFrom([value], draft.builder.extractValue(value, [draft.between(0, 1)]));
}
