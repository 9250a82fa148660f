import { withSymbols } from '../../fuzz/reduce/canonical.ts';
import type { Program } from '../../interp/ir/module.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { constantLanes } from '../../interp/ir/values.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import { severityOf } from '../../interp/refinement/symptom.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import { checkTogether } from '../check/check.ts';
import { type Inputs, listedInputs } from '../check/input-source.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { unlessRefused } from '../system/errors.ts';
import { splitOnFailure } from '../system/split-batch.ts';
import { carriedFrom } from './carried-input.ts';
import { causeOf } from './cause.ts';
import { type Failure, failuresIn } from './failure.ts';
import { windowsIn } from './windows.ts';

const mostWindows = 64;

interface Window {
  readonly whole: Failure;
  readonly program: Program;
  readonly inputs: Inputs;
}

const severity = (failure: Failure): number =>
  failure.verdict === 'crash' ? -1 : severityOf(failure.finding.mismatch);

/** The smallest parts of a finding's program, each with the values that it met on the failing input. */
function windowsOf(whole: Failure, owner: number): Window[] {
  if (whole.verdict === 'crash' || causeOf(whole.finding).sites.length > 0) return [];
  const { finding } = whole;
  const { suggest } = carriedFrom(finding);
  return windowsIn(finding.before)
    .slice(0, mostWindows)
    .map(({ program: own, freed }, at) => {
      const program = withSymbols(own, (kind, index) => `${kind[0]}${owner}.${at}.${index}`);
      const shape = inputShape(program);
      const input = suggest(program, shape).map((value, slot) => {
        const { owner: position, index } = shape.slots[slot];
        const constant = typeof position === 'number' && freed.get(program.fn.parameters[position].name);
        const lane = constant ? constantLanes(constant)[index] : undefined;
        return lane?.kind === 'bits' ? lane.bits : value;
      });
      return { whole, program, inputs: listedInputs(shape, [input]) };
    });
}

/**
 * For each mismatch of unknown cause, a few of its instructions that fail by themselves, if there are such. Machine
 * code shows no values on the way, so this is what tells two findings to be alike. It takes one start of the compiler.
 */
export async function failingParts(
  backend: Subject,
  failures: readonly Failure[],
  { link, ignored }: Pick<JudgeOptions, 'link' | 'ignored'>,
): Promise<Map<Failure, Failure>> {
  const parts = new Map<Failure, Failure>();
  // What becomes of one failure must not depend on the others that it came with.
  await splitOnFailure(failures.map(windowsOf), async (some) => {
    const all = some.flat();
    if (all.length === 0) return some;
    const windows = new Map(all.map((window) => [window.program.fn.name, window]));
    const givenInputs = ({ fn }: Program): Inputs[] => [(windows.get(fn.name) as Window).inputs];
    const module = mergeModules(all.map(({ program }) => program.module));
    const options = { effort: reducing, link, ignored, givenInputs };
    const results = await checkTogether(backend, module, [...windows.keys()], options).catch(unlessRefused);
    for (const [at, result] of results?.entries() ?? []) {
      const { whole, program } = all[at];
      const [part] = failuresIn(program, result);
      // A milder fault beside the one that spoils the result would hide that one.
      if (part && !parts.has(whole) && severity(part) >= severity(whole)) parts.set(whole, part);
    }
    return results || some.length === 1 ? some : { culprit: -1, timedOut: false };
  });
  return parts;
}
