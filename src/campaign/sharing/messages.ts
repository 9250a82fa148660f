import type { FunctionResult } from '../../triage/evidence.ts';
import type { CheckPlan, Place } from './part-runner.ts';

export interface WorkerData {
  readonly plan: CheckPlan;
  /** The text of each file; `isPrinted` if its module came without one. */
  readonly sources: readonly { readonly text: string; readonly isPrinted: boolean }[];
  /** What `Claims` is made from. */
  readonly parts: readonly number[];
  readonly claims: SharedArrayBuffer;
  readonly workers: number;
}

export interface Done extends Place {
  readonly kind: 'done';
  /** Undefined if the part threw. The main thread then does it again, and so throws the error itself. */
  readonly results: readonly FunctionResult[] | undefined;
  readonly warnings: readonly string[];
}

export type Message = Done | { readonly kind: 'ready' } | { readonly kind: 'died'; readonly cause: string };
