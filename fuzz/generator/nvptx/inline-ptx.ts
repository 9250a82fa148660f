import type { Attribute } from '../../../interp/ir/attributes.ts';
import { plainCallSite } from '../../../interp/ir/instructions.ts';
import { permits } from '../../../interp/ir/needs.ts';
import {
  floatType,
  halfType,
  i1,
  i16,
  i32,
  intType,
  structType,
  type Type,
  vectorType,
} from '../../../interp/ir/types.ts';
import { constant, type Value } from '../../../interp/ir/values.ts';
import { type Assembly, assemblyCallee, constraintFor } from '../../../interp/nvvm/assembly.ts';
import type { NvvmIntrinsic } from '../../../interp/nvvm/intrinsics.ts';
import { registerBitsOf } from '../../../interp/nvvm/ptx-function.ts';
import type { Draft } from '../draft/draft.ts';
import { operandsFor } from './intrinsics.ts';

const halfPair = vectorType(2, halfType);

/** Like clang's, a statement that is not volatile says that it touches no memory. */
export function callAssembly(
  draft: Draft,
  assembly: Assembly,
  type: Type,
  operands: readonly Value[],
  effect: 'none' | 'volatile' | 'convergent' = draft.chance(15) ? 'volatile' : 'none',
): Value {
  if (!permits(draft.profile, 'calls')) draft.decline();
  const pure: Attribute = draft.profile.llvmVersion >= 16 ? { name: 'memory', argument: 'none' } : { name: 'readnone' };
  const said = { none: [pure], volatile: [], convergent: [{ name: 'convergent' }] }[effect];
  const site = { ...plainCallSite, attributes: [{ name: 'nounwind' }, ...said] };
  const value = draft.builder.emit({
    op: 'call',
    type,
    operands,
    callee: assemblyCallee(assembly, effect !== 'none'),
    site,
  });
  return type.kind === 'void' ? value : draft.computedFrom(operands, value);
}

export const asType = (draft: Draft, value: Value, type: Type): Value =>
  value.type.text === type.text ? value : draft.op('bitcast', [value], { type });

/** CUDA's headers pass halves and pairs as integers. Recent versions of LLVM also take them as they are. */
function passedType(draft: Draft, type: Type): Type {
  const isKept = !/half|bfloat/.test(type.text) || (draft.profile.llvmVersion >= 19 && draft.chance(30));
  return isKept ? type : intType(registerBitsOf(type));
}

function letterFor(type: Type): string {
  return { float: 'f', double: 'd' }[type.text] ?? constraintFor(registerBitsOf(type));
}

/** A statement with one output. `ties` stands for the constraints of the last inputs. */
function statement(draft: Draft, template: string, type: Type, given: readonly Value[], ties: string[] = []): Value {
  const result = ties.length > 0 ? intType(registerBitsOf(type)) : passedType(draft, type);
  const firstTied = given.length - ties.length;
  const operands = given.map((each, at) => asType(draft, each, at < firstTied ? passedType(draft, each.type) : result));
  const inputs = operands.map((each, at) => ties[at - firstTied] ?? letterFor(each.type));
  const constraints = [`=${letterFor(result)}`, ...inputs].join();
  return asType(draft, callAssembly(draft, { template, constraints }, result, operands), type);
}

/** The instruction that the intrinsic stands for, which the processor thus has. */
export const spelledOut = (draft: Draft, { assembly, result, operands }: NvvmIntrinsic): Value =>
  statement(draft, assembly.template, result, operandsFor(draft, operands));

const ptxTypeOf = (type: Type): string => (type.kind === 'vector' ? 'f16x2' : 'f16');

function arithmetic(draft: Draft, type: Type): Value {
  const opcode = draft.pick(['add', 'sub', 'mul']) + draft.pick(['', '', '.rn', '.ftz', '.rn.sat']);
  return statement(draft, `{${opcode}.${ptxTypeOf(type)} $0,$1,$2;\n}`, type, operandsFor(draft, [type, type]));
}

function accumulation(draft: Draft, type: Type): Value {
  const template = `fma.rn.${ptxTypeOf(type)} $0, $1, $2, ${draft.pick(['$0', '$3'])};`;
  return statement(draft, template, type, operandsFor(draft, [type, type, type]), ['0']);
}

function guarded(draft: Draft, type: Type): Value {
  const [test, a, b] = operandsFor(draft, [i1, type, type]);
  const add = `add.rn.${ptxTypeOf(type)} $0, $0, $2;`;
  const label = ['$$skip$', '{:uid}'].join('');
  const template = draft.chance(70) ? `@${draft.pick(['', '!'])}$1 ${add}` : `{ @$1 bra ${label}; ${add} ${label}: }`;
  // A guard on poison is UB.
  return draft.isSafe(test) ? statement(draft, template, type, [test, a, b], ['0']) : draft.decline();
}

function chosen(draft: Draft): Value {
  const test = draft.pick(['lt', 'le', 'gtu', 'eq', 'neu', 'nan']);
  const template = `{ .reg .pred __$$p; setp.${test}.f16 __$$p, $1, $2; selp.b16 $0, $1, $2, __$$p; }`;
  return statement(draft, template, halfType, operandsFor(draft, [halfType, halfType]));
}

/** Makes halves of four-bit weights, as quantised kernels do. */
function dequantised(draft: Draft): Value {
  const [mask, table] = [draft.pick([0xf000fn, 0xf000f0n]), draft.pick([0xean, 0x6an])];
  const operands = [draft.value(i32), ...[mask, 0x64006400n, table].map((bits) => constant(i32, bits))];
  const assembly = { template: 'lop3.b32 $0, $1, $2, $3, $4;', constraints: '=r,r,n,n,n' };
  return asType(draft, callAssembly(draft, assembly, i32, operands), halfPair);
}

function unpacked(draft: Draft): Value {
  if (!permits(draft.profile, 'structs')) draft.decline();
  const template = '{ .reg .f16 low, high; mov.b32 {low, high}, $2; cvt.f32.f16 $0, low; cvt.f32.f16 $1, high; }';
  const pair = draft.has('vectors') ? asType(draft, draft.value(halfPair), i32) : draft.value(i32);
  const both = callAssembly(draft, { template, constraints: '=f,=f,r' }, structType([floatType, floatType]), [pair]);
  const halves = [0, 1].map((at) => draft.computedFrom([pair], draft.builder.extractValue(both, [at])));
  return draft.op(draft.pick(['fsub', 'fdiv']), halves);
}

const narrowed = (draft: Draft): Value =>
  statement(draft, `{ cvt.${draft.pick(['rn', 'rn', 'rz', 'rm', 'rp'])}.f16.f32 $0, $1;}`, halfType, [
    draft.value(floatType),
  ]);

const widened = (draft: Draft): Value =>
  statement(draft, '{ cvt.f32.f16 $0, $1;}', floatType, [asType(draft, draft.value(halfType), i16)]);

const idioms: Readonly<Record<string, readonly ((draft: Draft, type: Type) => Value)[]>> = {
  [halfType.text]: [arithmetic, arithmetic, accumulation, guarded, chosen, narrowed],
  [halfPair.text]: [arithmetic, arithmetic, accumulation, guarded, dequantised],
  [floatType.text]: [widened, widened, unpacked],
};

/** A statement in the style of CUDA's headers or of Triton. */
export function assemblyIdiom(draft: Draft, type: Type): Value {
  // A processor that has this has all arithmetic on halves.
  if (!draft.profile.intrinsics.some(({ name }) => name === 'llvm.nvvm.fma.rn.f16')) draft.decline();
  return draft.pick(idioms[type.text] ?? [])(draft, type);
}
