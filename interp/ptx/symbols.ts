import { Unsupported } from '../base/errors.ts';
import { type Attribute, isConvention } from '../ir/attributes.ts';
import { plainFunction } from '../ir/builder.ts';
import { noFlags } from '../ir/flags.ts';
import { type GlobalVariable, type IrFunction, isVisible, type Module } from '../ir/module.ts';
import {
  arrayType,
  elementOf,
  i8,
  i32,
  i64,
  intType,
  isNumber,
  pointerType,
  structType,
  type Type,
  voidType,
} from '../ir/types.ts';
import { valueRules } from '../ir/value-rules.ts';
import { aggregate, constant, globalAddress, undef, type Value, zero } from '../ir/values.ts';
import { outputPrefix } from '../signature/shape.ts';
import { UnsupportedSignature } from './abi.ts';
import { inferredSignature } from './inferred-signature.ts';
import { withLaunch } from './kernels.ts';
import type { Layouts } from './layouts.ts';
import { literalOf } from './step.ts';
import type { Operand, PtxFunction, PtxModule, Variable } from './syntax.ts';
import { knownBits } from './words.ts';

/** llc replaces what PTX does not allow in the name of an internal symbol. */
const respelled = (name: string): string => (/^\d+$/.test(name) ? '' : name.replace(/[^\w$]/g, '_$$_'));

const spellings = new WeakMap<ReadonlyMap<string, unknown>, Map<string, string>>();

function namesake<T>(definitions: ReadonlyMap<string, T>, ptxName: string): T | undefined {
  if (definitions.has(ptxName)) return definitions.get(ptxName);
  const names = spellings.get(definitions) ?? new Map([...definitions.keys()].map((name) => [respelled(name), name]));
  spellings.set(definitions, names);
  return definitions.get(names.get(ptxName) ?? ptxName);
}

/** The PTX function that is the translation of the IR function of this name. */
export function counterpartIn({ functions }: PtxModule, name: string): PtxFunction | undefined {
  const found = functions.get(name) ?? functions.get(respelled(name));
  return found?.body && found;
}

const sharedAddressSpace = 3;
const bytesOf = ({ widthBits }: Variable): Type => arrayType(Math.ceil(widthBits / 8), i8);

/** All state spaces are one memory. */
const generic = (type: Type): Type => (type.kind === 'pointer' ? pointerType() : type);

/** The attributes that say how a value is passed, without those that could make it poison. */
const passing = (attributes: readonly Attribute[], hasBody: boolean): Attribute[] =>
  attributes.filter((one) =>
    hasBody ? /^(?:signext|byval)$/.test(one.name) : !valueRules([one]) && !isConvention(one),
  );

export function signatureLike(old: IrFunction, hasBody: boolean): IrFunction {
  if (old.variadic) throw new UnsupportedSignature(`the variadic function @${old.name} in PTX`);
  const parameters = old.parameters.map(({ type, attributes }, index) => ({
    name: `p${index}`,
    type: generic(type),
    attributes: passing(attributes, hasBody),
  }));
  return {
    ...plainFunction(old.name, generic(old.resultType), parameters),
    linkage: hasBody && !isVisible(old) ? ['internal'] : [],
    resultAttributes: passing(old.resultAttributes, hasBody),
    attributes: hasBody ? [] : old.attributes,
  };
}

/** For a function that only the PTX has. */
function signatureOfBits({ name, parameters, results }: PtxFunction): IrFunction {
  const typeOf = ({ widthBits }: Variable): Type =>
    widthBits > 0 && widthBits <= 64 ? intType(widthBits) : arrayType(widthBits / 8, i8);
  const typed = parameters.map((variable, index) => ({ name: `p${index}`, type: typeOf(variable) }));
  return plainFunction(name, results.length > 0 ? typeOf(results[0]) : voidType, typed);
}

/** The width of the numbers in a table. PTX spells it in bytes, which the batch engine could not index as quickly. */
function entryBits(type: Type | undefined): number {
  if (type?.kind === 'array') return entryBits(type.element);
  const element = type && elementOf(type);
  return element && isNumber(element) && [16, 32, 64].includes(element.widthBits) ? element.widthBits : 8;
}

/** For PTX that is read without the IR that it was made from. */
interface Standalone {
  readonly layouts: Layouts;
  /** Whether other PTX will be held against it. */
  readonly isOld: boolean;
}

interface Callee {
  readonly callee: PtxFunction;
  /** In the IR. */
  readonly signature: IrFunction;
  readonly hasBody: boolean;
}

/** What a compiler makes up: tables, strings and the initial values of local arrays. */
const isCompilers = (name: string): boolean => /^__|\$/.test(name);

/**
 * The host can reach any other variable by its name. One without initial values is an input. One with them keeps them,
 * since a compiler may know that it is never written.
 */
function asSeenByHost({ name, space, initializer }: Variable): Pick<GlobalVariable, 'name' | 'linkage'> {
  if (space === 'shared' || isCompilers(name) || (space === 'const' && initializer))
    return { name, linkage: ['internal'] };
  return initializer ? { name: outputPrefix + name, linkage: [] } : { name, linkage: ['externally_initialized'] };
}

/** The functions and variables that a translation has reached, under the names that they have in the IR. */
export class Symbols {
  readonly functions = new Map<string, IrFunction>();
  readonly globals = new Map<string, GlobalVariable>();
  /** The functions with a body, and their signatures. The list grows as calls are translated. */
  readonly bodies: { readonly fn: PtxFunction; readonly signature: IrFunction }[] = [];
  readonly standalone: Standalone | undefined;
  private readonly ptx: PtxModule;
  private readonly old: Module;
  private readonly variables = new Map<Variable, Value>();

  constructor(ptx: PtxModule, old: Module, standalone?: Standalone) {
    this.ptx = ptx;
    this.old = old;
    this.standalone = standalone;
  }

  get types(): Module['types'] {
    return this.old.types;
  }

  callee(ptxName: string): Callee | undefined {
    const callee = this.ptx.functions.get(ptxName);
    if (!callee) return undefined;
    const hasBody = callee.body !== undefined;
    const old = namesake(this.old.functions, ptxName);
    const known = this.functions.get(old?.name ?? ptxName);
    if (known) return { callee, signature: known, hasBody };
    if (old?.blocks.length && !hasBody) throw new Unsupported(`a call of ${ptxName}, which has no body in the PTX`);
    const signature = withLaunch(old ? signatureLike(old, hasBody) : this.ownSignature(callee), callee);
    if (hasBody) this.bodies.push({ fn: callee, signature });
    return { callee, signature: this.declared(signature), hasBody };
  }

  intrinsic(name: string, operands: readonly Value[]): IrFunction {
    const parameters = operands.map(({ type }, index) => ({ name: `p${index}`, type }));
    return this.declared(plainFunction(name, voidType, parameters));
  }

  /** The end of the thread, as a function that does not return. */
  ending(name: string): IrFunction {
    return this.declared({ ...plainFunction(name, voidType, []), attributes: [{ name: 'noreturn' }] });
  }

  /** The intrinsic that reads it, which the engines answer alike for both programs. */
  specialRegister(register: string): IrFunction {
    const name = `llvm.nvvm.read.ptx.sreg.${register.slice(1).replace('lanemask_', 'lanemask.')}`;
    const type = /64$|^%globaltimer$/.test(register) ? i64 : i32;
    const attributes = this.old.functions.get(name)?.attributes ?? [{ name: 'readnone' }];
    return this.declared({ ...plainFunction(name, type, []), attributes });
  }

  addressNamed(ptxName: string): Value | undefined {
    const found = this.callee(ptxName);
    return found && globalAddress(pointerType(), found.signature.name);
  }

  addressOf(variable: Variable): Value {
    const known = this.variables.get(variable);
    if (known) return known;
    const old = namesake(this.old.globals, variable.name);
    const { name, linkage } = this.standalone
      ? asSeenByHost(variable)
      : { name: old?.name ?? variable.name, linkage: old && isVisible(old) ? [] : ['internal'] };
    if (this.globals.has(name)) throw new Unsupported(`two PTX variables named ${name}`);
    const isShared = variable.space === 'shared';
    if (variable.external && (old ? old.initializer : !isShared && !this.standalone))
      throw new Unsupported(`the external PTX variable ${name}`);
    const addressSpace = isShared ? sharedAddressSpace : 0;
    const address = globalAddress(pointerType(addressSpace), name);
    this.variables.set(variable, address);
    const initializer = variable.external ? undefined : this.contentsOf(variable, old?.type);
    this.globals.set(name, {
      name,
      linkage: variable.external ? [] : linkage,
      addressSpace,
      constant: old?.constant ?? variable.space === 'const',
      type: initializer?.type ?? old?.type ?? bytesOf(variable),
      initializer,
      align: variable.alignBytes,
    });
    return address;
  }

  private ownSignature(fn: PtxFunction): IrFunction {
    if (!this.standalone) return signatureOfBits(fn);
    return inferredSignature(fn, this.standalone.layouts, this.functions.size === 0);
  }

  private declared(fn: IrFunction): IrFunction {
    if (!this.functions.has(fn.name)) this.functions.set(fn.name, fn);
    return fn;
  }

  private contentsOf(variable: Variable, oldType: Type | undefined): Value {
    const { name, space, initializer, element, widthBits } = variable;
    const tableBits = entryBits(oldType);
    // llc spells the initial value of a half as a double, in a variable that it declares as bits.
    const held = oldType?.kind === 'float' && oldType.widthBits === element.widthBits ? oldType : element;
    const elementBits = element.widthBits;
    if (!initializer) return (space === 'shared' ? undef : zero)(bytesOf(variable));
    const entry = (operand: Operand): Value => {
      if (operand.kind === 'number') return constant(intType(elementBits), knownBits(literalOf(operand, held)) ?? 0n);
      const named = operand.kind === 'name' && elementBits === 64;
      const base = named && (operand.variable ? this.addressOf(operand.variable) : this.addressNamed(operand.name));
      if (!base) throw new Unsupported(`the initial value of the PTX variable ${name}`);
      const operands = [base, constant(i64, operand.offset)];
      const { type } = base;
      const instruction = {
        op: 'getelementptr',
        name: undefined,
        type,
        operands,
        indexed: i8,
        flags: noFlags,
      } as const;
      return { kind: 'expression', type, instruction };
    };
    const given = initializer.map(entry);
    const partBits = elementBits === 8 && widthBits % tableBits === 0 ? tableBits : elementBits;
    const parts = partBits === elementBits ? given : regrouped(given, partBits / 8);
    const rest = new Array<Value>(widthBits / partBits - parts.length).fill(zero(intType(partBits)));
    const fields = [...parts, ...rest];
    const types = fields.map(({ type }) => type);
    return aggregate(structType(types, true), fields);
  }
}

/** Bytes as little-endian numbers of `size` bytes. The last is filled up with zeros. */
function regrouped(bytes: readonly Value[], size: number): Value[] {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) => {
    const own = bytes.slice(index * size, (index + 1) * size);
    const bits = own.reduceRight((high, byte) => (high << 8n) | (byte.kind === 'bits' ? byte.bits : 0n), 0n);
    return constant(intType(8 * size), bits);
  });
}
