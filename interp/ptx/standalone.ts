import { Unsupported } from '../base/errors.ts';
import { byName, emptyModule, isDefined, type Module, type Program } from '../ir/module.ts';
import { Layouts } from './layouts.ts';
import { Symbols } from './symbols.ts';
import type { PtxFunction, PtxModule, Variable } from './syntax.ts';
import { translateWith } from './translate.ts';
import { learnUses } from './uses.ts';

// PTX that comes without the IR that it was made from. Its types are found by translating it again and again.

/** Each translation sees through one more pointer in memory. */
const mostTranslations = 12;

function inferred(ptx: PtxModule, entry: PtxFunction, known: Module, isOld: boolean): Program {
  const layouts = new Layouts();
  for (let count = 1; ; count++) {
    const { revision } = layouts;
    const program = translateWith(ptx, entry, new Symbols(ptx, known, { layouts, isOld }));
    learnUses(program, ptx, layouts, revision);
    if (layouts.revision === revision || count === mostTranslations) return program;
  }
}

/** The function as a program that is run alone, or that other PTX is held against. Throws as `translatePtx` does. */
export const oldProgramOf = (ptx: PtxModule, entry: PtxFunction): Program => inferred(ptx, entry, emptyModule, true);

const sizesOf = (variables: readonly Variable[]): string => variables.map(({ widthBits }) => widthBits / 8).join(', ');

/** The same for the other PTX, with the signatures of `old` and of what that calls outside its file. */
export function newProgramOf(ptx: PtxModule, entry: PtxFunction, oldEntry: PtxFunction, old: Program): Program {
  const [was, is] = [oldEntry, entry].map(({ parameters }) => sizesOf(parameters));
  if (entry.isKernel && was !== is)
    throw new Unsupported(`its parameters had the sizes (${was}), and now have (${is})`);
  const shared = [...old.module.functions.values()].filter((fn) => fn === old.fn || !isDefined(fn));
  return inferred(ptx, entry, { ...emptyModule, functions: byName(shared) }, false);
}
