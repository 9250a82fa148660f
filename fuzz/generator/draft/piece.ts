import type { Feature } from '../../../interp/ir/needs.ts';
import { elementOf, i1, type Type } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import type { Draft } from './draft.ts';

/** A vector is of its element's kind. */
export type Kind = 'float' | 'int' | 'bool' | 'aggregate';

export function kindOf(type: Type): Kind {
  const element = elementOf(type);
  if (element.kind === 'int') return element === i1 ? 'bool' : 'int';
  return element.kind === 'float' ? 'float' : 'aggregate';
}

/** Computes a value of the type, and uses every value that it asks the draft for, so no code is dead. */
type Emit = (draft: Draft, type: Type) => Value;

/** One way to compute a value. */
export interface Piece {
  readonly makes: readonly Kind[];
  readonly weight: number;
  /** About how many instructions it adds, its operands aside. */
  readonly cost: number;
  readonly needs?: Feature;
  /** Whether it can make this type, if it cannot make all of its kinds. */
  readonly fits?: (type: Type, draft: Draft) => boolean;
  readonly emit: Emit;
}

export const floats: readonly Kind[] = ['float'];
export const integers: readonly Kind[] = ['int'];
export const bools: readonly Kind[] = ['bool'];
export const numbers: readonly Kind[] = ['float', 'int'];
export const lanewise: readonly Kind[] = ['float', 'int', 'bool'];
export const anyKind: readonly Kind[] = [...lanewise, 'aggregate'];

export const isVector = (type: Type): boolean => type.kind === 'vector';
export const isScalar = (type: Type): boolean => type.kind !== 'vector';
