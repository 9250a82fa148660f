import { isNan } from '../../float/format.ts';
import { type Attribute, findAttribute, hasAttribute } from '../../ir/attributes.ts';
import type { Call } from '../../ir/instructions.ts';
import type { IrFunction } from '../../ir/module.ts';
import { isTail } from '../../ir/promises/calls.ts';
import {
  isStateful,
  lastingPlaces,
  type MemoryEffects,
  memoryEffects,
  places,
} from '../../ir/promises/memory-effects.ts';
import { laneTypes, type ScalarType } from '../../ir/types.ts';
import { hasKnownMeaning } from '../../semantics/callees.ts';
import { POISON } from '../../semantics/lane-semantics.ts';
import type { Bytes } from '../bytes.ts';
import { allNans } from '../combine.ts';
import {
  type Indeterminacy,
  indeterminacyOf,
  type Lane,
  mergeIndeterminacy,
  nullPointer,
  openOptions,
  Pending,
  Pointer,
  sampleOf,
  Undef,
} from '../lanes.ts';
import { type AbstractMachine, RunStop, undefinedBehaviour } from '../machine.ts';
import type { FunctionScope } from '../scope.ts';
import type { Access } from './exposure.ts';
import { type Conduct, historyOf, scriptFor, stillHolds } from './history.ts';
import { digestOf, formatSeenIn, hashText, invented, madeUp, mix } from './invented.ts';
import { isArgument, type PointerUse, pointeeLimitBytes, pointerUse, Reach } from './reach.ts';
import { applyStores, inventStores, type Route, type Store } from './regions.ts';

/** A callee with state goes beyond its arguments only in this many calls, or a loop of calls would be slow. */
const thoroughCalls = 4;
/** How much of an object the other calls write. */
const briefBytes = 64;
/** The work of one call, as the budgets must see it. */
const callSteps = 32;

/** What tells one argument from another; undefined for an address that is the compiler's choice. */
function identity(machine: AbstractMachine, lane: Lane, type: ScalarType): bigint | typeof POISON | Undef | undefined {
  const sample = sampleOf(lane);
  const format = formatSeenIn(type);
  // All NaNs count as one, since a pass may change a computed NaN's bits.
  if (format && sample instanceof Pending && allNans(format, openOptions(sample))) return -1n;
  const value = machine.settle(sample);
  if (!(value instanceof Pointer)) return format && typeof value === 'bigint' && isNan(format, value) ? -1n : value;
  const { allocation, address } = value;
  if (!allocation || allocation.kind === 'buffer') return address;
  return allocation.visible ? hashText(allocation.name) + address - allocation.base : undefined;
}

/** Half of the inputs leave memory alone, so that a store which a callee may overwrite is still checked. */
const isWriting = ({ input }: AbstractMachine): boolean =>
  input.slice(0, 16).reduce((hash: bigint, value) => mix(hash, value === 'poison' ? 1n : value), 0n) % 2n === 0n;

interface Effect {
  readonly conduct: Conduct;
  readonly indeterminacy?: Indeterminacy;
  readonly meetsPoison?: boolean;
}

/**
 * A call of a function that nothing gives a body. The old program's first run makes up what it does, within its
 * attributes, and the other runs follow that. What a compiler may know it to do is not guessed at.
 */
export class OpaqueCall {
  readonly hasPointers: boolean;
  private readonly caller: IrFunction;
  private readonly call: Call;
  private readonly name: string;
  private readonly nameHash: bigint;
  private readonly types: readonly ScalarType[];
  private readonly resultTypes: readonly ScalarType[];
  private readonly effects: MemoryEffects;
  /** For each lane that is a pointer. */
  private readonly uses: readonly (PointerUse | undefined)[];
  private readonly isKnown: boolean;
  private readonly exits: boolean;
  private readonly returned: number;
  private readonly passesPoisonOn: boolean;

  constructor({ fn, linkage }: FunctionScope, call: Call, name: string, declaration: IrFunction | undefined) {
    const attributes = [...call.site.attributes, ...(declaration?.attributes ?? [])];
    const attributesOf = (index: number): Attribute[] => [
      ...(call.site.argumentAttributes[index] ?? []),
      ...(declaration?.parameters[index]?.attributes ?? []),
    ];
    this.caller = fn;
    this.call = call;
    this.name = name;
    this.nameHash = hashText(name);
    this.types = call.operands.flatMap((operand) => laneTypes(operand.type));
    this.resultTypes = laneTypes(call.type);
    this.hasPointers = [...this.types, ...this.resultTypes].some((type) => type.kind === 'pointer');
    this.effects = memoryEffects(attributes);
    this.uses = call.operands.flatMap(({ type }, index) => {
      const copied = findAttribute(attributesOf(index), 'byval')?.type;
      const use = pointerUse(attributesOf(index), this.effects, copied && linkage.layout.allocSize(copied));
      return laneTypes(type).map((lane) => (lane.kind === 'pointer' ? use : undefined));
    });
    this.isKnown = hasKnownMeaning(name, attributes);
    this.exits = hasAttribute(attributes, 'noreturn') || /^llvm\.(?:ubsan)?trap$/.test(name);
    this.returned = call.operands.findIndex((_, index) => hasAttribute(attributesOf(index), 'returned'));
    const promised = [...call.site.resultAttributes, ...(declaration?.resultAttributes ?? [])];
    this.passesPoisonOn = !this.isKnown && !hasAttribute(promised, 'noundef');
  }

  run(machine: AbstractMachine, operands: readonly (readonly Lane[])[]): readonly Lane[] {
    const { name, types, resultTypes } = this;
    machine.stepsLeft -= callSteps;
    const given = operands.flat();
    const reach = new Reach(machine, given, this.uses);
    // The callee sees only a copy, and not where it came from.
    const lanes = given.map((lane, index) => (this.uses[index]?.copiedBytes === undefined ? lane : nullPointer));
    if (this.isKnown && this.effects.writes !== 0 && !this.exits)
      machine.doubt ??= `LLVM knows what @${name} does, which is not modelled`;
    const script = scriptFor(machine, name);
    // Inlining may put the promises of an outer call on this one.
    const hasState = isStateful(this.effects) || (!!script?.inOrder.length && script.byHash.size === 0);
    const effect = hasState && !this.isKnown ? this.withState(machine, reach) : this.stateless(machine, reach, lanes);
    const { conduct } = effect;
    const keeps = this.uses.map(
      (use) => !!use?.mayKeep && !this.isKnown && hasState && (this.effects.writes & places.other) !== 0,
    );
    machine.calls.push({ callee: name, types, lanes, conduct, keeps });
    if (this.exits || conduct.ends) throw new RunStop('exited', `@${name} does not return`);
    const isMarked = this.isKnown || machine.settings.marksInvented;
    const indeterminacy = mergeIndeterminacy(effect.indeterminacy, isMarked ? invented : undefined);
    for (const [route, stores] of conduct.stores) {
      const region = reach.regionOf(route);
      if (region) applyStores(machine, region, stores, indeterminacy);
    }
    if (this.returned >= 0) return operands[this.returned];
    if (resultTypes.some(({ kind }) => kind === 'pointer')) machine.madeUpPointer = name;
    if (effect.meetsPoison && this.passesPoisonOn) return resultTypes.map(() => POISON);
    return resultTypes.map((type, index) =>
      machine.markIndeterminate(madeUp(mix(conduct.hash, BigInt(index)), type), indeterminacy),
    );
  }

  /** Such calls and their arguments are compared one by one, so the result need depend only on which call it is. */
  private withState(machine: AbstractMachine, reach: Reach): Effect {
    const { counts, writes, given } = historyOf(machine);
    const count = counts.get(this.name) ?? 0;
    const isThorough = count < thoroughCalls;
    const earlier = scriptFor(machine, this.name)?.inOrder[count];
    const routes = earlier ? undefined : this.routesOf(machine, reach, isThorough);
    const hash = mix(this.seed(machine), BigInt(count));
    const conduct = {
      hash,
      ends: earlier?.ends,
      seen: readAll(reach, earlier ? earlier.seen.keys() : readable(routes)),
      stores:
        earlier?.stores ?? this.storesOf(machine, reach, routes, hash, isThorough ? pointeeLimitBytes : briefBytes),
    };
    if (earlier) this.requireAllowed(machine, earlier);
    counts.set(this.name, count + 1);
    if (this.effects.writes & places.other) writes.other++;
    if (this.effects.writes & places.inaccessible) writes.inaccessible++;
    for (const [index, use] of isThorough ? this.uses.entries() : []) {
      const region = use && reach.regionOf(`#${index}`);
      const isKept = !!use?.mayKeep && !this.isConfined(machine) && region?.allocation.kind !== 'buffer';
      if (region) given.set(`${this.name} ${count}#${index}`, { region, isKept });
    }
    return { conduct };
  }

  /** A pass may merge, move or drop such calls, so all that one does depends on its arguments and what it reads. */
  private stateless(machine: AbstractMachine, reach: Reach, lanes: readonly Lane[]): Effect {
    const { reads, writes } = this.effects;
    const matters = this.resultTypes.length > 0 || (writes !== 0 && !this.isKnown);
    const identities = matters ? lanes.map((lane, index) => identity(machine, lane, this.types[index])) : [];
    const isUnsure = reads !== 0 && (this.hasPointers || (reads & lastingPlaces) !== 0) && this.isConfined(machine);
    const earlier = historyOf(machine).writes;
    const clues = [
      ...identities.map((value) => (typeof value === 'bigint' ? value : undefined)),
      reads & places.other && !isUnsure && !this.isKnown ? earlier.other : undefined,
      reads & places.inaccessible && !isUnsure && !this.isKnown ? earlier.inaccessible : undefined,
    ];
    const routes = this.routesOf(machine, reach, !this.isKnown);
    const seen = readAll(reach, readable(routes));
    const digests = [...seen.values()].map(digestOf);
    const hash = [...clues, ...digests.map((digest) => digest.hash)].reduce(
      (sum: bigint, value) => mix(sum, value ?? 0n),
      this.seed(machine),
    );
    const recorded = scriptFor(machine, this.name)?.byHash;
    const fits = (then: Conduct): boolean =>
      then.clues?.every((clue, at) => clue === undefined || clue === clues[at]) === true &&
      [...then.seen].every(([route, bytes]) => stillHolds(bytes, reach.read(route)));
    const followed = recorded?.get(hash) ?? [...(recorded?.values() ?? [])].find(fits);
    const conduct = {
      hash: followed?.hash ?? hash,
      clues,
      seen: followed ? readAll(reach, followed.seen.keys()) : seen,
      stores: followed?.stores ?? this.storesOf(machine, reach, routes, hash, briefBytes),
    };
    // The new program may pass any value for a poison or undef, and so get any result.
    const isOpen =
      identities.some((value) => value === POISON || value instanceof Undef) && machine.settings.side === 'old';
    const isExact = !isOpen && !isUnsure && [...conduct.seen.values()].every((bytes) => digestOf(bytes).isExact);
    const indeterminacy = mergeIndeterminacy(indeterminacyOf(lanes), isExact ? undefined : invented);
    return { conduct, indeterminacy, meetsPoison: identities.includes(POISON) };
  }

  private seed({ surroundings }: AbstractMachine): bigint {
    const environment = surroundings.get('environment');
    return mix(this.nameHash, typeof environment === 'bigint' ? environment : 0n);
  }

  private isConfined({ exposure }: AbstractMachine): boolean {
    return exposure?.confines(this.caller, this.call) ?? true;
  }

  /** What the callee may read and write. */
  private routesOf(machine: AbstractMachine, reach: Reach, goesFurther: boolean): Map<Route, Access> {
    const { exposure } = machine;
    if (!exposure) return new Map();
    const routes = reach.throughArguments(exposure);
    const [reads, writes] = [this.effects.reads, this.effects.writes].map((kinds) => (kinds & places.other) !== 0);
    const isConfined = this.isConfined(machine);
    if (goesFurther && (reads || writes) && !isConfined) reach.addOthers(routes, exposure, { reads, writes });
    for (const [route, access] of routes) {
      // A tail call leaves its caller's stack alone.
      if (isTail(this.call) && !isArgument(route) && reach.regionOf(route)?.allocation.kind === 'stack')
        routes.delete(route);
      else if (isConfined || this.isKnown) routes.set(route, { reads: access.reads, writes: false });
    }
    return routes;
  }

  private storesOf(
    machine: AbstractMachine,
    reach: Reach,
    routes: ReadonlyMap<Route, Access> | undefined,
    hash: bigint,
    limitBytes: number,
  ): Map<Route, Store[]> {
    const all = new Map<Route, Store[]>();
    for (const [route, { reads, writes }] of routes ?? []) {
      const region = reach.regionOf(route);
      if (!region) continue;
      const use = isArgument(route) ? this.uses[Number(route.slice(1))] : undefined;
      // A lone run shows an argument that may be written as made up, and takes other memory to be left alone.
      const isChosen = writes && (machine.settings.marksInvented ? use !== undefined : isWriting(machine));
      const ranges = [...(isChosen ? [[0, limitBytes] as const] : []), ...(use?.initialises ?? [])];
      const own = mix(hash, hashText(route));
      const stores = ranges.flatMap((range) => inventStores(machine, region, range, own, reads));
      if (stores.length > 0) all.set(route, stores);
    }
    return all;
  }

  /** It is UB if the new program promises that a callee does not write where it did. */
  private requireAllowed({ settings }: AbstractMachine, { stores }: Conduct): void {
    const isAllowed = (route: Route): boolean => {
      const use = this.uses[Number(route.slice(1))];
      if (isArgument(route)) return !use || use.writes || use.initialises.length > 0;
      return (this.effects.writes & places.other) !== 0;
    };
    if (settings.side === 'new' && ![...stores.keys()].every(isAllowed))
      undefinedBehaviour(`@${this.name} writes to memory that the attributes of its call rule out`);
  }
}

const readable = (routes: ReadonlyMap<Route, Access> | undefined): Route[] =>
  [...(routes ?? [])].flatMap(([route, { reads }]) => (reads ? [route] : []));

function readAll(reach: Reach, routes: Iterable<Route>): Map<Route, Bytes> {
  const seen = new Map<Route, Bytes>();
  for (const route of routes) {
    const bytes = reach.read(route);
    if (bytes) seen.set(route, bytes);
  }
  return seen;
}
