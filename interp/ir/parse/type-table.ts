import { inputLimits } from '../../base/limits.ts';
import { spellName } from '../names.ts';
import { partsOf, type StructType, structType, type Type, vectorType } from '../types.ts';
import type { Lexer } from './lexer.ts';

/** A module's named types. A struct may be used before its definition, which then fills it in place. */
export class TypeTable {
  /** In the order of their definitions. */
  readonly structs = new Map<string, StructType>();
  /** Names for types other than structs. */
  readonly aliases = new Map<string, { readonly type: Type; readonly nesting: number }>();
  private readonly lexer: Lexer;
  private readonly inherited: ReadonlyMap<string, StructType> | undefined;
  private readonly awaited = new Map<string, StructType>();
  /** A struct's definition, or its first use until there is one. */
  private readonly offsets = new Map<Type, number>();
  private readonly vectors = new Map<string, Map<number, Type>>();

  constructor(lexer: Lexer, inherited: ReadonlyMap<string, StructType> | undefined) {
    this.lexer = lexer;
    this.inherited = inherited;
  }

  /** Whether no type has a name so far. */
  get isEmpty(): boolean {
    return this.structs.size + this.aliases.size + this.awaited.size + (this.inherited?.size ?? 0) === 0;
  }

  /** One object for all uses of a vector type, to save memory. */
  vector(length: number, element: Type): Type {
    let byLength = this.vectors.get(element.text);
    if (!byLength) {
      byLength = new Map();
      this.vectors.set(element.text, byLength);
    }
    let type = byLength.get(length);
    if (!type) {
      type = vectorType(length, element);
      byLength.set(length, type);
    }
    return type;
  }

  struct(name: string, offset: number): StructType {
    const known = this.structs.get(name) ?? this.awaited.get(name) ?? this.inherited?.get(name);
    if (known) return known;
    const type = { ...structType([], false, name), opaque: true };
    this.awaited.set(name, type);
    this.offsets.set(type, offset);
    return type;
  }

  /** `body` is undefined for an opaque struct. */
  define(name: string, body: Type | undefined, nesting: number, offset: number): void {
    if (this.structs.has(name) || this.aliases.has(name) || this.inherited?.has(name)) {
      this.lexer.fail(`the type %${spellName(name)} is defined twice`, offset);
    }
    if (body && (body.kind !== 'struct' || body.name !== undefined)) {
      if (this.awaited.has(name)) this.lexer.fail('only a struct type may be used before its definition', offset);
      this.aliases.set(name, { type: body, nesting });
      return;
    }
    const type = this.struct(name, offset);
    if (body) Object.assign(type, { fields: body.fields, packed: body.packed, opaque: false });
    this.awaited.delete(name);
    this.structs.set(name, type);
    this.offsets.set(type, offset);
  }

  /** Refuses types that were never defined, and structs that contain themselves or nest too deeply. */
  finish(): void {
    for (const type of this.awaited.values()) {
      this.lexer.fail(`the type ${type.text} is not defined`, this.offsets.get(type));
    }
    const heights = new Map<Type, number>();
    const heightOf = (type: Type, depth: number): number => {
      const parts = partsOf(type);
      if (parts.length === 0) return 0;
      let height = heights.get(type) ?? 0;
      if (height > 0) return height;
      for (const part of parts) {
        height = depth < inputLimits.nesting ? Math.max(height, 1 + heightOf(part, depth + 1)) : Infinity;
        if (height === Infinity) break;
      }
      heights.set(type, height);
      return height;
    };
    for (const type of this.structs.values()) {
      if (heightOf(type, 0) <= inputLimits.nesting) continue;
      const problem = `${type.text} contains itself, or is nested deeper than the limit of ${inputLimits.nesting}`;
      this.lexer.fail(problem, this.offsets.get(type));
    }
  }
}
