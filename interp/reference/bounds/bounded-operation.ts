import { denormalModes } from '../../ir/float-environment.ts';
import type { Operation } from '../../ir/instructions.ts';
import { type FloatOperationName, isFloatOperation, operations } from '../../ir/operations.ts';
import { formatOf, memberOf } from '../../ir/types.ts';
import { approximationNamedBy } from '../../semantics/approximations.ts';
import { type LaneContext, POISON } from '../../semantics/lane-semantics.ts';
import { laneContext } from '../../semantics/semantics.ts';
import { isApproximating, type LaneOperation, laneOperation } from '../lane-operation.ts';
import { Indeterminate, type Lane, type Listed, Pending, peek, sampleOf, Undef } from '../lanes.ts';
import type { AbstractMachine } from '../machine.ts';
import type { FunctionScope } from '../scope.ts';
import { type Accuracy, accuracyOf } from './accuracy.ts';
import { algebra, asWritten, decisiveValues, inAnyOrder, lostByUnderflow } from './algebra.ts';
import { ApproximateInstruction } from './approximate-instruction.ts';
import { asLeaf, type Bounds, licence, numberOf, type Range, regroupingLicences } from './bounds.ts';
import { floatRange, isDecided } from './exact-ranges.ts';
import { functionRange, withError } from './function-ranges.ts';
import {
  absolute,
  everything,
  hull,
  type Interval,
  isBounded,
  isPoint,
  overlap,
  point,
  withFlushing,
} from './interval.ts';
import { isSpecialCase, libraryRanges } from './library-ranges.ts';
import { listedValues, rangeOf } from './operands.ts';
import { either, leaf } from './terms.ts';
import { WideOperation } from './wide-operation.ts';

const isNan = ({ values }: Range): boolean => Number.isNaN(values.low);
const isOrdinary = ({ values }: Range): boolean => isBounded(values) && (values.low !== 0 || values.high !== 0);

/** A pass may find that a `minnum` or a `copysign` only gives its operand, and then regroup across it. */
function passedOn(values: Interval, operands: readonly Range[]): Range {
  const alike = operands.filter((operand) => overlap(absolute(operand.values), absolute(values)));
  return { values, real: values, terms: alike.map(({ terms }) => terms).reduce(either, leaf(values)) };
}

/** A float operation that also finds all the values that its result may have. */
class BoundedOperation {
  private readonly op: FloatOperationName;
  private readonly field: number;
  private readonly context: LaneContext;
  private readonly accuracy: Accuracy;
  private readonly general: LaneOperation;
  /** Without the choices that the bounds cover. */
  private readonly plain: LaneOperation;
  private readonly takesFloat: readonly boolean[];
  private readonly givesFloat: boolean;
  private readonly isExact: boolean;
  private readonly flushes: boolean;
  private readonly mayPoison: boolean;

  constructor({ fn, linkage }: FunctionScope, instruction: Operation, field: number) {
    const { op, type, flags, operands } = instruction;
    this.op = op as FloatOperationName;
    this.field = field;
    this.context = laneContext(instruction, field);
    this.accuracy = accuracyOf(linkage.module, instruction);
    this.general = laneOperation(fn, instruction, field);
    const kept = flags.filter((flag) => !isApproximating([flag]) && !(flag === 'contract' && this.regroups));
    this.plain = kept.length < flags.length ? laneOperation(fn, { ...instruction, flags: kept }, field) : this.general;
    this.takesFloat = operands
      .filter(({ kind }) => kind !== 'verbatim')
      .map((operand) => op === 'convert.from.fp16' || formatOf(operand.type) !== undefined);
    this.givesFloat =
      op === 'convert.to.fp16' || formatOf((type.kind === 'struct' && memberOf(type, field)) || type) !== undefined;
    this.isExact = this.accuracy.licences === 0 && operations[op].family !== 'library';
    this.flushes = [this.context.from, this.context.to].some((format) => denormalModes(fn, format) !== undefined);
    this.mayPoison = flags.includes('nnan') || flags.includes('ninf');
  }

  apply(machine: AbstractMachine, a: Lane, b: Lane, c: Lane): Lane {
    if (this.isExact && !(a instanceof Indeterminate || b instanceof Indeterminate || c instanceof Indeterminate)) {
      const result = this.plain(machine, a, b, c);
      if (machine.exactValues && this.op in algebra) this.noteOrigin(machine, [a, b, c], result);
      this.noteIfNotFinite(machine, result);
      return result;
    }
    const lanes = ([a, b, c] as Lane[]).slice(0, this.takesFloat.length);
    const operands = this.rangesOf(machine, lanes);
    if (!operands) return this.withoutBounds(machine, a, b, c);
    // The new program keeps its choices, as one of them may show that it is wrong.
    const compute = machine.settings.side === 'old' ? this.plain : this.general;
    const sample = sampleOf(compute(machine, sampleOf(a), sampleOf(b), sampleOf(c)));
    if (sample === POISON) return POISON;
    const given = lanes.flatMap((lane) => (lane instanceof Indeterminate && lane.bounds ? [lane.bounds] : []));
    const inherited = given.reduce((all, { licences }) => all | licences, 0);
    const licences = inherited | this.accuracy.licences;
    const range = this.rangeFor(machine, lanes, operands, sample, given.length === 0);
    if (range === 'exact') {
      machine.narrowed = inherited & licence.estimate ? 'by-estimate' : (machine.narrowed ?? 'by-bounds');
      this.noteIfNotFinite(machine, sample);
      return sample;
    }
    const mayPoison = this.mayPoison || operands.some(({ terms }) => terms.mayPoison);
    const isOpen = !range || (this.context.flags.includes('ninf') && !isBounded(range.values));
    if (isOpen && machine.settings.side === 'old')
      return new Indeterminate(sample, {
        origin: 'unbounded',
        mayBePoison: mayPoison || !!operations[this.op].partial,
      });
    const { values, real, terms } = isOpen ? asLeaf(everything) : range;
    const bounds: Bounds = {
      format: this.context.to,
      values,
      real,
      terms: terms.mayPoison === mayPoison ? terms : { ...terms, mayPoison },
      licences,
      ulps: given.reduce((most, { ulps }) => Math.max(most, ulps), this.accuracy.ulps),
    };
    // The bounds cover the old program's choices, whose combinations would only multiply.
    const kept = machine.settings.side === 'old' && sample instanceof Pending ? (peek(sample) as bigint) : sample;
    const origin = licences === 0 ? 'library' : 'rewrite';
    return new Indeterminate(kept, { origin, mayBePoison: false }, this.givesFloat ? bounds : undefined);
  }

  private get regroups(): boolean {
    return (this.accuracy.licences & regroupingLicences) !== 0;
  }

  /** A callee without a mode of its own, such as a library function's body, runs in that of the processor. */
  private mayFlush({ settings: { denormals } }: AbstractMachine): boolean {
    return this.flushes || (denormals !== undefined && denormalModes(denormals.entry, this.context.to) !== undefined);
  }

  private rangesOf(machine: AbstractMachine, lanes: readonly Lane[]): Range[] | undefined {
    const { from, secondBits } = this.context;
    const ranges: Range[] = [];
    for (const [index, lane] of lanes.entries()) {
      const integer = typeof lane === 'bigint' ? lane : undefined;
      const range = this.takesFloat[index]
        ? rangeOf(from, lane, machine.exactValues)
        : integer === undefined
          ? undefined
          : asLeaf(point(Number(BigInt.asIntN(secondBits, integer))));
      if (!range) return undefined;
      const values = this.mayFlush(machine) ? withFlushing(from, range.values) : range.values;
      ranges.push(values === range.values ? range : { ...range, values, real: hull(range.real, values) });
    }
    return ranges;
  }

  /** An operand is poison, undef or beyond bounds, and so is the result. */
  private withoutBounds(machine: AbstractMachine, a: Lane, b: Lane, c: Lane): Lane {
    const result = this.general(machine, a, b, c);
    if (this.isExact || result === POISON) return result;
    // A choice between a number and a NaN has no interval, but is no reason for doubt either.
    const isListed = [a, b, c].every((lane) => !(lane instanceof Indeterminate || lane instanceof Undef));
    const own = this.accuracy.licences === 0 ? 'library' : 'rewrite';
    const origin = isListed && machine.settings.side === 'old' ? 'unbounded' : own;
    return machine.markIndeterminate(result, { origin, mayBePoison: false });
  }

  private noteOrigin(machine: AbstractMachine, lanes: readonly Lane[], result: Lane): void {
    const { to } = this.context;
    const [a, b = a, c = a] = this.rangesOf(machine, lanes.slice(0, this.takesFloat.length)) ?? [];
    const value = peek(result);
    const terms = a && algebra[this.op]?.(to, a, b, c).terms;
    if (terms && terms !== a.terms && typeof value === 'bigint' && Number.isFinite(terms.magnitude))
      machine.exactValues?.note(numberOf(to, value), this.mayPoison ? { ...terms, mayPoison: true } : terms);
  }

  /** A later operation may cancel the cause of a computed NaN or infinity, as in `(x + y) - y`. */
  private noteIfNotFinite({ exactValues }: AbstractMachine, result: Lane): void {
    const { family, converts, neverRounds } = operations[this.op];
    const bits = exactValues && this.givesFloat && family !== 'sign' && !(converts && neverRounds) && peek(result);
    const value = typeof bits === 'bigint' ? numberOf(this.context.to, bits) : 0;
    if (!Number.isFinite(value)) exactValues?.note(value, { ...leaf(point(1)), operations: 1 });
  }

  /** With `exact`, the sample is all that the result can be. Undefined if it can be anything. */
  private rangeFor(
    machine: AbstractMachine,
    lanes: readonly Lane[],
    operands: readonly Range[],
    sample: Listed,
    hasExactOperands: boolean,
  ): Range | 'exact' | undefined {
    const { op, context, field, accuracy } = this;
    const { to } = context;
    if (operands.some(({ values }) => values === everything)) return undefined;
    const typed = (): (Interval | bigint)[] =>
      decisiveValues(context.from, operands).map((values, index) =>
        this.takesFloat[index] ? values : (lanes[index] as bigint),
      );
    if (!this.givesFloat) return isDecided(op, context, field, typed()) ? 'exact' : undefined;
    const listed = listedValues(to, sample);
    const isLoose = this.regroups || (accuracy.licences & licence.afn) !== 0;
    // It is 1 or a NaN, which no interval holds.
    if (!listed && operations[op].heedsSignalling && hasExactOperands && !isLoose && operands.some(isNan))
      return 'exact';
    if (!listed) return undefined;
    if (hasExactOperands && this.isSpecialCase(machine, operands, listed, isLoose)) return 'exact';
    if (Number.isNaN(listed.low)) return !isLoose && op !== 'pow' && operands.some(isNan) ? 'exact' : undefined;

    const lost = lostByUnderflow(to, this.mayFlush(machine));
    const [a, b = a, c = a] = operands;
    const written = algebra[op]?.(to, a, b, c);
    let range: Range;
    if (op in libraryRanges) range = functionRange(op, field, to, operands, accuracy, lost);
    else {
      if (written) range = this.regroups ? inAnyOrder(to, written, lost) : asWritten(to, written, lost);
      else range = passedOn(hasExactOperands ? listed : floatRange(op, context, field, typed()), operands);
      if (accuracy.ulps > 0) {
        const real = withError(to, range.real, accuracy);
        // A result that only just overflows is within a few ulps of the largest number.
        const values = withError(to, hasExactOperands ? hull(range.values, range.real) : range.values, accuracy);
        range = { values, real, terms: written ? range.terms : leaf(values) };
      }
    }
    if (isNan(range) || (isLoose && !isBounded(range.values))) return undefined;
    const values = hull(this.mayFlush(machine) ? withFlushing(to, range.values) : range.values, listed);
    const isRounded = this.regroups && range.terms.operations > 0;
    if (isPoint(values) && !isRounded) return 'exact';
    // Regrouping may change the sign of a zero.
    return { ...range, values: isRounded && values.low === 0 ? { low: -0, high: values.high || 0 } : values };
  }

  /** Whether the result is a NaN or an infinity that no regrouping can avoid. */
  private isIrreducible(operands: readonly Range[], result: Interval): boolean {
    if (isBounded(result) || operands.some(({ terms }) => terms.operations > 0)) return false;
    if (!(this.accuracy.licences & licence.reassoc)) return Number.isNaN(result.low);
    // Two special operands may cancel, as in `x - x`; and so may a product and an addend.
    const special = operands.filter((operand) => !isOrdinary(operand));
    const isLone = special.length === 1 && !isBounded(special[0].values);
    return (
      isLone &&
      (Number.isNaN(special[0].values.low) || (operands.length < 3 && this.op !== 'fdiv' && this.op !== 'ldexp'))
    );
  }

  /** Whether exact operands give a result that is fixed although the operation is approximate. */
  private isSpecialCase(
    { settings }: AbstractMachine,
    operands: readonly Range[],
    result: Interval,
    isLoose: boolean,
  ): boolean {
    const numbers = operands.map(({ values }) => values.low);
    if (operations[this.op].family === 'library') return !isLoose && isSpecialCase(this.op, numbers, result.low);
    if (!isLoose) return Number.isNaN(result.low) || !operands.every(isOrdinary);
    if (this.op in algebra && !(this.accuracy.licences & licence.estimate) && this.isIrreducible(operands, result))
      return true;
    // Vectorisers add zeros and multiply by ones, which is no new freedom.
    const neutral = this.op === 'fadd' ? 0 : this.op === 'fmul' ? 1 : undefined;
    return settings.side === 'new' && numbers.some((number) => number === neutral);
  }
}

/** A lane operation, with bounds on its result where the program has approximate values. */
export function boundedOperation(scope: FunctionScope, instruction: Operation, field = 0): LaneOperation {
  if (scope.linkage.approximation === 'none' || !isFloatOperation(instruction.op))
    return laneOperation(scope.fn, instruction, field);
  const approximation = approximationNamedBy(scope.linkage.module, instruction);
  const { from, to } = laneContext(instruction, field);
  const operation =
    from.exceedsDouble || to.exceedsDouble
      ? new WideOperation(scope, instruction, field)
      : approximation
        ? new ApproximateInstruction(approximation, instruction)
        : new BoundedOperation(scope, instruction, field);
  return (machine, a, b, c) => operation.apply(machine, a, b, c);
}
