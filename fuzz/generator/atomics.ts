import {
  type Atomic,
  atomicInstruction,
  floatUpdates,
  type Ordering,
  updates,
  versionFor,
} from '../../interp/ir/atomics.ts';
import { elementBits, formatOf, i16, laneCount, type Type, vectorType, voidType } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import type { Draft } from './draft/draft.ts';
import { bitsLike, extend, isFloat } from './draft/emit.ts';
import type { Outline } from './outlines.ts';
import { buffer, elementAt, hasStack, load, offset, pointing, store } from './pieces/memory.ts';

const integerUpdates = updates.filter((update) => !floatUpdates.some((other) => other === update));
const synchronising: readonly Ordering[] = ['acquire', 'release', 'acq_rel', 'seq_cst'];
const loading: readonly Ordering[] = ['monotonic', 'acquire', 'seq_cst'];

const bytesOf = (type: Type): number => (laneCount(type) * elementBits(type)) / 8;

function emit(draft: Draft, atomic: Atomic, type: Type, [address, ...values]: readonly Value[]): Value {
  if (versionFor(atomic, type) > draft.profile.llvmVersion) draft.decline();
  const modifiers = [...(atomic.modifiers ?? []), ...(draft.chance(8) ? (['volatile'] as const) : [])];
  // NVPTX has no scope below the block.
  const isAlone = draft.chance(8) && !draft.profile.triple?.startsWith('nvptx');
  const access = { ...atomic, modifiers, align: bytesOf(type), scope: isAlone ? 'singlethread' : undefined };
  return draft.builder.emit(atomicInstruction(access, type, [pointing(draft, address, type), ...values]));
}

const anyOrdering = (draft: Draft): Ordering => (draft.chance(50) ? 'monotonic' : draft.pick(synchronising));

/** Each accesses a value of the type, and gives the old one if it has it. */
type Access = (draft: Draft, type: Type, address: Value) => Value | undefined;

const update: Access = (draft, type, address) => {
  const ofFloats = draft.chance(40)
    ? 'fadd'
    : draft.pick([...floatUpdates, ...(type.kind === 'float' ? (['xchg'] as const) : [])]);
  const atomic = { op: 'atomicrmw', update: isFloat(type) ? ofFloats : draft.pick(integerUpdates) } as const;
  return emit(draft, { ...atomic, orderings: [anyOrdering(draft)] }, type, [address, draft.operand(type)]);
};

/** Only integers are exchanged. What was just loaded is often the one expected, or few inputs would succeed. */
const exchange: Access = (draft, type, address) => {
  const bits = bitsLike(type);
  const reinterpreted = (value: Value, as: Type): Value =>
    value.type === as ? value : draft.cast('bitcast', value, as);
  const expected = draft.chance(50)
    ? load(draft, bits, address, bytesOf(type))
    : reinterpreted(draft.operand(type), bits);
  const orderings = [anyOrdering(draft), draft.pick(loading)];
  const atomic = { op: 'cmpxchg', orderings, modifiers: draft.chance(25) ? (['weak'] as const) : [] } as const;
  const pair = emit(draft, atomic, bits, [address, expected, reinterpreted(draft.operand(type), bits)]);
  const old = reinterpreted(draft.builder.extractValue(pair, [0]), type);
  return draft.chance(50)
    ? old
    : draft.op('select', [draft.builder.extractValue(pair, [1]), draft.constant(type), old], { flags: [] });
};

const read: Access = (draft, type, address) =>
  emit(draft, { op: 'load', orderings: [draft.pick([...loading, 'unordered'])] }, type, [address]);

const write: Access = (draft, type, address) => {
  const ordering = draft.pick(['unordered', 'monotonic', 'release', 'seq_cst'] as const);
  emit(draft, { op: 'store', orderings: [ordering] }, type, [address, draft.operand(type)]);
  return undefined;
};

function accessedType(draft: Draft): Type {
  const { narrow, floats, integers } = draft.profile;
  if (draft.has('vectors') && draft.chance(60)) return vectorType(2, narrow);
  return draft.pick([
    narrow,
    narrow,
    i16,
    ...floats,
    ...integers.filter(({ widthBits }) => [8, 32, 64].includes(widthBits)),
  ]);
}

/** A few accesses of one thread to neighbouring elements, which may share a word. */
function atomicAccesses(draft: Draft): Value | undefined {
  const type = accessedType(draft);
  const isLocal = hasStack(draft) && draft.chance(12);
  const base = isLocal ? draft.alloca(type, bytesOf(type)) : buffer(draft, type);
  if (isLocal) store(draft, draft.source(type), base, bytesOf(type));
  const accesses = type.kind === 'vector' ? [update] : [update, update, update, update, read, write];
  if (type.kind !== 'vector' && draft.has('structs')) accesses.push(exchange, exchange, exchange);
  let result: Value | undefined;
  for (let left = draft.pick([1, 1, 1, 2, 3]); left > 0; left--) {
    const address = isLocal ? base : elementAt(draft, base, type, offset(draft.pick([0, 0, 1, 1, 2, 3])));
    const old = draft.pick(accesses)(draft, type, address);
    if (old) result = result ? draft.op(formatOf(type) ? 'fsub' : 'xor', [result, old]) : old;
    if (draft.chance(15))
      draft.builder.emit(atomicInstruction({ op: 'fence', orderings: [draft.pick(synchronising)] }, voidType, []));
  }
  if (!isLocal) return result && draft.chance(20) ? extend(draft, result) : result;
  const last = load(draft, type, base, bytesOf(type));
  return result ? draft.op(formatOf(type) ? 'fsub' : 'xor', [result, last]) : last;
}

/** Passes turn an update whose old value is not used into a store, or into another instruction. */
function blindUpdate(draft: Draft): undefined {
  const type = accessedType(draft);
  update(draft, type, elementAt(draft, buffer(draft, type), type, offset(draft.between(0, 1))));
}

export const atomicOutlines: readonly Outline[] = [
  { weight: 9, budget: [0, 1], needs: ['atomics', 'memory'], write: atomicAccesses },
  { weight: 6, budget: [0, 1], needs: ['atomics', 'memory', 'structs'], write: atomicAccesses },
  { weight: 3, budget: [0, 1], needs: ['atomics', 'memory'], write: blindUpdate },
];
