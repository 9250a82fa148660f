// What a pass is written with. The package exports all of it, and a plugin's pass also gets it as its third argument.
export { Half, type IntegerRounding } from '../../interp/float/half.ts';
export type { Attribute } from '../../interp/ir/attributes.ts';
export { Builder } from '../../interp/ir/builder.ts';
export type { Instruction, Operation } from '../../interp/ir/instructions.ts';
export { type Block, type IrFunction, type Module, mapBodies, type Program } from '../../interp/ir/module.ts';
export { readModule as parse } from '../../interp/ir/parse/parser.ts';
export { printModule as print } from '../../interp/ir/printer.ts';
export { rewriteInstructions } from '../../interp/ir/rewrite.ts';
export {
  bfloatType,
  doubleType,
  elementOf,
  floatType,
  halfType,
  intType,
  type Type,
  withElement,
} from '../../interp/ir/types.ts';
export { constant, constantLanes, numberConstant, type Value } from '../../interp/ir/values.ts';
