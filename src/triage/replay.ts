import { Unsupported } from '../../interp/base/errors.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { i1 } from '../../interp/ir/types.ts';
import { constant, constantLanes, type Value } from '../../interp/ir/values.ts';
import type { Lane } from '../../interp/reference/lanes.ts';
import type { Steering } from '../../interp/reference/machine.ts';
import { Judge } from '../../interp/refinement/judge.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import type { Finding } from '../check/finding.ts';
import { type Computed, laneNumber } from './new-values.ts';
import { isDirected } from './rounding-mode.ts';
import type { Offer, Suspect } from './suspects.ts';

/** One lane of one run of a site, in which the change alters the result. */
export interface Occasion {
  readonly site: Instruction;
  /** How many lanes the site has computed before this one. In a loop over elements, that is the element. */
  readonly position: number;
  /** The result without the change and with it. They can be asked for only while the run is at this place. */
  results(): readonly [plain: Computed, changed: Computed];
}

/** Decides, for one run, on which occasions the change is made. */
export type Plan = (occasion: Occasion) => boolean;

/** One of a site's two results, and the operands that it is computed from. */
interface Arm {
  readonly result: Value;
  readonly operands: readonly Value[];
}

interface Fork {
  readonly site: Instruction;
  readonly plain: Arm;
  readonly changed: Arm;
}

/** The forks of a function, by the `select` that each is. `sites` has the site of each one's condition. */
function forksIn(fn: IrFunction, sites: ReadonlyMap<Value, Instruction>): [Instruction, Fork][] {
  const all = instructionsOf(fn);
  const definitions = new Map(all.map((instruction) => [instruction.name, instruction]));
  const definitionOf = (value: Value): Instruction | undefined =>
    value.kind === 'local' ? definitions.get(value.name) : undefined;
  const armOf = (result: Value): Arm => {
    let [source, definition] = [result, definitionOf(result)];
    // A change adds at most three conversions.
    for (let hops = 0; hops < 3 && (definition?.op === 'fpext' || definition?.op === 'fptrunc'); hops++) {
      [source] = definition.operands;
      definition = definitionOf(source);
    }
    const { family = 'move' } = definition ? traitsOf(definition.op) : {};
    return { result, operands: definition && family !== 'move' ? definition.operands : [source] };
  };
  return all.flatMap((instruction): [Instruction, Fork][] => {
    const [condition, changed, plain] = instruction.operands;
    const site = sites.get(condition);
    return site ? [[instruction, { site, plain: armOf(plain), changed: armOf(changed) }]] : [];
  });
}

const programsKept = 64;

/** The old program with a suspect's change at some sites. The same sites give the same object, if they are common. */
function changer({ module }: Program, functions: readonly IrFunction[], suspect: Suspect, all: readonly Instruction[]) {
  const made = new Map<string, Program>();
  return (sites: readonly Instruction[]): Program => {
    const chosen = new Set(sites);
    const key = all.map((site) => Number(chosen.has(site))).join('');
    const known = made.get(key);
    if (known) return known;
    const changed = functions.map((fn) => suspect.change(fn, chosen));
    const program = { module: withFunctions(module, changed), fn: changed[0] };
    if (made.size < programsKept) made.set(key, program);
    return program;
  };
}

/**
 * The old program with both results at each site of one suspect, and a `select` between them. It is set up once, and
 * each experiment is then only a run that steers those.
 */
export class Replay {
  readonly sites: readonly Instruction[];
  readonly changedAt: (sites: readonly Instruction[]) => Program;
  private readonly forks: ReadonlyMap<Instruction, Fork>;
  private readonly judge: Judge;

  constructor({ before, shape }: Finding, functions: readonly IrFunction[], suspect: Suspect, sites: Instruction[]) {
    const conditions = new Map<Value, Instruction>();
    const offer: Offer = (builder, site, changed, plain) => {
      const condition = constant(i1, 0n);
      conditions.set(condition, site);
      return builder.operation('select', [condition, changed, plain]);
    };
    const all = new Set(sites);
    const forked = functions.map((fn) => suspect.change(fn, all, offer));
    this.sites = sites;
    this.changedAt = changer(before, functions, suspect, sites);
    this.forks = new Map(forked.flatMap((fn) => forksIn(fn, conditions)));
    this.judge = new Judge({ module: withFunctions(before.module, forked), fn: forked[0] }, shape);
  }

  /** If a run under such a plan gives the new program's bits, the sites that it changed. Each run gets a fresh plan. */
  fit({ input, mismatch }: Finding, planned: () => Plan): Instruction[] | undefined {
    const changed = new Set<Instruction>();
    const steer = (): Steering => {
      changed.clear();
      const plan = planned();
      return this.steering((occasion) => plan(occasion) && Boolean(changed.add(occasion.site)));
    };
    const fits = ifSupported(() => this.judge.reproduces(input, mismatch, stepsFor(mismatch), steer));
    return fits ? this.sites.filter((site) => changed.has(site)) : undefined;
  }

  /** Shows each occasion of a run in which nothing is changed. */
  survey({ input, mismatch }: Finding, see: (occasion: Occasion) => void): void {
    const steering = this.steering((occasion) => {
      see(occasion);
      return false;
    });
    ifSupported(() => this.judge.runOld(input, stepsFor(mismatch), { steering, followed: mismatch.before.calls }));
  }

  private steering(plan: Plan): Steering {
    const positions = new Map<Fork, number>();
    return (select, lane, read) => {
      const fork = this.forks.get(select);
      if (!fork) return undefined;
      const position = positions.get(fork) ?? 0;
      positions.set(fork, position + 1);
      const laneOf = (value: Value): Lane => {
        if (value.kind === 'local') return read(value);
        const lanes = constantLanes(value);
        const own = lanes[lane] ?? lanes[0];
        return own?.kind === 'bits' ? own.bits : POISON;
      };
      if (laneOf(fork.plain.result) === laneOf(fork.changed.result)) return false;
      const computed = ({ result, operands }: Arm): Computed => ({
        result: laneNumber(result.type, laneOf(result)),
        operands: operands.map((operand) => laneNumber(operand.type, laneOf(operand))),
      });
      return plan({ site: fork.site, position, results: () => [computed(fork.plain), computed(fork.changed)] });
    };
  }
}

const stepsFor = ({ before }: Finding['mismatch']): number => 1000 + 64 * before.steps;

function ifSupported<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}

/** With `--ignore` a program is replayed on many inputs, so its replays are kept, unless they take too much memory. */
const kept = new WeakMap<
  Program,
  { readonly shape: InputShape; readonly replays: WeakMap<Suspect, Replay | undefined> }
>();
const mostSitesKept = 2000;

/** Undefined if the old program has no place for this change. */
export function replayOf(finding: Finding, suspect: Suspect): Replay | undefined {
  if (isDirected(finding)) return undefined;
  const { before, shape } = finding;
  const known = kept.get(before);
  const replays = known?.shape === shape ? known.replays : new WeakMap<Suspect, Replay | undefined>();
  if (replays.has(suspect)) return replays.get(suspect);
  const functions = reachedBy(before).functions.filter(({ blocks }) => blocks.length > 0);
  const isNew = !suspect.isNew || functions.some(suspect.isNew);
  const sites = isNew ? functions.flatMap((fn) => suspect.sites(fn)) : [];
  const replay = sites.length > 0 ? ifSupported(() => new Replay(finding, functions, suspect, sites)) : undefined;
  if (sites.length <= mostSitesKept) kept.set(before, { shape, replays: replays.set(suspect, replay) });
  return replay;
}
