import { append } from '../../interp/base/lists.ts';
import type { Program } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { formatOf, type Type } from '../../interp/ir/types.ts';
import { numberOf } from '../../interp/reference/bounds/bounds.ts';
import { type Lane, peek } from '../../interp/reference/lanes.ts';
import { type Event, runAgain } from '../../interp/reference/trace.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import type { Finding } from '../check/finding.ts';

/** One lane of an operation. Its values are numbers, so that they are the same in every format. */
export interface Computed {
  readonly result: number;
  readonly operands: readonly number[];
}

/** NaN for a lane that is no number. */
export function laneNumber(type: Type, lane: Lane): number {
  const bits = peek(lane);
  if (typeof bits !== 'bigint') return Number.NaN;
  const format = formatOf(type);
  return format ? numberOf(format, bits) : Number(bits);
}

const scratch = new Float64Array(1);
const words = new Int32Array(scratch.buffer);

function hashOf(value: number): number {
  scratch[0] = value;
  const mixed = Math.imul(words[0] ^ Math.imul(words[1] ^ (words[1] >>> 15), 0x9e37_79b1), 0x85eb_ca6b);
  return mixed ^ (mixed >>> 16);
}

/** The operands' order and signs are left out, since right passes change those. */
const keyOf = ({ result, operands }: Computed): number =>
  operands.reduce((sum, operand) => (sum + hashOf(Math.abs(operand))) | 0, Math.imul(hashOf(result), 31));

/** How far each list of times is used up. */
class Turns {
  private readonly used = new Map<readonly number[], number>();

  next(times: readonly number[] | undefined): number {
    return times?.[this.used.get(times) ?? 0] ?? Number.POSITIVE_INFINITY;
  }

  /** False if none is left. */
  take(times: readonly number[] | undefined): boolean {
    const isLeft = Number.isFinite(this.next(times));
    if (times && isLeft) this.used.set(times, (this.used.get(times) ?? 0) + 1);
    return isLeft;
  }
}

const mostLanes = 2 ** 20;

/**
 * What the new program computed on a finding's input. It shows where the programs part without relying on names or on
 * the shape of the code, which vectorisers and unrollers do not keep. It only guides a replay, and decides nothing.
 */
export class NewValues {
  private readonly magnitudes = new Set<number>();
  /** When it made each computation, and each result. The time counts lanes. */
  private readonly computations = new Map<number, number[]>();
  private readonly results = new Map<number, number[]>();
  private time = 0;

  constructor(program: Program, { shape, input, mismatch }: Finding) {
    const origins = new Map<number, readonly number[]>();
    runAgain(program, shape, input, mismatch.after, (event) => {
      if (this.time < mostLanes) this.note(event, origins);
    });
  }

  has(value: number): boolean {
    return this.magnitudes.has(Math.abs(value));
  }

  /** Gives a test of whether the new program computed this too. Each time that it did counts once. */
  matcher(): (computed: Computed) => boolean {
    const turns = new Turns();
    return (computed) => turns.take(this.computations.get(keyOf(computed)));
  }

  /**
   * Gives a test of whether the new program's next result of the two is the changed one, which tells apart operations
   * on equal values. With `makesBoth`, it is taken to compute the plain result first in either case.
   */
  orderer(makesBoth: boolean): (plain: Computed, changed: Computed) => boolean {
    const turns = new Turns();
    return (plain, changed) => {
      const plains = this.computations.get(keyOf(plain));
      const changes = this.computations.get(keyOf(changed)) ?? this.results.get(changed.result);
      if (makesBoth) turns.take(plains);
      const isChanged = turns.next(changes) < turns.next(plains);
      if (isChanged || !makesBoth) turns.take(isChanged ? changes : plains);
      return isChanged;
    };
  }

  private note(
    { instruction, result: results, operands: given }: Event,
    origins: Map<number, readonly number[]>,
  ): void {
    const { op, type } = instruction;
    if ((traitsOf(op).family ?? 'move') === 'move' || op === 'fpext') return;
    if (!formatOf(type) && !formatOf(instruction.operands[0].type)) return;
    for (const [at, lane] of results.entries()) {
      const result = laneNumber(type, lane);
      const operands = given.map((lanes, index) =>
        laneNumber(instruction.operands[index].type, lanes[at] ?? lanes[0] ?? POISON),
      );
      for (const value of [result, ...operands]) this.magnitudes.add(Math.abs(value));
      append(this.computations, keyOf({ result, operands }), ++this.time);
      if (result !== operands[0]) append(this.results, result, this.time);
      // An operation in a wider format, with the narrowing of its result, stands for the narrow one.
      const origin = op === 'fptrunc' && result !== operands[0] ? origins.get(operands[0]) : undefined;
      if (origin) append(this.computations, keyOf({ result, operands: origin }), this.time);
      if (op !== 'fptrunc') origins.set(result, operands);
    }
  }
}
