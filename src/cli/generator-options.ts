import { features } from '../../interp/ir/needs.ts';
import { choices, wholeNumber } from './option-values.ts';

export const generatorOptions = {
  seed: wholeNumber('seed', 0, 'Determines the programs [default: random, and printed]'),
  without: choices('without', features, 'Features to leave out of the programs'),
} as const;
