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
import type { Machine } from './machine.ts';
import { retarget } from './retarget.ts';
import { everyIndex, Rows } from './row-layout.ts';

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

/** The lanes of each row's result, one row after the other. */
const answers: Record<SmokeTest, bigint[]> = {
  integers: [0x40b0_0000n, 0xc188_0000n],
  floats: [0x4020_0000n, 0xbf00_0000n],
  half: [0x4200n, 0x4016_0000n, 0xbe00n, 0xc031_0000n],
  bfloat: [0x40b0n, 0xc188n],
};

/** With `wrong`, the code was built and run, and misbehaved. */
export interface SmokeProblem {
  readonly kind: ToolFailure['kind'] | 'wrong';
  readonly reason: string;
}

async function problemOf(
  name: SmokeTest,
  { layout, executable, index }: NativeEntry,
): Promise<SmokeProblem | undefined> {
  const { inputBytes, outputBytes, shape } = layout;
  const data = layout.send(InputBatch.of(shape.slots, rows), everyIndex(rows.length)).rows.bytes;
  const run = await executable([{ index, rows: rows.length, inputBytes, outputBytes, data }]);
  if (run instanceof ToolFailure) return run;
  if (run.stop) return { kind: run.stop.blamesCode ? 'wrong' : 'unsupported', reason: run.stop.reason };
  const results = new Rows(run.output, outputBytes);
  const lanes = rows.flatMap((_, row) => layout.result.map((field) => results.value(row, field)));
  if (isDeepStrictEqual(lanes, answers[name])) return undefined;
  return { kind: 'wrong', reason: `a trivial function on ${name} gives wrong results` };
}

/** Runs a few trivial functions, to see that the compiled code, our run-time library and the runner fit together. */
export function smoke(
  machine: Machine,
  names: readonly SmokeTest[],
): Promise<Map<SmokeTest, SmokeProblem | undefined>> {
  const layouts = names.map((name) => {
    const program = retarget(programOf(parseModule(`define ${smokeTests[name]}\n}\n`), name) as Program, machine);
    return new CallLayout(program, inputShape(program));
  });
  return withTemporaryFolders(async (newFolder) => {
    const problems = new Map<SmokeTest, SmokeProblem | undefined>();
    for (const [at, entry] of (await loadEntries(machine, layouts, newFolder)).entries())
      problems.set(names[at], entry instanceof ToolFailure ? entry : await problemOf(names[at], entry));
    return problems;
  });
}
