import { fromNumber } from '../../interp/float/arithmetic.ts';
import { thorough } from '../../interp/refinement/effort.ts';
import type { Input, InputSlot, InputValue } from '../../interp/signature/inputs.ts';
import { listedInputs } from '../check/input-source.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { causeOf } from './cause.ts';
import { type Failure, failuresOf } from './failure.ts';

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
    const inputs = plainerInputs(shape.slots, input);
    if (inputs.length === 0) break;
    const givenInputs: JudgeOptions['givenInputs'] = () => [listedInputs(shape, inputs)];
    const failures = await failuresOf(subject, current.program, {
      effort: thorough,

      link,
      givenInputs,
    });
    const found = failures.find(
      (failure) =>
        failure.verdict === 'mismatch' && failure.pass === start.pass && causeOf(failure.finding).class === kind,
    );
    if (found?.verdict !== 'mismatch') break;
    current = found;
  }
  return current;
}
