import { expect, test } from 'vitest';
import { backend, checkText, needTarget, script, verdictsOf } from './cpu-support.ts';

const constrained = (op, type, operands, mode = 'dynamic') =>
  `call ${type} @llvm.experimental.constrained.${op}(${operands}, metadata !"round.${mode}", metadata !"fpexcept.ignore") strictfp`;
const strict = (name, type, parameters, body) =>
  `define ${type} @${name}(${parameters}) strictfp {\n ${body}\n ret ${type} %${name}\n}\n`;
const floats = 'float %a, float %b';
const quotient = (name, mode, before = '') =>
  strict(name, 'float', floats, `${before}\n %${name} = ${constrained('fdiv', 'float', floats, mode)}`);

/** It multiplies by -1 twice, which is right to nearest and wrong upward and downward. */
const mirroring = script(
  'mirroring-llc',
  `sed -e 's/^  %mirrored = \\(.*\\)float %a,\\(.*\\)/  %n = fneg float %a\\n  %q = \\1float %n,\\2\\n  %mirrored = fneg float %q/' \\
    -e '/call void @llvm.set.rounding(i32 0)/d' \\
    -e 's/%bits = fcmp oeq float %a, .*/%bits = call i1 @llvm.is.fpclass.f32(float %a, i32 96)/' | llc-22 "$@"`,
);

test.for(['x86_64', 'aarch64', 'riscv64', 's390x'])('code for %s runs in each rounding mode', async (name, context) => {
  needTarget(context, 22, name);
  const rulings = await checkText(
    backend('llc-22', name),
    `${quotient('dynamic')}${quotient('upward', 'upward')}${quotient('away', 'tonearestaway')}
    ${quotient('set', 'downward', '%e = call i32 @fesetround(i32 1024) strictfp')}
    ${strict('fused', 'float', floats, `%fused = ${constrained('fma', 'float', `${floats}, float %a`)}`)}
    declare i32 @fesetround(i32)`,
  );
  expect(verdictsOf(rulings)).toEqual({
    dynamic: 'passed',
    upward: 'passed',
    away: 'unsupported',
    set: 'passed',
    fused: 'passed',
  });
});

test('our helpers round in the mode of the processor', async (context) => {
  needTarget(context, 22, 'x86_64');
  const narrowing = (from) =>
    strict(from, 'half', `${from} %a`, `%${from} = ${constrained('fptrunc', 'half', `${from} %a`)}`);
  const even = '%even = call float @llvm.experimental.constrained.roundeven(float %a, metadata !"fpexcept.ignore")';
  const text = narrowing('float') + narrowing('double') + strict('even', 'float', 'float %a', even);
  expect(verdictsOf(await checkText(backend('llc-22'), text))).toEqual({
    float: 'passed',
    double: 'passed',
    even: 'passed',
  });
});

test('a fault that needs a rounding or flushing mode is found', async (context) => {
  needTarget(context, 22, 'x86_64');
  const isZero = (fn, name, mode) =>
    `define i1 @${fn}(float %a) "denormal-fp-math"="${mode}" {\n %${name} = fcmp oeq float %a, 0.0\n ret i1 %${name}\n}\n`;
  const rulings = await checkText(
    backend(mirroring),
    `${quotient('mirrored')}
    define void @unset() strictfp {\n call void @llvm.set.rounding(i32 0) strictfp\n ret void\n}
    declare void @llvm.set.rounding(i32)
    ${isZero('bits', 'bits', 'preserve-sign')}${isZero('flushed', 'r', 'preserve-sign')}${isZero('ieee', 'bits', 'ieee')}`,
  );
  expect(verdictsOf(rulings)).toEqual({
    mirrored: 'mismatch',
    unset: 'mismatch',
    bits: 'mismatch',
    flushed: 'passed',
    ieee: 'passed',
  });
  expect(rulings.mirrored.findings[0].mismatch.before.rounding).toMatch(/^(?:up|down)ward$/);
});

test('a target without rounding modes is tested only to nearest', async (context) => {
  needTarget(context, 22, 'wasm32');
  const rulings = await checkText(backend('llc-22', 'wasm32'), quotient('dynamic') + quotient('upward', 'upward'));
  expect(verdictsOf(rulings)).toEqual({ dynamic: 'passed', upward: 'unsupported' });
  expect(rulings.upward.reason).toContain('round.upward');
});
