import { volumeOf } from '../../base/dimensions.ts';
import { chunks } from '../../base/lists.ts';
import type { Launch } from '../../signature/launch.ts';
import type { Lane } from '../lanes.ts';
import type { AbstractMachine } from '../machine.ts';
import { emptyStack } from '../memory.ts';
import { PromiseLedger } from '../promises/ledger.ts';
import { arrivalOf, meetingInBlock, meetingsInWarp } from './meetings.ts';
import type { Arrival, Suspension } from './suspension.ts';
import { synchronise, Thread } from './thread.ts';

/** What starting or resuming a thread costs, in steps. */
const switchSteps = 8;

/** OpenCL's `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE`. */
const fenceFlags = { shared: 1n, global: 2n } as const;

function spacesOrderedBy({ collective, decided }: Arrival): (keyof typeof fenceFlags)[] {
  return (['shared', 'global'] as const).filter(
    (space) => collective.orders === 'all' || decided[0] & fenceFlags[space],
  );
}

/** The function that every thread runs, and what becomes of its result. */
export interface ThreadBody {
  start(thread: Thread): Lane[];
  end(thread: Thread, result: Lane[]): void;
}

/**
 * Runs one block. Each thread runs in turn until it waits or ends. Any other schedule could differ only in races and in the
 * order of atomics, which the race detector accounts for.
 */
export function runBlock(machine: AbstractMachine, launch: Launch, block: number, body: ThreadBody): void {
  const start = new Int32Array(volumeOf(launch.block));
  const outer = machine.promises;
  const threads = Array.from(
    start,
    (_, index) =>
      new Thread(launch, block, index, { promises: new PromiseLedger(machine, outer), stack: emptyStack() }, start),
  );
  const advance = (thread: Thread, work: () => Lane[]): void => {
    machine.thread = thread;
    machine.promises = thread.promises;
    machine.depth = thread.depth;
    machine.memory.stack = thread.stack;
    machine.stepsLeft -= switchSteps;
    const result = work();
    thread.waiting = machine.waiting;
    thread.depth = machine.depth;
    machine.waiting = undefined;
    if (thread.waiting) return;
    body.end(thread, result);
    machine.memory.unwindTo(0);
  };
  const release = (meeting: readonly Thread[], isOfBlock: boolean): void => {
    const arrivals = meeting.map(arrivalOf);
    const [first] = arrivals;
    const results = first.exchange(
      arrivals,
      meeting.map(({ index, lane }) => (isOfBlock ? index : lane)),
      launch.warpSize,
    );
    if (first.collective.orders) synchronise(meeting, spacesOrderedBy(first));
    for (const [at, thread] of meeting.entries())
      advance(thread, () => (thread.waiting as Suspension).resume(machine, results[at]));
  };
  try {
    for (const thread of threads) advance(thread, () => body.start(thread));
    for (let passing = threads; passing.length > 0; ) {
      for (const warp of chunks(threads, launch.warpSize))
        for (let found = meetingsInWarp(machine, warp); found.length > 0; found = meetingsInWarp(machine, warp))
          for (const meeting of found) release(meeting, false);
      passing = meetingInBlock(machine, threads);
      if (passing.length > 0) release(passing, true);
    }
  } finally {
    machine.promises = outer;
    for (const { promises } of threads) outer.adopt(promises);
  }
}
