import { type Flag, fastMathFlags, floatPredicates, intPredicates, noFlags, type Predicate } from './flags.ts';

/**
 * A place in an operation's signature. Places with the same capital letter hold the same type.
 *
 * | slot | type |
 * | --- | --- |
 * | `F`, `G` | a float or a vector of floats |
 * | `I`, `J` | an integer or a vector of integers |
 * | `P`, `Q` | a pointer or a vector of pointers |
 * | `C` | as `I` or `P` |
 * | `T`, `U` | any type |
 * | `V`, `W` | a vector |
 * | `N` | a scalar integer |
 * | `exponent` | as `I`, or a lone integer |
 * | `element` | the element of `V` |
 * | `bool` | `i1`, in the shape of the other operands |
 * | `condition` | as `bool`, or a lone `i1` |
 * | `i16` | just that |
 * | `#i1`, `#i32`, `#mask`, `#rounding` | a constant: those types, a shuffle mask, a rounding mode as metadata |
 * | `#format` | the name of a small format, as metadata |
 */
export type Slot =
  | 'F'
  | 'G'
  | 'I'
  | 'J'
  | 'P'
  | 'Q'
  | 'C'
  | 'T'
  | 'U'
  | 'V'
  | 'W'
  | 'N'
  | 'exponent'
  | 'element'
  | 'bool'
  | 'condition'
  | 'i16'
  | '#i1'
  | '#i32'
  | '#mask'
  | '#rounding'
  | '#format';

/**
 * - `arithmetic` computes a float, so the bits of a NaN result are LLVM's choice.
 * - `library` is the same, with no promise of accuracy.
 * - `sign` changes only a float's sign bit.
 * - `inspect` makes an integer of a float's value, `bits` one of its bit pattern.
 * - `integer` knows no floats.
 * - `reduction` folds a vector with the lane operation `step`.
 * - `move` rearranges or reinterprets lanes.
 */
type Family = 'arithmetic' | 'library' | 'sign' | 'inspect' | 'bits' | 'integer' | 'reduction' | 'move';

export interface OperationDeclaration {
  readonly family: Family;
  /** `shared` prints one type for all operands, `typed` one for each; an `intrinsic` is a call of `llvm.NAME`. */
  readonly syntax: 'shared' | 'typed' | 'cast' | 'intrinsic';
  readonly operands: readonly Slot[];
  /** Two slots stand for a struct of two fields. */
  readonly result: readonly Slot[];
  readonly flags: readonly Flag[];
  readonly predicates?: readonly Predicate[];
  /** How the result's element must compare in width with the operand's. */
  readonly width?: 'wider' | 'narrower';
  /** The first LLVM version that we know to have it, if that is after 13. */
  readonly since?: number;
  /** Whether it can make poison, an arbitrary value or UB from defined operands, with no flag. */
  readonly partial?: boolean;
  /** For an integer division or remainder, which is UB on a divisor of zero and, if signed, on overflow. */
  readonly divides?: 'signed' | 'unsigned';
  /** Whether it starts by multiplying its first two operands as floats. */
  readonly multiplies?: boolean;
  /** Whether its first two operands may be swapped. */
  readonly commutes?: boolean;
  /** Whether it may order the two zeros either way, and may or may not pass over a signalling NaN. */
  readonly openTies?: boolean;
  /** Whether it may give a NaN for a signalling one where a quiet one gives a number, as C's `pow(x, 0)` does. */
  readonly heedsSignalling?: boolean;
  /** Whether its last operand holds lane numbers. */
  readonly picksLanes?: boolean;
  /** Whether its float result is always exact. */
  readonly neverRounds?: boolean;
  /** Whether it is one of the five that a format twice as wide computes without harm. */
  readonly basic?: boolean;
  /** Whether it converts between two formats, or between a format and an integer. */
  readonly converts?: boolean;
  /** Whether some LLVM from 13 on refuses it on vectors. */
  readonly scalarOnly?: boolean;
  readonly step?: string;
}

type Extras = Partial<OperationDeclaration>;

/** Makes declarations from a signature such as `F F -> bool`. */
function declarer(family: Family, syntax: OperationDeclaration['syntax'], flags: readonly Flag[]) {
  return (signature: string, extras: Extras = {}): OperationDeclaration => {
    const [operands, result] = signature.split(' -> ').map((slots) => slots.split(' ') as Slot[]);
    return { family, syntax, operands, result, flags, ...extras };
  };
}

const floatOp = declarer('arithmetic', 'shared', fastMathFlags);
const floatCall = declarer('arithmetic', 'intrinsic', fastMathFlags);
const libraryCall = declarer('library', 'intrinsic', fastMathFlags);
const inspectCall = declarer('inspect', 'intrinsic', noFlags);
const intOp = declarer('integer', 'shared', noFlags);
const intCall = declarer('integer', 'intrinsic', noFlags);
const intCast = declarer('integer', 'cast', noFlags);
const reduction = declarer('reduction', 'intrinsic', noFlags);
const move = declarer('move', 'typed', noFlags);
const wraps: readonly Flag[] = ['nuw', 'nsw'];

/** Operations on floats whose every result lane depends only on the same lane of the operands. */
export const floatOperations = {
  fadd: floatOp('F F -> F', { commutes: true, basic: true }),
  fsub: floatOp('F F -> F', { basic: true }),
  fmul: floatOp('F F -> F', { commutes: true, basic: true, multiplies: true }),
  fdiv: floatOp('F F -> F', { basic: true }),
  frem: floatOp('F F -> F', { neverRounds: true }),
  fma: floatCall('F F F -> F', { commutes: true, multiplies: true }),
  fmuladd: floatCall('F F F -> F', { commutes: true, multiplies: true }),
  sqrt: floatCall('F -> F', { basic: true }),
  floor: floatCall('F -> F', { neverRounds: true }),
  ceil: floatCall('F -> F', { neverRounds: true }),
  // LLVM has an instruction and an intrinsic called trunc; this is the intrinsic.
  ftrunc: floatCall('F -> F', { neverRounds: true }),
  round: floatCall('F -> F', { neverRounds: true }),
  roundeven: floatCall('F -> F', { neverRounds: true }),
  rint: floatCall('F -> F', { neverRounds: true }),
  nearbyint: floatCall('F -> F', { neverRounds: true }),
  minnum: floatCall('F F -> F', { commutes: true, neverRounds: true, openTies: true }),
  maxnum: floatCall('F F -> F', { commutes: true, neverRounds: true, openTies: true }),
  minimum: floatCall('F F -> F', { commutes: true, neverRounds: true }),
  maximum: floatCall('F F -> F', { commutes: true, neverRounds: true }),
  minimumnum: floatCall('F F -> F', { commutes: true, neverRounds: true, since: 22 }),
  maximumnum: floatCall('F F -> F', { commutes: true, neverRounds: true, since: 22 }),
  canonicalize: floatCall('F -> F', { neverRounds: true }),
  ldexp: floatCall('F I -> F', { since: 19 }),
  frexp: floatCall('F -> F I', { neverRounds: true, since: 19, partial: true, flags: noFlags }),
  modf: floatCall('F -> F F', { neverRounds: true, since: 22 }),

  fneg: floatOp('F -> F', { family: 'sign' }),
  fabs: floatCall('F -> F', { family: 'sign' }),
  copysign: floatCall('F F -> F', { family: 'sign' }),
  'arithmetic.fence': floatCall('F -> F', { family: 'sign' }),

  fpext: floatOp('G -> F', { converts: true, neverRounds: true, syntax: 'cast', width: 'wider' }),
  fptrunc: floatOp('G -> F', { converts: true, syntax: 'cast', width: 'narrower' }),
  'fptrunc.round': floatCall('G #rounding -> F', { converts: true, width: 'narrower', since: 15 }),
  'convert.to.fp16': floatCall('F -> i16', { scalarOnly: true, converts: true, flags: noFlags }),
  'convert.from.fp16': floatCall('i16 -> F', { scalarOnly: true, converts: true }),
  sitofp: floatOp('I -> F', { converts: true, syntax: 'cast', flags: fastMathFlags }),
  uitofp: floatOp('I -> F', { converts: true, syntax: 'cast', flags: ['nneg', ...fastMathFlags] }),

  fcmp: floatOp('F F -> bool', { family: 'inspect', predicates: floatPredicates }),
  fptosi: inspectCall('F -> I', { converts: true, syntax: 'cast', partial: true }),
  fptoui: inspectCall('F -> I', { converts: true, syntax: 'cast', partial: true }),
  'fptosi.sat': inspectCall('F -> I', { converts: true }),
  'fptoui.sat': inspectCall('F -> I', { converts: true }),
  lround: inspectCall('F -> I', { scalarOnly: true, partial: true }),
  llround: inspectCall('F -> I', { scalarOnly: true, partial: true }),
  lrint: inspectCall('F -> I', { scalarOnly: true, partial: true }),
  llrint: inspectCall('F -> I', { scalarOnly: true, partial: true }),
  'is.fpclass': inspectCall('F #i32 -> bool', { family: 'bits', since: 15 }),

  powi: libraryCall('F exponent -> F', { heedsSignalling: true }),
  pow: libraryCall('F F -> F', { heedsSignalling: true }),
  sin: libraryCall('F -> F'),
  cos: libraryCall('F -> F'),
  tan: libraryCall('F -> F', { since: 19 }),
  asin: libraryCall('F -> F', { since: 19 }),
  acos: libraryCall('F -> F', { since: 19 }),
  atan: libraryCall('F -> F', { since: 19 }),
  atan2: libraryCall('F F -> F', { since: 22 }),
  sinh: libraryCall('F -> F', { since: 19 }),
  cosh: libraryCall('F -> F', { since: 19 }),
  tanh: libraryCall('F -> F', { since: 19 }),
  sincos: libraryCall('F -> F F', { since: 22 }),
  exp: libraryCall('F -> F'),
  exp2: libraryCall('F -> F'),
  exp10: libraryCall('F -> F', { since: 19 }),
  log: libraryCall('F -> F'),
  log2: libraryCall('F -> F'),
  log10: libraryCall('F -> F'),
} satisfies Record<string, OperationDeclaration>;

/** The same for a float of a small format, which lies in an integer. LLVM 22 lacks them, so none is generated. */
const smallFloatOperations = {
  'convert.to.arbitrary.fp': inspectCall('F #format #rounding #i1 -> I', { converts: true, partial: true, since: 23 }),
  'convert.from.arbitrary.fp': floatCall('I #format -> F', { converts: true, neverRounds: true, since: 23 }),
} satisfies Record<string, OperationDeclaration>;

/** The same for integers. */
export const integerOperations = {
  add: intOp('I I -> I', { commutes: true, flags: wraps }),
  sub: intOp('I I -> I', { flags: wraps }),
  mul: intOp('I I -> I', { commutes: true, flags: wraps }),
  udiv: intOp('I I -> I', { flags: ['exact'], partial: true, divides: 'unsigned' }),
  sdiv: intOp('I I -> I', { flags: ['exact'], partial: true, divides: 'signed' }),
  urem: intOp('I I -> I', { partial: true, divides: 'unsigned' }),
  srem: intOp('I I -> I', { partial: true, divides: 'signed' }),
  shl: intOp('I I -> I', { flags: wraps, partial: true }),
  lshr: intOp('I I -> I', { flags: ['exact'], partial: true }),
  ashr: intOp('I I -> I', { flags: ['exact'], partial: true }),
  and: intOp('I I -> I', { commutes: true }),
  or: intOp('I I -> I', { commutes: true, flags: ['disjoint'] }),
  xor: intOp('I I -> I', { commutes: true }),
  icmp: intOp('C C -> bool', { flags: ['samesign'], predicates: intPredicates }),
  trunc: intCast('J -> I', { flags: wraps, width: 'narrower' }),
  zext: intCast('J -> I', { flags: ['nneg'], width: 'wider' }),
  sext: intCast('J -> I', { width: 'wider' }),
  abs: intCall('I #i1 -> I', { partial: true }),
  smin: intCall('I I -> I', { commutes: true }),
  smax: intCall('I I -> I', { commutes: true }),
  umin: intCall('I I -> I', { commutes: true }),
  umax: intCall('I I -> I', { commutes: true }),
  scmp: intCall('J J -> I', { since: 19 }),
  ucmp: intCall('J J -> I', { since: 19 }),
  ctpop: intCall('I -> I'),
  ctlz: intCall('I #i1 -> I', { partial: true }),
  cttz: intCall('I #i1 -> I', { partial: true }),
  bswap: intCall('I -> I'),
  bitreverse: intCall('I -> I'),
  fshl: intCall('I I I -> I'),
  fshr: intCall('I I I -> I'),
  'sadd.sat': intCall('I I -> I'),
  'uadd.sat': intCall('I I -> I'),
  'ssub.sat': intCall('I I -> I'),
  'usub.sat': intCall('I I -> I'),
  'sshl.sat': intCall('I I -> I', { partial: true }),
  'ushl.sat': intCall('I I -> I', { partial: true }),
  'sadd.with.overflow': intCall('I I -> I bool'),
  'uadd.with.overflow': intCall('I I -> I bool'),
  'ssub.with.overflow': intCall('I I -> I bool'),
  'usub.with.overflow': intCall('I I -> I bool'),
  'smul.with.overflow': intCall('I I -> I bool'),
  'umul.with.overflow': intCall('I I -> I bool'),
  expect: intCall('I I -> I'),
} satisfies Record<string, OperationDeclaration>;

export type FloatOperationName = keyof typeof floatOperations | keyof typeof smallFloatOperations;
export type IntegerOperationName = keyof typeof integerOperations;
export type LaneOperationName = FloatOperationName | IntegerOperationName;

function reduce(step: LaneOperationName, extras: Extras = {}): OperationDeclaration & { step: LaneOperationName } {
  const signature = step === 'fadd' || step === 'fmul' ? 'element V -> element' : 'V -> element';
  return { ...reduction(signature, { flags: step in floatOperations ? fastMathFlags : noFlags, ...extras }), step };
}

export const reductions = {
  'vector.reduce.fadd': reduce('fadd'),
  'vector.reduce.fmul': reduce('fmul'),
  'vector.reduce.fmin': reduce('minnum'),
  'vector.reduce.fmax': reduce('maxnum'),
  'vector.reduce.fminimum': reduce('minimum', { since: 19 }),
  'vector.reduce.fmaximum': reduce('maximum', { since: 19 }),
  'vector.reduce.add': reduce('add'),
  'vector.reduce.mul': reduce('mul'),
  'vector.reduce.and': reduce('and'),
  'vector.reduce.or': reduce('or'),
  'vector.reduce.xor': reduce('xor'),
  'vector.reduce.smin': reduce('smin'),
  'vector.reduce.smax': reduce('smax'),
  'vector.reduce.umin': reduce('umin'),
  'vector.reduce.umax': reduce('umax'),
} satisfies Record<string, OperationDeclaration>;

const moves = {
  select: move('condition T T -> T', { flags: fastMathFlags }),
  freeze: move('T -> T'),
  bitcast: move('U -> T', { syntax: 'cast' }),
  ptrtoint: move('P -> I', { syntax: 'cast' }),
  ptrtoaddr: move('P -> I', { syntax: 'cast', since: 22 }),
  inttoptr: move('I -> P', { syntax: 'cast' }),
  addrspacecast: move('Q -> P', { syntax: 'cast' }),
  extractelement: move('V N -> element', { partial: true, picksLanes: true }),
  insertelement: move('V element N -> V', { partial: true, picksLanes: true }),
  shufflevector: move('V V #mask -> W', { picksLanes: true }),
} satisfies Record<string, OperationDeclaration>;

export type ReductionName = keyof typeof reductions;
export type MoveName = keyof typeof moves;
export type OperationName = LaneOperationName | ReductionName | MoveName;

/** Everything that computes a value from values alone. Control flow, memory and calls are in `instructions.ts`. */
export const operations: Readonly<Record<OperationName, OperationDeclaration>> = {
  ...floatOperations,
  ...integerOperations,
  ...reductions,
  ...moves,
  ...smallFloatOperations,
};

export const isOperationName = (name: string): name is OperationName => Object.hasOwn(operations, name);
export const isFloatOperation = (name: string): name is FloatOperationName =>
  Object.hasOwn(floatOperations, name) || Object.hasOwn(smallFloatOperations, name);
export const isIntegerOperation = (name: string): name is IntegerOperationName =>
  Object.hasOwn(integerOperations, name);
export const isReduction = (name: string): name is ReductionName => Object.hasOwn(reductions, name);

/** What the table says of an opcode. It says nothing of control flow, memory and calls. */
export const traitsOf = (op: string): Partial<OperationDeclaration> => (isOperationName(op) ? operations[op] : {});

/** What LLVM calls the operation: an opcode, or an intrinsic without `llvm.` and its type suffixes. */
export const llvmName = (name: OperationName): string => (name === 'ftrunc' ? 'trunc' : name);
