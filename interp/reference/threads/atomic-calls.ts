import { Unsupported } from '../../base/errors.ts';
import { float, isSubnormal } from '../../float/format.ts';
import { accessedBy, type Ordering, operationOf, type Update } from '../../ir/atomics.ts';
import { noFlags, type Predicate } from '../../ir/flags.ts';
import { type Call, usesOf } from '../../ir/instructions.ts';
import { instructionsOf } from '../../ir/module.ts';
import type { LaneOperationName } from '../../ir/operations.ts';
import { elementOf, floatType, i1, type Type } from '../../ir/types.ts';
import { poison } from '../../ir/values.ts';
import type { AtomicFunction } from '../../semantics/atomic-functions.ts';
import type { Allocation } from '../allocation.ts';
import { boundedOperation } from '../bounds/bounded-operation.ts';
import { widenedAccess } from '../enclosing-word.ts';
import {
  allOnes,
  Indeterminate,
  indeterminacyOf,
  type Lane,
  openOptions,
  Pending,
  type Pointer,
  peek,
  sampleOf,
  Unrounded,
} from '../lanes.ts';
import type { AbstractMachine } from '../machine.ts';
import { type Builtin, locateAtomic } from '../memory-actions.ts';
import { atomicRead, atomicWrite, type Guarantee } from '../promises/ledger.ts';
import { accessSite } from '../promises/watches.ts';
import type { FunctionScope } from '../scope.ts';
import { TypedAccess } from '../typed-access.ts';

type Formula = (machine: AbstractMachine, old: Lane, given: Lane) => Lane;

/** The name that updates share if they leave the same value in any order; empty for the others. */
const commutingKind = (update: Update | undefined): string =>
  update === 'sub' ? 'add' : update && /^(?:add|and|x?or|[uf]?m(?:in|ax).*)$/.test(update) ? update : '';

/** A comparison that the course of the update depends on. */
function comparison(
  scope: FunctionScope,
  type: Type,
  predicate: Predicate,
): (machine: AbstractMachine, a: Lane, b: Lane) => boolean {
  const operands = [poison(type), poison(type)];
  const compare = boundedOperation(scope, {
    op: 'icmp',
    name: undefined,
    type: i1,
    flags: noFlags,
    operands,
    predicate,
  });
  return (machine, a, b) => machine.decide(compare(machine, a, b, 0n), 'a value that an atomic compares') === 1n;
}

function formulaOf(scope: FunctionScope, update: Update | undefined, type: Type): Formula {
  const operation = (op: LaneOperationName): Formula => {
    const apply = boundedOperation(scope, {
      op,
      name: undefined,
      type,
      flags: noFlags,
      operands: [poison(type), poison(type)],
    });
    return (machine, a, b) => apply(machine, a, b, 0n);
  };
  if (!update || update === 'xchg') return (_, __, given) => given;
  const single = operationOf(update);
  if (single) return operation(single);
  const [add, sub, and, xor] = (['add', 'sub', 'and', 'xor'] as const).map(operation);
  const [isBelow, isEqual] = (['ult', 'eq'] as const).map((predicate) => comparison(scope, type, predicate));
  if (update === 'nand')
    return (machine, old, given) =>
      xor(machine, and(machine, old, given), allOnes(scope.linkage.layout.laneBits(type)));
  if (update === 'uinc_wrap')
    return (machine, old, given) => (isBelow(machine, old, given) ? add(machine, old, 1n) : 0n);
  if (update === 'usub_cond')
    return (machine, old, given) => (isBelow(machine, old, given) ? old : sub(machine, old, given));
  return (machine, old, given) =>
    isEqual(machine, old, 0n) || isBelow(machine, given, old) ? given : sub(machine, old, 1n);
}

/** A subnormal float becomes the zero of its sign. */
function flushed(machine: AbstractMachine, lane: Lane): Lane {
  const sample = sampleOf(lane);
  const options = sample instanceof Pending ? openOptions(sample) : [peek(sample)];
  if (!options.some((option) => typeof option === 'bigint' && isSubnormal(float, option))) return lane;
  const bits = sample instanceof Pending ? machine.settle(sample) : options[0];
  const result = typeof bits === 'bigint' && isSubnormal(float, bits) ? bits & float.signBit : (bits as Lane);
  return machine.markIndeterminate(result, indeterminacyOf([lane]));
}

/** The metadata by which a front end says that an addition may flush. */
const ignoresDenormalMode = ({ metadata }: Call): boolean =>
  metadata?.some(({ kind }) => kind.endsWith('.ignore.denormal.mode')) ?? false;

/** What an access or a fence guarantees to other threads, in words. A stronger one guarantees all that a weaker does. */
function guaranteesOf(op: AtomicFunction['op'], ordering: Ordering): string[] {
  const acquires = op !== 'store' && /^(?:acq|seq)/.test(ordering);
  const releases = op !== 'load' && /rel|seq/.test(ordering);
  return [
    ...(acquires ? ['acquire'] : []),
    ...(releases ? ['release'] : []),
    ...(ordering === 'seq_cst' ? [ordering] : []),
  ];
}

const inAnyOrder = (machine: AbstractMachine, lane: Lane): Lane =>
  machine.settings.side === 'old' && !(lane instanceof Indeterminate)
    ? new Indeterminate(lane, { origin: 'order', mayBePoison: false })
    : lane;

function equality(scope: FunctionScope, type: Type): ReturnType<typeof comparison> {
  if (type.kind !== 'pointer') return comparison(scope, type, 'eq');
  return (machine, a, b) =>
    machine.decide(a, 'a value that an atomic compares') === machine.decide(b, 'a value that an atomic compares');
}

/** An atomic access, or a fence. */
export function atomicCall(scope: FunctionScope, call: Call, callee: string, atomic: AtomicFunction): Builtin {
  const { op, update, modifiers = [], amount } = atomic;
  const made = new Map<string, Guarantee>();
  const note = ({ promises }: AbstractMachine, what: string, place?: Allocation): void => {
    const object = place?.visible ? place.name : undefined;
    const key = `${what} ${object}`;
    if (!made.has(key)) made.set(key, { what, scope: atomic.scope, isFence: op === 'fence', object });
    promises.guarantees.add(made.get(key) as Guarantee);
  };
  const [ordering, failureOrdering = ordering] = atomic.orderings;
  const [onSuccess, onFailure] = [guaranteesOf(op, ordering), guaranteesOf('load', failureOrdering)];
  if (op === 'fence')
    return (machine) => {
      machine.promises.effects++;
      for (const what of onSuccess) note(machine, what);
      return [];
    };
  if (call.operands[0]?.type.kind !== 'pointer') throw new Unsupported(`a call of @${callee} without a pointer`);
  const { layout, module } = scope.linkage;
  const type = accessedBy(call);
  const access = new TypedAccess(layout, type);
  const { sizeBytes } = access;
  const site = accessSite(module, call, call.operands[0], modifiers.includes('volatile'));
  const formula = formulaOf(scope, update, elementOf(type));
  const flushing: Formula = (machine, old, given) =>
    flushed(machine, formula(machine, flushed(machine, old), flushed(machine, given)));
  const mayFlush = update === 'fadd' && elementOf(type) === floatType && ignoresDenormalMode(call);
  const formulaAt = (machine: AbstractMachine, pointer: Pointer): Formula => {
    const object = machine.memory.allocationOf(pointer);
    if (atomic.flushes && object && object.kind !== 'stack' && !scope.linkage.isShared(object)) return flushing;
    return mayFlush && machine.settings.side === 'old' && machine.settings.chooser.choose(2, call) === 1
      ? flushing
      : formula;
  };
  const isEqual = op === 'cmpxchg' ? equality(scope, type) : undefined;
  const kind = op === 'load' ? undefined : commutingKind(update);
  const isRead = instructionsOf(scope.fn).some((each) =>
    usesOf(each).some((value) => value.kind === 'local' && value.name === call.name),
  );
  const use = { kind, isRead, loads: op !== 'store' };
  const hasFailed = new WeakSet<AbstractMachine>();
  // A weak exchange may fail at any time. Once is enough to tell whether the program copes.
  const failsSpuriously = (machine: AbstractMachine): boolean => {
    if (!modifiers.includes('weak') || hasFailed.has(machine)) return false;
    hasFailed.add(machine);
    return machine.settings.chooser.choose(2, call) === 1;
  };
  return (machine, [[address], ...values]) => {
    const pointer = machine.decidePointer(address, 'an address');
    const { located, read, contention, word } = locateAtomic(
      machine,
      module,
      pointer,
      [sizeBytes, atomic.align ?? sizeBytes],
      site,
      use,
    );
    const old = op === 'store' ? [] : access.load(machine, read.bytes, read.offset);
    const seen = contention?.inResult ? old.map((lane) => inAnyOrder(machine, lane)) : old;
    const succeeds =
      !isEqual ||
      (isEqual(machine, contention?.inMemory ? inAnyOrder(machine, old[0]) : seen[0], values[0][0]) &&
        !failsSpuriously(machine));
    const object = word?.object ?? machine.memory.allocationOf(pointer);
    const isNew = machine.settings.side === 'new';
    if (object?.kind !== 'stack') {
      machine.promises.effects++;
      for (const what of succeeds ? onSuccess : onFailure) note(machine, what, object);
    }
    // An unordered load may be forwarded or dropped, as any load of a constant may.
    const mustStay = op === 'load' && isRead && ordering !== 'unordered' && !object?.constant;
    if (object?.visible && (isNew ? op !== 'store' : mustStay)) note(machine, atomicRead, object);
    if (site.volatile) machine.promises.noteVolatile(...widenedAccess(pointer, sizeBytes), false, false);
    if (op === 'load') return seen;
    const given = amount === undefined ? values[isEqual ? 1 : 0] : [BigInt.asUintN(8 * sizeBytes, amount)];
    const apply = formulaAt(machine, pointer);
    const updated = succeeds
      ? given.map((lane, at) => apply(machine, old[at], lane instanceof Unrounded ? lane.bits : lane))
      : old;
    const stored = contention?.inMemory ? updated.map((lane) => inAnyOrder(machine, lane)) : updated;
    access.store(machine, located.bytes, located.offset, stored);
    if (word) word.writeBack();
    else machine.promises.stored(module, pointer, sizeBytes, site, stored);
    // A write that changes nothing need not stay, but does stand for one that might have.
    const counts = isNew || stored.some((lane, at) => sampleOf(lane) !== sampleOf(old[at]));
    if (counts && (word || object?.visible)) note(machine, atomicWrite, object);
    return call.type.kind === 'struct' ? [...seen, BigInt(succeeds)] : seen;
  };
}
