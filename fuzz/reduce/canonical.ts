import { type Instruction, mapUses } from '../../interp/ir/instructions.ts';
import {
  type IrFunction,
  instructionsOf,
  mapBodies,
  type Program,
  programOf,
  withFunctions,
} from '../../interp/ir/module.ts';
import { isNumbered } from '../../interp/ir/names.ts';
import { localNames } from '../../interp/ir/printer.ts';
import { extract, reachedBy } from '../../interp/ir/reach.ts';
import { freeName, rename } from '../../interp/ir/rename.ts';

const letters = 'abcdefghijklmnopqrstu';

export function withLocalsRenamed(fn: IrFunction, names: ReadonlyMap<string, string>): IrFunction {
  const named = (name: string): string => names.get(name) ?? name;
  const renamed = (old: Instruction): Instruction => {
    const instruction = {
      ...mapUses(old, (value) => (value.kind === 'local' ? { ...value, name: named(value.name) } : value)),
      name: old.name && named(old.name),
    };
    return 'labels' in instruction ? { ...instruction, labels: instruction.labels.map(named) } : instruction;
  };
  return {
    ...fn,
    parameters: fn.parameters.map((parameter) => ({ ...parameter, name: named(parameter.name) })),
    blocks: fn.blocks.map(({ label, instructions }) => ({
      label: named(label),
      instructions: instructions.map(renamed),
    })),
  };
}

export function withCanonicalLocals(fn: IrFunction): IrFunction {
  const results = instructionsOf(fn).flatMap(({ name }) => name ?? []);
  const names = new Map([
    ...fn.parameters.map(({ name }, index) => [name, letters[index] ?? `a${index}`] as const),
    ...fn.blocks.map(({ label }, index) => [label, index === 0 ? 'entry' : `bb${index}`] as const),
    ...results.map((name, index) => [name, `v${index + 1}`] as const),
  ]);
  return withLocalsRenamed(fn, names);
}

/** Passes keep a name where they would change a number. Undefined if the function has no numbered result. */
export function withoutNumbers({ module, fn }: Program): Program | undefined {
  if (!instructionsOf(fn).some(({ name }) => name !== undefined && isNumbered(name))) return undefined;
  const taken = new Set(localNames(fn));
  const names = [...taken]
    .filter(isNumbered)
    .map((name) => [name, freeName(`n${name}`, (one) => taken.has(one))] as const);
  const named = withLocalsRenamed(fn, new Map(names));
  return { module: withFunctions(module, [named]), fn: named };
}

/** The program with its function, and all else that it defines, named by `nameOf`. */
export function withSymbols(
  program: Program,
  nameOf: (kind: 'function' | 'global', index: number, old: string) => string,
): Program {
  const { module } = program;
  const { functions, globals } = reachedBy(program);
  const wanted = [
    ...functions.filter((fn) => fn.blocks.length > 0).map(({ name }, index) => [name, nameOf('function', index, name)]),
    ...globals.filter((global) => global.initializer).map(({ name }, index) => [name, nameOf('global', index, name)]),
  ];
  const given = new Set(wanted.map(([name]) => name));
  const isKept = (name: string): boolean =>
    !given.has(name) && (module.functions.has(name) || module.globals.has(name));
  const symbols = new Map(wanted.map(([name, want]) => [name, isKept(want) ? freeName(want, isKept) : want]));
  return programOf(rename(module, symbols), symbols.get(program.fn.name) ?? '') as Program;
}

/** Names that depend only on the program's structure: `@f(%a, %b)`, `%v1`, `%bb1`. The module's flags go too. */
export function canonical(program: Program): Program {
  const { module, fn } = withSymbols(program, (kind, index) =>
    kind === 'global' ? `g${index + 1}` : index === 0 ? 'f' : `f${index}`,
  );
  const metadata = new Map([...module.metadata].filter(([name]) => name !== '!llvm.module.flags'));
  return programOf(
    extract(mapBodies({ ...module, metadata, source: undefined }, withCanonicalLocals), [fn.name]),
    fn.name,
  ) as Program;
}
