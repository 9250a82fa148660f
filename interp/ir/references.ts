import { remembering } from '../base/remembering.ts';
import type { Attribute } from './attributes.ts';
import { type Instruction, siteOf, usesOf } from './instructions.ts';
import type { Alias, GlobalVariable, IrFunction, Module } from './module.ts';
import { unescapeName } from './names.ts';
import { partsOf, type Type } from './types.ts';
import type { Value } from './values.ts';

/** Whatever has a name after `@`. */
export type Definition = IrFunction | GlobalVariable | Alias;

export function definitionOf(module: Module, name: string): Definition | undefined {
  return module.functions.get(name) ?? module.globals.get(name) ?? module.aliases.get(name);
}

export const isFunction = (definition: Definition): definition is IrFunction => 'blocks' in definition;
export const isVariable = (definition: Definition): definition is GlobalVariable => 'initializer' in definition;
export const isAlias = (definition: Definition): definition is Alias => 'target' in definition;

type Sigil = '@' | '%' | '$' | '!';

// Strings and comments are matched too, so that what is in them is passed over.
const namesInText = /(?<![-\w$.])([@%$])(?:"([^"]*)"|([-\w$.]+))|!(\d+)|"[^"]*"|;.*/g;

/** Replaces symbols, locals, types, comdats and numbered nodes in IR text; undefined leaves one as it is. */
export function replaceNames(text: string, replace: (sigil: Sigil, name: string) => string | undefined): string {
  return text.replace(namesInText, (whole, sigil?: Sigil, quoted?: string, plain?: string, node?: string) => {
    if (node !== undefined) return replace('!', whole) ?? whole;
    return (sigil && replace(sigil, plain ?? unescapeName(quoted ?? ''))) ?? whole;
  });
}

/** What one definition or text mentions itself, each in the order of first mention. */
export class References {
  /** With the type of the symbol's address, where the mention shows it. */
  readonly symbols = new Map<string, Type | undefined>();
  /** In text a type looks like a local, so this may hold names that are no types. */
  readonly types = new Set<string>();
  readonly nodes = new Set<string>();
  readonly comdats = new Set<string>();

  addText(text: string | undefined): this {
    if (!text) return this;
    replaceNames(text, (sigil, name) => {
      if (sigil === '@') this.symbols.set(name, this.symbols.get(name));
      else (sigil === '%' ? this.types : sigil === '!' ? this.nodes : this.comdats).add(name);
      return undefined;
    });
    return this;
  }

  addType(type: Type): this {
    if (!type.text.includes('%')) return this;
    if (type.kind === 'struct' && type.name !== undefined) this.types.add(type.name);
    else if (type.kind === 'other') this.addText(type.text);
    else
      for (const part of type.kind === 'pointer' && type.pointee ? [type.pointee] : partsOf(type)) this.addType(part);
    return this;
  }

  addDefinition(definition: Definition): this {
    if (isFunction(definition)) {
      this.addType(definition.resultType).addAttributes(definition.resultAttributes);
      this.addAttributes(definition.attributes);
      for (const { type, attributes } of definition.parameters) this.addType(type).addAttributes(attributes);
      for (const { instructions } of definition.blocks) for (const each of instructions) this.addInstruction(each);
      for (const { node } of definition.metadata ?? []) this.addText(node);
      return this.addText(definition.unreadBody?.text).addPlacement(definition.name, definition.placement?.after);
    }
    if (!isVariable(definition)) return this.addText(definition.text);
    if (definition.initializer) this.addValue(definition.initializer);
    return this.addType(definition.type).addPlacement(definition.name, definition.placement);
  }

  private addPlacement(owner: string, text = ''): this {
    if (/(?:^|\s)comdat(?:$|,|\s(?!\s*\())/.test(text)) this.comdats.add(owner);
    return this.addText(text);
  }

  private addAttributes(attributes: readonly Attribute[]): void {
    for (const { type } of attributes) if (type) this.addType(type);
  }

  private addValue(value: Value): void {
    this.addType(value.type);
    if (value.kind === 'global') this.symbols.set(value.name, value.type);
    else if (value.kind === 'aggregate') for (const member of value.members) this.addValue(member);
    else if (value.kind === 'expression') this.addInstruction(value.instruction);
    else if (value.kind === 'verbatim') this.addText(value.text);
  }

  private addInstruction(instruction: Instruction): void {
    this.addType(instruction.type);
    for (const value of usesOf(instruction)) this.addValue(value);
    if (instruction.metadata) for (const { node } of instruction.metadata) this.addText(node);
    if (instruction.op === 'alloca') this.addType(instruction.allocated);
    if (instruction.op === 'getelementptr') this.addType(instruction.indexed);
    if (instruction.op === 'call' && instruction.signature) this.addType(instruction.signature);
    const site = siteOf(instruction);
    if (site)
      for (const list of [site.resultAttributes, site.attributes, ...site.argumentAttributes]) this.addAttributes(list);
  }
}

export const referencesOf: (definition: Definition) => References = remembering((definition: Definition) =>
  new References().addDefinition(definition),
);
