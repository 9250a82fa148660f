import { plural } from '../system/words.ts';
import type { LitSummary } from './plan.ts';
import type { UnusedLine } from './test-reader.ts';

export const describeUnused = ({ file, line, reason }: UnusedLine): string =>
  `${file}${line === undefined ? '' : `:${line}`}: ${reason}`;

/** Why the lines that are not judged keep a run from being green. `accepted` are those that a baseline knows. */
export function shortfallsOfLines(
  { judged, unused }: LitSummary,
  minDecided: number | undefined,
  accepted: (line: UnusedLine) => boolean = () => false,
): string[] {
  const open = unused.filter((line) => !accepted(line));
  const refused = new Set(open.filter(({ kind }) => kind === 'refused').map(({ file, line }) => `${line} ${file}`));
  const isMostRefused = refused.size > judged && minDecided !== 0;
  return [
    ...(judged === 0 ? ['nothing was checked: no RUN line can be used'] : []),
    ...(judged > 0 && isMostRefused
      ? [`the tools refuse ${plural(refused.size, 'RUN line')}, and only ${judged} can be judged`]
      : []),
    ...open.filter(({ kind }) => kind === 'failed').map(describeUnused),
  ];
}
