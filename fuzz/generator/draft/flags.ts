import type { Random } from 'fast-check';
import { type Flag, fastMathFlags, noFlags } from '../../../interp/ir/flags.ts';
import { type OperationName, operations } from '../../../interp/ir/operations.ts';
import { formatOf, type Type } from '../../../interp/ir/types.ts';
import { chance, pick } from '../../random.ts';
import type { Profile } from './profile.ts';

function takesFastMath(op: OperationName, operand: Type, llvmVersion: number): boolean {
  if (!operations[op].flags.includes('nnan') || op === 'sitofp' || op === 'uitofp') return false;
  if (op === 'fpext' || op === 'fptrunc') return llvmVersion >= 22;
  return op !== 'select' || formatOf(operand) !== undefined;
}

function integerFlagSince(op: OperationName, flag: Flag): number {
  if (flag === 'samesign') return 22;
  return flag === 'disjoint' || flag === 'nneg' || op === 'trunc' ? 19 : 0;
}

/** Every flag that this version of LLVM takes on an operation whose last operand has this type. */
export function flagsOn(op: OperationName, operand: Type, llvmVersion: number): readonly Flag[] {
  if (takesFastMath(op, operand, llvmVersion)) return fastMathFlags;
  return operations[op].flags.filter(
    (flag) => !(fastMathFlags as readonly Flag[]).includes(flag) && integerFlagSince(op, flag) <= llvmVersion,
  );
}

/** Flags that the profile's version of LLVM takes on an operation whose last operand has this type. */
export function drawFlags(random: Random, profile: Profile, op: OperationName, operand: Type): readonly Flag[] {
  const { llvmVersion, fastMath, long, features } = profile;
  if (takesFastMath(op, operand, llvmVersion)) {
    return fastMath.length > 0 && chance(random, long ? 20 : 60) ? pick(random, fastMath) : noFlags;
  }
  if (!features.has('flags') || !chance(random, long ? 10 : 45)) return noFlags;
  const known = flagsOn(op, operand, llvmVersion);
  return known.length === 0 ? noFlags : [pick(random, known)];
}
