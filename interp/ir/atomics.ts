import { type Call, calleeName, type Instruction, plainCallSite } from './instructions.ts';
import type { LaneOperationName } from './operations.ts';
import { i1, pointerType, structType, type Type, voidType } from './types.ts';
import { globalAddress, type Value } from './values.ts';

// An atomic instruction is held as a call of an intrinsic whose name spells it. Every analysis already takes such a call
// for an effect that must stay where it is, so only the parser, the printer and the reference need to know better.

export const orderings = ['unordered', 'monotonic', 'acquire', 'release', 'acq_rel', 'seq_cst'] as const;
export type Ordering = (typeof orderings)[number];

export const floatUpdates = ['fadd', 'fsub', 'fmax', 'fmin', 'fmaximum', 'fminimum'] as const;
/** The operations of `atomicrmw`. */
export const updates = [
  ...(['xchg', 'add', 'sub', 'and', 'nand', 'or', 'xor', 'max', 'min', 'umax', 'umin'] as const),
  ...(['uinc_wrap', 'udec_wrap', 'usub_cond', 'usub_sat'] as const),
  ...floatUpdates,
] as const;
export type Update = (typeof updates)[number];

/** Its operands are the address, and then the values in LLVM's order. A `fence` has none. */
export interface Atomic {
  readonly op: 'load' | 'store' | 'atomicrmw' | 'cmpxchg' | 'fence';
  readonly update?: Update;
  /** A `cmpxchg` has a second, for when it fails. */
  readonly orderings: readonly Ordering[];
  readonly modifiers?: readonly ('weak' | 'volatile')[];
  /** For PTX's addition of floats, which flushes subnormals in global memory. LLVM has no word for it. */
  readonly flushes?: boolean;
  readonly align?: number;
  /** Undefined for the whole system. */
  readonly scope?: string;
}

const prefix = 'llvm.atomic.';

function nameOf({ op, update, orderings, modifiers = [], flushes, align, scope }: Atomic): string {
  const words = [
    op,
    ...(update ? [update] : []),
    ...orderings,
    ...modifiers,
    ...(flushes ? ['ftz'] : []),
    ...(align ? [align] : []),
  ];
  return `${prefix}${words.join('.')}${scope === undefined ? '' : `:${scope}`}`;
}

/** The instruction that a call of this name stands for, if any. */
export function atomicNamed(callee: string | undefined): Atomic | undefined {
  if (!callee?.startsWith(prefix)) return undefined;
  const [, op, rest, scope] =
    /^(load|store|atomicrmw|cmpxchg|fence)\.([\w.]+)(?::(.*))?$/s.exec(callee.slice(prefix.length)) ?? [];
  if (!op) return undefined;
  const words = rest.split('.');
  const among = <T extends string>(list: readonly T[]): T[] =>
    words.filter((word): word is T => list.includes(word as T));
  return {
    op: op as Atomic['op'],
    update: among(updates)[0],
    orderings: among(orderings),
    modifiers: among(['weak', 'volatile']),
    flushes: words.includes('ftz'),
    align: Number(words.at(-1)) || undefined,
    scope,
  };
}

export const atomicOf = (instruction: Instruction): Atomic | undefined =>
  instruction.op === 'call' ? atomicNamed(calleeName(instruction)) : undefined;

/** `accessed` is the type in memory. */
export function atomicResultType({ op }: Atomic, accessed: Type): Type {
  if (op === 'store' || op === 'fence') return voidType;
  return op === 'cmpxchg' ? structType([accessed, i1], false) : accessed;
}

export function atomicInstruction(
  atomic: Atomic,
  accessed: Type,
  operands: readonly Value[],
): Omit<Call, 'name' | 'flags'> {
  const callee = globalAddress(pointerType(), nameOf(atomic));
  return { op: 'call', type: atomicResultType(atomic, accessed), operands, callee, site: plainCallSite };
}

/** The type in memory, also for a function that does the same. */
export const accessedBy = ({ type, operands }: Call): Type =>
  (type.kind === 'void' || type.kind === 'struct' ? operands[1]?.type : undefined) ?? type;

const updatesSince: Partial<Record<Update, number>> = {
  ...{ fmax: 15, fmin: 15, uinc_wrap: 16, udec_wrap: 16 },
  ...{ usub_cond: 20, usub_sat: 20, fmaximum: 21, fminimum: 21 },
};

/** The first version of LLVM that reads the instruction. */
export const versionFor = ({ update }: Atomic, accessed: Type): number =>
  Math.max((update && updatesSince[update]) ?? 0, accessed.kind !== 'vector' ? 0 : update ? 19 : 22);

const renamed: Partial<Record<Update, LaneOperationName>> = {
  max: 'smax',
  min: 'smin',
  usub_sat: 'usub.sat',
  fmax: 'maxnum',
  fmin: 'minnum',
  fmaximum: 'maximum',
  fminimum: 'minimum',
};

/** The one operation that computes an update, if there is one. */
export const operationOf = (update: Update): LaneOperationName | undefined =>
  /^(?:xchg|nand|u\w+_(?:wrap|cond))$/.test(update) ? undefined : (renamed[update] ?? (update as LaneOperationName));
