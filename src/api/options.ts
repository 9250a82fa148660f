import type { Feature } from '../../fuzz/generator/draft/features.ts';
import type { Module } from '../../interp/ir/module.ts';
import type { Totals } from '../check/verdict.ts';
import type { MismatchClass } from '../triage/cause.ts';
import type { FunctionResult } from '../triage/evidence.ts';

/** A module, or its text. */
export type Ir = Module | string;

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
  readonly runCmd?: string;
  readonly target?: string;
  readonly timeoutMs?: number;
}

export interface RunOptions {
  /** Needed if the module defines several. */
  readonly function?: string;
  /** One input, as `--args` takes it: `'0x3c00, -1.5, [1, 2]'`. */
  readonly args?: string;
  readonly mode?: 'native' | 'promoted' | 'excess';
  /** Modules that give bodies to declared functions. */
  readonly libraries?: readonly Ir[];
}

export interface CompareOptions extends Omit<RunOptions, 'mode'> {
  /** `quick` tries about a thousand inputs, as a campaign does, and suits property tests. The default is `thorough`. */
  readonly effort?: 'quick' | 'thorough' | 'exhaustive';
  readonly ignore?: readonly MismatchClass[];
}

export interface FuzzOptions {
  readonly seed: number;
  readonly programs: number;
  readonly timeMs?: number;
  readonly jobs?: number;
  readonly without?: readonly Feature[];
  readonly ignore?: readonly MismatchClass[];
  /** The run folder. Without one, nothing is written. */
  readonly out?: string;
}

/** As `--json` prints it. */
export interface Report {
  readonly format: 1;
  readonly totals: Totals;
  readonly results: readonly FunctionResult[];
}
