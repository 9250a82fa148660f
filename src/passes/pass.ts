import type { Module, Program } from '../../interp/ir/module.ts';

/** An IR-to-IR pass. `option` is what follows the colon in `name:option`. */
export interface Pass {
  readonly description: string;
  /** What each option does. */
  readonly options?: Readonly<Record<string, string>>;
  run(module: Module, option?: string): Module;
  /** Why the pass cannot do its job on this function, which is then `unsupported`. */
  declines?(program: Program): string | undefined;
}
