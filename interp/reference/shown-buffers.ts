import type { NumberType } from '../ir/types.ts';
import { elementBytes } from '../signature/buffer-plan.ts';
import type { Input, InputValue } from '../signature/inputs.ts';
import { repeatedOffset } from '../signature/repetition.ts';
import type { InputObject, InputShape } from '../signature/shape.ts';
import type { RunOutcome } from './outcome.ts';

/** A number that an object starts with. */
export interface Element {
  readonly type: NumberType;
  readonly value: InputValue;
}

/**
 * The numbers in an object, by address: its slots, and the repetitions of them that a run has needed. Those below all
 * its slots are apart, since a list that a user gives begins at the pointer.
 */
export function elementsOf(
  { slots }: InputShape,
  input: Input,
  { role, owner, name, originBytes, repetition }: InputObject,
  outcome?: RunOutcome,
): { before: Element[]; listed: Element[] } {
  const own = new Map<number, Element>();
  for (const [slot, { role: its, owner: whose, index, type }] of slots.entries())
    if (its === role && whose === owner) own.set(index, { type, value: input[slot] });
  const allocation = outcome?.memory.allocationNamed(name);
  const use = allocation && outcome?.memory.uses.get(allocation);
  if (!use || !repetition) return { before: [], listed: [...own.values()] };
  const between = (from: number, to: number): Element[] => {
    const elements: Element[] = [];
    for (let offset = from; offset < to; ) {
      const element = own.get(offset) ?? own.get(repeatedOffset(repetition, offset));
      if (element) elements.push(element);
      offset += element ? elementBytes(element.type) : 1;
    }
    return elements;
  };
  const offsets = [...own.keys()];
  const [lowest, end] = [Math.min(0, offsets[0] ?? 0), (offsets.at(-1) ?? 0) + 1];
  const beyond = use.to - originBytes > repetition.periodBytes;
  return {
    before: between(use.from - originBytes, lowest),
    listed: beyond ? between(lowest, Math.max(end, use.to - originBytes)) : [...own.values()],
  };
}
