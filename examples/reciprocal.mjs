// A plugin: halfcheck fuzz --plugin examples/reciprocal.mjs --passes reciprocal:any-constant
import { constant, Half, halfType, mapBodies, rewriteInstructions } from 'halfcheck';

const one = Half.fromDouble(1);

/** Only for a power of two is the reciprocal exact, and only if it neither overflows nor underflows. */
function hasExactReciprocal(divisor) {
  return one.divide(divisor).toDouble() * divisor.toDouble() === 1;
}

function reciprocal(module, option) {
  return mapBodies(module, (fn) =>
    rewriteInstructions(fn, ({ op, type, operands: [dividend, operand] }, builder) => {
      if (op !== 'fdiv' || type !== halfType || operand.kind !== 'bits') return undefined;
      const divisor = Half.fromBits(Number(operand.bits));
      if (option !== 'any-constant' && !hasExactReciprocal(divisor)) return undefined;
      return builder.operation('fmul', [dividend, constant(type, BigInt(one.divide(divisor).bits))]);
    }),
  );
}

export default {
  reciprocal: {
    description: 'Turns a half division by a constant into a multiplication',
    options: { 'any-constant': 'Fault: also where the reciprocal has to be rounded' },
    run: reciprocal,
  },
};
