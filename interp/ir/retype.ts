import { convert, convertLosslessly } from '../float/arithmetic.ts';
import { isNan } from '../float/format.ts';
import type { Attribute } from './attributes.ts';
import { fastMathFlags } from './flags.ts';
import { type CallSite, type Instruction, mapUses, siteOf } from './instructions.ts';
import type { GlobalVariable, IrFunction } from './module.ts';
import {
  arrayType,
  elementBits,
  type FunctionType,
  findType,
  functionType,
  pointerType,
  type StructType,
  structType,
  type Type,
  vectorType,
} from './types.ts';
import { type Value, zero } from './values.ts';

/** What to put in place of what. */
export interface TypeChange {
  /** For a type that has no parts. */
  scalar(type: Type): Type;
  /** Picks a struct's new fields, given the old ones and what they would become. */
  fields?(old: readonly Type[], changed: readonly Type[]): readonly Type[];
  /** The new name of a named struct, or undefined to make it a literal one. */
  structName?(name: string): string | undefined;
  /** The lanes to keep of a vector of this length. */
  lanes?(length: number): { readonly first: number; readonly count: number } | undefined;
  /** Whether typed pointers become `ptr`. */
  readonly opaquePointers?: boolean;
}

const holdsFloat = (type: Type): boolean =>
  findType(type, (part) => part.kind === 'float' || part.text === 'ppc_fp128') !== undefined;

/** A float keeps its value in another format, and an integer its sign. Between the two kinds, the bits stay. */
function sameValue(from: Type, to: Type, bits: bigint): bigint {
  if (from === to) return bits;
  if (from.kind === 'float' && to.kind === 'float') {
    return (
      (isNan(from.format, bits) ? convertLosslessly(from.format, to.format, bits) : undefined) ??
      convert(from.format, to.format, bits)
    );
  }
  return BigInt.asUintN(elementBits(to), BigInt.asIntN(elementBits(from), bits));
}

/** Changes types wherever they stand. Operations stay as they are, so the caller must mend those that no longer fit. */
export class Retyper {
  private readonly change: TypeChange;
  private readonly structs = new Map<string, StructType>();

  constructor(change: TypeChange) {
    this.change = change;
  }

  type(type: Type): Type {
    switch (type.kind) {
      case 'pointer':
        return type.pointee
          ? pointerType(type.addressSpace, this.change.opaquePointers ? undefined : this.type(type.pointee))
          : type;
      case 'vector':
        return vectorType(
          this.change.lanes?.(type.length)?.count ?? type.length,
          this.type(type.element),
          type.scalable,
        );
      case 'array':
        return arrayType(type.length, this.type(type.element));
      case 'function':
        return functionType(
          this.type(type.result),
          type.parameters.map((part) => this.type(part)),
          type.variadic,
        );
      case 'struct':
        return this.struct(type);
      default:
        return this.change.scalar(type);
    }
  }

  struct(type: StructType): StructType {
    const known = this.structs.get(type.text);
    if (known || type.opaque) return known ?? type;
    // A named struct can point to itself, so it must exist before its fields do.
    const fields: Type[] = [];
    const name = type.name !== undefined && this.change.structName ? this.change.structName(type.name) : type.name;
    if (name !== undefined) this.structs.set(type.text, structType(fields, type.packed, name));
    const changed = type.fields.map((field) => this.type(field));
    for (const field of this.change.fields?.(type.fields, changed) ?? changed) fields.push(field);
    return this.structs.get(type.text) ?? structType(fields, type.packed);
  }

  value(value: Value): Value {
    const type = this.type(value.type);
    if (value.kind === 'aggregate') {
      const { first = 0, count = value.members.length } =
        (type.kind === 'vector' && this.change.lanes?.(value.members.length)) || {};
      return { ...value, type, members: value.members.slice(first, first + count).map((member) => this.value(member)) };
    }
    if (value.kind === 'expression') return { ...value, type, instruction: this.instruction(value.instruction) };
    if (value.kind === 'zero') return zero(type);
    return (
      value.kind === 'bits' ? { ...value, type, bits: sameValue(value.type, type, value.bits) } : { ...value, type }
    ) as Value;
  }

  instruction(old: Instruction): Instruction {
    const type = this.type(old.type);
    const lostFloats = holdsFloat(old.type) && !holdsFloat(type);
    const site = siteOf(old);
    return {
      ...mapUses(old, (value) => this.value(value)),
      type,
      ...(lostFloats && {
        flags: old.flags.filter((flag) => !(fastMathFlags as readonly string[]).includes(flag)),
        metadata: old.metadata?.filter(({ kind }) => kind !== 'fpmath' && kind !== 'nofpclass'),
      }),
      ...(site && { site: this.site(site, old) }),
      ...(old.op === 'alloca' && { allocated: this.type(old.allocated) }),
      ...(old.op === 'getelementptr' && { indexed: this.type(old.indexed) }),
      ...(old.op === 'call' && old.signature && { signature: this.type(old.signature) as FunctionType }),
    } as Instruction;
  }

  fn(fn: IrFunction): IrFunction {
    return {
      ...fn,
      resultType: this.type(fn.resultType),
      resultAttributes: this.attributes(fn.resultAttributes, fn.resultType),
      parameters: fn.parameters.map(({ name, type, attributes }) => ({
        name,
        type: this.type(type),
        attributes: this.attributes(attributes, type),
      })),
      blocks: fn.blocks.map(({ label, instructions }) => ({
        label,
        instructions: instructions.map((one) => this.instruction(one)),
      })),
    };
  }

  global(global: GlobalVariable): GlobalVariable {
    return {
      ...global,
      type: this.type(global.type),
      initializer: global.initializer && this.value(global.initializer),
    };
  }

  private attributes(attributes: readonly Attribute[], on: Type): Attribute[] {
    const lostFloats = !holdsFloat(this.type(on));
    return attributes
      .filter(({ name }) => !(lostFloats && name === 'nofpclass'))
      .map((attribute) => (attribute.type ? { ...attribute, type: this.type(attribute.type) } : attribute));
  }

  private site(site: CallSite, { type, operands }: Instruction): CallSite {
    return {
      ...site,
      resultAttributes: this.attributes(site.resultAttributes, type),
      argumentAttributes: site.argumentAttributes.map((attributes, index) =>
        this.attributes(attributes, operands[index].type),
      ),
      bundles: site.bundles?.map(({ tag, operands }) => ({
        tag,
        operands: operands.map((operand) => this.value(operand)),
      })),
    };
  }
}
