import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { split } from 'shlex';
import type { Subject } from '../subjects/common/subject.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { withoutFixpointCheck } from '../subjects/opt/passes.ts';
import { installedVersions } from '../system/executables.ts';
import { shellQuote } from '../system/shell.ts';

/** How a script and a lit test call the subject, without halfcheck. */
export interface Compiler {
  /** Sets variables, and defines `compile FILE [FLAG...]`, which prints the output. */
  readonly setup: string;
  /** How to choose another build. */
  readonly usage: string;
  /** The variables that make the script use the very tool that was tested. */
  readonly environment: Readonly<Record<string, string>>;
  /** A RUN line's command, which prints the output for `%s`. */
  readonly litCommand: string;
  /** Set for a back end. */
  readonly triple?: string;
}

/** Sets a variable to a tool of the PATH, unless the user has set it. `opt-22` may go by the name of `opt`. */
export function toolVariable(variable: string, tool: string): string {
  const names = [...new Set([basename(tool), basename(tool).replace(/-\d+$/, '')])].map(shellQuote);
  const value = names.length > 1 ? `$(first ${names.join(' ')})` : names[0];
  return `[ -n "$${variable}" ] || ${variable}=${value}\nneed ${variable} "$${variable}"`;
}

export const newestOf = (tool: string): string => installedVersions(tool)[0] ?? tool;

const showVersion = (variable: string): string =>
  `echo "$${variable}: $("$${variable}" --version 2>&1 | grep -m 1 'LLVM version')"`;

/** Sets `$version` to llc's major version. One that does not say is taken to be new. */
export const llcVersion = `version=$("$LLC" --version | sed -n 's/.*LLVM version \\([0-9]*\\).*/\\1/p' | grep . || echo 999)`;

/** The script runs in any folder. */
const anchored = (word: string): string =>
  word.replace(/(?<=^|=)[^-=][^=]*$/, (path) => (/\/|\.so$/.test(path) && existsSync(path) ? resolve(path) : path));

const quoted = (words: readonly string[]): string => words.map(anchored).map(shellQuote).join(' ');
export const forLit = (text: string): string => text.replaceAll('%', '%%').replace(/\s*\n\s*/g, '; ');

function optCompiler({ tool, flags, passes }: SubjectSpec & { kind: 'opt' }): Compiler {
  const unchecked = withoutFixpointCheck(passes);
  const choice = [
    `passes=${shellQuote(unchecked)}`,
    '# Before LLVM 18, instcombine has no such option.',
    `"$OPT" ${quoted([...flags, '-disable-output'])} -passes="$passes" >/dev/null 2>&1 || passes=${shellQuote(passes)}`,
  ];
  return {
    setup: [
      toolVariable('OPT', tool),
      showVersion('OPT'),
      ...(unchecked === passes ? choice.slice(0, 1) : choice),
      `compile() { $limit "$OPT" ${quoted([...flags, '-S'])} -passes="\${PASSES:-$passes}" <"$1"; }`,
    ].join('\n'),
    usage: 'OPT=build/bin/opt',
    environment: { OPT: tool, FOLD: tool },
    litCommand: `opt ${forLit(quoted([...flags, `-passes=${passes}`, '-S']))} < %s`,
  };
}

/** With the flags that halfcheck adds to the user's, and without the file. */
const llcWords = (subject: Subject): string[] => split(subject.commandFor?.('file') ?? '').slice(1, -3);

function llcCompiler({ tool, triple }: SubjectSpec & { kind: 'llc' }, subject: Subject): Compiler {
  const words = quoted(llcWords(subject));
  return {
    setup: [
      toolVariable('LLC', tool),
      showVersion('LLC'),
      `llc_on() { file=$1; shift; $limit "$LLC" ${words} "$@" -o - <"$file"; }`,
      'compile() { llc_on "$@" $LLC_FLAGS; }',
    ].join('\n'),
    usage: 'LLC=build/bin/llc LLC_FLAGS=-O1',
    environment: { LLC: tool },
    litCommand: `llc ${forLit(words)} < %s`,
    triple,
  };
}

const filled = (command: string, input: string, output: string): string =>
  command.replace(/(["']?)\{(in|out)\}\1/g, (_, _quote, which) => (which === 'in' ? input : output));

/** The user's own commands may name files from the folder where they were typed. */
export const inUsersFolder = (command: string): string =>
  command.split(/[\s='"]+/).some((word) => word !== '' && !word.startsWith('/') && existsSync(word))
    ? `cd ${shellQuote(process.cwd())} && `
    : '';

function commandCompiler(command: string): Compiler {
  const [takesFile, writesFile] = [command.includes('{in}'), command.includes('{out}')];
  const line = `$limit sh -c "$CMD" sh "$work/in.ll" "$work/out.ll" <${takesFile ? '/dev/null' : '"$1"'}`;
  const lit = `${filled(forLit(command), '%s', '%t')}`;
  const grouped = /[|;&]/.test(lit) ? `(${lit})` : lit;
  return {
    setup: [
      `[ -n "$CMD" ] || CMD=${shellQuote(inUsersFolder(command) + filled(command, '"$1"', '"$2"'))}`,
      `compile() { cp "$1" "$work/in.ll" && ${line}${writesFile ? ' >&2 && cat "$work/out.ll"' : ''}; }`,
    ].join('\n'),
    usage: `CMD='your command'`,
    environment: {},
    litCommand: `${grouped}${takesFile ? '' : ' < %s'}${writesFile ? ' && cat %t' : ''}`,
  };
}

/** Undefined for a subject that only halfcheck can run. */
export function compilerOf(spec: SubjectSpec, subject: Subject): Compiler | undefined {
  if (spec.kind === 'opt') return optCompiler(spec);
  if (spec.kind === 'llc') return llcCompiler(spec, subject);
  return spec.kind === 'command' ? commandCompiler(spec.command) : undefined;
}
