import parseDuration from 'parse-duration';
import { split } from 'shlex';
import { type Dim3, launchProblem } from '../../interp/base/dimensions.ts';
import { InputError } from '../../interp/base/errors.ts';

/** An option given twice takes its last value. */
const last = (value: string | string[]): string => (Array.isArray(value) ? value[value.length - 1] : value);

export interface Valued<T> {
  readonly type: 'string';
  readonly requiresArg: true;
  readonly describe: string;
  readonly coerce: (value: string | string[]) => T;
}

function valued<T>(describe: string, coerce: (value: string | string[]) => T): Valued<T> {
  return { type: 'string', requiresArg: true, describe, coerce };
}

export const text = (describe: string): Valued<string> => valued(describe, last);

/** An option that may be given several times. */
export const texts = (describe: string): Valued<string[]> => valued(describe, (value) => [value].flat());

export const flag = (describe: string): { readonly type: 'boolean'; readonly describe: string } => ({
  type: 'boolean',
  describe,
});

export function wholeNumber(name: string, least: number, describe: string): Valued<number> {
  return valued(describe, (value) => {
    const digits = last(value).replaceAll('_', '');
    const number = /^\d+(?:e\d+)?$/.test(digits) ? Number(digits) : Number.NaN;
    if (Number.isSafeInteger(number) && number >= least) return number;
    throw new InputError(`--${name} needs a whole number of at least ${least}, not '${last(value)}'`);
  });
}

export function amount(name: string, describe: string): Valued<number> {
  return valued(describe, (value) => {
    if (/^\d{1,15}(?:\.\d+)?$/.test(last(value))) return Number(last(value));
    throw new InputError(`--${name} needs a number of at least 0, such as 4 or 0.5, not '${last(value)}'`);
  });
}

export function percent(name: string, describe: string): Valued<number> {
  return valued(describe, (value) => {
    const number = /^\d+(?:\.\d+)?%?$/.test(last(value)) ? Number.parseFloat(last(value)) : Number.NaN;
    if (number <= 100) return number;
    throw new InputError(`--${name} needs a percentage from 0 to 100, not '${last(value)}'`);
  });
}

/** In milliseconds. A bare number is seconds. */
export function duration(name: string, describe: string): Valued<number> {
  return valued(describe, (value) => {
    // The library skips what it does not understand, and would take `1,5h` for 15 hours.
    const isWellFormed = /^(?:\d+(?:\.\d+)?|(?:\d+(?:\.\d+)?(?:ms|[smhd]))+)$/.test(last(value));
    const milliseconds = Math.round((parseDuration(last(value), 's') ?? 0) * 1000);
    if (isWellFormed && milliseconds > 0) return milliseconds;
    throw new InputError(`--${name} needs a time such as 90s, 10m or 1h30m, not '${last(value)}'`);
  });
}

function oneOf<T extends string>(name: string, allowed: readonly T[], word: string): T {
  const found = allowed.find((candidate) => candidate === word);
  if (found === undefined) throw new InputError(`--${name} has no value '${word}'; it takes ${allowed.join(', ')}`);
  return found;
}

export function choice<T extends string>(name: string, allowed: readonly T[], describe: string): Valued<T> {
  return valued(describe, (value) => oneOf(name, allowed, last(value)));
}

/** Given several times, or with commas. */
export function choices<T extends string>(name: string, allowed: readonly T[], describe: string): Valued<T[]> {
  return valued(`${describe}: ${allowed.join(', ')}`, (value) => {
    const words = [value].flat().flatMap((list) => list.split(','));
    return [...new Set(words.map((word) => oneOf(name, allowed, word.trim())))].sort();
  });
}

/** Splits flags into words as a shell would, quotes included, but expands nothing. */
export function flagWords(name: string, describe: string): Valued<string[]> {
  return valued(describe, (value) => {
    try {
      return split([value].flat().join(' '));
    } catch {
      throw new InputError(`--${name} has a quote that is not closed, or ends in a backslash`);
    }
  });
}

/** `2/8`. */
export function shard(describe: string): Valued<{ readonly index: number; readonly of: number }> {
  return valued(describe, (value) => {
    const [index, of] = /^(\d{1,6})\/(\d{1,6})$/.exec(last(value))?.slice(1).map(Number) ?? [];
    if (index < of) return { index, of };
    throw new InputError(`--shard needs I/N with I from 0 to N - 1, such as 0/4, not '${last(value)}'`);
  });
}

/** `256`, `16,16` or `8,8,4`. */
export function sizes(name: 'block' | 'grid', describe: string): Valued<Dim3> {
  return valued(describe, (value) => {
    const [x, y = 1, z = 1, ...rest] = last(value)
      .split(',')
      .map((word) => (/^\s*\d+\s*$/.test(word) ? Number(word) : 0));
    const problem = rest.length > 0 ? 'at most three sizes' : launchProblem(name, [x, y, z]);
    if (!problem) return [x, y, z];
    throw new InputError(`--${name} needs X or X,Y or X,Y,Z with ${problem}, not '${last(value)}'`);
  });
}
