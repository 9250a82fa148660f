/** The classes of mismatch. They stand apart so that the command line can name them without loading triage. */
export const classes = [
  'poison',
  'memory',
  'nan-bits',
  'signed-zero',
  'contraction',
  'double-rounding',
  'excess-precision',
  'remainder',
  'subnormal',
  'split-fma',
  'reassociation',
  'rounding-direction',
  'narrowed',
  'fast-math',
  'accuracy',
  'value',
] as const;
