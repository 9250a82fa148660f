import type { GlobalVariable, IrFunction } from './module.ts';

/** Whether the linker may put another definition in its place, or none. The `_odr` linkages promise an equal one. */
export const isInterposable = ({ linkage }: IrFunction | GlobalVariable): boolean =>
  linkage.some((word) => /^(?:weak|linkonce|common|extern_weak)$/.test(word));

/** Whether this module alone lays the variable out, so that a pass may raise its alignment. */
export const isLaidOutHere = ({ linkage, initializer }: GlobalVariable): boolean =>
  initializer !== undefined && !linkage.some((word) => /^(?:weak|linkonce|common|available_externally)/.test(word));
