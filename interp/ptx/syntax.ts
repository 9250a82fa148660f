import type { SourceText } from '../base/errors.ts';
import type { FloatFormat } from '../float/format.ts';
import { bfloatType, doubleType, floatType, halfType, i1, intType, type NumberType } from '../ir/types.ts';

/** `.u32`, `.f16x2`, `.pred`. */
export interface PtxType {
  readonly element: NumberType;
  readonly count: number;
  readonly widthBits: number;
  readonly signed: boolean;
}

const floatElements: Readonly<Record<string, NumberType>> = {
  f16: halfType,
  bf16: bfloatType,
  f32: floatType,
  f64: doubleType,
};

/** The type of this name, given without its dot. */
export function ptxType(name: string): PtxType | undefined {
  if (name === 'pred') return { element: i1, count: 1, widthBits: 1, signed: false };
  const [, scalar, integerBits, pair] = /^([bus](8|16|32|64|128)|b?f16|f32|f64)(x2)?$/.exec(name) ?? [];
  if (!scalar) return undefined;
  const element = integerBits ? intType(Number(integerBits)) : floatElements[scalar];
  const count = pair ? 2 : 1;
  return { element, count, widthBits: count * element.widthBits, signed: name[0] === 's' };
}

/** A register or variable. Each declaration is one object, so names in nested scopes do not clash. */
export interface Variable {
  readonly name: string;
  /** `reg`, `param`, `local`, `global`, `const` or `shared`. */
  readonly space: string;
  readonly element: NumberType;
  readonly widthBits: number;
  readonly alignBytes: number;
  readonly external?: boolean;
  readonly initializer?: readonly Operand[];
}

export type Operand =
  /** `format` is set for a float literal. */
  | { readonly kind: 'number'; readonly bits: bigint; readonly format?: FloatFormat }
  /** Without a variable, it is a label, a function, a special register or the sink `_`. */
  | { readonly kind: 'name'; readonly name: string; readonly variable?: Variable; readonly offset: bigint }
  | { readonly kind: 'not' | 'address'; readonly inner: Operand }
  /** `{a, b}`, `(a, b)` or `p|q`. */
  | { readonly kind: 'list'; readonly items: readonly Operand[] }
  /** Valid, but with no meaning here: a texture's coordinates, a byte of an address. */
  | { readonly kind: 'other' };

export interface Statement {
  /** With its modifiers: `add.rn.f16`. */
  readonly opcode: string;
  readonly guard: Operand | undefined;
  readonly operands: readonly Operand[];
  readonly offset: number;
  /** Where the braces around it open, the innermost first. */
  readonly braces: readonly number[];
}

/** The key of a label. Like a register, it belongs to the braces around it. */
export const labelIn = (brace: number, name: string): string => `${name} ${brace}`;

export interface Body {
  readonly statements: readonly Statement[];
  /** The index of the statement that follows each label. */
  readonly labels: ReadonlyMap<string, number>;
  /** The labels in each `.branchtargets` list. */
  readonly jumpTables: ReadonlyMap<string, readonly string[]>;
}

export interface PtxFunction {
  readonly name: string;
  readonly isKernel: boolean;
  /** Whether it is `.visible` or `.weak`. */
  readonly isExported: boolean;
  /** The numbers after each directive such as `.maxntid`, by its name without the dot. */
  readonly directives: ReadonlyMap<string, readonly number[]>;
  readonly parameters: readonly Variable[];
  readonly results: readonly Variable[];
  /** Reads the body, so that a fault in one function leaves the others usable. Undefined for a declaration. */
  readonly body: (() => Body) | undefined;
}

export interface PtxModule {
  readonly source: SourceText;
  readonly addressBits: number;
  readonly functions: ReadonlyMap<string, PtxFunction>;
}

export function variablesIn(operand: Operand | undefined): Variable[] {
  if (operand?.kind === 'name') return operand.variable ? [operand.variable] : [];
  if (operand?.kind === 'list') return operand.items.flatMap(variablesIn);
  return operand?.kind === 'not' || operand?.kind === 'address' ? variablesIn(operand.inner) : [];
}

/** `add`, for `add.rn.f16`. */
export const mnemonicOf = ({ opcode }: Statement): string => opcode.split('.', 1)[0];
