import { expect, test } from 'vitest';
import { countCodes, indicesWith } from '../../../interp/refinement/screening.ts';

test('codes are counted and found wherever they lie', () => {
  const codes = new Uint8Array(28).subarray(1);
  codes.set([1, 4], 7);
  codes.set([4, 0, 5], 24);
  expect([...countCodes(codes)]).toEqual([23, 1, 0, 0, 2, 1, 0, 0, 0, 0]);
  expect([...indicesWith(codes, 4, 2)]).toEqual([8, 24]);
});
