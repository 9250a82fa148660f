/**
 * The floating-point rules of one version of LLVM's manual, taken to the letter. A mismatch is sought with the old
 * program given every freedom and the new one only the certain ones. A proof must also hold with both programs under
 * each reading.
 */
export interface Reading {
  /** What `minnum` and `maxnum` leave open: the order of the zeros, or what a signalling NaN and a number give. */
  readonly openInMinnum: 'zeros' | 'signalling';
  /** Whether `nsz` frees the sign of a zero result, and not only that of an operand. */
  readonly flipsResults: boolean;
}

export const readings = {
  upTo19: { openInMinnum: 'zeros', flipsResults: true },
  of22: { openInMinnum: 'signalling', flipsResults: true },
  after22: { openInMinnum: 'signalling', flipsResults: false },
} as const satisfies Record<string, Reading>;

/**
 * What a run met that makes other runs worth their while: a tie of `minnum`, a zero under `nsz`, a subnormal under a
 * `dynamic` mode, or another `leniency`, on which the readings agree.
 */
export type Dispute = 'minnum' | 'nsz' | 'dynamic' | 'leniency';
