import { Unsupported } from '../../interp/base/errors.ts';
import { append } from '../../interp/base/lists.ts';
import { remembering, rememberingLocally } from '../../interp/base/remembering.ts';
import { fromNumber } from '../../interp/float/arithmetic.ts';
import { extract } from '../../interp/ir/extract.ts';
import { layoutOf } from '../../interp/ir/layout.ts';
import { type IrFunction, isVisible, type Module, mapBodies, type Program, programOf } from '../../interp/ir/module.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import type { CallWatch } from '../../interp/reference/machine.ts';
import type { RunOutcome } from '../../interp/reference/outcome.ts';
import { requireSupport } from '../../interp/semantics/support.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import { type InputShape, inputShape } from '../../interp/signature/shape.ts';
import { isMain, startOf } from '../../interp/signature/start-input.ts';
import { isStubResult } from '../subjects/native/stub-text.ts';
import { failureOf } from './failing-main.ts';
import { type Inputs, listedInputs } from './input-source.ts';
import type { JudgeOptions } from './options.ts';
import { type RecordedCall, recordCall } from './recorded-call.ts';
import { atLeastLength } from './vector-lengths.ts';

// A module's `main` is run once in the reference, and the calls that it makes are inputs of their callees.

type RunOptions = Pick<JudgeOptions, 'effort' | 'link'>;

/** For one function: the numbers that are recorded, the distinct shapes that are tried, and its share of the budget. */
const most = { slots: 2 ** 17, calls: 4096, shapes: 16, budgetShare: 1 / 4 } as const;
/** A `main` that ends within so many steps can be searched like any function. */
const shortRunSteps = 2000;

interface MainRun extends RunOptions {
  /** Linked. */
  readonly main: Program;
  /** 0 if it uses what is not modelled. */
  readonly steps: number;
  /** The UB that it has even without its `!tbaa`. */
  readonly ub?: string;
  /** Set if it ends in failure after a result was made up for it. */
  readonly failure?: string;
  readonly calls: ReadonlyMap<string, readonly RecordedCall[]>;
}

const runOnce = (interpreter: Interpreter, input: Input, maxSteps: number): RunOutcome =>
  interpreter.run(input, { side: 'old', chooser: new Chooser(), maxSteps });

/** Many real programs read a float's bits through a pointer to an integer, which `!tbaa` makes UB. */
export function withoutTypeTags({ module, fn }: Program): Program {
  const untagged = mapBodies(extract(module, [fn.name]), (each) =>
    mapInstructions(each, (instruction) => ({
      ...instruction,
      metadata: instruction.metadata?.filter(({ kind }) => !kind.startsWith('tbaa')),
    })),
  );
  return programOf(untagged, fn.name) as Program;
}

function runMain(given: Program, { effort, link }: RunOptions): MainRun {
  const linked = link?.(given) ?? given;
  const main = unlessUnmodelled(() => atLeastLength(linked)) ?? linked;
  const untagged = withoutTypeTags(main);
  const calls = new Map<string, RecordedCall[]>();
  const slotsLeft = new Map<string, number>();
  const shapeOf = rememberingLocally((fn: IrFunction) => inputShape({ module: untagged.module, fn }));
  const record: CallWatch = (callee, lanes, memory) => {
    const left = slotsLeft.get(callee.name) ?? most.slots;
    if (!isVisible(callee) || left <= 0 || calls.get(callee.name)?.length === most.calls) return;
    const call = unlessUnmodelled(() => recordCall(callee, shapeOf(callee), lanes, memory));
    // Finding that a call reaches too much takes time too.
    slotsLeft.set(callee.name, left - (call?.input.length ?? most.slots / 8));
    if (call) append(calls, callee.name, call);
  };
  const outcome = unlessUnmodelled(() => {
    requireSupport(untagged);
    const { shape, input } = startOf(untagged);
    const interpreter = new Interpreter(untagged, shape);
    interpreter.callWatch = record;
    return runOnce(interpreter, input, effort.maxSteps);
  });
  const ub = outcome?.kind === 'ub' ? outcome.reason : undefined;
  return {
    effort,
    link,
    main,
    calls,
    steps: outcome?.steps ?? 0,
    ub,
    failure: outcome && failureOf(outcome.calls, outcome),
  };
}

function unlessUnmodelled<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}

const runs = new WeakMap<Module, MainRun>();

function mainRunOf(module: Module, options: RunOptions): MainRun | undefined {
  const main = programOf(module, 'main');
  if (!main || !isMain(main.fn)) return undefined;
  const known = runs.get(module);
  const isSame = known && known.link === options.link && known.effort.maxSteps === options.effort.maxSteps;
  if (!isSame) runs.set(module, runMain(main, options));
  return runs.get(module);
}

/** With a zero from each stub, the data of a `main` that calls `rand` would be all zeros. */
function withVariedResults({ slots }: InputShape, input: Input): Input {
  return slots.map(({ owner, type }, at) => {
    if (!isStubResult(String(owner))) return input[at];
    const small = 3 + ((7 * at) % 53);
    return type.kind === 'float' ? fromNumber(type.format, small / 59) : BigInt.asUintN(type.widthBits, BigInt(small));
  });
}

/** The one input of a `main`, which may be linked or retargeted, and a second if it has stubs that give results. */
export function startInputs(main: Program): Inputs {
  const { shape, input } = startOf(main);
  const varied = withVariedResults(shape, input);
  return listedInputs(shape, varied.join() === input.join() ? [input] : [input, varied]);
}

/** What a `main` does on its one input. */
export interface LongMain extends Pick<MainRun, 'steps' | 'ub' | 'failure'> {
  /** The UB that only its `!tbaa` gives it. */
  readonly typeClash: string | undefined;
}

const described = remembering(({ main, effort, steps, ub, failure }: MainRun): LongMain => {
  const { shape, input } = startOf(main);
  const tagged = ub ? undefined : unlessUnmodelled(() => runOnce(new Interpreter(main, shape), input, effort.maxSteps));
  return { steps, ub, failure, typeClash: tagged?.kind === 'ub' ? tagged.reason : undefined };
});

/** Undefined unless the function is a `main` that is too long to be run on any input but its own. */
export function longMain({ module, fn }: Program, options: RunOptions): LongMain | undefined {
  const run = isMain(fn) ? mainRunOf(module, options) : undefined;
  return run && run.steps > shortRunSteps ? described(run) : undefined;
}

/** Without the numbers that lie outside what the run accessed. A finding then shows only those that matter. */
function trimmed({ shape, input }: RecordedCall, { memory }: RunOutcome): RecordedCall {
  const ranges = new Map(
    shape.objects.map(({ owner, name, originBytes }) => {
      const allocation = memory.allocationNamed(name);
      const { from = originBytes, to = 0 } = (allocation && memory.uses.get(allocation)) ?? {};
      return [owner, { from: Math.min(0, from - originBytes), to: to - originBytes }];
    }),
  );
  const kept = [...shape.slots.keys()].filter((slot) => {
    const { role, owner, index } = shape.slots[slot];
    const range = role === 'buffer' ? ranges.get(owner) : undefined;
    return !range || (index >= range.from && index < range.to);
  });
  return { shape: { ...shape, slots: kept.map((slot) => shape.slots[slot]) }, input: kept.map((slot) => input[slot]) };
}

/** Whether the objects have the sizes that they have in the program, which may have another target than `main` had. */
function fitsLayout({ objects }: InputShape, { module }: Program): boolean {
  const layout = layoutOf(module);
  return objects.every(({ role, owner, sizeBytes, pointers }) => {
    const global = role === 'global' ? module.globals.get(String(owner)) : undefined;
    const hasItsSize = !global?.initializer || layout.allocSize(global.type) === sizeBytes;
    return hasItsSize && pointers.every((pointer) => 8 * pointer.sizeBytes === layout.pointer(0).widthBits);
  });
}

const keyOf = ({ slots, objects }: InputShape): string =>
  JSON.stringify([objects, slots.map(({ owner, index, type }) => `${owner} ${index} ${type.text}`)]);

/** The calls that the module's `main` makes of a function, as inputs of `program`, which is that function made ready to run. */
export function inputsFromMain(module: Module, program: Program, options: RunOptions): Inputs[] {
  const groups = new Map<string, { readonly shape: InputShape; readonly inputs: Map<string, Input> }>();
  const interpreters = new Map<string, Interpreter>();
  let stepsLeft = options.effort.budgetSteps * most.budgetShare;
  for (const call of mainRunOf(module, options)?.calls.get(program.fn.name) ?? []) {
    if (stepsLeft <= 0) break;
    if (!fitsLayout(call.shape, program)) continue;
    const whole = keyOf(call.shape);
    if (!interpreters.has(whole) && groups.size === most.shapes) continue;
    const outcome = unlessUnmodelled(() => {
      const interpreter = interpreters.get(whole) ?? new Interpreter(program, call.shape);
      interpreters.set(whole, interpreter);
      return runOnce(interpreter, call.input, options.effort.budgetSteps);
    });
    stepsLeft -= outcome?.steps ?? 0;
    if (outcome?.kind !== 'returned') continue;
    const { shape, input } = trimmed(call, outcome);
    const key = keyOf(shape);
    if (!groups.has(key) && groups.size < most.shapes) groups.set(key, { shape, inputs: new Map() });
    groups.get(key)?.inputs.set(input.join(), input);
  }
  return [...groups.values()].map(({ shape, inputs }) => ({
    ...listedInputs(shape, [...inputs.values()]),
    isExtra: true,
  }));
}
