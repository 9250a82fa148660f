import { convert, fromInteger } from '../../../interp/float/arithmetic.ts';
import { double, float, isNan } from '../../../interp/float/format.ts';
import { elementBits, formatOf } from '../../../interp/ir/types.ts';
import { peek } from '../../../interp/reference/lanes.ts';
import { Trace } from '../../../interp/reference/trace.ts';
import type { Finding } from '../../check/finding.ts';
import type { Ruling } from '../../check/verdict.ts';

/** Says why the emulator, and not llc, may be behind a finding; undefined if it cannot be. */
export type EmulatorFault = (finding: Finding) => string | undefined;

type Events = Trace['events'];

/** A NaN in one lane of a VSX conversion to integers spoils the other lanes. */
function convertsNanAmongOthers(events: Events): boolean {
  // llc may also join scalar conversions into one vector. A lane that is poison holds any bits, mostly those of a NaN.
  const converted = events.flatMap(({ instruction, operands }) => {
    const format = /^fpto[su]i/.test(instruction.op) ? formatOf(instruction.operands[0].type) : undefined;
    return format ? operands[0].map(peek).map((bits) => typeof bits !== 'bigint' || isNan(format, bits)) : [];
  });
  return converted.length > 1 && converted.includes(true);
}

/** `xscvsxdsp` and its kin round an integer to double and then to float, where the processor rounds once. */
function convertsHardInteger(events: Events): boolean {
  return events.some(({ instruction: { op, type, operands: given }, operands }) => {
    if ((op !== 'sitofp' && op !== 'uitofp') || formatOf(type) === double) return false;
    return operands[0].map(peek).some((bits) => {
      if (typeof bits !== 'bigint') return false;
      const value = op === 'sitofp' ? BigInt.asIntN(elementBits(given[0].type), bits) : bits;
      return convert(double, float, fromInteger(double, value)) !== fromInteger(float, value);
    });
  });
}

/** What qemu 7.2 gets wrong of POWER's VSX. */
export const vsxFault: EmulatorFault = ({ before, shape, input, mismatch }) => {
  const { events } = new Trace(before, shape, input, mismatch.before);
  const where = convertsNanAmongOthers(events)
    ? 'several floats, one a NaN, become integers'
    : convertsHardInteger(events) && 'an integer too long for a double becomes a float';
  return where ? `they differ where ${where}, which qemu may get wrong on this target` : undefined;
};

export function unlessEmulatorFault(ruling: Ruling, fault: EmulatorFault | undefined): Ruling {
  const reason = fault && ruling.findings?.map(fault).find(Boolean);
  return reason ? { verdict: 'undecided', inputs: ruling.inputs, reason } : ruling;
}
