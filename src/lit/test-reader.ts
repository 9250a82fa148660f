import { InputError, SourceError } from '../../interp/base/errors.ts';
import { judgedFunctions, type Module } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { SubjectCrash } from '../system/errors.ts';
import { runTool } from '../system/tool.ts';
import { describeFailure, refusalIn, succeeded } from '../system/tool-failure.ts';
import { commandsOf, type ShellCommand } from './commands.ts';
import { type Flag, invocationOf } from './flags.ts';
import { type LlcSpec, llcSubject, subjectOfFunction } from './llc-line.ts';
import { onlyAnalyses, optSubject } from './opt-line.ts';
import type { RunLine } from './script.ts';
import { type LitSpec, type LitSubjects, nameOfSubject, obstacleIn } from './subjects.ts';
import type { LitTool } from './tool.ts';
import { type Obstacle, Unusable } from './unusable.ts';

export interface RunPlace {
  readonly line: number;
  readonly command: string;
}

/** Functions of one test that one command of a RUN line compiles in the same way. */
export interface LitJob {
  readonly file: string;
  readonly run: RunPlace;
  readonly spec: LitSpec;
  readonly subject: Subject;
  /** What that command reads, which may be an earlier command's output. */
  readonly module: Module;
  readonly names: readonly string[];
}

/** A RUN line, or a part of one, that is not judged. Without a `line`, it is the whole file. */
export interface UnusedLine extends Partial<RunPlace> {
  readonly file: string;
  readonly kind: Obstacle;
  readonly reason: string;
}

export type LitTools = Partial<Record<'opt' | 'llc', LitTool>>;

/** The IR in a pipe or a file, or why it is not known. */
type Contents = string | Unusable;

const compiler = /^%?(opt|llc)(?:-\d+)?$/;
const passesOn = /^(?:llvm-as|llvm-dis|cat)$/;

/** The text with the triple and layout of another, on its first line so that no line moves. */
function retargeted(text: string, model: string): string {
  const definition = /^[ \t]*target\s+(?:triple|datalayout)\s*=\s*"[^"\n]*"/gm;
  return [...(model.match(definition) ?? []), text.replace(definition, '')].join(' ');
}

/** Follows a test's IR through its RUN lines. Files that they would write exist only here. */
export class TestReader {
  readonly jobs: LitJob[] = [];
  readonly unused: UnusedLine[] = [];
  private readonly file: string;
  private readonly tools: LitTools;
  private readonly subjects: LitSubjects;
  private readonly files = new Map<string, Contents>();
  private readonly modules = new Map<string, Module>();

  constructor(file: string, text: string, tools: LitTools, subjects: LitSubjects) {
    this.file = file;
    this.tools = tools;
    this.subjects = subjects;
    this.files.set('%s', text);
  }

  async read({ expand, ...run }: RunLine): Promise<void> {
    const [jobs, unused] = [this.jobs.length, this.unused.length];
    await this.orNote(run, async () => {
      const commands = commandsOf(expand());
      let piped: Contents | undefined;
      for (const command of commands) {
        piped = await this.follow(command, command.isPiped ? piped : undefined, run);
        if (command.stdout !== undefined) this.files.set(command.stdout, piped);
      }
      if (this.jobs.length > jobs || this.unused.length > unused) return;
      if (commands.some(({ words }) => compiler.test(words[0]))) throw new Unusable('its opt transforms nothing');
      throw new Unusable(
        commands.length > 0 ? `it runs ${commands[0].words[0]}, and neither opt nor llc` : 'its %if leaves no command',
      );
    });
  }

  private async orNote<T>(run: RunPlace, work: () => Promise<T>): Promise<T | Unusable> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      const { kind, message: reason } = error;
      if (!this.unused.some((each) => each.line === run.line && each.reason === reason))
        this.unused.push({ file: this.file, ...run, kind, reason });
      return error;
    }
  }

  private contentsOf(path: string | undefined, piped: Contents | undefined): Contents {
    if (path === undefined || path === '-') return piped ?? new Unusable('it has no input');
    return this.files.get(path) ?? new Unusable(`its input is ${path}, and not the test`);
  }

  /** Gives what the command prints. */
  private async follow({ words, stdin }: ShellCommand, piped: Contents | undefined, run: RunPlace): Promise<Contents> {
    const [name, ...rest] = words;
    const standardInput = stdin === undefined ? piped : this.contentsOf(stdin, piped);
    const kind = compiler.exec(name)?.[1] as keyof LitTools | undefined;
    const at = rest.indexOf('-o');
    const output = at < 0 ? rest.find((word) => word.startsWith('-o='))?.slice(3) : rest[at + 1];
    const written = (contents: Contents): Contents => {
      if (output !== undefined && output !== '-') this.files.set(output, contents);
      return contents;
    };
    if (passesOn.test(name)) {
      const inputs = rest.filter((word, index) => !word.startsWith('-') && rest[index - 1] !== '-o');
      if (inputs.length <= 1) return written(this.contentsOf(inputs[0], standardInput));
    }
    if (kind === undefined) {
      if (/^(?:not|!|env|timeout)$/.test(name) && rest.some((word) => compiler.test(word)))
        await this.orNote(run, () =>
          Promise.reject(
            new Unusable(/^(?:not|!)$/.test(name) ? 'it expects the tool to fail' : `it runs the tool under ${name}`),
          ),
        );
      return written(new Unusable(`its input is made by ${name}`));
    }
    const printed = await this.orNote(run, async () => {
      const tool = this.tools[kind];
      if (!tool) throw new Unusable(`it runs ${kind}, and no --${kind} is given`, 'unrunnable');
      const { input, flags } = invocationOf(rest, tool);
      const text = this.contentsOf(input, standardInput);
      if (text instanceof Unusable) throw text;
      return kind === 'opt' ? this.addOpt(flags, text, tool, run) : this.addLlc(flags, text, tool, run);
    });
    return written(printed);
  }

  private moduleOf(text: string): Module {
    try {
      const module = this.modules.get(text) ?? readModule(text, this.file);
      this.modules.set(text, module);
      return module;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const problem = error instanceof SourceError ? error.message.replace(`${this.file}:`, 'line ') : error.message;
      throw new Unusable(`its IR cannot be read: ${problem}`);
    }
  }

  private functionsOf(module: Module): ReturnType<typeof judgedFunctions> {
    const functions = judgedFunctions(module);
    if (functions.length === 0) throw new Unusable('its IR defines no externally visible function');
    return functions;
  }

  private async addOpt(flags: readonly Flag[], text: string, tool: LitTool, run: RunPlace): Promise<Contents> {
    const spec = optSubject(flags, tool);
    const retargets = spec.flags.some((flag) => /^-(?:mtriple|data-layout)=/.test(flag));
    if (onlyAnalyses(spec) && !retargets) return text;
    const given = this.moduleOf(text);
    const subject = await this.subjects.open(spec);
    const add = (module: Module): void => {
      if (onlyAnalyses(spec)) return;
      const names = this.functionsOf(module).map(({ name }) => name);
      this.jobs.push({ file: this.file, run, spec, subject, module, names });
    };
    const output = await subject.apply(given).catch((error: unknown) => {
      if (error instanceof InputError) throw new Unusable(error.message, 'refused');
      if (!(error instanceof SubjectCrash)) throw error;
      // The functions' verdicts tell which of them it crashes on.
      if (judgedFunctions(given).length > 0) add(given);
      throw new Unusable(error.message, 'failed');
    });
    // The old program has the pointer sizes and alignments that the flags give it.
    add(retargets ? this.moduleOf(retargeted(text, output)) : given);
    return output;
  }

  private async addLlc(flags: readonly Flag[], text: string, tool: LitTool, run: RunPlace): Promise<Contents> {
    const module = this.moduleOf(text);
    const whole = llcSubject(flags, module, tool);
    const functions = this.functionsOf(module);
    const failure = await this.orNote(run, () => insistOnCompiling(whole, text));
    if (failure?.kind === 'refused') return failure;
    const parts = new Map<string, { spec: LlcSpec; names: string[] }>();
    for (const fn of functions) {
      const spec = await this.orNote(run, async () => subjectOfFunction(whole, fn));
      if (spec instanceof Unusable) continue;
      const part = parts.get(nameOfSubject(spec)) ?? { spec, names: [] };
      parts.set(nameOfSubject(spec), part);
      part.names.push(fn.name);
    }
    for (const { spec, names } of parts.values())
      await this.orNote(run, async () => {
        this.jobs.push({ file: this.file, run, spec, subject: await this.subjects.open(spec), module, names });
      });
    return new Unusable('its input is made by llc');
  }
}

/** Only the functions that can be run are compiled for a verdict, so a crash on any other shows here. */
async function insistOnCompiling({ tool, triple, flags, timeoutMs }: LlcSpec, input: string): Promise<undefined> {
  const result = await runTool(tool, [`-mtriple=${triple}`, ...flags, '-o', '-'], { input, timeoutMs });
  if (succeeded(result)) return undefined;
  const refusal = refusalIn(result, '<stdin>');
  if (refusal) throw new Unusable(`${tool} cannot read it: ${refusal}`, 'refused');
  const complaint = describeFailure(result, timeoutMs);
  throw new Unusable(`${tool} fails on the whole file: ${complaint}`, result.signal ? 'failed' : obstacleIn(complaint));
}
