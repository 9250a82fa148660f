import { floatType, i32, i64 } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { compare, convert, extend } from '../draft/emit.ts';
import { laneRecipe } from '../pieces/lanes.ts';
import { countTo, repeat } from '../pieces/loops.ts';
import { buffer, elementAt, load, offset, store } from '../pieces/memory.ts';
import { extreme } from '../pieces/selects.ts';

/** Enough for two trips of a vector loop of 128 lanes, and its tail. */
const longestLoop = 511;

/** A loop over buffers that is long enough for scalable vectors, in one of the forms that the loop vectoriser knows. */
export function longLoop(draft: Draft): Value | undefined {
  const type = draft.chance(55) ? draft.profile.narrow : floatType;
  const length = draft.op('and', [draft.input(i64), offset(longestLoop)], { flags: [] });
  const [recipe, a, b] = [laneRecipe(draft, type), buffer(draft, type), buffer(draft, type)];
  const at = (base: Value, index: Value): Value => elementAt(draft, base, type, index);
  const read = (base: Value, index: Value): Value => load(draft, type, at(base, index));
  const exact = (op: 'add' | 'sub' | 'mul', left: Value, right: Value): Value =>
    draft.op(op, [left, right], { flags: draft.has('flags') ? ['nsw'] : [] });
  const secondOperands: readonly ((index: Value) => Value)[] = [
    () => draft.constant(type),
    () => draft.source(type),
    (index) => read(a, exact('add', index, offset(1))),
    (index) => read(a, exact('sub', length, index)),
    (index) => read(a, exact('mul', index, offset(draft.between(2, 3)))),
    (index) => convert(draft, draft.op('trunc', [index], { type: i32, flags: [] }), type),
  ];
  const second = draft.pick(secondOperands);
  const term = (index: Value): Value => recipe(read(a, index), second(index), 0);
  const loop = (initial: readonly Value[], body: Parameters<typeof repeat>[3]): Value | undefined =>
    repeat(draft, countTo(draft, length), initial, body)[0];
  const roll = draft.between(0, 9);
  if (roll < 2) {
    return loop([draft.constant(type)], (index, [total]) => {
      const next = draft.op('fmul', [term(index), read(b, index)]);
      return [draft.chance(25) ? extreme(draft, total, next) : draft.op('fadd', [total, next])];
    });
  }
  if (roll < 4) {
    // A recurrence: each trip uses the value of the trip before.
    loop([draft.source(type)], (index, [previous]) => {
      const value = term(index);
      store(draft, draft.op('fsub', [value, previous]), at(b, index));
      return [value];
    });
    return undefined;
  }
  return loop([], (index) => {
    const value = draft.chance(50) ? term(index) : convert(draft, extend(draft, term(index)), type);
    const after = roll < 6 && draft.has('branches') ? draft.freshLabel() : undefined;
    if (after) {
      const taken = draft.freshLabel();
      draft.builder.branch(compare(draft, read(a, index), draft.constant(type)), taken, after);
      draft.enter(taken);
    }
    store(draft, value, at(b, index));
    if (after) {
      draft.builder.jump(after);
      draft.enter(after);
    }
    return [];
  });
}
