import { Builder, nameSupply } from './builder.ts';
import { type Instruction, isOperation, mapUses, usesOf } from './instructions.ts';
import { type Block, type IrFunction, instructionsOf } from './module.ts';
import { localNames } from './printer.ts';
import type { Value } from './values.ts';

/** Emits what takes an instruction's place and gives its value, or gives undefined to keep the instruction. */
type Rewrite = (instruction: Instruction, builder: Builder, block: Block) => Value | undefined;

export function mapInstructions(
  fn: IrFunction,
  map: (instruction: Instruction) => Instruction | Instruction[],
): IrFunction {
  const mapBlock = ({ label, instructions }: Block): Block => {
    // Several times as fast as `flatMap`.
    const made: Instruction[] = [];
    for (const instruction of instructions) {
      const mapped = map(instruction);
      if (!Array.isArray(mapped)) made.push(mapped);
      else for (const one of mapped) made.push(one);
    }
    return { label, instructions: made };
  };
  return { ...fn, blocks: fn.blocks.map(mapBlock) };
}

/** The function with each use of these locals replaced. A replacement that is itself one of them is replaced in turn. */
export function substitute(fn: IrFunction, values: ReadonlyMap<string, Value>): IrFunction {
  if (values.size === 0) return fn;
  const isReplaced = (value: Value): boolean => value.kind === 'local' && values.has(value.name);
  const resolved = new Map<string, Value>();
  const replace = (value: Value): Value => {
    if (!isReplaced(value)) return value;
    const passed = new Set<string>();
    let current = value;
    // Unreachable code may define a value by itself.
    while (current.kind === 'local' && values.has(current.name) && !passed.has(current.name)) {
      passed.add(current.name);
      current = resolved.get(current.name) ?? values.get(current.name) ?? current;
    }
    for (const name of passed) resolved.set(name, current);
    return current;
  };
  return mapInstructions(fn, (instruction) =>
    usesOf(instruction).some(isReplaced) ? mapUses(instruction, replace) : instruction,
  );
}

/** Whatever `rewrite` emits goes before an instruction that it keeps. The function is returned as it is if nothing changes. */
export function rewriteInstructions(fn: IrFunction, rewrite: Rewrite): IrFunction {
  const builder = new Builder(nameSupply('t', new Set(localNames(fn))));
  const replaced = new Map<string, Value>();
  const renamed = new Map<string, Value>();
  let changed = false;
  const blocks = fn.blocks.map((block) => {
    for (const instruction of block.instructions) {
      const before = builder.instructions.length;
      const value = rewrite(instruction, builder, block);
      const last = builder.instructions.length > before ? builder.instructions.at(-1) : undefined;
      changed ||= value !== undefined || last !== undefined;
      if (value === undefined) builder.instructions.push(instruction);
      else if (instruction.name === undefined) continue;
      else if (last?.name !== undefined && value.kind === 'local' && value.name === last.name) {
        builder.instructions[builder.instructions.length - 1] = { ...last, name: instruction.name };
        renamed.set(last.name, { ...value, name: instruction.name });
      } else replaced.set(instruction.name, value);
    }
    return builder.finishBlock(block.label);
  });
  return changed ? substitute({ ...fn, blocks }, new Map([...renamed, ...replaced])) : fn;
}

const withoutEffect = new Set<Instruction['op']>(['phi', 'extractvalue', 'insertvalue', 'getelementptr', 'alloca']);

export function isRemovable(instruction: Instruction): boolean {
  const { op, flags } = instruction;
  if (op === 'load') return !flags.includes('volatile');
  return isOperation(instruction) || withoutEffect.has(op);
}

/** Drops the instructions that nothing with an effect depends on, as far as `mayDrop` permits. */
export function withoutDeadCode(
  fn: IrFunction,
  mayDrop: (instruction: Instruction) => boolean = isRemovable,
): IrFunction {
  const all = instructionsOf(fn);
  const definitions = new Map(all.map((instruction) => [instruction.name, instruction]));
  const live = new Set(all.filter((instruction) => !mayDrop(instruction)));
  for (const instruction of live) {
    for (const value of usesOf(instruction)) {
      const definition = value.kind === 'local' ? definitions.get(value.name) : undefined;
      if (definition) live.add(definition);
    }
  }
  return live.size === all.length
    ? fn
    : mapInstructions(fn, (instruction) => (live.has(instruction) ? instruction : []));
}
