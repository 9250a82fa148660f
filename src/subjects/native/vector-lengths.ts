import { Unsupported } from '../../../interp/base/errors.ts';
import { remembering } from '../../../interp/base/remembering.ts';
import type { Program } from '../../../interp/ir/module.ts';
import { withFixedLengths } from '../../../interp/ir/vectors/fixed-length.ts';
import { commonRange, isScalable, statedRange, vscalesIn } from '../../../interp/ir/vectors/lengths.ts';
import type { NativeEntry } from './entries.ts';
import type { Executable, Machine } from './machine.ts';

/** A program as the reference runs it, and the lengths at which its code is run against that. */
export interface FormAtLengths {
  readonly program: Program;
  /** Undefined on a machine without scalable registers. */
  readonly vscales: readonly (number | undefined)[];
}

/** The code of a program with fixed lengths may depend on the registers' length too. `only` picks one vscale. */
export function formsFor(program: Program, { vectorRegisters }: Machine, only?: number): FormAtLengths[] {
  const at = (vscale: number): Program => withFixedLengths(program, { vscale });
  if (!vectorRegisters) {
    if (isScalable(program)) throw new Unsupported('scalable vectors, without llc flags that give SVE or V');
    return [{ program: at(1), vscales: [undefined] }];
  }
  const vscales = only ? [only] : vscalesIn(commonRange([statedRange(program.fn), vectorRegisters.range]));
  if (vscales.length === 0) throw new Unsupported('a vscale_range that permits no length at which the code can be run');
  return isScalable(program)
    ? vscales.map((vscale) => ({ program: at(vscale), vscales: [vscale] }))
    : [{ program: at(1), vscales }];
}

const sizedExecutables = remembering((_: Executable) => new Map<number, Executable>());

/** Entries of one program and one length get the same executable, so that they still share their runs. */
export function atVscale(entry: NativeEntry, { vectorRegisters }: Machine, vscale: number | undefined): NativeEntry {
  if (!vectorRegisters || vscale === undefined) return entry;
  const known = sizedExecutables(entry.executable);
  const executable: Executable =
    known.get(vscale) ?? ((blocks) => entry.executable(blocks, vscale * vectorRegisters.bitsPerVscale));
  known.set(vscale, executable);
  return { ...entry, executable, vscale };
}
