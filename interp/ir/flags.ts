/** These make some values poison, or free a zero's sign. */
export const valueFlags = ['nnan', 'ninf', 'nsz'] as const;
/** These permit rewrites that change values. */
export const rewriteFlags = ['reassoc', 'arcp', 'contract', 'afn'] as const;
export const fastMathFlags = [...valueFlags, ...rewriteFlags] as const;
export type FastMathFlag = (typeof fastMathFlags)[number];

/** Every flag, in an order in which LLVM reads them. `fast` is read as all seven fast-math flags. */
export const allFlags = [
  'volatile',
  'inbounds',
  'nusw',
  'nuw',
  'nsw',
  'exact',
  'disjoint',
  'nneg',
  'samesign',
  ...fastMathFlags,
] as const;
export type Flag = (typeof allFlags)[number];

export const noFlags: readonly Flag[] = [];

export const floatPredicates = [
  'false',
  'oeq',
  'ogt',
  'oge',
  'olt',
  'ole',
  'one',
  'ord',
  'uno',
  'ueq',
  'ugt',
  'uge',
  'ult',
  'ule',
  'une',
  'true',
] as const;
export const intPredicates = ['eq', 'ne', 'ugt', 'uge', 'ult', 'ule', 'sgt', 'sge', 'slt', 'sle'] as const;
export type Predicate = (typeof floatPredicates)[number] | (typeof intPredicates)[number];

const orderingBits = { equal: 1, greater: 2, less: 4, unordered: 8 } as const;

/** Whether an `fcmp` is true for operands so ordered. A predicate's place in the list is its truth table. */
export function floatPredicateHolds(predicate: Predicate, ordering: keyof typeof orderingBits): boolean {
  return ((floatPredicates as readonly Predicate[]).indexOf(predicate) & orderingBits[ordering]) !== 0;
}
