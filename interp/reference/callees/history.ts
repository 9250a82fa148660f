import type { Bytes } from '../bytes.ts';
import { peek } from '../lanes.ts';
import type { AbstractMachine } from '../machine.ts';
import type { CallRecord } from '../outcome.ts';
import { readLimitBytes } from './invented.ts';
import type { Region, Route, Store } from './regions.ts';

/** What an unknown callee did in one call. The other runs on that input meet a callee that does the same. */
export interface Conduct {
  /** What its result is made from. */
  readonly hash: bigint;
  /** The memory that it read. */
  readonly seen: ReadonlyMap<Route, Bytes>;
  readonly stores: ReadonlyMap<Route, readonly Store[]>;
  /** Whether it ended the run, as by exiting. */
  readonly ends?: boolean;
  /** For a callee without state: what else it went by. An undefined one may be anything. */
  readonly clues?: readonly (bigint | undefined)[];
}

/** What one run's calls have done so far. */
export class History {
  /** The calls of each callee that has state. */
  readonly counts = new Map<string, number>();
  /** How many of those may have written to each kind of memory. */
  readonly writes = { inaccessible: 0n, other: 0n };
  /** The pointers that they were given, and whether they may have kept them. */
  readonly given = new Map<Route, { readonly region: Region; readonly isKept: boolean }>();
}

const histories = new WeakMap<AbstractMachine, History>();

export function historyOf(machine: AbstractMachine): History {
  const history = histories.get(machine) ?? new History();
  histories.set(machine, history);
  return history;
}

/** The conduct of one callee in the run that is followed. */
interface Script {
  readonly inOrder: Conduct[];
  readonly byHash: Map<bigint, Conduct>;
}

const scripts = new WeakMap<readonly CallRecord[], Map<string, Script>>();

export function scriptFor({ settings: { followed } }: AbstractMachine, callee: string): Script | undefined {
  if (!followed) return undefined;
  let all = scripts.get(followed);
  if (!all) {
    all = new Map();
    for (const { callee: name, conduct } of followed) {
      const script: Script = all.get(name) ?? { inOrder: [], byHash: new Map() };
      if (conduct.clues) script.byHash.set(conduct.hash, conduct);
      else script.inOrder.push(conduct);
      all.set(name, script);
    }
    scripts.set(followed, all);
  }
  return all.get(callee);
}

/** Whether `now` holds every plain byte that `then` did. A pass may hand a callee a larger object with those bytes. */
export function stillHolds(then: Bytes, now: Bytes | undefined): boolean {
  const length = Math.min(then.data.length, readLimitBytes);
  if (then === now) return true;
  if (!now || now.data.length < length) return false;
  for (let at = 0; at < length; at++) {
    if (then.plainlyEqual(now, at) || !then.plainlyEqual(then, at)) continue;
    const [{ lane, shift }] = now.pieces(at, 1);
    const bits = peek(lane);
    if (typeof bits !== 'bigint' || Number(BigInt.asUintN(8, bits >> BigInt(shift))) !== then.data[at]) return false;
  }
  return true;
}
