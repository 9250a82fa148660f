import type { Builder } from '../../interp/ir/builder.ts';
import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import type { OperationDeclaration } from '../../interp/ir/operations.ts';
import { operations, traitsOf } from '../../interp/ir/operations.ts';
import { rewriteInstructions } from '../../interp/ir/rewrite.ts';
import { doubleType, elementOf, type FloatType, floatType } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import { promote, workingType } from '../passes/promote.ts';
import { remainders } from '../passes/remainders.ts';

/** A kind of change that compilers make, which the old program can be replayed with. */
export interface Suspect {
  readonly class: 'contraction' | 'double-rounding' | 'excess-precision' | 'remainder' | 'subnormal';
  /** What tells it from the others of its class: the wider format, or the kind of remainder. */
  readonly variant: string;
  /** The instructions that it could be made to. */
  sites(fn: IrFunction): Instruction[];
  change(fn: IrFunction, sites: ReadonlySet<Instruction>): IrFunction;
}

/** The multiplication that gives this value, through negations and extensions, and how to get its factors. */
function productBehind(
  value: Value,
  definitions: ReadonlyMap<string | undefined, Instruction>,
): ((builder: Builder) => Value[]) | undefined {
  const instruction = value.kind === 'local' ? definitions.get(value.name) : undefined;
  if (instruction?.op === 'fmul') return () => [...instruction.operands];
  const passesOn = instruction?.op === 'fneg' || instruction?.op === 'fpext';
  const rest = new Map(passesOn ? [...definitions].filter(([name]) => name !== instruction.name) : []);
  const inner = passesOn ? productBehind(instruction.operands[0], rest) : undefined;
  if (!inner) return undefined;
  return (builder) => {
    const [a, b] = inner(builder);
    if (instruction?.op === 'fneg') return [builder.operation('fneg', [a]), b];
    return [a, b].map((factor) => builder.cast('fpext', factor, elementOf(value.type)));
  };
}

/** Where both operands of an addition are products, the one at `preferred` is fused. */
function contraction(preferred: number): Suspect {
  const fusable = (fn: IrFunction): Map<Instruction, (builder: Builder) => Value> => {
    const definitions = new Map(instructionsOf(fn).map((instruction) => [instruction.name, instruction]));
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
    change(fn, sites) {
      const fusions = fusable(fn);
      return rewriteInstructions(fn, (instruction, builder) =>
        sites.has(instruction) ? fusions.get(instruction)?.(builder) : undefined,
      );
    },
  };
}

/** Those of a reduction are its step's. */
const laneTraitsOf = (op: string): Partial<OperationDeclaration> => traitsOf(traitsOf(op).step ?? op);

function roundingSites(fn: IrFunction, wide: FloatType): Instruction[] {
  return instructionsOf(fn).filter(
    (instruction) =>
      (workingType(instruction)?.widthBits ?? 64) < wide.widthBits &&
      isOperation(instruction) &&
      operations[instruction.op].family !== 'inspect' &&
      !laneTraitsOf(instruction.op).neverRounds,
  );
}

const doubleRounding = (wide: FloatType): Suspect => ({
  class: 'double-rounding',
  variant: wide.text,
  // For the basic operations, a format twice as wide is provably harmless.
  sites: (fn) => roundingSites(fn, wide).filter(({ op }) => !laneTraitsOf(op).basic),
  change: (fn, sites) => promote(fn, { wideType: (instruction) => (sites.has(instruction) ? wide : undefined) }),
});

const excessPrecision = (wide: FloatType, upToBits: number): Suspect => ({
  class: 'excess-precision',
  variant: wide.text,
  sites: (fn) =>
    roundingSites(fn, wide).filter((instruction) => (workingType(instruction)?.widthBits ?? 64) <= upToBits),
  change: (fn, sites) =>
    promote(fn, {
      wideType: (_, narrow) => (narrow.widthBits <= upToBits ? wide : undefined),
      keepsWide: (instruction) => sites.has(instruction),
    }),
});

const remainder = (variant: keyof typeof remainders): Suspect => ({
  class: 'remainder',
  variant,
  sites: (fn) => instructionsOf(fn).filter(({ op }) => op === 'frem'),
  change: (fn, sites) =>
    rewriteInstructions(fn, (instruction, builder) =>
      sites.has(instruction)
        ? remainders[variant](builder, instruction.operands[0], instruction.operands[1])
        : undefined,
    ),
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

/** In the order of the classes. */
export const suspects: readonly Suspect[] = [
  contraction(0),
  contraction(1),
  doubleRounding(floatType),
  doubleRounding(doubleType),
  excessPrecision(floatType, 16),
  excessPrecision(doubleType, 16),
  excessPrecision(doubleType, 32),
  ...(Object.keys(remainders) as (keyof typeof remainders)[]).map(remainder),
  flushing,
];
