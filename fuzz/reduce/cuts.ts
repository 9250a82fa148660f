import { noAttributes } from '../../interp/ir/attributes.ts';
import { type Instruction, isTerminator, resultOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { isRemovable, mapInstructions } from '../../interp/ir/rewrite.ts';
import { findType, type Type, voidType } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';

// The large cuts. They change the signature, so they suit only the function under test.

/** A long function is cut at only this many places in one round. Later rounds come closer. */
export const placesPerRound = 200;

export function sample<T>(items: readonly T[]): readonly T[] {
  const stride = Math.ceil(items.length / placesPerRound);
  return stride <= 1 ? items : items.filter((_, index) => (items.length - 1 - index) % stride === 0);
}

/** A few items from all over, and a few ever nearer the end. Repeated, that is a bisection. */
export function cutPoints<T>(items: readonly T[]): readonly T[] {
  const stride = Math.ceil(items.length / 6);
  const isLandmark = (fromEnd: number): boolean =>
    fromEnd % stride === 0 || (fromEnd < stride && Number.isInteger(Math.log2(fromEnd)));
  return items.filter((_, index) => isLandmark(items.length - index));
}

/** Whether a value of this type can be a parameter or a result without a buffer behind it. */
export const isData = (type: Type): boolean =>
  findType(type, ({ kind }) => kind === 'pointer' || kind === 'void' || kind === 'other') === undefined;

export const ret = (value: Value | undefined): Instruction => ({
  op: 'ret',
  name: undefined,
  type: voidType,
  operands: value ? [value] : [],
  flags: [],
});

/** The function returns this value at this place. Every other way out becomes unreachable. */
function returning(
  fn: IrFunction,
  value: Value | undefined,
  block: number,
  end: number,
  keepsEffects: boolean,
): IrFunction {
  const blocks = fn.blocks.map(({ label, instructions }, index) => {
    const kept = (index === block ? instructions.slice(0, end) : instructions).flatMap((instruction): Instruction[] => {
      if (instruction.op === 'ret') return [{ ...ret(undefined), op: 'unreachable' }];
      return keepsEffects || instruction.name !== undefined || isTerminator(instruction) ? [instruction] : [];
    });
    return { label, instructions: index === block ? [...kept, ret(value)] : kept };
  });
  const parameters = fn.parameters.map((parameter) => ({
    ...parameter,
    attributes: parameter.attributes.filter(({ name }) => name !== 'returned'),
  }));
  return { ...fn, blocks, parameters, resultType: value?.type ?? voidType, resultAttributes: noAttributes };
}

/** Returns a value from the middle, so that all after it falls away. A value in a loop is also taken after the loop. */
export function* earlierResults(fn: IrFunction, choose = sample): Generator<IrFunction> {
  const hasEffects = instructionsOf(fn).some(
    (instruction) => instruction.name === undefined && !isTerminator(instruction),
  );
  const exit = fn.blocks.findLastIndex(({ instructions }) => instructions.at(-1)?.op === 'ret');
  const places = fn.blocks.flatMap(({ instructions }, block) =>
    instructions.map((instruction, index) => ({ instruction, block, index })),
  );
  const mayEnd = ({ instruction }: (typeof places)[number]): boolean =>
    instruction.name === undefined ? !isTerminator(instruction) : isData(instruction.type);
  for (const { instruction, block, index } of choose(places.filter(mayEnd))) {
    const value = instruction.name === undefined ? undefined : resultOf(instruction);
    const { instructions } = fn.blocks[block];
    const end = Math.max(
      index + 1,
      instructions.findIndex(({ op }) => op !== 'phi'),
    );
    for (const keepsEffects of value && hasEffects ? [false, true] : [true]) {
      yield returning(fn, value, block, end, keepsEffects);
      if (value && exit >= 0 && exit !== block)
        yield returning(fn, value, exit, fn.blocks[exit].instructions.length - 1, keepsEffects);
    }
  }
}

/** The results of these instructions become parameters of the same names. */
function asParameters(fn: IrFunction, cut: ReadonlySet<Instruction>): IrFunction {
  const added = [...cut].map(({ name = '', type }) => ({ name, type, attributes: noAttributes }));
  return mapInstructions({ ...fn, parameters: [...fn.parameters, ...added] }, (instruction) =>
    cut.has(instruction) ? [] : instruction,
  );
}

/** How many instructions lie between each one and the nearest with an effect. */
function depths(instructions: readonly Instruction[]): Map<Instruction, number> {
  const definitions = new Map(instructions.map((instruction) => [instruction.name, instruction]));
  const found = new Map(
    instructions.filter((instruction) => !isRemovable(instruction)).map((instruction) => [instruction, 0]),
  );
  for (const [instruction, depth] of found) {
    for (const operand of instruction.operands) {
      const definition = operand.kind === 'local' ? definitions.get(operand.name) : undefined;
      if (definition && !found.has(definition)) found.set(definition, depth + 1);
    }
  }
  return found;
}

/** Takes values or stack slots from the caller, so that all before them falls away: all past some depth, or just one. */
export function* laterInputs(fn: IrFunction, choose = sample): Generator<IrFunction> {
  const cuttable = instructionsOf(fn).filter(({ type }) => isData(type));
  const depthOf = depths(instructionsOf(fn));
  for (let limit = 1; limit < cuttable.length; limit = Math.ceil(limit * 1.3)) {
    const deep = cuttable.filter((instruction) => (depthOf.get(instruction) ?? 0) > limit);
    if (deep.length > 1) yield asParameters(fn, new Set(deep));
  }
  const slots = instructionsOf(fn).filter(({ op }) => op === 'alloca');
  for (const instruction of choose([...slots, ...cuttable])) yield asParameters(fn, new Set([instruction]));
}
