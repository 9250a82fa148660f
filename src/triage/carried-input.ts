import type { Hints } from '../../fuzz/reduce/candidates.ts';
import { elementOf, isNumber, laneCount } from '../../interp/ir/types.ts';
import { aggregate, constant } from '../../interp/ir/values.ts';
import { firstBits } from '../../interp/reference/behaviour.ts';
import type { Lane } from '../../interp/reference/lanes.ts';
import { findDivergence } from '../../interp/refinement/divergence.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import type { InputValue } from '../../interp/signature/inputs.ts';
import type { Finding } from '../check/finding.ts';
import { tracesOf } from '../check/finding.ts';

/** What a finding's failing input tells the reducer. A fault that few inputs show would otherwise be lost at each cut. */
export interface Carried extends Hints {
  readonly suggest: NonNullable<Effort['suggest']>;
}

export function carriedFrom(finding: Finding): Carried {
  const { before, shape, input } = finding;
  const trace = tracesOf(finding).before;
  // The reducer keeps a value's name when it makes it a parameter, and calls its lane 2 `name.2`.
  const lanesNamed = (name: string): readonly Lane[] => {
    const [, whole, lane] = /^(.*)\.(\d+)$/.exec(name) ?? [];
    return trace.named(name) ?? (whole === undefined ? [] : lanesNamed(whole).slice(Number(lane), Number(lane) + 1));
  };
  const placeOf = (role: string, owner: string, index: number): string => `${role} ${owner} ${index}`;
  const ownerName = (owner: number | string, { fn }: Finding['before']): string =>
    typeof owner === 'number' ? fn.parameters[owner].name : owner;
  const others = new Map(
    shape.slots.map(({ role, owner, index }, slot) => [placeOf(role, ownerName(owner, before), index), input[slot]]),
  );
  return {
    focus() {
      const value = findDivergence(tracesOf(finding))?.before;
      return value?.kind === 'local' ? value.name : undefined;
    },
    observed({ name, type }) {
      const element = elementOf(type);
      const bits = lanesNamed(name).map(firstBits);
      if (!isNumber(element) || bits.length !== laneCount(type) || bits.includes('poison')) return undefined;
      const lanes = bits.map((lane) => constant(element, lane as bigint));
      return type.kind === 'vector' ? aggregate(type, lanes) : lanes[0];
    },
    suggest: (program, { slots }) =>
      slots.map(({ role, owner, index, type, choices, mayBePoison }): InputValue => {
        const name = ownerName(owner, program);
        const lane = role === 'argument' ? lanesNamed(name)[index] : undefined;
        const value = (lane === undefined ? others.get(placeOf(role, name, index)) : firstBits(lane)) ?? 0n;
        if (choices) return choices.find((choice) => choice === value) ?? choices[0];
        return value === 'poison' ? (mayBePoison ? value : 0n) : BigInt.asUintN(type.widthBits, value);
      }),
  };
}
