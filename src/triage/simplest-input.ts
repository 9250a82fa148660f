import { fromNumber } from '../../interp/float/arithmetic.ts';
import { thorough } from '../../interp/refinement/effort.ts';
import { certaintyOf } from '../../interp/refinement/symptom.ts';
import { type Input, type InputSlot, type InputValue, slotsOf } from '../../interp/signature/inputs.ts';
import type { Finding } from '../check/finding.ts';
import { type Inputs, listedInputs } from '../check/input-source.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { causeOf } from './cause.ts';
import { type Failure, failuresOf, isHang } from './failure.ts';

/** Each round is one start of the tool. */
const rounds = 12;
const inputsPerRound = 512;

/** Values that are plainer than this one, the plainest first. */
function plainerValues({ type, choices }: InputSlot, value: InputValue): InputValue[] {
  const numbers = [0, 1, -1, 2, 0.5, 3, Number.POSITIVE_INFINITY, Number.NaN].slice(
    0,
    type.kind === 'float' ? undefined : 4,
  );
  const plain =
    choices ??
    numbers.map((number) =>
      type.kind === 'float' ? fromNumber(type.format, number) : BigInt.asUintN(type.widthBits, BigInt(number)),
    );
  if (value === 'poison' || plain.includes(value))
    return plain.slice(0, value === 'poison' ? undefined : plain.indexOf(value));
  // Other bits would be no placement or id at all.
  if (choices) return [...choices];
  const lowBits = Array.from({ length: type.kind === 'float' ? type.format.fractionBits : type.widthBits }, (_, bit) =>
    BigInt(bit),
  );
  const cleared = [
    ...lowBits.toReversed().map((bit) => (value >> (bit + 1n)) << (bit + 1n)),
    BigInt.asUintN(type.widthBits - 1, value),
    ...lowBits.map((bit) => value & ~(1n << bit)),
  ];
  return [...new Set([...plain, ...cleared])].filter((other) => other !== value);
}

/** The slots of vector and aggregate arguments. */
export const laneSlotsOf = (slots: readonly InputSlot[]): number[] =>
  [...slots.keys()].filter(
    (at) => slots[at].role === 'argument' && slotsOf(slots, 'argument', slots[at].owner).length > 1,
  );

const mostLanesKept = 16;

/** With one lane of every vector kept, a wrong one first, and 0 or 1 in the others. */
export function withPlainLanes({ shape: { slots }, input, mismatch }: Finding): Input[] {
  const laneSlots = new Set(laneSlotsOf(slots));
  const wrong = mismatch.differences.flatMap((one) =>
    one.kind === 'value' && one.place.kind === 'result' ? one.place.lane : [],
  );
  const lanes = new Set([...wrong, ...[...laneSlots].map((slot) => slots[slot].index)]);
  const filled = (lane: number, isOne: boolean): Input =>
    input.map((value, slot) => {
      const { type, index } = slots[slot];
      if (!laneSlots.has(slot) || index === lane) return value;
      return isOne ? (type.kind === 'float' ? type.format.one : 1n) : 0n;
    });
  return [false, true]
    .flatMap((isOne) => [...lanes].slice(0, mostLanesKept).map((lane) => filled(lane, isOne)))
    .filter((other) => unplainLanes(slots, other) < unplainLanes(slots, input));
}

export const unplainLanes = (slots: readonly InputSlot[], input: Input): number =>
  laneSlotsOf(slots).filter((slot) => {
    const { type } = slots[slot];
    return input[slot] !== 0n && input[slot] !== (type.kind === 'float' ? type.format.one : 1n);
  }).length;

function plainerInputs(slots: readonly InputSlot[], input: Input): Input[] {
  const zeroed = (from: number, to: number): Input =>
    input.map((value, slot) =>
      slot >= from && slot < to && slots[slot].role !== 'argument' && !slots[slot].choices ? 0n : value,
    );
  const stretches = [1, 2, 4, 8].flatMap((parts) =>
    Array.from({ length: parts }, (_, part) =>
      zeroed((part * slots.length) / parts, ((part + 1) * slots.length) / parts),
    ),
  );
  const inputs = stretches.filter((other) => other.some((value, slot) => value !== input[slot]));
  const options = slots.map((slot, index) => plainerValues(slot, input[index]));
  for (let rank = 0; options.some(({ length }) => length > rank); rank++) {
    for (const [index, values] of options.entries()) {
      if (inputs.length >= inputsPerRound) return inputs;
      if (rank < values.length) inputs.push(input.with(index, values[rank]));
    }
  }
  return inputs;
}

/** The same failure on the plainest input that shows it. */
export async function withSimplestInput(
  subject: Subject,
  start: Failure,
  link: JudgeOptions['link'],
): Promise<Failure> {
  if (start.verdict !== 'mismatch' || start.company) return start;
  const kind = causeOf(start.finding).class;
  let current = start;
  for (let round = 0; round < rounds; round++) {
    const { shape, input } = current.finding;
    const inputs = [...withPlainLanes(current.finding), ...plainerInputs(shape.slots, input)];
    if (inputs.length === 0) break;
    const givenInputs: JudgeOptions['givenInputs'] = () => [listedInputs(shape, inputs)];
    const failures = await failuresOf(subject, current.program, {
      effort: thorough,
      link,
      givenInputs,
      expectsHang: isHang(start),
    });
    const found = failures.find(({ pass }) => pass === start.pass);
    if (found?.verdict !== 'mismatch') break;
    // Inputs that are so much alike cannot confirm a class.
    const finding = { ...found.finding, witnesses: start.finding.witnesses };
    if (certaintyOf(finding.mismatch) < certaintyOf(current.finding.mismatch) || causeOf(finding).class !== kind) break;
    current = { ...found, finding };
  }
  if (current === start || !isHang(current)) return current;
  const { shape, input } = current.finding;
  const options = { effort: thorough, link, givenInputs: (): Inputs[] => [listedInputs(shape, [input])] };
  return (await failuresOf(subject, current.program, options)).some(isHang) ? current : start;
}
