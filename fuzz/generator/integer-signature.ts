import { noFlags } from '../../interp/ir/flags.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { halfType, i16, type Type, withElement } from '../../interp/ir/types.ts';
import { local, type Value } from '../../interp/ir/values.ts';

const isHalfVector = (type: Type): boolean => type.kind === 'vector' && type.element === halfType;

/** The function with `i16` lanes in place of the `half` lanes of its parameters and result. */
export function withIntegerSignature({ module, fn: given }: Program): Program {
  const bitcast = (value: Value, type: Type, name: string): Instruction => ({
    op: 'bitcast',
    name,
    type,
    flags: noFlags,
    operands: [value],
  });
  const passed = (type: Type): Type => withElement(type, i16);
  const parameters = given.parameters.map((each) =>
    isHalfVector(each.type) ? { name: `bits.${each.name}`, type: passed(each.type), attributes: [] } : each,
  );
  const entering = given.parameters.flatMap(({ name, type }, at) =>
    isHalfVector(type) ? bitcast(local(parameters[at].type, parameters[at].name), type, name) : [],
  );
  const returnsBits = isHalfVector(given.resultType);
  const resultType = returnsBits ? passed(given.resultType) : given.resultType;
  const blocks = given.blocks.map((block, at) => {
    const name = `result.bits${at}`;
    const own = block.instructions.flatMap((each) =>
      each.op === 'ret' && returnsBits
        ? [bitcast(each.operands[0], resultType, name), { ...each, operands: [local(resultType, name)] }]
        : each,
    );
    return { ...block, instructions: at === 0 ? [...entering, ...own] : own };
  });
  const fn = { ...given, parameters, resultType, resultAttributes: returnsBits ? [] : given.resultAttributes, blocks };
  return { fn, module: withFunctions(module, [fn]) };
}
