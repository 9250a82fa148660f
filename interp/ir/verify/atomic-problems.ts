import { type Atomic, accessedBy, atomicResultType, floatUpdates, type Ordering } from '../atomics.ts';
import type { Call } from '../instructions.ts';
import { elementOf, sameType, type Type } from '../types.ts';

const forbidden: Readonly<Record<Atomic['op'], readonly Ordering[]>> = {
  load: ['release', 'acq_rel'],
  store: ['acquire', 'acq_rel'],
  atomicrmw: ['unordered'],
  cmpxchg: ['unordered'],
  fence: ['unordered', 'monotonic'],
};

function takes({ op, update }: Atomic, type: Type): boolean {
  const element = elementOf(type);
  const { kind } = element;
  if (
    kind !== 'pointer' &&
    !((kind === 'int' || kind === 'float') && /^(?:8|16|32|64|128)$/.test(`${element.widthBits}`))
  )
    return false;
  if (op === 'load' || op === 'store') return true;
  if (floatUpdates.some((word) => word === update)) return kind === 'float';
  if (type.kind === 'vector') return false;
  return update === 'xchg' || kind === 'int' || (op === 'cmpxchg' && kind === 'pointer');
}

export function atomicProblem(atomic: Atomic, call: Call): string | undefined {
  const { op, update, orderings, align } = atomic;
  const [ordering, onFailure] = orderings;
  const banned = [
    forbidden[op].includes(ordering) && ordering,
    [...forbidden.load, 'unordered'].includes(onFailure) && onFailure,
  ];
  if (banned.some(Boolean)) return `this ${op} cannot have the ordering ${banned.find(Boolean)}`;
  if (op === 'fence') return undefined;
  const [address, ...values] = call.operands;
  const accessed = accessedBy(call);
  if (address?.type.kind !== 'pointer') return `${op} needs a pointer, not ${address?.type.text}`;
  if (!align && (op === 'load' || op === 'store')) return `an atomic ${op} needs an alignment`;
  const fits =
    takes(atomic, accessed) &&
    values.every(({ type }) => sameType(type, accessed)) &&
    sameType(call.type, atomicResultType(atomic, accessed));
  return fits ? undefined : `${update ? `${op} ${update}` : `an atomic ${op}`} cannot take ${accessed.text}`;
}
