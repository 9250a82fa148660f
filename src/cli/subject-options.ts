import type { InferredOptionTypes } from 'yargs';
import type { SubjectOptions } from '../subjects/choice.ts';
import { choice, duration, flag, flagWords, text, texts } from './option-values.ts';

const group = 'What is under test:';

export const targetOption = text('A target triple, or its first word, such as aarch64');

export const subjectOptions = {
  mode: {
    ...choice(
      'mode',
      ['promoted', 'excess'],
      'promoted (the default): each operation in f32, rounded back; excess: f32 kept between operations',
    ),
    group,
  },
  passes: { ...text("Built-in passes, or with --opt an LLVM pipeline such as 'default<O2>'"), group },
  plugin: { ...texts('A JavaScript module with passes of your own, for --passes'), group },
  opt: { ...text("LLVM's opt, such as opt-22"), group },
  'opt-flags': { ...flagWords('opt-flags', 'More flags for opt'), group },
  cmd: { ...text("Any IR-to-IR command: 'my-opt {in} -o {out}'"), group },
  llc: { ...text("LLVM's llc, such as llc-22, whose code for --target is run [default target: this machine]"), group },
  'llc-flags': { ...flagWords('llc-flags', 'More flags for llc'), group },
  'compile-only': { ...flag('With --llc, for any target: run nothing, and look only for crashes'), group },
  'run-cmd': { ...text("Any other back end, or real hardware: 'my-runner {in} {inputs} {out}'"), group },
  target: { ...targetOption, group },
  timeout: {
    ...duration('timeout', 'How long one run of a tool may take before it counts as hung [default: 30s]'),
    group,
  },
} as const;

export function subjectFrom(args: InferredOptionTypes<typeof subjectOptions>): SubjectOptions {
  const { mode, passes, opt, cmd, llc, target, plugin: plugins, timeout: timeoutMs } = args;
  const { 'opt-flags': optFlags, 'llc-flags': llcFlags, 'run-cmd': runCmd } = args;
  const compileOnly = args['compile-only'] || undefined;
  return { mode, passes, plugins, opt, optFlags, cmd, llc, llcFlags, compileOnly, runCmd, target, timeoutMs };
}
