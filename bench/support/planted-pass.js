// A plugin whose passes change only the `fsub` of a program from shapes.js.
import { mapBodies, rewriteInstructions } from '../../dist/src/passes/toolkit.js';

const atSubtraction = (description, change) => ({
  description,
  run: (module) =>
    mapBodies(module, (fn) => {
      const definitions = new Map(fn.blocks.flatMap(({ instructions }) => instructions.map((one) => [one.name, one])));
      return rewriteInstructions(fn, ({ op, operands: [x, y] }, builder) =>
        op === 'fsub' ? change(builder, x, y, definitions.get(x.name ?? '')) : undefined,
      );
    }),
});

export default {
  right: atSubtraction('Adds the negation', (builder, x, y) =>
    builder.operation('fadd', [x, builder.operation('fneg', [y])]),
  ),
  contraction: atSubtraction('Fault: fuses the product', (builder, _, y, product) =>
    product?.op === 'fmul'
      ? builder.operation('fma', [...product.operands, builder.operation('fneg', [y])])
      : undefined,
  ),
  value: atSubtraction('Fault: adds', (builder, x, y) => builder.operation('fadd', [x, y])),
};
