import { type Atomic, atomicNamed, type Update } from '../ir/atomics.ts';
import { unmangled } from './callees.ts';

/** An atomic instruction, or a function that does the same. A `cmpxchg` whose result is no struct gives the old value. */
export interface AtomicFunction extends Atomic {
  /** For one that takes no value: what it adds. */
  readonly amount?: bigint;
}

const relaxed = ['monotonic'] as const;
const updating = (update: string): Atomic => ({ op: 'atomicrmw', update: update as Update, orderings: relaxed });
const exchanging: Atomic = { op: 'cmpxchg', orderings: [...relaxed, ...relaxed] };
const fence: Atomic = { op: 'fence', orderings: ['seq_cst'] };

function ofNvvm(name: string): Atomic | undefined {
  if (/^membar\.(?:cta|gl|sys)$/.test(name)) return { ...fence, scope: { cta: 'block', gl: 'device' }[name.slice(7)] };
  const [, operation, number] =
    /^atomic\.(?:load\.)?(add|inc|dec|exch|max|min|and|or|xor|cas)\.(?:gen\.)?(f|i|32)/.exec(name) ?? [];
  if (!operation || operation === 'cas') return operation ? exchanging : undefined;
  const update =
    { inc: 'uinc_wrap', dec: 'udec_wrap', exch: 'xchg' }[operation] ?? (number === 'f' ? 'fadd' : operation);
  // These stand for PTX's own instruction.
  return { ...updating(update), flushes: update === 'fadd' && /\.gen\.f\.\w+\.f32/.test(name) };
}

function ofOpenCl(overload: string): AtomicFunction | undefined {
  if (/^(?:(?:read_|write_)?mem_fence|atomic_work_item_fence) /.test(overload)) return fence;
  const [, operation, parameters] =
    /^atom(?:ic)?_(?:fetch_)?(add|sub|xchg|exchange|inc|dec|cmpxchg|min|max|and|or|xor|load|store)(?:_explicit)? (.*)$/.exec(
      overload,
    ) ?? [];
  if (!operation || operation === 'cmpxchg') return operation ? exchanging : undefined;
  if (operation === 'load' || operation === 'store') return { op: operation, orderings: relaxed };
  if (operation === 'inc' || operation === 'dec') return { ...updating('add'), amount: operation === 'inc' ? 1n : -1n };
  if (operation === 'xchg' || operation === 'exchange') return updating('xchg');
  const pointee = /^P(?:U\dAS\d)?V?(?:U7_Atomic)?(Dh|[fdijlm])/.exec(parameters)?.[1];
  if (!pointee) return undefined;
  if (/Dh|[fd]/.test(pointee)) return updating(`f${operation}`);
  return updating(/^m/.test(operation) && /[jm]/.test(pointee) ? `u${operation}` : operation);
}

/** What a call of a function without a body does, if it is an atomic access or a fence. */
export function atomicFunction(callee: string): AtomicFunction | undefined {
  if (callee.startsWith('llvm.'))
    return callee.startsWith('llvm.nvvm.') ? ofNvvm(callee.slice(10)) : atomicNamed(callee);
  const overload = unmangled(callee);
  return overload ? ofOpenCl(overload) : undefined;
}
