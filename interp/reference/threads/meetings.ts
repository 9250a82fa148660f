import { Unsupported } from '../../base/errors.ts';
import { type AbstractMachine, undefinedBehaviour } from '../machine.ts';
import { type Arrival, compareProgress, isSameCall, type Place, type Suspension } from './suspension.ts';
import type { Thread } from './thread.ts';

// Which of the waiting threads may go on together. No thread can run when these are asked.

export const arrivalOf = ({ waiting }: Thread): Arrival => (waiting as Suspension).arrival;
const placesOf = ({ waiting }: Thread): Place[] => (waiting as Suspension).places;
const waitsFor = (thread: Thread, party: string): boolean => thread.waiting?.arrival.collective.party === party;

/** A pass may join two loops that share a header, so only the old program is held to being in the same trip. */
function areAtOneCall({ settings }: AbstractMachine, threads: readonly Thread[]): boolean {
  if (!threads.every(({ waiting }) => waiting)) return false;
  const [first, ...others] = threads.map(placesOf);
  return others.every(
    (places) => isSameCall(first, places) && (settings.side === 'new' || compareProgress(first, places) === 0),
  );
}

function byMask(warp: readonly Thread[]): Thread[][] {
  const meetings: Thread[][] = [];
  const met = new Set<Thread>();
  for (const thread of warp) {
    if (met.has(thread) || !waitsFor(thread, 'mask')) continue;
    const {
      collective,
      decided: [mask],
      callee,
    } = arrivalOf(thread);
    const named = warp.filter(({ lane, waiting }) => waiting && (Number(mask) >>> lane) & 1);
    if (!named.includes(thread))
      undefinedBehaviour(`lane ${thread.lane} calls @${callee} with a mask that leaves it out`);
    const isAlike = (other: Thread): boolean =>
      arrivalOf(other).collective.kind === collective.kind && arrivalOf(other).decided[0] === mask;
    if (!named.every(isAlike)) continue;
    meetings.push(named);
    for (const other of named) met.add(other);
  }
  return meetings;
}

/** Lanes that have parted meet again as early as they can, so those that are furthest behind go first. */
function converged(machine: AbstractMachine, warp: readonly Thread[]): Thread[][] {
  const waiting = warp
    .filter((thread) => waitsFor(thread, 'converged'))
    .map((thread) => ({ thread, places: placesOf(thread) }));
  if (waiting.length === 0) return [];
  const last = waiting.reduce((a, b) => (compareProgress(b.places, a.places) < 0 ? b : a)).places;
  const here = waiting.filter(({ places }) => isSameCall(places, last));
  const together = here.filter(({ places }) => compareProgress(places, last) === 0);
  if (together.length < here.length)
    machine.doubt ??= 'lanes come to one call in different trips of a loop, and LLVM does not say which are together';
  return [together.map(({ thread }) => thread)];
}

export function meetingsInWarp(machine: AbstractMachine, warp: readonly Thread[]): Thread[][] {
  const masked = byMask(warp);
  if (masked.length > 0) return masked;
  return waitsFor(warp[0], 'sub-group') && areAtOneCall(machine, warp) ? [[...warp]] : converged(machine, warp);
}

function atNamedBarrier(waiting: readonly Thread[]): Thread[] | undefined {
  const atBarriers = waiting.filter((thread) => waitsFor(thread, 'barrier'));
  for (const id of new Set(atBarriers.map((thread) => arrivalOf(thread).decided[0]))) {
    const here = atBarriers.filter((thread) => arrivalOf(thread).decided[0] === id);
    const { collective, decided, callee } = arrivalOf(here[0]);
    if (here.some((thread) => arrivalOf(thread).collective.kind !== collective.kind))
      throw new Unsupported(`@${callee} and another kind of call at one barrier`);
    // The hardware counts whole warps.
    const arrived = new Set(here.map(({ index, lane }) => index - lane)).size * here[0].warpSize;
    if (collective.isCounted ? arrived === Number(decided[1]) : here.length === waiting.length) return here;
    if (collective.isCounted && arrived > decided[1])
      undefinedBehaviour(`more threads come to @${callee} than it counts`);
  }
  return undefined;
}

/** The threads that pass a barrier of the block. It is UB if some wait and none can. */
export function meetingInBlock(machine: AbstractMachine, block: readonly Thread[]): Thread[] {
  const waiting = block.filter((thread) => thread.waiting);
  if (waiting.length === 0) return [];
  const [first] = waiting;
  const { callee, decided, collective } = arrivalOf(first);
  if (waitsFor(first, 'block') && areAtOneCall(machine, block)) {
    // A barrier's number comes before any predicate.
    const isNamed = decided.length > Number(collective.exchange !== undefined);
    if (!isNamed || block.every((thread) => arrivalOf(thread).decided[0] === decided[0])) return waiting;
  }
  const named = atNamedBarrier(waiting);
  if (named) return named;
  const scope =
    waitsFor(first, 'block') || waitsFor(first, 'barrier')
      ? block
      : block.filter(({ index, lane }) => index - lane === first.index - first.lane);
  const absent = scope.find((thread) => !areAtOneCall(machine, [first, thread]));
  return undefinedBehaviour(
    `thread ${first.index} waits at @${callee}, and ${absent ? `thread ${absent.index} never comes there` : 'the others never join it'}`,
  );
}
