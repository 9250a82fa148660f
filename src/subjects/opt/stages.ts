import { InputError } from '../../../interp/base/errors.ts';
import { fingerprint } from '../../../interp/ir/fingerprint.ts';
import { byName, type IrFunction, type Module, type Program, programOf } from '../../../interp/ir/module.ts';
import type { KnownBodies } from '../../../interp/ir/parse/known-bodies.ts';
import { parseFunctionIn } from '../../../interp/ir/parse/parser.ts';
import { reachedBy } from '../../../interp/ir/reach.ts';
import { definitionOf, referencesOf } from '../../../interp/ir/references.ts';
import { verifyFunction } from '../../../interp/ir/verify/verifier.ts';
import { type Batch, missingFunction, readPrinted } from '../common/ir-tool.ts';
import type { Compiled, Stage } from '../common/subject.ts';
import { declined, irStage } from '../common/subject.ts';
import { type Dump, type DumpedFunction, dumpsIn, functionsIn, moduleTextOf, selfContainedText } from './dumps.ts';
import type { PassNamer } from './passes.ts';

/** The history of one function through a log of dumps. */
class History {
  readonly stages: Stage[] = [];
  /** Passes that ran since the current program, whose own results were not to be seen. */
  readonly unseen = new Set<string>();
  /** False once dumps of single functions are known not to tell all that happened. */
  faithful = true;
  current: Program;
  /** The last whole module seen, for the declarations that a function's dump lacks. */
  private context: Module;
  private lastText: string | undefined;
  /** Whether a step was pieced together from a function's dump and declarations that may have been out of date. */
  private restsOnContext = false;

  private readonly known: KnownBodies;

  constructor(first: Program, known: KnownBodies) {
    this.known = known;
    this.current = first;
    this.context = first.module;
  }

  differs(program: Program): boolean {
    return fingerprint(program) !== fingerprint(this.current);
  }

  private advance(program: Program, pass: string | undefined): void {
    const passes = [...new Set(pass === undefined ? this.unseen : [...this.unseen, pass])];
    if (passes.length > 0 && this.differs(program)) this.stages.push(irStage(passes.join(), program));
    this.unseen.clear();
    this.current = program;
  }

  seeModule(module: Module, pass: string | undefined): void {
    const program = programOf(module, this.current.fn.name);
    if (!program) return;
    if (this.restsOnContext && this.differs(program)) this.faithful = false;
    this.restsOnContext = false;
    this.lastText = undefined;
    this.context = module;
    this.advance(program, pass);
  }

  seeFunction(dumped: DumpedFunction, pass: string | undefined): void {
    const text = selfContainedText(dumped, this.current.fn);
    const fn = text === undefined ? undefined : text === this.lastText ? this.current.fn : this.parse(text);
    this.lastText = text;
    if (!fn) this.faithful = false;
    else if (fn === this.current.fn) this.advance(this.current, pass);
    else this.advance(this.programWith(fn), pass);
  }

  /** Leaves out the rest of the batch, which would make each step cost as much as the batch is long. */
  private programWith(fn: IrFunction): Program {
    const module = this.context;
    return { module: { ...module, functions: byName(reachedBy({ module, fn }).functions) }, fn };
  }

  private parse(text: string): IrFunction | undefined {
    const module = this.context;
    try {
      const fn = parseFunctionIn(text, module, this.known);
      const { symbols } = referencesOf(fn);
      this.restsOnContext ||= symbols.size > 0;
      if (![...symbols.keys()].every((name) => definitionOf(module, name))) return undefined;
      if (!this.known.isVerified(fn)) verifyFunction(module, fn);
      this.known.noteVerified([fn]);
      return fn;
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }
}

/** `module`: each dump is the whole module. `function`: only those after module passes are. */
export type DumpScope = 'module' | 'function';

/** Reads the stages of a batch's functions out of opt's log. */
export class StageReader {
  /** Whether the tool printed any dump at all. */
  sawDumps = false;
  private readonly histories = new Map<string, History>();
  private readonly all: readonly History[];
  private readonly scope: DumpScope;
  private readonly known: KnownBodies;
  private lastModuleText: string | undefined;

  constructor({ module, names, known }: Batch, log: string, scope: DumpScope, namePass: PassNamer) {
    this.scope = scope;
    this.known = known;
    const input = { ...module, source: undefined };
    for (const name of names) {
      const program = programOf(input, name);
      if (program) this.histories.set(name, new History(program, known));
    }
    this.all = [...this.histories.values()];
    for (const dump of dumpsIn(log)) {
      this.sawDumps = true;
      if (dump.kind === 'invalidated') this.noteUnseen(dump, namePass(dump.className));
      else this.see(dump, dump.kind === 'after' ? namePass(dump.className) : undefined);
    }
  }

  private noteUnseen({ functionName = '' }: Dump, pass: string): void {
    const named = this.scope === 'function' ? this.histories.get(functionName) : undefined;
    for (const history of named ? [named] : this.all) history.unseen.add(pass);
  }

  private see(dump: Dump, pass: string | undefined): void {
    const { all } = this;
    const hasNews = (history: History): boolean => dump.kind !== 'before' || history.unseen.size > 0;
    if (!all.some(hasNews)) return;
    const text = moduleTextOf(dump);
    if (text !== undefined) {
      const module = text === this.lastModuleText ? undefined : readPrinted(text, this.known);
      this.lastModuleText = typeof module === 'string' ? undefined : text;
      for (const history of all.filter(hasNews)) {
        if (module === undefined) history.unseen.clear();
        else if (typeof module === 'object') history.seeModule(module, pass);
        else if (this.scope === 'function') history.faithful = false;
        else if (pass !== undefined) history.unseen.add(pass);
      }
      return;
    }
    this.lastModuleText = undefined;
    const functions = functionsIn(dump);
    // This is a loop on its own, with nothing to tell for sure whose it is.
    if (functions.length === 0 && /^; (?:Preheader|Loop):/m.test(dump.text))
      for (const each of all) each.faithful = false;
    for (const dumped of functions) {
      const history = this.histories.get(dumped.name);
      if (history?.faithful && hasNews(history)) history.seeFunction(dumped, pass);
    }
  }

  /** The stages up to where the log ends. */
  stagesSoFar(name: string): readonly Stage[] {
    const history = this.histories.get(name);
    return history?.faithful ? history.stages : [];
  }

  /** All stages, ending in the real output. Undefined if they take dumps of the whole module to find. */
  finish(name: string, output: Module, pipeline: string): Compiled | undefined {
    const history = this.histories.get(name);
    if (!history) return declined('it has no body');
    const program = programOf(output, name);
    if (!program) return missingFunction(history.current.fn, output, pipeline, this.stagesSoFar(name));
    if (history.unseen.size === 0 && history.differs(program)) {
      if (this.scope === 'function' && this.sawDumps) return undefined;
      history.unseen.add(pipeline);
    }
    history.seeModule(output, undefined);
    if (!history.faithful && this.scope === 'function') return undefined;
    const last = history.stages.at(-1);
    if (!history.faithful) return { stages: [irStage(pipeline, program)] };
    return { stages: last ? history.stages.with(-1, irStage(last.pass, program)) : [] };
  }
}
