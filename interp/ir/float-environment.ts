import { type FloatFormat, float } from '../float/format.ts';
import { findAttribute } from './attributes.ts';
import type { FastMathFlag } from './flags.ts';
import type { IrFunction } from './module.ts';

const flagsByAttribute: ReadonlyMap<string, readonly FastMathFlag[]> = new Map([
  ['"no-nans-fp-math"', ['nnan']],
  ['"no-infs-fp-math"', ['ninf']],
  ['"no-signed-zeros-fp-math"', ['nsz']],
  ['"approx-func-fp-math"', ['afn']],
  ['"unsafe-fp-math"', ['reassoc', 'arcp', 'contract', 'afn', 'nsz']],
]);

/** The flags that a function's attributes put on each of its instructions that can have them. */
export function impliedFlags(fn: IrFunction): FastMathFlag[] {
  return fn.attributes.flatMap(({ name, argument }) => (argument === 'true' && flagsByAttribute.get(name)) || []);
}

export type DenormalMode = 'ieee' | 'preservesign' | 'positivezero' | 'dynamic';

export interface DenormalModes {
  readonly output: DenormalMode;
  readonly input: DenormalMode;
}

function parseMode(word: string): DenormalMode {
  const mode = word.trim().replace('-', '') || 'ieee';
  return mode === 'ieee' || mode === 'preservesign' || mode === 'positivezero' ? mode : 'dynamic';
}

/** How the function treats subnormals of this format; undefined if just as IEEE says. */
export function denormalModes({ attributes }: IrFunction, format: FloatFormat): DenormalModes | undefined {
  const settings = findAttribute(attributes, 'denormal_fpenv')?.argument?.split(',') ?? [];
  const forFloat =
    findAttribute(attributes, '"denormal-fp-math-f32"')?.argument ??
    settings.find((setting) => setting.includes(':'))?.split(':')[1];
  const forAll =
    findAttribute(attributes, '"denormal-fp-math"')?.argument ?? settings.find((setting) => !setting.includes(':'));
  const [output, input = output] = ((format === float ? forFloat : undefined) ?? forAll ?? '')
    .split(/[,|]/)
    .map(parseMode);
  return output === 'ieee' && input === 'ieee' ? undefined : { output, input };
}
