import { resolve } from 'node:path';
import type { InferredOptionTypes } from 'yargs';
import { InputError } from '../../interp/errors.ts';
import { hostTarget } from '../backends/targets.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { tripleFor } from '../subjects/triples.ts';
import { choice, duration, flagWords, text, texts } from './option-values.ts';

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
  'run-cmd': { ...text("Any other back end, or real hardware: 'my-runner {in} {inputs} {out}'"), group },
  target: { ...targetOption, group },
  timeout: {
    ...duration('timeout', 'How long one run of a tool may take before it counts as hung [default: 30s]'),
    group,
  },
} as const;

export type SubjectArgs = InferredOptionTypes<typeof subjectOptions>;

export const tripleOf = ({ target }: Pick<SubjectArgs, 'target'>): string | undefined =>
  target === undefined ? undefined : tripleFor(target);

/** `retargets` is set where the modules are the user's, so that `--target` has to reach `opt` as a flag. */
export function subjectSpec(args: SubjectArgs, retargets = true): SubjectSpec {
  const { mode, passes, opt, cmd, llc, 'run-cmd': runner, timeout: timeoutMs = 30_000 } = args;
  const named = { mode, passes: opt === undefined ? passes : undefined, opt, cmd, llc, 'run-cmd': runner };
  const given = Object.entries(named).filter(([, value]) => value !== undefined);
  if (given.length > 1) throw new InputError(`--${given[0][0]} and --${given[1][0]} each name a subject; give one`);
  if (args['opt-flags'] && opt === undefined) throw new InputError('--opt-flags needs --opt');
  if (args['llc-flags'] && llc === undefined) throw new InputError('--llc-flags needs --llc');
  if (args.plugin && (passes === undefined || opt !== undefined)) {
    throw new InputError(
      "--plugin needs --passes and no --opt; opt loads its plugins with --opt-flags='-load-pass-plugin=FILE'",
    );
  }
  const triple = tripleOf(args);
  if (llc !== undefined) {
    return {
      kind: 'llc',
      tool: llc,
      triple: triple ?? tripleFor(hostTarget().name),
      flags: args['llc-flags'] ?? [],
      onlyUserModules: retargets,
      timeoutMs,
    };
  }
  if (runner !== undefined) return { kind: 'run-command', command: runner, triple, timeoutMs };
  if (cmd !== undefined) return { kind: 'command', command: cmd, timeoutMs };
  if (opt === undefined)
    return {
      kind: 'passes',
      passes: passes ?? mode ?? 'promoted',
      plugins: args.plugin?.map((file) => resolve(file)),
      timeoutMs,
    };
  if (passes === undefined) throw new InputError("--opt needs --passes, such as --passes 'default<O2>'");
  const retargeting = retargets && triple !== undefined ? [`-mtriple=${triple}`] : [];
  return { kind: 'opt', tool: opt, passes, flags: [...retargeting, ...(args['opt-flags'] ?? [])], timeoutMs };
}
