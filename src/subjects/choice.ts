import { resolve } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { tripleFor } from './common/triples.ts';
import { hostTarget } from './llc/targets.ts';
import type { SubjectSpec } from './open.ts';

/** What is under test, named as on the command line. With nothing given, it is `mode: 'promoted'`. */
export interface SubjectOptions {
  readonly mode?: 'promoted' | 'excess';
  readonly passes?: string;
  readonly plugins?: readonly string[];
  readonly opt?: string;
  readonly optFlags?: readonly string[];
  readonly cmd?: string;
  readonly llc?: string;
  readonly llcFlags?: readonly string[];
  /** With `llc`: nothing is run, and only crashes are found. */
  readonly compileOnly?: boolean;
  readonly runCmd?: string;
  readonly target?: string;
  readonly timeoutMs?: number;
}

export const defaultTimeoutMs = 30_000;

export const tripleOf = ({
  target,
  compileOnly,
}: Pick<SubjectOptions, 'target' | 'compileOnly'>): string | undefined =>
  target === undefined ? undefined : tripleFor(target, compileOnly);

/** `retargets` is set where the modules are the user's, so that `--target` has to reach `opt` as a flag. */
export function subjectSpec(args: SubjectOptions, retargets = true): SubjectSpec {
  const { mode, passes, opt, cmd, llc, runCmd: runner, timeoutMs = defaultTimeoutMs } = args;
  const named = { mode, passes: opt === undefined ? passes : undefined, opt, cmd, llc, 'run-cmd': runner };
  const given = Object.entries(named).filter(([, value]) => value !== undefined);
  if (given.length > 1) throw new InputError(`--${given[0][0]} and --${given[1][0]} each name a subject; give one`);
  if (args.optFlags && opt === undefined) throw new InputError('--opt-flags needs --opt');
  if (args.llcFlags && llc === undefined) throw new InputError('--llc-flags needs --llc');
  if (args.compileOnly && llc === undefined) throw new InputError('--compile-only needs --llc');
  if (args.plugins && (passes === undefined || opt !== undefined)) {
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
      flags: args.llcFlags ?? [],
      onlyUserModules: retargets,
      ...(args.compileOnly && { compileOnly: true }),
      timeoutMs,
    };
  }
  if (runner !== undefined) return { kind: 'run-command', command: runner, triple, timeoutMs };
  if (cmd !== undefined) return { kind: 'command', command: cmd, timeoutMs };
  if (opt === undefined)
    return {
      kind: 'passes',
      passes: passes ?? mode ?? 'promoted',
      plugins: args.plugins?.map((file) => resolve(file)),
      timeoutMs,
    };
  if (passes === undefined) throw new InputError("--opt needs --passes, such as --passes 'default<O2>'");
  const retargeting = retargets && triple !== undefined ? [`-mtriple=${triple}`] : [];
  return { kind: 'opt', tool: opt, passes, flags: [...retargeting, ...(args.optFlags ?? [])], timeoutMs };
}
