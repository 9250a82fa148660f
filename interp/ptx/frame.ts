import { Unsupported } from '../base/errors.ts';
import { Builder } from '../ir/builder.ts';
import { arrayType, i1, i8, i16, i64, pointerType } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import { Emitter } from './emitter.ts';
import type { Symbols } from './symbols.ts';
import type { Operand, Variable } from './syntax.ts';
import { junk, literalWord, type Word, widthOf, wordOf } from './words.ts';

/** The carry of `add.cc` and the like. */
export const carryFlag: Variable = { name: 'CC', space: 'reg', element: i1, widthBits: 1, alignBytes: 1 };

const maxParameterBytes = 2 ** 15;
const specialRegister =
  /^%(?:n?(?:tid|ctaid|warpid|smid|clusterid)|laneid|gridid|clock|globaltimer|lanemask_|cluster_|envreg|pm\d|\w+_smem_)/;

/** The registers, parameters and local memory of one function, at the place that translation has reached. */
export class Frame {
  readonly emitter: Emitter;
  /** What comes before all else: the allocas, and their first contents. */
  readonly prologue: Builder;
  readonly symbols: Symbols;
  readonly isKernel: boolean;
  contents = new Map<Variable, Word>();
  private readonly homes = new Map<Variable, Value>();

  constructor(symbols: Symbols, freshName: () => string, isKernel: boolean) {
    this.isKernel = isKernel;
    this.emitter = new Emitter(freshName);
    this.prologue = new Builder(freshName);
    this.symbols = symbols;
  }

  /** The contents of a register, or of a parameter that does not live in memory. */
  get(variable: Variable, contents = this.contents): Word {
    if (variable.widthBits > 8 * maxParameterBytes)
      throw new Unsupported(`a PTX parameter of more than ${maxParameterBytes} bytes`);
    return contents.get(variable) ?? junk(variable.widthBits);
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
    return variable.space === 'param' || variable.space === 'local'
      ? this.home(variable)
      : this.emitter.read(wordOf(this.symbols.addressOf(variable)), pointerType());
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
    const operands = [home, this.emitter.read(junk(8), i8), constant(i64, BigInt(sizeBytes)), constant(i1, 0n)];
    prologue.call(this.symbols.intrinsic('llvm.memset.p0.i64', operands), operands);
    this.homes.set(variable, home);
    return home;
  }
}
