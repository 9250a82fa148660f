import { expect, test } from 'vitest';
import { Exploration } from '../../../interp/reference/chooser.ts';

test('every run takes an option that exists, also where a choice has only one', () => {
  const counts = [2, 1, 3];
  const sites = counts.map(() => ({}));
  const run = (chooser) => counts.map((count, at) => chooser.choose(count, sites[at])).join('');
  const runs = new Set(new Exploration(run, () => 100));
  expect([...runs].sort()).toEqual(['000', '001', '002', '100', '101', '102']);
});
