import type { Bytes } from '../reference/bytes.ts';
import type { RunOutcome } from '../reference/outcome.ts';
import type { VolatileAccess } from '../reference/promises/ledger.ts';

/** Something besides a value that one program does and the other does not, in words. */
export interface EffectDifference {
  readonly kind: 'effect';
  readonly symptom: 'poison' | 'memory' | 'exception' | 'number';
  readonly expected: string;
  readonly actual: string;
}

/** A pass may split and rename the objects that the caller cannot see. */
const placeOf = ({ allocation, offset }: VolatileAccess): string =>
  allocation.visible ? `${allocation.name} at byte ${offset}` : 'a local object';

function describe(access: VolatileAccess | undefined): string {
  if (!access) return 'no more volatile accesses';
  const bytes = `${access.sizeBytes} ${access.sizeBytes === 1 ? 'byte' : 'bytes'}`;
  return `a volatile ${access.writes ? `store of ${bytes} to` : `load of ${bytes} from`} ${placeOf(access)}`;
}

const amongCalls = (access: VolatileAccess): string =>
  `${describe(access)} after ${access.callsBefore} ${access.callsBefore === 1n ? 'call' : 'calls'}`;

/** Volatile accesses keep their number and order, also among unknown calls. `compare` is given what each pair of stores wrote. */
export function matchVolatiles(
  { volatiles: old = [] }: RunOutcome,
  { volatiles: actual, settings }: RunOutcome,
  compare: (old: Bytes, actual: Bytes, access: VolatileAccess) => void,
): EffectDifference | 'split' | undefined {
  // Machine code does not tell which accesses it made.
  if (!actual || settings?.modelled || old.length + actual.length === 0) return undefined;
  for (let index = 0; index < Math.max(old.length, actual.length); index++) {
    const [before, after] = [old.at(index), actual.at(index)];
    const [expected, found] = [describe(before), describe(after)];
    if (expected === found) {
      if (before?.allocation.visible && after && before.callsBefore !== after.callsBefore)
        return { kind: 'effect', symptom: 'memory', expected: amongCalls(before), actual: amongCalls(after) };
      if (before?.bytes && after?.bytes) compare(before.bytes, after.bytes, before);
    } else if (after && before?.splittable) return 'split';
    else return { kind: 'effect', symptom: 'memory', expected, actual: found };
  }
  return undefined;
}

/** A promise about a function without a body that only the new program makes. Some such function breaks it. */
export function newClaim({ claims: old }: RunOutcome, { claims, settings }: RunOutcome): string | undefined {
  for (const [callee, made] of (!settings?.modelled && claims) || []) {
    const known = old?.get(callee);
    const claim = known && [...made].find((each) => !known.has(each));
    if (claim) return `a promise that @${callee} ${claim}`;
  }
  return undefined;
}

/** The caller goes on in the rounding mode that the function leaves behind. */
export function matchRounding(old: RunOutcome, actual: RunOutcome): EffectDifference | undefined {
  if (old.rounding === actual.rounding || !old.rounding || !actual.rounding) return undefined;
  // An unknown callee may have set it, so a difference in the calls says more.
  if (old.kind !== 'returned' || actual.kind !== 'returned' || old.calls.length !== actual.calls.length)
    return undefined;
  const [expected, found] = [old, actual].map(({ rounding }) => `a return with the mode round.${rounding}`);
  return { kind: 'effect', symptom: 'number', expected, actual: found };
}

const endings = { returned: 'a return', exited: 'a call that does not return' } as const;

/** For an old program that is certain never to end, or that returns from a call that the new one takes to be the end. */
export function matchEndings(old: RunOutcome, actual: RunOutcome): EffectDifference | undefined {
  if (actual.kind !== 'returned' && actual.kind !== 'exited') return undefined;
  if (old.endless)
    return { kind: 'effect', symptom: 'number', expected: 'an endless loop', actual: endings[actual.kind] };
  const last = actual.calls.at(-1)?.callee ?? '';
  const goesOn = old.kind === 'returned' && actual.kind === 'exited' && old.claims?.has(last);
  return goesOn
    ? { kind: 'effect', symptom: 'poison', expected: endings.returned, actual: `no return from @${last}` }
    : undefined;
}
