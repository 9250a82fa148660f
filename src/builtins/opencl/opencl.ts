import type { IrFunction } from '../../../interp/ir/module.ts';
import { scalar, type Template, template } from '../template.ts';
import { access, convert } from './conversions.ts';
import { demangle, type Overload } from './demangle.ts';
import { geometric } from './geometric.ts';
import { integer } from './integer.ts';
import { maths } from './maths.ts';
import { relational } from './relational.ts';

const families: readonly Overload[] = [maths, geometric, relational, integer, convert, access];

/** OpenCL's builtins, by the names that clang gives them. */
export function opencl({ name, parameters }: IrFunction): Template | undefined {
  const builtin = demangle(name);
  const formula = builtin && families.map((family) => family(builtin.name, builtin.types)).find(Boolean);
  if (!formula) return undefined;
  const shapes = builtin.types.map((type, index) => {
    const declared = parameters[index]?.type;
    return type.pointer ? scalar(`ptr addrspace(${declared?.kind === 'pointer' ? declared.addressSpace : 0})`) : type;
  });
  return template(shapes, formula);
}
