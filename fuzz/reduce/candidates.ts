import { type IrFunction, type Program, programOf, withFunctions } from '../../interp/ir/module.ts';
import { extract, reachedBy } from '../../interp/ir/reach.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import { cutPoints, earlierResults, laterInputs, sample } from './cuts.ts';
import { fewerAnnotations, freedOperands, plainerConstants, plainerOperations } from './details.ts';
import {
  constantResults,
  forwardedOperands,
  inlinedCalls,
  type Observed,
  straightenedBranches,
  withoutEffects,
} from './edits.ts';
import { singleLanes } from './lanes.ts';
import { bypassedStretches, mostStretches, pathsTaken, windows, withoutStackSlots } from './large-cuts.ts';
import { plainerTypes } from './retyping.ts';
import { compareSizes, sizeOf } from './size.ts';
import { tidy, withoutUnusedParameters } from './tidy.ts';
import { withoutPredication } from './vector-intrinsics.ts';

export interface Candidate {
  readonly program: Program;
  /** Whether it computes only a part of what the program did, so that any fault in it was in the program too. */
  readonly isPart: boolean;
  /** Which kind of cut made it. */
  readonly step: number;
}

/** What is known of the failure. It makes reduction quicker, and none of it is needed. */
export interface Hints {
  readonly observed?: Observed;
  /** The name of the first value that comes out wrong. */
  readonly focus?: () => string | undefined;
  /** The step of the last candidate that was taken. A long program goes on from there, as those before it gave none. */
  readonly lastStep?: number;
}

/** The function alone, with all that it reaches. */
export const alone = ({ module, fn }: Program): Program => programOf(extract(module, [fn.name]), fn.name) as Program;

function* each<T, U>(items: Iterable<T>, map: (item: T) => U): Generator<U> {
  for (const item of items) yield map(item);
}

function* joined<T>(...lists: Iterable<T>[]): Generator<T> {
  for (const list of lists) yield* list;
}

/** One kind of candidate. They are made only when the steps before them are used up. */
interface ReductionStep {
  readonly programs: () => Iterable<Program>;
  readonly isPart?: boolean;
}

/** Above this many instructions, trying every small cut in each round would take too long. */
const longProgram = 24;

/** The steps, from the large cuts to the small changes. Those of one step are tried from the smallest up. */
function stepsFor(
  program: Program,
  { observed = () => undefined, focus }: Hints,
): { readonly largeCuts: ReductionStep[]; readonly steps: ReductionStep[] } {
  const { module, fn } = program;
  const callees = reachedBy(program).functions.filter((other) => other !== fn && other.blocks.length > 0);
  const asEntry = (edited: IrFunction): Program => {
    const entry = withoutUnusedParameters(tidy(edited));
    return { module: withFunctions(module, [entry]), fn: entry };
  };
  const ofEntry = (edit: (fn: IrFunction) => Iterable<IrFunction>): Iterable<Program> => each(edit(fn), asEntry);
  function* ofAll(edit: (fn: IrFunction) => Iterable<IrFunction>): Generator<Program> {
    yield* ofEntry(edit);
    for (const callee of sample(callees))
      yield* each(edit(callee), (edited) => ({ module: withFunctions(module, [tidy(edited)]), fn }));
  }
  const parts = (choose: typeof sample): ReductionStep => ({
    programs: () =>
      joined(
        [asEntry(fn)],
        each(sample(callees), (callee) => asEntry({ ...callee, linkage: [] })),
        ofEntry((one) => earlierResults(one, choose)),
        ofEntry(singleLanes),
      ),
    isPart: true,
  });
  const inlined = (choose: typeof sample): Iterable<Program> => ofAll((one) => inlinedCalls(one, module, choose));
  const observedIn = (one: IrFunction): Observed => (one === fn ? observed : () => undefined);
  const largeCuts: ReductionStep[] = [
    { programs: () => ofEntry((one) => windows(one, focus?.())) },
    {
      programs: () =>
        joined(
          ofAll(withoutStackSlots),
          ofAll((one) => pathsTaken(one, observedIn(one))),
          inlined(cutPoints),
        ),
    },
    parts(cutPoints),
    {
      programs: () =>
        joined(
          ofEntry((one) => laterInputs(one, cutPoints)),
          ofAll(bypassedStretches),
          ofAll((one) => withoutEffects(one, mostStretches)),
        ),
    },
  ];
  const steps: ReductionStep[] = [
    parts(sample),
    {
      programs: () => joined(ofEntry(laterInputs), ofAll(straightenedBranches), ofAll(withoutEffects), inlined(sample)),
    },
    { programs: () => ofAll(forwardedOperands) },
    { programs: () => ofAll((one) => constantResults(one, observedIn(one))) },
    { programs: () => ofAll(fewerAnnotations) },
    { programs: () => joined(ofAll(withoutPredication), ofAll(plainerOperations)) },
    { programs: () => ofEntry(freedOperands) },
    { programs: () => each(plainerTypes(program), ({ module, fn }) => ({ module: withFunctions(module, [fn]), fn })) },
    { programs: () => ofAll(plainerConstants) },
  ];
  return { largeCuts, steps };
}

/** The candidates of a long program are made and sorted a few at a time, or they would fill the memory. */
const instructionsSorted = 100_000;
/** But never fewer than so many of the program's own size, which is all of a step of large cuts. */
const leastSorted = 40;

function* smallestFirst(programs: Iterable<Program>, limit: readonly number[]): Generator<Program> {
  const held: { readonly program: Program; readonly size: number[] }[] = [];
  const release = (): Program[] =>
    held
      .splice(0)
      .sort((a, b) => compareSizes(a.size, b.size))
      .map(({ program }) => program);
  let instructions = 0;
  for (const program of programs) {
    const size = sizeOf(program);
    if (compareSizes(size, limit) >= 0) continue;
    held.push({ program, size });
    instructions += size[0];
    if (instructions < Math.max(instructionsSorted, leastSorted * limit[0])) continue;
    yield* release();
    instructions = 0;
  }
  yield* release();
}

/** Valid programs that are each smaller than this one. The reducer and fast-check's shrinking both draw from them. */
export function* candidates(program: Program, hints: Hints = {}): Generator<Candidate> {
  const size = sizeOf(program);
  const { largeCuts, steps } = stepsFor(program, hints);
  const resumed = steps.map((_, index) => steps[(index + (hints.lastStep ?? 0)) % steps.length]);
  for (const step of size[0] > longProgram ? [...largeCuts, ...resumed] : steps) {
    const { programs, isPart = false } = step;
    for (const smaller of smallestFirst(programs(), size)) {
      const candidate = alone(smaller);
      if (isValid(candidate.module)) yield { program: candidate, isPart, step: Math.max(0, steps.indexOf(step)) };
    }
  }
}
