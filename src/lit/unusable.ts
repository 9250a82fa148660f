/**
 * Why a RUN line is not judged. `skipped` follows from the test's own text, `unrunnable` from this machine and the
 * options, and `refused` from a tool that lacks a pass, a flag or some syntax. With `failed`, something is broken.
 */
export type Obstacle = 'skipped' | 'unrunnable' | 'refused' | 'failed';

/** Ends the work on one command of a RUN line, and on no other. */
export class Unusable extends Error {
  readonly kind: Obstacle;

  constructor(reason: string, kind: Obstacle = 'skipped') {
    super(reason);
    this.kind = kind;
  }
}
