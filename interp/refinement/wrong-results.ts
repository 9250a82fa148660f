import { mark } from '../batch/marks.ts';
import type { BatchResult, ResultLane } from '../batch/result.ts';
import { isNan } from '../float/format.ts';
import type { Input, InputBatch } from '../signature/inputs.ts';
import type { InputShape } from '../signature/shape.ts';
import type { Mismatch } from './judge.ts';
import type { Difference } from './match.ts';
import { pairLanes } from './screen.ts';

const examplesKept = 8;
/** Any value is right in such a lane, so what the code leaves there says nothing. */
const freeMarks = mark.poison | mark.undef | mark.arbitrary;

/** One step of MurmurHash3's finaliser. Stored digests depend on it. */
function mix(hash: number, word: number): number {
  const once = Math.imul(hash ^ word ^ ((hash ^ word) >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return ((twice ^ (twice >>> 16)) + 0x9e3779b9) | 0;
}

function hashOfInput({ columns, count }: InputBatch, input: number): number {
  let hash = 0;
  for (const column of columns) {
    const words = column.length / count;
    for (let word = 0; word < words; word++) hash = mix(hash, column[input * words + word]);
  }
  return hash;
}

function holdsNan({ type, low, high }: ResultLane, input: number): boolean {
  if (type.kind !== 'float') return false;
  return isNan(type.format, (BigInt(high?.[input] ?? 0) << 32n) | BigInt(low[input]));
}

function spellDifference(difference: Difference): string {
  if (difference.kind !== 'value') return difference.kind === 'ub' ? 'ub' : `call ${difference.actual}`;
  const { place, type, expected, actual } = difference;
  const holds = (value: unknown): boolean =>
    type.kind === 'float' && typeof value === 'bigint' && isNan(type.format, value);
  const at = place.kind === 'memory' ? place.offsetBytes : place.lane;
  return `${place.kind} ${at} ${holds(actual) && !holds(expected) ? 'nan' : String(actual)}`;
}

/**
 * A digest of the inputs on which machine code is wrong, with its results there. Right results, and the bits of a NaN
 * that is wrong whatever its bits, leave it as it is.
 */
export class WrongResults {
  /** Some of the wrong inputs. */
  readonly examples: { readonly shape: InputShape; readonly input: Input }[] = [];
  count = 0;
  private readonly sums = [0, 0];
  private tried = 0;

  get digest(): string {
    return `${this.count}:${this.sums.map((sum) => (sum >>> 0).toString(16).padStart(8, '0')).join('')}`;
  }

  /** Of all inputs that were tried. Two digests can be compared only if this is the same for both. */
  get inputsDigest(): string {
    return (this.tried >>> 0).toString(16).padStart(8, '0');
  }

  addInputs({ columns }: InputBatch): void {
    for (const column of columns) for (let at = 0; at < column.length; at++) this.tried = mix(this.tried, column[at]);
  }

  /** For inputs that the screen saw to differ where the old program has no choice. */
  addScreened(
    shape: InputShape,
    batch: InputBatch,
    inputs: readonly number[],
    expected: BatchResult,
    observed: BatchResult,
  ): void {
    const lanes = pairLanes(expected, observed);
    for (const input of inputs) {
      let hash = 0;
      for (const [at, [old, actual]] of lanes.entries()) {
        const isSame = old.low[input] === actual.low[input] && old.high?.[input] === actual.high?.[input];
        if (isSame || old.marks[input] & freeMarks) continue;
        const givesNan = holdsNan(actual, input);
        if (givesNan && old.marks[input] & mark.computed) continue;
        const [low, high] =
          givesNan && !holdsNan(old, input) ? [-1, -1] : [actual.low[input], actual.high?.[input] ?? 0];
        hash = mix(mix(mix(hash, at), low), high);
      }
      this.add(shape, batch, input, hash);
    }
  }

  addJudged(shape: InputShape, batch: InputBatch, input: number, { differences }: Mismatch): void {
    const text = differences.map(spellDifference).join();
    this.add(
      shape,
      batch,
      input,
      [...text].reduce((hash, letter) => mix(hash, letter.charCodeAt(0)), 0),
    );
  }

  private add(shape: InputShape, batch: InputBatch, input: number, result: number): void {
    const given = hashOfInput(batch, input);
    this.sums[0] = (this.sums[0] + mix(given, result)) | 0;
    this.sums[1] = (this.sums[1] + mix(mix(result, 1), given)) | 0;
    // The 1st, 4th, 16th and so on, which spreads them over the kinds of input.
    if (++this.count === 4 ** this.examples.length && this.examples.length < examplesKept)
      this.examples.push({ shape, input: batch.row(input) });
  }
}
