import { Unsupported } from '../base/errors.ts';

export interface Processor {
  readonly generation: 9 | 10 | 11;
  readonly waveSize: 32 | 64;
  /** Whether the stack pointer counts one lane's bytes. Otherwise it counts the whole wave's. */
  readonly hasFlatScratch: boolean;
  /** Whether a kernel gets its three work-item ids in one register. */
  readonly packsIds: boolean;
}

const families: readonly (readonly [RegExp, Processor])[] = [
  [/^gfx90[02469c]$/, { generation: 9, waveSize: 64, hasFlatScratch: false, packsIds: false }],
  [/^gfx908$/, { generation: 9, waveSize: 64, hasFlatScratch: false, packsIds: false }],
  [/^gfx90a$/, { generation: 9, waveSize: 64, hasFlatScratch: false, packsIds: true }],
  [/^gfx94[012]$/, { generation: 9, waveSize: 64, hasFlatScratch: true, packsIds: true }],
  [/^gfx103\d$/, { generation: 10, waveSize: 32, hasFlatScratch: false, packsIds: false }],
  [/^gfx110\d$/, { generation: 11, waveSize: 32, hasFlatScratch: true, packsIds: true }],
];

export const modelledProcessors = 'gfx900 to gfx90c, gfx942, gfx103x and gfx110x';

export const isModelledProcessor = (name: string): boolean => families.some(([pattern]) => pattern.test(name));

/** `features` are LLVM's, such as `+wavefrontsize64`. */
export function processorNamed(name: string | undefined, features = ''): Processor {
  const found = families.find(([pattern]) => pattern.test(name ?? ''))?.[1];
  if (!found) throw new Unsupported(`the processor ${name ?? 'of this code'}; the model has ${modelledProcessors}`);
  return {
    ...found,
    waveSize: features.includes('+wavefrontsize64') ? 64 : found.waveSize,
    hasFlatScratch: found.hasFlatScratch || features.includes('+enable-flat-scratch'),
  };
}
