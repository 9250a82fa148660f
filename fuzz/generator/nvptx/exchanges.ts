import { atomicInstruction, type Update } from '../../../interp/ir/atomics.ts';
import {
  arrayType,
  floatType,
  i1,
  i16,
  i32,
  intType,
  pointerType,
  type Type,
  voidType,
} from '../../../interp/ir/types.ts';
import { aggregate, constant, globalAddress, undef, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { binaryFor, compare } from '../draft/emit.ts';
import { times } from '../draft/weights.ts';
import { callIntrinsic } from '../gpu/calls.ts';
import { bytesOf, spaces, type Thread } from '../gpu/thread.ts';
import { asType, callAssembly } from './inline-ptx.ts';

// What a kernel does with a value before it stores it. Every thread takes each step, and none of them races.

type Step = (draft: Draft, thread: Thread, value: Value) => Value;

const warpSize = 32;
const word = (number: number): Value => constant(i32, BigInt(number));

/** An element of a new array, in its own address space or through a generic pointer. */
function newArray(draft: Draft, space: number, initializer: Value, align: number): (index: Value) => Value {
  const { globals } = draft.unit;
  const { type } = initializer;
  const name = `${draft.unit.name}.array${globals.length}`;
  const isConstant = space === spaces.constant;
  globals.push({ name, linkage: ['internal'], addressSpace: space, constant: isConstant, type, initializer, align });
  const own = globalAddress(pointerType(space), name);
  const base = draft.chance(40) ? draft.builder.cast('addrspacecast', own, pointerType()) : own;
  return (index) => draft.builder.elementPointer(type, [base, word(0), index], ['inbounds']);
}

const sharedArray = (draft: Draft, length: number, type: Type): ReturnType<typeof newArray> =>
  newArray(draft, spaces.shared, undef(arrayType(length, type)), bytesOf(type));

const loadFrom = (draft: Draft, address: Value, like: Value): Value =>
  draft.computedFrom([like], draft.builder.load(like.type, address, bytesOf(like.type)));

const combined = (draft: Draft, a: Value, b: Value): Value =>
  draft.op(binaryFor(draft, a.type), draft.eitherOrder(a, b));

const plain = (draft: Draft, op: 'and' | 'xor' | 'add' | 'lshr', a: Value, b: number): Value =>
  draft.op(op, [a, word(b)], { flags: [] });

const withTable: Step = (draft, { id }, value) => {
  const { type } = value;
  const entries = times(4, () => draft.constant(type));
  const at = newArray(draft, spaces.constant, aggregate(arrayType(4, type), entries), bytesOf(type));
  return combined(draft, value, loadFrom(draft, at(plain(draft, 'and', id, 3)), value));
};

/** A variable index keeps the array in memory. */
const throughLocal: Step = (draft, { id }, value) => {
  const { type } = value;
  const slot = draft.alloca(arrayType(2, type), bytesOf(type));
  const base = draft.builder.cast('addrspacecast', slot, pointerType(spaces.local));
  const at = (index: Value): Value => draft.builder.elementPointer(type, [base, index], ['inbounds']);
  for (const [index, each] of draft.eitherOrder(value, draft.operand(type)).entries())
    draft.builder.store(each, at(word(index)), bytesOf(type));
  return loadFrom(draft, at(plain(draft, 'and', id, 1)), value);
};

export const ownSteps: readonly Step[] = [withTable, throughLocal];

const barriers = { before21: 'llvm.nvvm.barrier0', from21: 'llvm.nvvm.barrier.cta.sync.aligned.all' };

function barrier(draft: Draft): void {
  if (draft.chance(15))
    callAssembly(draft, { template: 'bar.sync 0;', constraints: '~{memory}' }, voidType, [], 'convergent');
  else if (draft.profile.llvmVersion < 21) callIntrinsic(draft, barriers.before21, voidType, []);
  else callIntrinsic(draft, barriers.from21, voidType, [word(0)]);
}

const throughShared: Step = (draft, { id, blockSize = 1 }, value) => {
  const at = sharedArray(draft, blockSize, value.type);
  let result = value;
  for (let rounds = draft.chance(70) ? 1 : 2; rounds > 0; rounds--) {
    draft.builder.store(result, at(id), bytesOf(value.type));
    barrier(draft);
    const distance = draft.between(1, blockSize - 1);
    const others = [
      (): Value => plain(draft, 'xor', id, distance),
      (): Value => plain(draft, 'and', plain(draft, 'add', id, distance), blockSize - 1),
      (): Value => word(distance),
    ];
    result = combined(draft, result, loadFrom(draft, at(draft.pick(others)()), result));
    // The next round's stores wait for this one's loads.
    if (rounds > 1) barrier(draft);
  }
  return result;
};

const updatesOf: Readonly<Record<string, readonly Update[]>> = {
  int: ['xchg', 'add', 'sub', 'and', 'or', 'xor', 'max', 'umin'],
  float: ['xchg', 'fadd', 'fadd', 'fsub', 'fmax', 'fmin'],
};

/** Each element gets one update, so the order of the threads decides nothing, though narrow ones share a word. */
const updated: Step = (draft, { id, blockSize = 1 }, value) => {
  const { type } = value;
  const align = bytesOf(type);
  if (draft.profile.llvmVersion < 19 && (align < 4 || type.kind === 'float')) draft.decline();
  const update = draft.pick(updatesOf[type.kind] ?? []);
  const at = sharedArray(draft, blockSize, type);
  draft.builder.store(draft.source(type), at(id), align);
  barrier(draft);
  const other = at(plain(draft, 'xor', id, draft.between(1, blockSize - 1)));
  const atomic = { op: 'atomicrmw', update, orderings: ['monotonic'], align } as const;
  draft.builder.emit(atomicInstruction(atomic, type, [other, value]));
  barrier(draft);
  return loadFrom(draft, at(id), value);
};

const laneMask = (blockSize: number): Value => word(2 ** Math.min(blockSize, warpSize) - 1);

/** Segments no wider than the block keep every source lane among the threads that run. */
const shuffled: Step = (draft, { blockSize = 1 }, value) => {
  const { type } = value;
  if (![2, 4].includes(bytesOf(type))) draft.decline();
  const width = Math.min(blockSize, warpSize) / draft.pick([1, 1, 2]);
  const mode = draft.pick(['bfly', 'bfly', 'down', 'up', 'idx']);
  const clamp = ((warpSize - width) << 8) | (mode === 'up' ? 0 : warpSize - 1);
  const controls = [word(draft.between(1, width - 1)), word(clamp)];
  const mask = laneMask(blockSize);
  if (type === floatType && draft.chance(70))
    return combined(
      draft,
      value,
      callIntrinsic(draft, `llvm.nvvm.shfl.sync.${mode}.f32`, type, [mask, value, ...controls]),
    );
  const bits = asType(draft, value, intType(8 * bytesOf(type)));
  const given = bits.type === i32 ? bits : draft.op('zext', [bits], { type: i32, flags: [] });
  const name = `llvm.nvvm.shfl.sync.${mode}.i32`;
  const assembly = { template: `shfl.sync.${mode}.b32 $0, $1, $2, $3, $4;`, constraints: '=r,r,r,r,r' };
  const taken =
    draft.chance(25) && !draft.profile.withoutIntrinsics.includes(name)
      ? callAssembly(draft, assembly, i32, [given, ...controls, mask], 'convergent')
      : callIntrinsic(draft, name, i32, [mask, given, ...controls]);
  const narrow = bits.type === i32 ? taken : draft.op('trunc', [taken], { type: i16, flags: [] });
  return combined(draft, value, asType(draft, narrow, type));
};

const voted: Step = (draft, { id, blockSize = 1 }, value) => {
  if (value.type.kind === 'vector') draft.decline();
  const operands = [laneMask(blockSize), compare(draft, value, draft.constant(value.type))];
  const mode = draft.pick(['all', 'any', 'uni', 'ballot']);
  const answer = callIntrinsic(draft, `llvm.nvvm.vote.${mode}.sync`, mode === 'ballot' ? i32 : i1, operands);
  const neighbour = (): Value => plain(draft, 'and', plain(draft, 'xor', id, 1), warpSize - 1);
  const test =
    mode === 'ballot'
      ? draft.op('trunc', [draft.op('lshr', [answer, neighbour()], { flags: [] })], { type: i1, flags: [] })
      : answer;
  return draft.op('select', [test, ...draft.eitherOrder(value, draft.operand(value.type))]);
};

export const sharedSteps: readonly Step[] = [
  throughShared,
  throughShared,
  shuffled,
  shuffled,
  shuffled,
  voted,
  updated,
];

/** The intrinsics between threads that these steps may call, each with its result and operands. */
export function exchangeIntrinsics(): { name: string; result: Type; operands: Type[] }[] {
  const shuffles = ['bfly', 'down', 'up', 'idx'].flatMap((mode) =>
    Object.entries({ i32, f32: floatType }).map(([suffix, type]) => ({
      name: `llvm.nvvm.shfl.sync.${mode}.${suffix}`,
      result: type,
      operands: [i32, type, i32, i32],
    })),
  );
  const votes = Object.entries({ all: i1, any: i1, uni: i1, ballot: i32 }).map(([mode, result]) => ({
    name: `llvm.nvvm.vote.${mode}.sync`,
    result,
    operands: [i32, i1],
  }));
  return [...shuffles, ...votes];
}
