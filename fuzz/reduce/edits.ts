import { Builder, nameSupply } from '../../interp/ir/builder.ts';
import { calleeName, type Instruction, isTerminator, mapUses, resultOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, type Module } from '../../interp/ir/module.ts';
import { localNames } from '../../interp/ir/printer.ts';
import { mapInstructions, rewriteInstructions, substitute } from '../../interp/ir/rewrite.ts';
import { elementBits, laneCount, sameType } from '../../interp/ir/types.ts';
import { numberConstant, type Value, zero } from '../../interp/ir/values.ts';
import { isData, placesPerRound, sample } from './cuts.ts';

// Edits that remove instructions and leave the signature alone, so that they suit any function.

export const replacing = (fn: IrFunction, old: Instruction, replacement: Instruction | Instruction[]): IrFunction =>
  mapInstructions(fn, (instruction) => (instruction === old ? replacement : instruction));

const bypassing = (fn: IrFunction, instruction: Instruction, value: Value): IrFunction =>
  substitute(replacing(fn, instruction, []), new Map([[instruction.name ?? '', value]]));

export const jumpTo = ({ name, type, flags }: Instruction, label: string): Instruction => ({
  op: 'br',
  name,
  type,
  flags,
  operands: [],
  labels: [label],
});

/** Each branch goes just one way. That also opens loops. */
export function* straightenedBranches(fn: IrFunction): Generator<IrFunction> {
  const ways = instructionsOf(fn).flatMap((instruction) =>
    (instruction.op === 'br' || instruction.op === 'switch') && instruction.operands.length > 0
      ? [...new Set(instruction.labels)].map((label) => ({ instruction, label }))
      : [],
  );
  for (const { instruction, label } of sample(ways)) yield replacing(fn, instruction, jumpTo(instruction, label));
}

/** Without stores and calls: all, each half, each quarter, and so on, in up to about `mostParts` parts. */
export function* withoutEffects(fn: IrFunction, mostParts = placesPerRound): Generator<IrFunction> {
  const used = new Set(
    instructionsOf(fn).flatMap(({ operands }) => operands.map((value) => value.kind === 'local' && value.name)),
  );
  const effects = instructionsOf(fn).filter(
    ({ op, name }) => (op === 'store' || op === 'call' || op === 'load') && !used.has(name ?? ''),
  );
  for (let size = effects.length; size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    if (size * mostParts < effects.length) return;
    for (let first = 0; first < effects.length; first += size) {
      const dropped = new Set(effects.slice(first, first + size));
      yield mapInstructions(fn, (instruction) => (dropped.has(instruction) ? [] : instruction));
    }
  }
}

/** Each result is replaced by a value that it was made from, up to a few instructions back, or that was stored. */
export function* forwardedOperands(fn: IrFunction): Generator<IrFunction> {
  const all = instructionsOf(fn);
  const definitions = new Map(all.map((instruction) => [instruction.name, instruction]));
  const sources = (values: readonly Value[]): Value[] =>
    values.flatMap((value) => (value.kind === 'local' && definitions.get(value.name)?.operands) || []);
  for (const instruction of sample(all).toReversed()) {
    if (instruction.name === undefined) continue;
    const { op, operands, type } = instruction;
    const stored =
      op === 'load'
        ? all
            .slice(0, all.indexOf(instruction))
            .filter((other) => other.op === 'store')
            .slice(-4)
        : [];
    const earlier = [
      ...operands,
      ...sources(operands),
      ...sources(sources(operands)),
      ...stored.map((store) => store.operands[0]),
    ];
    const fitting = earlier.filter(
      (value) => sameType(value.type, type) && value.kind !== 'undef' && value.kind !== 'poison',
    );
    for (const value of new Map(
      fitting.map((value) => [value.kind === 'local' ? value.name : value, value]),
    ).values()) {
      if (value.kind !== 'local' || value.name !== instruction.name) yield bypassing(fn, instruction, value);
    }
  }
}

/** The value that each local had on the failing input, where it is a plain constant. */
export type Observed = (value: Value & { readonly kind: 'local' }) => Value | undefined;

/** Each result is replaced by a constant: what it was on the failing input, zero, or one. */
export function* constantResults(fn: IrFunction, observed: Observed): Generator<IrFunction> {
  for (const instruction of sample(instructionsOf(fn).filter(({ type }) => isData(type))).toReversed()) {
    const { type } = instruction;
    const seen = observed(resultOf(instruction) as Parameters<Observed>[0]);
    const simple =
      elementBits(type) > 0 && laneCount(type) <= 16 ? [zero(type), numberConstant(type, 1)] : [zero(type)];
    for (const value of seen ? [seen, simple[0]] : simple) yield bypassing(fn, instruction, value);
  }
}

/** Each call of a function with one block is replaced by that block. */
export function* inlinedCalls(fn: IrFunction, module: Module, choose = sample): Generator<IrFunction> {
  const callees = new Set(
    instructionsOf(fn).map(
      (instruction) => instruction.op === 'call' && module.functions.get(calleeName(instruction) ?? ''),
    ),
  );
  const inlinable = [...callees].flatMap((callee) =>
    callee && callee !== fn && callee.blocks.length === 1 ? callee : [],
  );
  for (const callee of choose(inlinable)) {
    const fresh = new Builder(nameSupply('inlined', new Set(localNames(fn))));
    yield rewriteInstructions(fn, (call, builder) => {
      if (call.op !== 'call' || calleeName(call) !== callee.name || call.operands.length !== callee.parameters.length)
        return undefined;
      const values = new Map(callee.parameters.map(({ name }, index) => [name, call.operands[index]]));
      let result = zero(call.type);
      for (const instruction of callee.blocks[0].instructions) {
        const copy = mapUses(instruction, (value) => (value.kind === 'local' && values.get(value.name)) || value);
        if (isTerminator(copy)) result = copy.operands[0] ?? result;
        else values.set(instruction.name ?? '', fresh.emit(copy));
      }
      for (const instruction of fresh.finishBlock('').instructions) builder.instructions.push(instruction);
      return result;
    });
  }
}
