import type { IrFunction } from '../../interp/ir/module.ts';
import { mathFunctions, oneOperation, type Template } from './template.ts';

const typeBySuffix: Readonly<Record<string, string>> = { '': 'double', f: 'float', f16: 'half' };

/** C's math functions, each as the LLVM operation of the same meaning; so `sinf` is as approximate as `llvm.sin`. */
export function libm({ name, resultType }: IrFunction): Template | undefined {
  const [, stem, suffix = ''] = /^(.*?)(f|f16)?$/s.exec(name) ?? [];
  const type = typeBySuffix[suffix];
  // The width of `long` depends on the target.
  if (/^ll?(?:round|rint)$/.test(stem)) return oneOperation(stem, resultType.text === 'i32' ? 'i32' : 'i64', [type]);
  if (stem === 'ldexp' || stem === 'scalbn') return oneOperation('ldexp', type, [type, 'i32']);
  const [operation, arity] = mathFunctions.get(stem) ?? [];
  // C leaves the sign of a zero from fmin and fmax open, which LLVM writes as nsz when it replaces the call.
  const flags = stem === 'fmin' || stem === 'fmax' ? 'nsz' : '';
  return operation === undefined ? undefined : oneOperation(operation, type, new Array(arity).fill(type), flags);
}
