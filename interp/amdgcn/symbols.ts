import { Unsupported } from '../base/errors.ts';
import { plainFunction } from '../ir/builder.ts';
import { noFlags } from '../ir/flags.ts';
import { type GlobalVariable, type IrFunction, isVisible, type Module } from '../ir/module.ts';
import { arrayType, i8, i64, intType, pointerType, structType, voidType } from '../ir/types.ts';
import { aggregate, constant, globalAddress, type Value, zero } from '../ir/values.ts';
import { signatureLike } from '../ptx/symbols.ts';
import { operandOf } from './statements.ts';
import type { AssemblyModule, Datum } from './syntax.ts';

const datumBits: Readonly<Record<string, number>> = { byte: 8, short: 16, long: 32, quad: 64 };
const escapes: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

function bytesOfString(quoted: string): number[] {
  const decoded = (_: string, code: string): string =>
    /^\d/.test(code) ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code);
  return [...quoted.slice(1, -1).replace(/\\([0-7]{1,3}|.)/g, decoded)].map((each) => each.charCodeAt(0));
}

/** The functions and variables that a translation has reached, under the names that they have in the IR. */
export class Symbols {
  readonly functions = new Map<string, IrFunction>();
  readonly globals = new Map<string, GlobalVariable>();
  private readonly assembly: AssemblyModule;
  private readonly old: Module;
  private readonly addresses = new Map<string, Value>();

  constructor(assembly: AssemblyModule, old: Module) {
    this.assembly = assembly;
    this.old = old;
  }

  intrinsic(name: string, operands: readonly Value[]): IrFunction {
    const parameters = operands.map(({ type }, index) => ({ name: `p${index}`, type }));
    return this.declared(this.old.functions.get(name) ?? plainFunction(name, voidType, parameters));
  }

  /** A function that the assembly does not define: as the IR declares it, and as the model calls it. */
  external(name: string): { readonly declared: IrFunction; readonly called: IrFunction } {
    const declared = this.old.functions.get(name);
    if (!declared || declared.blocks.length > 0)
      throw new Unsupported(`a call of ${name}, which has no body in the assembly`);
    return { declared, called: this.declared(signatureLike(declared, false)) };
  }

  addressOf(symbol: string): Value {
    const known = this.addresses.get(symbol);
    if (known) return known;
    const name = this.nameInIr(symbol);
    const isFunction = this.assembly.functions.has(symbol) || this.old.functions.has(name);
    const address = globalAddress(pointerType(), isFunction ? symbol : name);
    this.addresses.set(symbol, address);
    if (!isFunction) this.globals.set(name, this.variable(symbol, name));
    return address;
  }

  /** llc marks a private symbol, and one that is known to be the module's own. */
  private nameInIr(symbol: string): string {
    return this.old.globals.has(symbol) ? symbol : symbol.replace(/^\.L(?:__unnamed_\d+$)?|\$local$/g, '') || symbol;
  }

  private declared(fn: IrFunction): IrFunction {
    if (!this.functions.has(fn.name)) this.functions.set(fn.name, fn);
    return fn;
  }

  private variable(symbol: string, name: string): GlobalVariable {
    const [own, old] = [this.assembly.variables.get(symbol), this.old.globals.get(name)];
    if (!own && old && !old.initializer) return { ...old, addressSpace: 0 };
    if (!own) throw new Unsupported(`the variable ${symbol}, which the assembly does not define`);
    const fields = own.data.flatMap((datum) => this.valuesOf(datum, symbol));
    const isExported = old !== undefined && isVisible(old);
    // A load may be widened to the variable's alignment.
    if (!isExported) fields.push(zero(arrayType(own.alignBytes, i8)));
    const type = structType(
      fields.map((field) => field.type),
      true,
    );
    return {
      name,
      linkage: isExported ? [] : ['internal'],
      addressSpace: 0,
      constant: old?.constant ?? true,
      type,
      initializer: aggregate(type, fields),
      align: own.alignBytes,
    };
  }

  private valuesOf({ directive, text }: Datum, symbol: string): Value[] {
    const unreadable = (): never => {
      throw new Unsupported(`the initial value of ${symbol} (.${directive} ${text})`);
    };
    if (directive === 'ascii' || directive === 'asciz')
      return [...bytesOfString(text), ...(directive === 'asciz' ? [0] : [])].map((byte) => constant(i8, BigInt(byte)));
    const operands = text.split(',').map((each) => operandOf(each.trim()));
    if (directive === 'zero' || directive === 'fill') {
      const [count, second, third = 0n] = operands.map((each) => (each.kind === 'integer' ? each.bits : unreadable()));
      const [size, bits = 0n] = directive === 'zero' ? [1n, second] : [second ?? 1n, third];
      const element = constant(intType(8 * Number(size)), bits);
      const type = arrayType(Number(count), element.type);
      return [bits === 0n ? zero(type) : aggregate(type, new Array(Number(count)).fill(element))];
    }
    if (!Object.hasOwn(datumBits, directive)) unreadable();
    return operands.map((operand) => {
      if (operand.kind === 'integer') return constant(intType(datumBits[directive]), operand.bits);
      if (operand.kind !== 'symbol' || operand.relocation || directive !== 'quad') return unreadable();
      const base = this.addressOf(operand.name);
      const { type } = base;
      const operands = [base, constant(i64, BigInt(operand.addend))];
      return {
        kind: 'expression',
        type,
        instruction: { op: 'getelementptr', name: undefined, type, operands, indexed: i8, flags: noFlags },
      };
    });
  }
}
