import { ordinaryInputs } from '../../fuzz/inputs/ordinary-inputs.ts';
import { steeredInputs, type Target } from '../../fuzz/inputs/steer.ts';
import { Unsupported } from '../../interp/base/errors.ts';
import { append } from '../../interp/base/lists.ts';
import { rememberingLocally } from '../../interp/base/remembering.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import type { Program } from '../../interp/ir/module.ts';
import { reachedInstructions } from '../../interp/ir/reach.ts';
import { formatOf } from '../../interp/ir/types.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import { changedRegions } from '../../interp/refinement/regions/changed-regions.ts';
import { type Region, withWayThere } from '../../interp/refinement/regions/cuts.ts';
import { hasTerms } from '../../interp/refinement/regions/lane-terms.ts';
import { regionPrograms } from '../../interp/refinement/regions/region-programs.ts';
import { RunRecorder, type RunTerms } from '../../interp/refinement/regions/run-terms.ts';
import { spread } from '../../interp/refinement/spread.ts';
import type { Input, InputBatch } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import type { Pair } from './pair-tests.ts';
import { differingInputs, searchRegion } from './region-tests.ts';

/** A region that recurs, as in each round of a loop, is steered to at this many of its places. */
const placesOfRegion = 4;
const leastInputsOfPlace = 32;
/** In operations. Past this, too few inputs could be tried on the way to a region. */
const longestWay = 4000;

/** The way to a region gets so many times the inputs that would do if it kept the region from no value. */
const wayMargin = 8;

interface FailingPlace extends Target {
  readonly region: Region;
  readonly failingShare: number;
}

const usesFloats = (each: Instruction): boolean =>
  hasTerms(each) && [each, ...each.operands].some(({ type }) => formatOf(type));

/** Searches what each pass changed by itself, and steers the function's inputs to the values on which that is wrong. */
export class RegionSearch {
  private readonly shape: InputShape;
  private readonly effort: Effort;
  private readonly recorder: RunRecorder;
  private bases: Input[] | undefined;
  private readonly runsOf = rememberingLocally((_: Program) => new Map<Input, RunTerms | undefined>());

  constructor(shape: InputShape, effort: Effort) {
    this.shape = shape;
    this.effort = effort;
    this.recorder = new RunRecorder(shape);
  }

  /** Undefined if no region was found wrong. */
  inputsFor(pair: Pair): InputBatch | undefined {
    let targets: Target[];
    try {
      targets = this.targetsOf(pair);
    } catch (error) {
      if (error instanceof Unsupported) return undefined;
      throw error;
    }
    if (targets.length === 0) return undefined;
    const { steeredInputs: count } = this.effort;
    const each = Math.min(count / 2, Math.floor(count / targets.length));
    return steeredInputs(this.shape.slots, this.recorder.slotOf, targets, each);
  }

  private targetsOf({ before, after }: Pair): Target[] {
    const unseen = new Set(reachedInstructions(after).filter(usesFloats));
    const byRegion = new Map<string, FailingPlace[]>();
    let isFirst = true;
    this.bases ??= ordinaryInputs(this.shape, this.effort.tracedInputs);
    for (const base of this.bases) {
      const made = this.runOf(after, base);
      const isNew = made && (isFirst || [...made.executed].some((each) => unseen.has(each)));
      const old = isNew ? this.runOf(before, base) : undefined;
      if (!old || !made) continue;
      isFirst = false;
      for (const each of made.executed) unseen.delete(each);
      for (const region of changedRegions(old, made)) {
        if (this.isWholeFunction(region, old)) continue;
        const programs = regionPrograms(region, [before, after]);
        const found = programs.inputs.length > 0 ? searchRegion(programs, this.effort) : undefined;
        if (!found) continue;
        const { failing, failingShare } = found;
        append(byRegion, programs.key, { region, failingShare, base, terms: programs.inputs, wanted: failing });
      }
      if (unseen.size === 0) break;
    }
    // The first places have the fewest operations before them, and the last the fewest after.
    const places = [...byRegion.values()].flatMap((all) =>
      all.filter((_, at) => at < placesOfRegion / 2 || at >= all.length - placesOfRegion / 2),
    );
    const chosen = [...spread(places.length)].slice(0, this.effort.steeredInputs / leastInputsOfPlace / 2);
    // Undoing operations does not meet several values at once if they come from the same inputs, but trying many does.
    const shares = 2 ** Math.ceil(Math.log2(chosen.length));
    const [operations, kept] = [this.effort.wayOperations / shares, this.effort.steeredInputs / 2 / shares];
    return chosen.flatMap((at) => {
      const { region, failingShare, ...target } = places[at];
      const way = region.inputs.some(({ template }) => template) ? withWayThere(region) : undefined;
      const programs = way && way.after.length <= longestWay ? regionPrograms(way, [before, after]) : undefined;
      const wanted = programs && differingInputs(programs, (wayMargin * kept) / failingShare, operations, kept);
      return wanted ? [{ ...target, terms: programs.inputs, wanted }, target] : [target];
    });
  }

  /** Then the function's own search is that of the region. */
  private isWholeFunction({ old, inputs }: Region, { results, others }: RunTerms): boolean {
    const isAll = others.length === 0 && results.size === 1 && results.get('0') === old;
    return isAll && this.shape.objects.length === 0 && inputs.every(({ template }) => !template);
  }

  private runOf(program: Program, input: Input): RunTerms | undefined {
    const runs = this.runsOf(program);
    if (!runs.has(input)) {
      const steps = this.effort.tracedSteps + 2 * reachedInstructions(program).length;
      runs.set(input, this.recorder.record(program, input, Math.min(steps, this.effort.maxSteps)));
    }
    return runs.get(input);
  }
}
