import { instantiate, type Runnable } from './emitter.ts';
import { mark } from './marks.ts';
import type { Plan, PlanStep } from './plan.ts';
import { callHelper, Routine } from './scalar-code.ts';
import { type Column, workspace } from './workspace.ts';

export interface PlannedBlock {
  /** The mask of the inputs that are to run it next. */
  readonly waiting: Column;
  readonly steps: readonly PlanStep[];
  /** Places in the list of blocks. */
  readonly successors: readonly number[];
  /** Whether it is the last of the blocks that may run again together. */
  readonly endsNest: boolean;
  /** How often it has run step by step, and its steps as WebAssembly once that is often. */
  runs: number;
  hot: { readonly pieces: readonly Runnable[]; readonly cost: number } | undefined;
}

export function runSteps(plan: Plan, steps: readonly PlanStep[]): void {
  for (const { run, addresses, cost } of steps) {
    run(...(addresses as number[]));
    plan.budget.left -= cost;
  }
}

/** What compiling a block costs, in calls of a kernel from JavaScript: for each piece of it, and for each step. */
const compiling = { piece: 3000, step: 60 } as const;
const stepsPerPiece = 1000;

/** A function that calls the steps one after another. */
function compileSteps(steps: readonly PlanStep[]): Runnable {
  const keyOf = ({ run, addresses = [] }: PlanStep): unknown => (addresses.length === run.length ? run : addresses);
  const distinct = [...new Map(steps.map((step) => [keyOf(step), step])).values()];
  const numbers = new Map(distinct.map((step, at) => [keyOf(step), at]));
  const body = steps.flatMap((step) => callHelper(numbers.get(keyOf(step)) as number, ...(step.addresses ?? [])));
  const signatures = distinct.map(({ addresses = [] }) => ({ parameterCount: addresses.length, resultCount: 0 }));
  return instantiate(
    new Routine().module(body, 0, signatures),
    workspace().memory,
    distinct.map(({ run }) => run),
  );
}

function runBlock(plan: Plan, block: PlannedBlock): void {
  const { steps, hot } = block;
  if (hot) {
    for (const piece of hot.pieces) piece();
    plan.budget.left -= hot.cost;
    return;
  }
  runSteps(plan, steps);
  if (++block.runs * steps.length < compiling.piece + compiling.step * steps.length) return;
  const pieces = Array.from({ length: Math.ceil(steps.length / stepsPerPiece) }, (_, piece) =>
    compileSteps(steps.slice(piece * stepsPerPiece, (piece + 1) * stepsPerPiece)),
  );
  block.hot = { pieces, cost: steps.reduce((total, { cost }) => total + cost, 0) };
}

function giveUpActive(plan: Plan): void {
  const { words, count } = workspace();
  const [status, active] = [plan.at(plan.status) >> 2, plan.at(plan.active) >> 2];
  for (let at = 0; at < count; at++) words[status + at] |= words[active + at] & mark.gaveUp;
  plan.budget.ranOut = true;
}

const jump = { none: 0, forward: 1, back: 2 } as const;

/**
 * Runs a function for the active inputs. It goes round the blocks of a nest of loops in their order, and runs each that
 * some input waits at, so no input waits for the inner loops of another. All meet again after the nest. Once the budget
 * is spent, inputs that jump back are given up.
 */
export function runBlocks(plan: Plan, blocks: readonly PlannedBlock[], onEntry?: (place: number) => void): void {
  const memory = workspace();
  const active = plan.at(plan.active);
  for (let place = 1; place < blocks.length; place++) memory.setMask(plan.at(blocks[place].waiting), 0);
  const jumps = new Uint8Array(blocks.length);
  let restart = blocks.length;
  for (let place = 0; place < blocks.length; ) {
    const block = blocks[place];
    const cameBy = jumps[place];
    jumps[place] = jump.none;
    const isEntered = place === 0 || (cameBy !== jump.none && memory.move(plan.at(block.waiting), active));
    if (isEntered && cameBy & jump.back && plan.budget.left < 0) giveUpActive(plan);
    else if (isEntered) {
      onEntry?.(place);
      runBlock(plan, block);
      for (const successor of block.successors) {
        jumps[successor] |= successor > place ? jump.forward : jump.back;
        if (successor <= place) restart = Math.min(restart, successor);
      }
    }
    place++;
    if (!block.endsNest || restart >= place) continue;
    place = restart;
    restart = blocks.length;
  }
}
