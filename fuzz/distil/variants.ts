import type { Random } from 'fast-check';
import { type Flag, fastMathFlags, isRewriteFlag, valueFlags } from '../../interp/ir/flags.ts';
import { type Instruction, isOperation, mapUses } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { mapInstructions, rewriteInstructions } from '../../interp/ir/rewrite.ts';
import {
  bfloatType,
  elementBits,
  floatType,
  formatOf,
  halfType,
  i8,
  i16,
  i32,
  intType,
  type Type,
  withElement,
} from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import { flagsOn } from '../generator/draft/flags.ts';
import type { GeneratorOptions } from '../generator/draft/options.ts';
import { mutated } from '../mutate/mutant.ts';
import { pick } from '../random.ts';
import { replacing } from '../reduce/edits.ts';

const replaced = ({ module }: Program, fn: IrFunction): Program => ({ module: withFunctions(module, [fn]), fn });

const flagsFor = (one: Instruction, { llvmVersion = 22 }: GeneratorOptions): readonly Flag[] =>
  isOperation(one) ? flagsOn(one.op, (one.operands.at(-1) as Value).type, llvmVersion) : [];

const flagSets: readonly (readonly Flag[])[] = [[], [], [], [], ['nsz'], ['nnan', 'nsz'], valueFlags, fastMathFlags];

/** Half of the time with many flags on every instruction, which sets off the folds that need several at once. */
export function withManyFlags(random: Random, program: Program, options: GeneratorOptions): Program {
  const wanted = pick(random, flagSets);
  const fn = mapInstructions(program.fn, (one) => ({
    ...one,
    flags: flagsFor(one, options).filter((flag) => wanted.includes(flag) || one.flags.includes(flag)),
  }));
  return replaced(program, fn);
}

/** A computed NaN matches any other, so a fold that moves a NaN's sign shows only where the bits are read. */
function returningBits(fn: IrFunction): IrFunction {
  const element = intType(elementBits(fn.resultType));
  let bits: Value | undefined;
  const cast = rewriteInstructions(fn, ({ op, operands }, builder) => {
    if (op === 'ret') bits = builder.cast('bitcast', operands[0], element);
    return undefined;
  });
  const returning = mapInstructions(cast, (one) => (one.op === 'ret' ? { ...one, operands: [bits as Value] } : one));
  return { ...returning, resultType: withElement(fn.resultType, element), resultAttributes: [] };
}

function* withEachFlag(fn: IrFunction, options: GeneratorOptions): Generator<IrFunction> {
  for (const target of instructionsOf(fn))
    for (const flag of flagsFor(target, options).filter((one) => !isRewriteFlag(one) && !target.flags.includes(one)))
      yield replacing(fn, target, { ...target, flags: [...target.flags, flag] });
}

const castEnds: readonly Type[] = [halfType, bfloatType, floatType, i8, i16, i32];

/** Another type for a cast's parameter, or for a cast that is returned, while the rest keeps its own. Some are invalid. */
function* withEachCastEnd(fn: IrFunction): Generator<IrFunction> {
  const all = instructionsOf(fn);
  const retyped = (name: string, type: Type): IrFunction => ({
    ...mapInstructions(fn, (one) => ({
      ...mapUses(one, (value) => (value.kind === 'local' && value.name === name ? { ...value, type } : value)),
      type: one.name === name ? type : one.type,
    })),
    parameters: fn.parameters.map((one) => (one.name === name ? { name, type, attributes: [] } : one)),
  });
  const isNamed = (value: Value | undefined, name = ''): boolean => value?.kind === 'local' && value.name === name;
  for (const cast of all.filter(({ op }) => traitsOf(op).syntax === 'cast')) {
    const parameter = fn.parameters.find(({ name }) => isNamed(cast.operands[0], name));
    for (const element of castEnds) {
      if (parameter) yield retyped(parameter.name, withElement(parameter.type, element));
      const resultType = withElement(cast.type, element);
      if (isNamed(all.at(-1)?.operands[0], cast.name))
        yield { ...retyped(cast.name ?? '', resultType), resultType, resultAttributes: [] };
    }
  }
}

const excludedClasses = ['nan', 'snan', 'inf', 'nzero', 'zero', 'sub'];

/** A caller that asks more of a float result, and one that asks less. */
function withOtherCallers(random: Random, fn: IrFunction): IrFunction[] {
  if (!formatOf(fn.resultType) || fn.blocks.length > 1) return [];
  const resultAttributes = [{ name: 'nofpclass', argument: pick(random, excludedClasses) }];
  return [returningBits(fn), { ...fn, resultAttributes }];
}

/** Programs one step away: so many mutants, and all of those few kinds of step that must not be left to chance. */
export function neighboursOf(random: Random, program: Program, mutants: number, options: GeneratorOptions): Program[] {
  const { fn } = program;
  const sure = [...withEachFlag(fn, options), ...withEachCastEnd(fn), ...withOtherCallers(random, fn)];
  return [
    ...sure.map((one) => replaced(program, one)).filter(({ module }) => isValid(module)),
    ...Array.from({ length: mutants }, () => mutated(random, fn.name, program, 1, options)),
  ];
}
