import { amdgcnIntrinsicOf } from '../amdgcn/intrinsics.ts';
import { calleeName, type Instruction } from '../ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../ir/module.ts';
import { memoryEffects } from '../ir/promises/memory-effects.ts';
import { globalAddress, type Value } from '../ir/values.ts';
import { type Assembly, assemblyOf } from '../nvvm/assembly.ts';
import { nvvmIntrinsics } from '../nvvm/intrinsics.ts';

// What the user wrote, behind the functions that stand for a GPU's instructions. Their names hold it, so a call alone can tell.

const isAmdgcn = (origin: string): boolean => origin.startsWith('llvm.amdgcn.');

/** `origin` is the callee as it was written: an intrinsic's name, or the text from `asm` on. */
export const functionNameFor = (origin: string, number: number): string =>
  `${isAmdgcn(origin) ? 'amdgcn' : 'ptx'} ${number} ${origin}`;

export const originOf = (name: string | undefined): string | undefined =>
  name?.includes(' ') ? /^(?:ptx|amdgcn) \d+ ((?:asm |llvm\.(?:nvvm|amdgcn)\.).*)$/s.exec(name)?.[1] : undefined;

/** The architecture whose instructions the function of this name stands for. */
export function targetOf(name: string): 'nvptx64' | 'amdgcn' | undefined {
  const origin = originOf(name);
  return origin === undefined ? undefined : isAmdgcn(origin) ? 'amdgcn' : 'nvptx64';
}

/** A call of such a function with its own callee again. Any other instruction is left as it is. */
export function asWritten(call: Instruction): Instruction {
  const text = call.op === 'call' ? originOf(calleeName(call)) : undefined;
  if (call.op !== 'call' || text === undefined) return call;
  const { type } = call.callee;
  const callee: Value = text.startsWith('asm ') ? { kind: 'verbatim', type, text } : globalAddress(type, text);
  return { ...call, callee };
}

const templates = new WeakMap<Instruction, string>();

export function noteTemplate(fn: IrFunction, { template }: Assembly): void {
  const text = template.replace(/\s+/g, ' ').trim();
  for (const instruction of instructionsOf(fn)) templates.set(instruction, text);
}

/** The PTX that an instruction of a translation is part of. */
export const templateBehind = (instruction: Instruction): string | undefined => templates.get(instruction);

/** `nvvm.fma.rn.f16` or `asm setp.lt.f16 selp.b16`, for a call of a GPU's intrinsic or of inline PTX. */
export function targetOperationOf(instruction: Instruction): string | undefined {
  const call = asWritten(instruction);
  if (call.op !== 'call') return undefined;
  const name = calleeName(call);
  if (name !== undefined)
    return name.startsWith('llvm.nvvm.') || amdgcnIntrinsicOf(call) ? name.slice('llvm.'.length) : undefined;
  const opcodes = assemblyOf(call)?.template.match(/(?<![\w$%.])[a-z]\w*(?:\.[\w:]+)+/g);
  return opcodes ? ['asm', ...new Set(opcodes)].join(' ') : undefined;
}

/** Whether it is such a call, and only gives a value. */
export function isPureTargetCall(call: Instruction): boolean {
  if (call.op !== 'call') return false;
  const name = calleeName(call) ?? '';
  if (name.startsWith('llvm.nvvm.')) return /\.sreg\.n?(?:tid|ctaid)\./.test(name) || nvvmIntrinsics().has(name);
  if (isAmdgcn(name)) return /\.work(?:item|group)\.id\./.test(name) || amdgcnIntrinsicOf(call) !== undefined;
  const { callee, site } = call;
  const isPlain = callee.kind === 'verbatim' && callee.text.startsWith('asm "');
  return isPlain && memoryEffects(site.attributes).writes === 0;
}
