import { InputError } from '../../interp/errors.ts';
import { type IrFunction, type Program, programOf, withFunctions } from '../../interp/ir/module.ts';
import { extract, reachedBy } from '../../interp/ir/reach.ts';
import { verifyFunction } from '../../interp/ir/verifier.ts';
import { earlierResults, laterInputs } from './cuts.ts';
import { fewerTrimmings, freedOperands, plainerConstants, plainerOperations } from './details.ts';
import {
  constantResults,
  forwardedOperands,
  inlinedCalls,
  type Observed,
  straightenedBranches,
  withoutEffects,
} from './edits.ts';
import { singleLanes } from './lanes.ts';
import { plainerTypes } from './retyping.ts';
import { compareSizes, sizeOf } from './size.ts';
import { tidy, withoutUnusedParameters } from './tidy.ts';

export interface Candidate {
  readonly program: Program;
  /** Whether it computes only a part of what the program did, so that any fault in it was in the program too. */
  readonly isPart: boolean;
}

/** The function alone, with all that it reaches. */
export const alone = ({ module, fn }: Program): Program => programOf(extract(module, [fn.name]), fn.name) as Program;

function isValid({ module }: Program): boolean {
  try {
    for (const fn of module.functions.values()) verifyFunction(module, fn);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function* each<T, U>(items: Iterable<T>, map: (item: T) => U): Generator<U> {
  for (const item of items) yield map(item);
}

/** The steps, from the large cuts to the small changes. Those of one step are tried from the smallest up. */
function* steps(
  program: Program,
  observed: Observed,
): Generator<{ readonly programs: Iterable<Program>; readonly isPart?: boolean }> {
  const { module, fn } = program;
  const callees = reachedBy(program).functions.filter((other) => other !== fn && other.blocks.length > 0);
  const asEntry = (edited: IrFunction): Program => {
    const entry = withoutUnusedParameters(tidy(edited));
    return { module: withFunctions(module, [entry]), fn: entry };
  };
  const ofEntry = (edit: (fn: IrFunction) => Iterable<IrFunction>): Iterable<Program> => each(edit(fn), asEntry);
  function* ofAll(edit: (fn: IrFunction) => Iterable<IrFunction>): Generator<Program> {
    yield* ofEntry(edit);
    for (const callee of callees)
      yield* each(edit(callee), (edited) => ({ module: withFunctions(module, [tidy(edited)]), fn }));
  }
  const entries = callees.map((callee) => asEntry({ ...callee, linkage: [] }));
  yield { programs: [asEntry(fn), ...entries, ...ofEntry(earlierResults), ...ofEntry(singleLanes)], isPart: true };
  yield {
    programs: [
      ...ofEntry(laterInputs),
      ...ofAll(straightenedBranches),
      ...ofAll(withoutEffects),
      ...ofAll((one) => inlinedCalls(one, module)),
    ],
  };
  yield { programs: ofAll(forwardedOperands) };
  yield { programs: ofAll((one) => constantResults(one, one === fn ? observed : () => undefined)) };
  yield { programs: ofAll(fewerTrimmings) };
  yield { programs: ofAll(plainerOperations) };
  yield { programs: ofEntry(freedOperands) };
  yield { programs: each(plainerTypes(program), ({ module, fn }) => ({ module: withFunctions(module, [fn]), fn })) };
  yield { programs: ofAll(plainerConstants) };
}

/** Valid programs that are each smaller than this one. The reducer and fast-check's shrinking both draw from them. */
export function* candidates(program: Program, observed: Observed = () => undefined): Generator<Candidate> {
  const size = sizeOf(program);
  for (const { programs, isPart = false } of steps(program, observed)) {
    const sized = Array.from(programs, (smaller) => ({ smaller, size: sizeOf(smaller) }));
    for (const { smaller } of sized
      .filter((one) => compareSizes(one.size, size) < 0)
      .sort((a, b) => compareSizes(a.size, b.size))) {
      const candidate = alone(smaller);
      if (isValid(candidate)) yield { program: candidate, isPart };
    }
  }
}
