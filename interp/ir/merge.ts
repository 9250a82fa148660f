import { InputError } from '../base/errors.ts';
import { byName, isDefined, isVisible, type Module } from './module.ts';
import { spellName } from './names.ts';
import { printFunction, printGlobal, printTypeDefinition } from './printer.ts';
import { type Definition, isAlias, isFunction, isVariable, References } from './references.ts';
import { freeName, rename } from './rename.ts';
import { arrayType, type StructType } from './types.ts';
import { aggregate, membersOf } from './values.ts';

const definitionsOf = ({ globals, aliases, functions }: Module): Definition[] => [
  ...globals.values(),
  ...aliases.values(),
  ...functions.values(),
];

const isInternal = (each: Definition): boolean =>
  (isFunction(each) || isVariable(each)) && !isVisible(each) && !each.linkage.includes('available_externally');

function textOf(each: Definition): string {
  return isFunction(each) ? printFunction(each) : isVariable(each) ? printGlobal(each) : each.text;
}

/** Of two namesakes the linker takes the stronger. */
function strengthOf(each: Definition): number {
  if (!isFunction(each) && !isVariable(each)) return 2;
  if (isFunction(each) ? !isDefined(each) : !each.initializer) return 0;
  return each.linkage.some((word) => /^(?:weak|linkonce|common|available_externally)/.test(word)) ? 1 : 2;
}

function link(old: Definition, added: Definition): Definition {
  if (isVariable(old) && isVariable(added) && old.linkage.includes('appending')) {
    const members = [old, added].flatMap(({ initializer }) => (initializer && membersOf(initializer)) ?? []);
    const type = members.length > 0 ? arrayType(members.length, members[0].type) : old.type;
    return { ...old, type, initializer: aggregate(type, members) };
  }
  if (strengthOf(old) === 2 && strengthOf(added) === 2 && textOf(old) !== textOf(added)) {
    throw new InputError(`@${spellName(old.name)} has two different definitions`);
  }
  return strengthOf(added) > strengthOf(old) ? added : old;
}

function mergeTypes(modules: readonly Module[]): Map<string, StructType> {
  const types = new Map<string, StructType>();
  for (const [name, type] of modules.flatMap((module) => [...module.types])) {
    const old = types.get(name);
    if (!old || old.opaque) types.set(name, type);
    else if (!type.opaque && printTypeDefinition(old) !== printTypeDefinition(type)) {
      throw new InputError(`${type.text} has two different definitions`);
    }
  }
  return types;
}

function addMetadata(merged: Map<string, string>, added: Module['metadata']): void {
  for (const [name, text] of added) {
    const old = merged.get(name);
    if (old === undefined) merged.set(name, text);
    // A flag may be set only once, so the first module's flags stand.
    else if (name !== '!llvm.module.flags') {
      merged.set(name, `!{${[...new References().addText(old).addText(text).nodes].join(', ')}}`);
    }
  }
}

/** Links the modules. Internal symbols and metadata nodes are renamed where they clash; the first target stands. */
export function mergeModules(modules: readonly Module[]): Module {
  const everything = modules.flatMap(definitionsOf);
  const namesInUse = new Set(everything.map(({ name }) => name));
  const sharedNames = new Set(everything.flatMap((each) => (isInternal(each) ? [] : [each.name])));
  const definitions = new Map<string, Definition>();
  const metadata = new Map<string, string>();
  let nextNode = 0;
  for (const module of modules) {
    const symbols = new Map<string, string>();
    for (const { name } of definitionsOf(module).filter(isInternal)) {
      if (!definitions.has(name) && !sharedNames.has(name)) continue;
      const free = freeName(name, (wanted) => namesInUse.has(wanted));
      namesInUse.add(free);
      symbols.set(name, free);
    }
    const numbered = [...module.metadata.keys()].filter((name) => /^!\d+$/.test(name));
    const renamed = rename(module, symbols, new Map(numbered.map((name) => [name, `!${nextNode++}`])));
    for (const added of definitionsOf(renamed)) {
      const old = definitions.get(added.name);
      definitions.set(added.name, old ? link(old, added) : added);
    }
    addMetadata(metadata, renamed.metadata);
  }
  const linked = [...definitions.values()];
  return {
    triple: modules.find((module) => module.triple !== undefined)?.triple,
    dataLayout: modules.find((module) => module.dataLayout !== undefined)?.dataLayout,
    types: mergeTypes(modules),
    globals: byName(linked.filter(isVariable)),
    aliases: byName(linked.filter(isAlias)),
    functions: byName(linked.filter(isFunction)),
    metadata,
    directives: [...new Set(modules.flatMap((module) => module.directives))],
  };
}
