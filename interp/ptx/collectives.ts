import { type Atomic, atomicInstruction, type Ordering, type Update } from '../ir/atomics.ts';
import { plainFunction } from '../ir/builder.ts';
import { floatType, i1, i32, intType, structType, type Type, vectorType, voidType } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';
import type { Handlers, Step } from './step.ts';
import type { PtxType } from './syntax.ts';
import { concat, wholeValue, wordOf } from './words.ts';

function read(step: Step, index: number, type: Type = i32): Value {
  const widthBits = type.kind === 'int' || type.kind === 'float' ? type.widthBits : 32;
  return step.emitter.read(step.wordFrom(step.operand(index), { element: intType(widthBits), widthBits }), type);
}

/** The reference knows these intrinsics by name, and needs no declaration. */
function intrinsic({ emitter }: Step, name: string, result: Type, operands: readonly Value[]): Value {
  return emitter.call(plainFunction(`llvm.nvvm.${name}`, result, []), operands);
}

/** For a result that is `d`, or `d|p`. */
function giveWithPredicate(step: Step, pair: Value): void {
  const target = step.operand(0);
  for (const [index, item] of (target.kind === 'list' ? target.items : [target]).entries())
    step.assign(item, wordOf(step.emitter.extractValue(pair, [index])));
}

function barrier(step: Step): void {
  if (step.take('warp')) {
    if (!step.take('sync')) step.unsupported();
    intrinsic(step, 'bar.warp.sync', voidType, [read(step, 0)]);
    return;
  }
  step.take('cta');
  const aligned = step.take('aligned') || step.mnemonic === 'bar' ? '.aligned' : '';
  const kind = step.take('sync', 'red') ?? step.unsupported();
  const first = kind === 'red' ? 1 : 0;
  const isCounted = step.operandCount > 2 * first + 1;
  const operands = [read(step, first), ...(isCounted ? [read(step, first + 1)] : [])];
  const suffix = `${aligned}.${isCounted ? 'count' : 'all'}`;
  if (kind === 'sync') {
    intrinsic(step, `barrier.cta.sync${suffix}`, voidType, operands);
    return;
  }
  const poll = step.take('popc', 'and', 'or') ?? step.unsupported();
  const predicate = step.predicateFrom(step.operand(step.operandCount - 1));
  step.give(intrinsic(step, `barrier.cta.red.${poll}${suffix}`, step.type().element, [...operands, predicate]));
}

function shuffle(step: Step): void {
  const sync = step.take('sync');
  const mode = step.take('up', 'down', 'bfly', 'idx') ?? step.unsupported();
  const word = step.word(1, step.type());
  // A float stays one, so that the bits of a NaN need not be chosen.
  const value = step.emitter.read(word, wholeValue(word)?.type === floatType ? floatType : i32);
  const operands = [...(sync ? [read(step, 4)] : []), value, read(step, 2), read(step, 3)];
  const name = `shfl.${sync ? 'sync.' : ''}${mode}.${value.type === i32 ? 'i' : 'f'}32p`;
  giveWithPredicate(step, intrinsic(step, name, structType([value.type, i1], false), operands));
}

function vote(step: Step): void {
  const sync = step.take('sync');
  const mode = step.take('all', 'any', 'uni', 'ballot') ?? step.unsupported();
  const operands = [...(sync ? [read(step, 2)] : []), step.predicateFrom(step.operand(1))];
  step.give(intrinsic(step, `vote.${mode}${sync ? '.sync' : ''}`, step.type().element, operands));
}

function match(step: Step): void {
  const mode = (step.take('sync') && step.take('any', 'all')) || step.unsupported();
  const { element } = step.type();
  const operands = [read(step, 2), read(step, 1, element)];
  const name = `match.${mode}.sync.i${element.widthBits}`;
  if (mode === 'any') step.give(intrinsic(step, name, i32, operands));
  else giveWithPredicate(step, intrinsic(step, `${name}p`, structType([i32, i1], false), operands));
}

function redux(step: Step): void {
  const op = (step.take('sync') && step.take('add', 'min', 'max', 'and', 'or', 'xor')) || step.unsupported();
  const { element, signed } = step.type();
  if (element !== i32) step.unsupported();
  const name = `redux.sync.${op.startsWith('m') && !signed ? 'u' : ''}${op}`;
  step.give(intrinsic(step, name, i32, [read(step, 1), read(step, 2)]));
}

const orderings: Readonly<Record<string, Ordering>> = {
  relaxed: 'monotonic',
  acquire: 'acquire',
  release: 'release',
  acq_rel: 'acq_rel',
  sc: 'seq_cst',
};

/** By LLVM's names for them. */
function takeScope(step: Step): string | undefined {
  const scope = step.take('cta', 'cluster', 'gpu', 'gl', 'sys') ?? 'gpu';
  return { cta: 'block', cluster: 'cluster', gpu: 'device', gl: 'device', sys: undefined }[scope];
}

function updateOf(op: string, { element, signed }: PtxType): Update {
  if (element.kind === 'float') return `f${op}` as Update;
  if (op === 'min' || op === 'max') return signed ? op : `u${op}`;
  return ({ exch: 'xchg', inc: 'uinc_wrap', dec: 'udec_wrap' }[op] ?? op) as Update;
}

/** `atom`, and `red`, which has no result. */
function atomic(step: Step): void {
  const { emitter } = step;
  const first = step.mnemonic === 'atom' ? 1 : 0;
  const keepsSubnormals = step.take('noftz') !== undefined;
  step.ignore(/^(?:global|shared(?:::cta)?)$/);
  const ordering = step.lookUp(orderings) ?? 'monotonic';
  const op = step.take('add', 'min', 'max', 'and', 'or', 'xor', 'inc', 'dec', 'exch', 'cas') ?? step.unsupported();
  const parts = step.lookUp({ v2: 2, v4: 4, v8: 8 }) ?? 1;
  const type = step.type();
  if (type.element.kind === 'float' && !/^(?:add|min|max)$/.test(op)) step.unsupported();
  const lanes = parts * type.count;
  const given = (index: number): Value => {
    const word = step.wordFrom(step.operand(first + index), { ...type, widthBits: parts * type.widthBits });
    const values = emitter.split(word, new Array<Type>(lanes).fill(type.element));
    return lanes === 1 ? values[0] : emitter.gather(values);
  };
  const access: Atomic = {
    ...(op === 'cas'
      ? { op: 'cmpxchg', orderings: [ordering, 'monotonic'] }
      : { op: 'atomicrmw', update: updateOf(op, type), orderings: [ordering] }),
    flushes: op === 'add' && type.element === floatType && !keepsSubnormals,
    scope: takeScope(step),
    align: (parts * type.widthBits) / 8,
  };
  const operands = [step.pointer(first), given(1), ...(op === 'cas' ? [given(2)] : [])];
  const result = emitter.emit(
    atomicInstruction(access, lanes === 1 ? type.element : vectorType(lanes, type.element), operands),
  );
  if (first === 0) return;
  const old = op === 'cas' ? emitter.extractValue(result, [0]) : result;
  const values = lanes === 1 ? [old] : Array.from({ length: lanes }, (_, lane) => emitter.extractElement(old, lane));
  step.assign(step.operand(0), concat(values.map(wordOf)), type.signed);
}

function fence(step: Step): void {
  const ordering = step.lookUp(orderings) ?? (step.mnemonic === 'membar' ? 'seq_cst' : 'acq_rel');
  step.emitter.emit(atomicInstruction({ op: 'fence', orderings: [ordering], scope: takeScope(step) }, voidType, []));
}

/** Takes what makes an `ld` or `st` atomic. Undefined for a plain access. */
export function takeAtomicAccess(step: Step, op: 'load' | 'store'): Atomic | undefined {
  const ordering = step.lookUp<Ordering>({ ...orderings, volatile: 'monotonic' });
  return ordering && { op, orderings: [ordering], scope: takeScope(step) };
}

/** The instructions by which threads talk to each other. */
export const collectives: Handlers = {
  bar: barrier,
  barrier,
  shfl: shuffle,
  vote,
  match,
  redux,
  activemask: (step) => step.give(intrinsic(step, 'activemask', step.type().element, [])),
  atom: atomic,
  red: atomic,
  membar: fence,
  fence,
};
