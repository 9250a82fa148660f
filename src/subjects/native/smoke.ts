import { isDeepStrictEqual } from 'node:util';
import { type Program, programOf } from '../../../interp/ir/module.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { ToolFailure } from '../../system/errors.ts';
import { withTemporaryFolders } from '../../system/temporary-folder.ts';
import { CallLayout } from './call-layout.ts';
import type { NativeEntry } from './entries.ts';
import { loadEntries } from './entries.ts';
import { isBigEndian, type Machine } from './machine.ts';
import { retarget } from './retarget.ts';
import { everyIndex } from './row-layout.ts';

/** Each takes numbers that need no rounding, so that only a wrong convention gives a wrong answer. */
const smokeTests = {
  integers: 'i32 @integers(i32 %a, i32 %b) {\n  ret i32 %b',
  floats: 'float @floats(float %a, float %b) {\n  %r = frem float %b, %a\n  ret float %r',
  half: 'half @half(float %a, float %b) {\n  %r = fptrunc float %a to half\n  ret half %r',
  widening: `float @widening(float %a, i32 %b) {
  %high = lshr i32 %b, 16
  %bits = trunc i32 %high to i16
  %given = bitcast i16 %bits to half
  %r = fpext half %given to float
  ret float %r`,
  double: `half @double(i32 %a, i32 %b) {
  %long = zext i32 %b to i64
  %bits = shl i64 %long, 32
  %given = bitcast i64 %bits to double
  %r = fptrunc double %given to half
  ret half %r`,
  bfloat: 'bfloat @bfloat(float %a, float %b) {\n  %r = fptrunc float %b to bfloat\n  ret bfloat %r',
} as const;
const rows = [
  [0x4040_0000n, 0x40b0_0000n],
  [0xbfc0_0000n, 0xc188_0000n],
];

export type SmokeTest = keyof typeof smokeTests;

/** The lanes of each row's result, one row after the other. */
const answers: Record<SmokeTest, bigint[]> = {
  integers: [0x40b0_0000n, 0xc188_0000n],
  floats: [0x4020_0000n, 0xbf00_0000n],
  half: [0x4200n, 0xbe00n],
  widening: [0x4016_0000n, 0xc031_0000n],
  double: [0x6c00n, 0xfc00n],
  bfloat: [0x40b0n, 0xc188n],
};

export const smokeText = (name: SmokeTest): string => `define ${smokeTests[name]}\n}\n`;

/**
 * With `wrong`, the code was built and run, and misbehaved. With `illegal`, it met an instruction that cannot run, and
 * with `lacking` the emulator is known to be why.
 */
export interface SmokeProblem {
  readonly kind: ToolFailure['kind'] | 'wrong' | 'illegal' | 'lacking';
  readonly reason: string;
}

async function problemOf(
  name: SmokeTest,
  { layout, executable, index }: NativeEntry,
): Promise<SmokeProblem | undefined> {
  const { inputBytes, outputBytes, shape } = layout;
  const sent = layout.send(InputBatch.of(shape.slots, rows), everyIndex(rows.length));
  const run = await executable([{ index, rows: rows.length, inputBytes, outputBytes, data: sent.data }]);
  if (run instanceof ToolFailure) return run.kind === 'unsupported' ? { kind: 'lacking', reason: run.reason } : run;
  if (run.stop)
    return {
      kind: run.stop.blamesCode ? 'wrong' : run.stop.isUnsupported ? 'lacking' : 'illegal',
      reason: run.stop.reason,
    };
  const results = layout.receive(sent, run.output);
  const lanes = rows.flatMap((_, row) => layout.result.map((field) => results.value(row, field)));
  if (isDeepStrictEqual(lanes, answers[name])) return undefined;
  return {
    kind: 'wrong',
    reason: `a trivial function on ${name === 'widening' || name === 'double' ? 'half' : name} gives wrong results`,
  };
}

/** Runs a few trivial functions, to see that the compiled code, our run-time library and the runner fit together. */
export function smoke(
  machine: Machine,
  names: readonly SmokeTest[],
): Promise<Map<SmokeTest, SmokeProblem | undefined>> {
  const layouts = names.map((name) => {
    const program = retarget(programOf(parseModule(smokeText(name)), name) as Program, machine);
    return new CallLayout(program, inputShape(program), isBigEndian(machine));
  });
  return withTemporaryFolders(async (newFolder) => {
    const problems = new Map<SmokeTest, SmokeProblem | undefined>();
    for (const [at, entry] of (await loadEntries(machine, layouts, newFolder)).entries())
      problems.set(names[at], entry instanceof ToolFailure ? entry : await problemOf(names[at], entry));
    return problems;
  });
}
