import { mark } from './marks.ts';
import type { Plan, PlanStep } from './plan.ts';
import { type Column, workspace } from './workspace.ts';

export interface PlannedBlock {
  /** The mask of the inputs that are to run it next. */
  readonly waiting: Column;
  readonly steps: readonly PlanStep[];
  /** Places in the list of blocks. */
  readonly successors: readonly number[];
}

export function runSteps(plan: Plan, steps: readonly PlanStep[]): void {
  for (const { run, addresses, cost } of steps) {
    run(...(addresses as number[]));
    plan.budget.left -= cost;
  }
}

function giveUp(plan: Plan, waiting: Column): void {
  const memory = workspace();
  const { words, count } = memory;
  const status = plan.at(plan.status);
  for (let at = 0; at < count; at++) words[(status >> 2) + at] |= words[(waiting >> 2) + at] & mark.gaveUp;
  memory.fill(waiting, 0);
  plan.budget.ranOut = true;
}

/**
 * Runs a function for the active inputs. It always takes the earliest block that some input waits at, so that inputs
 * which have parted meet again. Once the budget is spent, inputs that jump back are given up.
 */
export function runBlocks(plan: Plan, blocks: readonly PlannedBlock[], onEntry?: (place: number) => void): void {
  const memory = workspace();
  const waitingAt = (place: number): Column => plan.at(blocks[place].waiting);
  for (let place = 1; place < blocks.length; place++) memory.fill(waitingAt(place), 0);
  const reached = blocks.map(() => false);
  for (let place = 0; ; ) {
    const { steps, successors } = blocks[place];
    onEntry?.(place);
    runSteps(plan, steps);
    let next = place + 1;
    for (const successor of successors) {
      reached[successor] = true;
      next = Math.min(next, successor);
    }
    for (; next < blocks.length; reached[next++] = false) {
      if (!reached[next] || memory.isClear(waitingAt(next))) continue;
      if (next > place || plan.budget.left >= 0) break;
      giveUp(plan, waitingAt(next));
    }
    if (next === blocks.length) return;
    place = next;
    memory.copy(waitingAt(place), plan.at(plan.active));
    memory.fill(waitingAt(place), 0);
    reached[place] = false;
  }
}
