import { type Attachment, type Instruction, mapUses } from './instructions.ts';
import { byName, type GlobalVariable, type IrFunction, type Module } from './module.ts';
import { spellName } from './names.ts';
import { replaceNames } from './references.ts';
import type { Value } from './values.ts';

/** The module with symbols (without `@`) and metadata nodes (with `!`) renamed wherever they occur. */
export function rename(
  module: Module,
  symbols: ReadonlyMap<string, string>,
  nodes: ReadonlyMap<string, string> = new Map(),
): Module {
  if (symbols.size === 0 && nodes.size === 0) return module;
  const symbol = (name: string): string => symbols.get(name) ?? name;
  const text = (old: string): string =>
    replaceNames(old, (sigil, name) => {
      if (sigil === '@') return `@${spellName(symbol(name))}`;
      return sigil === '!' ? nodes.get(name) : undefined;
    });
  // A bare `comdat` means the one named after its owner.
  const placement = (owner: string, old: string): string =>
    symbols.has(owner) ? text(old).replace(/\bcomdat(?=$|[, ])/, () => `comdat($${spellName(owner)})`) : text(old);
  const attachments = (old: readonly Attachment[] | undefined): Attachment[] | undefined =>
    old?.map(({ kind, node }) => ({ kind, node: text(node) }));
  const instruction = (old: Instruction): Instruction => ({
    ...mapUses(old, value),
    metadata: attachments(old.metadata),
  });

  function value(old: Value): Value {
    if (old.kind === 'global') return { ...old, name: symbol(old.name) };
    if (old.kind === 'aggregate') return { ...old, members: old.members.map(value) };
    if (old.kind === 'expression') return { ...old, instruction: instruction(old.instruction) };
    return old.kind === 'verbatim' ? { ...old, text: text(old.text) } : old;
  }

  const fn = (old: IrFunction): IrFunction => ({
    ...old,
    name: symbol(old.name),
    blocks: old.blocks.map(({ label, instructions }) => ({ label, instructions: instructions.map(instruction) })),
    unreadBody: old.unreadBody && { ...old.unreadBody, text: text(old.unreadBody.text) },
    placement: old.placement && { ...old.placement, after: placement(old.name, old.placement.after) },
    metadata: attachments(old.metadata),
  });
  const variable = (old: GlobalVariable): GlobalVariable => ({
    ...old,
    name: symbol(old.name),
    initializer: old.initializer && value(old.initializer),
    placement: old.placement && placement(old.name, old.placement),
  });
  return {
    ...module,
    source: undefined,
    functions: byName([...module.functions.values()].map(fn)),
    globals: byName([...module.globals.values()].map(variable)),
    aliases: byName(
      [...module.aliases.values()].map((old) => ({
        name: symbol(old.name),
        text: text(old.text),
        target: old.target && symbol(old.target),
      })),
    ),
    metadata: new Map([...module.metadata].map(([name, old]) => [nodes.get(name) ?? name, text(old)])),
  };
}

/** The wanted name, with a number after it if it is taken. */
export function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let number = 1; isTaken(name); number++) name = `${wanted}.${number}`;
  return name;
}
