import type { Deviation, Device } from '../reference/bounds/approximate-instruction.ts';
import type { Judgement, Mismatch } from './judge.ts';

// An approximate instruction is some function within its bounds, and the same one for both programs. So they are run
// on a device that picks such a function. Bounds are needed only where one uses an instruction and the other does not.

type Trial = (device: Device) => Judgement;
type Deviations = (use: string) => Deviation;

const deviations = ['low', 'none', 'high'] as const;

/** On it, programs agree only if they do not count on an instruction being better than its bounds. */
const uneven: Deviations = (use) => {
  let hash = 0;
  for (let at = 0; at < use.length; at++) hash = Math.imul(hash ^ use.charCodeAt(at), 0x9e37_79b1);
  return deviations[(hash >>> 8) % deviations.length];
};

export const newApproximation = 'only the new program approximates';

const incomplete = (judgement: Judgement): Judgement =>
  judgement.kind === 'agree' ? { ...judgement, complete: false } : judgement;

const hasExactOldValues = ({ before, differences }: Mismatch): boolean =>
  !before.narrowed && differences.every((difference) => difference.kind !== 'value' || !difference.bounds);

/** `isAffected` tells whether an approximate instruction ran. */
function judgeOn(deviationOf: Deviations, trial: Trial): { judgement: Judgement; isAffected: boolean } {
  let uses: Record<'old' | 'new', Set<string>> | undefined;
  const first = trial((side, use) => {
    uses ??= { old: new Set(), new: new Set() };
    uses[side].add(use);
    return deviationOf(use);
  });
  return uses
    ? { judgement: incomplete(judgeUses(first, uses.old, uses.new, deviationOf, trial)), isAffected: true }
    : { judgement: first, isAffected: false };
}

function judgeUses(
  first: Judgement,
  old: ReadonlySet<string>,
  made: ReadonlySet<string>,
  deviationOf: Deviations,
  trial: Trial,
): Judgement {
  const added = [...made].find((use) => !old.has(use));
  const isDropped = [...old].some((use) => !made.has(use));
  if (first.kind === 'vacuous' || first.kind === 'gave-up') return first;
  if (added === undefined && (first.kind !== 'mismatch' || !isDropped)) return first;
  const apart = (deviation: Deviation | undefined): Judgement =>
    trial((_, use) => (old.has(use) && made.has(use) ? deviationOf(use) : deviation));
  const bounded = apart(undefined);
  // The sample of a bounded value is only one result of many.
  const isLucky = bounded.kind === 'agree' && first.kind === 'mismatch' && !isDropped && hasExactOldValues(first);
  if (!isLucky && bounded.kind !== 'undecided' && bounded.kind !== 'open') return bounded;
  // Bounds know nothing of a later rounding or correction that removes the error.
  if (first.kind === 'agree' && deviations.every((deviation) => apart(deviation).kind === 'agree')) return first;
  if (added === undefined || isDropped || bounded.kind === 'open' || first.kind === 'undecided') return bounded;
  // Nor do they follow a branch on the value. No error mends a result that is wrong at both ends and between them.
  const isWrong = (judgement: Judgement): boolean => judgement.kind === 'mismatch' && hasExactOldValues(judgement);
  if (isWrong(first) && deviations.every((deviation) => isWrong(apart(deviation)))) return first;
  const reason = `${newApproximation} a value, and the error that ${added.split(' ')[0]} may have changes the result`;
  return { kind: 'undecided', reason };
}

/** Judges one input on as many devices as it takes. Without an approximate instruction, that is one. */
export function judgeOnDevices(trial: Trial): Judgement {
  const { judgement, isAffected } = judgeOn(uneven, trial);
  if (judgement.kind !== 'mismatch' || !isAffected) return judgement;
  // An error that we made up is no evidence, and a compiler may fold an instruction to its true value.
  const ideal = judgeOn(() => 'none', trial).judgement;
  if (ideal.kind === 'mismatch') return ideal;
  return {
    kind: 'undecided',
    reason: 'they differ only if an approximate instruction has the error that its ISA allows it',
  };
}
