import { ToolFailure } from '../../system/errors.ts';
import { failedBatch, splitOnFailure } from '../../system/split-batch.ts';
import type { CallLayout } from './call-layout.ts';
import { dispatchingModule, entrySymbol, prefixAt } from './dispatcher.ts';
import type { Executable, Machine } from './machine.ts';

/** One function of a program that is ready to run. */
export interface NativeEntry {
  readonly layout: CallLayout;
  readonly executable: Executable;
  /** Its position among the functions of that program. */
  readonly index: number;
}

/** Compiles the functions together, as far as that works. */
export function loadEntries(
  machine: Machine,
  layouts: readonly CallLayout[],
  newFolder: () => string,
): Promise<(NativeEntry | ToolFailure)[]> {
  return splitOnFailure<CallLayout, NativeEntry | ToolFailure>(layouts, async (some) => {
    const loaded = await machine.load(dispatchingModule(some, machine), newFolder());
    if (!(loaded instanceof ToolFailure)) return some.map((layout, index) => ({ layout, executable: loaded, index }));
    if (some.length === 1 && loaded.symbol?.startsWith(entrySymbol))
      return [new ToolFailure('unsupported', `a call of it cannot be compiled: ${loaded.reason}`)];
    return failedBatch(some, loaded, (_, symbol, position) => symbol.startsWith(prefixAt(position)));
  });
}
