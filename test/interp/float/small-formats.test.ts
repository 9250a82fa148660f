import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { mark } from '../../../interp/batch/marks.ts';
import { convert } from '../../../interp/float/arithmetic.ts';
import { bfloat, formats, isNan } from '../../../interp/float/format.ts';
import { smallFormats } from '../../../interp/float/small-formats.ts';
import { programOf } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { parsePtx } from '../../../interp/ptx/parser.ts';
import { translatePtx } from '../../../interp/ptx/translate.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { fixturePath } from '../../support/environment.ts';
import { argumentSlots } from '../batch/support.ts';

// Each line of the two files is a conversion, and a digest of its results on all inputs. The programs lie beside them.
const linesOf = (name) =>
  readFileSync(fixturePath(`fp8/${name}.txt`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' '));

/** Runs a function of one word on `count` inputs. Both engines have the one formula for these conversions. */
function digestOf(program, count, wordAt, named) {
  const slots = argumentSlots(program);
  const inputs = new InputBatch(slots, count);
  for (let at = 0; at < count; at++) inputs.columns[0][at] = wordAt(at);
  const [{ low, marks }] = compileBatch(program, { slots, objects: [] }).run(inputs).lanes;
  let hash = 0x811c9dc5;
  for (let at = 0; at < count; at++) hash = Math.imul(hash ^ named(low[at], marks[at]), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

const calling = (result, parameter, call) =>
  programOf(readModule(`define ${result} @f(${parameter} %a) { %r = call ${result} ${call}  ret ${result} %r }`), 'f');

describe('the intrinsics agree with MPFR', () => {
  const lines = linesOf('mpfr');
  const same = (at) => at;

  test.for(lines.filter(([way]) => way === 'to'))('%s %s from every %s, %s, saturating %s', (line) => {
    const [, name, type, mode, saturates, digest] = line;
    const rest = `metadata !"${name}", metadata !"round.${mode}", i1 ${saturates}`;
    const program = calling('i8', type, `@llvm.convert.to.arbitrary.fp(${type} %a, ${rest})`);
    const nans = smallFormats[name].nans.map(Number);
    const named = (bits, marks) => (marks & mark.poison ? 0x101 : nans.includes(bits) ? 0x100 : bits);
    expect(digestOf(program, 65_536, same, named)).toBe(digest);
  });

  test.for(lines.filter(([way]) => way === 'from'))('%s every %s', ([, name, digest]) => {
    for (const format of [formats.half, bfloat, formats.float]) {
      const program = calling(format.name, 'i8', `@llvm.convert.from.arbitrary.fp(i8 %a, metadata !"${name}")`);
      const named = (bits) => (isNan(format, BigInt(bits)) ? 0x7fff : Number(convert(format, bfloat, BigInt(bits))));
      expect(digestOf(program, 256, same, named), format.name).toBe(digest);
    }
  });
});

describe("PTX's cvt agrees with CUDA's host code", () => {
  const old = programOf(readModule('define i32 @f(i32 %a) {\n  ret i32 0\n}'), 'f');
  const someFloat = (at) => ((at >> 2) << 18) | [0, 1, 0x20000, 0x3ffff][at & 3];

  test.for(linesOf('cuda'))('%s', ([opcode, digest]) => {
    const [to, from] = opcode.split('.').slice(-2);
    const ptx = parsePtx(`.version 8.8 .target sm_100a .address_size 64
      .func (.param .b32 r) f(.param .b32 p) {
        .reg .b32 a, d;
        ld.param.b32 a, [p];
        ${opcode} d, ${from === 'f32' ? 'a, a' : 'a'};
        st.param.b32 [r], d;
        ret;
      }`);
    const decodes = to.endsWith('f16x2');
    const lowLane = decodes ? 0xffff : to === 'e2m1x2' ? 0xf : 0xff;
    const named = (bits) => (to === 'f16x2' && (bits & 0x7fff) > 0x7c00 ? 0x7fff : bits & lowLane);
    const wordAt = from === 'f32' ? someFloat : (at) => at;
    expect(digestOf(translatePtx(ptx, old), decodes ? 256 : 65_536, wordAt, named)).toBe(digest);
  });
});
