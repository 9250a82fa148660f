import type { Random } from 'fast-check';
import { type Flag, fastMathFlags, valueFlags } from '../../interp/ir/flags.ts';
import { isOperation } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { findType, formatOf } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import { drawSmallProgram } from '../enumerate/small-programs.ts';
import { flagsOn } from '../generator/draft/flags.ts';
import type { GeneratorOptions } from '../generator/draft/options.ts';
import { generateProgram } from '../generator/program.ts';
import { misfit } from '../mutate/misfit.ts';
import { chance, pick } from '../random.ts';
import { asProgram, standsAlone } from './specimen.ts';

/** With its `ret`. A longer program costs much to cut, and seldom shows a fold that needs all of it. */
const mostInstructions = 8;

/** The names of two programs' types would clash in one module. */
export function isWorthDistilling(fn: IrFunction, options: GeneratorOptions): boolean {
  const all = instructionsOf(fn);
  if (all.length > mostInstructions || !standsAlone(fn)) return false;
  const types = all.flatMap(({ type, operands }) => [type, ...operands.map((operand) => operand.type)]);
  return (
    types.some(formatOf) &&
    !types.some((type) => findType(type, (part) => part.kind === 'struct' && part.name !== undefined)) &&
    !misfit(asProgram(fn), options)
  );
}

const flagSets: readonly (readonly Flag[])[] = [
  ['nsz'],
  ['nnan'],
  ['ninf'],
  ['nnan', 'nsz'],
  valueFlags,
  fastMathFlags,
];

/** Sets off the folds that need several flags at once. */
function withManyFlags(random: Random, fn: IrFunction, { llvmVersion = 22 }: GeneratorOptions): IrFunction {
  const wanted = pick(random, flagSets);
  return mapInstructions(fn, (one) => {
    if (!isOperation(one)) return one;
    const known = flagsOn(one.op, (one.operands.at(-1) as Value).type, llvmVersion);
    return { ...one, flags: known.filter((flag) => wanted.includes(flag) || one.flags.includes(flag)) };
  });
}

/** A program of one or two steps, or a generated one for the folds of more. */
export function drawStart(random: Random, options: GeneratorOptions): IrFunction {
  if (chance(random, 50)) return generateProgram(random, 'f', options).fn;
  const { fn } = drawSmallProgram(random, 'f');
  return chance(random, 30) ? withManyFlags(random, fn, options) : fn;
}
