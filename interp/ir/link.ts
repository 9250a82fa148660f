import { InputError } from '../base/errors.ts';
import { isConvention } from './attributes.ts';
import { Builder, nameSupply, plainFunction } from './builder.ts';
import { specialiseBuiltins } from './builtin-calls.ts';
import { extract } from './extract.ts';
import { type Binding, inlineOperations } from './inline-operations.ts';
import { calleeName, plainCallSite } from './instructions.ts';
import { mergeModules } from './merge.ts';
import {
  byName,
  type GlobalVariable,
  type IrFunction,
  instructionsOf,
  isDefined,
  type Module,
  type Program,
  withFunctions,
} from './module.ts';
import { spellName } from './names.ts';
import type { OperationName } from './operations.ts';
import { reachedBy } from './reach.ts';
import { definitionOf, referencesOf } from './references.ts';
import { freeName, rename } from './rename.ts';
import { elementOf, functionType, halfType, i16, pointerType, sameType, type Type, withElement } from './types.ts';
import { globalAddress, local, type Value } from './values.ts';

/** A library function. A builtin one is a formula that stands for a compiler's knowledge, and uses no other symbol. */
export type Implementation = Program & { readonly isBuiltin?: boolean };

/** The library function, if any, that gives this declaration its meaning. */
type Resolver = (declaration: IrFunction) => Implementation | undefined;

function typeOf({ resultType, parameters, variadic }: IrFunction): Type {
  const types = parameters.map(({ type }) => type);
  return functionType(resultType, types, variadic);
}

const storedType = (type: Type): Type => (sameType(elementOf(type), halfType) ? withElement(type, i16) : type);

/** Pointers fit in any address space, and a pass may have turned `half` into `i16`. */
const typeFits = (declared: Type, defined: Type): boolean =>
  sameType(declared, defined) ||
  sameType(declared, storedType(defined)) ||
  (declared.kind === 'pointer' && defined.kind === 'pointer');

export function signatureFits(declaration: IrFunction, body: IrFunction): boolean {
  return (
    !declaration.variadic &&
    !body.variadic &&
    declaration.parameters.length === body.parameters.length &&
    typeFits(declaration.resultType, body.resultType) &&
    declaration.parameters.every(({ type }, index) => typeFits(type, body.parameters[index].type))
  );
}

/** The declaration, with all its attributes, and a body that calls the library's function under the name `callee`. */
function forwarder({ declaration, body }: Binding, callee: string): IrFunction {
  const builder = new Builder(nameSupply('v'));
  const adapt = (value: Value, type: Type): Value => {
    const op: OperationName = type.kind === 'pointer' ? 'addrspacecast' : 'bitcast';
    return sameType(value.type, type) ? value : builder.operation(op, [value], { type });
  };
  const parameters = declaration.parameters.map((parameter, index) => ({ ...parameter, name: `p${index}` }));
  const result = builder.emit({
    op: 'call',
    type: body.resultType,
    operands: parameters.map(({ type, name }, index) => adapt(local(type, name), body.parameters[index].type)),
    callee: globalAddress(pointerType(), callee),
    site: { ...plainCallSite, resultAttributes: body.resultAttributes },
  });
  builder.ret(body.resultType.kind === 'void' ? undefined : adapt(result, declaration.resultType));
  return { ...declaration, linkage: [], metadata: undefined, parameters, blocks: [builder.finishBlock('entry')] };
}

/** What the program declares, or calls without a declaration, as a function printed without its module may. */
function declarationsOf(program: Program): IrFunction[] {
  const { module } = program;
  return reachedBy(program).functions.flatMap((fn) => {
    if (!isDefined(fn)) return [fn];
    if ([...referencesOf(fn).symbols.keys()].every((name) => definitionOf(module, name))) return [];
    return instructionsOf(fn).flatMap((call) => {
      if (call.op !== 'call') return [];
      const name = calleeName(call);
      if (name === undefined || definitionOf(module, name)) return [];
      const parameters = call.operands.map(({ type }) => ({ name: '', type }));
      const convention = call.site.resultAttributes.filter(isConvention);
      return [{ ...plainFunction(name, call.type, parameters), resultAttributes: convention }];
    });
  });
}

/** Resolves the program's declarations, and in turn those of the library functions that they lead to. */
function bind(program: Program, resolve: Resolver): Map<Module, Binding[]> {
  const bindings = new Map<Module, Binding[]>();
  const wanted = byName(declarationsOf(program));
  for (const declaration of wanted.values()) {
    const found = resolve(declaration);
    if (!found) continue;
    const { module, fn: body } = found;
    if (!signatureFits(declaration, body)) {
      throw new InputError(
        `@${spellName(declaration.name)} is declared as ${typeOf(declaration).text}, but ${module.source?.file ?? 'the library'} defines it as ${typeOf(body).text}`,
      );
    }
    const bound = bindings.get(module) ?? [];
    bound.push({ declaration, body, isBuiltin: found.isBuiltin });
    bindings.set(module, bound);
    for (const next of found.isBuiltin ? [] : declarationsOf(found)) {
      const own = program.module.functions.get(next.name);
      if (!wanted.has(next.name) && !(own && isDefined(own))) wanted.set(next.name, next);
    }
  }
  return bindings;
}

const hidden = <T extends IrFunction | GlobalVariable>(definition: T): T => ({ ...definition, linkage: ['internal'] });

/** What the bindings need of a library. Only the forwarders are visible, so nothing else can clash. */
function partOf(library: Module, bindings: readonly Binding[], host: Module): Module {
  const needed = extract(
    library,
    bindings.map(({ body }) => body.name),
  );
  const isTaken = (name: string): boolean => [library, host].some((module) => definitionOf(module, name));
  const moved = [...bindings.map(({ declaration }) => declaration.name), ...needed.aliases.keys()];
  const names = new Map(moved.map((name) => [name, freeName(`${name}.library`, isTaken)]));
  const { functions, globals, ...rest } = rename(needed, names);
  const variables = [...globals.values()].filter(({ linkage }) => !linkage.includes('appending'));
  return {
    ...rest,
    triple: undefined,
    dataLayout: undefined,
    globals: byName(variables.map((variable) => (variable.initializer ? hidden(variable) : variable))),
    functions: byName([
      ...[...functions.values()].map((fn) => (isDefined(fn) ? hidden(fn) : fn)),
      ...bindings.map((binding) => forwarder(binding, names.get(binding.body.name) ?? binding.body.name)),
    ]),
  };
}

/** The program with bodies for the functions that it only declares. If none is found, the same object. */
export function link(program: Program, resolve: Resolver): Program {
  const bindings = bind(program, resolve);
  if (bindings.size === 0) return program;
  const { name, linkage } = program.fn;
  const all = [...bindings.values()].flat();
  // Merging may rename what is internal, and the function must keep its name.
  const own = withFunctions(extract(program.module, [name]), [{ ...program.fn, linkage: [] }]);
  const bound = new Map(all.map((binding) => [binding.declaration.name, binding]));
  const host = specialiseBuiltins(inlineOperations(own, bound), bound, forwarder);
  const parts = [host, ...[...bindings].map(([library, bound]) => partOf(library, bound, host))];
  // Each value holds its own type, so two structs of one name matter only in print; the program's stands.
  const types = new Map([...parts, host].flatMap((part) => [...part.types]));
  const merged = { ...mergeModules(parts.map((part) => ({ ...part, types: new Map() }))), types };
  const named = (wanted: string): IrFunction => merged.functions.get(wanted) as IrFunction;
  const fn = { ...named(name), linkage };
  return { fn, module: withFunctions(merged, [fn, ...all.map(({ declaration }) => hidden(named(declaration.name)))]) };
}
