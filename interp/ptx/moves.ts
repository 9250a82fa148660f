import { Unsupported } from '../base/errors.ts';
import { atomicInstruction } from '../ir/atomics.ts';
import { hasAttribute } from '../ir/attributes.ts';
import { plainFunction } from '../ir/builder.ts';
import { i1, i8, i64, intType, isNumber, pointerType, type ScalarType, scalarBits, vectorType } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';
import { spacePrimitive } from '../semantics/primitives.ts';
import { pack, unpack } from './abi.ts';
import { takeAtomicAccess } from './collectives.ts';
import { flushed } from './float-modifiers.ts';
import type { Handlers, Step } from './step.ts';
import type { Operand, PtxType, Variable } from './syntax.ts';
import { concat, joinedLayout, junk, overwrite, padded, slice, type Word, wholeValue, wordOf } from './words.ts';

const stateSpace = /^(?:param|global|const|local|shared)(?:::\w+)?$/;
/** These matter only to caches. */
const accessHint = /^(?:weak|mmio|nc|c[agsv]|lu|w[bt]|unified|L[12]::.*)$/;

/** Where a load or store goes: to bits of a parameter that is held like a register, or to memory. */
type Place = { readonly variable: Variable; readonly start: number } | { readonly pointer: Value };

function accessOf(step: Step, addressIndex: number): { type: PtxType; count: number; place: Place } {
  const { frame } = step;
  step.ignore(stateSpace);
  if (step.take('L2::cache_hint')) step.operand(2);
  step.ignore(accessHint);
  const count = step.lookUp({ v2: 2, v4: 4, v8: 8 }) ?? 1;
  const type = step.type();
  if (type.widthBits < 8) step.unsupported();
  const address = step.operand(addressIndex);
  if (address.kind !== 'address') step.malformed('needs an address in brackets');
  const { inner } = address;
  if (inner.kind === 'name' && inner.variable?.space === 'param' && !frame.isInMemory(inner.variable)) {
    const start = 8 * Number(inner.offset);
    // llc declares a bit for each lane of a vector of i1, and then uses a byte.
    if (start < 0 || start + count * type.widthBits > 8 * inner.variable.widthBits)
      throw new Unsupported('an access outside a PTX parameter');
    return { type, count, place: { variable: inner.variable, start } };
  }
  return { type, count, place: { pointer: step.pointer(addressIndex) } };
}

function elementsOf(step: Step, operand: Operand, count: number): readonly Operand[] {
  const items = count > 1 && operand.kind === 'list' ? operand.items : [operand];
  return items.length === count ? items : step.malformed(`needs ${count} elements`);
}

/** Scalars of one type come in one access, which may be wider than the object. */
function loaded(
  step: Step,
  pointer: Value,
  types: readonly ScalarType[],
  atomic: ReturnType<typeof takeAtomicAccess>,
): Word {
  const { emitter } = step;
  const sizeBytes = types.reduce((total, type) => total + scalarBits(type), 0) / 8;
  const isVector = types.length > 1 && types.every((type) => type === types[0] && isNumber(type));
  let start = 0;
  const values = (isVector ? [vectorType(types.length, types[0])] : types).map((type) => {
    const [address, align] = [emitter.advance(pointer, start / 8), start === 0 ? sizeBytes : 1];
    const value = atomic
      ? emitter.emit(atomicInstruction({ ...atomic, align }, type, [address]))
      : emitter.load(type, address, align);
    step.frame.layouts?.noteLoad(emitter.instructions[emitter.instructions.length - 1], step.statement, start);
    start += scalarBits(type);
    return value;
  });
  return concat((isVector ? types.map((_, lane) => emitter.extractElement(values[0], lane)) : values).map(wordOf));
}

function load(step: Step): void {
  const { frame } = step;
  const atomic = takeAtomicAccess(step, 'load');
  const { type, count, place } = accessOf(step, 1);
  const widthBits = count * type.widthBits;
  const element = type.widthBits === 128 ? i64 : type.element;
  const written = new Array<ScalarType>(widthBits / element.widthBits).fill(element);
  let word: Word;
  if ('variable' in place) {
    frame.layouts?.noteRead(place.variable, place.start, written, type.signed);
    word = slice(padded(frame.get(place.variable), place.start + widthBits), place.start, widthBits);
  } else word = loaded(step, place.pointer, frame.layouts?.typesAt(step.statement, written) ?? written, atomic);
  for (const [index, target] of elementsOf(step, step.operand(0), count).entries())
    step.assign(target, slice(word, index * type.widthBits, type.widthBits), type.signed);
}

function store(step: Step): void {
  const { emitter, frame } = step;
  const atomic = takeAtomicAccess(step, 'store');
  const { type, count, place } = accessOf(step, 0);
  const words = elementsOf(step, step.operand(1), count).map((item) => step.wordFrom(item, type));
  if ('variable' in place) {
    frame.contents.set(place.variable, overwrite(frame.get(place.variable), place.start, concat(words)));
    return;
  }
  const sizeBytes = type.widthBits / 8;
  for (const [index, word] of words.entries()) {
    const [address, align] = [
      emitter.advance(place.pointer, index * sizeBytes),
      index === 0 ? count * sizeBytes : sizeBytes,
    ];
    const value = atomic && (wholeValue(word) ?? emitter.read(word, intType(type.widthBits)));
    if (atomic && value) emitter.emit(atomicInstruction({ ...atomic, align }, value.type, [address, value]));
    else emitter.storeWord(word, address, align);
  }
}

function call(step: Step): void {
  const { emitter, frame } = step;
  step.take('uni');
  const variablesAt = (index: number): Variable[] => {
    const list = index < step.operandCount ? step.operand(index) : undefined;
    if (list && list.kind !== 'list') step.malformed('needs its arguments in parentheses');
    return (list?.items ?? []).map((item) => (item.kind === 'name' && item.variable) || step.unsupported());
  };
  const calleeIndex = step.operand(0).kind === 'list' ? 1 : 0;
  const [result] = calleeIndex === 1 ? variablesAt(0) : [];
  const target = step.operand(calleeIndex);
  if (target.kind !== 'name' || target.variable) throw new Unsupported('an indirect call in PTX');
  const { signature, hasBody, callee } =
    frame.symbols.callee(target.name) ?? step.malformed(`calls ${target.name}, which is not declared`);
  const given = variablesAt(calleeIndex + 1);
  if (given.length !== signature.parameters.length || (result && signature.resultType.kind === 'void'))
    throw new Unsupported(`a PTX call of ${target.name} with other parameters than the IR function has`);
  const operands = signature.parameters.map(({ type, attributes }, index) => {
    const variable = given[index];
    frame.layouts?.noteWord(callee.parameters[index], frame.get(variable));
    if (!hasAttribute(attributes, 'byval')) return unpack(emitter, frame.get(variable), variable, type);
    if (!hasBody) throw new Unsupported(`a byval argument in PTX for ${target.name}, which has no body`);
    return frame.spill({ ...variable }, frame.get(variable));
  });
  const value = emitter.call(signature, operands);
  if (result) frame.contents.set(result, pack(emitter, value, result, signature.resultAttributes));
}

function choose(step: Step, type: PtxType, condition: Value): void {
  const { emitter } = step;
  const words = [step.word(1, type), step.word(2, type)];
  const layout = joinedLayout(words);
  const [ifTrue, ifFalse] = words.map((word) => emitter.joined(word, layout));
  const chosen = ifTrue.map((value, index) => wordOf(emitter.select(condition, value, ifFalse[index])));
  step.assign(step.operand(0), slice(concat(chosen), 0, type.widthBits));
}

/** For an instruction that changes only how fast the others are. */
function hint(step: Step): void {
  step.ignore(/./);
  for (let index = 0; index < step.operandCount; index++) step.operand(index);
}

function allocate(step: Step): void {
  const { emitter, frame } = step;
  const size = emitter.resize(step.value(1, step.type()), 64);
  const given = step.operandCount > 2 ? step.operand(2) : undefined;
  const align = given?.kind === 'number' ? Number(given.bits) : 8;
  const home = emitter.emit({ op: 'alloca', type: pointerType(), operands: [size], allocated: i8, align });
  frame.fillUnset(emitter, home, size);
  step.give(home);
}

/** The instructions that move bits or control, and compute nothing. */
export const moves: Handlers = {
  mov: (step) => step.assign(step.operand(0), step.word(1, step.type())),
  cvta: (step) => {
    step.take('to');
    step.ignore(stateSpace);
    const type = step.type();
    const word = step.word(1, type);
    // Without an IR signature, this is what tells a pointer from an offset.
    const isAddress = step.frame.layouts && type.widthBits === 64;
    step.assign(step.operand(0), isAddress ? wordOf(step.emitter.read(word, pointerType())) : word);
  },
  ld: load,
  ldu: load,
  st: store,
  selp: (step) => choose(step, step.type(), step.predicateFrom(step.operand(3))),
  slct: (step) => {
    const { emitter } = step;
    const [type, tested] = [step.type(), step.type()];
    const given = step.value(3, tested);
    const value = step.take('ftz') ? flushed(emitter, given) : given;
    choose(step, type, emitter.test(value.type.kind === 'float' ? 'oge' : 'sge', value, 0));
  },
  isspacep: (step) => {
    const { emitter } = step;
    const space = step.take('global', 'local', 'shared', 'shared::cta') ?? step.unsupported();
    const pointer = emitter.read(step.wordFrom(step.operand(1), { element: i64, widthBits: 64 }), pointerType());
    step.give(emitter.call(plainFunction(spacePrimitive(space.split(':')[0]), i1, []), [pointer]));
  },
  alloca: allocate,
  // Memory is only given back later.
  stacksave: (step) => step.assign(step.operand(0), junk(step.type().widthBits)),
  stackrestore: hint,
  createpolicy: (step) => {
    hint(step);
    step.assign(step.operand(0), junk(64));
  },
  prefetch: hint,
  prefetchu: hint,
  applypriority: hint,
  nanosleep: hint,
  pmevent: hint,
  call,
  trap: ({ emitter, frame }) => void emitter.call(frame.symbols.ending('llvm.trap'), []),
  exit: ({ emitter, frame }) => {
    if (!frame.isKernel) emitter.call(frame.symbols.ending('ptx.exit'), []);
  },
};
