import type { Input, InputBatch } from '../signature/inputs.ts';
import type { Judgement, Mismatch } from './judge.ts';
import { countCodes, indicesWith, screening } from './screening.ts';
import { symptomOf } from './symptom.ts';

/** Asks the reference about input `index` of a batch. */
export type Decide = (input: Input, maxSteps: number, index: number) => Judgement;

export interface FailingInput {
  readonly input: Input;
  readonly mismatch: Mismatch;
  readonly witnesses?: Witnesses;
}

/** Inputs of one pair of programs, which a suspected cause must also account for. */
export interface Witnesses {
  /** Each gives a wrong number. */
  readonly wrong: readonly FailingInput[];
  readonly right: readonly Input[];
}

const witnessesWanted = { wrong: 12, right: 256 } as const;
/** How many inputs are judged to find them. Long runs get fewer. */
const tries = { most: 48, fewest: 4, steps: 50_000 } as const;

/** Up to `count` items from all over a list. Searches go through their values in order, so even steps would meet few. */
export function scattered<T>(items: ArrayLike<T>, count: number): T[] {
  if (items.length <= count) return Array.from(items);
  const places = Array.from({ length: count }, (_, at) =>
    Math.floor((((at + 1) * 0.618_033_988_75) % 1) * items.length),
  );
  return [...new Set(places)].map((place) => items[place]);
}

/** Those of one batch. `steps` is what a failing run took. */
export function witnessesIn(
  batch: InputBatch,
  codes: Uint8Array | undefined,
  decide: Decide,
  steps: number,
): Witnesses {
  const given = codes ?? new Uint8Array(batch.count).fill(screening.suspect);
  const counts = countCodes(given);
  const some = (code: number, count: number): number[] => scattered(indicesWith(given, code, counts[code]), count);
  const count = Math.max(tries.fewest, Math.min(tries.most, Math.floor(tries.steps / (steps + 1))));
  const wrong: FailingInput[] = [];
  const right = some(
    screening.agree,
    Math.min(
      witnessesWanted.right,
      Math.max(tries.fewest, Math.floor(tries.steps / (8 * (steps + batch.slots.length + 1)))),
    ),
  ).map((index) => batch.row(index));
  for (const index of [...some(screening.suspect, count), ...some(screening.excusable, count)].slice(0, count)) {
    const input = batch.row(index);
    const judgement = decide(input, 1000 + 8 * steps, index);
    if (judgement.kind === 'agree' && right.length < witnessesWanted.right) right.push(input);
    if (judgement.kind === 'mismatch' && symptomOf(judgement) === 'number') wrong.push({ input, mismatch: judgement });
    if (wrong.length === witnessesWanted.wrong) break;
  }
  return { wrong, right };
}
