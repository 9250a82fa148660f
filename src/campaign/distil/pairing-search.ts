import type { Random } from 'fast-check';
import { asProgram, specimenOf } from '../../../fuzz/distil/specimen.ts';
import { drawStart, isWorthDistilling } from '../../../fuzz/distil/starts.ts';
import { plainSteps } from '../../../fuzz/enumerate/small-programs.ts';
import { showsPairings } from '../../../fuzz/feedback/pairings.ts';
import type { PoolEntry } from '../../../fuzz/feedback/pool.ts';
import type { GeneratorOptions } from '../../../fuzz/generator/draft/options.ts';
import { withLanes } from '../../../fuzz/mutate/other-types.ts';
import { chunks } from '../../../interp/base/lists.ts';
import { type IrFunction, instructionsOf } from '../../../interp/ir/module.ts';
import { isValid } from '../../../interp/ir/verify/verifier.ts';
import { functionsAtOnce } from '../../check/check.ts';
import type { Subject } from '../../subjects/common/subject.ts';
import { Feedback } from '../feedback.ts';
import { compileAll } from './observer.ts';

/** A back end scalarises a vector of one lane, widens a short one, and has registers for a long one. */
const laneCounts = [1, 8];

/** Each operation at each type, on free operands. */
function loneOperations(): IrFunction[] {
  const scalar = plainSteps('f').map(({ fn }) => fn);
  const short = scalar.filter(({ parameters, resultType }) =>
    [resultType, parameters[0].type].some(({ text }) => text === 'half' || text === 'bfloat'),
  );
  const vectors = laneCounts.flatMap((lanes) => short.flatMap((fn) => withLanes(asProgram(fn), lanes) ?? []));
  return [...scalar, ...vectors.filter(({ module }) => isValid(module)).map(({ fn }) => fn)];
}

/** The pairings that a back end shows on lone operations, and on so many drawn programs. Nothing is run. */
export async function findPairings(
  subject: Subject,
  random: Random,
  options: GeneratorOptions,
  programs: number,
): Promise<PoolEntry[]> {
  const drawn = Array.from({ length: programs }, () => drawStart(random, options));
  const taken = [...loneOperations(), ...drawn].filter((fn) => showsPairings(fn) && isWorthDistilling(fn, options));
  const found: PoolEntry[] = [];
  for (const some of chunks(
    [...new Map(taken.map(specimenOf).map((one) => [one.text, one])).values()],
    functionsAtOnce,
  )) {
    const feedback = new Feedback(subject);
    await compileAll(
      feedback.subject,
      some.map(({ fn }) => fn),
    );
    for (const [at, { text, fn }] of some.entries())
      found.push({ text, size: instructionsOf(fn).length, rewrites: feedback.rewritesOf(`f${at}`) });
  }
  return found;
}
