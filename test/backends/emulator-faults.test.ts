import { expect, test } from 'vitest';
import { readModule } from '../../interp/ir/parser.ts';
import { nanSpoilsConversions, unlessEmulatorFault } from '../../src/backends/emulator-faults.ts';
import { rowOfArgs } from '../../src/files/input-rows.ts';
import { comparePrograms, pairFunctions } from '../../src/harness/compare.ts';
import { quick } from '../../src/harness/effort.ts';
import { givenInputs } from '../../src/harness/given-inputs.ts';

// The target gives what qemu does when a lane is NaN: the lowest integer in both lanes.
const [pair] = pairFunctions(
  readModule(`
    define <2 x i8> @src(<2 x half> %a) { %r = fptosi <2 x half> %a to <2 x i8>  ret <2 x i8> %r }
    define <2 x i8> @tgt(<2 x half> %a) { ret <2 x i8> <i8 -128, i8 -128> }`),
);

test.each([
  ['-0.25, nan', 'undecided'],
  ['-0.25, inf', 'mismatch'],
  ['-0.25, 1', 'mismatch'],
])("a wrong lane on (%s) under qemu's VSX is %s", (args, verdict) => {
  const ruling = comparePrograms(pair, {
    effort: quick,
    givenInputs: (program) => givenInputs([rowOfArgs(args)], program),
  });
  expect(unlessEmulatorFault(ruling, nanSpoilsConversions).verdict).toBe(verdict);
  expect(unlessEmulatorFault(ruling, undefined).verdict).toBe('mismatch');
});
