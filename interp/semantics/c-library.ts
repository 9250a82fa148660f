import type { Call } from '../ir/instructions.ts';
import type { Type } from '../ir/types.ts';

// The library functions that allocate or print, by what each argument is.

/** `out` takes the pointer in place of the result; `number` and `pointer` are arguments that change nothing. */
export type HeapRole = 'size' | 'count' | 'align' | 'freed' | 'out' | 'number' | 'pointer';

/** An object may be freed only by a function of the family that allocated it. */
export type HeapFamily = 'malloc' | 'operator new' | 'operator new[]' | '__rust_alloc';

/** It allocates if it has a `size`, and frees what `freed` points to. With both, it copies the contents. */
export interface HeapFunction {
  readonly kind: 'heap';
  readonly roles: readonly HeapRole[];
  readonly family: HeapFamily;
  readonly zeroes?: true;
  /** The least alignment of its result. */
  readonly alignBytes: number;
}

export type PrintRole = 'stream' | 'format' | 'string' | 'line' | 'character' | 'data' | 'size' | 'count' | 'number';

/** Without a `stream`, it prints to standard output. With nothing else, it flushes. */
export interface PrintFunction {
  readonly kind: 'print';
  readonly roles: readonly PrintRole[];
}

/** That of `max_align_t` on 64-bit targets, which no other target exceeds. */
const mallocAlignment = 16;

const c = (...roles: HeapRole[]): HeapFunction => ({
  kind: 'heap',
  roles,
  family: 'malloc',
  alignBytes: mallocAlignment,
});
const rust = (...roles: HeapRole[]): HeapFunction => ({ kind: 'heap', roles, family: '__rust_alloc', alignBytes: 1 });
const print = (...roles: PrintRole[]): PrintFunction => ({ kind: 'print', roles });

const bySymbol = new Map<string, HeapFunction | PrintFunction>(
  Object.entries({
    malloc: c('size'),
    calloc: { ...c('count', 'size'), zeroes: true },
    realloc: c('freed', 'size'),
    reallocarray: c('freed', 'count', 'size'),
    aligned_alloc: c('align', 'size'),
    memalign: c('align', 'size'),
    posix_memalign: c('out', 'align', 'size'),
    free: c('freed'),
    __rust_alloc: rust('size', 'align'),
    __rust_alloc_zeroed: { ...rust('size', 'align'), zeroes: true },
    __rust_realloc: rust('freed', 'number', 'align', 'size'),
    __rust_dealloc: rust('freed', 'number', 'number'),
    __rust_no_alloc_shim_is_unstable_v2: rust(),
    printf: print('format'),
    iprintf: print('format'),
    __small_printf: print('format'),
    __printf_chk: print('number', 'format'),
    fprintf: print('stream', 'format'),
    fiprintf: print('stream', 'format'),
    __small_fprintf: print('stream', 'format'),
    __fprintf_chk: print('stream', 'number', 'format'),
    puts: print('line'),
    fputs: print('string', 'stream'),
    putchar: print('character'),
    putc: print('character', 'stream'),
    fputc: print('character', 'stream'),
    fwrite: print('data', 'size', 'count', 'stream'),
    fflush: print('stream'),
  }),
);

/** C++'s `operator new` and `operator delete`, but for the placement forms. */
function cxxOperator(symbol: string): HeapFunction | undefined {
  const found = /^_Z(?:(n[wa][jm])|d[la]Pv([jm])?)(St11align_val_t)?(RKSt9nothrow_t)?$/.exec(symbol);
  if (!found) return undefined;
  const [, isNew, isSized, isAligned, isNothrow] = found;
  const roles = [isNew ? 'size' : 'freed', isSized && 'number', isAligned && (isNew ? 'align' : 'number')];
  const family = /^_Z[nd]a/.test(symbol) ? 'operator new[]' : 'operator new';
  return { ...c(...([...roles, isNothrow && 'pointer'].filter(Boolean) as HeapRole[])), family };
}

const plainSymbol = (symbol: string): string =>
  /^_RNv\w+_7___rustc\d+_(__rust_\w+)$/.exec(symbol)?.[1] ?? symbol.replace(/_unlocked$/, '');

export const libraryFunctionNamed = (symbol: string): HeapFunction | PrintFunction | undefined =>
  bySymbol.get(plainSymbol(symbol)) ?? cxxOperator(symbol);

const pointerRoles = /^(?:freed|out|pointer|stream|format|string|line|data)$/;

function resultKind({ kind, roles }: HeapFunction | PrintFunction): Type['kind'] {
  if (kind === 'print' || roles.includes('out')) return 'int';
  return roles.includes('size') ? 'pointer' : 'void';
}

/** Undefined unless the call has the types of the library's function. With others, it is of the program's own. */
export function libraryFunctionOf(symbol: string, { operands, type }: Call): HeapFunction | PrintFunction | undefined {
  const found = libraryFunctionNamed(symbol);
  if (!found || type.kind !== resultKind(found)) return undefined;
  const roles: readonly string[] = found.roles;
  const fits =
    (operands.length === roles.length || roles.includes('format')) &&
    roles.every((role, at) => operands[at]?.type.kind === (pointerRoles.test(role) ? 'pointer' : 'int'));
  return fits ? found : undefined;
}

/** The owner of the input that says which of a run's allocations fails, counted from 1. With 0, none does. */
export const failingAllocation = 'failing allocation';

/** Whether the call allocates, and may tell its caller that it could not. A plain `operator new` throws instead. */
export function mayFail(symbol: string, call: Call): boolean {
  const found = libraryFunctionOf(symbol, call);
  const isPromised = call.site.resultAttributes.some(({ name }) => name === 'nonnull' || name === 'dereferenceable');
  const throws = symbol.startsWith('_Zn') && !symbol.includes('nothrow');
  return found?.kind === 'heap' && found.roles.includes('size') && !isPromised && !throws;
}
