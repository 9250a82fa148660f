import type { Flag } from '../ir/flags.ts';
import type { LaneOperationName } from '../ir/operations.ts';
import { negated, signOf } from './float-lanes.ts';
import { type LaneTask, laneOperation } from './lane-operations.ts';
import type { BatchLane, Plan } from './plan.ts';
import { and, int, real, select } from './simd.ts';

// Where `nsz` frees a zero's sign, a pass mostly picks one sign for all inputs. A plan that leans to that sign gives the
// old program's behaviour that matches, which spares the reference half of all inputs.

const leaningOperations: ReadonlySet<LaneOperationName> = new Set(['fadd', 'fsub', 'fmul', 'fdiv', 'fma', 'fmuladd']);

function withZeroNegated(plan: Plan, lane: BatchLane): BatchLane {
  const [words] = plan.compute(`negate zero ${lane.words.length}`, [lane.words], (a) => [
    select(real.eq(a, 0), negated(a), a),
  ]);
  return { ...lane, words };
}

/**
 * One lane of an operation. A zero result gets the plan's sign if negating the zero operands gives that. Every version
 * of LLVM permits this much, which does not hold for negating the result, so a proof may rest on it.
 */
export function leaningOperation(
  plan: Plan,
  task: LaneTask,
  operands: readonly BatchLane[],
  flags: readonly Flag[],
): BatchLane {
  const usual = laneOperation(plan, task, operands);
  if (!flags.includes('nsz') || !leaningOperations.has(task.op)) return usual;
  plan.openSigns.add('positive').add('negative');
  const { leaning } = plan;
  if (!leaning) return usual;
  const other = laneOperation(
    plan,
    task,
    operands.map((lane) => withZeroNegated(plan, lane)),
  );
  const [words] = plan.compute(`lean ${leaning} ${usual.words.length}`, [usual.words, other.words], (a, b) => {
    const hasSign = (leaning === 'negative' ? int.ne : int.eq)(signOf(b), 0);
    return [select([real.eq(a, 0), real.eq(b, 0), hasSign].reduce(and), b, a)];
  });
  return { ...usual, words };
}
