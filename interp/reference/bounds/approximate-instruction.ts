import { convert, fromNumber } from '../../float/arithmetic.ts';
import { double, type FloatFormat } from '../../float/format.ts';
import type { RoundingMode } from '../../float/round.ts';
import type { Operation } from '../../ir/instructions.ts';
import type { FloatOperationName } from '../../ir/operations.ts';
import { formatOf } from '../../ir/types.ts';
import { type Approximation, approximations, type Tolerance } from '../../semantics/approximations.ts';
import { POISON } from '../../semantics/lane-semantics.ts';
import { combine } from '../combine.ts';
import {
  Indeterminate,
  indeterminacyOf,
  type Lane,
  Pending,
  peek,
  rounded,
  type Settled,
  sampleOf,
  Undef,
} from '../lanes.ts';
import type { AbstractMachine, RunSettings } from '../machine.ts';
import { nanPatterns } from '../nan.ts';
import { guess } from '../undef.ts';
import { asLeaf, licence, numberOf } from './bounds.ts';
import {
  everything,
  greatestMagnitude,
  hull,
  type Interval,
  isPoint,
  leastMagnitude,
  leastNormal,
  notANumber,
  point,
  powerOfTwo,
  quotient,
  spanning,
  widenedByUlps,
} from './interval.ts';
import { isSpecial, libraryRanges } from './library-ranges.ts';
import { rangeOf } from './operands.ts';

/** An end of an instruction's bounds, or the correctly rounded result. */
export type Deviation = 'low' | 'none' | 'high';

/**
 * One GPU that keeps to the ISA. `use` is an instruction's name, a space, and its operands. For a use that it leaves
 * open, the run carries bounds.
 */
export type Device = (side: RunSettings['side'], use: string) => Deviation | undefined;

type TrueValues = (a: Interval, b: Interval) => Interval;

/** The only power that an instruction gives is the reciprocal of the square root. */
const ownRanges: Readonly<Partial<Record<FloatOperationName, TrueValues>>> = {
  fdiv: quotient,
  pow: ({ low, high }) => spanning(1 / Math.sqrt(low), 1 / Math.sqrt(high)),
};

function withTolerance(format: FloatFormat, values: Interval, tolerance: Tolerance | undefined): Interval {
  if (!tolerance || Number.isNaN(values.low)) return notANumber;
  const { ulps = 0, relative = 0, absolute = 0 } = tolerance;
  const error = (end: number): number => {
    if (!Number.isFinite(end)) return 0;
    // No relative bound can hold among the subnormals.
    const isTiny = relative > 0 && Math.abs(end) < leastNormal(format);
    return absolute + relative * Math.abs(end) + (isTiny ? powerOfTwo(format.minUlpExponent) : 0);
  };
  const moved = { low: values.low - error(values.low), high: values.high + error(values.high) };
  const { low, high } = widenedByUlps(format, moved, ulps);
  // Only an absolute error can change the sign.
  if (absolute > 0) return { low, high };
  return {
    low: 1 / values.low > 0 || values.low > 0 ? Math.max(0, low) : low,
    high: 1 / values.high < 0 || values.high < 0 ? Math.min(-0, high) : high,
  };
}

/** One lane of an instruction that gives the same result whenever it has the same operands, but only within bounds. */
export class ApproximateInstruction {
  private readonly name: string;
  private readonly instruction: Operation;
  private readonly approximation: Approximation;
  private readonly format: FloatFormat;
  private readonly trueValues: TrueValues;
  private readonly keptBits: bigint;

  constructor(name: string, instruction: Operation) {
    const op = instruction.op as FloatOperationName;
    this.name = name;
    this.instruction = instruction;
    this.approximation = approximations[name];
    this.format = formatOf(instruction.type) as FloatFormat;
    this.trueValues = ownRanges[op] ?? (libraryRanges[op] ?? [])[0];
    this.keptBits = -1n << BigInt(this.approximation.zeroBits ?? 0);
  }

  apply(machine: AbstractMachine, a: Lane, b: Lane): Lane {
    const given: Lane[] = this.instruction.op === 'fdiv' ? [a, b] : [a];
    if (given.includes(POISON)) return POISON;
    const lanes = given.map((lane) => this.withoutUndef(machine, lane));
    const inherited = indeterminacyOf(lanes);
    const { device, side } = machine.settings;
    let isOpen = inherited !== undefined;
    const results = (options: readonly Settled[]): bigint[] => {
      const operands = options.map(rounded) as bigint[];
      const numbers = operands.map((bits) => numberOf(this.format, bits));
      const [first, last = first] = numbers.map(point);
      const { low: value } = this.trueValues(first, last);
      if (Number.isNaN(value))
        return nanPatterns(this.format, this.format, operands, false, machine.settings).map((nan) => this.nan(nan));
      const nearest = fromNumber(this.format, value) & this.keptBits;
      if (numbers.some(isSpecial)) return [nearest];
      const deviation = inherited ? undefined : device?.(side, `${this.name} ${operands}`);
      isOpen ||= deviation === undefined;
      return [deviation && deviation !== 'none' ? (this.end(numbers.map(point), deviation) ?? nearest) : nearest];
    };
    const samples = lanes.map(sampleOf) as (Settled | Pending)[];
    const sample = combine(machine, this.instruction, samples, results, this.format);
    return isOpen && sample !== POISON ? this.bounded(machine, lanes, sample) : sample;
  }

  private nan(pattern: bigint): bigint {
    return (pattern & this.format.fractionMask & this.keptBits) === 0n ? pattern : pattern & this.keptBits;
  }

  private withoutUndef(machine: AbstractMachine, lane: Lane): Lane {
    const sample = sampleOf(lane);
    if (!(sample instanceof Undef)) return lane;
    const { type } = this.instruction;
    return type.kind === 'float' ? guess(machine, sample, type, 'undef') : lane;
  }

  /** All that the result may be; NaN if that is anything. */
  private valuesFor([first, last = first]: readonly Interval[]): Interval {
    const values = this.trueValues(first, last);
    const [least, greatest] = [leastMagnitude(last), greatestMagnitude(last)].map((magnitude) =>
      withTolerance(this.format, values, this.approximation.tolerance(magnitude)),
    );
    return hull(least, greatest);
  }

  /** The value of the format that is furthest out on one side. */
  private end(operands: readonly Interval[], side: 'low' | 'high'): bigint | undefined {
    const end = this.valuesFor(operands)[side];
    const inward: RoundingMode = side === 'low' ? 'upward' : 'downward';
    return Number.isNaN(end)
      ? undefined
      : convert(double, this.format, fromNumber(double, end), inward) & this.keptBits;
  }

  private bounded(machine: AbstractMachine, lanes: readonly Lane[], result: Lane): Lane {
    const { format } = this;
    const isOld = machine.settings.side === 'old';
    const sample = sampleOf(result);
    const ranges = lanes.map((lane) => rangeOf(format, lane, undefined));
    const own = rangeOf(format, sample, undefined);
    const inherited = indeterminacyOf(lanes);
    // What comes from undef must stay known as such, or a race in the old program would count against the new one.
    if (inherited?.origin === 'undef') return machine.markIndeterminate(sample, inherited);
    if (!own || !ranges.every((range) => range !== undefined)) {
      const origin = isOld && !inherited ? 'unbounded' : 'rewrite';
      return machine.markIndeterminate(machine.markIndeterminate(sample, inherited), { origin, mayBePoison: false });
    }
    const reach = ranges.some(({ values }) => values === everything)
      ? notANumber
      : hull(this.valuesFor(ranges.map(({ values }) => values)), own.values);
    if (isPoint(reach) && !Number.isNaN(reach.low)) return sample;
    if (Number.isNaN(reach.low) && isOld) return new Indeterminate(sample, { origin: 'unbounded', mayBePoison: false });
    const earlier = lanes.flatMap((lane) => (lane instanceof Indeterminate && lane.bounds) || []);
    return new Indeterminate(
      isOld && sample instanceof Pending ? (peek(sample) as bigint) : sample,
      { origin: 'rewrite', mayBePoison: false },
      {
        ...asLeaf(Number.isNaN(reach.low) ? everything : reach),
        format,
        licences: earlier.reduce<number>((all, { licences }) => all | licences, licence.instruction),
        ulps: earlier.reduce((most, { ulps }) => Math.max(most, ulps), 0),
      },
    );
  }
}
