import { bfloatType, doubleType, floatType, halfType, i16, i32, i64, type Type, vectorType } from '../ir/types.ts';
import { type Assembly, constraintFor } from './assembly.ts';
import { registerBitsOf } from './ptx-function.ts';

/** An intrinsic of `llvm.nvvm.` that stands for one PTX instruction. */
export interface NvvmIntrinsic {
  readonly name: string;
  /** Those of one operation, whatever their types and modifiers. */
  readonly family: string;
  readonly assembly: Assembly;
  /** Before LLVM 17, a bfloat and a pair of them were passed as integers, which fit too. */
  readonly result: Type;
  readonly operands: readonly Type[];
  /** The first version of LLVM, of those from 13 on, that has it under this name. Undefined for another spelling. */
  readonly since: number | undefined;
}

const types: Readonly<Record<string, Type>> = {
  f16: halfType,
  f16x2: vectorType(2, halfType),
  bf16: bfloatType,
  bf16x2: vectorType(2, bfloatType),
  f32: floatType,
  f64: doubleType,
  ...{ s16: i16, u16: i16, b16: i16, e4m3x2: i16, e5m2x2: i16 },
  ...{ s32: i32, u32: i32, b32: i32, tf32: i32, s64: i64, u64: i64, b64: i64 },
};

/** How a PTX type is spelled in most names, and in those of overloaded intrinsics. */
const letters: Readonly<Record<string, string>> = {
  ...{ f32: 'f', f64: 'd', s16: 's', u16: 'us', s32: 'i', u32: 'ui', s64: 'll', u64: 'ull' },
};
const suffixOf = (type: string): string => letters[type] ?? type;
const overloadOf = (type: string): string => (type.endsWith('x2') ? `v2${type.slice(0, -2)}` : type);

/** Every way to join one word of each list. */
const joined = (...lists: readonly (readonly string[])[]): string[] =>
  lists.reduce<string[]>((heads, words) => heads.flatMap((head) => words.map((word) => head + word)), ['']);

const roundings = ['.rn', '.rz', '.rm', '.rp'];
const ftz = ['', '.ftz'];
const halves = ['f16', 'f16x2'];
const bfloats = ['bf16', 'bf16x2'];
const integers = ['s32', 'u32', 's64', 'u64'];

function* declared(): Generator<NvvmIntrinsic> {
  /** `ptx` is an opcode that takes the operands in their order, or else a whole template. */
  const entry = (name: string, ptx: string, signature: readonly string[], since?: number): NvvmIntrinsic => {
    const [result, ...operands] = signature.map((type) => types[type]);
    const template = ptx.includes('$') ? ptx : `${ptx} ${signature.map((_, at) => `$${at}`).join(', ')};`;
    const constraints = `=${[result, ...operands].map((type) => constraintFor(registerBitsOf(type)))}`;
    return {
      name: `llvm.nvvm.${name}`,
      family: name.split('.')[0],
      assembly: { template, constraints },
      result,
      operands,
      since: since && signature.some((type) => bfloats.includes(type)) ? Math.max(since, 17) : since,
    };
  };
  /** `stem`, each of the modifiers, and then the type. */
  function* onType(
    [stem, mnemonic = stem]: readonly string[],
    count: number,
    modifiers: readonly string[],
    typeNames: readonly string[],
    since?: number,
    spell = suffixOf,
  ): Generator<NvvmIntrinsic> {
    for (const type of typeNames) {
      const signature = new Array<string>(count + 1).fill(type);
      for (const each of modifiers)
        yield entry(
          `${stem}${each}.${spell(type)}`,
          `${mnemonic}${each.replace('nan', 'NaN')}.${type}`,
          signature,
          since,
        );
    }
  }

  for (const [stem, count] of Object.entries({ add: 2, mul: 2, div: 2, fma: 3, rcp: 1, sqrt: 1 })) {
    yield* onType([stem], count, joined(roundings, ftz), ['f32'], 13);
    yield* onType([stem], count, roundings, ['f64'], 13);
  }
  yield* onType(['add'], 2, joined(roundings, ftz, ['.sat']), ['f32'], 22);
  yield* onType(['fma'], 3, joined(roundings, ftz, ['.sat']), ['f32'], 22);
  yield* onType(['fma'], 3, joined(['.rn'], ftz, ['', '.sat', '.relu']), halves, 15);
  yield* onType(['fma'], 3, ['.rn', '.rn.relu'], bfloats, 15);
  for (const stem of ['add', 'mul'])
    yield* onType([stem], 2, joined(['.rn'], ftz, ['.sat']), halves, undefined, overloadOf);
  yield entry('sqrt.f', 'sqrt.rn.f32', ['f32', 'f32'], 13);

  for (const names of [
    ['fmin', 'min'],
    ['fmax', 'max'],
  ]) {
    const later = joined(['', '.nan'], ['', '.xorsign.abs']);
    yield* onType(names, 2, ftz, ['f32'], 13);
    yield* onType(names, 2, [''], ['f64'], 13);
    yield* onType(names, 2, joined(ftz, later.slice(1)), ['f32'], 15);
    yield* onType(names, 2, joined(ftz, later), halves, 15);
    yield* onType(names, 2, later, bfloats, 15);
  }

  yield* onType(['fabs', 'abs'], 1, ftz, ['f32', ...halves], 21, overloadOf);
  yield* onType(['fabs', 'abs'], 1, [''], ['f64', ...bfloats], 21, overloadOf);
  yield* onType(['fabs', 'abs'], 1, ftz, ['f32'], 13);
  yield* onType(['fabs', 'abs'], 1, [''], ['f64'], 13);
  yield* onType(['abs'], 1, [''], bfloats, 15);
  yield* onType(['neg'], 1, [''], bfloats, 15);
  for (const [stem, rounding] of Object.entries({ floor: '.rmi', ceil: '.rpi', trunc: '.rzi', round: '.rni' })) {
    for (const each of ftz) yield entry(`${stem}${each}.f`, `cvt${rounding}${each}.f32.f32`, ['f32', 'f32'], 13);
    yield entry(`${stem}.d`, `cvt${rounding}.f64.f64`, ['f64', 'f64'], 13);
  }
  for (const each of ftz) yield entry(`saturate${each}.f`, `cvt${each}.sat.f32.f32`, ['f32', 'f32'], 13);
  yield entry('saturate.d', 'cvt.sat.f64.f64', ['f64', 'f64'], 13);

  const approx = joined(['.approx'], ftz);
  for (const stem of ['sin', 'cos', 'ex2', 'lg2', 'sqrt', 'rsqrt']) yield* onType([stem], 1, approx, ['f32'], 13);
  yield* onType(['div'], 2, approx, ['f32'], 13);
  for (const each of ftz) yield entry(`div.full${each}`, `div.full${each}.f32`, ['f32', 'f32', 'f32'], 20);
  yield* onType(['rcp'], 1, ['.approx.ftz'], ['f32'], 15);
  yield* onType(['rcp'], 1, ['.approx.ftz'], ['f64'], 13);
  yield* onType(['rsqrt'], 1, ['.approx'], ['f64'], 13);
  yield* onType(['rsqrt'], 1, ['.approx.ftz'], ['f64'], 19);
  yield* onType(['ex2'], 1, ['.approx'], halves, 15);
  yield* onType(['ex2'], 1, approx, ['f32'], 22, overloadOf);
  yield* onType(['ex2'], 1, ['.approx'], ['f16x2'], 22, overloadOf);
  yield* onType(['ex2'], 1, ['.approx.ftz'], bfloats, 22, overloadOf);
  yield* onType(['tanh'], 1, ['.approx'], ['f32'], 22, overloadOf);

  const conversion = (name: string, modifiers: string, to: string, from: string, since?: number): NvvmIntrinsic =>
    entry(
      name,
      `cvt${modifiers}.${to}.${from}`,
      [to, ...(to.endsWith('x2') && from === 'f32' ? [from] : []), from],
      since,
    );
  for (const rounding of roundings) {
    for (const each of ftz) yield conversion(`d2f${rounding}${each}`, rounding + each, 'f32', 'f64', 13);
    for (const whole of integers) {
      for (const real of ['f32', 'f64']) {
        const [i, f] = [whole, real].map(suffixOf);
        yield conversion(`${i}2${f}${rounding}`, rounding, real, whole, 13);
        for (const each of real === 'f32' ? ftz : [''])
          yield conversion(`${f}2${i}${rounding}${each}`, `${rounding}i${each}`, whole, real, 13);
      }
    }
  }
  for (const each of ftz) yield entry(`f2h.rn${each}`, `cvt.rn${each}.f16.f32`, ['b16', 'f32'], 13);
  yield entry('h2f', 'cvt.f32.f16', ['f32', 'b16']);
  for (const each of joined(['.rn', '.rz'], ['', '.relu'], ['', '.satfinite'])) {
    const since = each.endsWith('.satfinite') ? 22 : 14;
    yield conversion(`ff2f16x2${each}`, each, 'f16x2', 'f32', since);
    yield conversion(`ff2bf16x2${each}`, each, 'bf16x2', 'f32', since);
    yield conversion(`f2bf16${each}`, each, 'bf16', 'f32', since);
    yield conversion(`f2f16${each}`, each, 'f16', 'f32', 22);
    yield conversion(`f2tf32${each}`, each, 'tf32', 'f32', 21);
  }
  yield conversion('f2tf32.rna', '.rna', 'tf32', 'f32', 14);
  yield conversion('f2tf32.rna.satfinite', '.rna.satfinite', 'tf32', 'f32', 20);
  for (const pair of ['e4m3x2', 'e5m2x2']) {
    for (const relu of ['', '.relu']) {
      yield conversion(`ff.to.${pair}.rn${relu}`, `.rn.satfinite${relu}`, pair, 'f32', 20);
      yield conversion(`f16x2.to.${pair}.rn${relu}`, `.rn.satfinite${relu}`, pair, 'f16x2', 20);
      yield conversion(`${pair}.to.f16x2.rn${relu}`, `.rn${relu}`, 'f16x2', pair, 20);
    }
  }

  yield entry('d2i.lo', '{ .reg .b32 high; mov.b64 {$0, high}, $1; }', ['b32', 'f64'], 13);
  yield entry('d2i.hi', '{ .reg .b32 low; mov.b64 {low, $0}, $1; }', ['b32', 'f64'], 13);
  yield entry('lohi.i2d', 'mov.b64 $0, {$1, $2};', ['f64', 'b32', 'b32'], 13);
  for (const [real, whole] of [
    ['f32', 's32'],
    ['f64', 's64'],
  ]) {
    const [f, i] = [real, whole].map(suffixOf);
    yield entry(`bitcast.${f}2${i}`, `mov.b${real.slice(1)}`, [whole, real]);
    yield entry(`bitcast.${i}2${f}`, `mov.b${real.slice(1)}`, [real, whole]);
  }
  yield* onType(['mulhi', 'mul.hi'], 2, [''], integers, 13);
  yield* onType(['mulhi', 'mul.hi'], 2, [''], ['s16', 'u16'], 19);
  yield* onType(['mul24', 'mul24.lo'], 2, [''], ['s32', 'u32'], 13);
  yield* onType(['sad'], 3, [''], ['s32', 'u32'], 13);
  yield* onType(['sad'], 3, [''], ['s16', 'u16', 's64', 'u64'], 19);
  const words = (count: number): string[] => new Array<string>(count + 1).fill('b32');
  yield entry('prmt', 'prmt.b32', words(3), 13);
  for (const mode of ['f4e', 'b4e']) yield entry(`prmt.${mode}`, `prmt.b32.${mode}`, words(3), 21);
  for (const mode of ['rc8', 'ecl', 'ecr', 'rc16'])
    yield entry(`prmt.${mode}`, `prmt.b32.${mode} $0, $1, 0, $2;`, words(2), 21);
  for (const side of ['l', 'r'])
    yield entry(`fsh${side}.clamp.i32`, `shf.${side}.clamp.b32 $0, $2, $1, $3;`, words(3), 20);
  for (const mode of ['clamp', 'wrap']) {
    yield entry(`bmsk.${mode}`, `bmsk.${mode}.b32`, words(2), 21);
    yield entry(`sext.${mode}`, `szext.${mode}.s32`, words(2), 21);
    yield entry(`zext.${mode}`, `szext.${mode}.u32`, words(2), 21);
  }
}

let table: ReadonlyMap<string, NvvmIntrinsic> | undefined;

/** By their whole names. The table is made when it is first needed, which for most runs is never. */
export function nvvmIntrinsics(): ReadonlyMap<string, NvvmIntrinsic> {
  table ??= new Map(Array.from(declared(), (intrinsic) => [intrinsic.name, intrinsic]));
  return table;
}
