import { type FloatFormat, float } from '../float/format.ts';
import { type Attribute, findAttribute } from './attributes.ts';
import type { FastMathFlag } from './flags.ts';
import type { Instruction } from './instructions.ts';
import { type IrFunction, instructionsOf } from './module.ts';
import { traitsOf } from './operations.ts';
import { formatOf } from './types.ts';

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

/** Whether such an attribute adds a flag to some instruction. LLVM's versions differ in which of them they heed. */
export function gainsImpliedFlags(fn: IrFunction): boolean {
  const implied = impliedFlags(fn);
  const takesFlags = ({ op, type, operands }: Instruction): boolean =>
    op === 'fcmp' ||
    (formatOf(type) !== undefined &&
      (op === 'phi' ||
        op === 'load' ||
        op === 'call' ||
        (traitsOf(op).flags?.includes('nnan') === true && operands.some((one) => formatOf(one.type)))));
  const gains = (one: Instruction): boolean => takesFlags(one) && implied.some((flag) => !one.flags.includes(flag));
  return implied.length > 0 && instructionsOf(fn).some(gains);
}

/**
 * These attributes free the compiler to assume things of the old program. They say nothing about the instructions that
 * it then makes, so a new function is judged without those that the old one has too.
 */
export function withoutSharedAssumptions(fn: IrFunction, old: IrFunction): IrFunction {
  const isAssumption = ({ name, argument }: Attribute): boolean => argument === 'true' && flagsByAttribute.has(name);
  const shared = old.attributes.filter(isAssumption).map(({ name }) => name);
  return shared.length === 0 ? fn : { ...fn, attributes: fn.attributes.filter(({ name }) => !shared.includes(name)) };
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

export const isDenormalAttribute = ({ name }: Attribute): boolean => name.includes('denormal');

export const hasDenormalModes = ({ attributes }: IrFunction): boolean => attributes.some(isDenormalAttribute);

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
