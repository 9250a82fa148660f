import { remembering, rememberingLocally } from '../base/remembering.ts';
import { type Attribute, parseClassMask, parseRanges, spellAttribute } from './attributes.ts';
import { bindingOf } from './binding.ts';
import { spellConstraint } from './constrained.ts';
import { type CallSite, calleeName, type Instruction, plainCallSite, siteOf } from './instructions.ts';
import { type GlobalVariable, type IrFunction, isDefined, isVisible, type Module, type Program } from './module.ts';
import { spellFlags } from './print-value.ts';
import { localNames, printTypeDefinition } from './printer.ts';
import { spellBreakable } from './promises/breakable.ts';
import { declaresScopes } from './promises/metadata.ts';
import { type Definition, definitionOf, isFunction, isVariable, References, replaceNames } from './references.ts';
import type { Type } from './types.ts';
import type { Value } from './values.ts';
import { statedRange } from './vectors/lengths.ts';

const wordSet = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Hints, and promises that no run can break or that `spellBreakable` covers. Any other keyword counts, so an unknown one is never lost. */
const hints = wordSet(`
  alignstack alwaysinline ccc cold convergent hot immarg inlinehint minsize mustprogress nocallback nocreateundeforpoison
  noduplicate nofree noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone nosync optdebug
  optforfuzzing optnone optsize ssp sspreq sspstrong uwtable`);

/** These tell what a callee without a body may do. On a body they count only if a run may break them. */
const effects = wordSet(`
  argmemonly captures inaccessiblemem_or_argmemonly inaccessiblememonly memory nocapture nounwind readnone readonly
  speculatable willreturn writeonly`);

const meaningfulMetadata = wordSet(
  'align dereferenceable dereferenceable_or_null fpmath nofpclass nonnull noundef range',
);

const isHint = (name: string): boolean =>
  name.startsWith('"')
    ? !/fp-math|denormal|fpmad|ntid|flat-work-group-size|max-num-workgroups/.test(name)
    : hints.has(name);
const isHintForBody = (name: string): boolean => isHint(name) || effects.has(name);
const isHintForCall = (name: string): boolean => isHint(name) || name === 'nounwind';

function spellCanonically(attribute: Attribute): string {
  const { name, argument = '' } = attribute;
  if (name === 'nofpclass') return `nofpclass(${parseClassMask(argument) ?? argument})`;
  if (name === 'vscale_range') return `${name}(${statedRange({ attributes: [attribute] })})`;
  if (name !== 'range') return spellAttribute(attribute);
  const widthBits = Number(argument.match(/^\s*i(\d+)/)?.[1] ?? 0);
  const bounds = parseRanges(argument)
    ?.flat()
    .map((bound) => BigInt.asUintN(widthBits, bound));
  return `range(${widthBits > 0 && bounds ? bounds.join() : argument})`;
}

/** One definition in a canonical spelling. Symbols and nodes stand in it as places in its two lists. */
class FingerprintWriter {
  text = '';
  readonly symbols = new Map<string, number>();
  readonly nodes: string[] = [];
  readonly mentioned = new References();
  usesLayout = false;
  usesByteOrder = false;
  private readonly locals = new Map<string, number>();

  static of(definition: Definition): FingerprintWriter {
    const outline = new FingerprintWriter();
    if (isFunction(definition)) outline.text = outline.spellFunction(definition);
    else outline.text = isVariable(definition) ? outline.spellVariable(definition) : outline.spellText(definition.text);
    return outline;
  }

  /** Many passes change only a function's attributes, and leave it the same blocks. */
  private static ofBody(fn: IrFunction): FingerprintWriter {
    const byParameters = bodyOutlines(fn.blocks);
    const key = JSON.stringify(fn.parameters.map(({ name }) => name));
    const known = byParameters.get(key);
    if (known) return known;
    const outline = new FingerprintWriter();
    outline.text = outline.spellBlocks(fn);
    byParameters.set(key, outline);
    return outline;
  }

  private spellSymbol(name: string): string {
    if (!this.symbols.has(name)) this.symbols.set(name, this.symbols.size);
    return `@${this.symbols.get(name)}`;
  }

  private spellType(type: Type): string {
    this.mentioned.addType(type);
    return type.text;
  }

  private spellText(text: string): string {
    const bare = text
      .replace(/^\s*(?:#dbg_|(?:tail )?call void @llvm\.dbg\.).*\n/gm, '')
      .replace(/, !([\w.]+) !\d+/g, (whole, kind: string) => (meaningfulMetadata.has(kind) ? whole : ''));
    this.mentioned.addText(bare);
    return replaceNames(bare, (sigil, name) => {
      if (sigil === '!') return `!${this.nodes.push(name)}`;
      return sigil === '@' ? this.spellSymbol(name) : undefined;
    });
  }

  private spellAttributes(attributes: readonly Attribute[] | undefined, ignores: (name: string) => boolean): string {
    if (!attributes || attributes.length === 0) return '';
    const kept = attributes.filter(({ name }) => !ignores(name));
    for (const { type } of kept) if (type) this.mentioned.addType(type);
    return kept.map(spellCanonically).sort().join(' ');
  }

  private spellValue(value: Value): string {
    switch (value.kind) {
      case 'local':
        return `%${this.locals.get(value.name)}`;
      case 'global':
        return this.spellSymbol(value.name);
      case 'bits':
        return value.bits === 0n ? 'zero' : value.bits.toString(16);
      case 'aggregate':
      case 'string': {
        const members =
          value.kind === 'string'
            ? Array.from(value.bytes, (byte) => (byte === 0 ? 'zero' : byte.toString(16)))
            : value.members.map((member) => this.spellValue(member));
        const [first = 'zero'] = members;
        const isFiller = /^(?:zero|undef|poison)$/.test(first) && members.every((member) => member === first);
        return isFiller ? first : `[${members.join()}]`;
      }
      case 'expression':
        return `(${this.spellInstruction(value.instruction)})`;
      case 'verbatim':
        return this.spellText(value.text);
      default:
        return value.kind;
    }
  }

  private spellOperands(operands: readonly Value[]): string {
    let text = '';
    for (const each of operands) {
      text +=
        each.kind === 'local' ? ` ${this.spellValue(each)}` : ` ${this.spellType(each.type)} ${this.spellValue(each)}`;
    }
    return text;
  }

  private spellSite(site: CallSite, argumentCount: number): string {
    const ofArguments = Array.from({ length: argumentCount }, (_, index) => site.argumentAttributes[index]);
    const lists = [site.resultAttributes, site.attributes, ...ofArguments];
    const bundles = site.bundles?.map(({ tag, operands }) => tag + this.spellOperands(operands)) ?? [];
    const spelled = [...lists.map((list) => this.spellAttributes(list, isHintForCall)), ...bundles];
    return spelled.some(Boolean) ? ` {${spelled.join()}}` : '';
  }

  private spellDetail(instruction: Instruction): string {
    switch (instruction.op) {
      case 'phi':
      case 'br':
      case 'switch':
        return instruction.labels.map((label) => this.locals.get(label)).join();
      case 'extractvalue':
      case 'insertvalue':
        return instruction.indices.join();
      case 'alloca':
        return `${this.spellType(instruction.allocated)} ${instruction.align}`;
      case 'load':
      case 'store':
        return `${instruction.align}`;
      case 'getelementptr':
        return this.spellType(instruction.indexed);
      case 'call':
        return `${instruction.signature?.variadic ? instruction.signature.text : ''} ${this.spellValue(instruction.callee)}`;
      case 'ret':
      case 'unreachable':
        return '';
      default:
        return (instruction.predicate ?? '') + spellConstraint(instruction);
    }
  }

  private spellInstruction(instruction: Instruction): string {
    const { op, type, flags, operands, metadata } = instruction;
    // `spellBreakable` tells its scopes apart, whatever their numbers.
    if (declaresScopes(instruction)) return 'scope';
    this.usesLayout ||= type.kind === 'pointer' || operands.some((operand) => operand.type.kind === 'pointer');
    this.usesByteOrder ||= op === 'bitcast';
    let text = `${op}${spellFlags(flags)} ${this.spellType(type)} ${this.spellDetail(instruction)}${this.spellOperands(operands)}`;
    const site = siteOf(instruction);
    if (site && site !== plainCallSite) text += this.spellSite(site, operands.length);
    if (!metadata) return text;
    const kept = metadata.filter(({ kind }) => meaningfulMetadata.has(kind)).sort((a, b) => (a.kind < b.kind ? -1 : 1));
    return text + kept.map(({ kind, node }) => ` !${kind} !${this.nodes.push(node)}`).join('');
  }

  private spellBlocks(fn: IrFunction): string {
    for (const name of localNames(fn)) this.locals.set(name, this.locals.size);
    const lines: string[] = [];
    for (const { instructions } of fn.blocks) {
      for (const each of instructions) {
        if (each.op !== 'call' || !calleeName(each)?.startsWith('llvm.dbg.')) lines.push(this.spellInstruction(each));
      }
    }
    return lines.join('\n');
  }

  /** A header mentions no symbols or nodes, so those of the body keep their places. */
  private adopt(body: FingerprintWriter): string {
    for (const [name, place] of body.symbols) this.symbols.set(name, place);
    for (const node of body.nodes) this.nodes.push(node);
    for (const name of body.mentioned.types) this.mentioned.types.add(name);
    this.usesLayout = body.usesLayout;
    this.usesByteOrder = body.usesByteOrder;
    return body.text;
  }

  private spellFunction(fn: IrFunction): string {
    const ignores = isDefined(fn) ? isHintForBody : isHint;
    const typed = (type: Type, attributes: readonly Attribute[]): string =>
      `${this.spellType(type)} ${this.spellAttributes(attributes, ignores)}`;
    const parameters = fn.parameters.map(({ type, attributes }) => typed(type, attributes));
    const lines = [
      `${typed(fn.resultType, fn.resultAttributes)}(${parameters.join()}${fn.variadic ? '...' : ''})`,
      this.spellAttributes(fn.attributes, ignores),
    ];
    if (fn.blocks.length > 0) lines.push(this.adopt(FingerprintWriter.ofBody(fn)));
    if (fn.unreadBody) lines.push(this.spellText(fn.unreadBody.text));
    return lines.join('\n');
  }

  private spellVariable({ constant, addressSpace, type, align, initializer, linkage }: GlobalVariable): string {
    const kind = `${constant ? 'constant' : 'global'} ${linkage.includes('externally_initialized')}`;
    return `${kind} ${addressSpace} ${this.spellType(type)} ${align} ${initializer && this.spellValue(initializer)}`;
  }
}

const bodyOutlines = remembering((_: IrFunction['blocks']) => new Map<string, FingerprintWriter>());
const outlineOf = remembering(FingerprintWriter.of);

function typeDefinitions(module: Module, outlines: readonly FingerprintWriter[]): string[] {
  const all = new References();
  for (const { mentioned } of outlines) for (const name of mentioned.types) all.types.add(name);
  const lines: string[] = [];
  for (const name of all.types) {
    const type = module.types.get(name);
    if (!type) continue;
    lines.push(printTypeDefinition(type));
    for (const field of type.fields) all.addType(field);
  }
  return lines;
}

function spellProgram({ module, fn }: Program): string {
  const places = new Map([[fn.name, 0]]);
  const outlines: FingerprintWriter[] = [];
  const lines: string[] = [];
  const nodePlaces = new Map<string, number>();
  for (const name of places.keys()) {
    const definition = name === fn.name ? fn : definitionOf(module, name);
    const isNameless = definition && (isFunction(definition) || isVariable(definition)) && !isVisible(definition);
    lines.push(definition === fn || isNameless ? '@' : `@${JSON.stringify(name)}`);
    if (!definition) continue;
    const isLinkedTo = definition === fn || (isVariable(definition) && !isNameless);
    if (isLinkedTo && bindingOf(definition)) lines.push(bindingOf(definition));
    const outline = outlineOf(definition);
    outlines.push(outline);
    lines.push(outline.text);
    const promised =
      isFunction(definition) && definition.blocks.length > 0 && spellBreakable(module, definition, nodePlaces);
    if (promised) lines.push(promised);
    for (const symbol of outline.symbols.keys()) {
      if (!places.has(symbol)) places.set(symbol, places.size);
      lines.push(`${places.get(symbol)}`);
    }
    for (const node of outline.nodes) lines.push(module.metadata.get(node) ?? node);
  }
  const layout = module.dataLayout ?? '';
  if (outlines.some((outline) => outline.usesLayout)) lines.push(layout);
  else if (outlines.some((outline) => outline.usesByteOrder) && layout.split('-').includes('E')) lines.push('E');
  return lines.concat(typeDefinitions(module, outlines)).join('\n');
}

const fingerprintsIn = remembering((module: Module) =>
  rememberingLocally((fn: IrFunction) => spellProgram({ module, fn })),
);

/**
 * Equal for two programs if nothing that they reach differs in a way that can affect their meaning.
 * It is a canonical text and no hash, so different programs never share one.
 */
export function fingerprint({ module, fn }: Program): string {
  return fingerprintsIn(module)(fn);
}
