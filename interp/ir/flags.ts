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

export const isRewriteFlag = (flag: Flag): boolean => (rewriteFlags as readonly Flag[]).includes(flag);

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
type IntPredicate = (typeof intPredicates)[number];
export type Predicate = (typeof floatPredicates)[number] | IntPredicate;

const orderingBits = { equal: 1, greater: 2, less: 4, unordered: 8 } as const;

/** Whether an `fcmp` is true for operands so ordered. A predicate's place in the list is its truth table. */
export function floatPredicateHolds(predicate: Predicate, ordering: keyof typeof orderingBits): boolean {
  return ((floatPredicates as readonly Predicate[]).indexOf(predicate) & orderingBits[ordering]) !== 0;
}

/** For which orderings an `icmp` is true, and whether it orders its operands as signed. */
interface IntComparison {
  readonly less: boolean;
  readonly equal: boolean;
  readonly greater: boolean;
  readonly signed: boolean;
}

const never: IntComparison = { less: false, equal: false, greater: false, signed: false };
const intComparisons: Readonly<Record<IntPredicate, IntComparison>> = {
  eq: { ...never, equal: true },
  ne: { ...never, less: true, greater: true },
  ugt: { ...never, greater: true },
  uge: { ...never, greater: true, equal: true },
  ult: { ...never, less: true },
  ule: { ...never, less: true, equal: true },
  sgt: { ...never, signed: true, greater: true },
  sge: { ...never, signed: true, greater: true, equal: true },
  slt: { ...never, signed: true, less: true },
  sle: { ...never, signed: true, less: true, equal: true },
};

export const intComparison = (predicate: Predicate): IntComparison => intComparisons[predicate as IntPredicate];

/** The predicate that says the same of the operands in the other order. */
export const swappedPredicate = (predicate: Predicate): Predicate =>
  predicate.replace(
    /^([ous])([lg])([te])$/,
    (_, kind, side, edge) => kind + (side === 'l' ? 'g' : 'l') + edge,
  ) as Predicate;
