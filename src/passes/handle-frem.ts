import { type Builder, plainFunction } from '../../interp/ir/builder.ts';
import { type IrFunction, mapBodies, withFunctions } from '../../interp/ir/module.ts';
import { rewriteInstructions } from '../../interp/ir/rewrite.ts';
import { mangle } from '../../interp/ir/signatures.ts';
import { bfloatType, elementOf, floatType, formatOf, type Type } from '../../interp/ir/types.ts';
import { poison, type Value } from '../../interp/ir/values.ts';
import type { Pass } from './pass.ts';
import { remainders } from './remainders.ts';

const builtinPrefix = '__builtin_spirv_OpFRem_';
/** The vector widths that SPIR-V has, and a scalar. */
const builtinWidths = [16, 8, 4, 3, 2, 1];

function declaration(type: Type): IrFunction {
  const parameters = ['x', 'y'].map((name) => ({ name, type }));
  const attributes = ['nounwind', 'readnone', 'willreturn'].map((name) => ({ name }));
  return { ...plainFunction(`${builtinPrefix}${mangle(type)}_${mangle(type)}`, type, parameters), attributes };
}

function callBuiltin(builder: Builder, operands: readonly Value[], declare: (type: Type) => IrFunction): Value {
  const { type } = operands[0];
  if (elementOf(type) === bfloatType) {
    const wide = operands.map((operand) => builder.cast('fpext', operand, floatType));
    return builder.cast('fptrunc', callBuiltin(builder, wide, declare), bfloatType);
  }
  if (type.kind !== 'vector' || (type.length > 1 && builtinWidths.includes(type.length))) {
    return builder.call(declare(type), operands);
  }
  let whole = poison(type);
  for (let done = 0; done < type.length; ) {
    const width = builtinWidths.find((candidate) => candidate <= type.length - done) ?? 1;
    const lanes = Array.from({ length: width }, (_, lane) => done + lane);
    const parts = operands.map((operand) =>
      width === 1 ? builder.extractElement(operand, done) : builder.shuffle(operand, operand, lanes),
    );
    const result = callBuiltin(builder, parts, declare);
    for (const [at, lane] of lanes.entries()) {
      whole = builder.insertElement(whole, width === 1 ? result : builder.extractElement(result, at), lane);
    }
    done += width;
  }
  return whole;
}

export const handleFrem: Pass = {
  description: "Turns frem into a call of SPIR-V's OpFRem builtin, as Intel's graphics compiler does",
  options: { quotient: 'Fault: computes fma(-trunc(x / y), y, x) in float, which is inexact for large quotients' },
  run(module, option) {
    const builtins = new Map<string, IrFunction>();
    const declare = (type: Type): IrFunction => {
      const wanted = declaration(type);
      builtins.set(wanted.name, module.functions.get(wanted.name) ?? wanted);
      return wanted;
    };
    const lowered = mapBodies(module, (fn) =>
      rewriteInstructions(fn, ({ op, type, operands }, builder) => {
        const scalable = type.kind === 'vector' && type.scalable;
        // A module that defines the builtin would otherwise call it from itself.
        if (op !== 'frem' || formatOf(type)?.exceedsDouble !== false || scalable || fn.name.startsWith(builtinPrefix))
          return undefined;
        if (option === 'quotient') return remainders['float-quotient'](builder, operands[0], operands[1]);
        return callBuiltin(builder, operands, declare);
      }),
    );
    return withFunctions(lowered, builtins.values());
  },
};
