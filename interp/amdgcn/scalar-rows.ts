import { i1, i32 } from '../ir/types.ts';
import { constant } from '../ir/values.ts';
import { either } from '../ptx/float-modifiers.ts';
import { concat, literalWord, slice, type Word, wordOf } from '../ptx/words.ts';
import { extracted, fieldMask, firstOne, firstUnlikeSign, shifted, wideProduct, withCarry } from './bit-formulas.ts';
import { comparison, prefixOf } from './integer-rows.ts';
import { bitwise, forEach, manyWords, numeric, type Row, type Rows, type Traits, type WordFormula } from './rows.ts';
import type { WaveEmitter } from './wave-emitter.ts';

/** It sets `scc` if its result is not zero. */
const testing = (signature: string, formula: WordFormula): Row =>
  manyWords(`${signature} scc`, (step, words) => {
    const result = formula(step.emitter, words, step);
    return [result, wordOf(step.emitter.isNonZero(result))];
  });

const logic: Readonly<Record<string, (emitter: WaveEmitter, a: Word, b: Word) => Word>> = {
  and: (emitter, a, b) => emitter.logic('and', a, b),
  or: (emitter, a, b) => emitter.logic('or', a, b),
  xor: (emitter, a, b) => emitter.logic('xor', a, b),
  nand: (emitter, a, b) => emitter.invert(emitter.logic('and', a, b)),
  nor: (emitter, a, b) => emitter.invert(emitter.logic('or', a, b)),
  xnor: (emitter, a, b) => emitter.invert(emitter.logic('xor', a, b)),
  andn1: (emitter, a, b) => emitter.logic('and', emitter.invert(a), b),
  orn1: (emitter, a, b) => emitter.logic('or', emitter.invert(a), b),
  andn2: (emitter, a, b) => emitter.logic('and', a, emitter.invert(b)),
  orn2: (emitter, a, b) => emitter.logic('or', a, emitter.invert(b)),
};

const relations = ['eq', 'lg', 'gt', 'ge', 'lt', 'le'];

function rowsOf(widthBits: number): Rows {
  const kind = `i${widthBits}`;
  const bit = (emitter: WaveEmitter, index: Word): Word => shifted(emitter, 'shl', literalWord(widthBits, 1n), index);
  const bitTest = (isSet: boolean): Row =>
    bitwise(`${kind} i32 -> scc`, (emitter, [a, b]) => {
      const found = slice(shifted(emitter, 'lshr', a, b), 0, 1);
      return isSet ? found : emitter.invert(found);
    });
  const field = (isSigned: boolean): Row =>
    testing(`${kind} i32 -> ${kind}`, (emitter, [a, b]) => extracted(emitter, a, b, slice(b, 16, 7), isSigned));
  const ones = (emitter: WaveEmitter, word: Word): Word =>
    emitter.fit(wordOf(emitter.op('ctpop', emitter.integer(word))), 32);
  const accumulates: Traits = { accumulates: true };
  return {
    's_mov_b*': bitwise(`${kind} -> ${kind}`, (_, [a]) => a),
    's_not_b*': testing(`${kind} -> ${kind}`, (emitter, [a]) => emitter.invert(a)),
    's_cselect_b*': bitwise(`${kind} ${kind} scc -> ${kind}`, (emitter, [a, b, c]) =>
      emitter.choose(emitter.read(c, i1), a, b),
    ),
    's_cmov_b*': bitwise(
      `${kind} scc ${kind} -> ${kind}`,
      (emitter, [a, c, b]) => emitter.choose(emitter.read(c, i1), a, b),
      accumulates,
    ),
    ...forEach(Object.keys(logic), (name) => ({
      [`s_*_b${widthBits}`]: testing(`${kind} ${kind} -> ${kind}`, (emitter, [a, b]) => logic[name](emitter, a, b)),
      [`s_*_saveexec_b${widthBits}`]: manyWords(`${kind} -> ${kind} scc`, (step, [a]) => {
        const names = ['exec_lo', 'exec_hi'].slice(0, widthBits / 32);
        const saved = step.wave.registers.getAll(names);
        const exec = logic[name](step.emitter, a, saved);
        step.writeTo(names, exec);
        return [saved, wordOf(step.emitter.isNonZero(exec))];
      }),
    })),
    's_lshl_b*': testing(`${kind} i32 -> ${kind}`, (emitter, [a, b]) => shifted(emitter, 'shl', a, b)),
    's_lshr_b*': testing(`${kind} i32 -> ${kind}`, (emitter, [a, b]) => shifted(emitter, 'lshr', a, b)),
    's_ashr_i*': testing(`${kind} i32 -> ${kind}`, (emitter, [a, b]) => shifted(emitter, 'ashr', a, b)),
    's_bfe_u*': field(false),
    's_bfe_i*': field(true),
    's_bfm_b*': bitwise(`i32 i32 -> ${kind}`, (emitter, [a, b]) => fieldMask(emitter, widthBits, a, b)),
    's_bitset0_b*': bitwise(
      `i32 ${kind} -> ${kind}`,
      (emitter, [a, b]) => logic.andn2(emitter, b, bit(emitter, a)),
      accumulates,
    ),
    's_bitset1_b*': bitwise(
      `i32 ${kind} -> ${kind}`,
      (emitter, [a, b]) => logic.or(emitter, b, bit(emitter, a)),
      accumulates,
    ),
    's_bitcmp0_b*': bitTest(false),
    's_bitcmp1_b*': bitTest(true),
    's_brev_b*': numeric(`${kind} -> ${kind}`, (emitter, [a]) => emitter.op('bitreverse', a)),
    's_bcnt1_i32_b*': testing(`${kind} -> i32`, (emitter, [a]) => ones(emitter, a)),
    's_bcnt0_i32_b*': testing(`${kind} -> i32`, (emitter, [a]) => ones(emitter, emitter.invert(a))),
    's_ff1_i32_b*': numeric(`${kind} -> i32`, (emitter, [a]) => firstOne(emitter, 'cttz', a)),
    's_flbit_i32_b*': numeric(`${kind} -> i32`, (emitter, [a]) => firstOne(emitter, 'ctlz', a)),
    [widthBits === 32 ? 's_flbit_i32' : 's_flbit_i32_i64']: numeric(`${kind} -> i32`, (emitter, [a]) =>
      firstUnlikeSign(emitter, a),
    ),
    ...forEach(['i', 'u'] as const, (sign) =>
      forEach(relations, (name) => ({
        [`s_cmp_*_${sign}${widthBits}`]: numeric(`${kind} ${kind} -> scc`, (emitter, [a, b]) =>
          emitter.test(comparison(name, sign), a, b),
        ),
      })),
    ),
  };
}

/** It sets `scc` on a signed overflow. The second source has so many bits. */
const signedSum = (op: 'add' | 'sub', secondBits: number, traits: Traits = {}): Row =>
  manyWords(
    'i32 i32 -> i32 scc',
    ({ emitter }, [first, second]) => {
      const [a, b] = [first, emitter.fit(slice(second, 0, secondBits), 32, true)].map((word) =>
        emitter.read(word, i32),
      );
      const result = emitter.op(op, a, b);
      const overflows = emitter.op(
        'xor',
        emitter.test('slt', result, a),
        emitter.test(op === 'add' ? 'slt' : 'sgt', b, 0),
      );
      return [wordOf(result), wordOf(overflows)];
    },
    traits,
  );

const extended = (fromBits: number): Row =>
  bitwise('i32 -> i32', (emitter, [a]) => emitter.fit(slice(a, 0, fromBits), 32, true));

export const scalarRows: Rows = {
  ...forEach([32, 64], rowsOf),
  s_add_u32: manyWords('i32 i32 -> i32 scc', (step, words) => withCarry(step, 'add', words)),
  s_sub_u32: manyWords('i32 i32 -> i32 scc', (step, words) => withCarry(step, 'sub', words)),
  s_addc_u32: manyWords('i32 i32 scc -> i32 scc', (step, words) => withCarry(step, 'add', words)),
  s_subb_u32: manyWords('i32 i32 scc -> i32 scc', (step, words) => withCarry(step, 'sub', words)),
  s_add_i32: signedSum('add', 32),
  s_sub_i32: signedSum('sub', 32),
  s_addk_i32: signedSum('add', 16, { updates: true }),
  s_movk_i32: extended(16),
  s_sext_i32_i16: extended(16),
  s_sext_i32_i8: extended(8),
  s_mul_i32: numeric('i32 i32 -> i32', (emitter, [a, b]) => emitter.op('mul', a, b)),
  s_mulk_i32: bitwise('i32 i32 -> i32', (emitter, [a, b]) => wideProduct(emitter, a, slice(b, 0, 16), 32, true), {
    updates: true,
  }),
  s_abs_i32: testing('i32 -> i32', (emitter, [a]) =>
    wordOf(emitter.operation('abs', [emitter.integer(a), emitter.integer(literalWord(1, 0n))])),
  ),
  ...forEach([1, 2, 3, 4], (count) => ({
    's_lshl*_add_u32': manyWords('i32 i32 -> i32 scc', ({ emitter }, words) => {
      const [a, b] = words.map((word) => emitter.integer(emitter.fit(word, 64)));
      const sum = wordOf(emitter.op('add', emitter.op('shl', a, count), b));
      return [slice(sum, 0, 32), wordOf(emitter.isNonZero(slice(sum, 32, 32)))];
    }),
  })),
  ...forEach(['ll', 'lh', 'hl', 'hh'], (halves) => ({
    's_pack_*_b32_b16': bitwise('i32 i32 -> i32', (_, words) =>
      concat(words.map((word, at) => slice(word, halves[at] === 'h' ? 16 : 0, 16))),
    ),
  })),
  ...forEach(['i', 'u'] as const, (sign) => ({
    's_mul_hi_*32': bitwise('i32 i32 -> i32', (emitter, [a, b]) =>
      slice(wideProduct(emitter, a, b, 64, sign === 'i'), 32, 32),
    ),
    's_min_*32': numeric('i32 i32 -> i32 scc', (emitter, [a, b]) => [
      emitter.op(`${prefixOf(sign)}min`, a, b),
      emitter.test(comparison('lt', sign), a, b),
    ]),
    // The manuals set `scc` for equal operands. Users report that hardware does not.
    's_max_*32': numeric('i32 i32 -> i32 scc', (emitter, [a, b]) => [
      emitter.op(`${prefixOf(sign)}max`, a, b),
      either(emitter, emitter.test('eq', a, b), emitter.test(comparison('gt', sign), a, b), constant(i1, 1n)),
    ]),
    ...forEach(relations, (name) => ({
      [`s_cmpk_*_${sign}32`]: bitwise('i32 i32 -> scc', (emitter, [a, b]) => {
        const immediate = emitter.fit(slice(b, 0, 16), 32, sign === 'i');
        return wordOf(emitter.test(comparison(name, sign), emitter.integer(a), emitter.integer(immediate)));
      }),
    })),
  })),
};
