import { findType, halfType, type Type } from '../../interp/ir/types.ts';

export const holdsHalf = (type: Type): boolean => findType(type, (part) => part === halfType) !== undefined;
