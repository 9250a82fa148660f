import { add, compare as compareBits, fromNumber } from '../../../interp/float/arithmetic.ts';
import { floatPredicateHolds, type Predicate } from '../../../interp/ir/flags.ts';
import { type FloatType, i32, type Type } from '../../../interp/ir/types.ts';
import { constant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { binaryFor, convert, extend, isFloat } from '../draft/emit.ts';
import { isScalar, numbers, type Piece } from '../draft/piece.ts';

const maxTrips = 32;

/** The loop goes on while `counter + step` stands in this relation to `bound`. */
interface Counter {
  readonly start: Value;
  readonly step: Value;
  readonly bound: Value;
  readonly predicate: Predicate;
}

export function countTo(draft: Draft, bound: Value): Counter {
  const { type } = bound;
  const predicate = draft.pick<Predicate>(bound.kind === 'bits' ? ['ult', 'slt', 'ne'] : ['ult', 'slt']);
  return { start: constant(type, 0n), step: constant(type, 1n), bound, predicate };
}

function integerCounter(draft: Draft): Counter {
  if (draft.chance(35))
    return countTo(draft, draft.op('and', [draft.source(i32), constant(i32, draft.pick([3n, 7n, 15n]))]));
  return countTo(draft, constant(i32, BigInt(draft.pick([2, 3, 4, 4, 5, 8, 16]))));
}

/** Often starts near where the format stops holding every integer, so that its steps round. */
function floatCounter(draft: Draft, type: FloatType): Counter {
  const { format } = type;
  for (let attempts = 0; attempts < 8; attempts++) {
    const stride = draft.pick([1, 1, 2, 3, 5, 7, 16, 100, 0.5, 0.1]) * draft.pick([1, 1, -1]);
    const trips = draft.between(2, 12);
    const edge = 2 ** (format.precision + draft.between(0, 2)) * draft.pick([1, 1, -1]);
    const first = draft.chance(50) ? draft.between(-4, 4) : edge - Math.round(stride * draft.between(0, trips));
    const [start, step, bound] = [first, stride, first + stride * trips].map((value) => fromNumber(format, value));
    const predicate = draft.pick<Predicate>(
      stride > 0 ? ['olt', 'ole', 'ult', 'ule', 'une', 'one'] : ['ogt', 'oge', 'ugt', 'uge', 'une', 'one'],
    );
    // A counter can stall or step over its bound, so run it.
    let counter = start;
    for (let trip = 0; trip < maxTrips; trip++) {
      counter = add(format, counter, step);
      if (floatPredicateHolds(predicate, compareBits(format, counter, bound))) continue;
      return { start: constant(type, start), step: constant(type, step), bound: constant(type, bound), predicate };
    }
  }
  return draft.decline();
}

/** Writes a loop that runs at least once. `body` gives the next of each carried value; the last ones are returned. */
export function repeat(
  draft: Draft,
  { start, step, bound, predicate }: Counter,
  initial: readonly Value[],
  body: (counter: Value, carried: readonly Value[]) => readonly Value[],
): readonly Value[] {
  const [before, header, exit] = [draft.label, draft.freshLabel(), draft.freshLabel()];
  draft.builder.jump(header);
  draft.enter(header);
  const entering = [start, ...initial];
  const phis = entering.map((value) => draft.phi(value.type));
  for (const [index, phi] of phis.entries()) phi.addEdge(entering[index], before);
  const [counter, ...carried] = phis.map((phi) => phi.value);
  const updated = body(counter, carried);
  const floating = isFloat(start.type);
  const next = draft.op(floating ? 'fadd' : 'add', [counter, step], floating ? { flags: [] } : {});
  draft.builder.branch(draft.op(floating ? 'fcmp' : 'icmp', [next, bound], { predicate, flags: [] }), header, exit);
  for (const [index, value] of [next, ...updated].entries()) phis[index].addEdge(value, draft.label);
  draft.enter(exit);
  return updated;
}

/** Folds something into a value on each trip: the counter, a constant or any expression. */
export function accumulate(draft: Draft, type: Type): Value {
  const counted = draft.chance(45) ? floatCounter(draft, draft.pick(draft.profile.floats)) : integerCounter(draft);
  const [total] = repeat(
    draft,
    counted,
    [draft.chance(70) ? draft.leaf(type) : draft.constant(type)],
    (counter, [sum]) => {
      const usesCounter = isScalar(type) && draft.chance(isFloat(counter.type) ? 80 : 35);
      const term = usesCounter ? convert(draft, counter, type) : draft.operand(type);
      const op = isFloat(type) && draft.chance(40) ? 'fadd' : binaryFor(draft, type);
      const next = draft.op(op, [sum, usesCounter && draft.chance(40) ? extend(draft, term) : term]);
      return [draft.chance(25) ? extend(draft, next) : next];
    },
  );
  return total;
}

export const loopPieces: readonly Piece[] = [{ makes: numbers, weight: 25, cost: 8, needs: 'loops', emit: accumulate }];
