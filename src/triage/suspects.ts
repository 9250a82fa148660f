import { isSubnormal } from '../../interp/float/format.ts';
import type { Builder } from '../../interp/ir/builder.ts';
import { type Instruction, isOperation, mapUses } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import type { OperationDeclaration } from '../../interp/ir/operations.ts';
import { operations, traitsOf } from '../../interp/ir/operations.ts';
import { rewriteInstructions } from '../../interp/ir/rewrite.ts';
import {
  bfloatType,
  doubleType,
  elementBits,
  elementOf,
  type FloatType,
  floatType,
  formatOf,
  fp80Type,
  halfType,
} from '../../interp/ir/types.ts';
import { constant, type Value, zero } from '../../interp/ir/values.ts';
import { peek } from '../../interp/reference/lanes.ts';
import type { Event, Trace } from '../../interp/reference/trace.ts';
import type { Finding } from '../check/finding.ts';
import { promote, workingType } from '../passes/promote.ts';
import { remainders } from '../passes/remainders.ts';
import { encodesSmall } from './small-ties.ts';

/** Given a site's result with a change and without it, gives the value to go on with. */
export type Offer = (builder: Builder, site: Instruction, changed: Value, plain: Value) => Value;

/** A kind of change that compilers make, which the old program can be replayed with. */
export interface Suspect {
  readonly class:
    | 'contraction'
    | 'double-rounding'
    | 'excess-precision'
    | 'remainder'
    | 'subnormal'
    | 'split-fma'
    | 'reassociation'
    | 'rounding-direction'
    | 'narrowed';
  /** What tells it from the others of its class: the other format, the direction, or the kind of remainder. */
  readonly variant: string;
  /** The instructions that it could be made to. */
  sites(fn: IrFunction): Instruction[];
  change(fn: IrFunction, sites: ReadonlySet<Instruction>, offer?: Offer): IrFunction;
  /** False if it does to this function just what an earlier suspect does. */
  readonly isNew?: (fn: IrFunction) => boolean;
}

/** A change that gives each site another result, and touches nothing else. */
export function replacing(
  fn: IrFunction,
  sites: ReadonlySet<Instruction>,
  offer: Offer | undefined,
  replace: (site: Instruction, builder: Builder) => Value | undefined,
): IrFunction {
  return rewriteInstructions(fn, (instruction, builder) => {
    const changed = sites.has(instruction) ? replace(instruction, builder) : undefined;
    return changed && offer ? offer(builder, instruction, changed, builder.emit(instruction)) : changed;
  });
}

const mostStepsToProduct = 32;

/** The multiplication that gives this value, through negations and extensions, and how to get its factors. */
function productBehind(
  value: Value,
  definitions: ReadonlyMap<string | undefined, Instruction>,
  steps = 0,
): ((builder: Builder) => Value[]) | undefined {
  const instruction = value.kind === 'local' ? definitions.get(value.name) : undefined;
  if (instruction?.op === 'fmul') return () => [...instruction.operands];
  const passesOn = (instruction?.op === 'fneg' || instruction?.op === 'fpext') && steps < mostStepsToProduct;
  const inner = passesOn ? productBehind(instruction.operands[0], definitions, steps + 1) : undefined;
  if (!inner) return undefined;
  return (builder) => {
    const [a, b] = inner(builder);
    if (instruction?.op === 'fneg') return [builder.operation('fneg', [a]), b];
    return [a, b].map((factor) => builder.cast('fpext', factor, elementOf(value.type)));
  };
}

const definitionsIn = (fn: IrFunction): Map<string | undefined, Instruction> =>
  new Map(instructionsOf(fn).map((instruction) => [instruction.name, instruction]));

function hasTwoProducts(fn: IrFunction): boolean {
  const definitions = definitionsIn(fn);
  return instructionsOf(fn).some(
    ({ op, operands }) => (op === 'fadd' || op === 'fsub') && operands.every((one) => productBehind(one, definitions)),
  );
}

/** Where both operands of an addition are products, the one at `preferred` is fused. */
function contraction(preferred: number): Suspect {
  const fusable = (fn: IrFunction): Map<Instruction, (builder: Builder) => Value> => {
    const definitions = definitionsIn(fn);
    return new Map(
      instructionsOf(fn).flatMap((instruction) => {
        const { op, operands } = instruction;
        const sides = op === 'fadd' || op === 'fsub' ? [preferred, 1 - preferred] : [];
        const side = sides.find((index) => productBehind(operands[index], definitions));
        if (side === undefined) return [];
        const fuse = (builder: Builder): Value => {
          const signed = (value: Value, position: number): Value =>
            op === 'fsub' && position === 1 ? builder.operation('fneg', [value]) : value;
          const [a, b] = productBehind(operands[side], definitions)?.(builder) ?? [];
          return builder.operation('fma', [signed(a, side), b, signed(operands[1 - side], 1 - side)]);
        };
        return [[instruction, fuse] as const];
      }),
    );
  };
  return {
    class: 'contraction',
    variant: 'fma',
    sites: (fn) => [...fusable(fn).keys()],
    isNew: preferred === 0 ? undefined : hasTwoProducts,
    change(fn, sites, offer) {
      const fusions = fusable(fn);
      return replacing(fn, sites, offer, (site, builder) => fusions.get(site)?.(builder));
    },
  };
}

/** Those of a reduction are its step's. */
const laneTraitsOf = (op: string): Partial<OperationDeclaration> => traitsOf(traitsOf(op).step ?? op);

function roundingSites(fn: IrFunction, wide: FloatType): Instruction[] {
  return instructionsOf(fn).filter(
    (instruction) =>
      (workingType(instruction)?.widthBits ?? wide.widthBits) < wide.widthBits &&
      isOperation(instruction) &&
      operations[instruction.op].family !== 'inspect' &&
      !laneTraitsOf(instruction.op).neverRounds,
  );
}

const doubleRounding = (wide: FloatType, isTwiceAsWide = true): Suspect => ({
  class: 'double-rounding',
  variant: wide.text,
  // For the basic operations, a format twice as wide is provably harmless.
  sites: (fn) => roundingSites(fn, wide).filter(({ op }) => !isTwiceAsWide || !laneTraitsOf(op).basic),
  change: (fn, sites, offer) =>
    promote(fn, { wideType: (instruction) => (sites.has(instruction) ? wide : undefined), offer }),
});

/** On the way to a small format, the format between may be narrower than the operand's. */
const smallDoubleRounding = (between: FloatType): Suspect => ({
  class: 'double-rounding',
  variant: between.text,
  sites: (fn) =>
    instructionsOf(fn).filter((one) => encodesSmall(one) && elementBits(one.operands[0].type) > between.widthBits),
  change: (fn, sites, offer) =>
    replacing(fn, sites, offer, (site, builder) =>
      builder.emit({ ...site, operands: site.operands.with(0, builder.cast('fptrunc', site.operands[0], between)) }),
    ),
});

const excessPrecision = (wide: FloatType, upToBits: number): Suspect => ({
  class: 'excess-precision',
  variant: wide.text,
  isNew: (fn) => instructionsOf(fn).some((instruction) => workingType(instruction)?.widthBits === upToBits),
  sites: (fn) =>
    roundingSites(fn, wide).filter((instruction) => (workingType(instruction)?.widthBits ?? 64) <= upToBits),
  change: (fn, sites, offer) =>
    promote(fn, {
      offer,
      wideType: (_, narrow) => (narrow.widthBits <= upToBits ? wide : undefined),
      keepsWide: (instruction) => sites.has(instruction),
    }),
});

const remainder = (variant: keyof typeof remainders): Suspect => ({
  class: 'remainder',
  variant,
  sites: (fn) => instructionsOf(fn).filter(({ op }) => op === 'frem'),
  change: (fn, sites, offer) =>
    replacing(fn, sites, offer, ({ operands: [x, y] }, builder) => remainders[variant](builder, x, y)),
});

/** The mode is the function's, so one instruction stands for all. */
const flushing: Suspect = {
  class: 'subnormal',
  variant: 'flush',
  sites: (fn) => instructionsOf(fn).filter(workingType).slice(0, 1),
  change: (fn, sites) => {
    const affected = instructionsOf(fn).some((instruction) => sites.has(instruction));
    return affected
      ? { ...fn, attributes: [{ name: '"denormal-fp-math"', argument: 'dynamic,dynamic' }, ...fn.attributes] }
      : fn;
  },
};

function flushed(builder: Builder, value: Value): Value {
  const { type } = value;
  const format = formatOf(type);
  if (!format) return value;
  const leastNormal = constant(type, format.fractionMask + 1n);
  const isSmall = builder.operation('fcmp', [builder.operation('fabs', [value]), leastNormal], { predicate: 'olt' });
  return builder.operation('select', [isSmall, builder.operation('copysign', [zero(type), value]), value]);
}

function meetsSubnormal({ instruction, result, operands }: Event): boolean {
  const types = [instruction, ...instruction.operands].map(({ type }) => formatOf(type));
  return [result, ...operands].some((lanes, at) =>
    lanes.map(peek).some((bits) => typeof bits === 'bigint' && types[at] && isSubnormal(types[at], bits)),
  );
}

/**
 * Flushes at single instructions of a run. `flushing` leaves each subnormal to a choice, and where many flow into one
 * result, their combinations are too many to try.
 */
export function flushesIn({ events }: Trace): Suspect[] {
  const meetings = events.filter((event) => workingType(event.instruction) && meetsSubnormal(event));
  const met = new Set(meetings.map(({ instruction }) => instruction));
  if (meetings.length === 0 || (meetings.length === 1 && meetings[0].result.length === 1)) return [];
  const flush = (ofOperands: boolean, ofResult: boolean): Suspect => ({
    class: 'subnormal',
    variant: flushing.variant,
    sites: (fn) => instructionsOf(fn).filter((instruction) => met.has(instruction)),
    change: (fn, sites, offer) =>
      replacing(fn, sites, offer, (site, builder) => {
        const result = builder.emit(ofOperands ? mapUses(site, (operand) => flushed(builder, operand)) : site);
        return ofResult ? flushed(builder, result) : result;
      }),
  });
  return [flush(true, true), flush(false, true), flush(true, false)];
}

/** In the order of the classes. */
const suspects: readonly Suspect[] = [
  contraction(0),
  contraction(1),
  doubleRounding(floatType),
  doubleRounding(doubleType),
  {
    ...doubleRounding(fp80Type),
    // It is less than twice as wide as double.
    sites: (fn) => roundingSites(fn, fp80Type).filter((instruction) => workingType(instruction) === doubleType),
  },
  ...[halfType, bfloatType, floatType].map(smallDoubleRounding),
  excessPrecision(floatType, 16),
  excessPrecision(doubleType, 16),
  excessPrecision(doubleType, 32),
  ...(Object.keys(remainders) as (keyof typeof remainders)[]).map(remainder),
  flushing,
];

export const mayUseX87 = ({ before, after }: Finding): boolean =>
  !after && /^i[3-6]86/.test(before.module.triple ?? '');

const withX87 = [...suspects, doubleRounding(fp80Type, false), excessPrecision(fp80Type, 64)];

/** Only code for 32-bit x86 widens to `x86_fp80`, which elsewhere could only fit by chance. */
export const suspectsFor = (finding: Finding): readonly Suspect[] => (mayUseX87(finding) ? withX87 : suspects);
