import { resolve } from 'node:path';
import { shellQuote } from '../system/shell.ts';
import type { SubjectSpec } from './open.ts';

/** The options that name a subject. Paths are taken from `directory`. */
export function subjectWords(spec: SubjectSpec, directory: string): string[] {
  const tool = (name: string): string => (name.includes('/') ? resolve(directory, name) : name);
  const flags = (name: string, list: readonly string[]): string[] =>
    list.length > 0 ? [`--${name}=${list.map(shellQuote).join(' ')}`] : [];
  switch (spec.kind) {
    case 'passes':
      return ['--passes', spec.passes, ...(spec.plugins ?? []).flatMap((plugin) => ['--plugin', plugin])];
    case 'opt':
      return ['--opt', tool(spec.tool), '--passes', spec.passes, ...flags('opt-flags', spec.flags)];
    case 'llc':
      return [
        '--llc',
        tool(spec.tool),
        '--target',
        spec.triple,
        ...flags('llc-flags', spec.flags),
        ...(spec.compileOnly ? ['--compile-only'] : []),
      ];
    case 'command':
      return ['--cmd', spec.command];
    case 'run-command':
      return ['--run-cmd', spec.command, ...(spec.triple === undefined ? [] : ['--target', spec.triple])];
  }
}
