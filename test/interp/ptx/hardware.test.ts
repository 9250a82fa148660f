import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Unsupported } from '../../../interp/base/errors.ts';
import { toNumber } from '../../../interp/float/arithmetic.ts';
import { programOf } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { parsePtx } from '../../../interp/ptx/parser.ts';
import { ptxType } from '../../../interp/ptx/syntax.ts';
import { translatePtx } from '../../../interp/ptx/translate.ts';
import { Exploration } from '../../../interp/reference/chooser.ts';
import { Interpreter } from '../../../interp/reference/interpreter.ts';
import { Indeterminate, openOptions, Pending, rounded, sampleOf } from '../../../interp/reference/lanes.ts';
import { inputShape } from '../../../interp/signature/shape.ts';

// What a GPU computed, as scripts/ptx-vectors/record.py wrote it down.
const file = process.env.PTX_VECTORS ?? new URL('../../fixtures/ptx/h200.json.gz', import.meta.url);
const recording = JSON.parse(gunzipSync(readFileSync(file)).toString());

const numbers = (text) => text.split(' ').map((digits) => BigInt(`0x${digits}`));
const hex = (values) => values.map((value) => value.toString(16)).join(' ');
const tables = new Map(Object.entries(recording.operands).map(([name, columns]) => [name, columns.map(numbers)]));

const registerBits = (type) => (type === 'count' ? 32 : Math.max(16, ptxType(type)?.widthBits ?? 0));

/** The form as a function on bit patterns, with the registers that the recorder gave it. */
function translate({ code, result, sources }) {
  const bits = registerBits(result);
  const inputs = sources.map((type, index) => ({ name: 'abce'[index], bits: registerBits(type) }));
  const parameters = inputs.map(({ name, bits }) => `i${bits} %${name}`);
  const old = programOf(readModule(`define i${bits} @f(${parameters}) {\n  ret i${bits} 0\n}`), 'f');
  const ptx = parsePtx(`.version 8.8 .target ${recording.arch} .address_size 64
    .func (.param .b${bits} out) f(${inputs.map(({ name, bits }) => `.param .b${bits} in_${name}`)}) {
      ${inputs.map(({ name, bits }) => `.reg .b${bits} ${name}; ld.param.b${bits} ${name}, [in_${name}];`).join(' ')}
      .reg .b${bits} d, t; .reg .b16 lo, hi; .reg .pred p, q;
      ${code};
      st.param.b${bits} [out], d;
      ret;
    }`);
  return new Interpreter(translatePtx(ptx, old), inputShape(old));
}

/** The result for each way of making the model's choices, with the settings under which PTX is judged. */
function* results(interpreter, operands, device) {
  const settings = { side: 'new', maxSteps: 100_000, fuses: true, ownNans: true, modelled: true, device };
  const run = (chooser) => interpreter.run(operands, { ...settings, chooser });
  for (const { lanes, doubt } of new Exploration(run, () => 1000)) {
    const sample = sampleOf(lanes[0]);
    const isExact = !doubt && !(lanes[0] instanceof Indeterminate);
    for (const option of sample instanceof Pending ? openOptions(sample) : [sample])
      yield { bits: rounded(option), isExact };
  }
}

function lanesOf(typeName, bits) {
  const { element, count } = ptxType(typeName);
  const lane = (index) => BigInt.asUintN(element.widthBits, bits >> BigInt(index * element.widthBits));
  return Array.from({ length: count }, (_, index) => toNumber(element.format, lane(index)));
}

/** The ISA bounds no sine or cosine past 100π, and no quotient by a subnormal. */
function isUnbounded(code, [first, last]) {
  return /^(?:sin|cos)/.test(code)
    ? Math.abs(first) > 100 * Math.PI
    : /^div\.approx/.test(code) && Math.abs(last) < 2 ** -126;
}

/** Whether each lane lies between the results of the two devices that err the most. */
function isWithinBounds({ code, result }, interpreter, operands, observed) {
  const sources = operands.map((operand) => lanesOf(result, operand));
  const [low, high] = ['low', 'high'].map((end) => {
    const [{ bits }] = results(interpreter, operands, () => end);
    return lanesOf(result, bits);
  });
  return lanesOf(result, observed).every(
    (value, lane) =>
      isUnbounded(
        code,
        sources.map((source) => source[lane]),
      ) || (Object.is(low[lane], high[lane]) ? Object.is(value, low[lane]) : low[lane] <= value && value <= high[lane]),
  );
}

/** Only where the ISA promises no particular value may the model decline to give one. */
function allows(form, operands, { bits, isExact }, observed) {
  if (/^(?:div|rem)\.[su]\d/.test(form.code) && operands[1] === 0n) return typeof bits === 'bigint';
  return isExact && bits === observed;
}

/** The first vector of the form that the model does not allow, and how many there are. */
function disagreement(form) {
  const interpreter = translate(form);
  const columns = tables.get(form.operands);
  const wrong = numbers(form.results).flatMap((observed, row) => {
    const operands = columns.map((column) => column[row]);
    if (/\.(?:approx|full)\./.test(form.code) && isWithinBounds(form, interpreter, operands, observed)) return [];
    const modelled = new Set();
    for (const result of results(interpreter, operands)) {
      if (allows(form, operands, result, observed)) return [];
      modelled.add(result.bits);
    }
    return `${hex(operands)} gives ${hex([observed])}, not ${hex([...modelled])}`;
  });
  return wrong.length === 0 ? [] : `${form.code}: ${wrong[0]} (${wrong.length} vectors)`;
}

// Taking a pattern out of this list puts its vectors into force.
const notRead = [/^fma\.r[zmp]\.(?:(?!f32)\w+\.)*bf16/, /f64 d, a, 0f/];
const isRead = ({ code }) => !notRead.some((pattern) => pattern.test(code));
const mnemonicOf = ({ code }) => /\w+/.exec(code)[0];

describe(`against an ${recording.gpu}`, () => {
  const read = recording.forms.filter(isRead);
  test.each([...new Set(read.map(mnemonicOf))])('the model allows every result of %s', (mnemonic) =>
    expect(read.filter((form) => mnemonicOf(form) === mnemonic).flatMap(disagreement)).toEqual([]),
  );

  test.each(notRead)('%s is recorded, and unsupported', (pattern) => {
    const forms = recording.forms.filter(({ code }) => pattern.test(code));
    expect(forms).not.toEqual([]);
    for (const form of forms) expect(() => translate(form), form.code).toThrow(Unsupported);
  });
});
