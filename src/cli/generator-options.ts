import { randomInt } from 'node:crypto';
import { features } from '../../fuzz/generator/draft/features.ts';
import { choices, wholeNumber } from './option-values.ts';

export const generatorOptions = {
  seed: wholeNumber('seed', 0, 'Determines the programs [default: random, and printed]'),
  without: choices('without', features, 'Features to leave out of the programs'),
} as const;

export const randomSeed = (): number => randomInt(2 ** 31);
