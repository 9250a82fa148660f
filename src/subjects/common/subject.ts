import type { GeneratorOptions } from '../../../fuzz/generator/draft/features.ts';
import type { Module, Program } from '../../../interp/ir/module.ts';
import type { JudgeOptions } from '../../check/pipeline.ts';
import type { Ruling } from '../../check/verdict.ts';

/** A function as one pass left it. */
export interface Step {
  readonly pass: string;
  readonly program: Program;
}

/** What a transform did to one function. */
export interface Transformation {
  /** One step for each pass that changed the function or what it reaches; the last is the final program. */
  readonly steps: readonly Step[];
  /** Set if the subject died, hung or printed invalid IR. The steps before that still count. */
  readonly crash?: { readonly pass: string | undefined; readonly message: string };
  /** Set if the subject cannot be given this function, or its output for it cannot be read. */
  readonly unsupported?: string;
}

/** With `end-to-end`, a transformation has at most one step, named after the whole pipeline. */
export type Detail = 'each-pass' | 'end-to-end';

export interface SubjectIdentity {
  /** For people: `opt-22 default<O2>`. */
  readonly description: string;
  /** The tool's own version text, on one line. */
  readonly version: string | undefined;
  /** The major version of LLVM whose syntax the subject reads, if that is known. */
  readonly llvmVersion: number | undefined;
  /** SHA-256 of the tool's executable. */
  readonly hash: string | undefined;
}

/** A subject that turns IR into IR. */
export interface Transform extends SubjectIdentity {
  readonly kind: 'transform';
  /** What a finding names in place of a pass if it lies in no single one. */
  readonly pipeline: string;
  /** Whether the subject sees many functions at once, so that one could affect another. */
  readonly sharesRuns: boolean;
  /** The command line that transforms this file, for a bug report. */
  commandFor?(file: string): string;
  /** The text of the module after all passes. */
  apply(module: Module): Promise<string>;
  /** One transformation for each name, in order. */
  transform(module: Module, functionNames: readonly string[], detail: Detail): Promise<Transformation[]>;
}

/** A subject that compiles IR and runs the result, for real or in a model. */
export interface Backend extends SubjectIdentity {
  readonly kind: 'backend';
  /** What a finding names in place of a pass: `llc x86_64`. */
  readonly pipeline: string;
  /** What generated programs must be like for it to compile them. */
  readonly generation: GeneratorOptions;
  /** The name of the compiled code in a finding's folder, if it can be shown. */
  readonly outputName: 'after.s' | 'after.ptx' | undefined;
  /** What a reader of its findings must know, such as that they come from a model. */
  readonly caveat?: string;
  /** The command line that compiles this file, for a bug report. */
  commandFor(file: string): string;
  /** The compiled code as text. */
  apply(module: Module): Promise<string>;
  /** One ruling for each name, in order. */
  check(module: Module, functionNames: readonly string[], options: JudgeOptions): Promise<Ruling[]>;
}

export type Subject = Transform | Backend;
