import { Random } from 'fast-check';
import { xorshift128plus } from 'pure-rand/generator/xorshift128plus';
import { scramble } from '../interp/base/integers.ts';

/** The source of program `index` of a campaign. It depends on nothing else, so any worker can make any program. */
export function randomFor(seed: number, index = 0): Random {
  const generator = xorshift128plus(scramble(scramble(seed ^ scramble(Math.floor(seed / 2 ** 32))) + index));
  // Neighbouring seeds would otherwise begin with neighbouring numbers.
  generator.jump();
  return new Random(generator);
}

export const pick = <T>(random: Random, items: readonly T[]): T => items[random.nextInt(0, items.length - 1)];

export const chance = (random: Random, percent: number): boolean => random.nextInt(0, 99) < percent;
