import type { IrFunction } from '../../interp/ir/module.ts';
import { type Template, template } from './template.ts';

const typeByWidth: Readonly<Record<string, string>> = { 16: 'half', 32: 'float', 64: 'double' };

/** `__builtin_spirv_OpFRem_v2f16_v2f16` and the like. */
export function spirv({ name }: IrFunction): Template | undefined {
  const match = /^__builtin_spirv_OpFRem_((?:v(2|3|4|8|16))?f(16|32|64))_\1$/.exec(name);
  if (!match) return undefined;
  const type = { lanes: Number(match[2] ?? 1), element: typeByWidth[match[3]] };
  return template([type, type], (body, x, y) => body.apply('frem', [x, y]));
}
