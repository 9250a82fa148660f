import { expect, test } from 'vitest';
import { calling, runLinked } from './support.ts';

const irTypes = { h: 'half', f: 'float', d: 'double', c: 'i8', s: 'i16', i: 'i32', l: 'i64' };
const typeOf = (word) =>
  word === 'p' ? 'ptr' : word.length > 1 ? `<${word[0]} x ${irTypes[word[1]]}>` : irTypes[word];

function run(name, signature, args) {
  const [result, ...types] = signature.split(' ').map(typeOf);
  return runLinked(calling(name, result, types), [args])[0];
}

/** The bits of a value of the result's type. */
const literal = (signature, text) => {
  const type = typeOf(signature.split(' ')[0]);
  return runLinked(`define ${type} @f(${type} %x) { ret ${type} %x }`, [text])[0].value;
};

// From C's Annex F and the OpenCL specification.
test.for([
  ['fdimf', 'f f f', 'inf, inf', '0'],
  ['fdim', 'd d d', '5, 3', '2'],
  ['remainderf', 'f f f', '5, 2', '1'],
  ['remainderf', 'f f f', '7, 2', '-1'],
  ['remainderf', 'f f f', '-6, 3', '-0.0'],
  ['remainderf16', 'h h h', '65504, 40000', '-14496'],
  ['remainder', 'd d d', '3, inf', '3'],
  ['logbf', 'f f', '0x00000001', '-149'],
  ['logbf', 'f f', '-0.0', '-inf'],
  ['ilogb', 'i d', '-inf', '2147483647'],
  ['nextafterf', 'f f f', '0, -1', '0x80000001'],
  ['nextafterf', 'f f f', '-1, 0', '0xbf7fffff'],
  ['nextafterf', 'f f f', 'inf, 0', '0x7f7fffff'],
  ['hypotf', 'f f f', 'nan, -inf', 'inf'],
  ['cbrtf', 'f f', '-27', '-3'],
  ['atanhf', 'f f', '-1', '-inf'],
  ['log1pf', 'f f', '-0.0', '-0.0'],
  ['tgammaf', 'f f', '6', '120'],
  ['__truncdfbf2', 's d', '1.5', '0x3fc0'],
  ['_Z5sinpif', 'f f', '-3', '-0.0'],
  ['_Z5cospif', 'f f', '1.5', '0'],
  ['_Z5tanpif', 'f f', '1', '-0.0'],
  ['_Z5tanpif', 'f f', '1.5', '-inf'],
  ['_Z5rootnfi', 'f f i', '-8, 3', '-2'],
  ['_Z5rootnfi', 'f f i', '-0.0, -3', '-inf'],
  ['_Z4pownfi', 'f f i', 'nan, 0', '1'],
  ['_Z4powrff', 'f f f', '-0.0, -3', 'inf'],
  ['_Z6maxmagff', 'f f f', '-3, 2', '-3'],
  ['_Z4signf', 'f f', '-0.0', '-0.0'],
  ['_Z4signf', 'f f', 'nan', '0'],
  ['_Z4stepfDv2_f', '2f f 2f', '1, [0.5, 1]', '[0, 1]'],
  ['_Z10smoothstepfff', 'f f f f', '0, 4, 1', '0.15625'],
  ['_Z3dotDv2_fS_', 'f 2f 2f', '[1, 2], [3, 4]', '11'],
  ['_Z5crossDv4_fS_', '4f 4f 4f', '[1, 2, 3, 9], [4, 5, 6, 9]', '[-3, 6, -3, 0]'],
  ['_Z8distanceDv2_fS_', 'f 2f 2f', '[4, 5], [1, 1]', '5'],
  ['_Z9normalizeDv2_f', '2f 2f', '[-inf, 3]', '[-1, 0]'],
  ['_Z5isnanDh', 'i h', 'nan', '1'],
  ['_Z7signbitDv2_Dh', '2s 2h', '[-0.0, 1]', '[-1, 0]'],
  ['_Z10isnotequalff', 'i f f', 'nan, nan', '1'],
  ['_Z3anyDv2_i', 'i 2i', '[1, 2]', '0'],
  ['_Z6selectffi', 'f f f i', '1, 2, 1', '2'],
  ['_Z6selectDv2_fS_Dv2_i', '2f 2f 2f 2i', '[1, 1], [2, 2], [1, -1]', '[1, 2]'],
  ['_Z9bitselectccc', 'c c c c', '0x0f, 0xf0, 0x3c', '0x33'],
  ['_Z8shuffle2Dv2_fS_Dv2_j', '2f 2f 2f 2i', '[1, 2], [3, 4], [7, 0]', '[4, 1]'],
  ['_Z3absc', 'c c', '-128', '0x80'],
  ['_Z8abs_diffcc', 'c c c', '-128, 127', '0xff'],
  ['_Z5rhaddhh', 'c c c', '0xff, 0xfe', '0xff'],
  ['_Z4haddcc', 'c c c', '-1, -2', '-2'],
  ['_Z6mul_himm', 'l l l', '-1, -1', '-2'],
  ['_Z7mad_satsss', 's s s s', '200, -200, 5', '-32768'],
  ['_Z5mad24iii', 'i i i i', '-3, 4, 1', '-11'],
  ['_Z6rotatehh', 'c c c', '0x81, 9', '3'],
  ['_Z8upsamplech', 's c c', '-1, 2', '0xff02'],
  ['_Z3clzs', 's s', '0', '16'],
  ['_Z17convert_uchar_sati', 'c i', '-5', '0'],
  ['_Z15convert_int_satj', 'i i', '-1', '2147483647'],
  ['_Z15convert_int_rtnf', 'i f', '-1.5', '-2'],
  ['_Z17convert_float_rtzl', 'f l', '0x7fffffffffffffff', '0x5effffff'],
  ['_Z17convert_float_rtnl', 'f l', '-16777217', '-16777218'],
  ['_Z18convert_double_rtpm', 'd l', '0x0020000000000001', '0x4340000000000001'],
])('%s (%s) of %s is %s', ([name, signature, args, wanted]) => {
  expect(run(name, signature, args).value).toEqual(literal(signature, wanted));
});

test.for([
  ['modff', 'f f p', '-inf, [0]', '-0.0', '0xff800000'],
  ['frexpf', 'f f p', '12, [0]', '0.75', '0x00000004'],
  ['remquof', 'f f f p', '-7, 2, [0]', '1', '0xfffffffc'],
  ['_Z5fractfPf', 'f f p', '0x80000001, [0]', '0x3f7fffff', '0xbf800000'],
  ['_Z5frexpfPi', 'f f p', 'inf, [7]', 'inf', '0x00000000'],
])('%s (%s) of %s is %s, and stores %s', ([name, signature, args, wanted, stored]) => {
  const { value, memory } = run(name, signature, args);
  expect([value, ...Object.values(memory).flat()]).toEqual([literal(signature, wanted), stored]);
});

// What glibc gives.
test.for([
  ['erf', 0.001, 0.0011283787909692365],
  ['erf', 0.99, 0.8385080695553698],
  ['erf', -2.5, -0.999593047982555],
  ['erfc', 0.99, 0.1614919304446302],
  ['erfc', 1, 0.15729920705028513],
  ['erfc', 20.1, 9.735977140428878e-178],
  ['tgamma', 0.001, 999.4237724845956],
  ['tgamma', 7.3, 1271.4236336639085],
  ['tgamma', 170.5, 5.562092414560001e305],
  ['tgamma', -20.25, -8.569032663885129e-19],
  ['lgamma', 0.3, 1.0957979948180756],
  ['lgamma', 10000000000.0, 220258509288.81058],
  ['lgamma', -200.5, -864.7382878706798],
])('%s(%d) is about %d', ([name, x, wanted]) => {
  const [value] = new Float64Array(BigUint64Array.of(BigInt(run(name, 'd d', String(x)).value)).buffer);
  expect(Math.abs(value / wanted - 1)).toBeLessThan(name === 'erf' ? 2 ** -51 : 2 ** -46);
});

test.for([
  ['llvm.aarch64.neon.frecps.f16', 'h h h', '1, 2'],
  ['vendor', 'h h', '1'],
  ['_Z11convert_intf', 'i f', 'inf'],
])('the value of %s is not made up', ([name, signature, args]) => {
  expect(run(name, signature, args)).toMatchObject({
    value: 'undecided',
    reason: expect.stringMatching(/not modelled/),
  });
});
