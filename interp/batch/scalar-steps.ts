import { isNan } from '../float/format.ts';
import type { NumberType } from '../ir/types.ts';
import { ARBITRARY, type LaneContext, type LaneFunction, POISON } from '../semantics/lane-semantics.ts';
import { carrierOf } from './carriers.ts';
import { mark } from './marks.ts';
import type { BatchLane, PlanStep } from './plan.ts';
import { type Column, type Words, workspace } from './workspace.ts';

// Steps that go one input at a time, for what has no SIMD formula. Each computes only where `wanted` is set.

interface Held {
  readonly type: NumberType;
  readonly words: Words;
}

/** A step that is given the addresses of these groups of columns. */
function stepOn(groups: readonly Words[], cost: number, run: (...groups: Words[]) => void): PlanStep {
  const columns = groups.flat();
  return {
    run: (...addresses) => run(...groups.map(({ length }) => addresses.splice(0, length))),
    columns,
    cost,
  };
}

function readerOf({ type, words: [low, high] }: Held): (input: number) => bigint {
  const bitsOf = type.kind === 'float' ? carrierOf(type.format).bitsOf : undefined;
  return (input) => {
    const { words } = workspace();
    const word = words[(low >> 2) + input];
    if (type.widthBits > 32) return (BigInt(words[(high >> 2) + input]) << 32n) | BigInt(word);
    return BigInt(bitsOf ? bitsOf(word) : word);
  };
}

function writerOf({ type, words: [low, high] }: Held): (input: number, bits: bigint) => void {
  const wordOf = type.kind === 'float' ? carrierOf(type.format).wordOf : undefined;
  return (input, bits) => {
    const { words } = workspace();
    const word = Number(BigInt.asUintN(32, bits));
    if (type.widthBits > 32) words[(high >> 2) + input] = Number(bits >> 32n);
    words[(low >> 2) + input] = wordOf ? wordOf(word) : word;
  };
}

interface ScalarTask {
  readonly wanted: Column;
  readonly operands: readonly BatchLane[];
  readonly result: Held;
}

/** Any operation, by the reference's own definition. UB has been noted already, so its result does not matter. */
export function exactStep(
  { wanted, operands, result }: ScalarTask,
  context: LaneContext,
  [evaluate, alternative]: readonly [LaneFunction, LaneFunction | undefined],
  marks: Words,
): PlanStep {
  const { type } = result;
  const isNanResult = (bits: unknown): boolean =>
    type.kind === 'float' && typeof bits === 'bigint' && isNan(type.format, bits);
  const groups = [[wanted], marks, result.words, ...operands.map(({ words }) => words)];
  return stepOn(groups, 500, ([mask], [made], written, ...read) => {
    const { words, count } = workspace();
    const [readA, readB, readC] = operands.map(({ type }, at) => readerOf({ type, words: read[at] }));
    const write = writerOf({ type, words: written });
    for (let input = 0; input < count; input++) {
      if (words[(mask >> 2) + input] === 0) continue;
      const a = readA(input);
      const b = operands.length > 1 ? readB(input) : 0n;
      const c = operands.length > 2 ? readC(input) : 0n;
      const bits = evaluate(context, a, b, c);
      write(input, typeof bits === 'bigint' ? bits : 0n);
      if (made === undefined) continue;
      const other = alternative ? alternative(context, a, b, c) : bits;
      const chosen = other === bits || (isNanResult(other) && isNanResult(bits)) ? 0 : mark.chosen;
      words[(made >> 2) + input] = bits === POISON ? mark.poison : bits === ARBITRARY ? mark.arbitrary : chosen;
    }
  });
}

const doubles = new Float64Array(2);
const doubleWords = new Uint32Array(doubles.buffer);

/** JavaScript's `%` is exact, and is `frem`. */
export function remainderStep({ wanted, operands: [a, b], result }: ScalarTask): PlanStep {
  const isDouble = result.words.length === 2;
  return stepOn([[wanted], a.words, b.words, result.words], 50, (...groups) => {
    const [[mask], [aLow, aHigh], [bLow, bHigh], [low, high]] = groups.map((group) => group.map((at) => at >> 2));
    const { words, floats, count } = workspace();
    for (let input = 0; input < count; input++) {
      if (words[mask + input] === 0) continue;
      if (!isDouble) {
        floats[low + input] = floats[aLow + input] % floats[bLow + input];
        continue;
      }
      doubleWords[0] = words[aLow + input];
      doubleWords[1] = words[aHigh + input];
      doubleWords[2] = words[bLow + input];
      doubleWords[3] = words[bHigh + input];
      doubles[0] %= doubles[1];
      words[low + input] = doubleWords[0];
      words[high + input] = doubleWords[1];
    }
  });
}

/** Looks up one word for each input. An offset outside the table has been noted as UB already. */
export function gatherStep(table: Uint32Array, offsets: Column, result: Column): PlanStep {
  const run = (from: Column, to: Column): void => {
    const { words, count } = workspace();
    for (let input = 0; input < count; input++) {
      const offset = words[(from >> 2) + input];
      words[(to >> 2) + input] = offset < table.length ? table[offset] : 0;
    }
  };
  return { run, columns: [offsets, result], cost: 5 };
}

/** One of JavaScript's functions, on doubles. */
export function libraryStep(
  wanted: Column,
  compute: (a: number, b: number) => number,
  [a, b = a]: readonly Words[],
  result: Words,
): PlanStep {
  return stepOn([[wanted], a, b, result], 80, (...groups) => {
    const [[mask], [aLow, aHigh], [bLow, bHigh], [low, high]] = groups.map((group) => group.map((at) => at >> 2));
    const { words, floats, count } = workspace();
    for (let input = 0; input < count; input++) {
      if (words[mask + input] === 0) continue;
      if (aHigh === undefined) doubles[0] = compute(floats[aLow + input], floats[bLow + input]);
      else {
        doubleWords[0] = words[aLow + input];
        doubleWords[1] = words[aHigh + input];
        doubleWords[2] = words[bLow + input];
        doubleWords[3] = words[bHigh + input];
        doubles[0] = compute(doubles[0], doubles[1]);
      }
      words[low + input] = doubleWords[0];
      words[high + input] = doubleWords[1];
    }
  });
}
