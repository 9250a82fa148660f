import { convert, fromInteger } from '../../../interp/float/arithmetic.ts';
import { double, float, isNan } from '../../../interp/float/format.ts';
import { traitsOf } from '../../../interp/ir/operations.ts';
import { elementBits, formatOf } from '../../../interp/ir/types.ts';
import { peek } from '../../../interp/reference/lanes.ts';
import type { Trace } from '../../../interp/reference/trace.ts';

type Events = Trace['events'];

/** A NaN in one lane of a VSX conversion to integers spoils the other lanes. */
function convertsNanAmongOthers(events: Events): boolean {
  // llc may also join scalar conversions into one vector. A lane that is poison holds any bits, mostly those of a NaN.
  const converted = events.flatMap(({ instruction, operands }) => {
    const format =
      traitsOf(instruction.op).converts && !formatOf(instruction.type)
        ? formatOf(instruction.operands[0].type)
        : undefined;
    return format ? operands[0].map(peek).map((bits) => typeof bits !== 'bigint' || isNan(format, bits)) : [];
  });
  return converted.length > 1 && converted.includes(true);
}

/** `xscvsxdsp` and the like round an integer to double and then to float, where the processor rounds once. */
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
export function vsxFault(events: Events): string | undefined {
  const where = convertsNanAmongOthers(events)
    ? 'several floats, one a NaN, become integers'
    : convertsHardInteger(events) && 'an integer too long for a double becomes a float';
  return where ? `they differ where ${where}, which qemu may get wrong on this target` : undefined;
}
