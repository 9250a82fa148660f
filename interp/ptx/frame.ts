import { Unsupported } from '../base/errors.ts';
import { Builder } from '../ir/builder.ts';
import { arrayType, i1, i8, i16, i64, intType, pointerType } from '../ir/types.ts';
import { constant, undef, type Value } from '../ir/values.ts';
import { Emitter } from './emitter.ts';
import type { Layouts } from './layouts.ts';
import type { Symbols } from './symbols.ts';
import type { Operand, Variable } from './syntax.ts';
import { junk, literalWord, type Word, widthOf, wordOf } from './words.ts';

/** The carry of `add.cc` and the like. */
export const carryFlag: Variable = { name: 'CC', space: 'reg', element: i1, widthBits: 1, alignBytes: 1 };

const maxParameterBytes = 2 ** 15;
const specialRegister =
  /^%(?:n?(?:tid|ctaid|warpid|smid|clusterid)|laneid|gridid|clock|globaltimer|lanemask_|cluster_|envreg|pm\d|\w+_smem_|is_explicit_cluster|current_graph_exec)/;

/** The registers, parameters and local memory of one function, at the place that translation has reached. */
export class Frame {
  readonly emitter: Emitter;
  /** What comes before all else: the allocas, and their first contents. */
  readonly prologue: Builder;
  readonly symbols: Symbols;
  readonly isKernel: boolean;
  /** Set if there is no IR to give the types. */
  readonly layouts: Layouts | undefined;
  contents = new Map<Variable, Word>();
  private readonly homes = new Map<Variable, Value>();

  constructor(symbols: Symbols, freshName: () => string, isKernel: boolean) {
    this.isKernel = isKernel;
    this.emitter = new Emitter(freshName);
    this.prologue = new Builder(freshName);
    this.symbols = symbols;
    this.layouts = symbols.standalone?.layouts;
  }

  /** What was never written. An old program may give anything there, and a new one must not count on it. */
  unset(widthBits: number): Word {
    if (!this.symbols.standalone?.isOld) return junk(widthBits);
    const lengths = Array.from({ length: Math.ceil(widthBits / 64) }, (_, at) => Math.min(64, widthBits - 64 * at));
    return lengths.flatMap((length) => wordOf(undef(intType(length))));
  }

  /** The same for new local memory. */
  fillUnset(builder: Builder, home: Value, sizeBytes: Value): void {
    if (this.symbols.standalone?.isOld) return;
    const operands = [home, this.emitter.read(junk(8), i8), sizeBytes, constant(i1, 0n)];
    builder.call(this.symbols.intrinsic('llvm.memset.p0.i64', operands), operands);
  }

  /** The contents of a register, or of a parameter that does not live in memory. */
  get(variable: Variable, contents = this.contents): Word {
    if (variable.widthBits > 8 * maxParameterBytes)
      throw new Unsupported(`a PTX parameter of more than ${maxParameterBytes} bytes`);
    return contents.get(variable) ?? this.unset(variable.widthBits);
  }

  /** What a name stands for as an operand: a register's contents, or an address. Undefined if it is not declared. */
  named({ name, variable, offset }: Operand & { kind: 'name' }): Word | undefined {
    const { emitter, symbols } = this;
    if (variable?.space === 'reg' && offset === 0n) return this.get(variable);
    if (name === 'WARP_SZ') return literalWord(32, 32n);
    if (!variable && specialRegister.test(name)) return wordOf(emitter.call(symbols.specialRegister(name), []));
    const base = variable ? this.addressOf(variable) : symbols.addressNamed(name);
    return base && wordOf(emitter.advance(base, constant(i64, offset)));
  }

  isInMemory(variable: Variable): boolean {
    return this.homes.has(variable);
  }

  /** Gives a parameter a place in memory, for code that takes its address. */
  spill(variable: Variable, word: Word): Value {
    const home = this.home(variable, widthOf(word));
    this.emitter.storeWord(word, home, 1);
    return home;
  }

  /** The same for a `byval` parameter, whose bytes the IR passes behind a pointer. */
  copyIn(variable: Variable, from: Value): void {
    const size = constant(i64, BigInt(variable.widthBits / 8));
    const operands = [this.home(variable), from, size, constant(i1, 0n)];
    this.emitter.call(this.symbols.intrinsic('llvm.memcpy.p0.p0.i64', operands), operands);
  }

  private addressOf(variable: Variable): Value {
    if (variable.space === 'reg') return this.emitter.read(this.emitter.fit(this.get(variable), 64), pointerType());
    if (variable.space === 'param' && !this.isInMemory(variable))
      throw new Unsupported(`the address of the PTX parameter ${variable.name}`);
    if (variable.space === 'param' || variable.space === 'local') return this.home(variable);
    const address = this.symbols.addressOf(variable);
    this.emitter.alignments.set(address, variable.alignBytes);
    return this.emitter.read(wordOf(address), pointerType());
  }

  private home(variable: Variable, widthBits = variable.widthBits): Value {
    const known = this.homes.get(variable);
    if (known) return known;
    const sizeBytes = Math.ceil(widthBits / 8);
    const allocated = arrayType(Math.ceil(sizeBytes / 2), i16);
    const { prologue } = this;
    const home = prologue.emit({
      op: 'alloca',
      type: pointerType(),
      operands: [],
      allocated,
      align: variable.alignBytes,
    });
    this.fillUnset(prologue, home, constant(i64, BigInt(sizeBytes)));
    this.emitter.alignments.set(home, variable.alignBytes);
    this.homes.set(variable, home);
    return home;
  }
}
