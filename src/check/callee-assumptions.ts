import { calleeName } from '../../interp/ir/instructions.ts';
import type { Program } from '../../interp/ir/module.ts';
import { memoryEffects, places } from '../../interp/ir/promises/memory-effects.ts';
import { reachedInstructions } from '../../interp/ir/reach.ts';
import { setsErrno } from '../../interp/semantics/callees.ts';
import { callsMinOrMax } from '../builtins/zero-order.ts';
import { endings, opaqueIn } from './blame.ts';

/** Whether a function without a body is called, whose conduct is made up. */
export const callsUnknown = (linked: Program): boolean => opaqueIn(linked).some(({ name }) => !endings.test(name));

/** Whether a call may set `errno`, which is not modelled. */
function maySetErrno(unlinked: Program): boolean {
  return reachedInstructions(unlinked).some((call) => {
    const name = call.op === 'call' ? calleeName(call) : undefined;
    if (call.op !== 'call' || name === undefined || !setsErrno(name)) return false;
    const callee = unlinked.module.functions.get(name);
    const { writes } = memoryEffects([...call.site.attributes, ...(callee?.attributes ?? [])]);
    return !callee?.blocks.length && (writes & (places.errno | places.other)) !== 0;
  });
}

/** Whether its verdict rests on how halfcheck reads a function of C's. */
export const restsOnLibrary = (unlinked: Program): boolean => maySetErrno(unlinked) || callsMinOrMax(unlinked);
