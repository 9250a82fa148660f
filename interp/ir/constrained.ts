import { type RoundingMode, roundingModes } from '../float/round.ts';
import type { Attribute } from './attributes.ts';
import type { Flag, Predicate } from './flags.ts';
import type { Constraint, Instruction, Operation } from './instructions.ts';
import { isOperationName, llvmName, type OperationName, operations } from './operations.ts';
import { holdsFloats, mangle, withoutTypeSuffixes } from './signatures.ts';
import { metadataType } from './types.ts';
import type { Value } from './values.ts';

// A call of `llvm.experimental.constrained.NAME` is the operation of that name, with a `constraint`.

const prefix = 'llvm.experimental.constrained.';

const withRounding: ReadonlySet<string> = new Set(
  `fadd fsub fmul fdiv frem fma fmuladd sqrt fptrunc sitofp uitofp rint nearbyint lrint llrint ldexp
  powi pow sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 log log2 log10`.split(/\s+/),
);
const withoutRounding: ReadonlySet<string> = new Set(
  'fpext fptosi fptoui fcmp floor ceil ftrunc round roundeven lround llround minnum maxnum minimum maximum'.split(' '),
);

export const strictfp: Attribute = { name: 'strictfp' };

export const exceptionBehaviours = ['ignore', 'maytrap', 'strict'] as const;

export const hasConstrainedForm = (op: string): boolean => withRounding.has(op) || withoutRounding.has(op);

export const constraintOf = (instruction: Instruction): Constraint | undefined =>
  'constraint' in instruction ? instruction.constraint : undefined;

/** The rounding mode that the instruction promises the processor to be in, if it names one. */
export function staticRoundingOf(instruction: Instruction): RoundingMode | undefined {
  const rounding = constraintOf(instruction)?.rounding;
  return rounding === 'dynamic' ? undefined : rounding;
}

/** A call has only fast-math flags, and only if it gives floats. */
const flagsOfCall = ({ type, flags }: Instruction): Flag[] =>
  flags.filter((flag) => holdsFloats(type) && flag !== 'nneg');

/** The instruction in its constrained form, if it has one. It takes as much of the constraint as applies to it. */
export function constrained(instruction: Instruction, { rounding, exceptions, signals }: Constraint): Instruction {
  const { op, predicate } = instruction as Operation;
  if (!hasConstrainedForm(op) || predicate === 'true' || predicate === 'false') return instruction;
  const constraint = {
    rounding: withRounding.has(op) ? rounding : undefined,
    exceptions,
    signals: signals && op === 'fcmp',
  };
  return { ...instruction, flags: flagsOfCall(instruction), constraint } as Operation;
}

/** The instruction as a step of a library function, which rounds in whichever mode its caller has set. */
export const inAnyMode = (instruction: Instruction): Instruction =>
  constrained(instruction, { rounding: 'dynamic', exceptions: 'ignore' });

/** The operation that a callee names, if it is a constrained intrinsic. */
export function constrainedOperation(callee: string): OperationName | undefined {
  if (!callee.startsWith(prefix)) return undefined;
  const stem = withoutTypeSuffixes(callee.slice(prefix.length));
  const op = stem === 'trunc' ? 'ftrunc' : stem === 'fcmps' ? 'fcmp' : stem;
  return isOperationName(op) && hasConstrainedForm(op) ? op : undefined;
}

const wordIn = (value: Value | undefined): string | undefined =>
  value?.kind === 'verbatim' ? /^!"(.*)"$/.exec(value.text)?.[1] : undefined;

/** Takes the metadata off the arguments of a constrained intrinsic. Gives a string if they are wrong. */
export function readConstraint(
  callee: string,
  op: OperationName,
  given: readonly Value[],
): Pick<Operation, 'operands' | 'predicate' | 'constraint'> | string {
  const { operands: slots, predicates } = operations[op];
  const count = slots.length + (predicates || withRounding.has(op) ? 2 : 1);
  if (given.length !== count) return `@${callee} takes ${count} arguments, not ${given.length}`;
  const word = wordIn(given[slots.length]);
  const exceptions = exceptionBehaviours.find((name) => wordIn(given.at(-1)) === `fpexcept.${name}`);
  if (!exceptions) return `@${callee} needs "fpexcept.ignore", "fpexcept.maytrap" or "fpexcept.strict"`;
  const rounding = (['dynamic', ...roundingModes] as const).find((mode) => word === `round.${mode}`);
  if (withRounding.has(op) && !rounding) return `@${callee} needs a rounding mode, such as "round.dynamic"`;
  const predicate = predicates?.find((each: Predicate) => each === word && each !== 'true' && each !== 'false');
  if (predicates && !predicate) return `@${callee} needs a predicate, such as "olt"`;
  const signals = callee.startsWith(`${prefix}fcmps`);
  return { operands: given.slice(0, slots.length), predicate, constraint: { rounding, exceptions, signals } };
}

export function constraintProblem(operation: Operation): string | undefined {
  const { op, constraint, flags, predicate } = operation;
  if (!constraint) return undefined;
  const stray = flags.find((flag) => !flagsOfCall(operation).includes(flag));
  if (stray) return `a constrained ${llvmName(op)} cannot have the flag ${stray}`;
  if (predicate === 'true' || predicate === 'false') return `a constrained fcmp cannot have the predicate ${predicate}`;
  if (!hasConstrainedForm(op)) return `${llvmName(op)} has no constrained form`;
  return withRounding.has(op) === (constraint.rounding !== undefined)
    ? undefined
    : `a constrained ${llvmName(op)} takes ${constraint.rounding ? 'no' : 'a'} rounding mode`;
}

/** The intrinsic's name, and its arguments with their metadata. */
export function constrainedCall(
  { op, type, operands, predicate }: Operation,
  { rounding, exceptions, signals }: Constraint,
): { readonly callee: string; readonly operands: readonly Value[] } {
  const [first, second] = operands.map((operand) => operand.type);
  const keepsType = op === 'fcmp' || operations[op].operands[0] === operations[op].result[0];
  const types = op === 'ldexp' ? [first, second] : keepsType ? [first] : [type, first];
  const words = [predicate, rounding && `round.${rounding}`, `fpexcept.${exceptions}`].filter(Boolean);
  return {
    callee: [prefix + (signals ? 'fcmps' : llvmName(op)), ...types.map(mangle)].join('.'),
    operands: [
      ...operands,
      ...words.map((word): Value => ({ kind: 'verbatim', type: metadataType, text: `!"${word}"` })),
    ],
  };
}

/** Empty for an instruction that is not constrained. */
export function spellConstraint(instruction: Instruction): string {
  const constraint = constraintOf(instruction);
  if (!constraint) return '';
  const { rounding, exceptions, signals } = constraint;
  return `${signals ? ' signalling' : ''}${rounding ? ` round.${rounding}` : ''} fpexcept.${exceptions}`;
}
