// The `__atomic_*` functions, which clang and `atomic-expand` call for an access that the target has no instruction for.

import type { Ordering } from '../../interp/ir/atomics.ts';
import type { IrFunction } from '../../interp/ir/module.ts';
import { entryOf, type Template } from './template.ts';

/** By C's numbers, in which 1 is `consume`. Any other number is `seq_cst`. */
type Orderings = readonly (Ordering | undefined)[];
const ofUpdate: Orderings = ['monotonic', 'acquire', 'acquire', 'release', 'acq_rel'];
const ofLoad: Orderings = ['monotonic', 'acquire', 'acquire'];
const ofStore: Orderings = ['monotonic', undefined, undefined, 'release'];

/** Ends the block with a branch on a parameter, to the lines for that ordering. In them, `%.x` is a name of their own. */
function inEachOrder(orderings: Orderings, lines: (ordering: Ordering) => string, parameter = 'order'): string {
  const cases = orderings.flatMap((each, number) => (each ? `i32 ${number}, label %${parameter}.${each}` : []));
  const blocks = [...new Set([...orderings, 'seq_cst' as const])].flatMap((each) =>
    each ? `${parameter}.${each}:\n${lines(each).replaceAll('%.', `%${parameter}.${each}.`)}` : [],
  );
  return [`switch i32 %${parameter}, label %${parameter}.seq_cst [${cases.join(' ')}]`, ...blocks].join('\n');
}

/** Those with the size in their names. `place` is the type of their pointers. */
function sized(operation: string, bytes: number, place: string): Template | undefined {
  const type = `i${8 * bytes}`;
  const pointer = place.endsWith('*') ? `${type}*` : 'ptr';
  const typed = (name: string): string => `%${name} = bitcast ${place} %${name}.given to ${pointer}`;
  const define = (result: string, parameters: string, ...lines: string[]): Template =>
    `${result} @NAME(${place} %place.given, ${parameters}) {\n${typed('place')}\n${lines.join('\n')}\n}`;
  const [address, align] = [`${pointer} %place`, `align ${bytes}`];
  const loading = (order: Ordering): string => `%.old = load atomic ${type}, ${address} ${order}, ${align}`;
  if (operation === 'load')
    return define(
      type,
      'i32 %order',
      inEachOrder(ofLoad, (order) => `${loading(order)}\nret ${type} %.old`),
    );
  const withValue = `${type} %value, i32 %order`;
  if (operation === 'store')
    return define(
      'void',
      withValue,
      inEachOrder(ofStore, (order) => `store atomic ${type} %value, ${address} ${order}, ${align}\nret void`),
    );
  if (operation === 'compare_exchange')
    return define(
      'i1',
      `${place} %expected.given, ${withValue}, i32 %failure`,
      typed('expected'),
      `%wanted = load ${type}, ${pointer} %expected, align 1`,
      inEachOrder(
        ofUpdate,
        (order) => `%.pair = cmpxchg ${address}, ${type} %wanted, ${type} %value ${order} monotonic, ${align}
%.isSame = extractvalue { ${type}, i1 } %.pair, 1
br i1 %.isSame, label %same, label %differs`,
      ),
      'same:\nret i1 true\ndiffers:',
      inEachOrder(
        ofLoad,
        (order) => `${loading(order)}\nstore ${type} %.old, ${pointer} %expected, align 1\nret i1 false`,
        'failure',
      ),
    );
  const update = operation === 'exchange' ? 'xchg' : /^fetch_(add|sub|and|x?or|nand)$/.exec(operation)?.[1];
  const updating = (order: Ordering): string =>
    `%.old = atomicrmw ${update} ${address}, ${type} %value ${order}, ${align}\nret ${type} %.old`;
  return update && define(type, withValue, inEachOrder(ofUpdate, updating));
}

/** Those for any size. The bytes are copied, and an atomic access of the first stands for the ordering. */
function generic(operation: string, size: string, pointer: string): Template | undefined {
  const memmove = `void @llvm.memmove.${pointer === 'ptr' ? 'p0.p0' : 'p0i8.p0i8'}.${size}`;
  const copy = (to: string, from: string): string =>
    `call ${memmove}(${pointer} %${to}, ${pointer} %${from}, ${size} %size, i1 false)`;
  const define = (result: string, pointers: readonly string[], body: string, more = ''): Template =>
    `${result} @NAME(${size} %size, ${['place', ...pointers].map((name) => `${pointer} %${name}`).join(', ')}, i32 %order${more}) {
entry:
${body}
}
declare ${memmove}(${pointer}, ${pointer}, ${size}, i1)`;
  const address = `${pointer} %place`;
  const first = `%first = load i8, ${pointer} %value, align 1`;
  const exchanging = (rest: string): string =>
    `${first}\n${inEachOrder(ofUpdate, (order) => `%.byte = atomicrmw xchg ${address}, i8 %first ${order}, align 1\n${rest}`)}`;
  const loading = (result: string, parameter?: string): string =>
    inEachOrder(ofLoad, (order) => `%.byte = load atomic i8, ${address} ${order}, align 1\nret ${result}`, parameter);
  const storing = (order: Ordering): string =>
    `store atomic i8 %first, ${address} ${order}, align 1\n${copy('place', 'value')}\nret void`;
  const bodies: Readonly<Record<string, Template>> = {
    load: define('void', ['result'], `${copy('result', 'place')}\n${loading('void')}`),
    store: define('void', ['value'], `${first}\n${inEachOrder(ofStore, storing)}`),
    // The result may be where the value is.
    exchange: define(
      'void',
      ['value', 'result'],
      `%old = alloca i8, ${size} %size
${copy('old', 'place')}
${exchanging(`${copy('place', 'value')}\n${copy('result', 'old')}\nret void`)}`,
    ),
    compare_exchange: define(
      'i1',
      ['expected', 'value'],
      `br label %compare
compare:
%at = phi ${size} [0, %entry], [%next, %step]
%found.at = getelementptr i8, ${address}, ${size} %at
%wanted.at = getelementptr i8, ${pointer} %expected, ${size} %at
%found = load i8, ${pointer} %found.at, align 1
%wanted = load i8, ${pointer} %wanted.at, align 1
%isSame = icmp eq i8 %found, %wanted
br i1 %isSame, label %step, label %differs
step:
%next = add ${size} %at, 1
%isLast = icmp eq ${size} %next, %size
br i1 %isLast, label %same, label %compare
differs:
${copy('expected', 'place')}
${loading('i1 false', 'failure')}
same:
${exchanging(`${copy('place', 'value')}\nret i1 true`)}`,
      ', i32 %failure',
    ),
  };
  return entryOf(bodies, operation);
}

export function libatomic({ name, parameters }: IrFunction): Template | undefined {
  const [, operation, bytes] = /^__atomic_(\w+?)(?:_(1|2|4|8|16))?$/.exec(name) ?? [];
  if (!operation) return undefined;
  const [first, second] = parameters.map(({ type }) => type.text);
  const pointer = bytes ? first : second;
  if (pointer !== 'ptr' && pointer !== 'i8*') return undefined;
  if (bytes) return sized(operation, Number(bytes), pointer);
  return /^i\d+$/.test(first) ? generic(operation, first, pointer) : undefined;
}
