import { isNan } from '../../interp/float/format.ts';
import { formatOf } from '../../interp/ir/types.ts';
import { peek } from '../../interp/reference/lanes.ts';
import type { Finding } from '../harness/finding.ts';
import type { Ruling } from '../harness/verdict.ts';
import { Trace } from '../triage/trace.ts';

/** Says why the emulator, and not llc, may be behind a finding; undefined if it cannot be. */
export type EmulatorFault = (finding: Finding) => string | undefined;

/** In qemu 7.2, a NaN in one lane of a VSX conversion to integers spoils the other lanes. */
export const nanSpoilsConversions: EmulatorFault = ({ before, shape, input, mismatch }) => {
  // llc may also join scalar conversions into one vector.
  const converted = new Trace(before, shape, input, mismatch.before).events.flatMap(({ instruction, operands }) => {
    const format = /^fpto[su]i/.test(instruction.op) ? formatOf(instruction.operands[0].type) : undefined;
    return format ? operands[0].map(peek).map((bits) => typeof bits === 'bigint' && isNan(format, bits)) : [];
  });
  return converted.length > 1 && converted.includes(true)
    ? 'they differ where several floats, one a NaN, become integers, which qemu may get wrong on this target'
    : undefined;
};

export function unlessEmulatorFault(ruling: Ruling, fault: EmulatorFault | undefined): Ruling {
  const reason = fault && ruling.findings?.map(fault).find(Boolean);
  return reason ? { verdict: 'undecided', inputs: ruling.inputs, reason } : ruling;
}
