import { plural } from '../system/words.ts';
import type { Explanation, TraceLine } from '../triage/explanation.ts';

/** A column is cut to this width; longer lines then push their neighbours along. */
const widestColumn = 64;

function rowsOf({ code, value, parts, chosen }: TraceLine): string[] {
  return [
    `${parts ? '>' : ' '} ${code}`,
    ...(value === undefined ? [] : [`      = ${value}${chosen ? ', by choice' : ''}`]),
  ];
}

export const nameIn = ({ code }: TraceLine): string => /^(?:%\S+|\S+:$|ret\b)/.exec(code)?.[0] ?? code;

/** Lines that define the same name stand level. */
function sideBySide(before: readonly TraceLine[], after: readonly TraceLine[]): string[] {
  const left = ['  before'];
  const right = ['  after'];
  const level = (): void => {
    while (left.length < right.length) left.push('');
    while (right.length < left.length) right.push('');
  };
  let next = 0;
  for (const line of before) {
    const twin = after.findIndex((other, index) => index >= next && nameIn(other) === nameIn(line));
    if (twin >= 0) {
      right.push(...after.slice(next, twin).flatMap(rowsOf));
      level();
      right.push(...rowsOf(after[twin]));
      next = twin + 1;
    }
    left.push(...rowsOf(line));
  }
  right.push(...after.slice(next).flatMap(rowsOf));
  level();
  const width = Math.min(widestColumn, Math.max(...left.map(({ length }) => length)));
  return left.map((row, index) => `${row.padEnd(width)} | ${right[index]}`.trimEnd());
}

/** `lines` are the input and the two results. */
export function describeExplanation(
  lines: readonly string[],
  { before, after, parting, ulps, cause }: Explanation,
): string {
  return [
    ...lines,
    ...(ulps === undefined ? [] : [`distance  ${plural(ulps, 'ulp')}`]),
    '',
    ...(after.length > 0 ? sideBySide(before, after) : before.flatMap(rowsOf)),
    '',
    ...(parting === undefined ? [] : [`The first difference is at ${parting}.`]),
    cause,
  ].join('\n');
}
