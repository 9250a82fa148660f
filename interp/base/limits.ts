/** Input past these is refused. */
export const inputLimits = {
  fileBytes: 64 * 2 ** 20,
  nesting: 256,
  vectorLanes: 4096,
  integerBits: 1024,
} as const;

/** A run past these is `undecided`. */
export const runLimits = {
  steps: 10_000_000,
  callDepth: 1000,
  memoryBytes: 64 * 2 ** 20,
} as const;
