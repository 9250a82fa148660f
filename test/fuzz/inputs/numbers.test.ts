import { expect, test } from 'vitest';
import { decodeFloat, encodeFloat } from '../../../fuzz/inputs/numbers.ts';
import { fromNumber, toNumber } from '../../../interp/float/arithmetic.ts';
import { bfloat, half } from '../../../interp/float/format.ts';

test.for([half, bfloat])('the quick conversions of $name agree with the exact ones around every midpoint', (format) => {
  const wrong = [];
  for (let bits = 0; bits < format.infinity; bits++) {
    const value = toNumber(format, BigInt(bits));
    if (decodeFloat(format, bits) !== value) wrong.push(value);
    const midpoint = value + 2 ** (Math.max(0, (bits >> format.fractionBits) - 1) + format.minUlpExponent - 1);
    for (const x of [-value, midpoint, midpoint * (1 + 2 ** -50), -midpoint * (1 - 2 ** -50)]) {
      if (encodeFloat(format, x) !== Number(fromNumber(format, x))) wrong.push(x);
    }
  }
  expect(wrong).toEqual([]);
});
