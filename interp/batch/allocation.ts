import type { PlanStep } from './plan.ts';
import type { Column } from './workspace.ts';

/** A place in the workspace for each column, and how many places there are. */
interface Allocation {
  readonly places: Int32Array;
  readonly count: number;
}

/** Calls `visit` on each step and on those that it runs, with the number of the list that holds it. */
export function walk(lists: readonly (readonly PlanStep[])[], visit: (step: PlanStep, list: number) => void): void {
  let listCount = 0;
  const walkLists = (some: readonly (readonly PlanStep[])[]): void => {
    for (const steps of some) {
      const list = listCount++;
      for (const step of steps) {
        visit(step, list);
        if (step.nested) walkLists(step.nested);
      }
    }
  };
  walkLists(lists);
}

/**
 * A list of steps runs from start to end, so a temporary column that only one list names is free after its last use.
 * Every other column has a place of its own.
 */
export function allocate(
  lists: readonly (readonly PlanStep[])[],
  isTemporary: readonly boolean[],
  outputs: readonly Column[],
): Allocation {
  const [unused, kept] = [-1, -2];
  const homes = Int32Array.from(isTemporary, (temporary) => (temporary ? unused : kept));
  for (const column of outputs) homes[column] = kept;
  const lastUses = new Int32Array(homes.length);
  let time = 0;
  walk(lists, ({ columns }, list) => {
    time++;
    for (const column of columns) {
      homes[column] = homes[column] === unused || homes[column] === list ? list : kept;
      lastUses[column] = time;
    }
  });
  let count = 0;
  const places = homes.map((home) => (home === kept ? count++ : -1));
  const free: number[] = [];
  time = 0;
  walk(lists, ({ columns }) => {
    time++;
    for (const column of columns) if (places[column] < 0) places[column] = free.pop() ?? count++;
    for (const column of columns) {
      if (homes[column] === kept || lastUses[column] !== time) continue;
      free.push(places[column]);
      lastUses[column] = 0;
    }
  });
  return { places, count };
}
