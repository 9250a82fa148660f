import type { Module } from '../../interp/ir/module.ts';
import { counterpartIn } from '../../interp/ptx/symbols.ts';
import type { PtxModule } from '../../interp/ptx/syntax.ts';
import { verdictOnFailure } from '../check/verdict.ts';
import { faultFor, faultsIn, findPtxas, unassembled } from '../subjects/common/ptxas.ts';
import { withSpellableNames } from '../subjects/llc/ptx-names.ts';
import { type FunctionResult, functionResultOf } from '../triage/evidence.ts';
import type { Listener } from './options.ts';

/**
 * The results for a PTX file, with a crash for each function that ptxas rejects. A result that already fails the run
 * says more, and stays. `source` is the IR that the file was made from, if there is any.
 */
export async function unlessRejected<Result extends FunctionResult>(
  results: Iterable<Result>,
  ptx: PtxModule,
  source: Module | undefined,
  listener: Listener,
): Promise<Iterable<Result | FunctionResult>> {
  const { text } = ptx.source;
  const { problem } = await findPtxas(text);
  const spelled = (code: string): string => (source ? withSpellableNames(code, source) : code);
  const faults = problem ? [] : await faultsIn(spelled(text));
  return (function* () {
    for (const result of results) {
      const fails = result.verdict === 'mismatch' || result.blamesSubject;
      const own = faults.length > 0 && !fails && counterpartIn(ptx, result.function);
      const fault = own && faultFor(spelled(own.name), spelled(text), faults);
      yield fault ? functionResultOf(result.file, result.function, verdictOnFailure(fault)) : result;
    }
    if (problem) listener.onNote?.(unassembled(problem));
  })();
}
