/** A 128-bit value, as a node of an expression graph. A node that is used twice is computed once. */
export type Vector =
  | { readonly kind: 'column'; readonly index: number }
  | { readonly kind: 'constant'; readonly bytes: readonly number[] }
  | { readonly kind: 'instruction'; readonly code: readonly number[]; readonly operands: readonly Vector[] };

/** One value for each of four inputs: a vector of 32-bit lanes, or two vectors of 64-bit lanes. */
export type Quad = readonly Vector[];

/** A quad of 32-bit lanes that are each all ones or all zeros. */
export type Mask = Quad;

export const column = (index: number): Vector => ({ kind: 'column', index });

export const isWide = (quad: Quad): boolean => quad.length === 2;

/** The prefix and the LEB128 form of a SIMD opcode. */
export const simdCode = (opcode: number): number[] => (opcode < 128 ? [0xfd, opcode] : [0xfd, opcode | 128, 1]);

function instruction(opcode: number, ...operands: Vector[]): Vector {
  return { kind: 'instruction', code: simdCode(opcode), operands };
}

function splat(lanes: ArrayBufferView, wide: boolean): Quad {
  const vector: Vector = { kind: 'constant', bytes: [...new Uint8Array(lanes.buffer)] };
  return wide ? [vector, vector] : [vector];
}

export function intConstant(value: number | bigint, wide = false): Quad {
  const bits = BigInt(value);
  return splat(wide ? new BigInt64Array(2).fill(bits) : new Int32Array(4).fill(Number(BigInt.asIntN(32, bits))), wide);
}

export function floatConstant(value: number, wide: boolean): Quad {
  return splat((wide ? new Float64Array(2) : new Float32Array(4)).fill(value), wide);
}

/** Picks four of the eight 32-bit lanes of two vectors. */
function shuffle(a: Vector, b: Vector, lanes: readonly number[]): Vector {
  const code = simdCode(0x0d);
  for (const lane of lanes) code.push(4 * lane, 4 * lane + 1, 4 * lane + 2, 4 * lane + 3);
  return { kind: 'instruction', code, operands: [a, b] };
}

export const joinWords = ([low]: Quad, [high]: Quad): Quad => [
  shuffle(low, high, [0, 4, 1, 5]),
  shuffle(low, high, [2, 6, 3, 7]),
];
export const lowWords = (a: Quad): Quad => (isWide(a) ? [shuffle(a[0], a[1], [0, 2, 4, 6])] : a);
export const highWords = (a: Quad): Quad => [shuffle(a[0], a[1], [1, 3, 5, 7])];

/** A value from its columns, and back: one of 32-bit lanes, or the low words and the high words. */
export const quadOf = ([low, high]: readonly Vector[]): Quad => (high ? joinWords([low], [high]) : [low]);
export const wordsOf = (quad: Quad): readonly Vector[] =>
  isWide(quad) ? [...lowWords(quad), ...highWords(quad)] : quad;

/** A literal stands for itself in every lane. */
type IntOperand = Quad | number | bigint;
type FloatOperand = Quad | number;

const intLike = (model: Quad, b: IntOperand): Quad => (typeof b === 'object' ? b : intConstant(b, isWide(model)));
const floatLike = (model: Quad, b: FloatOperand): Quad => (typeof b === 'object' ? b : floatConstant(b, isWide(model)));

// Each takes the opcodes for 32-bit and for 64-bit lanes.
const unary = (narrow: number, wide: number) => (a: Quad) =>
  a.map((part) => instruction(isWide(a) ? wide : narrow, part));

function binary<Operand>(like: (model: Quad, b: Operand) => Quad, narrow: number, wide = narrow) {
  return (a: Quad, b: Operand): Quad => {
    const other = like(a, b);
    return a.map((part, index) => instruction(isWide(a) ? wide : narrow, part, other[index]));
  };
}

function comparison<Operand>(like: (model: Quad, b: Operand) => Quad, narrow: number, wide: number) {
  return (a: Quad, b: Operand): Mask => lowWords(binary(like, narrow, wide)(a, b));
}

function shift(narrow: number, wide: number) {
  const i32Const = 0x41;
  return (a: Quad, amount: number): Quad => {
    const code = [i32Const, amount, ...simdCode(isWide(a) ? wide : narrow)];
    return amount === 0 ? a : a.map((part) => ({ kind: 'instruction', code, operands: [part] }));
  };
}

export const logicOpcodes = { and: 0x4e, andNot: 0x4f, or: 0x50, select: 0x52, differs: 0x38 } as const;

export const not = unary(0x4d, 0x4d);
export const and = binary(intLike, logicOpcodes.and);
export const andNot = binary(intLike, logicOpcodes.andNot);
export const or = binary(intLike, logicOpcodes.or);
export const xor = binary(intLike, 0x51);

export function select(mask: Mask, whenSet: Quad, otherwise: IntOperand): Quad {
  const masks = isWide(whenSet) ? joinWords(mask, mask) : mask;
  const other = intLike(whenSet, otherwise);
  return whenSet.map((part, index) => instruction(logicOpcodes.select, part, other[index], masks[index]));
}

/** Integer lanes. Comparisons are signed. `min` and `max` exist only for 32 bits. */
export const int = {
  add: binary(intLike, 0xae, 0xce),
  sub: binary(intLike, 0xb1, 0xd1),
  mul: binary(intLike, 0xb5, 0xd5),
  neg: unary(0xa1, 0xc1),
  min: binary(intLike, 0xb6),
  max: binary(intLike, 0xb8),
  shl: shift(0xab, 0xcb),
  ashr: shift(0xac, 0xcc),
  lshr: shift(0xad, 0xcd),
  countBitsOfBytes: unary(0x62, 0x62),
  eq: comparison(intLike, 0x37, 0xd6),
  ne: comparison(intLike, logicOpcodes.differs, 0xd7),
  lt: comparison(intLike, 0x39, 0xd8),
  gt: comparison(intLike, 0x3b, 0xd9),
};

/** Float lanes: f32 or f64. */
export const real = {
  add: binary(floatLike, 0xe4, 0xf0),
  sub: binary(floatLike, 0xe5, 0xf1),
  mul: binary(floatLike, 0xe6, 0xf2),
  div: binary(floatLike, 0xe7, 0xf3),
  minimum: binary(floatLike, 0xe8, 0xf4),
  maximum: binary(floatLike, 0xe9, 0xf5),
  /** Quicker than those two, where NaNs and the signs of zeros do not matter. */
  atMost: binary(floatLike, 0xea, 0xf6),
  atLeast: binary(floatLike, 0xeb, 0xf7),
  sqrt: unary(0xe3, 0xef),
  ceil: unary(0x67, 0x74),
  floor: unary(0x68, 0x75),
  trunc: unary(0x69, 0x7a),
  nearest: unary(0x6a, 0x94),
  eq: comparison(floatLike, 0x41, 0x47),
  ne: comparison(floatLike, 0x42, 0x48),
  lt: comparison(floatLike, 0x43, 0x49),
  gt: comparison(floatLike, 0x44, 0x4a),
  le: comparison(floatLike, 0x45, 0x4b),
  ge: comparison(floatLike, 0x46, 0x4c),
};

const widening =
  (opcode: number) =>
  ([a]: Quad): Quad => [instruction(opcode, a), instruction(opcode, shuffle(a, a, [2, 3, 2, 3]))];

export const i32ToF64 = widening(0xfe);
export const u32ToF64 = widening(0xff);
export const toF64 = (a: Quad): Quad => (isWide(a) ? a : widening(0x5f)(a));
export const f64ToF32 = (a: Quad): Quad => [shuffle(instruction(0x5e, a[0]), instruction(0x5e, a[1]), [0, 1, 4, 5])];

/** Where any of these bits is set. */
export const hasBits = (a: Quad, bits: IntOperand): Mask => int.ne(and(a, bits), 0);
