import type { Totals } from '../check/verdict.ts';
import type { Summary } from './summary.ts';

/** `legalize-f16` stands for `legalize-f16:sm_52` too, and `gvn` for `gvn<no-pre>`. */
const isNamed = (pass: string, name: string): boolean =>
  pass === name || (pass.startsWith(name) && /[:<]/.test(pass[name.length]));

/** Why a run proves too little to be green, one line a cause. A crash decides nothing, even a known one. */
export function shortfallsOf(totals: Totals, passes: Summary['passes'], required: readonly string[]): string[] {
  if (totals.proved + totals.passed + totals.mismatch === 0) {
    const isIdle = totals.unchanged > 0 && totals.undecided + totals.crash === 0;
    return [`nothing was checked: ${isIdle ? 'no pass changed any function' : 'no function was decided'}`];
  }
  return required.flatMap((name) => {
    const named = passes.filter(({ pass }) => isNamed(pass, name));
    if (named.length === 0) return [`the required pass ${name} changed no function`];
    return named.some(({ decided }) => decided > 0) ? [] : [`no change by the required pass ${name} was decided`];
  });
}
