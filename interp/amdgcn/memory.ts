import { type Atomic, atomicInstruction, type Update } from '../ir/atomics.ts';
import { doubleType, floatType, halfType, intType, type Type, vectorType } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';
import { concat, knownBits, literalWord, overwrite, slice, type Word, widthOf, wordOf } from '../ptx/words.ts';
import type { Launch } from './launch.ts';
import type { LocalData } from './local-data.ts';
import { junkIn } from './registers.ts';
import type { Stack } from './stack.ts';
import { isNamed, operandOf } from './statements.ts';
import { privateAperture, type Step } from './step.ts';
import type { Operand } from './syntax.ts';

export interface Memories {
  readonly stack: Stack;
  readonly launch: Launch;
  readonly localData: LocalData;
}

/** What a load or store moves. */
interface Transfer {
  readonly widthBits: number;
  readonly isSigned: boolean;
  /** Set if it fills or takes only this half of the register. */
  readonly half: number | undefined;
}

const namedWidths: Readonly<Record<string, number>> = { byte: 8, short: 16, dword: 32 };

/** From a suffix such as `dwordx2`, `sbyte_d16_hi` or `d16_hi_b16`. */
function transferOf(suffix: string): Transfer | undefined {
  const [d16, high] = /d16(_hi)?/.exec(suffix) ?? [];
  const [matched, sign, word, count = 1, letter, bits] =
    /^(?:([us])?(byte|short|dword)(?:x(\d+))?|([uib])(\d+))$/.exec(suffix.replace(/_?d16(?:_hi)?_?/, '')) ?? [];
  if (!matched) return undefined;
  const widthBits = word ? namedWidths[word] * Number(count) : Number(bits);
  return { widthBits, isSigned: sign === 's' || letter === 'i', half: d16 ? Number(high !== undefined) : undefined };
}

/** These matter only to caches. */
const cacheHints = ['glc', 'slc', 'dlc', 'sc0', 'sc1', 'nt'];

function immediateOffset(step: Step, widthBits: number, modifier = 'offset'): Word {
  const operand = operandOf(step.take(modifier) ?? '0');
  return operand.kind === 'integer' ? literalWord(widthBits, operand.bits) : step.malformed('has a bad offset');
}

const optional = (step: Step, operand: Operand, widthBits: number): Word =>
  isNamed(operand, 'off') ? literalWord(widthBits, 0n) : step.plain(operand, widthBits);

/** A function is given it in s0 to s3. A kernel makes its own, in registers of its choice. */
function requireStackDescriptor(step: Step, descriptor: Operand): void {
  const [first] = step.registerNames(descriptor, 128);
  if (first !== 's0' && !step.wave.isOfKernel) step.unsupported('with a descriptor that is not that of the stack');
}

/** `operands` are those of the address. A buffer is taken to be the stack, for which llc keeps four registers. */
function stackAddress(step: Step, segment: string, operands: readonly Operand[]): Word {
  const { emitter, wave } = step;
  const [vector, scalar] = [operands[0], operands[operands.length - 1]].map((each) => optional(step, each, 32));
  if (segment === 'buffer' && step.has('offen') === isNamed(operands[0], 'off'))
    step.malformed('needs offen with an address');
  if (segment === 'buffer') requireStackDescriptor(step, operands[1]);
  const terms = [vector, segment === 'buffer' ? wave.perLane(scalar) : scalar, immediateOffset(step, 32)];
  return wordOf(terms.map((term) => emitter.integer(term)).reduce((a, b) => emitter.op('add', a, b)));
}

function flatAddress(step: Step, segment: string, [first, second]: readonly Operand[]): Word {
  const { emitter } = step;
  const plus = (base: Word, offset: Operand): Word =>
    emitter.addWide(
      base,
      offset.kind === 'integer' ? literalWord(64, offset.bits) : emitter.fit(step.plain(offset, 32), 64),
    );
  const hasScalarBase = segment === 'global' && !isNamed(second, 'off');
  const base = step.plain(hasScalarBase ? second : first, 64);
  const address = segment === 's' ? plus(base, second) : hasScalarBase ? plus(base, first) : base;
  return emitter.addWide(address, immediateOffset(step, 64));
}

const addressOperands: Readonly<Record<string, number>> = { flat: 1, global: 2, scratch: 2, buffer: 3, s: 2 };
const isOnStack = (segment: string): boolean => segment === 'scratch' || segment === 'buffer';

/** A spill of scalar registers lies in other lanes, which are saved and restored with their vector register. */
function moveOtherLanes(step: Step, stack: Stack, address: Word, data: Operand, isLoad: boolean): void {
  const names = data.kind === 'registers' ? data.names : [];
  const slots =
    stack.slotsAt(address, 32 * names.length).names ?? step.unsupported('of other lanes, at an unknown address');
  for (const [at, name] of names.entries())
    step.wave.copyOtherLanes(isLoad ? name : slots[at], isLoad ? slots[at] : name);
}

/** The address on the stack, if it is known to lie there. */
function placeOnStack(segment: string, address: Word): Word | undefined {
  const isFlatThere = segment === 'flat' && knownBits(slice(address, 32, 32)) === privateAperture;
  return isOnStack(segment) || isFlatThere ? slice(address, 0, 32) : undefined;
}

function putLoaded(step: Step, target: Operand, word: Word, { isSigned, half }: Transfer): void {
  if (half === undefined) step.write(target, step.emitter.fit(word, Math.max(32, widthOf(word)), isSigned));
  else if (step.wave.processor.mayHaveEcc)
    step.write(target, overwrite(junkIn('d16'), 16 * half, step.emitter.fit(word, 16, isSigned)));
  else step.writeHalf(target, half, step.emitter.fit(word, 16, isSigned));
}

function storedWord(step: Step, data: Operand, { widthBits, half = 0 }: Transfer): Word {
  const from = (data.kind === 'registers' && data.half) || half;
  return slice(step.plain(data, Math.max(32, widthBits)), 16 * from, widthBits);
}

function load(step: Step, { stack, launch }: Memories, segment: string, transfer: Transfer): void {
  const { emitter, wave } = step;
  const { widthBits } = transfer;
  const [target, ...operands] = step.expectOperands(1 + addressOperands[segment]);
  const address = (isOnStack(segment) ? stackAddress : flatAddress)(step, segment, operands);
  if (isOnStack(segment) && wave.hasOtherLanes) moveOtherLanes(step, stack, address, target, true);
  if (segment !== 's' && !wave.isActive) return;
  const [place, known] = [placeOnStack(segment, address), knownBits(address)];
  const word = place
    ? stack.load(place, widthBits)
    : // A scalar load ignores the two low bits of its address.
      (known !== undefined && launch.read(segment === 's' ? known & ~3n : known, widthBits)) ||
      emitter.loadWord(stack.flatPointer(address), widthBits, segment === 's' ? 4 : 1);
  putLoaded(step, target, word, transfer);
}

function store(step: Step, { stack }: Memories, segment: string, transfer: Transfer): void {
  const { emitter, wave } = step;
  const operands = [...step.expectOperands(1 + addressOperands[segment])];
  const [data] = operands.splice(segment === 'buffer' ? 0 : 1, 1);
  const address = (isOnStack(segment) ? stackAddress : flatAddress)(step, segment, operands);
  if (isOnStack(segment) && wave.hasOtherLanes) moveOtherLanes(step, stack, address, data, false);
  if (!wave.isActive) return;
  const [place, word] = [placeOnStack(segment, address), storedWord(step, data, transfer)];
  if (place) stack.store(place, word);
  else emitter.storeWord(word, stack.flatPointer(address), 1);
}

/** A load or store of the LDS. One with two addresses counts its offsets in elements, or in 64 of them. */
function localInstruction(name: string): ((step: Step, memories: Memories) => void) | undefined {
  const [, action, two, strided, suffix = ''] =
    /^ds_(read|load|write|store)(2|_2addr)?(st64|_stride64)?_(\w+)$/.exec(name) ?? [];
  const transfer = transferOf(suffix);
  if (!transfer) return undefined;
  const isLoad = action === 'read' || action === 'load';
  const [offsets, unitBytes] = two
    ? [['offset0', 'offset1'], (transfer.widthBits / 8) * (strided ? 64 : 1)]
    : [['offset'], 1];
  return (step, { localData }) => {
    const { emitter, wave } = step;
    const operands = step.expectOperands(isLoad ? 2 : 1 + offsets.length);
    const address = step.plain(operands[Number(isLoad)], 32);
    const places = offsets.map((each) => unitBytes * Number(knownBits(immediateOffset(step, 32, each))));
    if (wave.hasOtherLanes) step.unsupported('in other lanes');
    if (!wave.isActive) return;
    const pointers = places.map((place) => localData.pointerTo(step, address, place));
    if (isLoad)
      putLoaded(
        step,
        operands[0],
        concat(pointers.map((each) => emitter.loadWord(each, transfer.widthBits, 1))),
        transfer,
      );
    else
      for (const [at, each] of pointers.entries())
        emitter.storeWord(storedWord(step, operands[1 + at], transfer), each, 1);
  };
}

/** By the names of gfx9, and those of gfx11 where they differ. */
const updates: Readonly<Record<string, Update>> = {
  ...{ swap: 'xchg', add: 'add', sub: 'sub', and: 'and', or: 'or', xor: 'xor', inc: 'uinc_wrap', dec: 'udec_wrap' },
  ...{ smin: 'min', smax: 'max', umin: 'umin', umax: 'umax', min_i: 'min', max_i: 'max', min_u: 'umin', max_u: 'umax' },
  ...{ add_f: 'fadd', pk_add_f: 'fadd', min_f: 'fmin', max_f: 'fmax', fmin: 'fmin', fmax: 'fmax' },
};

function atomic(step: Step, { stack }: Memories, segment: string, suffix: string): void {
  const { emitter, wave } = step;
  const [, name, letter = '', bits] = /^([a-z_]+?)(?:_x2|_([buif])(16|32|64))?$/.exec(suffix) ?? step.unsupported();
  const update = updates[`${name}_${letter}`] ?? updates[name];
  if (!Object.values(updates).includes(update) && name !== 'cmpswap') step.unsupported();
  const widthBits = bits === '64' || suffix.endsWith('_x2') ? 64 : 32;
  const floats: Type = bits === '16' ? vectorType(2, halfType) : widthBits === 64 ? doubleType : floatType;
  const type = update?.startsWith('f') ? floats : intType(widthBits);
  const returns = step.has('glc') || step.has('sc0');
  const operands = [...step.expectOperands(addressOperands[segment] + (returns ? 2 : 1))];
  const target = returns ? operands.shift() : undefined;
  const data = step.plain(operands.splice(1, 1)[0], update ? widthBits : 2 * widthBits);
  const pointer = stack.flatPointer(flatAddress(step, segment, operands));
  if (!wave.isActive) return;
  const typed = (word: Word): Value =>
    type.kind === 'vector' ? emitter.gather(emitter.split(word, [halfType, halfType])) : emitter.read(word, type);
  // The new value lies below the one that is expected.
  const values = (update ? [0] : [widthBits, 0]).map((start) => typed(slice(data, start, widthBits)));
  const kind: Atomic = update
    ? { op: 'atomicrmw', update, orderings: ['monotonic'] }
    : { op: 'cmpxchg', orderings: ['monotonic', 'monotonic'] };
  const result = emitter.emit(atomicInstruction({ ...kind, align: widthBits / 8 }, type, [pointer, ...values]));
  const old = update ? result : emitter.extractValue(result, [0]);
  const lanes = type.kind === 'vector' ? [0, 1].map((lane) => emitter.extractElement(old, lane)) : [old];
  if (target) step.write(target, concat(lanes.map(wordOf)));
}

/** Undefined if the instruction is no load, store or atomic that is modelled. */
export function memoryInstruction(name: string): ((step: Step, memories: Memories) => void) | undefined {
  if (name.startsWith('ds_')) return localInstruction(name);
  const [, segment, action, suffix] = /^(flat|global|scratch|buffer|s)_(load|store|atomic)_(\w+)$/.exec(name) ?? [];
  const transfer = suffix === undefined ? undefined : transferOf(suffix);
  const isAtomic = action === 'atomic' && (segment === 'flat' || segment === 'global');
  if (!isAtomic && (!transfer || action === 'atomic' || (segment === 's' && action === 'store'))) return undefined;
  return (step, memories) => {
    if (step.wave.hasOtherLanes && segment !== 's' && !isOnStack(segment)) step.unsupported('in other lanes');
    for (const hint of cacheHints) step.take(hint);
    if (isAtomic) atomic(step, memories, segment, suffix);
    else (action === 'load' ? load : store)(step, memories, segment, transfer as Transfer);
  };
}
