import type { TargetModes } from '../../../interp/ir/module.ts';
import type { VscaleRange } from '../../../interp/ir/vectors/lengths.ts';
import type { ToolFailure } from '../../system/errors.ts';

/** The inputs of one function, as rows of bytes. */
export interface RowBlock {
  /** Its position among the functions that were compiled together. */
  readonly index: number;
  readonly rows: number;
  readonly inputBytes: number;
  readonly outputBytes: number;
  readonly data: Uint8Array;
  /** Lets a row count as hung far sooner, and so perhaps wrongly. */
  readonly expectsHang?: boolean;
}

/** Why the code did not finish a row. */
export interface Stop {
  readonly reason: string;
  /** False if the machine may be at fault, as with an instruction that it lacks. */
  readonly blamesCode: boolean;
  /** Set if the machine is known to lack what the code was compiled for. */
  readonly isUnsupported?: boolean;
}

/** The rows of results, block after block. With a `stop`, they end just before the row that did not finish. */
export interface RowResults {
  readonly output: Uint8Array;
  readonly stop?: Stop;
}

/**
 * It gives a `ToolFailure` if it cannot tell which row went wrong. `vectorBits` sets the length of scalable vector
 * registers, where there are any; the default is the least that the flags allow, and one out of reach is `unsupported`.
 */
export type Executable = (blocks: readonly RowBlock[], vectorBits?: number) => Promise<RowResults | ToolFailure>;

/** Vector registers whose length the code finds out as it runs. */
export interface VectorRegisters {
  readonly bitsPerVscale: number;
  readonly range: VscaleRange;
  /** How qemu is asked for a vscale. */
  readonly property: (vscale: number) => string;
}

/** A way to compile IR and run it. */
export interface Machine {
  /** What a finding names in place of a pass. */
  readonly pipeline: string;
  readonly triple: string | undefined;
  /** The layout that the code is compiled with, if that does not depend on the module. */
  readonly dataLayout: string | undefined;
  /** For a module without a layout, if the machine has none either. */
  readonly fallbackLayout?: string;
  readonly llvmVersion: number | undefined;
  /** Address spaces from this one up are not plain memory. */
  readonly firstSpecialAddressSpace?: number;

  /** Whether calls through a pointer are sure to work. Functions of one signature then share the code that calls them. */
  readonly callsIndirectly?: boolean;
  readonly vectorRegisters?: VectorRegisters;
  /** The modes that runtime/environment.c can set for its code. Without this, it runs in the default ones. */
  readonly modes?: () => Promise<TargetModes>;
  readonly onWarning?: (message: string) => void;
  /** Whether it makes code of a module, which need not be fit to run. */
  readonly compiles?: (text: string) => Promise<boolean>;
  /** Compiles a module that has a dispatcher. The empty folder is its own for as long as it is run. */
  load(text: string, folder: string): Promise<Executable | ToolFailure>;
}

export const isBigEndian = ({ dataLayout }: Machine): boolean => dataLayout?.split('-').includes('E') ?? false;

export const hang: Stop = { reason: 'the compiled code does not end', blamesCode: true };
export const trap = (cause: string): Stop => ({ reason: `the compiled code traps (${cause})`, blamesCode: true });

export const expectsHang = (blocks: readonly RowBlock[]): boolean => blocks.every((block) => block.expectsHang);

export const outputSize = (blocks: readonly RowBlock[]): number =>
  blocks.reduce((total, { rows, outputBytes }) => total + rows * outputBytes, 0);
