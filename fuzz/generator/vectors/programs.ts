import type { Random } from 'fast-check';
import type { Attribute } from '../../../interp/ir/attributes.ts';
import { byName, emptyModule, type IrFunction, type Program } from '../../../interp/ir/module.ts';
import { type Feature, features, permits } from '../../../interp/ir/needs.ts';
import { bfloatType, doubleType, floatType, halfType, type Type } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import { chance, pick, randomFor } from '../../random.ts';
import type { Unit } from '../draft/body.ts';
import { Constants } from '../draft/constants.ts';
import { Draft } from '../draft/draft.ts';
import type { GeneratorOptions, VectorPrograms } from '../draft/options.ts';
import { drawProfile } from '../draft/profile.ts';
import { weighted } from '../draft/weights.ts';
import { drawPiece } from '../pieces/catalogue.ts';
import { longLoop } from './loops.ts';
import { type Template, templates } from './templates.ts';
import { gapName, VectorWriter } from './writer.ts';

/** From here on LLVM reads `splat`, and most of the intrinsics have their present names. */
const firstVersion = 19;
/** Of a thousand programs: for a target with scalable vectors, and for any other. */
const shares = { scalable: 180, other: 20 } as const;
const attempts = 30;

const named: readonly (readonly [string, Template])[] = Object.entries(templates);
const weightedTemplates = weighted(named.map((entry) => [entry, entry[1].weight]));

/** The pieces write straight code on scalars, which is then made one of vectors. */
const notInPieces: readonly Feature[] = ['vectors', 'structs', 'calls', 'undef', 'approximate'];

function programOf(
  random: Random,
  name: string,
  options: GeneratorOptions,
  needs: readonly Feature[],
  write: (draft: Draft) => Value | undefined,
  attributes: readonly Attribute[] = [],
): Program | undefined {
  const unused = (['branches', 'memory'] as const).filter((feature) => !needs.includes(feature));
  const odd: Feature[] = options.vectorPrograms?.isBackEnd ? ['odd-widths'] : [];
  const without = [...(options.without ?? []), ...notInPieces, ...unused, ...odd];
  const profile = drawProfile(random, { ...options, without }, needs, false);
  const unit: Unit = {
    name,
    random,
    profile,
    constants: new Constants(random, profile),
    types: [],
    globals: [],
    helpers: [],
  };
  const draft = new Draft(unit, 0, drawPiece);
  const fn = draft.attempt((): IrFunction => ({ ...draft.finish(name, write(draft)), attributes }));
  if (!fn || fn.blocks[0].instructions.length < 2) return undefined;
  const [functions, globals] = [byName([...unit.helpers, fn]), byName(unit.globals)];
  return { module: { ...emptyModule, triple: options.triple, globals, functions }, fn };
}

function drawRange(random: Random, { leastVscale = 1 }: VectorPrograms): Attribute[] {
  if (chance(random, 65)) return [];
  const least = leastVscale * pick(random, [1, 1, 2]);
  return [{ name: 'vscale_range', argument: `${least},${pick(random, [least, Math.max(least, 16)])}` }];
}

function attempt(
  random: Random,
  name: string,
  options: GeneratorOptions,
  subject: VectorPrograms,
): Program | undefined {
  const { isBackEnd, leastVscale } = subject;
  const hasRegisters = leastVscale !== undefined;
  const range = hasRegisters || !isBackEnd ? drawRange(random, subject) : [];
  const loopNeeds: Feature[] = ['memory', 'loops', 'branches'];
  if (hasRegisters && !isBackEnd && chance(random, 35) && loopNeeds.every((feature) => permits(options, feature)))
    return programOf(random, name, options, loopNeeds, longLoop, range);
  const [what, { needs, since = 0, isRare, write }] = pick(random, weightedTemplates);
  // AMDGPU's cost model stops at a scalable type, whatever the pass.
  const isForAmdgpu = options.triple?.startsWith('amdgcn');
  const isScalable = (hasRegisters || !isBackEnd) && chance(random, hasRegisters ? 80 : 60) && !isForAmdgpu;
  if (since > (options.llvmVersion ?? 22) || (needs && !permits(options, needs))) return undefined;
  if (isRare && isBackEnd && !isScalable) return undefined;
  const written = (draft: Draft): Value | undefined => {
    const writer = new VectorWriter(draft, subject, draft.pick([2, 4, 4, 8]), isScalable);
    const element = draft.pick(draft.profile.floats);
    writer.require(what, element);
    return write(writer, element);
  };
  return programOf(random, name, options, needs ? [needs] : [], written, range);
}

/**
 * A program with scalable vectors or vector intrinsics, or a loop for the scalable vectoriser. Undefined for most seeds,
 * and then nothing is drawn from the source.
 */
export function vectorProgram(random: Random, name: string, options: GeneratorOptions): Program | undefined {
  const { vectorPrograms: subject, llvmVersion = 22 } = options;
  if (!subject || llvmVersion < firstVersion || !permits(options, 'vectors')) return undefined;
  const own = random.clone();
  // The count is a prime, so that the programs that are left are a fair sample.
  if (own.nextInt(0, 1008) >= (subject.leastVscale ? shares.scalable : shares.other)) return undefined;
  for (let tried = 0; tried < attempts; tried++) {
    const program = attempt(own, name, options, subject);
    if (program) return program;
  }
  return undefined;
}

/** The plainest scalable program of one kind, and what a back end lacks if it cannot compile that. */
export interface VectorProbe {
  readonly gap: string;
  readonly program: Program;
}

/** First of arithmetic on each type of float. Given the gaps that those showed, of each template on the other types. */
export function vectorProbes(llvmVersion: number, gaps?: readonly string[]): VectorProbe[] {
  if (llvmVersion < firstVersion) return [];
  const subject = { isBackEnd: true, isProbe: true };
  const options = { llvmVersion, vectorPrograms: subject, without: features };
  const sum: Template['write'] = (writer, element) =>
    writer.draft.op('fadd', [writer.data(element), writer.data(element)]);
  const kinds = gaps ? named.filter(([, { since = 0 }]) => since <= llvmVersion) : [['fadd', { write: sum }] as const];
  const types: Type[] = [halfType, bfloatType, floatType, doubleType].filter(
    (type) => !gaps?.includes(gapName('fadd', type)),
  );
  return kinds.flatMap(([what, { write }]) =>
    types.flatMap((element) => {
      const written = (draft: Draft): Value | undefined => write(new VectorWriter(draft, subject, 4, true), element);
      const program = programOf(randomFor(0, 0), `${what}.${element.text}`, options, [], written);
      return program ? [{ gap: gapName(what, element), program }] : [];
    }),
  );
}
