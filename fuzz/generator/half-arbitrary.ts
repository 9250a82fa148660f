import { type Arbitrary, constantFrom, integer, oneof } from 'fast-check';
import { Half } from '../../interp/float/half.ts';

/** Zero, one, the limits of the subnormals and of the normals, infinity, and both kinds of NaN. */
const magnitudes = [0x0000, 0x3c00, 0x0001, 0x03ff, 0x0400, 0x7bff, 0x7c00, 0x7e00, 0x7d01];

/** Any half. The special values, which uniform bits seldom give, come up a third of the time. */
export function halfArbitrary(): Arbitrary<Half> {
  const special = constantFrom(...magnitudes.flatMap((bits) => [bits, bits | 0x8000]));
  const bits = oneof({ arbitrary: special, weight: 1 }, { arbitrary: integer({ min: 0, max: 0xffff }), weight: 2 });
  return bits.map(Half.fromBits, (half) => (half as Half).bits);
}
