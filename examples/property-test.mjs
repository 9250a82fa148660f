// A property test for a pass of your own: node examples/property-test.mjs
// If the pass is wrong, fast-check shrinks the program with halfcheck's reducer before it shows it.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compare, mapBodies, print, programArbitrary, rewriteInstructions } from 'halfcheck';

/** The pass under test: a - b becomes a + (-b). */
function subtractByNegating(module) {
  return mapBodies(module, (fn) =>
    rewriteInstructions(fn, ({ op, operands: [a, b] }, builder) =>
      op === 'fsub' ? builder.operation('fadd', [a, builder.operation('fneg', [b])]) : undefined,
    ),
  );
}

let checked = 0;
fc.assert(
  fc.property(programArbitrary(), ({ module }) => {
    const [result] = compare(module, subtractByNegating(module), { effort: 'quick' }).results;
    assert.notEqual(result.verdict, 'mismatch', `${print(module)}${result.lines?.join('\n')}`);
    if (result.verdict === 'proved' || result.verdict === 'passed') checked++;
  }),
  { seed: 1, numRuns: 300 },
);
// A pass that changed nothing would pass too.
assert.ok(checked > 10);
console.log(`${checked} changed programs agree`);
