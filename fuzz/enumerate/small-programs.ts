import type { Random } from 'fast-check';
import { nameSupply, plainFunction } from '../../interp/ir/builder.ts';
import { byName, emptyModule, type Program } from '../../interp/ir/module.ts';
import { bfloatType, floatTypes, halfType, i1, i16, i32, i64, type Type, vectorType } from '../../interp/ir/types.ts';
import { chance } from '../random.ts';
import { drawStep, drawVariant, inputWeight, stepWeight } from './drawing.ts';
import { IndexedFrame } from './frame.ts';
import { type Step, stepsOn } from './steps.ts';

const inputTypes: readonly Type[] = [
  ...Object.values(floatTypes).filter(({ format }) => !format.exceedsDouble),
  ...[i1, i16, i32, i64],
  ...[halfType, bfloatType, i16].map((element) => vectorType(2, element)),
];

function programOf(name: string, input: Type, steps: readonly Step[], digits: number): Program {
  const letters = [...'abcdefgh'];
  const frame = new IndexedFrame(digits, nameSupply('v'), () => letters.shift() as string);
  const { known, builder } = frame;
  known.first = known.input = [frame.parameter(input)];
  for (const step of steps) known.input = [step.emit(frame)];
  const [result] = known.input;
  builder.ret(result);
  const fn = plainFunction(name, result.type, frame.parameters, [builder.finishBlock('entry')]);
  return { module: { ...emptyModule, functions: byName([fn]) }, fn };
}

/** Gives each item a run of consecutive indices. */
class Runs<T> {
  readonly items: readonly T[];
  readonly starts: number[] = [];
  readonly total: number;

  constructor(items: readonly T[], lengthOf: (item: T) => number) {
    this.items = items;
    let total = 0;
    for (const item of items) {
      this.starts.push(total);
      total += lengthOf(item);
    }
    this.total = total;
  }

  locate(index: number): { readonly item: T; readonly offset: number } {
    const at = this.starts.findLastIndex((start) => start <= index);
    return { item: this.items[at], offset: index - this.starts[at] };
  }
}

interface FirstStep extends Step {
  readonly input: Type;
}

/**
 * Every program of one step, and then every one of two in which the second uses the first. A step is an operation of
 * the table with at most one flag, or a compare with its select. Some programs have more than one index.
 */
export class SmallPrograms {
  private readonly known = new Map<string, Runs<Step>>();
  private readonly firsts = inputTypes.flatMap((input) => this.on(input).items.map((step) => ({ ...step, input })));
  private readonly singles = new Runs<FirstStep>(this.firsts, ({ variants }) => variants);
  private readonly pairs = new Runs<FirstStep>(this.firsts, ({ variants, result }) => variants * this.on(result).total);
  /** How many have one step, and how many there are in all. */
  readonly singleCount = this.singles.total;
  readonly count = this.singles.total + this.pairs.total;

  at(index: number, name: string): Program {
    if (index < this.singleCount) {
      const { item, offset } = this.singles.locate(index);
      return programOf(name, item.input, [item], offset);
    }
    const { item: first, offset } = this.pairs.locate(index - this.singleCount);
    const second = this.on(first.result).locate(Math.floor(offset / first.variants));
    return programOf(
      name,
      first.input,
      [first, second.item],
      (offset % first.variants) + first.variants * second.offset,
    );
  }

  /** Draws the operations first. Among all indices, those with three operands would crowd out the casts. */
  drawIndex(random: Random): number {
    const at = drawStep(random, this.firsts, (step) => inputWeight(step.input) * stepWeight(step));
    const first = this.firsts[at];
    const low = drawVariant(random, first);
    if (chance(random, 5)) return this.singles.starts[at] + low;
    const seconds = this.on(first.result);
    const next = drawStep(random, seconds.items, stepWeight);
    const high = seconds.starts[next] + drawVariant(random, seconds.items[next]);
    return this.singleCount + this.pairs.starts[at] + low + first.variants * high;
  }

  private on(type: Type): Runs<Step> {
    const runs = this.known.get(type.text) ?? new Runs(stepsOn(type), ({ variants }) => variants);
    this.known.set(type.text, runs);
    return runs;
  }
}

let all: SmallPrograms | undefined;

/** Each step by itself, with the first of its choices: no flag, and parameters for operands. */
export const plainSteps = (name: string): Program[] =>
  inputTypes.flatMap((input) => stepsOn(input).map((step) => programOf(name, input, [step], 0)));

/** The operations are drawn first, and plain choices more often than others. Not every subject takes the program. */
export function drawSmallProgram(random: Random, name: string): Program {
  all ??= new SmallPrograms();
  return all.at(all.drawIndex(random), name);
}
