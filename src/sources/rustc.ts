import { parse } from 'node:path';
import { definitionLocation } from '../../interp/ir/debug-locations.ts';
import { type Module, mapBodies } from '../../interp/ir/module.ts';
import { SetupError } from '../system/errors.ts';
import { givesFlag, runFrontEnd, type Unit } from './front-end.ts';

const rustTarget = (triple: string): string =>
  triple.replace(/^(\w+)-linux-/, '$1-unknown-linux-').replace(/^riscv64-/, 'riscv64gc-');

/** With `panic=abort` nothing unwinds, but the standard library's code keeps its clean-up blocks, with no way into them. */
const withoutDeadResumes = (ir: string): string =>
  /^ +%\S+ = landingpad /m.test(ir) ? ir : ir.replace(/^( +)resume .*/gm, '$1unreachable');

export function compileWithRustc(unit: Unit): Promise<string> {
  const { path, readFrom, text, triple } = unit;
  // rustc refuses most options, and a feature, if it is given them twice.
  const unlessGiven = (name: string, value: string | undefined): string[] =>
    value === undefined || givesFlag(unit, new RegExp(`^--${name}(?:=|$)`)) ? [] : [`--${name}=${value}`];
  const enablesF16 = /^\s*#!\[[^\]]*\bfeature\s*\([^)]*\bf16\b/m.test(text) || givesFlag(unit, /feature\(f16\)/);
  return runFrontEnd(unit, [
    ...unlessGiven('edition', '2021'),
    ...unlessGiven('crate-type', 'lib'),
    ...unlessGiven('crate-name', parse(path).name.replace(/\W/g, '_')),
    ...unlessGiven('target', triple && rustTarget(triple)),
    ...unlessGiven('error-format', 'short'),
    ...(/\bf16\b|\df16\b|_f16\b/.test(text) && !enablesF16 ? ['-Zcrate-attr=feature(f16)'] : []),
    ...(givesFlag(unit, /^-O$/) ? [] : ['-Copt-level=2']),
    ...['-Cpanic=abort', '-Csymbol-mangling-version=v0', '-Awarnings'],
    ...unit.flags,
    // Without `link-dead-code`, a function that is private, `#[inline]` or takes an `f16` is left to its callers.
    ...['-Cno-prepopulate-passes', '-Clink-dead-code', '-Ccodegen-units=1', '-Cdebuginfo=line-tables-only'],
    ...[`--remap-path-prefix=${process.cwd()}=.`, `--remap-path-prefix=${readFrom}=${path}`, '--emit=llvm-ir=-'],
    readFrom.replace(/^(?=[-@])/, './'),
  ]).then(withoutDeadResumes, (error: Error) => {
    if (triple === undefined || !/can't find crate for `(?:std|core)`/.test(error.message)) throw error;
    throw new SetupError(
      `${unit.compiler} has no standard library for this target: rustup target add ${rustTarget(triple)}`,
    );
  });
}

/** `link-dead-code` also exports the standard library's generic functions, which an ordinary build keeps internal. */
export const withLibraryInternal = (module: Module): Module =>
  mapBodies(module, (fn) =>
    /^\/rustc\/|\/rustlib\/src\//.test(definitionLocation(module, fn)?.file ?? '') && fn.linkage.includes('hidden')
      ? { ...fn, linkage: ['internal'] }
      : fn,
  );
