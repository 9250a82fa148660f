import type { Call } from '../../ir/instructions.ts';
import type { Module } from '../../ir/module.ts';
import { failingAllocation, type HeapFunction, type HeapRole, mayFail } from '../../semantics/c-library.ts';
import type { Allocation } from '../allocation.ts';
import { type Lane, nullPointer, Pointer } from '../lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from '../machine.ts';
import type { Builtin } from '../memory-actions.ts';
import { basesOf } from '../promises/argument.ts';
import type { FunctionScope } from '../scope.ts';
import { TypedAccess } from '../typed-access.ts';
import { heapSize } from './heap.ts';

/** The work of one call, as the budgets must see it. */
const callSteps = 16;
/** No object is aligned better than this. */
const bestAlignment = 2 ** 21;
/** What `posix_memalign` gives for an alignment that is none, and for want of memory. */
const errors = { einval: 22n, enomem: 12n } as const;

/** The input may name one allocation that fails. A pass may remove any, so each of the old program's may go either way. */
function fails({ memory, surroundings, settings }: AbstractMachine, call: Call): boolean {
  const failing = surroundings.get(failingAllocation);
  if (!failing) return false;
  const isNamed = BigInt(++memory.heap.requests) === failing;
  return settings.side === 'old' && settings.chooser.choose(2, call) === 1 ? !isNamed : isNamed;
}

/** The object that a pointer may free, and where it starts. Any place in a buffer may be the start of the caller's. */
function freeable({ memory }: AbstractMachine, pointer: Pointer, callee: string): [Allocation, number] {
  const object = memory.allocationOf(pointer);
  if (object?.kind !== 'heap' && object?.kind !== 'buffer')
    return undefinedBehaviour(
      `@${callee} is given a pointer to ${object?.name ?? 'no object'}, which is not on the heap`,
    );
  if (!memory.isLive(object)) undefinedBehaviour(`${object.name} is freed twice`);
  const offset = Number(pointer.address - object.base);
  const lastStart = object.kind === 'heap' ? 0 : (memory.uses.get(object)?.from ?? object.sizeBytes);
  if (offset < 0 || offset > lastStart) undefinedBehaviour(`@${callee} is given a pointer inside ${object.name}`);
  return [object, offset];
}

/** Gives the object that it freed. */
function release(
  machine: AbstractMachine,
  module: Module,
  pointer: Pointer,
  callee: string,
  heir?: Allocation,
): Allocation {
  const { memory, promises } = machine;
  const [object, offset] = freeable(machine, pointer, callee);
  // To the promises in force, freeing is writing.
  promises.stored(module, pointer, 0, {}, []);
  if (heir) {
    const sizeBytes = Math.min(heir.sizeBytes, object.sizeBytes - offset);
    machine.chargeBytes(sizeBytes);
    memory.bytesOf(heir).paste(0, memory.bytesOf(object).slice(offset, offset + sizeBytes));
  }
  if (basesOf(pointer).some((argument) => argument.promises.dereferenceable)) memory.heap.dereferenceable.add(object);
  memory.free(object, offset);
  return object;
}

/** A call of `malloc`, `free` or one of their kin. */
export function heapCall({ linkage }: FunctionScope, call: Call, callee: string, model: HeapFunction): Builtin {
  const { module, layout } = linkage;
  const { roles } = model;
  const out = roles.indexOf('out');
  const stored = out < 0 ? undefined : new TypedAccess(layout, call.operands[out].type);
  const isFallible = mayFail(callee, call);
  const isDereferenceable = call.site.resultAttributes.some(({ name }) => name.startsWith('dereferenceable'));
  return (machine, operands): Lane[] => {
    const { memory, promises } = machine;
    const numberAs = (role: HeapRole): bigint =>
      roles.includes(role) ? machine.decide(operands[roles.indexOf(role)][0], `the ${role} given to @${callee}`) : 1n;
    const pointerAs = (role: HeapRole): Pointer =>
      machine.decidePointer(operands[roles.indexOf(role)]?.[0] ?? nullPointer, `the pointer given to @${callee}`);
    machine.stepsLeft -= callSteps;
    promises.effects++;
    const [freed, sizeBytes, align] = [pointerAs('freed'), numberAs('size') * numberAs('count'), numberAs('align')];
    if (align === 0n || (align & (align - 1n)) !== 0n) return [stored ? errors.einval : nullPointer];
    if (isFallible && fails(machine, call)) return [stored ? errors.enomem : nullPointer];
    const made = roles.includes('size')
      ? memory.heap.allocate(heapSize(sizeBytes), Math.max(model.alignBytes, Math.min(Number(align), bestAlignment)))
      : undefined;
    if (freed.address !== 0n) memory.heap.families.set(release(machine, module, freed, callee, made), model.family);
    if (!made) return [];
    memory.heap.families.set(made, model.family);
    if (model.zeroes) memory.heap.zeroed.add(made);
    if (isDereferenceable) memory.heap.dereferenceable.add(made);
    const pointer = new Pointer(made.base, made);
    if (!stored) return [pointer];
    const place = pointerAs('out');
    const { bytes, offset } = memory.locate(place, stored.sizeBytes, layout.alignment(call.operands[out].type), true);
    stored.store(machine, bytes, offset, [pointer]);
    promises.stored(module, place, stored.sizeBytes, {}, [pointer]);
    return [0n];
  };
}
