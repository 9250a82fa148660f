import { FastRandom } from '../../fuzz/inputs/fast-random.ts';
import { copyFromPool, specialValues } from '../../fuzz/inputs/pools.ts';
import { searchInputs } from '../../fuzz/inputs/search.ts';
import { randomFor } from '../../fuzz/random.ts';
import { thorough } from '../../interp/refinement/effort.ts';
import { type FailingInput, scattered } from '../../interp/refinement/failing-inputs.ts';
import { certaintyOf, severityOf, symptomOf } from '../../interp/refinement/symptom.ts';
import { type Input, InputBatch, type InputSlot, type InputValue, slotsOf } from '../../interp/signature/inputs.ts';
import { checkTogether } from '../check/check.ts';
import type { Finding } from '../check/finding.ts';
import { listedInputs } from '../check/input-source.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { unlessRefused } from '../system/errors.ts';
import { type Cause, causeOf, type MismatchClass } from './cause.ts';
import type { Failure } from './failure.ts';
import type { Reduction } from './reduction.ts';
import { laneSlotsOf, unplainLanes, withPlainLanes } from './simplest-input.ts';
import { onTieIfAny } from './small-ties.ts';
import { judgeOf, stepsLike } from './witnesses.ts';

/** What a finding's two programs do on many inputs. */
export interface Survey {
  readonly wrong: readonly FailingInput[];
  /** The old program may have UB or give poison on some. */
  readonly others: readonly Input[];
  /** False if it only looked for a plainer input. */
  readonly isBroad: boolean;
}

/** How many inputs each of a survey's three parts has. A long run gets fewer, or no survey. */
const partSize = { most: 400, fewest: 48, steps: 16_000 } as const;
/** The special values that are put into each slot in turn: zeros, ones, infinities and NaNs. */
const firstSpecials = 12;
/** A fit of these is no coincidence, and says all there is to say. */
const settledClasses: readonly MismatchClass[] = [
  'contraction',
  'double-rounding',
  'excess-precision',
  'remainder',
  'split-fma',
  'accuracy',
];

function special(slot: InputSlot, index: number): InputValue {
  const pool = specialValues(slot.type);
  const batch = new InputBatch([slot], 1);
  copyFromPool(pool, index % (pool.words.length / pool.stride), batch.columns[0], 0);
  return batch.get(0, 0);
}

/** With each vector's lanes moved along by one distance. */
const rotated = (slots: readonly InputSlot[], input: Input, distance: number): Input =>
  input.map((value, slot) => {
    const own = slots[slot].role === 'argument' ? slotsOf(slots, 'argument', slots[slot].owner) : [];
    const source = own[(own.indexOf(slot) + distance) % own.length];
    return slots[source]?.type === slots[slot].type ? input[source] : value;
  });

/** An input with one change. A condition that only the first failing inputs share fails on some of these. */
function mutated(slots: readonly InputSlot[], input: Input, sample: readonly Input[], rng: FastRandom): Input {
  const at = rng.below(slots.length);
  const { type, choices, role } = slots[at];
  const value = input[at];
  const kind = rng.below(10);
  if (kind >= 8) {
    // All is new but one slot, or one lane of each argument.
    const other = sample[rng.below(sample.length)];
    const isKept = (slot: number): boolean =>
      slot === at || (kind === 8 ? rng.chance(25) : slots[slot].index === slots[at].index);
    return input.map((own, slot) => (isKept(slot) ? own : other[slot]));
  }
  if (kind === 0 && role === 'argument' && laneSlotsOf(slots).length > 0)
    return rotated(slots, input, rng.between(1, 15));
  if (choices || value === 'poison' || kind < 3) return input.with(at, sample[rng.below(sample.length)][at]);
  if (kind < 5) return input.with(at, special(slots[at], rng.below(kind === 3 ? firstSpecials : 1024)));
  if (kind < 7) return input.with(at, value ^ (1n << BigInt(rng.below(type.widthBits))));
  // Many faults stay when all signs turn, or those of some operands.
  return input.map((other, slot) => {
    const own = slots[slot].type;
    const turns = typeof other === 'bigint' && own.kind === 'float' && (slot === at || rng.chance(75));
    return turns ? other ^ own.format.signBit : other;
  });
}

/** Yields the inputs of each round, and is told the wrong ones. Undefined if the finding's own input is not among those. */
function* rounds(finding: Finding, cause: Cause): Generator<Input[], Survey | undefined, FailingInput[]> {
  const { before, after, shape, input, mismatch } = finding;
  const { slots } = shape;
  const tried = new Map<string, Input>();
  const fresh = (inputs: readonly Input[]): Input[] =>
    inputs.filter((one) => !tried.has(one.join()) && tried.set(one.join(), one));
  const count = Math.min(partSize.most, Math.floor(partSize.steps / (mismatch.before.steps + slots.length)));
  const plain = withPlainLanes(finding);
  if (settledClasses.includes(cause.class) || count < partSize.fewest)
    return plain.length > 0 ? { wrong: yield plain, others: [], isBroad: false } : undefined;
  if (slots.length === 0) return undefined;

  const options = { random: randomFor(0), count, poison: false, sweeps: 0, exhaustiveBits: 8 };
  const sample = [...searchInputs(after ? [before, after] : [before], slots, options).batches].flatMap((batch) =>
    Array.from({ length: batch.count }, (_, index) => batch.row(index)),
  );
  const rng = new FastRandom(0);
  const changed = (one: Input): Input => {
    const next = mutated(slots, one, sample, rng);
    return rng.chance(40) ? changed(next) : next;
  };
  const near = (inputs: readonly Input[]): Input[] =>
    Array.from({ length: count }, (_, at) => changed(inputs[at % inputs.length]));
  const specials = slots.flatMap((slot, at) =>
    slot.choices ? [] : Array.from({ length: firstSpecials }, (_, index) => input.with(at, special(slot, index))),
  );
  const first = yield fresh([
    input,
    ...plain,
    ...scattered(specials, count),
    ...near([input]).slice(count / 2),
    ...sample,
  ]);
  if (!first.some((one) => one.input.join() === input.join())) return undefined;
  const more = fresh(near(scattered(first, count).map((one) => one.input)));
  const wrong = [...first, ...(more.length > 0 ? yield more : [])];
  for (const one of wrong) tried.delete(one.input.join());
  return { wrong, others: [...tried.values()], isBroad: true };
}

/** For IR or a model. */
function surveyOf(finding: Finding, cause: Cause): Survey | undefined {
  const made = finding.after ?? finding.model;
  if (!made) return undefined;
  const judge = judgeOf(finding, made, !finding.after);
  const survey = rounds(finding, cause);
  for (let round = survey.next(); ; ) {
    if (round.done) return round.value;
    round = survey.next(
      round.value.flatMap((input) => {
        const mismatch = judge(input);
        return mismatch.kind === 'mismatch' ? [{ input, mismatch }] : [];
      }),
    );
  }
}

type Mismatched = Failure & { readonly verdict: 'mismatch' };

/** Each round is one start of the compiler. */
async function surveyOnTarget(subject: Subject, { program, finding }: Mismatched): Promise<Survey | undefined> {
  const survey = rounds(finding, causeOf(finding));
  for (let round = survey.next(); ; ) {
    if (round.done) return round.value;
    const inputs = round.value;
    const wrong = new Map<string, FailingInput>();
    const results = await checkTogether(subject, program.module, [program.fn.name], {
      effort: { ...thorough, maxSteps: stepsLike(finding.mismatch) },
      link: () => finding.before,
      givenInputs: () => [listedInputs(finding.shape, inputs)],
      // Each mismatch is dropped, so that the test goes on to the next input.
      ignored: ({ input, mismatch }) => wrong.set(input.join(), { input, mismatch }) && {},
    }).catch(unlessRefused);
    // An input that was never run must not count as right.
    if (
      !results ||
      results[0].verdict === 'crash' ||
      results[0].inputs < wrong.size ||
      ('skipped' in results[0] && results[0].skipped)
    )
      return undefined;
    round = survey.next([...wrong.values()]);
  }
}

/** The same fault on an input that depends less on choices, or has fewer lanes that matter. */
function plainestIn(finding: Finding, { wrong }: Survey): Finding {
  const { shape, mismatch } = finding;
  const derived = new Set(withPlainLanes(finding).map((input) => input.join()));
  const gain = (one: FailingInput): number => certaintyOf(one.mismatch) - certaintyOf(mismatch);
  const lanes = ({ input }: FailingInput): number => unplainLanes(shape.slots, input);
  return (
    wrong
      .filter((one) => gain(one) > 0 || (gain(one) === 0 && derived.has(one.input.join())))
      .filter(
        (one) => symptomOf(one.mismatch) === symptomOf(mismatch) && severityOf(one.mismatch) >= severityOf(mismatch),
      )
      .sort((a, b) => gain(b) - gain(a) || lanes(a) - lanes(b))
      .slice(0, 4)
      .map((one) => ({ ...finding, ...one }))
      .find((other) => causeOf(other).class === causeOf(finding).class) ?? finding
  );
}

const witnessesKept = { wrong: 24, right: 200 } as const;

/** The inputs near a failing one test its class better than those of a search: they meet the same rare case. */
function withWitnessesFrom(survey: Survey, finding: Finding): Finding {
  if (!survey.isBroad || causeOf(finding).sites.length === 0) return finding;
  const numbers = survey.wrong.filter(({ mismatch }) => symptomOf(mismatch) === 'number');
  const witnesses = {
    wrong: scattered(numbers, witnessesKept.wrong),
    right: scattered(survey.others, witnessesKept.right),
  };
  return { ...finding, witnesses };
}

interface Surveyed {
  readonly finding: Finding;
  readonly survey?: Survey;
}

const inLightOf = (survey: Survey | undefined, finding: Finding): Surveyed => ({
  finding: survey ? plainestIn(withWitnessesFrom(survey, finding), survey) : finding,
  survey,
});

/** A finding of two programs as it is best shown, and its survey. */
export function surveyedPair(given: Finding): Surveyed {
  const finding = onTieIfAny(given);
  return inLightOf(surveyOf(finding, causeOf(finding)), finding);
}

/** A reduced failure as it is best shown, and its survey. */
export async function surveyed(reduction: Reduction): Promise<{ reduction: Reduction; survey?: Survey }> {
  const { subject, failure } = reduction;
  if (failure.verdict === 'crash') return { reduction };
  const isNative = !failure.finding.after && !failure.finding.model && !failure.company;
  const { finding, survey } = isNative
    ? inLightOf(await surveyOnTarget(subject, failure), failure.finding)
    : surveyedPair(failure.finding);
  return { reduction: { ...reduction, failure: { ...failure, finding } }, survey };
}
