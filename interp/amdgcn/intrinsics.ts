import { type Call, calleeName } from '../ir/instructions.ts';
import { mangle } from '../ir/signatures.ts';
import { bfloatType, halfType, i16, structType, type Type, vectorType } from '../ir/types.ts';
import { kinds } from './rows.ts';

/** An intrinsic of `llvm.amdgcn.`, on certain types, that stands for an instruction. */
export interface AmdgcnIntrinsic {
  /** With the types that it is overloaded on. */
  readonly name: string;
  readonly stem: string;
  /** Those of one operation, whatever their types. */
  readonly family: string;
  readonly result: Type;
  readonly operands: readonly Type[];
  /** Whether the last operand is an `i1` that must be constant. */
  readonly hasImmediate: boolean;
  /** `$0` is the result, and `$1` the first operand. An `i1` of either is in `vcc_lo`. */
  readonly assembly: (immediate: boolean) => string;
  readonly isApproximate: boolean;
  /** The first version of LLVM, of those from 13 on, that has it in this form, and the first that no longer does. */
  readonly versions: readonly [number, number];
}

const types: Readonly<Record<string, Type>> = {
  ...kinds,
  i1: kinds.mask,
  imm: kinds.mask,
  v2f16: vectorType(2, halfType),
  v2bf16: vectorType(2, bfloatType),
  v2i16: vectorType(2, i16),
};

interface Traits {
  readonly since?: number;
  readonly until?: number;
  /** The types that its name ends with. */
  readonly overloads?: readonly string[];
  readonly isApproximate?: boolean;
}

/** `assembly` is an opcode that takes the operands in their order, or else whole statements. */
function entry(
  stem: string,
  signature: string,
  assembly: string | AmdgcnIntrinsic['assembly'],
  { since = 13, until = Number.POSITIVE_INFINITY, overloads = [], isApproximate = false }: Traits = {},
): AmdgcnIntrinsic {
  const [operands, results] = signature.split(' -> ').map((list) => list.split(' ').map((name) => types[name]));
  const places = [...results, ...operands].map((_, at) => `$${at}`).join(', ');
  return {
    name: ['llvm.amdgcn', stem, ...overloads.map((name) => mangle(types[name]))].join('.'),
    stem: `llvm.amdgcn.${stem}`,
    family: stem.replace(/\.[iu]\d+$/, ''),
    result: results.length > 1 ? structType(results) : results[0],
    operands,
    hasImmediate: signature.includes('imm'),
    assembly:
      typeof assembly === 'string' ? () => (assembly.includes(' ') ? assembly : `${assembly} ${places}`) : assembly,
    isApproximate,
    versions: [since, until],
  };
}

function* onFloats(kind: 'f16' | 'f32' | 'f64'): Generator<AmdgcnIntrinsic> {
  const own = { overloads: [kind] };
  const [unary, ternary] = [1, 3].map((count) => `${`${kind} `.repeat(count)}-> ${kind}`);
  const exponent = kind === 'f16' ? 'i16' : 'i32';
  for (const name of ['rcp', 'rsq', 'sqrt'])
    yield entry(name, unary, `v_${name}_${kind}`, { ...own, isApproximate: name !== 'sqrt' || kind !== 'f16' });
  yield entry('fract', unary, `v_fract_${kind}`, own);
  yield entry('frexp.mant', unary, `v_frexp_mant_${kind}`, own);
  yield entry('frexp.exp', `${kind} -> ${exponent}`, `v_frexp_exp_${exponent}_${kind}`, {
    overloads: [exponent, kind],
  });
  yield entry('ldexp', `${kind} i32 -> ${kind}`, `v_ldexp_${kind}`, { ...own, until: 18 });
  yield entry('class', `${kind} i32 -> i1`, `v_cmp_class_${kind} vcc_lo, $1, $2`, own);
  yield entry('div.fixup', ternary, `v_div_fixup_${kind}`, own);
  if (kind !== 'f64') {
    yield entry('fmed3', ternary, `v_med3_${kind}`, own);
    yield entry('fmad.ftz', ternary, `v_mad_${kind}`, own);
    yield entry('log', unary, `v_log_${kind}`, { ...own, since: 17, isApproximate: true });
    yield entry('exp2', unary, `v_exp_${kind}`, { ...own, since: 17, isApproximate: true });
  }
  if (kind !== 'f16') {
    const scale = (ofNumerator: boolean): string => `v_div_scale_${kind} $0, vcc_lo, $${ofNumerator ? 1 : 2}, $2, $1`;
    yield entry('div.scale', `${kind} ${kind} imm -> ${kind} i1`, scale, own);
    yield entry('div.fmas', `${kind} ${kind} ${kind} i1 -> ${kind}`, `v_div_fmas_${kind} $0, $1, $2, $3`, own);
  }
}

const [binary, ternary] = ['i32 i32 -> i32', 'i32 i32 i32 -> i32'];

function* withSign(sign: 'i' | 'u'): Generator<AmdgcnIntrinsic> {
  const [low, high] = ['v_mul', 'v_mul_hi'].map((name) => `${name}_${sign}32_${sign}24`);
  yield entry(`cvt.pknorm.${sign}16`, 'f32 f32 -> v2i16', `v_cvt_pknorm_${sign}16_f32`);
  yield entry(`cvt.pk.${sign}16`, 'i32 i32 -> v2i16', `v_cvt_pk_${sign}16_${sign}32`);
  yield entry(sign === 'i' ? 'sbfe' : 'ubfe', ternary, `v_bfe_${sign}32`, { overloads: ['i32'] });
  yield entry(`mul.${sign}24`, binary, low, { until: 18 });
  yield entry(`mul.${sign}24`, binary, low, { since: 18, overloads: ['i32'] });
  yield entry(`mul.${sign}24`, 'i32 i32 -> i64', `${low} v0, $1, $2\n${high} v1, $1, $2`, {
    since: 18,
    overloads: ['i64'],
  });
  yield entry(`mulhi.${sign}24`, binary, high, { since: 14 });
}

const dot =
  (kind: string) =>
  (clamps: boolean): string =>
    `v_dot2_f32_${kind} $0, $1, $2, $3${clamps ? ' clamp' : ''}`;

function* declared(): Generator<AmdgcnIntrinsic> {
  for (const kind of ['f16', 'f32', 'f64'] as const) yield* onFloats(kind);
  for (const sign of ['i', 'u'] as const) yield* withSign(sign);
  yield entry('cvt.pkrtz', 'f32 f32 -> v2f16', 'v_cvt_pkrtz_f16_f32');
  yield entry('fmul.legacy', 'f32 f32 -> f32', 'v_mul_legacy_f32');
  yield entry('fma.legacy', 'f32 f32 f32 -> f32', 'v_fma_legacy_f32');
  yield entry('fdot2', 'v2f16 v2f16 f32 imm -> f32', dot('f16'));
  yield entry('fdot2.f32.bf16', 'v2i16 v2i16 f32 imm -> f32', dot('bf16'), { since: 15, until: 19 });
  yield entry('fdot2.f32.bf16', 'v2bf16 v2bf16 f32 imm -> f32', dot('bf16'), { since: 19 });
  yield entry('perm', ternary, 'v_perm_b32');
  yield entry('alignbit', ternary, 'v_alignbit_b32', { until: 14 });
  yield entry('alignbyte', ternary, 'v_alignbyte_b32');
  yield entry('sffbh', 'i32 -> i32', 'v_ffbh_i32', { overloads: ['i32'] });
  yield entry('lerp', ternary, 'v_lerp_u8');
  for (const form of ['u8', 'hi.u8', 'u16']) yield entry(`sad.${form}`, ternary, `v_sad_${form.replace('.', '_')}`);
}

let table: readonly AmdgcnIntrinsic[] | undefined;

/** The table is made when it is first needed, which for most runs is never. */
export function amdgcnIntrinsics(): readonly AmdgcnIntrinsic[] {
  table ??= [...declared()];
  return table;
}

const textOf = (list: readonly Type[]): string => list.map(({ text }) => text).join();

/** LLVM mends the types in an intrinsic's name, so those of the call decide. */
export function amdgcnIntrinsicOf(call: Call): AmdgcnIntrinsic | undefined {
  const name = calleeName(call);
  if (!name?.startsWith('llvm.amdgcn.')) return undefined;
  const given = textOf([call, ...call.operands].map(({ type }) => type));
  return amdgcnIntrinsics().find(
    ({ stem, result, operands }) =>
      name.startsWith(stem) &&
      /^(?:\.[fi]\d+)*$/.test(name.slice(stem.length)) &&
      textOf([result, ...operands]) === given,
  );
}
