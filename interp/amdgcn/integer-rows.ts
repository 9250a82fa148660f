import type { Predicate } from '../ir/flags.ts';
import type { OperationName } from '../ir/operations.ts';
import { i1 } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import { concat, literalWord, slice, type Word, wordOf } from '../ptx/words.ts';
import { allOnes } from '../reference/lanes.ts';
import {
  aligned,
  extracted,
  fieldMask,
  firstOne,
  firstUnlikeSign,
  inserted,
  permuted,
  shifted,
  wideProduct,
  withCarry,
} from './bit-formulas.ts';
import { bitwise, forEach, manyWords, numeric, type Row, type Rows, type Traits } from './rows.ts';
import type { Step } from './step.ts';
import type { WaveEmitter } from './wave-emitter.ts';

const signs = ['i', 'u'] as const;
type Sign = (typeof signs)[number];

export const prefixOf = (sign: Sign): 's' | 'u' => (sign === 'i' ? 's' : 'u');

export function comparison(name: string, sign: Sign): Predicate {
  return (name === 'lg' ? 'ne' : name === 'eq' || name === 'ne' ? name : prefixOf(sign) + name) as Predicate;
}

/** The nearest value that has so many bits. */
function saturated(emitter: WaveEmitter, value: Value, widthBits: number, sign: Sign): Word {
  const limit = (bits: bigint): Value => constant(value.type, bits);
  const largest = allOnes(sign === 'i' ? widthBits - 1 : widthBits);
  const clamped =
    sign === 'i'
      ? emitter.op('smax', emitter.op('smin', value, limit(largest)), limit(~largest))
      : emitter.op('umin', value, limit(largest));
  return slice(wordOf(clamped), 0, widthBits);
}

/** The product of the low `factorBits` of two words, and perhaps an addend. `clamp` saturates it. */
function multiplied(step: Step, [a, b, c]: readonly Word[], factorBits: number, widthBits: number, sign: Sign): Word {
  const { emitter } = step;
  const clamps = step.has('clamp');
  const [wide, isSigned] = [clamps ? 64 : widthBits, sign === 'i'];
  const product = emitter.integer(
    wideProduct(emitter, slice(a, 0, factorBits), slice(b, 0, factorBits), wide, isSigned),
  );
  const sum = c ? emitter.op('add', product, emitter.integer(emitter.fit(c, wide, isSigned))) : product;
  return clamps ? saturated(emitter, sum, widthBits, sign) : wordOf(sum);
}

function arithmeticOf(sign: Sign, widthBits: 16 | 32): Rows {
  const [kind, name] = [`i${widthBits}`, `${sign}${widthBits}`];
  const [binary, ternary] = [`${kind} ${kind} -> ${kind}`, `${kind} ${kind} ${kind} -> ${kind}`];
  const [min, max] = ['min', 'max'].map((which) => (prefixOf(sign) + which) as OperationName);
  const keepsHalf: Traits = { keepsHalf: true };
  const sum = (op: 'add' | 'sub', isReversed = false): Row =>
    numeric(
      binary,
      (emitter, [a, b], step) =>
        emitter.operation(step.has('clamp') ? `${prefixOf(sign)}${op}.sat` : op, isReversed ? [b, a] : [a, b]),
      { keepsHalf: sign === 'i' },
    );
  const twice = (first: OperationName, second: OperationName): Row =>
    numeric(ternary, (emitter, [a, b, c]) => emitter.op(second, emitter.op(first, a, b), c), keepsHalf);
  return forEach([name], () => ({
    'v_add_*': sum('add'),
    'v_sub_*': sum('sub'),
    'v_subrev_*': sum('sub', true),
    'v_min_*': numeric(binary, (emitter, [a, b]) => emitter.op(min, a, b)),
    'v_max_*': numeric(binary, (emitter, [a, b]) => emitter.op(max, a, b)),
    'v_min3_*': twice(min, min),
    'v_max3_*': twice(max, max),
    'v_minmax_*': twice(min, max),
    'v_maxmin_*': twice(max, min),
    'v_med3_*': numeric(
      ternary,
      (emitter, [a, b, c]) => emitter.op(max, emitter.op(min, a, b), emitter.op(min, emitter.op(max, a, b), c)),
      keepsHalf,
    ),
    'v_mul_lo_*': numeric(binary, (emitter, [a, b]) => emitter.op('mul', a, b)),
  }));
}

function productsOf(sign: Sign): Rows {
  const isSigned = sign === 'i';
  const high = (factorBits: number): Row =>
    bitwise('i32 i32 -> i32', (emitter, [a, b]) =>
      slice(wideProduct(emitter, slice(a, 0, factorBits), slice(b, 0, factorBits), 64, isSigned), 32, 32),
    );
  const mad16 = (traits: Traits): Row =>
    bitwise('i16 i16 i16 -> i16', (_, words, step) => multiplied(step, words, 16, 16, sign), traits);
  return {
    'v_mul_hi_*32': high(32),
    [`v_mul_hi_*32_${sign}24`]: high(24),
    [`v_mul_*32_${sign}24`]: bitwise('i32 i32 -> i32', (_, words, step) => multiplied(step, words, 24, 32, sign)),
    [`v_mad_*32_${sign}24`]: bitwise('i32 i32 i32 -> i32', (_, words, step) => multiplied(step, words, 24, 32, sign)),
    [`v_mad_*32_${sign}16`]: bitwise('i16 i16 i32 -> i32', (_, words, step) => multiplied(step, words, 16, 32, sign)),
    'v_mad_*16': mad16({ keepsHalf: true }),
    'v_mad_legacy_*16': mad16({}),
    [`v_mad_*64_${sign}32`]: manyWords('i32 i32 i64 -> i64 mask', ({ emitter }, [a, b, c]) => {
      const product = wideProduct(emitter, a, b, 64, isSigned);
      const sum = emitter.addWide(c, product);
      const [x, y, total] = [product, c, sum].map((word) => emitter.integer(word));
      // The mask is bit 64 of the sum.
      const carry = emitter.test('ult', total, x);
      return [
        sum,
        wordOf(isSigned ? emitter.op('xor', carry, emitter.test('slt', emitter.op('xor', x, y), 0)) : carry),
      ];
    }),
    [`v_cvt_pk_*16_${sign}32`]: bitwise('i32 i32 -> i32', (emitter, words) =>
      concat(words.map((word) => saturated(emitter, emitter.integer(word), 16, sign))),
    ),
    [`v_cvt_*32_${sign}16`]: bitwise('i16 -> i32', (emitter, [a]) => emitter.fit(a, 32, isSigned)),
    'v_bfe_*32': bitwise('i32 i32 i32 -> i32', (emitter, [a, b, c]) =>
      extracted(emitter, a, b, slice(c, 0, 5), isSigned),
    ),
  };
}

function bitsOf(widthBits: number): Rows {
  const kind = `i${widthBits}`;
  const amount = widthBits === 16 ? 'i16' : 'i32';
  return {
    'v_mov_b*': bitwise(`${kind} -> ${kind}`, (_, [a]) => a),
    'v_not_b*': bitwise(`${kind} -> ${kind}`, (emitter, [a]) => emitter.invert(a)),
    'v_cndmask_b*': bitwise(`${kind} ${kind} mask -> ${kind}`, (emitter, [a, b, mask]) =>
      emitter.choose(emitter.read(mask, i1), b, a),
    ),
    ...forEach(['and', 'or', 'xor'] as const, (op) => ({
      [`v_*_b${widthBits}`]: bitwise(`${kind} ${kind} -> ${kind}`, (emitter, [a, b]) => emitter.logic(op, a, b)),
    })),
    'v_lshlrev_b*': bitwise(`${amount} ${kind} -> ${kind}`, (emitter, [a, b]) => shifted(emitter, 'shl', b, a)),
    'v_lshrrev_b*': bitwise(`${amount} ${kind} -> ${kind}`, (emitter, [a, b]) => shifted(emitter, 'lshr', b, a)),
    'v_ashrrev_i*': bitwise(`${amount} ${kind} -> ${kind}`, (emitter, [a, b]) => shifted(emitter, 'ashr', b, a)),
    ...forEach(signs, (sign) =>
      forEach(['lt', 'eq', 'le', 'gt', 'ne', 'ge'], (name) => ({
        [`v_cmp_*_${sign}${widthBits}`]: numeric(`${kind} ${kind} -> mask`, (emitter, [a, b]) =>
          emitter.test(comparison(name, sign), a, b),
        ),
      })),
    ),
  };
}

function carrying(op: 'add' | 'sub', takesCarry: boolean, isReversed = false): Row {
  return manyWords(`i32 i32 ${takesCarry ? 'mask ' : ''}-> i32 mask`, (step, [a, b, ...carry]) => {
    const [sum, out] = withCarry(step, op, isReversed ? [b, a, ...carry] : [a, b, ...carry]);
    const limit = literalWord(32, op === 'add' ? -1n : 0n);
    return [step.has('clamp') ? step.emitter.choose(step.emitter.integer(out), limit, sum) : sum, out];
  });
}

const ternary = 'i32 i32 i32 -> i32';
const add = (emitter: WaveEmitter, a: Word, b: Word): Word =>
  wordOf(emitter.op('add', emitter.integer(a), emitter.integer(b)));

/** Adds the distances between the fields of two words, moved left, to a third. */
const differences = (fieldBits: number, shift = 0): Row =>
  bitwise(ternary, (emitter, [a, b, c]) =>
    Array.from({ length: 32 / fieldBits }, (_, at) => {
      const [x, y] = [a, b].map((word) => emitter.integer(emitter.fit(slice(word, at * fieldBits, fieldBits), 32)));
      const distance = wordOf(emitter.op('sub', emitter.op('umax', x, y), emitter.op('umin', x, y)));
      return shifted(emitter, 'shl', distance, literalWord(32, BigInt(shift)));
    }).reduce((sum, each) => add(emitter, sum, each), c),
  );

/** The ones of a half of a mask in the lanes below ours. */
const countBelow = (half: number): Row =>
  bitwise('i32 i32 -> i32', (emitter, [mask, base], { wave }) => {
    const below = literalWord(32, allOnes(wave.lane) >> BigInt(32 * half));
    return add(emitter, wordOf(emitter.op('ctpop', emitter.integer(emitter.logic('and', mask, below)))), base);
  });

/** The count of `v_lshl_add_u64`. One above 4 is taken for 0. */
function atMostFour(emitter: WaveEmitter, word: Word): Word {
  const count = emitter.fit(slice(word, 0, 3), 32);
  return emitter.choose(emitter.test('ule', emitter.integer(count), 4), count, literalWord(32, 0n));
}

export const integerRows: Rows = {
  ...forEach(signs, (sign) => ({ ...arithmeticOf(sign, 16), ...arithmeticOf(sign, 32), ...productsOf(sign) })),
  ...forEach([16, 32, 64], bitsOf),
  v_add_co_u32: carrying('add', false),
  v_sub_co_u32: carrying('sub', false),
  v_subrev_co_u32: carrying('sub', false, true),
  v_addc_co_u32: carrying('add', true),
  v_subb_co_u32: carrying('sub', true),
  v_subbrev_co_u32: carrying('sub', true, true),
  v_add3_u32: bitwise(ternary, (emitter, words) => words.reduce((a, b) => add(emitter, a, b))),
  v_or3_b32: bitwise(ternary, (emitter, words) => words.reduce((a, b) => emitter.logic('or', a, b))),
  v_xor3_b32: bitwise(ternary, (emitter, words) => words.reduce((a, b) => emitter.logic('xor', a, b))),
  v_xnor_b32: bitwise('i32 i32 -> i32', (emitter, [a, b]) => emitter.invert(emitter.logic('xor', a, b))),
  v_and_or_b32: bitwise(ternary, (emitter, [a, b, c]) => emitter.logic('or', emitter.logic('and', a, b), c)),
  v_lshl_or_b32: bitwise(ternary, (emitter, [a, b, c]) => emitter.logic('or', shifted(emitter, 'shl', a, b), c)),
  v_lshl_add_u32: bitwise(ternary, (emitter, [a, b, c]) => add(emitter, shifted(emitter, 'shl', a, b), c)),
  v_add_lshl_u32: bitwise(ternary, (emitter, [a, b, c]) => shifted(emitter, 'shl', add(emitter, a, b), c)),
  v_xad_u32: bitwise(ternary, (emitter, [a, b, c]) => add(emitter, emitter.logic('xor', a, b), c)),
  v_lshl_add_u64: bitwise('i64 i32 i64 -> i64', (emitter, [a, b, c]) =>
    emitter.addWide(shifted(emitter, 'shl', a, atMostFour(emitter, b)), c),
  ),
  v_sad_u32: differences(32),
  v_sad_u16: differences(16),
  v_sad_u8: differences(8),
  v_sad_hi_u8: differences(8, 16),
  v_lerp_u8: bitwise(ternary, (emitter, [a, b, c]) =>
    concat(
      [0, 8, 16, 24].map((at) => {
        const terms = [slice(a, at, 8), slice(b, at, 8), slice(c, at, 1)].map((word) => emitter.fit(word, 16));
        return slice(
          terms.reduce((x, y) => add(emitter, x, y)),
          1,
          8,
        );
      }),
    ),
  ),
  v_sat_pk_u8_i16: bitwise('i32 -> i16', (emitter, [a]) =>
    concat([0, 16].map((at) => saturated(emitter, emitter.op('smax', emitter.integer(slice(a, at, 16)), 0), 8, 'u'))),
  ),
  v_bfi_b32: bitwise(ternary, inserted),
  v_bfm_b32: bitwise('i32 i32 -> i32', (emitter, [a, b]) => fieldMask(emitter, 32, a, b)),
  v_perm_b32: bitwise(ternary, permuted),
  v_alignbit_b32: bitwise('i32 i32 i16 -> i32', (emitter, [a, b, c]) => aligned(emitter, a, b, c)),
  v_alignbyte_b32: bitwise('i32 i32 i16 -> i32', (emitter, [a, b, c]) =>
    aligned(emitter, a, b, concat([literalWord(3, 0n), c])),
  ),
  v_bfrev_b32: numeric('i32 -> i32', (emitter, [a]) => emitter.op('bitreverse', a)),
  v_bcnt_u32_b32: numeric('i32 i32 -> i32', (emitter, [a, b]) => emitter.op('add', emitter.op('ctpop', a), b)),
  v_ffbh_u32: numeric('i32 -> i32', (emitter, [a]) => firstOne(emitter, 'ctlz', a)),
  v_ffbl_b32: numeric('i32 -> i32', (emitter, [a]) => firstOne(emitter, 'cttz', a)),
  v_ffbh_i32: numeric('i32 -> i32', (emitter, [a]) => firstUnlikeSign(emitter, a)),
  v_mbcnt_lo_u32_b32: countBelow(0),
  v_mbcnt_hi_u32_b32: countBelow(1),
};
