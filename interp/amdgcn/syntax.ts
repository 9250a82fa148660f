import type { SourceText } from '../base/errors.ts';

/** Input modifiers. `abs` comes before `neg`. */
interface Modified {
  readonly neg?: boolean;
  readonly abs?: boolean;
  readonly sext?: boolean;
}

export type Operand = Modified &
  /** `names` has one for each 32 bits. `half` is 1 for `.h`. */
  (
    | { readonly kind: 'registers'; readonly names: readonly string[]; readonly half?: 0 | 1 }
    | { readonly kind: 'integer'; readonly bits: bigint }
    | { readonly kind: 'float'; readonly value: number }
    /** `relocation` is what follows the first `@`, such as `rel32@lo`. */
    | { readonly kind: 'symbol'; readonly name: string; readonly relocation?: string; readonly addend: number }
    | { readonly kind: 'other'; readonly text: string }
  );

export interface Statement {
  /** As written. */
  readonly opcode: string;
  /** Without `dual_` and the suffix of its encoding. */
  readonly name: string;
  readonly operands: readonly Operand[];
  /** What follows the operands, each with what follows its colon. */
  readonly modifiers: ReadonlyMap<string, string>;
  /** The other half of a `v_dual_` instruction. */
  readonly partner?: Statement;
  /** In the text. */
  readonly offset: number;
  /** Stands for its address. Only distances from an `s_getpc_b64` to the additions after it are true. */
  readonly position: number;
}

export interface Body {
  readonly statements: readonly Statement[];
  /** The index of the statement after each. */
  readonly labels: ReadonlyMap<string, number>;
}

export interface AssemblyFunction {
  readonly name: string;
  /** It is parsed when it is first asked for. */
  readonly body: () => Body;
}

/** A line of a data section, such as `.short 0x3c00`. */
export interface Datum {
  readonly directive: string;
  readonly text: string;
}

export interface AssemblyVariable {
  readonly data: readonly Datum[];
  readonly alignBytes: number;
}

/** The `.amdhsa_` directives of a kernel, without that prefix. */
export type KernelDescriptor = ReadonlyMap<string, string>;

export interface AssemblyModule {
  readonly source: SourceText;
  /** From `.amdgcn_target`, such as `gfx942`. */
  readonly processor: string | undefined;
  /** Whether its target has `sramecc-`. */
  readonly lacksEcc: boolean;
  readonly functions: ReadonlyMap<string, AssemblyFunction>;
  readonly variables: ReadonlyMap<string, AssemblyVariable>;
  readonly kernels: ReadonlyMap<string, KernelDescriptor>;
  /** The size of each function's own stack frame, where the file states it. */
  readonly frameBytes: ReadonlyMap<string, number>;
  /** Whether it shows the marks of an older LLVM. */
  readonly predatesLlvm20: boolean;
}
