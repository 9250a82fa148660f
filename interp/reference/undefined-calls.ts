import { Unsupported } from '../base/errors.ts';
import { fromNumber } from '../float/arithmetic.ts';
import { type FloatFormat, half, isNan } from '../float/format.ts';
import { type Attribute, hasAttribute } from '../ir/attributes.ts';
import type { Call } from '../ir/instructions.ts';
import type { IrFunction } from '../ir/module.ts';
import { elementBits, formatOf, laneTypes, type ScalarType } from '../ir/types.ts';
import {
  gridChoices,
  gridIndices,
  gridSlotName,
  hasKnownMeaning,
  memoryWritten,
  type WorkItemQuery,
  workItemQuery,
} from '../semantics/callees.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import type { Bytes } from './bytes.ts';
import { allNans } from './combine.ts';
import {
  type Indeterminacy,
  indeterminacyOf,
  type Lane,
  mergeIndeterminacy,
  openOptions,
  Pending,
  Pointer,
  peek,
  sampleOf,
  type Undef,
} from './lanes.ts';
import { type AbstractMachine, RunStop } from './machine.ts';
import type { Builtin } from './memory-actions.ts';
import type { FunctionScope } from './scope.ts';

/** Of the memory behind a pointer argument, this much is compared. */
const pointeeLimitBytes = 1024;
const inexact: Indeterminacy = { origin: 'invented', mayBePoison: true };

function mix(hash: bigint, value: bigint): bigint {
  const mixed = BigInt.asUintN(64, (hash ^ value ^ (value >> 64n)) * 0x9e37_79b9_7f4a_7c15n + 1n);
  return mixed ^ (mixed >> 29n);
}

const hashText = (text: string): bigint =>
  [...text].reduce((hash, letter) => mix(hash, BigInt(letter.charCodeAt(0))), 0n);

/** All 16-bit lanes are taken as halves, so that a function stays the same one when a pass turns `half` into `i16`. */
function formatSeenIn(type: ScalarType): FloatFormat | undefined {
  if (type.kind === 'pointer') return undefined;
  return type.widthBits === 16 ? half : formatOf(type);
}

/** Mostly ordinary values, since a wild one tends to make everything after it NaN or out of bounds. */
function madeUp(hash: bigint, type: ScalarType): bigint {
  if (type.kind === 'pointer') return 0n;
  const bits = hash >> 8n;
  if (hash % 4n === 0n) return BigInt.asUintN(type.widthBits, mix(bits, 1n));
  const format = formatSeenIn(type);
  return format
    ? fromNumber(format, Number(BigInt.asIntN(20, bits)) / 2 ** 17)
    : BigInt.asUintN(type.widthBits, bits % 16n);
}

function answering(query: WorkItemQuery, widthBits: number, fixedGroups: boolean): Builtin {
  return (machine, [[argument] = [0n]]) => {
    const dimension = query.dimension ?? Number(machine.decide(argument, 'a dimension'));
    const values = query.needs.map((quantity) => {
      if (dimension > 2) return gridIndices.has(quantity) ? 0n : 1n;
      const given = machine.surroundings.get(gridSlotName(quantity, dimension));
      return typeof given === 'bigint' ? given : gridChoices[quantity][0];
    });
    const assumed = fixedGroups && query.needs.some((quantity) => !gridIndices.has(quantity));
    if (assumed) machine.doubt ??= 'the kernel promises a work-group size, which is not modelled';
    return [BigInt.asUintN(widthBits, query.answer(...values))];
  };
}

/** What tells one argument from another. All NaNs count as one, since a pass may change a computed NaN's bits. */
function identity(machine: AbstractMachine, lane: Lane, type: ScalarType): bigint | typeof POISON | Undef {
  const sample = sampleOf(lane);
  const format = formatSeenIn(type);
  if (format && sample instanceof Pending && allNans(format, openOptions(sample))) return -1n;
  const value = machine.settle(sample);
  if (value instanceof Pointer) return value.allocation && value.allocation.kind !== 'buffer' ? 0n : value.address;
  return format && typeof value === 'bigint' && isNan(format, value) ? -1n : value;
}

function pointee(machine: AbstractMachine, lane: Lane): Bytes | undefined {
  const pointer = peek(lane);
  if (!(pointer instanceof Pointer) || !pointer.allocation || !machine.memory.isLive(pointer.allocation))
    return undefined;
  const offset = Number(pointer.address - pointer.allocation.base);
  if (pointer.allocation.kind === 'function' || offset < 0 || offset >= pointer.allocation.sizeBytes) return undefined;
  return machine.memory
    .bytesOf(pointer.allocation)
    .slice(offset, Math.min(pointer.allocation.sizeBytes, offset + pointeeLimitBytes));
}

/** A call of a function without a body. Its result depends only on its name, its arguments and the input. */
export function undefinedCall(
  scope: FunctionScope,
  call: Call,
  name: string,
  declaration: IrFunction | undefined,
): Builtin {
  const query = workItemQuery(name);
  if (query) return answering(query, elementBits(call.type), scope.linkage.fixedGroups);
  const attributes = [...call.site.attributes, ...(declaration?.attributes ?? [])];
  const attributesOf = (index: number): Attribute[] => [
    ...(call.site.argumentAttributes[index] ?? []),
    ...(declaration?.parameters[index]?.attributes ?? []),
  ];
  const types = call.operands.flatMap((operand) => laneTypes(operand.type));
  const resultTypes = laneTypes(call.type);
  const exits = hasAttribute(attributes, 'noreturn') || /^llvm\.(?:ubsan)?trap$/.test(name);
  const touchesMemory = [...types, ...resultTypes].some((type) => type.kind === 'pointer');
  if (name.startsWith('llvm.') && touchesMemory) throw new Unsupported(`the intrinsic ${name}`);
  const known = hasKnownMeaning(name, attributes);
  const pure = memoryWritten(attributes) === 'nothing' && !exits;
  const readsArguments = !attributes.some(
    ({ name, argument = '' }) =>
      /^(?:writeonly|inaccessiblememonly)$/.test(name) || (name === 'memory' && !/^read|argmem: read/.test(argument)),
  );
  const readable = call.operands.flatMap((operand, index) => {
    const unread = attributesOf(index).some(({ name }) =>
      /^(?:writeonly|readnone|sret|initializes|dead_on_)/.test(name),
    );
    return laneTypes(operand.type).map((type) => type.kind === 'pointer' && readsArguments && !unread);
  });
  const returned = call.operands.findIndex((_, index) => hasAttribute(attributesOf(index), 'returned'));
  const passesPoisonOn =
    !known && !hasAttribute([...call.site.resultAttributes, ...(declaration?.resultAttributes ?? [])], 'noundef');
  const nameHash = hashText(name);
  return (machine, operands) => {
    const lanes = operands.flat();
    if (known && !pure && !exits) machine.doubt ??= `LLVM knows what @${name} does, which is not modelled`;
    const pointees = lanes.map((lane, index) => (readable[index] && !pure ? pointee(machine, lane) : undefined));
    machine.calls.push({ callee: name, types, lanes, pointees });
    if (exits) throw new RunStop('exited', `@${name} does not return`);
    if (returned >= 0) return operands[returned];
    if (resultTypes.length === 0) return [];
    const identities = lanes.map((lane, index) => identity(machine, lane, types[index]));
    if (passesPoisonOn && identities.includes(POISON)) return resultTypes.map(() => POISON);
    const environment = machine.surroundings.get('environment');
    const hash = identities.reduce(
      (sum: bigint, value) => mix(sum, typeof value === 'bigint' ? value : 0n),
      mix(nameHash, typeof environment === 'bigint' ? environment : 0n),
    );
    // The new program may pass any value for a poison or undef, and so get any result.
    const open = identities.some((value) => typeof value !== 'bigint');
    const own = known || (open && machine.settings.side === 'old') ? inexact : undefined;
    const indeterminacy = mergeIndeterminacy(indeterminacyOf(lanes), own);
    return resultTypes.map((type, index) =>
      machine.markIndeterminate(madeUp(mix(hash, BigInt(index)), type), indeterminacy),
    );
  };
}
