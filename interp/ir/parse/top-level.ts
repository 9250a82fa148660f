import { constrainedOperation } from '../constrained.ts';
import { type Alias, type GlobalVariable, type IrFunction, isDefined, type Module } from '../module.ts';
import { spellName } from '../names.ts';
import { intrinsicOperation } from '../signatures.ts';
import { readAttributes } from './attributes.ts';
import { skipUseListOrder } from './body.ts';
import { isDebugIntrinsic } from './calls.ts';
import { readFunction } from './functions.ts';
import { readGlobal } from './globals.ts';
import { readMetadata, skipBracketed, textSince } from './raw-text.ts';
import type { IrReader } from './reader.ts';
import { readType } from './types.ts';

/** Collects the entities of a file into a module. */
class ModuleReader {
  private readonly reader: IrReader;
  private triple: string | undefined;
  private readonly globals = new Map<string, GlobalVariable>();
  private readonly aliases = new Map<string, Alias>();
  private readonly functions = new Map<string, IrFunction>();
  private readonly metadata = new Map<string, string>();
  private readonly directives: string[] = [];

  constructor(reader: IrReader) {
    this.reader = reader;
  }

  read(): Module {
    const { reader, globals, aliases, functions, metadata, directives } = this;
    while (!reader.is('end')) this.readEntity();
    reader.types.finish();
    reader.groups.resolve((count) => reader.expand(count));
    for (const complete of reader.deferred) complete();
    // The printer declares operations under their proper names, with which a wrongly mangled one could clash.
    for (const [name, fn] of functions) {
      const replaced = (intrinsicOperation(name) ?? constrainedOperation(name)) !== undefined || isDebugIntrinsic(name);
      if (replaced && !isDefined(fn) && !reader.usedGlobals.has(name)) functions.delete(name);
    }
    const { dataLayout, source } = reader;
    return {
      triple: this.triple,
      dataLayout,
      types: reader.types.structs,
      globals,
      aliases,
      functions,
      metadata,
      directives,
      source,
    };
  }

  private readEntity(): void {
    const { reader } = this;
    const { start } = reader;
    if (reader.at('define') || reader.at('declare')) this.add(this.functions, readFunction(reader), start);
    else if (reader.is('metadata')) this.readMetadataDefinition();
    else if (reader.is('global')) {
      const global = readGlobal(reader);
      if ('text' in global) this.add(this.aliases, global, start);
      else this.add(this.globals, global, start);
    } else if (reader.is('local')) this.readTypeDefinition();
    else if (reader.is('comdat')) this.readComdat();
    else if (reader.accept('attributes')) this.readAttributeGroup();
    else if (reader.accept('target')) this.readTarget();
    else if (reader.accept('source_filename')) this.readAssignedString();
    else if (reader.accept('module')) {
      reader.expect('asm');
      this.directives.push(`module asm "${reader.take('string', 'a string')}"`);
    } else if (reader.accept('uselistorder') || reader.accept('uselistorder_bb')) skipUseListOrder(reader);
    else if (reader.accept('^')) this.skipSummaryEntry();
    else reader.expected("a top-level entity such as 'define'");
  }

  private add<T extends { readonly name: string }>(table: Map<string, T>, entity: T, start: number): void {
    const { name } = entity;
    if (this.functions.has(name) || this.globals.has(name) || this.aliases.has(name)) {
      this.reader.fail(`@${spellName(name)} is defined twice`, start);
    }
    table.set(name, entity);
  }

  private readAssignedString(): string {
    this.reader.expect('=');
    return this.reader.take('string', 'a string');
  }

  private readTarget(): void {
    const { reader } = this;
    if (reader.accept('triple')) this.triple = this.readAssignedString();
    else if (reader.accept('datalayout')) reader.dataLayout = this.readAssignedString();
    else reader.expected("'triple' or 'datalayout'");
  }

  private readTypeDefinition(): void {
    const { reader } = this;
    const { start } = reader;
    const name = reader.take('local', 'the name of a type');
    reader.expect('=');
    reader.expect('type');
    reader.deepest = 0;
    const body = reader.accept('opaque') ? undefined : readType(reader);
    reader.types.define(name, body, reader.deepest, start);
    // Text that is kept unread may still use the alias.
    const aliased = reader.types.aliases.get(name);
    if (aliased) this.directives.push(`%${spellName(name)} = type ${aliased.type.text}`);
  }

  private readComdat(): void {
    const { reader } = this;
    const { start } = reader;
    reader.next();
    reader.expect('=');
    reader.expect('comdat');
    reader.take('word', 'a selection kind');
    this.directives.push(textSince(reader, start));
  }

  private readAttributeGroup(): void {
    const { reader } = this;
    const group = reader.take('group', 'an attribute group');
    reader.expect('=');
    reader.expect('{');
    reader.groups.define(
      group,
      readAttributes(reader, () => false),
    );
    reader.expect('}');
  }

  private readMetadataDefinition(): void {
    const { reader } = this;
    const { start } = reader;
    const name = reader.take('metadata', 'metadata');
    reader.expect('=');
    const node = readMetadata(reader);
    const earlier = this.metadata.get(name);
    if (earlier !== undefined && /^!\d/.test(name)) reader.fail(`${name} is defined twice`, start);
    // A second definition of named metadata adds to the first.
    if (earlier === undefined || earlier === '!{}') this.metadata.set(name, node);
    else if (node !== '!{}') {
      reader.expand(earlier.length);
      this.metadata.set(name, `${earlier.slice(0, -1)}, ${node.slice(2)}`);
    }
  }

  /** `^0 = module: (...)`, from a ThinLTO summary. */
  private skipSummaryEntry(): void {
    const { reader } = this;
    reader.takeCount('the number of a summary entry');
    reader.expect('=');
    reader.take('label', 'the kind of a summary entry');
    if (reader.is('number')) reader.next();
    else skipBracketed(reader, '(');
  }
}

export const readEntities = (reader: IrReader): Module => new ModuleReader(reader).read();
