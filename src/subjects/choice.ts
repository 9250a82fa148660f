import { resolve } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { tripleFor } from './common/triples.ts';
import { hostTarget } from './llc/targets.ts';
import type { SubjectSpec } from './open.ts';

/** How a user names a subject, on the command line or to the library. */
export interface SubjectChoice {
  readonly mode?: string;
  readonly passes?: string;
  readonly plugin?: readonly string[];
  readonly opt?: string;
  readonly 'opt-flags'?: readonly string[];
  readonly cmd?: string;
  readonly llc?: string;
  readonly 'llc-flags'?: readonly string[];
  readonly 'run-cmd'?: string;
  readonly target?: string;
  readonly timeout?: number;
}

export const tripleOf = ({ target }: Pick<SubjectChoice, 'target'>): string | undefined =>
  target === undefined ? undefined : tripleFor(target);

/** `retargets` is set where the modules are the user's, so that `--target` has to reach `opt` as a flag. */
export function subjectSpec(args: SubjectChoice, retargets = true): SubjectSpec {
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
