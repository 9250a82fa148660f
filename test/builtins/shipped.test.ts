import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { isDefined, programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { verifyModule } from '../../interp/ir/verify/verifier.ts';
import { linker } from '../../src/builtins/linker.ts';
import { needShared, needTools } from '../support/environment.ts';
import { readTestFloat } from '../support/testfloat.ts';
import { calling, runLinked } from './support.ts';

const hex = (bits, digits = 4) => `0x${bits.toString(16).padStart(digits, '0')}`;
const modes = ['', '_rte', '_rtz', '_rtp', '_rtn'];

const withEach = (names, operands) => names.split(' ').map((name) => `${name}(${operands})`);

function moreCalls(n) {
  const [f, i, u] = ['float', 'int', 'ulong'].map((type) => `(${type}${n})1`);
  const ofOne =
    'acosh acospi asinh asinpi atanh atanpi cbrt cospi erf erfc expm1 ilogb lgamma log1p logb rsqrt sinpi tanpi tgamma ' +
    'degrees radians sign isnan isinf isfinite isnormal signbit native_recip native_rsqrt half_sin half_sqrt';
  const ofTwo =
    'atan2pi fdim hypot maxmag minmag nextafter powr remainder max min step isequal islessgreater native_divide half_powr';
  return [
    ...[withEach(ofOne, f), withEach(ofTwo, `${f}, ${f}`), withEach('mix smoothstep bitselect', `${f}, ${f}, ${f}`)],
    ...[withEach('pown rootn', `${f}, ${i}`), withEach('fract modf sincos', `${f}, (global float${n} *)0`)],
    ...[`frexp(${f}, (local int${n} *)0)`, `remquo(${f}, ${f}, (private int${n} *)0)`, `select(${f}, ${f}, ${i})`],
    ...[`nan(${u})`, `mul24(${i}, ${i})`, `upsample(${i}, (uint${n})1)`, `any(${i})`, `convert_double${n}_rtz(${u})`],
    ...[i, u].flatMap((x) => [
      withEach(`abs clz popcount convert_char${n}_sat convert_uint${n}`, x),
      withEach('abs_diff add_sat sub_sat hadd rhadd max min mul_hi rotate', `${x}, ${x}`),
      withEach('clamp mad_hi mad_sat', `${x}, ${x}, ${x}`),
    ]),
    withEach(`convert_ulong${n} convert_short${n}_sat_rte`, f),
    n > 4 ? [] : withEach('length normalize fast_length fast_normalize', f),
    n > 4 ? [] : withEach(`dot distance fast_distance${n > 2 ? ' cross' : ''}`, `${f}, ${f}`),
  ].flat();
}

function openClCalls(n) {
  const h = `(half${n})1`;
  const sources = 'half float double char uchar short ushort int uint long ulong'.split(' ');
  return [
    ...moreCalls(n),
    ...'fabs sqrt floor ceil trunc round rint sin exp2 log'.split(' ').map((name) => `${name}(${h})`),
    ...'fmod fmin fmax copysign pow'.split(' ').map((name) => `${name}(${h}, ${h})`),
    ...'fma mad clamp'.split(' ').map((name) => `${name}(${h}, ${h}, ${h})`),
    ...[`fmin(${h}, (half)1)`, `ldexp(${h}, 1)`, `ldexp(${h}, (int${n})1)`, `convert_float${n}(${h})`],
    ...modes.flatMap((mode) => sources.map((type) => `convert_half${n}${mode}((${type}${n})1)`)),
    ...['global', 'local', 'private', 'constant'].flatMap((space) => {
      const p = `(${space} half *)0`;
      const forms = n ? ['_half', 'a_half'] : ['_half'];
      const loads = [...forms, ...(n ? [''] : [])].map((form) => `vload${form}${n}(0, ${p})`);
      const stores = forms.flatMap((form) =>
        modes.flatMap((mode) => ['float', 'double'].map((type) => `vstore${form}${n}${mode}((${type}${n})1, 0, ${p})`)),
      );
      return space === 'constant' ? loads : [...loads, ...stores, ...(n ? [`vstore${n}(${h}, 0, ${p})`] : [])];
    }),
  ];
}

test.for([
  ['spir64', 'CL1.2'],
  ['spir', 'CL2.0'],
])("every builtin gets a body under clang's name for it on %s in %s", ([target, standard], context) => {
  needTools(context, 'clang-22');
  const calls = ['', 2, 3, 4, 8, 16].flatMap(openClCalls);
  const input = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nvoid f(void) { ${calls.join(';\n')}; }`;
  const words = ['-x', 'cl', `-cl-std=${standard}`, '-target', target, '-w', '-O0', '-S', '-emit-llvm', '-o', '-', '-'];
  const module = readModule(execFileSync('clang-22', words, { input, encoding: 'utf8' }));
  const declared = [...module.functions.keys()].filter((name) => name.startsWith('_Z'));
  expect(declared.length).toBeGreaterThan(500);
  const linked = linker([])(programOf(module, 'f')).module;
  expect(declared.filter((name) => !isDefined(linked.functions.get(name)))).toEqual([]);
  verifyModule(linked);
});

function halfValue(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const magnitude = exponent === 31 ? Infinity : (fraction + (exponent ? 1024 : 0)) * 2 ** (Math.max(exponent, 1) - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}

/** A directed result is TestFloat's nearest one, or its neighbour if that lies on the wrong side of the value. */
function directed(mode, value, nearest) {
  const negative = nearest >= 0x8000;
  const away = mode === (negative ? '_rtn' : '_rtp');
  const excess = Math.abs(halfValue(nearest)) - Math.abs(value);
  if (mode === '_rte') return nearest;
  return nearest + (away ? Number(excess < 0) : -Number(excess > 0));
}

test.for([
  ['f32', 'f', 'float', (bits) => new Float32Array(Uint32Array.of(Number(bits)).buffer)[0]],
  ['f64', 'd', 'double', (bits) => new Float64Array(BigUint64Array.of(bits).buffer)[0]],
  ['i32', 'i', 'i32', (bits) => Number(BigInt.asIntN(32, bits))],
  ['ui64', 'm', 'i64', Number],
])('conversions from %s round as TestFloat implies', ([suite, code, type, numberOf], context) => {
  needShared(context, 'testfloat');
  const all = readTestFloat(`${suite}_to_f16`).filter(({ operands }) => !Number.isNaN(numberOf(operands[0])));
  const cases = all.filter((_, index) => index % Math.ceil(all.length / 1500) === 0);
  const rows = cases.map(({ operands }) => hex(operands[0]));
  for (const mode of modes.slice(1)) {
    const wanted = cases.map(({ operands, expected }) => hex(directed(mode, numberOf(operands[0]), Number(expected))));
    const converted = runLinked(calling(`_Z16convert_half${mode}${code}`, 'half', [type]), rows);
    expect(converted.map(({ value }) => value)).toEqual(wanted);
    if (type.startsWith('i')) continue;
    const store = calling(`_Z15vstore_half${mode}${code}mPU3AS1Dh`, 'void', [type, 'i64', 'ptr addrspace(1)']);
    const stored = runLinked(
      store,
      rows.map((row) => `${row}, 1, [0x7e01, 0x7e01]`),
    );
    expect(stored.map(({ memory }) => memory['%a2'])).toEqual(wanted.map((bits) => ['0x7e01', bits]));
  }
});

const eight = '1, [0, 1, 2, 3, 4, 5, 6, 7]';

test.for([
  ['_Z11vload_half3mPKDh', '<3 x float>', ['i64', 'ptr'], eight, ['0x40400000', '0x40800000', '0x40a00000']],
  ['_Z12vloada_half3mPKDh', '<3 x float>', ['i64', 'ptr'], eight, ['0x40800000', '0x40a00000', '0x40c00000']],
  ['_Z4fmaxDv2_DhDh', '<2 x half>', ['<2 x half>', 'half'], '[nan, 3], 2', ['0x4000', '0x4200']],
  ['_Z3fmaDhDhDh', 'half', ['half', 'half', 'half'], '0x3c01, 0x3c01, 0xbc02', '0x0010'],
  ['_Z5clampDhDhDh', 'half', ['half', 'half', 'half'], '5, 1, 2', '0x4000'],
  [
    '__builtin_spirv_OpFRem_v2f16_v2f16',
    '<2 x half>',
    ['<2 x half>', '<2 x half>'],
    '-5, 5, 2, -2',
    ['0xbc00', '0x3c00'],
  ],
  ['fmodf', 'float', ['float', 'float'], '-5, 2', '0xbf800000'],
  ['ldexpf16', 'half', ['half', 'i32'], '1, -24', '0x0001'],
  ['lround', 'i32', ['double'], '2.5', '0x00000003'],
  ['roundevenf', 'float', ['float'], '2.5', '0x40000000'],
])('%s gives the value that its standard asks for', ([name, result, types, args, value]) => {
  expect(runLinked(calling(name, result, types), [args])[0].value).toEqual(value);
});
