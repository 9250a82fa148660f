import { BoundedMemo } from '../base/bounded-memo.ts';
import { Unsupported } from '../base/errors.ts';
import type { Attribute } from '../ir/attributes.ts';
import type { Call } from '../ir/instructions.ts';
import type { IrFunction, Module } from '../ir/module.ts';

export interface Body {
  readonly fn: IrFunction;
  /** What it calls. */
  readonly declarations: readonly IrFunction[];
}

/** What a reader of assembly has made of one call. */
export interface Translation extends Body {
  /** Calls of one callee with the same key can share the function. */
  readonly key: string;
  /** For the call site, if they change. */
  readonly attributes?: readonly Attribute[];
}

/** The calls that stand for a target's instructions. */
export interface TargetCalls {
  readonly includes: (call: Call) => boolean;
  /** Undefined leaves the call as it is. Throws `Unsupported` if it is not modelled. */
  readonly translate: (call: Call, caller: IrFunction, module: Module) => Translation | undefined;
}

const bodies = new BoundedMemo<Body | Unsupported>(2 ** 23, () => 4096);

/** Translates once for each key, and remembers a refusal too. */
export function bodyFor(key: string, translate: () => Body): Body | Unsupported {
  return bodies.get(key, () => {
    try {
      return translate();
    } catch (error) {
      if (error instanceof Unsupported) return error;
      throw error;
    }
  });
}
