import { Unsupported } from '../base/errors.ts';
import { float, half } from '../float/format.ts';
import type { RoundingMode } from '../float/round.ts';
import { conventionOf, findAttribute } from '../ir/attributes.ts';
import { denormalModes } from '../ir/float-environment.ts';
import type { IrFunction } from '../ir/module.ts';
import { scalarBits, type Type } from '../ir/types.ts';
import { knownBits, literalWord, slice, type Word } from '../ptx/words.ts';
import { settingIn } from './statements.ts';
import type { KernelDescriptor } from './syntax.ts';

/** The fields of the MODE register, by their names in a kernel's descriptor: first bit, width, and default. */
const fields = {
  float_round_mode_32: [0, 2, 0],
  float_round_mode_16_64: [2, 2, 0],
  float_denorm_mode_32: [4, 2, 0],
  float_denorm_mode_16_64: [6, 2, 3],
  dx10_clamp: [8, 1, 1],
  ieee_mode: [9, 1, 1],
  fp16_overflow: [23, 1, 0],
} as const;
type Field = keyof typeof fields;

const roundings: readonly RoundingMode[] = ['tonearest', 'upward', 'downward', 'towardzero'];

function wordWith(settingOf: (field: Field) => number | undefined): Word {
  const placed = (Object.keys(fields) as Field[]).map(
    (field) => (settingOf(field) ?? fields[field][2]) << fields[field][0],
  );
  return literalWord(32, BigInt(placed.reduce((a, b) => a | b)));
}

export const modeOfKernel = (descriptor: KernelDescriptor): Word => wordWith((field) => settingIn(descriptor, field));

/** The two denormal fields, with that of float below. */
export const flushingIn = (mode: Word): Word => slice(mode, fields.float_denorm_mode_32[0], 4);

/** What a function's attributes tell its callers to set. */
export function modeOfFunction(fn: IrFunction): Word {
  const [single, other] = [float, half].map((format) => {
    const { input, output } = denormalModes(fn, format) ?? {};
    return (input === 'preservesign' ? 0 : 1) | (output === 'preservesign' ? 0 : 2);
  });
  const setting = (name: string, usual: boolean): number =>
    Number((findAttribute(fn.attributes, `"${name}"`)?.argument ?? `${usual}`) !== 'false');
  const isShader = /^amdgpu_[vghelpc]s/.test(conventionOf(fn.resultAttributes));
  const given: Partial<Record<Field, number>> = {
    float_denorm_mode_32: single,
    float_denorm_mode_16_64: other,
    dx10_clamp: setting('amdgpu-dx10-clamp', true),
    ieee_mode: setting('amdgpu-ieee', !isShader),
  };
  return wordWith((field) => given[field]);
}

/** The MODE register. What an instruction needs of it must be known where it is translated. */
export class Mode {
  private readonly word: Word;

  constructor(word: Word) {
    this.word = word;
  }

  isSet(field: 'dx10_clamp' | 'ieee_mode' | 'fp16_overflow'): boolean {
    return this.field(field) === 1;
  }

  rounding(type: Type): RoundingMode {
    return roundings[this.field(scalarBits(type) === 32 ? 'float_round_mode_32' : 'float_round_mode_16_64')];
  }

  flushes(type: Type, direction: 'input' | 'output'): boolean {
    const allowed = this.field(scalarBits(type) === 32 ? 'float_denorm_mode_32' : 'float_denorm_mode_16_64');
    return (allowed & (direction === 'input' ? 1 : 2)) === 0;
  }

  private field(name: Field): number {
    const bits = knownBits(slice(this.word, fields[name][0], fields[name][1]));
    if (bits === undefined) throw new Unsupported(`arithmetic under a ${name} that the program sets`);
    return Number(bits);
  }
}
