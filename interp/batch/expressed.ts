import type { NumberType } from '../ir/types.ts';
import type { BatchLane, Plan, PlanStep } from './plan.ts';
import { intConstant, or, type Quad, quadOf, type Vector, wordsOf } from './simd.ts';
import type { Column, Words } from './workspace.ts';

export interface ExpressedLane {
  readonly type: NumberType;
  readonly value: Quad;
  readonly marks: Quad;
  /** The marks that every input has. */
  readonly always: number;
}

/** One behaviour of a program, as expressions of its inputs. */
export interface Expressed {
  readonly lanes: readonly ExpressedLane[];
  readonly status: Quad;
  /** Not zero for the inputs on which the expressions do not hold. */
  readonly unknown: Quad;
}

/** Puts the steps' formulas into each other. Undefined if a step has none. Columns that are not given start as zero. */
export function express(
  plan: Plan,
  given: ReadonlyMap<Column, Vector>,
  steps: readonly PlanStep[],
  lanes: readonly BatchLane[],
): Expressed | undefined {
  const zero = intConstant(0);
  const held = new Map([...given, [plan.active, intConstant(-1)[0]]]);
  for (const [word, column] of plan.constants) held.set(column, intConstant(word)[0]);
  // A wide value stays whole, so that it is not split and joined again between two steps.
  const wide = new Map<Vector, { readonly high: Vector; readonly quad: Quad }>();
  const read = (words: Words): Quad => {
    const vectors = words.map((column) => held.get(column) ?? zero[0]);
    const known = wide.get(vectors[0]);
    return known && known.high === vectors[1] ? known.quad : quadOf(vectors);
  };
  let unknown = zero;
  for (const { formula, mends } of steps) {
    if (mends !== undefined) {
      unknown = or(unknown, read([mends]));
      continue;
    }
    if (!formula) return undefined;
    for (const [at, quad = []] of formula.recipe(...formula.operands.map(read)).entries()) {
      const vectors = wordsOf(quad);
      if (vectors.length === 2) wide.set(vectors[0], { high: vectors[1], quad });
      for (const [word, vector] of vectors.entries()) held.set(formula.outputs[at][word], vector);
    }
  }
  return {
    lanes: lanes.map(({ type, words, marks: { always, columns } }) => ({
      type,
      always,
      value: read(words),
      marks: columns.map((column) => read([column])).reduce(or, intConstant(always)),
    })),
    status: or(read([plan.status]), read([plan.pathMarks])),
    unknown,
  };
}
