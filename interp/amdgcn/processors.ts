import { Unsupported } from '../base/errors.ts';

export interface Processor {
  readonly generation: 9 | 10 | 11;
  readonly waveSize: 32 | 64;
  /** Whether the stack pointer counts one lane's bytes. Otherwise it counts the whole wave's. */
  readonly hasFlatScratch: boolean;
  /** Whether a kernel gets its three work-item ids in one register. */
  readonly packsIds: boolean;
  /** Whether the registers may have ECC, with which a load of 16 bits does not keep the other half. */
  readonly mayHaveEcc?: boolean;
  /** Whether a callee must restore a32 and above. */
  readonly preservesAccumulators?: boolean;
}

const cdna2 = { generation: 9, waveSize: 64, packsIds: true, mayHaveEcc: true, preservesAccumulators: true } as const;

const families: readonly (readonly [RegExp, Processor])[] = [
  [/^gfx90[0249c]$/, { generation: 9, waveSize: 64, hasFlatScratch: false, packsIds: false }],
  [/^gfx90[68]$/, { generation: 9, waveSize: 64, hasFlatScratch: false, packsIds: false, mayHaveEcc: true }],
  [/^gfx90a$/, { ...cdna2, hasFlatScratch: false }],
  [/^gfx94[012]$/, { ...cdna2, hasFlatScratch: true }],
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
    mayHaveEcc: found.mayHaveEcc && !features.includes('-sramecc'),
  };
}
