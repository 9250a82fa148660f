import { findAttribute } from '../ir/attributes.ts';
import type { Alloca, Call, MemoryAccess } from '../ir/instructions.ts';
import { type MemoryIntrinsic, memoryIntrinsic } from '../ir/memory-intrinsics.ts';
import { type Module, type Parameter, startsDead } from '../ir/module.ts';
import { scopesDeclaredBy } from '../ir/promises/metadata.ts';
import { onPickedLanes } from '../ir/promises/picked-lanes.ts';
import { stackAlignment } from '../ir/promises/stack-alignment.ts';
import { elementBits, elementOf, i8, type Type } from '../ir/types.ts';
import { metadataAttributes } from '../ir/value-rules.ts';
import type { Value } from '../ir/values.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { roundingAccess } from '../semantics/rounding-mode.ts';
import type { Allocation } from './allocation.ts';
import { Bytes } from './bytes.ts';
import { type EnclosingWord, enclosingWord, maskPointer, noteEnclosingWord } from './enclosing-word.ts';
import { type Lane, Pointer, peek } from './lanes.ts';
import { heapSize } from './library/heap.ts';
import { type AbstractMachine, undefinedBehaviour } from './machine.ts';
import { type AccessSite, mayBreak } from './promises/accesses.ts';
import type { Located } from './promises/ledger.ts';
import { accessSite } from './promises/watches.ts';
import { type Action, type FunctionScope, gather, scatter, sequence } from './scope.ts';
import type { AtomicUse, Contention } from './threads/races.ts';
import type { Thread } from './threads/thread.ts';
import { TypedAccess } from './typed-access.ts';
import { checking, valueCheck } from './value-checks.ts';

/** Marking this many bytes as undef costs about as much as copying one. */
const bytesPerFill = 32;

export function allocaAction(scope: FunctionScope, instruction: Alloca): Action {
  const { layout } = scope.linkage;
  const { allocated, align = 1, operands, name } = instruction;
  const elementBytes = layout.allocSize(allocated);
  const count = operands.length > 0 ? scope.read(operands[0])[0] : undefined;
  const [result] = scope.result(instruction);
  const alignBytes = stackAlignment(layout, instruction);
  const isDead = startsDead(scope.fn, instruction);
  return (frame, machine) => {
    const elements = count === undefined ? 1 : Number(machine.decide(frame[count], "an alloca's size"));
    const pointer = machine.memory.allocate(`%${name}`, elements * elementBytes, align);
    machine.chargeBytes((elements * elementBytes) / bytesPerFill);
    machine.promises.noteAllocated(pointer, machine.depth, alignBytes);
    if (isDead && pointer.allocation) machine.memory.setLive(pointer.allocation, false);
    frame[result] = pointer;
  };
}

const misaligned = (): never => undefinedBehaviour('an access needs more alignment than its alloca has');

/** A stack object outside its lifetime reads as poison. Undefined for any other object. */
function deadBytes(machine: AbstractMachine, pointer: Pointer, sizeBytes: number, align: number): Located | undefined {
  const { memory, promises } = machine;
  const { allocation, address } = pointer;
  if (allocation?.kind !== 'stack' || memory.isLive(allocation) || !promises.stack.find(memory, allocation))
    return undefined;
  const offset = Number(address - allocation.base);
  if (offset < 0 || offset + sizeBytes > allocation.sizeBytes || offset % align !== 0) return undefined;
  mayBreak(machine, `a load from ${allocation.name} outside its lifetime is UB before LLVM 22`);
  const bytes = memory.bytesOf(allocation).slice(offset, offset + sizeBytes);
  bytes.fill(0, sizeBytes, POISON);
  return { bytes, offset: 0 };
}

/** A pass may speculate a load from an object that was `dereferenceable` before it was freed. It reads poison. */
function freedBytes(
  machine: AbstractMachine,
  { allocation, address }: Pointer,
  sizeBytes: number,
): Located | undefined {
  const { heap } = machine.memory;
  if (!allocation || !heap.freed.has(allocation) || !heap.dereferenceable.has(allocation)) return undefined;
  const offset = Number(address - allocation.base);
  if (machine.settings.side === 'old' || offset < 0 || offset + sizeBytes > allocation.sizeBytes) return undefined;
  const bytes = new Bytes(sizeBytes, false);
  bytes.fill(0, sizeBytes, POISON);
  return { bytes, offset: 0 };
}

/** The object and the offset of an access, if other threads may reach the same memory. */
function amongThreads({ memory, thread }: AbstractMachine, pointer: Pointer): [Thread, Allocation, number] | undefined {
  const object = thread && memory.allocationOf(pointer);
  return thread && object && object.kind !== 'stack' && !object.constant
    ? [thread, object, Number(pointer.address - object.base)]
    : undefined;
}

/** Where a load reads from, once it is held to every promise. Bytes that another thread's store races with are undef. */
export function locateLoad(
  machine: AbstractMachine,
  module: Module,
  pointer: Pointer,
  sizeBytes: number,
  align: number,
  site: AccessSite,
): Located {
  machine.races?.settle();
  const word = enclosingWord(machine, pointer, sizeBytes);
  if (word) return word;
  const located = locatePromised(machine, module, pointer, sizeBytes, align, site);
  const common = amongThreads(machine, pointer);
  return (common && machine.races?.read(...common, sizeBytes, located)) ?? located;
}

function locatePromised(
  machine: AbstractMachine,
  module: Module,
  pointer: Pointer,
  sizeBytes: number,
  align: number,
  site: AccessSite,
): Located {
  const { memory, promises, settings } = machine;
  if (settings.modelled) return memory.locateWidened(pointer, sizeBytes, align);
  if (promises.lacksAlignment(pointer, align)) misaligned();
  const dead = deadBytes(machine, pointer, sizeBytes, align) ?? freedBytes(machine, pointer, sizeBytes);
  return dead ?? promises.load(module, pointer, sizeBytes, site, memory.locate(pointer, sizeBytes, align));
}

function locateWritable(machine: AbstractMachine, pointer: Pointer, sizeBytes: number, align: number): Located {
  if (machine.promises.lacksAlignment(pointer, align)) misaligned();
  return machine.memory.locate(pointer, sizeBytes, align, true);
}

function locateStore(machine: AbstractMachine, pointer: Pointer, sizeBytes: number, align: number): Located {
  const located = locateWritable(machine, pointer, sizeBytes, align);
  const common = amongThreads(machine, pointer);
  if (common) machine.races?.write(common[0], common[1], located, sizeBytes);
  return located;
}

/** Where an atomic access writes and reads, and how it stands to those of other threads. */
export function locateAtomic(
  machine: AbstractMachine,
  module: Module,
  pointer: Pointer,
  [sizeBytes, align]: readonly [number, number],
  site: AccessSite,
  use: AtomicUse,
): {
  readonly located: Located;
  readonly read: Located;
  readonly contention?: Contention;
  readonly word?: EnclosingWord;
} {
  machine.races?.settle();
  const word = enclosingWord(machine, pointer, sizeBytes);
  if (word) return { located: word, read: word, word };
  const written = use.kind === undefined ? undefined : locateWritable(machine, pointer, sizeBytes, align);
  const read = written && !use.loads ? written : locatePromised(machine, module, pointer, sizeBytes, align, site);
  const common = amongThreads(machine, pointer);
  const located = written ?? read;
  noteEnclosingWord(machine, pointer, sizeBytes);
  const contention =
    common && machine.races?.atomic(common[0], common[1], [{ ...located, offset: common[2] }, read], sizeBytes, use);
  return { located, read: contention?.racing ?? read, contention };
}

/** A pointer to the callee's own copy of a `byval` argument. */
export function byvalCopy(
  machine: AbstractMachine,
  module: Module,
  { name, attributes }: Parameter,
  sizeBytes: number,
  argument: Lane,
): Pointer {
  const pointer = machine.decidePointer(argument, 'a byval argument');
  const { bytes, offset } = locateLoad(machine, module, pointer, sizeBytes, 1, {});
  machine.chargeBytes(sizeBytes);
  const copy = machine.memory.allocate(`%${name}`, sizeBytes, 1);
  machine.promises.noteAllocated(copy, machine.depth + 1, Number(findAttribute(attributes, 'align')?.argument ?? 256));
  machine.memory.locate(copy, sizeBytes, 1).bytes.paste(0, bytes.slice(offset, offset + sizeBytes));
  return copy;
}

export function accessAction(scope: FunctionScope, instruction: MemoryAccess): Action {
  const { layout, module } = scope.linkage;
  const { op, operands, flags } = instruction;
  const type = op === 'load' ? instruction.type : operands[0].type;
  const access = new TypedAccess(layout, type);
  const { sizeBytes } = access;
  const align = instruction.align ?? layout.alignment(type);
  const [address] = scope.read(operands[operands.length - 1]);
  const places = op === 'load' ? scope.result(instruction) : scope.read(operands[0]);
  const whole = accessSite(module, instruction, operands[operands.length - 1], flags.includes('volatile'));
  const site = { ...whole, tags: onPickedLanes({ module, fn: scope.fn }, instruction, whole.tags) };
  const isAggregate = type.kind === 'struct' || type.kind === 'array';
  const move: Action = (frame, machine) => {
    const pointer = machine.decidePointer(frame[address], 'an address');
    if (op === 'load') {
      const { bytes, offset } = locateLoad(machine, module, pointer, sizeBytes, align, site);
      scatter(frame, places, access.load(machine, bytes, offset));
    } else {
      const { bytes, offset } = locateStore(machine, pointer, sizeBytes, align);
      const lanes = gather(frame, places);
      access.store(machine, bytes, offset, lanes);
      machine.promises.stored(module, pointer, sizeBytes, site, lanes);
    }
    if (site.volatile) machine.promises.noteVolatile(pointer, sizeBytes, op === 'store', isAggregate);
  };
  if (op === 'store') return move;
  // Under "no-signed-zeros-fp-math", mem2reg turns a load into a phi with `nsz`.
  const implied = scope.floatFlags(instruction).filter((flag) => flag === 'nsz');
  return sequence([
    move,
    checking(places, valueCheck(type, metadataAttributes(module, instruction), implied, 'a loaded value')),
  ]);
}

/** Takes each argument's lanes. */
export type Builtin = (machine: AbstractMachine, operands: readonly (readonly Lane[])[]) => readonly Lane[];

function lengthOf(machine: AbstractMachine, [length]: readonly Lane[]): number {
  const sizeBytes = Number(machine.decide(length, 'a length'));
  machine.chargeBytes(sizeBytes);
  return sizeBytes;
}

/** For an operand of `memcpy`, `memmove` or `memset`. */
function blockSite(module: Module, call: Call, position: number): AccessSite {
  const isVolatile = call.operands.at(3);
  return accessSite(module, call, call.operands[position], isVolatile?.kind === 'bits' && isVolatile.bits !== 0n);
}

function copy(module: Module, call: Call, mayOverlap: boolean): Builtin {
  const [writing, reading] = [blockSite(module, call, 0), blockSite(module, call, 1)];
  return (machine, [[destination], [source], length]) => {
    const sizeBytes = lengthOf(machine, length);
    if (sizeBytes === 0) return [];
    const { memory, promises } = machine;
    const [to, from] = [machine.decidePointer(destination, 'an address'), machine.decidePointer(source, 'an address')];
    const read = locateLoad(machine, module, from, sizeBytes, 1, reading);
    const written = locateStore(machine, to, sizeBytes, 1);
    const distance = Math.abs(Number(from.address - to.address));
    if (!mayOverlap && distance > 0 && distance < sizeBytes && memory.allocationOf(from) === memory.allocationOf(to))
      undefinedBehaviour('memcpy between ranges that overlap');
    const bytes = read.bytes.slice(read.offset, read.offset + sizeBytes);
    written.bytes.paste(written.offset, bytes);
    promises.stored(module, to, sizeBytes, writing, bytes.richLanes());
    if (!writing.volatile) return [];
    promises.noteVolatile(from, sizeBytes, false, true);
    promises.noteVolatile(to, sizeBytes, true, true);
    return [];
  };
}

/** Zeroes a whole heap object that has no contents yet, as `calloc` would, so that its size costs nothing. */
function zeroesFreshObject({ memory, promises }: AbstractMachine, pointer: Lane, length: Lane): boolean {
  const object = pointer instanceof Pointer && !pointer.basis ? pointer.allocation : undefined;
  if (object?.kind !== 'heap' || memory.isFilled(object) || !memory.isLive(object)) return false;
  const isWhole = (pointer as Pointer).address === object.base && typeof length === 'bigint';
  if (!isWhole || heapSize(length) !== object.sizeBytes) return false;
  memory.heap.zeroed.add(object);
  promises.effects++;
  return true;
}

function fill(module: Module, call: Call): Builtin {
  const site = blockSite(module, call, 0);
  return (machine, [[destination], [byte], length]) => {
    if (byte === 0n && !site.tags && !site.volatile && zeroesFreshObject(machine, destination, length[0])) return [];
    const sizeBytes = lengthOf(machine, length);
    if (sizeBytes === 0) return [];
    const pointer = machine.decidePointer(destination, 'an address');
    const { bytes, offset } = locateStore(machine, pointer, sizeBytes, 1);
    bytes.fill(offset, sizeBytes, byte);
    machine.promises.stored(module, pointer, sizeBytes, site, []);
    if (site.volatile) machine.promises.noteVolatile(pointer, sizeBytes, true, true);
    return [];
  };
}

const lifetime =
  (live: boolean): Builtin =>
  (machine, operands) => {
    const pointer = peek(operands[operands.length - 1][0]);
    const allocation = pointer instanceof Pointer ? pointer.allocation : undefined;
    machine.chargeBytes((allocation?.sizeBytes ?? 0) / bytesPerFill);
    if (allocation) machine.promises.forget(allocation);
    if (allocation?.kind === 'stack') machine.memory.setLive(allocation, live);
    else if (allocation && !allocation.constant) machine.memory.writable(allocation).fillUndef();
    return [];
  };

/** `llvm.masked.load`, `store`, `gather` and `scatter`. Up to LLVM 21 the alignment is an operand. */
function masked(scope: FunctionScope, call: Call, kind: Extract<MemoryIntrinsic, `masked.${string}`>): Builtin {
  const stores = kind === 'masked.store' || kind === 'masked.scatter';
  const vector: Type = stores ? call.operands[0].type : call.type;
  const access = new TypedAccess(scope.linkage.layout, elementOf(vector));
  const addressAt = stores ? 1 : 0;
  const maskAt = call.operands.length - (stores ? 1 : 2);
  const alignOperand: Value = call.operands[addressAt + 1];
  const alignAttribute = findAttribute(call.site.argumentAttributes[addressAt] ?? [], 'align')?.argument ?? 1;
  const align = Math.max(1, Number(alignOperand.kind === 'bits' ? alignOperand.bits : alignAttribute));
  const { module } = scope.linkage;
  const site = accessSite(module, call, call.operands[addressAt], false);
  const { sizeBytes } = access;
  return (machine, operands) =>
    operands[maskAt].map((enabled, lane) => {
      if (!stores && enabled === POISON) {
        mayBreak(machine, 'a poison mask may be UB');
        return POISON;
      }
      if (machine.decide(enabled, 'a mask') === 0n) return stores ? POISON : operands[maskAt + 1][lane];
      const spread = kind === 'masked.gather' || kind === 'masked.scatter';
      const base = machine.decidePointer(operands[addressAt][spread ? lane : 0], 'an address');
      const distance = spread ? 0 : lane * sizeBytes;
      const pointer = new Pointer(base.address + BigInt(distance), base.allocation, base.basis);
      if (base.address % BigInt(align) !== 0n) undefinedBehaviour('a misaligned masked access');
      const laneAlign = distance === 0 ? align : Math.min(align, distance & -distance);
      if (!stores) {
        const { bytes, offset } = locateLoad(machine, module, pointer, sizeBytes, laneAlign, site);
        return access.load(machine, bytes, offset)[0];
      }
      const { bytes, offset } = locateStore(machine, pointer, sizeBytes, laneAlign);
      access.store(machine, bytes, offset, [operands[0][lane]]);
      machine.promises.stored(module, pointer, sizeBytes, site, [operands[0][lane]]);
      return POISON;
    });
}

function declaring(scopes: readonly string[]): Builtin {
  return ({ promises }) => {
    promises.scopes?.declare(scopes, promises.time);
    return [];
  };
}

const startInvariant: Builtin = (machine) => {
  mayBreak(machine, 'llvm.invariant.start is not modelled');
  return [0n];
};

const assume: Builtin = (machine, [[condition]]) =>
  machine.decide(condition, 'an assumption') === 0n ? undefinedBehaviour('an assumption is false') : [];

/** The meaning of an intrinsic that touches memory or only informs the optimiser; undefined for any other. */
export function builtinIntrinsic(scope: FunctionScope, call: Call, callee: string): Builtin | undefined {
  if (callee.startsWith('llvm.ptrmask.')) return maskPointer(elementBits(call.operands[1].type));
  const { module } = scope.linkage;
  const kind = memoryIntrinsic(callee);
  if (kind === 'memcpy' || kind === 'memmove') return copy(module, call, kind === 'memmove');
  if (kind === 'memset') return call.operands[1]?.type === i8 ? fill(module, call) : undefined;
  if (kind === 'lifetime.start' || kind === 'lifetime.end') return lifetime(kind === 'lifetime.start');
  if (kind) return masked(scope, call, kind);
  const scopes = scopesDeclaredBy(module, call);
  return scopes.length > 0 ? declaring(scopes) : hintIntrinsic(callee);
}

/** Whether a call of this intrinsic is run, and not given a made-up result. */
export const isBuiltinIntrinsic = (callee: string): boolean =>
  memoryIntrinsic(callee) !== undefined || hintIntrinsic(callee) !== undefined || roundingAccess(callee) !== undefined;

function hintIntrinsic(callee: string): Builtin | undefined {
  const name = callee.replace(/^llvm\./, '');
  if (name === callee) return undefined;
  if (name === 'assume') return assume;
  if (
    /^(?:(?:launder|strip)\.invariant\.group|threadlocal\.address|ssa\.copy|expect\.with|(?:ptr\.)?annotation)/.test(
      name,
    )
  ) {
    return (_, [value]) => value;
  }
  if (name.startsWith('invariant.start')) return startInvariant;
  if (name.startsWith('stacksave')) return () => [0n];
  const ignored =
    /^(?:experimental\.noalias|invariant\.end|stackrestore|prefetch|donothing|sideeffect|fake\.use|var\.annotation|pseudoprobe)/;
  return ignored.test(name) ? () => [] : undefined;
}
