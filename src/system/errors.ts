import { InputError } from '../../interp/base/errors.ts';

/** A tool is missing or cannot be used, so nothing can be checked. The message says what to do. */
export class SetupError extends Error {}

/** The subject died or hung in `apply`, which has no verdict to give. */
export class SubjectCrash extends SetupError {}

/** Why a tool gave no code for some functions. It is a result, and is never thrown. */
export class ToolFailure {
  /**
   * `unsupported` is no fault of the subject's. `unusable` is its doing, but may be no bug: its code is missing, or we
   * cannot read or link it. `dropped` is for a function that it was free to delete.
   */
  readonly kind: 'crash' | 'unsupported' | 'unusable' | 'dropped';
  readonly reason: string;
  /** The pass and the function that the tool was working on, where those are known. */
  readonly pass: string | undefined;
  readonly symbol: string | undefined;
  /** The other functions that it takes to repeat the failure. */
  readonly company?: readonly string[];

  constructor(kind: ToolFailure['kind'], reason: string, { pass, symbol }: { pass?: string; symbol?: string } = {}) {
    this.kind = kind;
    this.reason = reason;
    this.pass = pass;
    this.symbol = symbol;
  }

  needing(company: readonly string[]): ToolFailure {
    return Object.assign(new ToolFailure(this.kind, this.reason), this, company.length > 0 && { company });
  }
}

/** For `catch`, where input that a tool refuses is only one way fewer to try something. */
export function unlessRefused(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
}
