import type { ScalarType } from '../../ir/types.ts';
import { type FixedConversion, formatted, spellConversion } from '../../semantics/print-format.ts';
import { type Lane, peek } from '../lanes.ts';

/** One character or one number that a run printed. A number is kept as a value, so that LLVM's rules apply to it. */
export interface Printed {
  readonly callee: string;
  /** The name of the object that stands for the `FILE`. */
  readonly stream: string;
  /** How many calls that may use any memory came before it. They may print too. */
  readonly callsBefore: bigint;
  readonly lane: Lane;
  readonly type: ScalarType;
  /** Undefined for a character. */
  readonly conversion?: FixedConversion | 'flush';
}

export const standardOutput = 'standard output';

/** In the behaviour that `peek` sees. Undefined if the text is not known. */
export function exactText({ lane, type, conversion }: Printed): string | undefined {
  const bits = peek(lane);
  if (conversion === 'flush') return '';
  if (typeof bits !== 'bigint') return undefined;
  return conversion ? formatted(conversion, type, bits) : String.fromCharCode(Number(bits));
}

/** A number whose text is not known is shown by its conversion. */
export const textOf = (output: readonly Printed[]): string =>
  output
    .map((each) => exactText(each) ?? (typeof each.conversion === 'object' ? spellConversion(each.conversion) : '?'))
    .join('');
