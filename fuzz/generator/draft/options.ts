import type { Capabilities } from '../../../interp/ir/needs.ts';

export interface GeneratorOptions extends Capabilities {
  readonly triple?: string;
  /** Whether some programs flush subnormals. That tests little in a back end, whose code is run without flushing. */
  readonly denormalModes?: boolean;
}
