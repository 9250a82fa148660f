import type { Random } from 'fast-check';
import type { Attribute } from '../../interp/ir/attributes.ts';
import { byName, emptyModule, type IrFunction, type Program } from '../../interp/ir/module.ts';
import { permits } from '../../interp/ir/needs.ts';
import { formatOf } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import { chance, pick } from '../random.ts';
import { drawAmdgcnPlan } from './amdgcn/plan.ts';
import { atomicOutlines } from './atomics.ts';
import type { Unit } from './draft/body.ts';
import { Constants } from './draft/constants.ts';
import { drawDenormalMode } from './draft/denormal-modes.ts';
import { Draft } from './draft/draft.ts';
import type { GeneratorOptions } from './draft/options.ts';
import { drawProfile } from './draft/profile.ts';
import { byWeight } from './draft/weights.ts';
import { declarationsFor } from './gpu/calls.ts';
import type { GpuPlan } from './gpu/plan.ts';
import { withIntegerSignature } from './integer-signature.ts';
import { drawNvptxPlan } from './nvptx/plan.ts';
import { type Outline, outlines } from './outlines.ts';
import { drawPiece } from './pieces/catalogue.ts';
import { drawsStrict, madeStrict, strictOutline } from './strictfp.ts';
import { vectorProgram } from './vectors/programs.ts';
import { wideOutlines } from './wide-formats.ts';

export type { GeneratorOptions };

const weightedOutlines = byWeight(outlines);
const longBudget = 10;
const attemptsForPlan = 20;

/** One in so many programs has a wide format or atomics, if the subject takes them all. */
const uncommonOdds = 18;
const allUncommon = byWeight([...wideOutlines({}), ...atomicOutlines]);

/** It only looks ahead in the random source, so every other program is the same whatever the subject takes. */
function drawUncommon(random: Random, options: GeneratorOptions): Outline | undefined {
  const ahead = Math.imul(random.clone().nextInt(), 0x9e37_79b1) >>> 12;
  const outline = allUncommon[ahead % (uncommonOdds * allUncommon.length)];
  if (!outline) return undefined;
  return [...wideOutlines(options), ...(options.portable ? [] : atomicOutlines)].includes(outline)
    ? outline
    : undefined;
}

function resultAttributes(draft: Draft, result: Value | undefined): Attribute[] {
  if (!draft.has('attributes') || result?.kind !== 'local' || !draft.chance(35)) return [];
  if (formatOf(result.type) && draft.profile.llvmVersion >= 19) return [draft.classAttribute()];
  return draft.isSafe(result) && !draft.has('poison') && !draft.has('undef') ? [{ name: 'noundef' }] : [];
}

function writeFunction(draft: Draft, outline: Outline): IrFunction | undefined {
  return draft.attempt(() => {
    const result = outline.write(draft);
    return { ...draft.finish(draft.unit.name, result), resultAttributes: resultAttributes(draft, result) };
  });
}

function plainProgram(random: Random, name: string, options: GeneratorOptions, choices = weightedOutlines): Program {
  const ofVectors = vectorProgram(random, name, options);
  if (ofVectors) return ofVectors;
  let plan: GpuPlan | undefined;
  const uncommon = choices === weightedOutlines && drawUncommon(random, options);
  for (let attempt = 0; ; attempt++) {
    // Many outlines make no kernel, so a plan gets several. With few features permitted, one may get none.
    if (attempt % attemptsForPlan === 0) plan = drawNvptxPlan(random, options) ?? drawAmdgcnPlan(random, options);
    const outline = (attempt < 3 && !plan && uncommon) || pick(random, plan?.outlines ?? choices);
    const { needs = [] } = outline;
    if (!needs.every((feature) => permits(options, feature))) continue;
    const budget = random.nextInt(...outline.budget);
    const profile = drawProfile(random, options, needs, budget >= longBudget, plan?.intrinsics);
    const constants = new Constants(random, profile);
    const unit: Unit = { name, random, profile, constants, types: [], globals: [], helpers: [] };
    const draft = new Draft(unit, budget, plan?.drawPiece ?? drawPiece);
    const writeKernel = plan?.writeKernel;
    const written = writeKernel ? draft.attempt(() => writeKernel(draft, outline)) : writeFunction(draft, outline);
    if (!written) continue;
    const mode = drawDenormalMode(random, options);
    const inMode = (one: IrFunction): IrFunction => (mode ? { ...one, attributes: [...one.attributes, mode] } : one);
    const fn = inMode(written);
    const types = new Map(unit.types.map((type) => [type.name ?? '', type]));
    const defined = [...unit.helpers.map(inMode), fn];
    const functions = byName([...(plan ? declarationsFor(defined) : []), ...defined]);
    return { module: { ...emptyModule, triple: options.triple, types, globals: byName(unit.globals), functions }, fn };
  }
}

function plainOrStrictProgram(random: Random, name: string, options: GeneratorOptions): Program {
  const program = plainProgram(random, name, options);
  if (!drawsStrict(random, options) || options.triple?.startsWith('nvptx')) return program;
  const chosen = chance(random, 50) ? program : plainProgram(random, name, options, [strictOutline(options)]);
  // A GPU's intrinsics have no constrained forms.
  const callsIntrinsic = declarationsFor([...chosen.module.functions.values()]).length > 0;
  return (callsIntrinsic ? undefined : madeStrict(random, chosen, options)) ?? program;
}

/**
 * A valid program that always ends and has no dead code. The names of its globals, helpers and types start with
 * `name` and a dot, so the modules of many programs merge without clashes.
 */
export function generateProgram(random: Random, name: string, options: GeneratorOptions = {}): Program {
  const program = plainOrStrictProgram(random, name, options);
  return options.passesNoHalfVectors ? withIntegerSignature(program) : program;
}
