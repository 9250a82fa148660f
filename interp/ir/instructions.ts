import type { SourceText } from '../base/errors.ts';
import type { RoundingMode } from '../float/round.ts';
import { type Attribute, noAttributes } from './attributes.ts';
import type { Flag, Predicate } from './flags.ts';
import { isOperationName, type OperationName } from './operations.ts';
import type { FunctionType, Type } from './types.ts';
import { local, type Value } from './values.ts';

/** `!range !3`: a kind without its `!`, and the node as written. */
export interface Attachment {
  readonly kind: string;
  readonly node: string;
}

interface Common {
  /** The result's name; undefined if the type is void. */
  readonly name: string | undefined;
  readonly type: Type;
  readonly operands: readonly Value[];
  readonly flags: readonly Flag[];
  readonly metadata?: readonly Attachment[];
  /** Where it stands in the text that it was read from. */
  readonly offset?: number;
  /** In a translation: the statement of PTX that it is part of. */
  readonly readFrom?: { readonly source: SourceText; readonly offset: number };
}

/** What a call says besides its callee and arguments. */
export interface CallSite {
  readonly tail?: 'tail' | 'musttail' | 'notail';
  /** The calling convention, then the result's attributes. */
  readonly resultAttributes: readonly Attribute[];
  /** One list an argument; missing lists are empty. */
  readonly argumentAttributes: readonly (readonly Attribute[])[];
  readonly attributes: readonly Attribute[];
  readonly bundles?: readonly { readonly tag: string; readonly operands: readonly Value[] }[];
}

export const plainCallSite: CallSite = {
  resultAttributes: noAttributes,
  argumentAttributes: [],
  attributes: noAttributes,
};

/** What a constrained intrinsic says besides its operands. */
export interface Constraint {
  /** Undefined for an operation that takes no mode. */
  readonly rounding?: RoundingMode | 'dynamic';
  readonly exceptions: 'ignore' | 'maytrap' | 'strict';
  /** Set for `fcmps`. */
  readonly signals?: boolean;
}

/** An entry of the table in `operations.ts`. A call of an intrinsic in that table is one of these, not a `Call`. */
export interface Operation extends Common {
  readonly op: OperationName;
  readonly predicate?: Predicate;
  readonly constraint?: Constraint;
  /** For an intrinsic. */
  readonly site?: CallSite;
}

/**
 * - `phi`: operand `i` arrives from block `labels[i]`.
 * - `br`: no operand and one label, or a condition and the labels for true and false.
 * - `switch`: operand 0 is tested and label 0 is the default; operand `i` is the case that goes to label `i`.
 */
export interface Labelled extends Common {
  readonly op: 'phi' | 'br' | 'switch';
  readonly labels: readonly string[];
}

interface Exit extends Common {
  readonly op: 'ret' | 'unreachable';
  /** In a translation: what the machine code has done wrong if it comes here. */
  readonly breach?: string;
}

export interface MemberAccess extends Common {
  readonly op: 'extractvalue' | 'insertvalue';
  readonly indices: readonly number[];
}

/** Operands: the number of elements, if it is given. */
export interface Alloca extends Common {
  readonly op: 'alloca';
  readonly allocated: Type;
  readonly align: number | undefined;
}

/** Operands of `load`: the address. Of `store`: the value, then the address. */
export interface MemoryAccess extends Common {
  readonly op: 'load' | 'store';
  readonly align: number | undefined;
}

/** Operands: the base, then the indices. */
export interface ElementPointer extends Common {
  readonly op: 'getelementptr';
  readonly indexed: Type;
}

/** Operands: the arguments. */
export interface Call extends Common {
  readonly op: 'call';
  readonly callee: Value;
  readonly site: CallSite;
  /** Given where it cannot be told from the arguments: for a variadic callee. */
  readonly signature?: FunctionType;
}

export type Instruction = Operation | Labelled | Exit | MemberAccess | Alloca | MemoryAccess | ElementPointer | Call;

export const isOperation = (instruction: Instruction): instruction is Operation => isOperationName(instruction.op);

export function isTerminator({ op }: Instruction): boolean {
  return op === 'br' || op === 'switch' || op === 'ret' || op === 'unreachable';
}

/** The instruction's result, as an operand for others. */
export function resultOf({ type, name }: Instruction): Value {
  return local(type, name ?? '');
}

export function siteOf(instruction: Instruction): CallSite | undefined {
  return 'site' in instruction ? instruction.site : undefined;
}

/** The name of the function that a direct call calls. Typed pointers may wrap it in a cast. */
export function calleeName({ callee }: Call): string | undefined {
  const target =
    callee.kind === 'expression' && callee.instruction.op === 'bitcast' ? callee.instruction.operands[0] : callee;
  return target.kind === 'global' ? target.name : undefined;
}

/** The operands, and a call's callee and bundle operands too. */
export function usesOf(instruction: Instruction): readonly Value[] {
  if (instruction.op !== 'call') return instruction.operands;
  const bundled = instruction.site.bundles?.flatMap((bundle) => bundle.operands) ?? [];
  return [...instruction.operands, instruction.callee, ...bundled];
}

/** The instruction with each of `usesOf` replaced. */
export function mapUses(instruction: Instruction, replace: (value: Value) => Value): Instruction {
  const operands = instruction.operands.map((operand) => replace(operand));
  if (instruction.op !== 'call') return { ...instruction, operands };
  const bundles = instruction.site.bundles?.map(({ tag, operands }) => ({
    tag,
    operands: operands.map((o) => replace(o)),
  }));
  return { ...instruction, operands, callee: replace(instruction.callee), site: { ...instruction.site, bundles } };
}
