import { Arbitrary, Value as Generated, type Random, Stream } from 'fast-check';
import { mapUses } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import type { Value } from '../../interp/ir/values.ts';
import type { GeneratorOptions } from './features.ts';
import { generateProgram } from './program.ts';

function replaceResult(fn: IrFunction, name: string, replacement: Value): IrFunction {
  const replace = (value: Value): Value => (value.kind === 'local' && value.name === name ? replacement : value);
  const blocks = fn.blocks.map(({ label, instructions }) => ({
    label,
    instructions: instructions.filter((kept) => kept.name !== name).map((kept) => mapUses(kept, replace)),
  }));
  return { ...fn, blocks };
}

/** Each lacks one instruction, whose users take one of its operands instead. */
function* smallerPrograms({ module, fn }: Program): Generator<Program> {
  const instructions = instructionsOf(fn);
  const phiOperands = instructions.flatMap(({ op, operands }) => (op === 'phi' ? operands : []));
  for (const { op, name, type, operands } of instructions.toReversed()) {
    // What feeds a phi may be a loop's step, without which the loop would not end.
    const feedsPhi = phiOperands.some((value) => value.kind === 'local' && value.name === name);
    if (name === undefined || op === 'phi' || feedsPhi) continue;
    for (const operand of operands.filter((candidate) => candidate.type.text === type.text)) {
      const smaller = replaceResult(fn, name, operand);
      yield { module: withFunctions(module, [smaller]), fn: smaller };
    }
  }
}

class ProgramArbitrary extends Arbitrary<Program> {
  private readonly options: GeneratorOptions;

  constructor(options: GeneratorOptions) {
    super();
    this.options = options;
  }

  generate(random: Random): Generated<Program> {
    return new Generated(generateProgram(random, 'f', this.options), undefined);
  }

  canShrinkWithoutContext(value: unknown): value is Program {
    return typeof value === 'object' && value !== null && 'module' in value && 'fn' in value;
  }

  shrink(program: Program): Stream<Generated<Program>> {
    return new Stream(smallerPrograms(program)).map((smaller) => new Generated(smaller, undefined));
  }
}

export const programArbitrary = (options: GeneratorOptions = {}): Arbitrary<Program> => new ProgramArbitrary(options);
