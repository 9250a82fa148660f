import { flat } from '../base/lists.ts';
import { type FloatFormat, isNan } from '../float/format.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { Choice, type Lane, Pending, type Settled, Unrounded } from './lanes.ts';
import type { AbstractMachine } from './machine.ts';

/** Every result that an operation permits for settled operands, without repeats, the usual one first. */
type Permitted = (operands: readonly Settled[]) => readonly Settled[];

/** Past this many combinations of open choices, one of them is made. */
const combinationLimit = 256;

export function sameSettled(a: Settled, b: Settled): boolean {
  if (!(a instanceof Unrounded && b instanceof Unrounded)) return a === b;
  return a.bits === b.bits && a.exact.significand === b.exact.significand && a.exact.exponent === b.exact.exponent;
}

const sameSet = (a: readonly Settled[], b: readonly Settled[]): boolean =>
  a.length === b.length && a.every((value) => b.some((other) => sameSettled(value, other)));

export function allNans(format: FloatFormat, values: readonly Settled[]): values is readonly bigint[] {
  return values.every((value) => typeof value === 'bigint' && isNan(format, value));
}

function pending(choice: Choice, options: readonly Settled[], nanFormat: FloatFormat | undefined): Lane {
  const hasNan = nanFormat && options.some((option) => typeof option === 'bigint' && isNan(nanFormat, option));
  if (!hasNan && options.every((option) => sameSettled(option, options[0]))) return options[0];
  return new Pending(choice, options, hasNan ? nanFormat : undefined);
}

/** The permitted results for each combination of the open choices. */
function tabulate(
  operands: readonly (Settled | Pending)[],
  open: readonly Pending[],
  permitted: Permitted,
): (readonly Settled[])[] {
  const count = open.reduce((product, lane) => product * lane.options.length, 1);
  const table: (readonly Settled[])[] = [];
  for (let combination = 0; combination < count; combination++) {
    let rest = combination;
    for (const { choice, options } of open) {
      choice.taken = rest % options.length;
      rest = Math.floor(rest / options.length);
    }
    const values = operands.map((lane) => (lane instanceof Pending ? lane.options[lane.choice.taken] : lane));
    table.push(values.includes(POISON) ? [POISON] : permitted(values));
  }
  for (const { choice } of open) choice.taken = -1;
  return table;
}

/**
 * Applies an operation to lanes that may wait for choices, and makes a choice only if the result cannot be described
 * without it. Otherwise thirty operations on a NaN or an `nsz` zero would fork the run 2^30 ways.
 * NaNs of `nanFormat` among the results count as computed.
 */
export function combine(
  machine: AbstractMachine,
  site: object,
  operands: readonly (Settled | Pending)[],
  permitted: Permitted,
  nanFormat: FloatFormat | undefined,
): Lane {
  const open: Pending[] = [];
  for (const lane of operands) {
    if (lane instanceof Pending && lane.choice.taken < 0 && !open.some(({ choice }) => choice === lane.choice)) {
      open.push(lane);
    }
  }
  for (; ; machine.take(open.shift() as Pending)) {
    if (open.reduce((product, lane) => product * lane.options.length, 1) > combinationLimit) continue;
    const table = tabulate(operands, open, permitted);
    // Each combination is as much work as an instruction, and the budgets must see it.
    machine.stepsLeft -= table.length - 1;
    if (table.every((results) => results === table[0] || sameSet(results, table[0]))) {
      return pending(new Choice(site), table[0], nanFormat);
    }
    if (open.length === 1 && table.every((results) => results.length === 1)) {
      return pending(
        open[0].choice,
        table.map((results) => results[0]),
        nanFormat,
      );
    }
    if (nanFormat && table.every((results) => results.length > 1 && allNans(nanFormat, results))) {
      return pending(new Choice(site), [...new Set(flat(table))], nanFormat);
    }
  }
}
