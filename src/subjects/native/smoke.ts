import { type Program, programOf } from '../../../interp/ir/module.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { quick } from '../../check/effort.ts';
import { listedInputs } from '../../check/input-source.ts';
import { compileAndRun } from '../../check/native.ts';
import { FunctionTest } from '../../check/native-test.ts';
import type { Ruling } from '../../check/verdict.ts';
import type { Machine } from './machine.ts';
import { retarget } from './retarget.ts';

/** Each takes floats that every format holds exactly, so that only a wrong convention gives a wrong answer. */
const smokeTests = {
  integers: 'i32 @integers(i32 %a, i32 %b) {\n  ret i32 %b',
  floats: 'float @floats(float %a, float %b) {\n  %r = frem float %b, %a\n  ret float %r',
  half: `{ half, float } @half(float %a, i32 %b) {
  %narrow = fptrunc float %a to half
  %high = lshr i32 %b, 16
  %bits = trunc i32 %high to i16
  %given = bitcast i16 %bits to half
  %wide = fpext half %given to float
  %first = insertvalue { half, float } undef, half %narrow, 0
  %r = insertvalue { half, float } %first, float %wide, 1
  ret { half, float } %r`,
  bfloat: 'bfloat @bfloat(float %a, float %b) {\n  %r = fptrunc float %b to bfloat\n  ret bfloat %r',
} as const;
const rows = [
  [0x4040_0000n, 0x40b0_0000n],
  [0xbfc0_0000n, 0xc188_0000n],
];

export type SmokeTest = keyof typeof smokeTests;

/** Runs a few trivial functions, to see that the compiled code, our run-time library and the runner fit together. */
export async function smoke(machine: Machine, names: readonly SmokeTest[]): Promise<Map<SmokeTest, Ruling>> {
  const tests = names.map((name) => {
    const program = retarget(programOf(parseModule(`define ${smokeTests[name]}\n}\n`), name) as Program, machine);
    return new FunctionTest(program, machine, quick, listedInputs(inputShape(program), rows));
  });
  await compileAndRun(machine, tests);
  return new Map(names.map((name, index) => [name, tests[index].ruling]));
}

/** For a smoke test that did not pass. */
export function describeSmoke(name: SmokeTest, { reason, findings }: Ruling): string {
  return reason ?? findings?.[0].mismatch.after.reason ?? `a trivial function on ${name} gives wrong results`;
}
