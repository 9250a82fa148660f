// LLVM's manual lists two ways in which its code for 32-bit x86 breaks its rules. They show in nearly every program.

import { double, float, isSignalling } from '../../interp/float/format.ts';
import { formatOf } from '../../interp/ir/types.ts';
import type { Difference } from '../../interp/refinement/match.ts';
import type { Finding } from '../check/finding.ts';
import { causeOf } from './cause.ts';
import { mayUseX87 } from './suspects.ts';

const faults = {
  quiets: 'passing a float or double in an x87 register quiets a signalling NaN (llvm-project#66803)',
  widens: 'x87 registers hold more bits than a float or double (llvm-project#44218)',
} as const;

function isQuieted(difference: Difference): boolean {
  if (difference.kind !== 'value' || difference.type.kind === 'pointer') return false;
  const { type, expected, actual } = difference;
  const format = [float, double].find((each) => each === (formatOf(type) ?? each) && each.widthBits === type.widthBits);
  if (!format || typeof expected !== 'bigint') return false;
  return isSignalling(format, expected) && actual === (expected | format.quietBit);
}

/** Which of the two a finding is, if that accounts for its bits. All findings of each are one group. */
export function x87FaultOf(finding: Finding): string | undefined {
  if (!mayUseX87(finding)) return undefined;
  if (finding.mismatch.differences.every(isQuieted)) return faults.quiets;
  const { class: kind, variant, sites } = causeOf(finding);
  if (sites.every(({ type }) => formatOf(type)?.widthBits === 16)) return undefined;
  return variant === 'x86_fp80' || (kind === 'excess-precision' && variant === 'double') ? faults.widens : undefined;
}
