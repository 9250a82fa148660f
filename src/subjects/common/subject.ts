import type { GeneratorOptions } from '../../../fuzz/generator/draft/options.ts';
import type { Module, Program } from '../../../interp/ir/module.ts';
import type { VscaleRange } from '../../../interp/ir/vectors/lengths.ts';
import type { Reflection } from '../../../interp/nvvm/reflect.ts';
import type { RunSettings } from '../../../interp/reference/machine.ts';
import type { Trace } from '../../../interp/reference/trace.ts';
import type { InputShape } from '../../../interp/signature/shape.ts';
import { ToolFailure } from '../../system/errors.ts';
import type { NativeEntry } from '../native/entries.ts';
import type { FileHash, WatchedFiles } from './watched-files.ts';

/** How a target's results are read. */
export interface TargetRules {
  readonly ownNans?: RunSettings['ownNans'];
  /** Given what the old program did on a failing input, says why the emulator may be at fault, if it may. */
  readonly emulatorFault?: (events: Trace['events']) => string | undefined;
}

/** Every behaviour of it must be one that the old program allows. */
interface IrCode {
  readonly kind: 'ir';
  readonly program: Program;
}

/** Target code, read into the IR. The target makes its choices, so one of its behaviours must be allowed. */
interface ModelCode {
  readonly kind: 'model';
  /** The old program, as it is laid out for the target. */
  readonly source: Program;
  readonly program: Program;
}

/** What it is seen to do must be allowed. */
interface NativeCode {
  readonly kind: 'native';
  /** One for each shape of input that was asked for. */
  readonly entries: readonly NativeEntry[];
  readonly target: TargetRules;
}

/** A function as one pass, or one back end, left it. */
export interface Stage {
  readonly pass: string | undefined;
  readonly code: IrCode | ModelCode | NativeCode;
}

/** What a subject made of one function. */
export interface Compiled {
  /** One for each pass that changed the function or what it reaches. Those before a failure still count. */
  readonly stages: readonly Stage[];
  readonly failure?: ToolFailure;
  /** Set if a back end made code of it that is not to be run. */
  readonly isOnlyCompiled?: true;
}

export const irStage = (pass: string | undefined, program: Program): Stage => ({ pass, code: { kind: 'ir', program } });

export function crashed(pass: string | undefined, reason: string, stages: readonly Stage[] = []): Compiled {
  return { stages, failure: new ToolFailure('crash', reason, { pass }) };
}

export function declined(reason: string, stages: readonly Stage[] = []): Compiled {
  return { stages, failure: new ToolFailure('unsupported', reason) };
}

export const unusable = (reason: string): Compiled => ({ stages: [], failure: new ToolFailure('unusable', reason) });

/** A back end has no passes to tell apart, so its failures are put down to the whole. */
export function failedIn(pass: string, { kind, reason, company = [] }: ToolFailure): Compiled {
  return { stages: [], failure: new ToolFailure(kind, reason, { pass }).needing(company) };
}

/** With `end-to-end`, there is at most one stage, named after the whole pipeline. */
export type Detail = 'each-pass' | 'end-to-end';

export interface CompileRequest {
  readonly detail: Detail;
  /** Machine code needs bodies for declared functions, the shapes of its inputs, and folders that last while it runs. */
  readonly link: (program: Program) => Program;
  /** For each form of one function: a scalable one has a form for each length. */
  readonly shapesOf: (forms: readonly Program[]) => readonly (readonly InputShape[])[];
  readonly newFolder: () => string;
}

export interface LlcSettings {
  readonly tool: string;
  readonly triple: string;
  readonly flags: readonly string[];
  readonly timeoutMs: number;
  /** Set if no programs will be generated for it, which saves finding out what it cannot compile. */
  readonly onlyUserModules?: boolean;
  /** Set if its code is not to be run, so that any triple will do. */
  readonly compileOnly?: true;
}

export interface SubjectIdentity {
  /** For people: `opt-22 default<O2>`. */
  readonly description: string;
  /** The tool's own version text, on one line. */
  readonly version?: string;
  /** The major version of LLVM whose syntax the subject reads, if that is known. */
  readonly llvmVersion?: number;
  /** SHA-256 of the tool's executable. */
  readonly hash?: string;
  /** All that it runs and reads. Only a run folder needs them, and one of an earlier release has none. */
  readonly files?: readonly FileHash[];
}

/** What is under test. It only compiles: it chooses no input, compares nothing and gives no verdict. */
export interface Subject extends SubjectIdentity {
  /** A transform turns IR into IR. */
  readonly kind: 'transform' | 'backend';
  /** What a finding names in place of a pass if it lies in no single one: `default<O2>`, `llc x86_64`. */
  readonly pipeline: string;
  readonly accepts: GeneratorOptions;
  /** Whether it sees many functions at once, so that one could affect another. */
  readonly sharesRuns: boolean;
  /** Whether its code is run in one process too, so that a batch cannot be judged in parts. */
  readonly runsTogether?: boolean;
  readonly watched?: WatchedFiles;
  readonly reflection?: Reflection;
  /** What its flags promise of vscale, if it gives IR. */
  readonly vscaleRange?: VscaleRange;
  /** The name of a back end's code in a finding's folder, if it can be shown. */
  readonly outputName?: 'after.s' | 'after.ptx';
  /** What a reader of its findings must know, such as that they come from a model. */
  readonly caveat?: string;
  /** The processors to ask qemu for, to run its code. */
  readonly emulatedModels?: readonly string[];
  /** What to add to one of those for a vscale. */
  readonly emulatedLength?: (vscale: number) => string;
  /** The command line that compiles this file, for a bug report. */
  commandFor?(file: string): string;
  /** What it makes of the whole module, as text. */
  apply(module: Module): Promise<string>;
  /** One for each name, in order. */
  compile(module: Module, names: readonly string[], request: CompileRequest): Promise<Compiled[]>;
}
