import { extract } from '../../../interp/ir/extract.ts';
import { type Module, programOf } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { rangeOfFeatures } from '../../../interp/ir/vectors/lengths.ts';
import { hashOfTool } from '../../system/executables.ts';
import { shellQuote } from '../../system/shell.ts';
import { runTool, type ToolResult } from '../../system/tool.ts';
import {
  describeFailure,
  firstLine,
  logTail,
  passInStackDump,
  refusalIn,
  succeeded,
} from '../../system/tool-failure.ts';
import { vscaleRangeIn } from '../common/flags.ts';
import { applyToModule, type Batch, compileWith, inOneStage, type Runner, readPrinted } from '../common/ir-tool.ts';
import { reflectionOf } from '../common/reflection.ts';
import type { Compiled, Detail, Subject } from '../common/subject.ts';
import { crashed, declined } from '../common/subject.ts';
import { onlyPassOf } from './passes.ts';
import { batchesFor, isCompletedOnReading, type View, viewFor, views } from './plan.ts';
import { type DumpSupport, type OptOptions, probeDumps, probeOpt, requirePassesFor } from './probe.ts';
import { StageReader } from './stages.ts';

type DumpView = Exclude<View, 'none'>;

const tracing = ['-debug-pass-manager', '-verify-each'];

function dumpFlags(view: DumpView, { printsLoopFunctions }: DumpSupport): string[] {
  if (view === 'module') return ['-print-changed', '-print-before-changed', '-print-module-scope'];
  const loops = printsLoopFunctions ? ['-print-loop-func-scope'] : [];
  return view === 'quiet' ? ['-print-changed=quiet', ...loops] : ['-print-changed', '-print-before-changed', ...loops];
}

/** Runs one `opt` with one pipeline, without dumps unless it is asked for each pass. */
class Opt implements Runner {
  readonly description: string;
  readonly pass: string;
  readonly timeoutMs: number;
  private readonly options: OptOptions;
  private readonly pipeline: string;
  private readonly onlyPass: string | undefined;
  private readonly warned = new Set<string>();
  private support: Promise<DumpSupport> | undefined;

  constructor(options: OptOptions, pipeline: string) {
    this.options = options;
    this.pipeline = pipeline;
    this.timeoutMs = options.timeoutMs;
    this.description = [options.tool, options.passes, ...options.flags].join(' ');
    this.onlyPass = onlyPassOf(options.passes);
    this.pass = this.onlyPass ?? options.passes;
  }

  run(text: string, extraFlags: readonly string[] = [], pipeline = this.pipeline): Promise<ToolResult> {
    const { tool, flags, timeoutMs } = this.options;
    const args = [...flags, ...extraFlags, `-passes=${pipeline}`, '-S'];
    return runTool(tool, args, { input: text, timeoutMs, logsMuch: extraFlags.length > 0 });
  }

  async refusalOf(text: string, failed?: ToolResult): Promise<string | undefined> {
    if (failed?.timedOut) return undefined;
    const result = await this.run(text, [], 'verify');
    const log = logTail(result);
    return refusalIn(result, '<stdin>') ?? (log.includes('LLVM ERROR: Broken module') ? firstLine(log) : undefined);
  }

  async isValid(output: string): Promise<boolean> {
    const { tool, timeoutMs } = this.options;
    const result = await runTool(tool, ['-passes=verify', '-disable-output'], { input: output, timeoutMs });
    return succeeded(result);
  }

  async read({ module, names, text, known }: Batch, output: Module): Promise<Compiled[]> {
    const all = names.map((name) => inOneStage(module, output, name, this.pass));
    const inDoubt = names.filter((name, index) => {
      const program = programOf(module, name);
      return program !== undefined && all[index].stages.length > 0 && isCompletedOnReading(program);
    });
    if (inDoubt.length === 0) return all;
    // What opt fills in as it reads is no pass's doing.
    const echo = await this.run(module.source ? text : printModule(extract(module, inDoubt)), [], 'verify');
    const completed = succeeded(echo) ? readPrinted(echo.stdout.toString(), known) : undefined;
    if (typeof completed !== 'object') return all;
    const echoed = new Set(module.source ? names : inDoubt);
    return names.map((name, index) => (echoed.has(name) ? inOneStage(completed, output, name, this.pass) : all[index]));
  }

  async explain(batch: Batch, failed: ToolResult): Promise<Compiled> {
    const message = describeFailure(failed, this.timeoutMs);
    const pass = this.onlyPass ?? (await this.failingPass(batch, failed));
    return crashed(pass, message);
  }

  async culpritOf({ text }: Batch, failed: ToolResult): Promise<string | undefined> {
    const lastIn = (result: ToolResult, pattern: RegExp): string | undefined =>
      [...logTail(result).matchAll(pattern)].at(-1)?.[1];
    // Before 19 a stack dump names no function, and invalid IR shows only at the end unless each pass is verified.
    return (
      lastIn(failed, /^\d+\.\s+Running pass ".*" on function "(.*)"$/gm) ??
      lastIn(await this.run(text, tracing), /^ *Running pass: .*? on ([-\w$.]+)(?: \(\d+ instructions?\))?$/gm)
    );
  }

  private async failingPass({ text }: Batch, failed: ToolResult): Promise<string | undefined> {
    const { namePass } = await this.dumpSupport();
    const stated = passInStackDump(failed);
    if (stated !== undefined && stated !== 'verify') return namePass(stated);
    const traced = await this.run(text, tracing);
    const started = [...logTail(traced).matchAll(/^ *Running pass: (.*?) on /gm)].map(([, name]) => namePass(name));
    return succeeded(traced) ? undefined : started.findLast((name) => name !== 'verify');
  }

  private dumpSupport(): Promise<DumpSupport> {
    this.support ??= probeDumps(this.options);
    return this.support;
  }

  private warnOfOneStage(reason: string): void {
    const message = `${reason}; judging the pipeline end to end there, not pass by pass`;
    if (!this.warned.has(message)) this.options.onWarning?.(message);
    this.warned.add(message);
  }

  private warnOfNoDumps(all: readonly Compiled[]): void {
    if (all.some(({ stages }) => stages.length > 0)) this.warnOfOneStage(`${this.options.tool} prints no dumps`);
  }

  /** Adds the functions that this view did not show faithfully to `retries`. */
  private dumping(view: DumpView, support: DumpSupport, retries: Set<string>): Runner {
    const scope = view === 'module' ? 'module' : 'function';
    const readerOf = (batch: Batch, { stderr }: ToolResult): StageReader =>
      new StageReader(batch, stderr.toString(), scope, support.namePass);
    return {
      description: this.description,
      pass: this.pass,
      timeoutMs: this.timeoutMs,
      run: (text) => this.run(text, dumpFlags(view, support)),
      refusalOf: (text, failed) => this.refusalOf(text, failed),
      isValid: (output) => this.isValid(output),
      culpritOf: (batch, failed) => this.culpritOf(batch, failed),
      read: async (batch, output, result) => {
        const reader = readerOf(batch, result);
        if (!reader.sawDumps) {
          const all = await this.read(batch, output);
          this.warnOfNoDumps(all);
          return all;
        }
        return batch.names.map((name) => {
          const compiled = reader.finish(name, output, this.pass);
          if (!compiled) retries.add(name);
          return compiled ?? { stages: [] };
        });
      },
      explain: async (batch, failed) => {
        // It may have been the printing that was too slow, too long or faulty.
        const [plain] = await compileWith(this, batch.module, batch.names);
        if (plain.failure?.kind === 'crash') {
          const stages = readerOf(batch, failed).stagesSoFar(batch.names[0]);
          // Broken IR may print as text that reads well, but as something else.
          const isBroken = plain.failure.reason.includes('Broken') && stages.at(-1)?.pass === plain.failure.pass;
          return { ...plain, stages: isBroken ? stages.slice(0, -1) : stages };
        }
        this.warnOfOneStage(`${this.options.tool} fails on some functions only when it prints dumps`);
        return plain;
      },
    };
  }

  async compile(module: Module, names: readonly string[], detail: Detail): Promise<Compiled[]> {
    if (detail === 'end-to-end' || this.onlyPass !== undefined) return compileWith(this, module, names);
    const support = await this.dumpSupport();
    if (!support.printsChanges) {
      const all = await compileWith(this, module, names);
      this.warnOfNoDumps(all);
      return all;
    }
    const programs = [...new Set(names)].flatMap((name) => programOf(module, name) ?? []);
    const planned = programs.map((program) => viewFor(program, support.printsLoopFunctions));
    const results = new Map<string, Compiled>();
    const retries = new Set<string>();
    const record = (batch: readonly string[], all: readonly Compiled[]): void => {
      for (const [index, name] of batch.entries()) results.set(name, all[index]);
    };
    for (const view of views) {
      const chosen = programs.filter(
        ({ fn }, at) => planned[at] === view || (view === 'module' && retries.has(fn.name)),
      );
      if (view !== 'none') {
        const runner = this.dumping(view, support, retries);
        for (const batch of batchesFor(view, chosen)) record(batch, await compileWith(runner, module, batch));
      } else if (chosen.length > 0) {
        this.warnOfOneStage('some functions reach too much code to dump after each pass');
        const large = chosen.map(({ fn }) => fn.name);
        record(large, await compileWith(this, module, large));
      }
    }
    return names.map((name) => results.get(name) ?? declined('it has no body'));
  }
}

/** Undefined unless the flags name SVE or V. */
function leastVscaleWith(flags: readonly string[]): number | undefined {
  const text = flags.join(' ');
  return /\+(?:v\b|zv|sve|v9)/.test(text) ? rangeOfFeatures(text)[0] : undefined;
}

/** LLVM's `opt` with a pipeline as a subject. */
export async function openOpt(options: OptOptions): Promise<Subject> {
  const { pipeline, triple, version, llvmVersion } = await probeOpt(options);
  const opt = new Opt(options, pipeline);
  const targets = new Map<string | undefined, Promise<void>>();
  const requireTarget = async (module: Module): Promise<void> => {
    if (triple === undefined) return;
    if (!targets.has(module.triple)) targets.set(module.triple, requirePassesFor(options, pipeline, module.triple));
    await targets.get(module.triple);
  };
  return {
    kind: 'transform',
    pipeline: options.passes,
    accepts: { vectorPrograms: { leastVscale: leastVscaleWith(options.flags) }, llvmVersion },
    reflection: reflectionOf(options.flags, llvmVersion, options.passes),
    vscaleRange: vscaleRangeIn(options.flags),
    sharesRuns: true,
    description: opt.description,
    version,
    llvmVersion,
    hash: await hashOfTool(options.tool),
    commandFor: (file) => [options.tool, ...options.flags, `-passes=${pipeline}`, '-S', file].map(shellQuote).join(' '),
    apply: (module) => requireTarget(module).then(() => applyToModule(opt, module)),
    compile: (module, names, { detail }) => requireTarget(module).then(() => opt.compile(module, names, detail)),
  };
}
