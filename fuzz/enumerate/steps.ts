import type { Builder } from '../../interp/ir/builder.ts';
import { type Flag, noFlags } from '../../interp/ir/flags.ts';
import { isFloatOperation, type OperationName, operations, type Slot, traitsOf } from '../../interp/ir/operations.ts';
import { signatureProblem } from '../../interp/ir/signatures.ts';
import {
  elementBits,
  elementOf,
  floatTypes,
  formatOf,
  i1,
  i8,
  i16,
  i32,
  i64,
  sameType,
  structType,
  type Type,
  withElement,
} from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import { flagsOn } from '../generator/draft/flags.ts';
import { resultRules } from '../generator/pieces/table.ts';
import { immediates, specialConstants } from './special-constants.ts';

/**
 * A constant; the step's `input`; the program's `first` parameter; a `fresh` parameter; or the `earlier` operand of
 * that type that was a constant or a fresh parameter. One that the program lacks in that type is a fresh parameter.
 */
export type Operand = Value | 'input' | 'first' | 'fresh' | 'earlier';

/** The program that a step is added to. */
export interface Frame {
  readonly builder: Builder;
  /** Takes one digit of the program's index. */
  choose<T>(choices: readonly T[]): T;
  valueOf(operand: Operand, type: Type): Value;
}

/** An operation at fixed types, with every choice of its other operands, its predicate and one flag. */
export interface Step {
  readonly op: OperationName;
  readonly result: Type;
  /** Set for a select with its compare. */
  readonly compares?: true;
  /** The lists that `emit` chooses from, in its order, and the product of their lengths. */
  readonly choices: readonly (readonly unknown[])[];
  readonly variants: number;
  emit(frame: Frame): Value;
}

const floats: readonly Type[] = Object.values(floatTypes).filter(({ format }) => !format.exceedsDouble);
const integers: readonly Type[] = [i1, i8, i16, i32, i64];
const choosing = (choices: Step['choices']): Pick<Step, 'choices' | 'variants'> => ({
  choices,
  variants: choices.reduce((all, { length }) => all * length, 1),
});
const operandsOf = (type: Type): Operand[] => ['fresh', 'input', 'first', 'earlier', ...specialConstants(type)];

const singleFlags = (op: OperationName, operand: Type): (readonly Flag[])[] => [
  noFlags,
  ...flagsOn(op, operand, Number.POSITIVE_INFINITY).map((flag) => [flag]),
];

/** The types that a slot may have where the input has another. Pointers are left to the generator. */
function typesFor(op: OperationName, slot: Slot, input: Type): readonly Type[] {
  const shaped = (elements: readonly Type[]): Type[] => elements.map((element) => withElement(input, element));
  const immediate = immediates[slot];
  if (immediate) return [immediate[0].type];
  if (slot === 'F' || slot === 'G') return shaped(floats);
  if (slot === 'I' || slot === 'J') return shaped(op === 'ldexp' ? [i32] : integers);
  if (slot === 'T') return input === i1 ? [...floats, i1, i16] : shaped([...floats, ...integers]);
  if (slot === 'bool' || slot === 'condition') return shaped([i1]);
  if (slot === 'element') return [elementOf(input)];
  if (slot === 'W') return [input];
  return slot === 'N' || slot === 'exponent' ? [i32] : slot === 'i16' ? [i16] : [];
}

type Binding = Partial<Record<Slot, Type>>;

function bindingsOf(op: OperationName, inputSlot: Slot, input: Type): Binding[] {
  const { operands, result } = operations[op];
  let all: Binding[] = [{ [inputSlot]: input }];
  for (const slot of new Set([...operands, ...result]))
    if (slot !== inputSlot)
      all = all.flatMap((bound) => typesFor(op, slot, input).map((type) => ({ ...bound, [slot]: type })));
  return all;
}

/** What LLVM asks beyond the signature, and casts that do nothing. */
function isWorthTrying(op: OperationName, results: readonly Type[], [first, second]: readonly Type[]): boolean {
  const rule = resultRules[op];
  if (rule && !results.every(rule)) return false;
  const { scalarOnly, step } = operations[op];
  if (scalarOnly && first.kind === 'vector') return false;
  if (step) return isFloatOperation(step) === (formatOf(first) !== undefined);
  if (op === 'scmp' || op === 'ucmp') return elementBits(results[0]) > 1;
  if (op === 'ldexp' || op === 'powi') return elementOf(second) === i32;
  if (op === 'convert.to.fp16') return elementBits(first) > 16;
  return op !== 'bitcast' || !sameType(first, results[0]);
}

function stepsOf(op: OperationName, position: number, input: Type): Step[] {
  const { operands: slots, result, predicates = [undefined] } = operations[op];
  return bindingsOf(op, slots[position], input).flatMap((bound) => {
    const [types, results] = [slots, result].map((some) => some.map((slot) => bound[slot] as Type));
    const type = results.length === 1 ? results[0] : structType(results);
    if (signatureProblem(op, type, types) || !isWorthTrying(op, results, types)) return [];
    const choices = slots.map((slot, at): readonly Operand[] =>
      at === position ? ['input'] : (immediates[slot] ?? operandsOf(types[at])),
    );
    const flags = singleFlags(op, types[op === 'select' ? 1 : 0]);
    const emit = (frame: Frame, field: number): Value => {
      const operands = choices.map((some, at) => frame.valueOf(frame.choose(some), types[at]));
      const options = { type, flags: frame.choose(flags), predicate: frame.choose(predicates) };
      const value = frame.builder.operation(op, operands, options);
      return results.length === 1 ? value : frame.builder.extractValue(value, [field]);
    };
    const all = choosing([...choices, flags, predicates]);
    return results.map((result, field) => ({ op, result, ...all, emit: (frame: Frame) => emit(frame, field) }));
  });
}

/** A select of the input or of what it compares the input, or the first parameter, with. Folds match the two as one. */
function compareAndSelect(input: Type, compared: 'input' | 'first', inputIfTrue: boolean): Step {
  const op = formatOf(input) ? 'fcmp' : 'icmp';
  const { predicates = [] } = traitsOf(op);
  const [others, compareFlags, selectFlags] = [operandsOf(input), singleFlags(op, input), singleFlags('select', input)];
  return {
    op: 'select',
    compares: true,
    result: input,
    ...choosing([others, predicates, compareFlags, selectFlags]),
    emit(frame) {
      const [value, left, other] = (['input', compared, frame.choose(others)] as const).map((operand) =>
        frame.valueOf(operand, input),
      );
      const options = { predicate: frame.choose(predicates), flags: frame.choose(compareFlags) };
      const condition = frame.builder.operation(op, [left, other], options);
      const arms = inputIfTrue ? [value, other] : [other, value];
      return frame.builder.operation('select', [condition, ...arms], { flags: frame.choose(selectFlags) });
    },
  };
}

const known = new Map<string, readonly Step[]>();

/** Every step that takes a value of this type, in each place where it can. */
export function stepsOn(input: Type): readonly Step[] {
  const steps = known.get(input.text) ?? listSteps(input);
  known.set(input.text, steps);
  return steps;
}

function listSteps(input: Type): Step[] {
  const fromTable = (Object.keys(operations) as OperationName[]).flatMap((op) =>
    operations[op].operands.flatMap((slot, position) => (immediates[slot] ? [] : stepsOf(op, position, input))),
  );
  const selects = (['input', 'first'] as const).flatMap((compared) =>
    [true, false].map((inputIfTrue) => compareAndSelect(input, compared, inputIfTrue)),
  );
  return [...fromTable, ...selects];
}
