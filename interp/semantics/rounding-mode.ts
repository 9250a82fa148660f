import { remembering } from '../base/remembering.ts';
import type { RoundingMode } from '../float/round.ts';
import { atomicOf } from '../ir/atomics.ts';
import { hasAttribute } from '../ir/attributes.ts';
import { constraintOf, hasConstrainedForm, staticRoundingOf, strictfp } from '../ir/constrained.ts';
import { calleeName, type Instruction } from '../ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program, type TargetModes } from '../ir/module.ts';
import { isFloatOperation, traitsOf } from '../ir/operations.ts';
import { reachedBy, reachedInstructions } from '../ir/reach.ts';
import { primitivePrefix } from './callees.ts';

// The processor's rounding mode: which programs depend on it, and what each instruction takes it to be.

/** By the number that `llvm.get.rounding` gives. */
export const numberedModes: readonly RoundingMode[] = [
  'towardzero',
  'tonearest',
  'upward',
  'downward',
  'tonearestaway',
];
export const numberOfMode = (mode: RoundingMode): bigint => BigInt(numberedModes.indexOf(mode));

/** Those that C has, and nearly every processor. */
export const usualModes: readonly RoundingMode[] = ['tonearest', 'downward', 'upward', 'towardzero'];

/** Of a target on which no mode can be set. */
export const defaultModes: TargetModes = { roundings: ['tonearest'] };

/** The bodies of `fegetround` and `fesetround` call these, which a back end takes from our run-time library. */
export const roundingPrimitives = {
  get: `${primitivePrefix}get.rounding`,
  set: `${primitivePrefix}set.rounding`,
} as const;

const accesses: ReadonlyMap<string, 'get' | 'set'> = new Map([
  ['llvm.get.rounding', 'get'],
  ['llvm.flt.rounds', 'get'],
  ['llvm.set.rounding', 'set'],
  [roundingPrimitives.get, 'get'],
  [roundingPrimitives.set, 'set'],
]);

/** Whether a function of this name reads the rounding mode or sets it. */
export const roundingAccess = (callee: string | undefined): 'get' | 'set' | undefined => accesses.get(callee ?? '');

export const accessesRounding = (instruction: Instruction): boolean =>
  instruction.op === 'call' && roundingAccess(calleeName(instruction)) !== undefined;

/** Whether a function with a body may be called in any rounding mode. */
export const isStrict: (fn: IrFunction) => boolean = remembering(
  (fn: IrFunction) =>
    fn.blocks.length > 0 &&
    (hasAttribute(fn.attributes, strictfp.name) ||
      fn.blocks.some(({ instructions }) => instructions.some((each) => constraintOf(each) !== undefined))),
);

export const usesRoundingMode: (program: Program) => boolean = remembering(
  (program: Program) =>
    reachedBy(program).functions.some(isStrict) || reachedInstructions(program).some(accessesRounding),
);

/**
 * The mode that an instruction takes the processor to be in; `dynamic` if it rounds in whichever that is; undefined if
 * it does not care. Plain arithmetic may count on the default even where it is exact, as a back end's `round` does.
 */
export function assumedRounding(fn: IrFunction, instruction: Instruction): RoundingMode | 'dynamic' | undefined {
  const constraint = constraintOf(instruction);
  if (constraint) return constraint.rounding;
  // An atomic sum may round in the caller's mode or in another.
  if (/^f(?:add|sub)$/.test(atomicOf(instruction)?.update ?? '')) return 'tonearest';
  const op = traitsOf(instruction.op).step ?? instruction.op;
  if (!isFloatOperation(op)) return undefined;
  const { family, neverRounds, operands } = traitsOf(op);
  if (family === 'sign' || family === 'bits') return undefined;
  // These have no constrained form, as they need none.
  const isIndifferent =
    !hasConstrainedForm(op) && (neverRounds || family === 'inspect' || operands?.includes('#rounding'));
  return isIndifferent && isStrict(fn) ? undefined : 'tonearest';
}

/** The modes in which the function may be called, as far as its first instructions tell. The usual one is first. */
export function entryModes(program: Program): readonly RoundingMode[] {
  const { fn } = program;
  if (!isStrict(fn)) return ['tonearest'];
  for (const instruction of fn.blocks[0].instructions) {
    if (instruction.op === 'call') break;
    const assumed = assumedRounding(fn, instruction);
    if (assumed && assumed !== 'dynamic') return [assumed];
  }
  const named = reachedInstructions(program).flatMap((each) => staticRoundingOf(each) ?? []);
  return [...new Set([...named, ...usualModes])];
}

/** Whether the function asks that exceptions be kept, or that none be added. */
export const heedsExceptions = (fn: IrFunction): boolean =>
  isStrict(fn) && instructionsOf(fn).some((each) => (constraintOf(each)?.exceptions ?? 'ignore') !== 'ignore');

/** Whether the program's exceptions are among its results. Those of a target's code are not seen. */
export const hasExceptionsJudged = (program: Program): boolean =>
  !program.module.targetModes && reachedBy(program).functions.some(heedsExceptions);

/** These read the exception flags, or save or replace the whole environment. */
export const usesWholeEnvironment = (callee: string): boolean =>
  /^(?:fe(?:test|hold|enable)except|fe[gs]etexceptflag|fe(?:[gs]et|update)(?:env|mode)|llvm\.(?:get|set|reset)\.fp(?:env|mode)(?:\.\w+)?)$/.test(
    callee,
  );

/** What the program needs of the rounding mode, and the target that it is to run on lacks. */
export function missingRounding(program: Program): string | undefined {
  const available = program.module.targetModes?.roundings;
  if (!available || !usesRoundingMode(program)) return undefined;
  if (available.length === 1 && reachedInstructions(program).some(accessesRounding))
    return 'reading or setting the rounding mode, which cannot be set for this code';
  const modes = entryModes(program);
  return modes.some((mode) => available.includes(mode))
    ? undefined
    : `round.${modes[0]}, which cannot be set for this code`;
}
