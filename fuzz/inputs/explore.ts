import { volumeOf } from '../../interp/base/dimensions.ts';
import { Unsupported } from '../../interp/base/errors.ts';
import { ControlFlow, successorsOf } from '../../interp/ir/cfg.ts';
import { type IrFunction, instructionsOf, type Program } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { constantLanes } from '../../interp/ir/values.ts';
import { ControlSlice } from '../../interp/signature/control-slice.ts';
import { footprintsOf } from '../../interp/signature/footprint.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import { unpackLaunch } from '../../interp/signature/launch.ts';
import { hasArrays, type InputShape } from '../../interp/signature/shape.ts';
import { launchSlotIn } from '../../interp/signature/thread-slots.ts';
import { controlsOf, lengthSlotsOf } from './controls.ts';
import { Explorer, type TrialBudget } from './explorer.ts';
import { shapeWithPaths } from './fitting.ts';
import { findLaunches } from './launches.ts';
import { boundarySettings, idControls } from './thread-ids.ts';

interface ExploreOptions extends TrialBudget {
  /** Whether long lengths are also sought for a loop without an array, and for an array without a loop. */
  readonly isThorough: boolean;
  /** An input that must fit the buffers too. */
  readonly wanted?: () => Input;
}

/** A program between the first and the last mostly has no edge that the paths of those two miss. */
const middleShare = 1 / 8;
/** Lengths are tried past a constant that an integer is compared with, up to this, though no branch depends on it. */
const largestBound = 8192;
/** The largest launch may take the budget of the trials, divided by this. */
const largestLaunchShare = 2;
/** A length past 8 bits. */
const longLength = 261;

/** The constants of a function's integer comparisons. */
function boundsIn(fn: IrFunction): number[] {
  return instructionsOf(fn).flatMap(({ op, operands }) =>
    (op === 'icmp' || op === 'switch' ? operands : []).flatMap((operand) => {
      const [lane] = operand.kind === 'bits' || operand.kind === 'aggregate' ? constantLanes(operand) : [];
      return lane?.kind === 'bits' && lane.type.widthBits >= 16 ? [Number(lane.bits)] : [];
    }),
  );
}

/** Two forms of a function with the same key take the same edges, as far as lengths decide. */
const branchingKey = (program: Program): string =>
  reachedBy(program)
    .functions.map((fn) => `${fn.blocks.map((block) => successorsOf(block).join()).join(';')} ${boundsIn(fn)}`)
    .join('\n');

function sliceOf(program: Program): ControlSlice {
  const { functions } = reachedBy(program);
  return new ControlSlice(program, functions, footprintsOf(program));
}

const hasLoop = (program: Program): boolean =>
  reachedBy(program).functions.some((fn) => fn.blocks.length > 1 && new ControlFlow(fn).hasLoop);

/**
 * The shape with paths into the blocks of every form of a function, the first form first, and with buffers that hold
 * what that one touches on them. Its slots are unchanged, but for the choice of launches.
 */
export function exploredShape(programs: readonly Program[], given: InputShape, options: ExploreOptions): InputShape {
  let shape = given;
  const hasIds = shape.slots.some(({ role }) => role === 'query');
  const hasCount = shape.slots.some(({ role, type }) => role === 'argument' && type.kind === 'int');
  if (!hasArrays(shape) && !hasIds && !(options.isThorough && hasCount && programs.some(hasLoop))) return shape;
  const [first] = programs;
  const comparable = programs.filter(({ fn }) => fn.parameters.length === first.fn.parameters.length);
  const byKey = new Map(
    comparable
      .slice(1)
      .reverse()
      .map((program) => [branchingKey(program), program]),
  );
  byKey.delete(branchingKey(first));
  // The last form has the most edges, and its paths take most of the others' too.
  const [last, ...middle] = byKey.values();
  const forms = [...(last ? [last] : []), first, ...middle];
  try {
    const slices = forms.map(sliceOf);
    const controls = [...controlsOf(shape, slices), ...idControls(shape)];
    const explorerOf = (): Explorer => new Explorer([first, ...(last ? [last] : [])], shape, controls, options);
    const launchSlot = launchSlotIn(shape.slots);
    const scout = launchSlot < 0 ? undefined : explorerOf();
    const launches =
      scout &&
      findLaunches(
        forms.toSorted((a, b) => Number(b === first) - Number(a === first)),
        shape,
        (launch) => scout.tryLaunch(new Map([[launchSlot, launch]])),
        options.budgetSteps / largestLaunchShare,
      );
    shape = launches?.shape ?? shape;
    const explorer = explorerOf();
    if (!explorer.begin()) return shape;
    for (const [at, program] of forms.entries()) {
      const budgetSteps = options.budgetSteps * (middle.includes(program) ? middleShare : 1);
      explorer.cover(program === first ? undefined : program, [...slices[at].constants], budgetSteps);
    }
    const bounds = [...new Set(forms.flatMap((program) => reachedBy(program).functions.flatMap(boundsIn)))];
    const pastBounds = Math.max(
      longLength,
      ...bounds.filter((bound) => bound <= largestBound).map((bound) => bound + 5),
    );
    if (options.isThorough || forms.some(hasLoop))
      for (const length of new Set([longLength, pastBounds])) explorer.lengthen(length);
    for (const launch of launches?.all ?? []) {
      const { block, firstBlock, blocks } = unpackLaunch(launch);
      explorer.visit({ values: new Map([[launchSlot, launch]]), reach: volumeOf(block) * (firstBlock + blocks) }, true);
    }
    for (const ids of boundarySettings(shape, bounds, options.isThorough)) explorer.visit(ids, false);
    return shapeWithPaths(
      { ...shape, lengthSlots: lengthSlotsOf(controls) },
      [...explorer.found.values()],
      options.wanted && explorer.measure(options.wanted()),
    );
  } catch (error) {
    // The test itself will meet it, and knows whose doing it is.
    if (error instanceof Unsupported) return shape;
    throw error;
  }
}
