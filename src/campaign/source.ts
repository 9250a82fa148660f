import { mixFrom } from '../../fuzz/feedback/mix.ts';
import type { Parent } from '../../fuzz/feedback/parents.ts';
import { type GeneratorOptions, generateProgram } from '../../fuzz/generator/program.ts';
import { mutant } from '../../fuzz/mutate/mutant.ts';
import { randomFor } from '../../fuzz/random.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import type { Module, Program } from '../../interp/ir/module.ts';
import { programsOf } from '../../interp/ir/module.ts';
import { quick } from '../../interp/refinement/effort.ts';
import type { JudgeOptions } from '../check/options.ts';
import { judgeOptionsOf } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { ignoring } from '../triage/ignoring.ts';
import { seedsIn } from './corpus.ts';
import { distilledParents } from './distilled-set.ts';
import type { FixedFile, FixedSet } from './fixed-source.ts';
import { distilledSource, locate, moduleOf } from './fixed-source.ts';
import type { CampaignOptions } from './options.ts';

/** Programs that go to the subject together. */
export interface Chunk {
  readonly module: Module;
  readonly programs: readonly Program[];
  readonly options: JudgeOptions;
  /** Set for a fixed source, in which every function has a result of its own. */
  readonly file?: FixedFile;
}

/** Gives a campaign's programs by their indices. */
export type ProgramSource = (indices: readonly number[]) => Chunk;

/** All that a worker needs to know. */
export interface CampaignPlan {
  readonly options: CampaignOptions;
  /** Without it, programs are generated, or are mutants. */
  readonly fixed?: FixedSet;
  /** In a run that learns. The list grows as the run goes on. */
  readonly learned?: Parent[];
}

/** Program `index` of the campaign with this seed. */
export function programAt(seed: number, index: number, options: GeneratorOptions): Program {
  return generateProgram(randomFor(seed, index), `f${index}`, options);
}

/** The user's wishes, within what the subject can compile. */
export function acceptedBy(
  { accepts, kind }: Subject,
  { triple, without }: Pick<CampaignOptions, 'triple' | 'without'>,
): GeneratorOptions {
  // LLVM's own passes must heed the denormal and rounding modes. Built-in ones and plugins, which name no version, are not asked to.
  const denormalModes = kind === 'transform' && accepts.llvmVersion !== undefined;
  const strictfp = denormalModes ? 'with-set-rounding' : undefined;
  return { triple, denormalModes, strictfp, ...accepts, without: [...without, ...(accepts.without ?? [])] };
}

function chunkOf(programs: readonly Program[], options: JudgeOptions): Chunk {
  return {
    module: mergeModules(programs.map(({ module }) => module)),
    programs,
    options: { ...options, effort: quick },
  };
}

/** A small program often folds to a zero of either sign, and judging all its inputs costs a thousandfold. */
const briefAmong = (programs: readonly (Program | undefined)[]): Set<string> =>
  new Set(programs.flatMap((program) => (program?.fn.blocks.length === 1 ? program.fn.name : [])));

export function openSource(
  subject: Subject,
  { options, fixed, learned }: CampaignPlan,
  onWarning: (message: string) => void = () => {},
): ProgramSource {
  const { seed, corpus, detail } = options;
  const accepts = acceptedBy(subject, options);
  const judging = {
    ...judgeOptionsOf(fixed?.judging ?? { maxUlp: options.maxUlp }),
    detail,
    ignored: ignoring(options.ignore),
  };
  const seeds = corpus && seedsIn(corpus, accepts, onWarning);
  const given = options.distilled ? distilledParents(subject.kind) : [];
  const mixed =
    learned || options.distilled
      ? mixFrom(seed, { given, learned: learned ?? [], corpus: seeds ?? [] }, accepts)
      : undefined;
  const made = (index: number): Program =>
    seeds && !mixed ? mutant(randomFor(seed, index), `f${index}`, seeds, accepts) : programAt(seed, index, accepts);
  const campaignChunk = (indices: readonly number[]): Chunk => {
    const fromPool = indices.map((index) => mixed?.(index, `f${index}`));
    return chunkOf(
      fromPool.map((program, at) => program ?? made(indices[at])),
      { ...judging, brief: briefAmong(fromPool) },
    );
  };
  const distilled = distilledSource(subject, options.triple);
  let latest: { readonly file: FixedFile; readonly module: Module } | undefined;
  return (indices) => {
    if (!fixed) return campaignChunk(indices);
    const { file, offset } = locate(fixed, indices[0]);
    const names = file.names.slice(offset, offset + indices.length);
    if (file.origin === 'distilled') {
      const programs = names.map(distilled);
      return { ...chunkOf(programs, { ...judging, brief: briefAmong(programs) }), file };
    }
    if (file.origin === 'generated')
      return {
        ...chunkOf(
          names.map((name) => made(Number(name.slice(1)))),
          judging,
        ),
        file,
      };
    if (latest?.file !== file) latest = { file, module: moduleOf(file) };
    return { module: latest.module, programs: programsOf(latest.module, names), options: judging, file };
  };
}
