import type { RoundingMode } from '../../interp/float/round.ts';
import type { Builder } from '../../interp/ir/builder.ts';
import { type Instruction, isOperation, type Operation } from '../../interp/ir/instructions.ts';
import { instructionsOf } from '../../interp/ir/module.ts';
import type { OperationName } from '../../interp/ir/operations.ts';
import {
  bfloatType,
  doubleType,
  elementOf,
  type FloatType,
  floatType,
  formatOf,
  halfType,
  type Type,
} from '../../interp/ir/types.ts';
import { numberConstant, roundingMetadata, roundingModeOf, type Value } from '../../interp/ir/values.ts';
import { workingType } from '../passes/promote.ts';
import { encodesSmall } from './small-ties.ts';
import { replacing, type Suspect } from './suspects.ts';

function converted(builder: Builder, value: Value, to: Type): Value {
  const [fromBits, toBits] = [value.type, to].map((type) => formatOf(type)?.widthBits ?? 0);
  if (elementOf(value.type) === to) return value;
  if (fromBits < toBits) return builder.cast('fpext', value, to);
  return builder.cast('fptrunc', fromBits === toBits ? builder.cast('fpext', value, floatType) : value, to);
}

/** A change that is made to each operation that it applies to, by itself. */
function suspectOf(
  names: Pick<Suspect, 'class' | 'variant'>,
  applies: (operation: Operation) => boolean,
  replace: (site: Operation, builder: Builder) => Value,
): Suspect {
  return {
    ...names,
    sites: (fn) => instructionsOf(fn).filter((instruction) => isOperation(instruction) && applies(instruction)),
    change: (fn, sites, offer) => replacing(fn, sites, offer, (site, builder) => replace(site as Operation, builder)),
  };
}

const splitFma = suspectOf(
  { class: 'split-fma', variant: 'split' },
  ({ op }) => op === 'fma',
  ({ operands: [a, b, c] }, builder) => builder.operation('fadd', [builder.operation('fmul', [a, b]), c]),
);

const integralOperations = {
  tonearest: 'roundeven',
  tonearestaway: 'round',
  towardzero: 'ftrunc',
  upward: 'ceil',
  downward: 'floor',
} as const satisfies Record<RoundingMode, OperationName>;

/** The operations that round to an integer, and how. */
const integerRoundings: Readonly<Record<string, RoundingMode>> = {
  ...Object.fromEntries(Object.entries(integralOperations).map(([mode, op]) => [op, mode as RoundingMode])),
  ...Object.fromEntries(['rint', 'nearbyint', 'lrint', 'llrint'].map((op) => [op, 'tonearest'])),
  ...Object.fromEntries(['lround', 'llround'].map((op) => [op, 'tonearestaway'])),
  ...Object.fromEntries(['fptosi', 'fptoui', 'fptosi.sat', 'fptoui.sat'].map((op) => [op, 'towardzero'])),
};

const floatRoundings = ['fadd', 'fsub', 'fmul', 'fdiv', 'sqrt', 'fma', 'ldexp', 'fptrunc', 'sitofp', 'uitofp'];

/** A sum of doubles, moved a little toward what it lost, so that it lies on the true sum's side of any float. */
function nudgedSum(builder: Builder, a: Value, b: Value): Value {
  const op = (name: OperationName, ...operands: Value[]): Value => builder.operation(name, operands);
  const sum = op('fadd', a, b);
  const fromB = op('fsub', sum, a);
  const lost = op('fadd', op('fsub', a, op('fsub', sum, fromB)), op('fsub', b, fromB));
  const nudge = op('copysign', op('fmul', sum, numberConstant(sum.type, 2 ** -52)), lost);
  const isInexact = builder.operation('fcmp', [lost, numberConstant(sum.type, 0)], { predicate: 'one' });
  return op('select', isInexact, op('fadd', sum, nudge), sum);
}

function inDouble({ op, operands }: Operation, builder: Builder): Value {
  if (op === 'sitofp' || op === 'uitofp') return builder.cast(op, operands[0], doubleType);
  const wide = operands.map((operand) => (formatOf(operand.type) ? converted(builder, operand, doubleType) : operand));
  const [a, b, c] = wide;
  if (op === 'fma') return nudgedSum(builder, builder.operation('fmul', [a, b]), c);
  if (op === 'fadd' || op === 'fsub') return nudgedSum(builder, a, op === 'fadd' ? b : builder.operation('fneg', [b]));
  return op === 'fptrunc' ? a : builder.operation(op, wide);
}

export const directions: Readonly<Record<RoundingMode, string>> = {
  towardzero: 'toward zero',
  tonearestaway: 'to nearest with ties away from zero',
  upward: 'upward',
  downward: 'downward',
  tonearest: 'to nearest with ties to even',
};

const roundingDirection = (mode: RoundingMode): Suspect =>
  suspectOf(
    { class: 'rounding-direction', variant: directions[mode] },
    (site) => {
      const { op, type, operands } = site;
      if (encodesSmall(site)) return roundingModeOf(operands[2]) !== mode;
      return op in integerRoundings
        ? integerRoundings[op] !== mode
        : floatRoundings.includes(op) && mode !== 'tonearest' && elementOf(type) !== doubleType;
    },
    (site, builder) => {
      const { op, type, operands } = site;
      if (encodesSmall(site)) return builder.emit({ ...site, operands: operands.with(2, roundingMetadata(mode)) });
      if (!(op in integerRoundings))
        return builder.operation('fptrunc.round', [inDouble(site, builder), roundingMetadata(mode)], { type });
      return builder.emit({ ...site, operands: [builder.operation(integralOperations[mode], operands)] });
    },
  );

function canBeNarrowed(operation: Operation, narrow: FloatType): boolean {
  const own = workingType(operation);
  const isLeftOut = ['fpext', 'fptrunc.round'].includes(operation.op) || operation.op.startsWith('convert.');
  return !!own && own !== narrow && own.widthBits >= narrow.widthBits && !isLeftOut && operation.type.kind !== 'struct';
}

const narrowed = (narrow: FloatType): Suspect =>
  suspectOf(
    { class: 'narrowed', variant: narrow.text },
    (operation) => canBeNarrowed(operation, narrow),
    ({ op, type, operands, predicate }, builder) => {
      const given = operands.map((operand) => (formatOf(operand.type) ? converted(builder, operand, narrow) : operand));
      if (!formatOf(type)) return builder.operation(op, given, { type, predicate });
      const isFromInteger = op === 'sitofp' || op === 'uitofp';
      const result =
        op === 'fptrunc' ? given[0] : isFromInteger ? builder.cast(op, given[0], narrow) : builder.operation(op, given);
      return converted(builder, result, elementOf(type));
    },
  );

const chains: Readonly<Record<string, readonly [direct: OperationName, inverse: OperationName]>> = {
  fadd: ['fadd', 'fsub'],
  fsub: ['fadd', 'fsub'],
  fmul: ['fmul', 'fdiv'],
  fdiv: ['fmul', 'fdiv'],
};

/** An operand of a sum or product, which may be subtracted or divided by. */
interface Term {
  readonly value: Value;
  readonly isInverse: boolean;
}

const termsOf = ({ op, operands }: Instruction, isInverse = false): Term[] =>
  operands.map((value, at) => ({ value, isInverse: isInverse !== (at === 1 && op === chains[op][1]) }));

/** `(a + b) + c` becomes `a + (b + c)` or `b + (a + c)`, as `last` says. `inner` is the operand that is `a + b`. */
function reassociation(inner: number, last: number): Suspect {
  const innerOperations = (instructions: readonly Instruction[]): Map<Instruction, Instruction> => {
    const definitions = new Map(instructions.map((instruction) => [instruction.name, instruction]));
    return new Map(
      instructions.flatMap((site) => {
        const operand = site.op in chains ? site.operands[inner] : undefined;
        const source = operand?.kind === 'local' ? definitions.get(operand.name) : undefined;
        return source && chains[source.op]?.includes(site.op as OperationName) ? [[site, source] as const] : [];
      }),
    );
  };
  return {
    class: 'reassociation',
    variant: 'regrouped',
    sites: (fn) => [...innerOperations(instructionsOf(fn)).keys()],
    change(fn, sites, offer) {
      const sources = innerOperations(instructionsOf(fn));
      return replacing(fn, sites, offer, (site, builder) => {
        const source = sources.get(site);
        if (!source) return undefined;
        const [direct, inverse] = chains[site.op];
        const joined = (a: Term, b: Term): Term => {
          if (a.isInverse && !b.isInverse) return joined(b, a);
          const value = builder.operation(a.isInverse === b.isInverse ? direct : inverse, [a.value, b.value]);
          return { value, isInverse: a.isInverse };
        };
        const outer = termsOf(site);
        const terms = termsOf(source, outer[inner].isInverse);
        return joined(terms[last], joined(terms[1 - last], outer[1 - inner])).value;
      });
    },
  };
}

/** Changes to where, how and to what an operation rounds, in the order of the classes. */
export const roundingSuspects: readonly Suspect[] = [
  splitFma,
  ...[0, 1].flatMap((inner) => [reassociation(inner, 0), reassociation(inner, 1)]),
  ...(Object.keys(directions) as RoundingMode[]).map(roundingDirection),
  ...[halfType, bfloatType, floatType].map(narrowed),
];
