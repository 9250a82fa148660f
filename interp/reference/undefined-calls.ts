import { Unsupported } from '../base/errors.ts';
import type { Call } from '../ir/instructions.ts';
import type { IrFunction } from '../ir/module.ts';
import { isPrimitive } from '../semantics/callees.ts';
import { OpaqueCall } from './callees/opaque-call.ts';
import type { Builtin } from './memory-actions.ts';
import { primitiveCall } from './primitive-calls.ts';
import type { FunctionScope } from './scope.ts';

/** A call of a function without a body. */
export function undefinedCall(
  scope: FunctionScope,
  call: Call,
  name: string,
  declaration: IrFunction | undefined,
): Builtin {
  if (isPrimitive(name)) return primitiveCall(scope, call, name);
  const opaque = new OpaqueCall(scope, call, name, declaration);
  if (name.startsWith('llvm.') && opaque.hasPointers) throw new Unsupported(`the intrinsic ${name}`);
  return (machine, operands) => opaque.run(machine, operands);
}
