import { failureSearch, splitOrFindCompany } from '../../system/company.ts';
import { ToolFailure } from '../../system/errors.ts';
import { type BatchFailure, failedBatch } from '../../system/split-batch.ts';
import type { CallLayout } from './call-layout.ts';
import { dispatchingModule, entrySymbol, prefixAt } from './dispatcher.ts';
import type { Executable, Machine } from './machine.ts';

/** One function of a program that is ready to run. */
export interface NativeEntry {
  readonly layout: CallLayout;
  readonly executable: Executable;
  /** Its position among the functions of that program. */
  readonly index: number;
  /** On a machine with scalable registers: the length that it is run at. */
  readonly vscale?: number;
}

/** Compiles the functions together, as far as that works. */
export function loadEntries(
  machine: Machine,
  layouts: readonly CallLayout[],
  newFolder: () => string,
): Promise<(NativeEntry | ToolFailure)[]> {
  const load = (some: readonly CallLayout[]): Promise<Executable | ToolFailure> =>
    machine.load(dispatchingModule(some, machine), newFolder());
  const attempt = async (some: readonly CallLayout[]): Promise<(NativeEntry | ToolFailure)[] | BatchFailure> => {
    const loaded = await load(some);
    if (!(loaded instanceof ToolFailure)) return some.map((layout, index) => ({ layout, executable: loaded, index }));
    if (some.length === 1 && loaded.symbol?.startsWith(entrySymbol))
      return [new ToolFailure('unsupported', `a call of it cannot be compiled: ${loaded.reason}`)];
    return failedBatch(some, loaded, (_, symbol, position) => symbol.startsWith(prefixAt(position)));
  };
  return splitOrFindCompany(
    layouts,
    attempt,
    failureSearch(load, ({ program }) => program.fn.name),
  );
}
