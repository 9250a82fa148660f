import type { Dim3 } from '../base/dimensions.ts';
import type { SourceText } from '../base/errors.ts';
import { remembering } from '../base/remembering.ts';
import type { RoundingMode } from '../float/round.ts';
import type { Attribute } from './attributes.ts';
import { type Attachment, calleeName, type Instruction } from './instructions.ts';
import { memoryIntrinsic } from './memory-intrinsics.ts';
import type { StructType, Type } from './types.ts';
import type { Value } from './values.ts';

// All of the IR is immutable data. A pass builds a new module, which shares whatever it leaves alone.

export interface Block {
  readonly label: string;
  /** The last one is the terminator. */
  readonly instructions: readonly Instruction[];
}

export interface Parameter {
  readonly name: string;
  readonly type: Type;
  readonly attributes: readonly Attribute[];
}

export interface IrFunction {
  readonly name: string;
  /** Linkage, visibility and so on, as words: `internal`, `dso_local`. */
  readonly linkage: readonly string[];
  /** The calling convention, then the result's attributes. */
  readonly resultAttributes: readonly Attribute[];
  readonly resultType: Type;
  readonly parameters: readonly Parameter[];
  readonly variadic: boolean;
  readonly attributes: readonly Attribute[];
  /** The entry block comes first. A declaration has none. */
  readonly blocks: readonly Block[];
  /** In place of the blocks, when they hold an instruction that the IR has no form for, such as `invoke`. */
  readonly unreadBody?: { readonly text: string; readonly reason: string };
  /** Text that stands before the attributes (`unnamed_addr`) and after them (`section`, `comdat`, `personality`). */
  readonly placement?: { readonly before: string; readonly after: string };
  readonly metadata?: readonly Attachment[];
  readonly offset?: number;
}

export interface GlobalVariable {
  readonly name: string;
  /** Everything before `global` or `constant` but the address space: `private`, `unnamed_addr`. */
  readonly linkage: readonly string[];
  readonly addressSpace: number;
  readonly constant: boolean;
  readonly type: Type;
  /** Undefined for a declaration. */
  readonly initializer: Value | undefined;
  readonly align: number | undefined;
  /** The other clauses after the initialiser, as text with their commas. */
  readonly placement?: string;
  readonly offset?: number;
}

/** An `alias` or `ifunc`. */
export interface Alias {
  readonly name: string;
  /** Everything after the `=`. */
  readonly text: string;
  /** The global that it is simply another name for, if it is. */
  readonly target: string | undefined;
}

/** What `--block` and `--grid` say. */
export interface GivenLaunch {
  readonly block?: Dim3;
  readonly grid?: Dim3;
}

/** What a processor with scalable vectors settles, and no program can know beforehand. */
export interface VectorUnit {
  readonly vscale: number;
  /** Whether `get.vector.length` gives the least that it may, which spreads the elements evenly over the trips. */
  readonly splitsEvenly?: boolean;
  /** Whether it is beyond the usual lengths, and tried only in search of a mismatch. */
  readonly isFar?: boolean;
}

/** The rounding modes in which a target's code can be run, and whether the processor is set to flush subnormals. */
export interface TargetModes {
  readonly roundings: readonly RoundingMode[];
  readonly flushes?: boolean;
}

export interface Module {
  readonly triple: string | undefined;
  readonly dataLayout: string | undefined;
  /** Named struct types. */
  readonly types: ReadonlyMap<string, StructType>;
  readonly globals: ReadonlyMap<string, GlobalVariable>;
  readonly aliases: ReadonlyMap<string, Alias>;
  /** Intrinsics that are operations need no declaration here: the printer adds them. */
  readonly functions: ReadonlyMap<string, IrFunction>;
  /** Each node's text by its name: `!3`, `!llvm.module.flags`. */
  readonly metadata: ReadonlyMap<string, string>;
  /** Lines that are only printed: comdats and `module asm`. */
  readonly directives: readonly string[];
  /** The text that offsets refer to. */
  readonly source?: SourceText;
  /** The error, in ulps, of the maths library that it is linked with, if the user has given one. */
  readonly maxUlp?: number;
  /** Set if a back end's code is judged against it. */
  readonly targetModes?: TargetModes;
  /** How its kernels are launched, if the user has said. */
  readonly launch?: GivenLaunch;
  /** The program as it was written, if its vectors were given fixed lengths or its vector intrinsics were spelled out. */
  readonly fixedFrom?: { readonly program: Program } & Partial<VectorUnit>;
}

export const emptyModule: Module = {
  triple: undefined,
  dataLayout: undefined,
  types: new Map(),
  globals: new Map(),
  aliases: new Map(),
  functions: new Map(),
  metadata: new Map(),
  directives: [],
};

export function byName<T extends { readonly name: string }>(items: Iterable<T>): Map<string, T> {
  return new Map(Array.from(items, (item) => [item.name, item]));
}

/** The module with these functions added, or in place of their namesakes. */
export function withFunctions(module: Module, functions: Iterable<IrFunction>): Module {
  return { ...module, functions: byName([...module.functions.values(), ...functions]) };
}

/** The module with each function that has blocks rewritten. */
export function mapBodies(module: Module, rewrite: (fn: IrFunction) => IrFunction): Module {
  return {
    ...module,
    functions: byName([...module.functions.values()].map((fn) => (fn.blocks.length > 0 ? rewrite(fn) : fn))),
  };
}

export const isDefined = (fn: IrFunction): boolean => fn.blocks.length > 0 || fn.unreadBody !== undefined;

/** Whether other modules can see it. Passes may change or delete the rest at will. */
export function isVisible({ linkage }: IrFunction | GlobalVariable): boolean {
  return !linkage.some((word) => word === 'internal' || word === 'private' || word === 'available_externally');
}

/** The functions that get a verdict. */
export function judgedFunctions(module: Module): IrFunction[] {
  return [...module.functions.values()].filter((fn) => isDefined(fn) && isVisible(fn));
}

export const inModuleOrder = ({ functions }: Module, names: readonly string[]): string[] =>
  [...functions.keys()].filter((name) => names.includes(name));

export function instructionsOf(fn: IrFunction): Instruction[] {
  if (fn.blocks.length === 1) return fn.blocks[0].instructions.slice();
  // Several times as fast as `flatMap`.
  const all: Instruction[] = [];
  for (const { instructions } of fn.blocks) for (const instruction of instructions) all.push(instruction);
  return all;
}

const markedAsStarting = remembering((fn: IrFunction): ReadonlySet<string | undefined> => {
  const markers = instructionsOf(fn).filter(
    (instruction) => instruction.op === 'call' && memoryIntrinsic(calleeName(instruction)) === 'lifetime.start',
  );
  return new Set(markers.flatMap(({ operands }) => operands.flatMap((one) => (one.kind === 'local' ? one.name : []))));
});

/** An alloca that a `lifetime.start` names is dead until that marker. */
export const startsDead = (fn: IrFunction, { name }: Instruction): boolean => markedAsStarting(fn).has(name);

/** A function, and a module that holds all that it reaches. */
export interface Program {
  readonly module: Module;
  readonly fn: IrFunction;
}

/** The program with the vectors and intrinsics that a compiler is to see. */
export const asWritten = (program: Program): Program => program.module.fixedFrom?.program ?? program;

export function programOf(module: Module, name: string): Program | undefined {
  const fn = module.functions.get(name);
  return fn && isDefined(fn) ? { module, fn } : undefined;
}

/** The programs of names that are known to be defined. */
export const programsOf = (module: Module, names: readonly string[]): Program[] =>
  names.map((name) => programOf(module, name) as Program);

/** The text of the node attached to an instruction under this kind. */
export function attachedNode(module: Module, instruction: Instruction, kind: string): string | undefined {
  const node = instruction.metadata?.find((attachment) => attachment.kind === kind)?.node;
  return node === undefined ? undefined : (module.metadata.get(node) ?? node);
}

/** The program with other bodies for some of its functions; itself if there are none. */
export function withBodies(program: Program, changed: readonly IrFunction[]): Program {
  if (changed.length === 0) return program;
  const fn = changed.find(({ name }) => name === program.fn.name) ?? program.fn;
  return { module: withFunctions(program.module, changed), fn };
}
