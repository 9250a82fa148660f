import { plainFunction } from '../../interp/ir/builder.ts';
import { type Instruction, isOperation, resultOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { mapInstructions, substitute } from '../../interp/ir/rewrite.ts';
import { sameType } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import { isData, ret } from './cuts.ts';
import { jumpTo, type Observed } from './edits.ts';

// Cuts that take many instructions at once. Without them, a long function needs a round for each instruction.

const windowDepths = [1, 2, 3, 4, 6, 9, 14];
/** A function is cut into at most this many stretches. */
export const mostStretches = 8;

const nameOf = (value: Value | undefined): string | undefined => (value?.kind === 'local' ? value.name : undefined);

const isPure = (instruction: Instruction): boolean =>
  (isOperation(instruction) || instruction.op === 'extractvalue' || instruction.op === 'insertvalue') &&
  [instruction, ...instruction.operands].every(({ type }) => isData(type));

/** Each named value, with the operations so many steps behind it, as a function of its own. All else becomes a parameter. */
export function* windowsAt(
  fn: IrFunction,
  names: Iterable<string | undefined>,
  depths: readonly number[],
): Generator<IrFunction> {
  const all = instructionsOf(fn);
  const pure = new Map(all.filter(isPure).map((instruction) => [instruction.name, instruction]));
  const places = new Map(all.map((instruction, place) => [instruction, place]));
  const inOrder = (a: Instruction, b: Instruction): number => (places.get(a) ?? 0) - (places.get(b) ?? 0);
  for (const name of names) {
    const root = pure.get(name);
    if (!root) continue;
    const kept = new Set([root]);
    for (let depth = 1; depth <= Math.max(...depths); depth++) {
      const outside = [...kept]
        .flatMap(({ operands }) => operands)
        .filter((value) => value.kind === 'local')
        .filter((value) => !kept.has(pure.get(value.name) as Instruction));
      if (depths.includes(depth)) {
        const instructions = [...[...kept].sort(inOrder), ret(resultOf(root))];
        const parameters = new Map(outside.map((value) => [value.name, value]));
        const blocks = [{ label: fn.blocks[0].label, instructions }];
        yield { ...plainFunction(fn.name, root.type, [...parameters.values()], blocks), attributes: fn.attributes };
      }
      const behind = outside.flatMap((value) => pure.get(value.name) ?? []);
      if (behind.length === 0 && depths.includes(depth)) break;
      for (const instruction of behind) kept.add(instruction);
    }
  }
}

/** The windows on the first value that is wrong, and on the last outputs. */
export function windows(fn: IrFunction, focus: string | undefined): Iterable<IrFunction> {
  const outputs = instructionsOf(fn).filter(({ op }) => op === 'ret' || op === 'store');
  return windowsAt(fn, new Set([focus, ...outputs.slice(-2).map(({ operands }) => nameOf(operands[0]))]), windowDepths);
}

/** All of the items, each half, each quarter, and so on. */
function* stretches<T>(items: readonly T[]): Generator<Set<T>> {
  for (let parts = 1; parts <= Math.min(mostStretches, items.length); parts *= 2) {
    const size = Math.ceil(items.length / parts);
    for (let first = 0; first < items.length; first += size) yield new Set(items.slice(first, first + size));
  }
}

/** In a whole stretch, each result is replaced by the nearest value of its type that it was made from. */
export function* bypassedStretches(fn: IrFunction): Generator<IrFunction> {
  const all = instructionsOf(fn);
  const definitions = new Map(all.filter(isPure).map((instruction) => [instruction.name, instruction]));
  const sourceOf = ({ operands, type }: Instruction): Value | undefined => {
    let earlier = operands;
    for (let depth = 0; depth < 4; depth++) {
      const source = earlier.find((value) => value.kind === 'local' && sameType(value.type, type));
      if (source) return source;
      earlier = earlier.flatMap((value) => definitions.get(nameOf(value))?.operands ?? []);
    }
    return undefined;
  };
  const bypasses = [...definitions].flatMap(([name = '', instruction]) => {
    const source = sourceOf(instruction);
    return source ? [[name, source] as const] : [];
  });
  for (const stretch of stretches(bypasses)) yield substitute(fn, new Map(stretch));
}

/** In a whole stretch, each branch goes the way that it last went on the failing input. */
export function* pathsTaken(fn: IrFunction, observed: Observed): Generator<IrFunction> {
  const jumps = instructionsOf(fn).flatMap((instruction) => {
    if ((instruction.op !== 'br' && instruction.op !== 'switch') || instruction.operands[0]?.kind !== 'local')
      return [];
    const seen = observed(instruction.operands[0]);
    const bits = seen?.kind === 'bits' ? seen.bits : 0n;
    const taken = instruction.operands.findIndex((value) => value.kind === 'bits' && value.bits === bits);
    const label = instruction.labels[instruction.op === 'br' ? Number(bits !== 1n) : Math.max(0, taken)];
    return [[instruction as Instruction, jumpTo(instruction, label)] as const];
  });
  for (const stretch of stretches(jumps)) {
    const chosen = new Map(stretch);
    yield mapInstructions(fn, (instruction) => chosen.get(instruction) ?? instruction);
  }
}

/** Each load from a stack slot takes what was stored there, where that is plain. Slots that nothing reads go. */
export function* withoutStackSlots(fn: IrFunction): Generator<IrFunction> {
  const all = instructionsOf(fn);
  const slots = new Set(all.filter(({ op }) => op === 'alloca').map(({ name }) => name));
  const slotStoredBy = ({ op, operands }: Instruction): string | undefined =>
    op === 'store' && slots.has(nameOf(operands[1])) ? nameOf(operands[1]) : undefined;
  const soleValues = new Map<string | undefined, Value | undefined>();
  for (const store of all.filter(slotStoredBy))
    soleValues.set(slotStoredBy(store), soleValues.has(slotStoredBy(store)) ? undefined : store.operands[0]);
  const loaded = new Map<string, Value>();
  for (const { instructions } of fn.blocks) {
    const held = new Map<string | undefined, Value>();
    for (const instruction of instructions) {
      const { op, name = '', type, operands } = instruction;
      if (slotStoredBy(instruction)) held.set(slotStoredBy(instruction), operands[0]);
      const value = op === 'load' && (held.get(nameOf(operands[0])) ?? soleValues.get(nameOf(operands[0])));
      if (value && sameType(value.type, type)) loaded.set(name, value);
    }
  }
  const read = new Set(
    all
      .filter(({ name = '' }) => !loaded.has(name))
      .flatMap(({ op, operands }) => (op === 'store' ? operands.slice(0, 1) : operands).map(nameOf)),
  );
  const isNeedless = (instruction: Instruction): boolean =>
    loaded.has(instruction.name ?? '') ||
    (slotStoredBy(instruction) !== undefined && !read.has(slotStoredBy(instruction)));
  yield substitute(
    mapInstructions(fn, (instruction) => (isNeedless(instruction) ? [] : instruction)),
    loaded,
  );
}
