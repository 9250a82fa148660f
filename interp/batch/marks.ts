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
  // These three are only found in the status of a whole run.
  ub: 1 << 11,
  gaveUp: 1 << 12,
  /** With `gaveUp`: it was left out only because other inputs as long as it have been run. */
  late: 1 << 13,
  /** If it is a computed NaN, its sign is still open: no `fabs` or `copysign` has set it. */
  eitherSign: 1 << 20,
  /** If it is a NaN, it may have a payload that none of `payloadMarks` names. */
  otherPayload: 1 << 21,
} as const;

/**
 * If that part of the input is a NaN, so is the value, and it may have that payload. The parts are the input's two
 * 16-bit fields and its 32 bits, as no longer input is proved. A narrower format cuts a payload short.
 */
export const payloadMarks = {
  half: [1 << 22, 1 << 23],
  halfInBfloat: [1 << 24, 1 << 25],
  bfloat: [1 << 26, 1 << 27],
  float: [1 << 28],
  floatInHalf: [1 << 29],
  floatInBfloat: [1 << 30],
} as const;

/** The marks that say which NaNs a value may be, besides the preferred one. */
export const nanOriginMarks: number = Object.values(payloadMarks)
  .flat()
  .reduce((all, one) => all | one, mark.signalling | mark.otherPayload);
export const nanMarks = mark.computed | mark.eitherSign | nanOriginMarks;
export const rewriteMarks = mark.reassoc | mark.arcp | mark.afn | mark.contract;
/** No bound is known on such a value's error. */
export const inexactMarks = mark.library | mark.reassoc | mark.arcp | mark.afn;
/** With none of these, every behaviour of the program gives the same value, but for the bits of a computed NaN. */
export const freedomMarks = mark.undef | mark.arbitrary | mark.chosen | mark.library | rewriteMarks;
