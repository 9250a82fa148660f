import { Arbitrary, Value as Generated, type Random, Stream } from 'fast-check';
import type { Program } from '../../interp/ir/module.ts';
import { candidates } from '../reduce/candidates.ts';
import type { GeneratorOptions } from './draft/options.ts';
import { generateProgram } from './program.ts';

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
    return new Stream(candidates(program)).map((smaller) => new Generated(smaller.program, undefined));
  }
}

export const programArbitrary = (options: GeneratorOptions = {}): Arbitrary<Program> => new ProgramArbitrary(options);
