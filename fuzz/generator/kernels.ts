import { i64, vectorType } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import type { Draft } from './draft/draft.ts';
import { binaryFor, convert, extend } from './draft/emit.ts';
import { laneRecipe } from './pieces/lanes.ts';
import { countTo, repeat } from './pieces/loops.ts';
import { buffer, elementAt, load, offset, placeFor, store } from './pieces/memory.ts';
import { extreme } from './pieces/selects.ts';

/** Loads, computes and stores at fixed offsets. The places may coincide. */
export function updateInPlace(draft: Draft): Value | undefined {
  const { narrow, lanes } = draft.profile;
  const type = draft.has('vectors') ? vectorType(lanes, narrow) : narrow;
  for (let stores = draft.between(1, 3); stores > 0; stores--) {
    const value = draft.chance(60) ? extend(draft, load(draft, type, placeFor(draft, type))) : draft.operand(type);
    const stored = draft.chance(20) ? convert(draft, value, draft.floatLike(type)) : value;
    store(draft, stored, placeFor(draft, stored.type));
  }
  return draft.chance(50) ? extend(draft, load(draft, type, placeFor(draft, type))) : undefined;
}

/** Gives the result for one index of `a[i] op b[i]` or `a[i] op constant`. */
function elementwise(draft: Draft): (index: Value, lane: number) => Value {
  const { narrow } = draft.profile;
  const recipe = laneRecipe(draft, narrow);
  const [a, b] = [buffer(draft, narrow), draft.chance(60) ? buffer(draft, narrow) : undefined];
  return (index, lane) => {
    const read = (base: Value): Value => load(draft, narrow, elementAt(draft, base, narrow, index));
    return recipe(read(a), b ? read(b) : draft.constant(narrow), lane);
  };
}

/** The same computation on neighbouring elements, for the SLP vectoriser. */
export function unrolledMap(draft: Draft): undefined {
  const { narrow } = draft.profile;
  const [out, compute] = [buffer(draft, narrow), elementwise(draft)];
  for (let lane = 0, count = draft.pick([2, 4, 4, 8]); lane < count; lane++) {
    store(draft, compute(offset(lane), lane), elementAt(draft, out, narrow, offset(lane)));
  }
}

/** A map or a reduction over buffers, for the loop vectoriser. */
export function bufferLoop(draft: Draft): Value | undefined {
  const { narrow } = draft.profile;
  // A loop of a known length is mostly unrolled before the vectoriser sees it.
  const length = draft.chance(60)
    ? draft.op('and', [draft.input(i64), offset(31)])
    : offset(draft.pick([4, 9, 16, 32]));
  const counter = countTo(draft, length);
  const compute = elementwise(draft);
  if (draft.chance(50)) {
    const out = buffer(draft, narrow);
    repeat(draft, counter, [], (index) => {
      store(draft, compute(index, 0), elementAt(draft, out, narrow, index));
      return [];
    });
    return undefined;
  }
  const type = draft.pick(draft.profile.floats);
  const op = draft.chance(50) ? 'fadd' : binaryFor(draft, type);
  const step = (index: Value, [sum]: readonly Value[]): Value[] => {
    const term = convert(draft, compute(index, 0), type);
    return [draft.chance(25) ? extreme(draft, sum, term) : draft.op(op, [sum, term])];
  };
  return repeat(draft, counter, [draft.constant(type)], step)[0];
}
