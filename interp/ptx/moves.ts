import { Unsupported } from '../base/errors.ts';
import { atomicInstruction } from '../ir/atomics.ts';
import { hasAttribute } from '../ir/attributes.ts';
import { intType, vectorType } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';
import { pack, unpack } from './abi.ts';
import { takeAtomicAccess } from './collectives.ts';
import type { Handlers, Step } from './step.ts';
import type { Operand, PtxType, Variable } from './syntax.ts';
import { concat, joinedLayout, overwrite, padded, slice, type Word, wholeValue, wordOf } from './words.ts';

const stateSpace = /^(?:param|global|const|local|shared)(?:::\w+)?$/;
/** These matter only to caches. */
const accessHint = /^(?:weak|mmio|nc|c[agsv]|lu|w[bt]|L[12]::(?!cache_hint).*)$/;

/** Where a load or store goes: to bits of a parameter that is held like a register, or to memory. */
type Place = { readonly variable: Variable; readonly start: number } | { readonly pointer: Value };

function accessOf(step: Step, addressIndex: number): { type: PtxType; count: number; place: Place } {
  const { frame } = step;
  step.ignore(stateSpace);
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

function load(step: Step): void {
  const { emitter, frame } = step;
  const atomic = takeAtomicAccess(step, 'load');
  const { type, count, place } = accessOf(step, 1);
  let word: Word;
  if ('variable' in place)
    word = slice(
      padded(frame.get(place.variable), place.start + count * type.widthBits),
      place.start,
      count * type.widthBits,
    );
  else {
    const lanes = count * type.count;
    const loaded = lanes === 1 ? type.element : vectorType(lanes, type.element);
    const align = (count * type.widthBits) / 8;
    const value = atomic
      ? emitter.emit(atomicInstruction({ ...atomic, align }, loaded, [place.pointer]))
      : emitter.load(loaded, place.pointer, align);
    const values =
      lanes === 1 ? [value] : Array.from({ length: lanes }, (_, lane) => emitter.extractElement(value, lane));
    word = concat(values.map(wordOf));
  }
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
  const { signature, hasBody } =
    frame.symbols.callee(target.name) ?? step.malformed(`calls ${target.name}, which is not declared`);
  const given = variablesAt(calleeIndex + 1);
  if (given.length !== signature.parameters.length || (result && signature.resultType.kind === 'void'))
    throw new Unsupported(`a PTX call of ${target.name} with other parameters than the IR function has`);
  const operands = signature.parameters.map(({ type, attributes }, index) => {
    const variable = given[index];
    if (!hasAttribute(attributes, 'byval')) return unpack(emitter, frame.get(variable), variable, type);
    if (!hasBody) throw new Unsupported(`a byval argument in PTX for ${target.name}, which has no body`);
    return frame.spill({ ...variable }, frame.get(variable));
  });
  const value = emitter.call(signature, operands);
  if (result) frame.contents.set(result, pack(emitter, value, result, signature.resultAttributes));
}

function move(step: Step): void {
  step.assign(step.operand(0), step.word(1, step.type()));
}

/** The instructions that move bits or control, and compute nothing. */
export const moves: Handlers = {
  mov: move,
  cvta: (step) => {
    step.take('to');
    step.ignore(stateSpace);
    move(step);
  },
  ld: load,
  ldu: load,
  st: store,
  selp: (step) => {
    const { emitter } = step;
    const type = step.type();
    const words = [step.word(1, type), step.word(2, type)];
    const layout = joinedLayout(words);
    const [ifTrue, ifFalse] = words.map((word) => emitter.joined(word, layout));
    const condition = step.predicateFrom(step.operand(3));
    const chosen = ifTrue.map((value, index) => wordOf(emitter.select(condition, value, ifFalse[index])));
    step.assign(step.operand(0), slice(concat(chosen), 0, type.widthBits));
  },
  call,
  trap: ({ emitter, frame }) => void emitter.call(frame.symbols.ending('llvm.trap'), []),
  exit: ({ emitter, frame }) => {
    if (!frame.isKernel) emitter.call(frame.symbols.ending('ptx.exit'), []);
  },
};
