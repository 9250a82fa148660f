import { mark } from '../batch/marks.ts';
import type { BatchResult, MadeUse } from '../batch/result.ts';
import { screening } from './screening.ts';

/** For each thing that a use takes for granted, the old program's uses that would grant it. */
function grantsOf(use: MadeUse, olds: readonly MadeUse[]): MadeUse[][] {
  const own = olds.filter(({ object }) => object === use.object);
  const sized = use.to > use.from ? own.filter(({ from, to }) => to > from) : undefined;
  const written = Array.from({ length: use.writes ? use.to - use.from : 0 }, (_, byte) => use.from + byte);
  return [
    own.filter(({ alignBytes }) => alignBytes >= use.alignBytes),
    ...(sized ? [sized.filter(({ from }) => from <= use.from), sized.filter(({ to }) => to >= use.to)] : []),
    ...written.map((byte) => own.filter(({ writes, from, to }) => writes && from <= byte && byte < to)),
  ];
}

/** Makes suspects of the inputs on which the new program counts on more of the caller's memory than the old one uses. */
export function screenUses(before: BatchResult, after: BatchResult, codes: Uint8Array): void {
  for (const use of after.uses) {
    for (const grants of grantsOf(use, before.uses)) {
      if (grants.some(({ isAlways }) => isAlways)) continue;
      for (let input = 0; input < codes.length; input++) {
        if (use.made[input] === 0 || codes[input] >= screening.suspect || before.status[input] & mark.ub) continue;
        let at = 0;
        while (at < grants.length && grants[at].made[input] === 0) at++;
        if (at === grants.length) codes[input] = screening.suspect;
      }
    }
  }
}
