import type { Flag } from '../ir/flags.ts';
import type { ElementPointer, Operation } from '../ir/instructions.ts';
import { indexSteps } from '../ir/layout.ts';
import { elementOf, intType, type PointerType, withElement } from '../ir/types.ts';
import { constantLanes, poison } from '../ir/values.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import type { Allocation } from './allocation.ts';
import { addressIndeterminacy, joinPieces } from './bit-pieces.ts';
import { laneOperation } from './lane-operation.ts';
import { Indeterminate, indeterminacyOf, type Lane, mergeIndeterminacy, Pointer, sampleOf, Undef } from './lanes.ts';
import type { AbstractMachine } from './machine.ts';
import { type Action, type CallFrame, type FunctionScope, gather, sequence } from './scope.ts';

// A lane of pointer type is a `Pointer`, or else bits that `inttoptr` or a load put there.

function addressOf(machine: AbstractMachine, lane: Lane): Lane {
  const sample = sampleOf(lane);
  return sample instanceof Pointer ? machine.markIndeterminate(sample.address, indeterminacyOf([lane])) : lane;
}

/** The lane as an integer, whose value may be the compiler's choice. */
export function exposeAddress(machine: AbstractMachine, lane: Lane): Lane {
  const sample = sampleOf(lane);
  if (sample instanceof Pointer) machine.promises.expose(sample);
  return machine.markIndeterminate(addressOf(machine, lane), addressIndeterminacy(lane));
}

/** The object that each result of a `ptrtoint` is an address in. */
const addressedObjects = new WeakMap<Indeterminate, Allocation>();

/** Whether both are addresses in one object. Their distance is then fixed, wherever the compiler puts it. */
export function inOneObject(a: Indeterminate, b: Indeterminate): boolean {
  return addressedObjects.has(a) && addressedObjects.get(a) === addressedObjects.get(b);
}

export function pointerCastAction(scope: FunctionScope, instruction: Operation): Action {
  const { layout } = scope.linkage;
  const from = scope.read(instruction.operands[0]);
  const laneBits = layout.laneBits(instruction.operands[0].type);
  const widthBits = Math.min(laneBits, layout.laneBits(instruction.type));
  return sequence(
    scope.result(instruction).map(
      (result, index): Action =>
        (frame, machine) => {
          const pointer = frame[from[index]];
          if (!(pointer instanceof Pointer && pointer.allocation?.kind === 'buffer'))
            machine.memory.readsAddressBits = true;
          const lane = exposeAddress(machine, pointer);
          if (pointer instanceof Pointer && pointer.allocation && lane instanceof Indeterminate)
            addressedObjects.set(lane, pointer.allocation);
          frame[result] = joinPieces(machine, [{ lane, laneBits, shift: 0, widthBits }]);
        },
    ),
  );
}

export function pointerCompareAction(scope: FunctionScope, instruction: Operation): Action {
  const { type } = instruction.operands[0];
  const asInteger = poison(withElement(type, intType(scope.linkage.layout.laneBits(type))));
  const compare = laneOperation(scope.fn, { ...instruction, operands: [asInteger, asInteger] });
  const [left, right] = instruction.operands.map((operand) => scope.read(operand));
  const equality = instruction.predicate === 'eq' || instruction.predicate === 'ne';
  const isSettled = (a: Lane, b: Lane): boolean => {
    if (!(a instanceof Pointer && b instanceof Pointer)) return false;
    if (a.allocation === b.allocation) return true;
    // Distinct objects differ, except that the end of one may be the start of another, and constants may be merged.
    const inside = ({ address, allocation }: Pointer): boolean =>
      allocation
        ? address >= allocation.base && address < allocation.base + BigInt(Math.max(1, allocation.sizeBytes))
        : address === 0n;
    return equality && inside(a) && inside(b) && !(a.allocation?.constant && b.allocation?.constant);
  };
  return sequence(
    scope.result(instruction).map(
      (result, index): Action =>
        (frame, machine) => {
          const [a, b]: Lane[] = [frame[left[index]], frame[right[index]]];
          const read = isSettled(a, b) ? addressOf : exposeAddress;
          frame[result] = compare(machine, read(machine, a), read(machine, b), 0n);
        },
    ),
  );
}

interface Offset {
  /** The index as it is given. */
  readonly index: bigint;
  readonly scale: bigint;
}

function advance(
  machine: AbstractMachine,
  base: Pointer,
  offsets: readonly Offset[],
  flags: readonly Flag[],
  indexBits: number,
): Lane {
  const inbounds = flags.includes('inbounds');
  const signedExact = inbounds || flags.includes('nusw');
  const unsignedExact = flags.includes('nuw');
  const allocation = machine.memory.allocationOf(base);
  const inside = (address: bigint): boolean =>
    allocation !== undefined && address >= allocation.base && address <= allocation.base + BigInt(allocation.sizeBytes);
  let { address } = base;
  for (const { index, scale } of offsets) {
    const offset = index * scale;
    if (offset === 0n) continue;
    const next = address + offset;
    const wraps = BigInt.asUintN(indexBits, next) !== next;
    if (signedExact && (wraps || BigInt.asIntN(indexBits, offset) !== offset)) return POISON;
    if (unsignedExact && (wraps || index < 0n)) return POISON;
    if (inbounds && !(inside(address) && inside(next))) return POISON;
    address = BigInt.asUintN(indexBits, next);
  }
  return new Pointer(address, allocation, base.basis);
}

export function elementPointerAction(scope: FunctionScope, instruction: ElementPointer): Action {
  const { layout } = scope.linkage;
  const { flags, operands, type } = instruction;
  const indices = operands.slice(1);
  const fields = indices
    .map((index) => constantLanes(index)[0])
    .map((lane) => (lane.kind === 'bits' ? Number(lane.bits) : 0));
  const steps = indexSteps(layout, instruction.indexed, fields);
  const { indexBits } = layout.pointer((elementOf(type) as PointerType).addressSpace);
  const widths = indices.map((index) => layout.laneBits(index.type));
  /** The common case, which no flag can make poison: small forward steps that stay inside the object. */
  const shortStep = (frame: CallFrame, places: readonly number[]): Pointer | undefined => {
    const base = frame[places[0]];
    if (!(base instanceof Pointer) || !base.allocation || base.address < base.allocation.base) return undefined;
    let distance = 0;
    for (let position = 0; position < steps.length; position++) {
      const step = steps[position];
      const index = frame[places[position + 1]];
      if (typeof index !== 'bigint' || widths[position] < 32 || index > 0xff_ffffn) return undefined;
      distance += 'fixedBytes' in step ? step.fixedBytes : Number(index) * step.scaleBytes;
    }
    const address = base.address + BigInt(distance);
    return Number(address - base.allocation.base) <= base.allocation.sizeBytes
      ? new Pointer(address, base.allocation, base.basis)
      : undefined;
  };
  const operandPlaces = operands.map((operand) => scope.read(operand));
  return sequence(
    scope.result(instruction).map((result, lane): Action => {
      const places = operandPlaces.map((lanes) => lanes[lane] ?? lanes[0]);
      return (frame, machine) => {
        const usual = shortStep(frame, places);
        if (usual) {
          frame[result] = usual;
          return;
        }
        const lanes = gather(frame, places);
        const values = lanes.map((operand) => (typeof operand === 'bigint' ? operand : machine.settle(operand)));
        if (values.includes(POISON)) {
          frame[result] = POISON;
          return;
        }
        const [base, ...numbers] = values.map((value) => (value instanceof Undef ? value.bits : value));
        let truncates = false;
        const offsets = steps.map((step, position): Offset => {
          if ('fixedBytes' in step) return { index: 1n, scale: BigInt(step.fixedBytes) };
          const number = numbers[position];
          const whole = BigInt.asIntN(
            widths[position],
            number instanceof Pointer ? number.address : (number as bigint),
          );
          const index = BigInt.asIntN(indexBits, whole);
          truncates ||= index !== whole;
          return { index, scale: BigInt(step.scaleBytes) };
        });
        const pointer = base instanceof Pointer ? base : new Pointer(base as bigint, undefined);
        const moved = truncates && flags.length > 0 ? POISON : advance(machine, pointer, offsets, flags, indexBits);
        const undef = values.some((value) => value instanceof Undef);
        const open = undef || lanes.some((operand) => operand instanceof Indeterminate);
        const own = { origin: undef ? 'undef' : 'freeze', mayBePoison: flags.length > 0 } as const;
        frame[result] = open
          ? machine.markIndeterminate(moved, mergeIndeterminacy(indeterminacyOf(lanes), own))
          : moved;
      };
    }),
  );
}
