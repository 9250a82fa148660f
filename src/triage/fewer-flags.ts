import { isDeepStrictEqual } from 'node:util';
import { thorough } from '../../interp/refinement/effort.ts';
import { listedInputs } from '../check/input-source.ts';
import type { JudgeOptions } from '../check/options.ts';
import { judgeOptionsOf } from '../check/options.ts';
import { optionValues } from '../subjects/common/llvm-options.ts';
import { architectureOf } from '../subjects/common/triples.ts';
import { SetupError } from '../system/errors.ts';
import { type Failure, failuresOf } from './failure.ts';
import { opened, type Reduction } from './reduction.ts';

/** The lists that lack one flag, or one feature of a `-mattr`. */
function* withoutOne(flags: readonly string[]): Generator<string[]> {
  for (const [at, flag] of flags.entries()) {
    // A value that stands apart goes with its flag.
    if (!flag.startsWith('-')) continue;
    yield flags.toSpliced(at, flags[at + 1]?.startsWith('-') === false ? 2 : 1);
    const [, option, list = ''] = /^(--?mattr=)(.*,.*)/.exec(flag) ?? [];
    const features = option ? list.split(',') : [];
    for (const index of features.keys()) yield flags.with(at, option + features.toSpliced(index, 1).join(','));
  }
}

const showingOf = (failure: Failure): unknown =>
  failure.verdict === 'crash' ? failure.reason : failure.finding.mismatch.differences;

/** The same failure, to the bit, with only those of llc's flags that it needs. */
export async function withFewerFlags(reduction: Reduction): Promise<Reduction> {
  const { spec, failure } = reduction;
  // Each try of a hang would take the whole time-out.
  const isHang = failure.verdict === 'crash' && failure.reason.startsWith('timed out');
  if (spec.kind !== 'llc' || failure.company || isHang) return reduction;
  const finding = failure.verdict === 'mismatch' ? failure.finding : undefined;
  const options: JudgeOptions = {
    effort: finding
      ? thorough
      : { ...thorough, inputs: 1, referenceInputs: 1, exhaustiveBits: 0, costlyExhaustiveBits: 0 },
    link: judgeOptionsOf({ maxUlp: finding?.before.module.maxUlp, launch: finding?.before.module.launch }).link,
    givenInputs: finding && (() => [listedInputs(finding.shape, [finding.input])]),
  };
  // Without `-mcpu`, AMDGPU code would be that of a processor which we choose, with other instructions.
  const isAmdgpu = !spec.compileOnly && architectureOf(spec.triple) === 'amdgcn';
  const processorIn = (flags: readonly string[]): string | undefined => optionValues(flags, 'mcpu').at(-1);
  for (const flags of withoutOne(spec.flags)) {
    if (isAmdgpu && processorIn(flags) !== processorIn(spec.flags)) continue;
    try {
      const subject = await opened({ ...spec, flags, onlyUserModules: true });
      const failures = subject ? await failuresOf(subject, failure.program, options) : [];
      if (subject && failures.some((other) => isDeepStrictEqual(showingOf(other), showingOf(failure))))
        return withFewerFlags({ spec: { ...spec, flags }, subject, failure });
    } catch (error) {
      // Without the flag, its code may not run here.
      if (!(error instanceof SetupError)) throw error;
    }
  }
  return reduction;
}
