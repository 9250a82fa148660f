import { Indeterminate, Pending } from '../reference/lanes.ts';
import { exactText, type Printed, standardOutput, textOf } from '../reference/library/output.ts';
import { spellConversion } from '../semantics/print-format.ts';
import type { EffectDifference } from './promise-match.ts';

/** So many characters are shown on each side of the first that differs. */
const context = 32;

const formOf = ({ conversion }: Printed): string =>
  typeof conversion === 'object' ? spellConversion(conversion) : (conversion ?? '');

const isOpen = (each: Printed): boolean =>
  each.lane instanceof Indeterminate || each.lane instanceof Pending || exactText(each) === undefined;

/** Whether only the rules for values can tell the two apart. */
const isAlike = (old: Printed, actual: Printed): boolean =>
  old.stream === actual.stream &&
  old.callsBefore === actual.callsBefore &&
  old.type.text === actual.type.text &&
  formOf(old) === formOf(actual) &&
  (old.conversion !== undefined || old.lane === actual.lane || isOpen(old) || isOpen(actual));

/** The text, with a note wherever it goes to another stream, is flushed, or follows a call that may print. */
function transcript(output: readonly Printed[]): string {
  const parts = output.map((each, at) => {
    const { stream = standardOutput, callsBefore = 0n }: Partial<Printed> = output[at - 1] ?? {};
    const notes = [
      each.callsBefore === callsBefore ? '' : `<after call ${each.callsBefore}>`,
      each.stream === stream ? '' : `<to ${each.stream}>`,
      each.conversion === 'flush' ? '<flush>' : '',
    ];
    return notes.join('') + textOf([each]);
  });
  return parts.join('');
}

/**
 * Compares what two runs printed, however it was split into calls. `compare` is given each pair of values if the two
 * have one form. Otherwise their texts are compared, and are `open` if they differ at what may have another text.
 */
export function matchOutput(
  old: readonly Printed[],
  actual: readonly Printed[],
  compare: (old: Printed, actual: Printed) => void,
): EffectDifference | 'open' | undefined {
  const unlike = old.findIndex((each, at) => at >= actual.length || !isAlike(each, actual[at]));
  const alike = unlike < 0 ? old.length : unlike;
  for (let at = 0; at < alike; at++) compare(old[at], actual[at]);
  if (alike === old.length && alike === actual.length) return undefined;
  const [expected, found] = [transcript(old), transcript(actual)];
  const starts = [old, actual].map((output) => transcript(output.slice(0, alike)).length);
  let same = 0;
  while (starts[0] + same < expected.length && expected[starts[0] + same] === found[starts[1] + same]) same++;
  const [ends, sides] = [
    [expected, found].map((text, side) => starts[side] + same === text.length),
    [old, actual].map((output) => output.slice(alike, alike + same + 1)),
  ];
  // A number that one program prints as text may be the other's, whatever its sample is.
  const mayBeFolded = sides.every((rest) => rest.length > 0) && sides[0].some(isOpen);
  if (ends.every(Boolean)) return sides.flat().some(isOpen) ? 'open' : undefined;
  if (mayBeFolded && !ends.some(Boolean)) return 'open';
  const shown = (text: string, side: number): string => {
    const at = starts[side] + same;
    return `the output ${JSON.stringify(text.slice(Math.max(0, at - context), at + context))}`;
  };
  return { kind: 'effect', symptom: 'number', expected: shown(expected, 0), actual: shown(found, 1) };
}
