import type { Capabilities } from '../../../interp/ir/needs.ts';

export interface GeneratorOptions extends Capabilities {
  readonly triple?: string;
}
