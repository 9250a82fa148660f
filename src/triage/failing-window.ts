import { alone } from '../../fuzz/reduce/candidates.ts';
import { withSymbols } from '../../fuzz/reduce/canonical.ts';
import { windowsAt } from '../../fuzz/reduce/large-cuts.ts';
import { noAttributes } from '../../interp/ir/attributes.ts';
import { instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import { checkLazily } from '../check/check.ts';
import { type Inputs, listedInputs } from '../check/input-source.ts';
import type { JudgeOptions } from '../check/options.ts';
import { unlessRefused } from '../system/errors.ts';
import { carriedFrom } from './carried-input.ts';
import { failuresIn } from './failure.ts';
import { shorterPipelines } from './pipelines.ts';
import { type OpenedSubject, opened, type Reduction, sameAs } from './reduction.ts';

const depths = [1, 2, 3];

/** The subject with just the failing pass, if it has others. */
async function lonePassOf(start: Reduction): Promise<OpenedSubject | undefined> {
  const { value: shortest } = await shorterPipelines(start.spec, start.failure.pass).next();
  if (!shortest) return start;
  const subject = await opened(shortest.spec);
  return subject && { spec: shortest.spec, subject };
}

/**
 * The few instructions up to a pass's first wrong value, if by themselves they fail in the same way. They are run only
 * on the values that they met, so another fault among them cannot stand in for this one. It takes one start of the tool.
 */
export async function failingWindow(
  start: Reduction,
  { link, ignored }: Pick<JudgeOptions, 'link' | 'ignored'>,
): Promise<Reduction | undefined> {
  const { failure } = start;
  if (failure.verdict !== 'mismatch' || failure.company || failure.finding.endToEnd) return undefined;
  if (start.subject.kind !== 'transform') return undefined;
  const { module, fn } = (failure.finding.unlinked ?? failure.finding).before;
  const { focus, suggest } = carriedFrom(failure.finding);
  const windows = [...windowsAt(fn, [focus?.()], depths)]
    .filter((part) => instructionsOf(part).length < instructionsOf(fn).length)
    .flatMap((part) => (part.attributes.length > 0 ? [{ ...part, attributes: noAttributes }, part] : part))
    .map((part) => alone({ module: withFunctions(module, [part]), fn: part }))
    .map((program, at) => withSymbols(program, (kind, index) => `${kind[0]}${at}.${index}`));
  const lone = windows.length > 0 ? await lonePassOf(start) : undefined;
  if (!lone) return undefined;

  const givenInputs = (program: Program): Inputs[] => {
    const shape = inputShape(program);
    return [listedInputs(shape, [suggest(program, shape)])];
  };
  const results = await checkLazily(
    lone.subject,
    mergeModules(windows.map((window) => window.module)),
    windows.map((window) => window.fn.name),
    { effort: reducing, link, ignored, givenInputs },
  ).catch(unlessRefused);
  const isSame = sameAs(failure, 'root');
  for (const [at, result] of results?.entries() ?? []) {
    const part = failuresIn(windows[at], result()).find((found) => isSame(found, false));
    if (part) return { spec: lone.spec, subject: lone.subject, failure: part };
  }
  return undefined;
}
