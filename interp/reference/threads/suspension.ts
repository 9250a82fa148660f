import type { IrFunction } from '../../ir/module.ts';
import type { Collective } from '../../semantics/collectives.ts';
import type { Lane } from '../lanes.ts';

/** Where in one function a thread waits. */
export interface Place {
  readonly fn: IrFunction;
  readonly block: number;
  readonly index: number;
  /** Of two threads in one call, the one that is behind has the lesser list. It counts the trips of loops. */
  readonly progress: readonly number[];
}

/** What is left to do in one of the interpreter's own calls, given the result that it waited for. */
interface Continuation {
  readonly rest: (lanes: Lane[]) => Lane[];
  readonly place?: Place;
}

/** A thread's part in a collective. */
export interface Arrival {
  readonly collective: Collective;
  readonly callee: string;
  readonly operands: readonly (readonly Lane[])[];
  /** The values of `collective.decided`. */
  readonly decided: readonly bigint[];
  /** Gives each thread's result, once all have come. */
  readonly exchange: (arrivals: readonly Arrival[], lanes: readonly number[], warpSize: number) => Lane[][];
}

/**
 * A thread that waits. The interpreter runs on the host's stack, so the call of a collective returns at once, and each
 * call around it sees `machine.waiting`, adds what it still has to do, and returns too.
 */
export class Suspension {
  readonly arrival: Arrival;
  /** The innermost first. */
  private readonly continuations: Continuation[] = [];

  constructor(arrival: Arrival) {
    this.arrival = arrival;
  }

  /** Gives the lanes for the caller to return meanwhile, which nobody reads. */
  andThen(rest: Continuation['rest'], place?: Place): Lane[] {
    this.continuations.push({ rest, place });
    return [];
  }

  /** The calls that the thread is in, the outermost first. */
  get places(): Place[] {
    return this.continuations.flatMap(({ place }) => place ?? []).reverse();
  }

  /** Goes on to the thread's end, whose result it gives, or to its next wait. */
  resume(machine: { readonly waiting: Suspension | undefined }, result: Lane[]): Lane[] {
    let lanes = result;
    for (const continuation of this.continuations) {
      if (machine.waiting) machine.waiting.continuations.push(continuation);
      else lanes = continuation.rest(lanes);
    }
    return lanes;
  }
}

export const isSameCall = (a: readonly Place[], b: readonly Place[]): boolean =>
  a.length === b.length &&
  a.every(({ fn, block, index }, at) => fn === b[at].fn && block === b[at].block && index === b[at].index);

/** Negative if the first thread is behind the second, and 0 if they are at one call in the same trip of every loop. */
export function compareProgress(a: readonly Place[], b: readonly Place[]): number {
  for (let depth = 0; depth < Math.min(a.length, b.length); depth++) {
    const [own, other] = [a[depth].progress, b[depth].progress];
    for (let at = 0; at < Math.min(own.length, other.length); at++)
      if (own[at] !== other[at]) return own[at] - other[at];
  }
  return a.length - b.length;
}
