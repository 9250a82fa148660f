import type { Program } from '../../ir/module.ts';
import { loopMustProgress } from '../../ir/promises/metadata.ts';
import { type Lane, Pointer } from '../lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from '../machine.ts';
import type { CallFrame } from '../scope.ts';
import { holdSame } from './invariants.ts';
import { isSmallLocal } from './stack-objects.ts';

/** A loop is looked at only once it has gone round this often, which few do. */
export const roundsUnwatched = 128;

const isSame = (a: Lane, b: Lane): boolean =>
  a === b || (a instanceof Pointer && b instanceof Pointer && a.address === b.address && a.allocation === b.allocation);

/** Gives a test of whether the small locals are as they are now. */
function watchLocals({ memory, promises }: AbstractMachine): () => boolean {
  const height = memory.stackHeight;
  const saved = promises.stack
    .all(memory)
    .filter(isSmallLocal)
    .map((local) => ({ local, isLive: memory.isLive(local), bytes: memory.bytesOf(local).slice() }));
  return () =>
    memory.stackHeight === height &&
    saved.every(
      ({ local, isLive, bytes }) =>
        memory.isLive(local) === isLive && bytes.data.every((_, at) => holdSame(bytes, memory.bytesOf(local), at)),
    );
}

/** Finds that a call is in a state that it was in before, and so never ends. This is Brent's algorithm. */
export class CycleFinder {
  /** The blocks that have taken a back edge since the state was saved. */
  readonly latches = new Set<number>();
  private saved: { block: number; frame: CallFrame; events: number; localsStay: () => boolean } | undefined;
  private nextSave = 0;
  /** A counter differs every time, so the place that differed last is compared first. */
  private differing = 0;

  /** To be called at each back edge. */
  repeats(machine: AbstractMachine, frame: CallFrame, latch: number, block: number, rounds: number): boolean {
    const { saved } = this;
    const events = machine.promises.effects + machine.settings.chooser.trail.length;
    this.latches.add(latch);
    if (
      saved?.block === block &&
      saved.events === events &&
      isSame(frame[this.differing], saved.frame[this.differing])
    ) {
      this.differing = frame.findIndex((lane, place) => !isSame(lane, saved.frame[place]));
      if (this.differing < 0 && saved.localsStay()) return true;
      this.differing = Math.max(0, this.differing);
    }
    if (rounds < this.nextSave) return false;
    this.saved = { block, frame: frame.slice(), events, localsStay: watchLocals(machine) };
    this.nextSave = 2 * rounds;
    this.latches.clear();
    return false;
  }
}

/** It is UB if a promise forbids the endless loop that these blocks close. */
export function requireNoProgressPromised(
  machine: AbstractMachine,
  { module, fn }: Program,
  latches: ReadonlySet<number>,
): void {
  const isOld = machine.settings.side === 'old';
  const marked = [...latches].map((block) =>
    fn.blocks[block].instructions.some((each) => loopMustProgress(module, each)),
  );
  // By the LangRef a caller's `mustprogress` does not hold for its callees, but LLVM infers `willreturn` from it.
  const isPromised =
    fn.attributes.some(({ name }) => name === 'mustprogress') ||
    marked[isOld ? 'some' : 'every'](Boolean) ||
    machine.promises.calls.some(({ watch: { promises } }) => promises.willReturn || (isOld && promises.mustProgress));
  if (isPromised) undefinedBehaviour(`a loop in @${fn.name} never ends, though it must make progress`);
}
