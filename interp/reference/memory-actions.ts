import { findAttribute } from '../ir/attributes.ts';
import { noFlags } from '../ir/flags.ts';
import type { Alloca, Call, MemoryAccess } from '../ir/instructions.ts';
import { type MemoryIntrinsic, memoryIntrinsic } from '../ir/memory-intrinsics.ts';
import { startsDead } from '../ir/module.ts';
import { elementOf, i8, type Type } from '../ir/types.ts';
import { metadataAttributes } from '../ir/value-rules.ts';
import type { Value } from '../ir/values.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { type Lane, Pointer, peek } from './lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from './machine.ts';
import { type Action, type FunctionScope, gather, scatter, sequence } from './scope.ts';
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
  const isDead = startsDead(scope.fn, instruction);
  return (frame, machine) => {
    const elements = count === undefined ? 1 : Number(machine.decide(frame[count], "an alloca's size"));
    const pointer = machine.memory.allocate(`%${name}`, elements * elementBytes, align);
    machine.chargeBytes((elements * elementBytes) / bytesPerFill);
    if (isDead && pointer.allocation) machine.memory.setLive(pointer.allocation, false);
    frame[result] = pointer;
  };
}

export function accessAction(scope: FunctionScope, instruction: MemoryAccess): Action {
  const { layout, module } = scope.linkage;
  const { op, operands } = instruction;
  const type = op === 'load' ? instruction.type : operands[0].type;
  const access = new TypedAccess(layout, type);
  const align = instruction.align ?? layout.alignment(type);
  const [address] = scope.read(operands[operands.length - 1]);
  const places = op === 'load' ? scope.result(instruction) : scope.read(operands[0]);
  const move: Action = (frame, machine) => {
    const pointer = machine.decidePointer(frame[address], 'an address');
    const { bytes, offset } =
      op === 'load' && machine.settings.modelled
        ? machine.memory.locateWidened(pointer, access.sizeBytes, align)
        : machine.memory.locate(pointer, access.sizeBytes, align, op === 'store');
    if (op === 'load') scatter(frame, places, access.load(machine, bytes, offset));
    else access.store(machine, bytes, offset, gather(frame, places));
  };
  if (op === 'store') return move;
  return sequence([
    move,
    checking(places, valueCheck(type, metadataAttributes(module, instruction), noFlags, 'a loaded value')),
  ]);
}

/** Takes each argument's lanes. */
export type Builtin = (machine: AbstractMachine, operands: readonly (readonly Lane[])[]) => readonly Lane[];

function locate(
  machine: AbstractMachine,
  [address]: readonly Lane[],
  sizeBytes: number,
  writing: boolean,
): ReturnType<AbstractMachine['memory']['locate']> {
  return machine.memory.locate(machine.decidePointer(address, 'an address'), sizeBytes, 1, writing);
}

function lengthOf(machine: AbstractMachine, [length]: readonly Lane[]): number {
  const sizeBytes = Number(machine.decide(length, 'a length'));
  machine.chargeBytes(sizeBytes);
  return sizeBytes;
}

const copy =
  (mayOverlap: boolean): Builtin =>
  (machine, [destination, source, length]) => {
    const sizeBytes = lengthOf(machine, length);
    if (sizeBytes === 0) return [];
    const to = locate(machine, destination, sizeBytes, true);
    const from = locate(machine, source, sizeBytes, false);
    const distance = Math.abs(from.offset - to.offset);
    if (!mayOverlap && from.bytes === to.bytes && distance > 0 && distance < sizeBytes) {
      undefinedBehaviour('memcpy between ranges that overlap');
    }
    to.bytes.paste(to.offset, from.bytes.slice(from.offset, from.offset + sizeBytes));
    return [];
  };

const fill: Builtin = (machine, [destination, [byte], length]) => {
  const sizeBytes = lengthOf(machine, length);
  if (sizeBytes === 0) return [];
  const { bytes, offset } = locate(machine, destination, sizeBytes, true);
  bytes.fill(offset, sizeBytes, byte);
  return [];
};

const lifetime =
  (live: boolean): Builtin =>
  (machine, operands) => {
    const pointer = peek(operands[operands.length - 1][0]);
    const allocation = pointer instanceof Pointer ? pointer.allocation : undefined;
    machine.chargeBytes((allocation?.sizeBytes ?? 0) / bytesPerFill);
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
  return (machine, operands) =>
    operands[maskAt].map((enabled, lane) => {
      if (machine.decide(enabled, 'a mask') === 0n) return stores ? POISON : operands[maskAt + 1][lane];
      const spread = operands[addressAt].length > 1;
      const base = machine.decidePointer(operands[addressAt][spread ? lane : 0], 'an address');
      const pointer = spread ? base : new Pointer(base.address + BigInt(lane * access.sizeBytes), base.allocation);
      const { bytes, offset } = machine.memory.locate(pointer, access.sizeBytes, spread ? align : 1, stores);
      if (!stores) return access.load(machine, bytes, offset)[0];
      access.store(machine, bytes, offset, [operands[0][lane]]);
      return POISON;
    });
}

const assume: Builtin = (machine, [[condition]]) =>
  machine.decide(condition, 'an assumption') === 0n ? undefinedBehaviour('an assumption is false') : [];

/** The meaning of an intrinsic that touches memory or only informs the optimiser; undefined for any other. */
export function builtinIntrinsic(scope: FunctionScope, call: Call, callee: string): Builtin | undefined {
  const kind = memoryIntrinsic(callee);
  if (kind === 'memcpy' || kind === 'memmove') return copy(kind === 'memmove');
  if (kind === 'memset') return call.operands[1]?.type === i8 ? fill : undefined;
  if (kind === 'lifetime.start' || kind === 'lifetime.end') return lifetime(kind === 'lifetime.start');
  if (kind) return masked(scope, call, kind);
  return hintIntrinsic(callee);
}

/** Whether a call of this intrinsic is run, and not given a made-up result. */
export const isBuiltinIntrinsic = (callee: string): boolean =>
  memoryIntrinsic(callee) !== undefined || hintIntrinsic(callee) !== undefined;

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
  if (/^(?:invariant\.start|stacksave)/.test(name)) return () => [0n];
  const ignored =
    /^(?:experimental\.noalias|invariant\.end|stackrestore|prefetch|donothing|sideeffect|fake\.use|var\.annotation|pseudoprobe)/;
  return ignored.test(name) ? () => [] : undefined;
}
