import { floatClasses, isZero } from '../float/format.ts';
import type { Attribute } from '../ir/attributes.ts';
import type { Flag } from '../ir/flags.ts';
import { laneTypes, type ScalarType, type Type } from '../ir/types.ts';
import { breaksRules, type ValueRules, valueRules } from '../ir/value-rules.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { classesIn } from './bounds/exact-ranges.ts';
import { holds, hull } from './bounds/interval.ts';
import { combine } from './combine.ts';
import { Indeterminate, type Lane, Pending, Pointer, rounded, type Settled, sampleOf, Undef } from './lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from './machine.ts';
import { type Action, gather, scatter } from './scope.ts';
import { guess } from './undef.ts';

/** What attributes or flags do to a value that passes them. */
type LaneCheck = (machine: AbstractMachine, lane: Lane) => Lane;

function mapLane(
  machine: AbstractMachine,
  lane: Lane,
  type: ScalarType,
  makesPoison: boolean,
  permitted: (value: Settled, bits: bigint) => Settled[],
): Lane {
  let sample = sampleOf(lane);
  if (sample === POISON) return POISON;
  if (sample instanceof Undef) {
    const guessed = sampleOf(guess(machine, sample, type, 'undef')) as Pending;
    if (!guessed.options.some((option) => permitted(option, option as bigint).includes(POISON))) return lane;
    // Undef may take the banned value. LLVM does not say whether it must avoid it, so only the old program gains by it.
    return machine.settings.side === 'old' ? POISON : lane;
  }
  if (sample instanceof Pointer) sample = permitted(0n, sample.address).includes(POISON) ? POISON : sample;
  else {
    const nanFormat = sample instanceof Pending ? sample.computedNan : undefined;
    sample = sampleOf(combine(machine, type, [sample], ([one]) => permitted(one, rounded(one) as bigint), nanFormat));
  }
  if (!(lane instanceof Indeterminate)) return sample;
  // Its bounds reach into what is banned.
  const origin = lane.bounds && machine.settings.side === 'old' ? 'unbounded' : lane.origin;
  return machine.markIndeterminate(sample, { origin, mayBePoison: lane.mayBePoison || makesPoison });
}

/** Whether an approximate value breaks none of the rules, whichever of its values it has. */
function passesWhole(lane: Lane, { bannedClasses, ranges }: ValueRules): lane is Indeterminate {
  const bounds = lane instanceof Indeterminate ? lane.bounds : undefined;
  return bounds !== undefined && ranges.length === 0 && (classesIn(bounds.format, bounds.values) & bannedClasses) === 0;
}

function withEitherZero(lane: Indeterminate, freesZero: boolean): Lane {
  const { sample, bounds } = lane;
  if (!freesZero || !bounds || !holds(bounds.values, 0)) return lane;
  return new Indeterminate(sample, lane, { ...bounds, values: hull(bounds.values, { low: -0, high: 0 }) });
}

/** Applies the attributes of a parameter, an argument or a result. `what` names it in a message. */
function attributeCheck(rules: ValueRules, type: ScalarType, what: string): LaneCheck {
  const restricts = rules.bannedClasses !== 0 || rules.ranges.length > 0 || rules.nonnull || rules.align > 1;
  return (machine, lane) => {
    if (rules.align > 1 && machine.promises.lacksAlignment(lane, rules.align))
      return rules.noundef ? undefinedBehaviour(`${what} needs more alignment than its alloca has`) : POISON;
    if (typeof lane === 'bigint' && type.kind !== 'pointer' && !breaksRules(rules, type, lane)) return lane;
    const keep = (value: Settled, bits: bigint): Settled[] => [breaksRules(rules, type, bits) ? POISON : value];
    const checked = restricts && !passesWhole(lane, rules) ? mapLane(machine, lane, type, true, keep) : lane;
    if (rules.noundef) machine.requireDefined(checked, `${what}, which is noundef,`);
    if (rules.dereferenceable > 0)
      machine.memory.locate(machine.decidePointer(checked, what), rules.dereferenceable, 1);
    return checked;
  };
}

/** Applies the fast-math flags of a `select`, `phi` or call to its value. Undefined if they change nothing. */
function flagCheck(flags: readonly Flag[], type: ScalarType): LaneCheck | undefined {
  if (type.kind !== 'float' || flags.length === 0) return undefined;
  const { format } = type;
  const bannedClasses =
    (flags.includes('nnan') ? floatClasses.nan : 0) | (flags.includes('ninf') ? floatClasses.inf : 0);
  const rules = { noundef: false, bannedClasses, ranges: [], nonnull: false, align: 1, dereferenceable: 0 };
  const freesZero = flags.includes('nsz');
  const permitted = (value: Settled, bits: bigint): Settled[] => {
    if (breaksRules(rules, type, bits)) return [POISON];
    return freesZero && isZero(format, bits) ? [value, bits ^ format.signBit] : [value];
  };
  if (bannedClasses === 0 && !freesZero) return undefined;
  return (machine, lane) =>
    passesWhole(lane, rules)
      ? withEitherZero(lane, freesZero)
      : mapLane(machine, lane, type, bannedClasses !== 0, permitted);
}

/** Runs the checks on each lane of a value. Undefined if there is nothing to check. */
export function valueCheck(
  type: Type,
  attributes: readonly Attribute[],
  flags: readonly Flag[],
  what: string,
): ((machine: AbstractMachine, lanes: readonly Lane[]) => Lane[]) | undefined {
  const rules = valueRules(attributes);
  if (!rules && flags.length === 0) return undefined;
  const checks = laneTypes(type).map((lane) => [flagCheck(flags, lane), rules && attributeCheck(rules, lane, what)]);
  return (machine, lanes) =>
    lanes.map((lane, index) => checks[index].reduce((value: Lane, check) => check?.(machine, value) ?? value, lane));
}

/** `valueCheck` on the value at these places. */
export function checking(places: readonly number[], check: ReturnType<typeof valueCheck>): Action | undefined {
  return check && ((frame, machine) => scatter(frame, places, check(machine, gather(frame, places))));
}
