import { instructionsOf, type Program, programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { named } from '../mutate/seeds.ts';

/** A program that was kept for the rewrites that it showed. */
export interface PoolEntry {
  /** A module without a target, whose program is `@f`. */
  readonly text: string;
  /** How many instructions `@f` has. */
  readonly size: number;
  readonly rewrites: readonly string[];
}

export interface Pool {
  readonly programs: readonly PoolEntry[];
  /** How many programs have shown each rewrite, if that was counted. */
  readonly seen?: Readonly<Record<string, number>>;
}

const entryName = 'f';

/** The program's module must hold nothing but what it reaches. */
export function entryOf(program: Program, rewrites: readonly string[]): PoolEntry {
  const { module, fn } = named(program, entryName);
  return { text: printModule({ ...module, triple: undefined }), size: instructionsOf(fn).length, rewrites };
}

/** Throws an `InputError` if the text is no valid module. */
export const programIn = ({ text }: PoolEntry): Program | undefined => programOf(readModule(text), entryName);
