import { machine } from 'node:os';
import { InputError } from '../../interp/base/errors.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import { defaultTimeoutMs } from '../subjects/choice.ts';
import { expandFolders } from '../system/ir-files.ts';
import { decodeText, displayName, readBytes } from '../system/text.ts';
import { type Features, fits } from './conditions.ts';
import { runLinesOf } from './script.ts';
import { LitSubjects, nameOfSubject } from './subjects.ts';
import { type LitJob, type LitTools, TestReader, type UnusedLine } from './test-reader.ts';
import { openLitTool } from './tool.ts';

export interface LitTest {
  readonly file: string;
  readonly text: string;
}

/** What became of the RUN lines, as JSON has it. */
export interface LitSummary {
  readonly tests: number;
  readonly lines: number;
  /** The lines of which some command is judged. */
  readonly judged: number;
  readonly unused: readonly UnusedLine[];
}

export interface LitPlan {
  readonly jobs: readonly LitJob[];
  readonly summary: LitSummary;
}

export interface Planning {
  /** Only the RUN line that starts on this line. */
  readonly runLine?: number;
  /** How many tests are read at once. */
  readonly jobs: number;
  readonly onWarning: (message: string) => void;
  readonly onProgress?: (text: string) => void;
}

/** A path that cannot be read is the user's mistake, and no property of a test. */
export async function readTests(paths: readonly string[]): Promise<LitTest[]> {
  if (paths.length === 0) throw new InputError('--lit needs tests: give files or folders');
  const tests: LitTest[] = [];
  for (const path of new Set(expandFolders(paths)))
    tests.push({ file: displayName(path), text: decodeText(await readBytes(path)) });
  return tests;
}

async function toolsFor(choice: SubjectOptions, tests: readonly LitTest[]): Promise<LitTools> {
  const { mode, passes, plugins: plugin, cmd, runCmd, target, timeoutMs = defaultTimeoutMs } = choice;
  const others = Object.entries({ mode, passes, plugin, cmd, 'run-cmd': runCmd, target });
  const [other] = others.find(([, value]) => value !== undefined) ?? [];
  if (other) throw new InputError(`--${other} does not go with --lit, where each RUN line says what is under test`);
  const { compileOnly } = choice;
  if (compileOnly && choice.opt)
    throw new InputError('--compile-only is for the llc lines, and does not go with --opt');
  const tools: LitTools = {};
  for (const name of compileOnly ? (['llc'] as const) : (['opt', 'llc'] as const)) {
    const isDefault = !choice.opt && !choice.llc && tests.some(({ text }) => new RegExp(`\\b${name}\\b`).test(text));
    const [command, flags] = [isDefault ? name : choice[name], choice[`${name}Flags`]];
    if (command !== undefined) tools[name] = await openLitTool(name, command, flags ?? [], timeoutMs);
    else if (flags) throw new InputError(`--${name}-flags needs --${name}`);
  }
  return compileOnly && tools.llc ? { llc: { ...tools.llc, compileOnly } } : tools;
}

/** Every target counts as registered, since a tool that lacks one refuses the line. */
function featuresOf(tools: LitTools): Features {
  const hasAssertions = Object.values(tools).some((tool) => tool.hasAssertions);
  const host = `${machine().replace('arm64', 'aarch64')}-unknown-${process.platform}-gnu`;
  const known = [
    ...['default_triple', 'shell', 'native', `system-${process.platform}`, 'host-byteorder-little-endian'],
    ...[`target=${host}`, `host=${host}`, ...(hasAssertions ? ['asserts'] : [])],
  ];
  return (name) => name.endsWith('-registered-target') || known.some((feature) => fits(name, feature));
}

/** Reads every RUN line, and tries its tools once on the whole test. */
export async function planTests(tests: readonly LitTest[], choice: SubjectOptions, how: Planning): Promise<LitPlan> {
  const tools = await toolsFor(choice, tests);
  const [subjects, has] = [new LitSubjects(how.onWarning), featuresOf(tools)];
  const work = tests.map(({ file, text }) => ({
    file,
    reader: new TestReader(file, text, tools, subjects),
    lines: runLinesOf(text, has),
  }));
  const isWanted = ({ line }: { readonly line?: number }): boolean => how.runLine === undefined || line === how.runLine;
  if (how.runLine !== undefined && !work.some(({ lines }) => lines.some(isWanted)))
    throw new InputError(`no RUN line starts on line ${how.runLine}`);

  const queue = work.entries();
  const readAll = async (): Promise<void> => {
    for (const [index, { file, reader, lines }] of queue) {
      how.onProgress?.(`reading test ${index + 1} of ${work.length}`);
      if (lines.length === 0) reader.unused.push({ file, kind: 'skipped', reason: 'it has no RUN line' });
      // An earlier line may write what a wanted one reads.
      for (const line of lines.slice(0, lines.findLastIndex(isWanted) + 1)) await reader.read(line);
    }
  };
  await Promise.all(Array.from({ length: Math.min(how.jobs, work.length) }, readAll));

  const jobs = work.flatMap(({ reader }) => reader.jobs).filter(({ run }) => isWanted(run));
  const summary = {
    tests: tests.length,
    lines: work.flatMap(({ lines }) => lines).filter(isWanted).length,
    judged: new Set(jobs.map(({ file, run }) => `${run.line} ${file}`)).size,
    unused: work.flatMap(({ reader }) => reader.unused).filter(isWanted),
  };
  return { jobs, summary };
}

/** The jobs of each subject, by its name. */
export function bySubject(jobs: readonly LitJob[]): Map<string, LitJob[]> {
  const groups = new Map<string, LitJob[]>();
  for (const job of jobs) {
    const group = groups.get(nameOfSubject(job.spec)) ?? [];
    groups.set(nameOfSubject(job.spec), group);
    group.push(job);
  }
  return groups;
}
