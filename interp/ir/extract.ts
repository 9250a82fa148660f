import { remembering } from '../base/remembering.ts';
import { noFlags } from './flags.ts';
import { byName, type GlobalVariable, isVisible, type Module } from './module.ts';
import { isNumbered } from './names.ts';
import {
  type Definition,
  definitionOf,
  isAlias,
  isFunction,
  isVariable,
  References,
  referencesOf,
} from './references.ts';
import { arrayType, i8, pointerType, type StructType, type Type } from './types.ts';
import { aggregate, globalAddress, type Value } from './values.ts';

const usedList = 'llvm.compiler.used';
/** These fields of a compile unit list things of the whole file, and may be left out. */
const unitWideFields = /, (?:enums|retainedTypes|globals|imports|macros): !\d+/g;

// Indexes are built once for a module, so that each extraction costs only what it reaches.

const namedMetadata = remembering((metadata: Module['metadata']) =>
  [...metadata]
    .filter(([name]) => !/^!\d+$/.test(name))
    .map(([name, text]) => ({ name, entries: [...new References().addText(text).nodes] })),
);

const directiveIndex = remembering((directives: Module['directives']) => {
  const comdats = new Map<string, string>();
  for (const line of directives) for (const name of new References().addText(line).comdats) comdats.set(name, line);
  return { comdats, others: directives.filter((line) => !line.startsWith('$')) };
});

const usersIndex = remembering((module: Module) => {
  const users = new Map<string, Definition[]>([...module.globals.keys()].map((name) => [name, []]));
  for (const user of [...module.functions.values(), ...module.globals.values(), ...module.aliases.values()]) {
    for (const name of referencesOf(user).symbols.keys()) users.get(name)?.push(user);
  }
  return users;
});

/** The parts of a module that some definitions need. */
class Closure {
  readonly definitions = new Map<string, Definition>();
  readonly types = new Map<string, StructType>();
  readonly metadata = new Map<string, string>();
  readonly comdats = new Set<string>();
  private readonly module: Module;

  constructor(module: Module) {
    this.module = module;
  }

  add(first: References): void {
    const pending = [first];
    for (const { symbols, types, nodes, comdats } of pending) {
      for (const name of comdats) this.comdats.add(name);
      for (const name of symbols.keys()) {
        const definition = this.definitions.has(name) ? undefined : definitionOf(this.module, name);
        if (!definition) continue;
        this.definitions.set(name, definition);
        pending.push(referencesOf(definition));
      }
      for (const name of types) {
        const type = this.types.has(name) ? undefined : this.module.types.get(name);
        if (!type) continue;
        this.types.set(name, type);
        const parts = type.fields.reduce((all, field) => all.addType(field), new References());
        // Up to LLVM 17, numbered types must count up from 0 without a gap.
        if (isNumbered(name)) parts.types.add(String(Number(name) - 1));
        pending.push(parts);
      }
      for (const name of nodes) {
        const whole = this.metadata.has(name) ? undefined : this.module.metadata.get(name);
        if (whole === undefined) continue;
        const text = /^(?:distinct )?!DICompileUnit\(/.test(whole) ? whole.replace(unitWideFields, '') : whole;
        this.metadata.set(name, text);
        pending.push(new References().addText(text));
      }
    }
  }

  /** Keeps the module's flags, the compile units in use, and annotations of what is here. */
  addNamedMetadata(): void {
    for (const { name, entries } of namedMetadata(this.module.metadata)) {
      const kept = entries.filter((entry) => {
        if (name === '!llvm.dbg.cu') return this.metadata.has(entry);
        const text = this.module.metadata.get(entry) ?? '';
        if (name === '!llvm.module.flags') return !text.includes('!"CG Profile"');
        const subjects = [...new References().addText(text).symbols.keys()];
        return subjects.length > 0 && subjects.every((subject) => this.definitions.has(subject));
      });
      if (kept.length === 0) continue;
      this.metadata.set(name, `!{${kept.join(', ')}}`);
      this.add(new References().addText(kept.join()));
    }
  }
}

function asBytePointer({ name, addressSpace }: GlobalVariable, type: Type, bytePointer: Type): Value {
  const address = globalAddress(type, name);
  if (type.text === bytePointer.text) return address;
  const op = addressSpace === 0 ? 'bitcast' : 'addrspacecast';
  const instruction = { op, name: undefined, type: bytePointer, operands: [address], flags: noFlags } as const;
  return { kind: 'expression', type: bytePointer, instruction };
}

/**
 * An optimiser that saw only some users of an internal variable would fold its loads or drop its stores.
 * Listing it as used stops that, and leaves it internal.
 */
function listOfSharedVariables(module: Module, kept: ReadonlyMap<string, Definition>): GlobalVariable[] {
  const usersOf = ({ name }: GlobalVariable): Definition[] => usersIndex(module).get(name) ?? [];
  const shared = [...kept.values()]
    .filter(isVariable)
    .filter((variable) => !variable.constant && !isVisible(variable))
    .filter((variable) => usersOf(variable).some((user) => !kept.has(user.name)));
  if (shared.length === 0) return [];
  const typedPointers = usersOf(shared[0]).some((user) => {
    const address = referencesOf(user).symbols.get(shared[0].name);
    return address ? address.text.endsWith('*') : isFunction(user) && user.unreadBody?.text.includes('* @');
  });
  const pointerTo = (type: Type, space: number): Type => pointerType(space, typedPointers ? type : undefined);
  const bytePointer = pointerTo(i8, 0);
  const members = shared.map((each) => asBytePointer(each, pointerTo(each.type, each.addressSpace), bytePointer));
  const type = arrayType(members.length, bytePointer);
  const storage = { linkage: ['appending'], addressSpace: 0, align: undefined, placement: ', section "llvm.metadata"' };
  return [{ name: usedList, constant: false, type, initializer: aggregate(type, members), ...storage }];
}

/** A module of only these functions and what they need. */
export function extract(module: Module, functionNames: readonly string[]): Module {
  const roots = new References();
  for (const name of functionNames) roots.symbols.set(name, undefined);
  const closure = new Closure(module);
  closure.add(roots);
  closure.addNamedMetadata();
  const definitions = [...closure.definitions.values()];
  const inFileOrder = (a: { offset?: number }, b: { offset?: number }): number => (a.offset ?? 0) - (b.offset ?? 0);
  const numberOf = (name: string): number => (isNumbered(name) ? Number(name) : -1);
  const { comdats, others } = directiveIndex(module.directives);
  return {
    triple: module.triple,
    dataLayout: module.dataLayout,
    types: new Map([...closure.types].sort(([a], [b]) => numberOf(a) - numberOf(b))),
    globals: byName([
      ...definitions.filter(isVariable).sort(inFileOrder),
      ...listOfSharedVariables(module, closure.definitions),
    ]),
    aliases: byName(definitions.filter(isAlias)),
    functions: byName(definitions.filter(isFunction).sort(inFileOrder)),
    metadata: closure.metadata,
    directives: [...others, ...[...closure.comdats].flatMap((name) => comdats.get(name) ?? [])],
  };
}
