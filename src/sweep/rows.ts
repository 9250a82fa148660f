import { type RoundingMode, roundingModes } from '../../interp/float/round.ts';
import { type SmallFormat, smallFormats } from '../../interp/float/small-formats.ts';
import { type FloatOperationName, floatOperations, operations } from '../../interp/ir/operations.ts';
import {
  bfloatType,
  doubleType,
  type FloatType,
  floatType,
  halfType,
  i8,
  i16,
  i32,
  i64,
  type NumberType,
} from '../../interp/ir/types.ts';

const narrowTypes: readonly FloatType[] = [halfType, bfloatType];
export const detours = ['float', 'double', 'ieee-remainder', 'float-quotient', 'half', 'bfloat'] as const;
type Detour = (typeof detours)[number];

/** One question: does `op` on `type` give the same results when it is computed `through` something else? */
export interface SweepRow {
  readonly op: FloatOperationName;
  readonly type: FloatType;
  readonly through: Detour;
  /** The operation's second type, if it has one. */
  readonly other?: NumberType;
  readonly rounding?: RoundingMode;
  /** For a conversion between `type` and fp8. One to fp8 rounds to nearest even and saturates. */
  readonly small?: SmallFormat;
}

/** The row's types as the table has them: the narrow one first. */
export const typeNames = ({ type, other, small }: SweepRow): { type: string; other?: string } =>
  small ? { type: small.name, other: type.text } : { type: type.text, other: other?.text };

/** The type of an operand or a result. `own` stands for the type that the operation is computed in. */
export type TypePosition = NumberType | 'own';

const narrowings: readonly FloatOperationName[] = ['fptrunc', 'fptrunc.round', 'convert.to.fp16'];
const widenings: readonly FloatOperationName[] = ['fpext', 'convert.from.fp16'];

export const isNarrowing = ({ op }: SweepRow): boolean => narrowings.includes(op);

/** Constant operands are left out: `fcmp` gives the ordering and `is.fpclass` the class, which settle them all. */
export function signatureOf(row: SweepRow): { operands: TypePosition[]; results: TypePosition[] } {
  const { op, other = row.small ? i8 : i16 } = row;
  if (isNarrowing(row)) return { operands: [other], results: ['own'] };
  if (widenings.includes(op)) return { operands: ['own'], results: [other] };
  const { operands, result } = operations[op];
  const place = (slot: string): TypePosition => (slot === 'F' ? 'own' : other);
  return { operands: operands.filter((slot) => slot[0] !== '#').map(place), results: result.map(place) };
}

export const typesAt = (places: readonly TypePosition[], own: FloatType): NumberType[] =>
  places.map((place) => (place === 'own' ? own : place));

export const operandTypes = (row: SweepRow): NumberType[] => typesAt(signatureOf(row).operands, row.type);
export const resultTypes = (row: SweepRow): NumberType[] => typesAt(signatureOf(row).results, row.type);
export const inputBits = (row: SweepRow): number => operandTypes(row).reduce((sum, type) => sum + type.widthBits, 0);

function otherTypes(op: FloatOperationName, through: 'float' | 'double'): (NumberType | undefined)[] {
  // A conversion through one of its own ends is no detour, and `fptrunc.round` has nothing to round on the way up.
  if (op === 'fptrunc.round') return through === 'float' ? [doubleType] : [];
  if (narrowings.includes(op) || widenings.includes(op)) return [through === 'float' ? doubleType : floatType];
  if (op === 'llround' || op === 'llrint') return [i64];
  if (op === 'lround' || op === 'lrint') return [i32, i64];
  if (op === 'ldexp' || op === 'frexp') return [i32];
  const { operands, result } = operations[op];
  return [...operands, ...result].includes('I') ? [i16, i32, i64] : [undefined];
}

function rowsOf(op: FloatOperationName, type: FloatType): SweepRow[] {
  // These have no one exact result.
  if (operations[op].family === 'library' || op === 'fmuladd') return [];
  const { operands, result } = operations[op];
  if ([...operands, ...result].includes('i16') && type !== halfType) return [];
  const roundings = op === 'fptrunc.round' ? roundingModes : [undefined];
  const promoted = (['float', 'double'] as const).flatMap((through) =>
    otherTypes(op, through).flatMap((other) => roundings.map((rounding) => ({ op, type, through, other, rounding }))),
  );
  if (op !== 'frem' || type !== halfType) return promoted;
  return [...promoted, { op, type, through: 'ieee-remainder' }, { op, type, through: 'float-quotient' }];
}

const fp8Formats = Object.values(smallFormats).filter(({ widthBits }) => widthBits === 8);

const fp8Routes: readonly (readonly [FloatOperationName, FloatType, ...Detour[]])[] = [
  ['convert.to.arbitrary.fp', floatType, 'half', 'bfloat'],
  ['convert.to.arbitrary.fp', doubleType, 'float'],
  ['convert.to.arbitrary.fp', halfType, 'bfloat', 'float'],
  ['convert.to.arbitrary.fp', bfloatType, 'half', 'float'],
  ['convert.from.arbitrary.fp', floatType, 'half', 'bfloat'],
];

export const allRows: readonly SweepRow[] = [
  ...(Object.keys(floatOperations) as FloatOperationName[]).flatMap((op) =>
    narrowTypes.flatMap((type) => rowsOf(op, type)),
  ),
  ...fp8Routes.flatMap(([op, type, ...ways]) =>
    ways.flatMap((through) => fp8Formats.map((small) => ({ op, type, through, small }))),
  ),
];
