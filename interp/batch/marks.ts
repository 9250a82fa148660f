/** What the engine knows about a value besides its bits, for one input. Marks flow from operands to results. */
export const mark = {
  poison: 1 << 0,
  /** Computed from undef, which was taken to be zero. */
  undef: 1 << 1,
  /** Computed from an arbitrary value, such as a frozen poison, which was taken to be zero. */
  arbitrary: 1 << 2,
  /** Depends on one of a few answers that LLVM permits: fused or not, a zero's sign, the bits of a NaN. */
  chosen: 1 << 3,
  /** Passed through a function that promises no accuracy. */
  library: 1 << 4,
  reassoc: 1 << 5,
  arcp: 1 << 6,
  afn: 1 << 7,
  contract: 1 << 8,
  /** If it is a NaN, it was computed, so its bits are LLVM's choice. Means nothing on an integer. */
  computed: 1 << 9,
  /** If it is a NaN, it may be signalling. Means nothing on an integer. */
  signalling: 1 << 10,
  // These two are only found in the status of a whole run.
  ub: 1 << 11,
  gaveUp: 1 << 12,
} as const;

export const nanMarks = mark.computed | mark.signalling;
export const rewriteMarks = mark.reassoc | mark.arcp | mark.afn | mark.contract;
/** No bound is known on such a value's error. */
export const inexactMarks = mark.library | mark.reassoc | mark.arcp | mark.afn;
/** With none of these, every behaviour of the program gives the same value, but for the bits of a computed NaN. */
export const freedomMarks = mark.undef | mark.arbitrary | mark.chosen | mark.library | rewriteMarks;
