import { type Attribute, findAttribute, isConvention, spellAttribute } from '../../../interp/ir/attributes.ts';
import { mergeModules } from '../../../interp/ir/merge.ts';
import { asWritten, type IrFunction, type Module } from '../../../interp/ir/module.ts';
import { spellName } from '../../../interp/ir/names.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import {
  arrayType,
  functionType,
  holdsPointer,
  i8,
  i32,
  i64,
  intType,
  laneCount,
  memberCount,
  memberOf,
  pointerType,
  type Type,
  withElement,
} from '../../../interp/ir/types.ts';
import { LengthFixer } from '../../../interp/ir/vectors/fixed-length.ts';
import { roundingPrimitives } from '../../../interp/semantics/rounding-mode.ts';
import { withTargetCallsRestored } from '../../../interp/target-calls/restore.ts';
import type { CallLayout } from './call-layout.ts';
import type { Machine } from './machine.ts';
import { memorySupport } from './memory-support.ts';
import { privateCopy } from './retarget.ts';
import { baseBytes } from './row-addresses.ts';
import { fieldAlignment, fieldBytes, type RowField } from './row-layout.ts';
import { nullOffset } from './row-memory.ts';

/** `void halfcheck_call(i32 function, ptr input, ptr output)` runs one function on one row. */
export const entrySymbol = 'halfcheck_call';

/** Code that names this needs runtime/environment.c. */
export const enterSymbol = 'halfcheck_enter';

/** The text with the functions of that file declared, and in place of the reference's own. */
export const withEnvironment = (text: string): string =>
  `${text.replaceAll(`@${roundingPrimitives.get}`, '@halfcheck_get_rounding').replaceAll(`@${roundingPrimitives.set}`, '@halfcheck_set_rounding')}
declare void @${enterSymbol}(i32, i32)
declare i32 @halfcheck_leave()
declare i32 @halfcheck_get_rounding()
declare void @halfcheck_set_rounding(i32)
`;

/** What the symbols of the function at this position start with. */
export const prefixAt = (index: number): string => `t${index}.`;

/** The attributes that a call must share with its callee. */
const passing = /^(?:zeroext|signext|inreg|byval|byref|sret|align|alignstack|nest|swift\w+)$/;

export const isPassing = (attribute: Attribute): boolean => isConvention(attribute) || passing.test(attribute.name);

const spellPassing = (attributes: readonly Attribute[]): string =>
  attributes.flatMap((each) => (isPassing(each) ? `${spellAttribute(each)} ` : [])).join('');

/** For IR that is added to this text. LLVM 15 and 16 read either kind of pointer, but not both in one module. */
export const usesTypedPointers = (text: string, version = Number.POSITIVE_INFINITY): boolean =>
  version < 17 && !/(?<![%@.\w])ptr\b/.test(text) && (version < 15 || /\*[ ,)]/.test(text));

/** Writes the dispatcher. It only moves integers: a float is a bitcast away from the call. */
class Writer {
  readonly lines: string[] = [];
  /** Cases that are functions of their own. */
  readonly outlined: string[] = [];
  private readonly typedPointers: boolean;
  private readonly arena: Type;
  /** For the function of the current case. */
  private fixer = new LengthFixer(1);

  constructor(typedPointers: boolean, arena: Type) {
    this.typedPointers = typedPointers;
    this.arena = arena;
  }

  pointerTo(type: Type, addressSpace = 0): Type {
    return pointerType(addressSpace, this.typedPointers ? type : undefined);
  }

  /** With `fromTable`, the case calls `%callee`, and so serves every function of its signature. */
  addCase({ program, parameters, result, memory, rounding }: CallLayout, index: number, fromTable: boolean): void {
    const { fn, module } = asWritten(program);
    this.fixer = new LengthFixer(program.module.fixedFrom?.vscale ?? 1);
    const symbol = (name: string): string => `@${spellName(prefixAt(index) + name)}`;
    const addressOf = (name: string): string =>
      this.convert(symbol(name), this.symbolType(module, name), this.pointerTo(i8));
    const objects = (memory?.objects ?? []).map((object) => {
      const { allocation, arenaOffset } = object;
      const place = (): string =>
        arenaOffset === undefined ? addressOf(allocation.name.slice(1)) : this.inArena(arenaOffset);
      return { ...object, place };
    });
    const start = this.lines.push(`case${index}:`);
    for (const { place, inputOffset, sizeBytes } of objects)
      this.callSupport('copy', [place(), this.at('%input', inputOffset)], sizeBytes);
    const addresses = memory?.addresses;
    if (addresses) {
      const { symbols, outputOffset } = addresses;
      for (const [at, base] of ['null', this.inArena(0), ...symbols.map(addressOf)].entries())
        this.store(base, this.pointerTo(i8), [{ type: i64, offsetBytes: outputOffset + baseBytes * at }]);
      for (const { place, pointers, relocationsOffset } of objects.filter(({ pointers }) => pointers.length > 0)) {
        const given = [place(), this.at('%input', relocationsOffset), this.at('%output', outputOffset)];
        this.callSupport('relocate', given, pointers.length);
      }
    }
    const values = fn.parameters.map(({ type, attributes }, position) => {
      const fields = parameters[position];
      const value = type.kind === 'pointer' ? this.loadPointer(type, fields[0]) : this.load(type, fields);
      return `${type.text} ${spellPassing(attributes)}${value}`;
    });
    const types = fn.parameters.map(({ type }) => type);
    const signature = fn.variadic ? functionType(fn.resultType, types, true) : fn.resultType;
    const callee = fromTable ? '%callee' : symbol(fn.name);
    const call = `notail call ${spellPassing(fn.resultAttributes)}${signature.text} ${callee}(${values.join(', ')}) noinline`;
    if (rounding) {
      const flushes = program.module.targetModes?.flushes ? 1 : 0;
      this.lines.push(`  call void @${enterSymbol}(i32 ${this.load(i32, [rounding.input])}, i32 ${flushes})`);
    }
    if (fn.resultType.kind === 'void') this.lines.push(`  ${call}`);
    else this.store(this.emit(call), fn.resultType, result);
    if (rounding) this.store(this.emit('call i32 @halfcheck_leave()'), i32, [rounding.output]);
    for (const { place, outputOffset, sizeBytes } of objects)
      this.callSupport('copy', [this.at('%output', outputOffset), place()], sizeBytes);
    this.lines.push('  ret void');
    const range = findAttribute(fn.attributes, 'vscale_range');
    if (range) this.outline(start, `@${entrySymbol}.${index}`, range);
  }

  /** On RISC-V, `vscale_range` decides which registers pass a fixed vector, so the caller must have it too. */
  private outline(start: number, name: string, range: Attribute): void {
    const { text } = this.pointerTo(i8);
    const callee = `void ${name}(${text} %input, ${text} %output)`;
    const body = this.lines.splice(start, this.lines.length, `  call ${callee}`, '  ret void');
    this.outlined.push(
      `define internal ${callee} noinline nounwind ${spellAttribute(range)} {\n${body.join('\n')}\n}\n`,
    );
  }

  private emit(instruction: string): string {
    const name = `%v${this.lines.length}`;
    this.lines.push(`  ${name} = ${instruction}`);
    return name;
  }

  private cast(op: string, value: string, from: Type, to: Type): string {
    return from.text === to.text ? value : this.emit(`${op} ${from.text} ${value} to ${to.text}`);
  }

  private convert(pointer: string, from: Type, to: Type): string {
    const moves = from.kind === 'pointer' && to.kind === 'pointer' && from.addressSpace !== to.addressSpace;
    return this.cast(moves ? 'addrspacecast' : 'bitcast', pointer, from, to);
  }

  private at(row: string, offsetBytes: number): string {
    return offsetBytes === 0
      ? row
      : this.emit(`getelementptr i8, ${this.pointerTo(i8).text} ${row}, i32 ${offsetBytes}`);
  }

  private inArena(offset: number | string): string {
    const { arena } = this;
    return this.emit(
      `getelementptr ${arena.text}, ${this.pointerTo(arena).text} @halfcheck.arena, i32 0, i32 ${offset}`,
    );
  }

  private symbolType({ globals, functions }: Module, name: string): Type {
    const global = globals.get(name);
    if (global) return this.pointerTo(global.type, global.addressSpace);
    const { resultType, parameters, variadic } = functions.get(name) as IrFunction;
    return this.pointerTo(
      functionType(
        resultType,
        parameters.map(({ type }) => type),
        variadic,
      ),
    );
  }

  private callSupport(name: 'copy' | 'relocate', pointers: readonly string[], count: number): void {
    const { text } = this.pointerTo(i8);
    this.lines.push(
      `  call void @halfcheck.${name}(${pointers.map((each) => `${text} ${each}, `).join('')}i32 ${count})`,
    );
  }

  /** For a number or a vector: its type as integers, its type in the row, and the operand that addresses it. */
  private access(row: string, type: Type, field: RowField): { bits: Type; stored: Type; address: string } {
    const [bits, stored] = [field.type.widthBits, 8 * fieldBytes(field.type)].map((n) => withElement(type, intType(n)));
    const pointer = this.convert(this.at(row, field.offsetBytes), this.pointerTo(i8), this.pointerTo(stored));
    return { bits, stored, address: `${this.pointerTo(stored).text} ${pointer}, align ${fieldAlignment(field.type)}` };
  }

  private loadPointer(type: Type, field: RowField): string {
    const offset = this.load(field.type, [field]);
    const pointer = this.convert(this.inArena(offset), this.pointerTo(i8), type);
    const isNull = this.emit(`icmp eq i32 ${offset}, ${nullOffset | 0}`);
    return this.emit(`select i1 ${isNull}, ${type.text} null, ${type.text} ${pointer}`);
  }

  private load(type: Type, fields: readonly RowField[]): string {
    if (type.kind === 'struct' || type.kind === 'array') {
      return membersWith(type, fields, this.fixer).reduce(
        (whole, [member, own], at) =>
          this.emit(`insertvalue ${type.text} ${whole}, ${member.text} ${this.load(member, own)}, ${at}`),
        'undef',
      );
    }
    const { bits, stored, address } = this.access('%input', type, fields[0]);
    return this.cast(
      'bitcast',
      this.cast('trunc', this.emit(`load ${stored.text}, ${address}`), stored, bits),
      bits,
      type,
    );
  }

  private store(value: string, type: Type, fields: readonly RowField[]): void {
    if (type.kind === 'struct' || type.kind === 'array') {
      for (const [at, [member, own]] of membersWith(type, fields, this.fixer).entries())
        this.store(this.emit(`extractvalue ${type.text} ${value}, ${at}`), member, own);
      return;
    }
    // Back ends seldom meet a cast of one lane, and a fault in ours would be blamed on the function that we call.
    if (type.kind === 'vector' && type.length === 1 && !type.scalable) {
      this.store(this.emit(`extractelement ${type.text} ${value}, i32 0`), type.element, fields);
      return;
    }
    const { bits, stored, address } = this.access('%output', type, fields[0]);
    const widened = this.cast(
      'zext',
      this.cast(holdsPointer(type) ? 'ptrtoint' : 'bitcast', value, type, bits),
      bits,
      stored,
    );
    this.lines.push(`  store ${stored.text} ${widened}, ${address}`);
  }
}

function membersWith(type: Type, fields: readonly RowField[], fixer: LengthFixer): [Type, RowField[]][] {
  const left = [...fields];
  return Array.from({ length: memberCount(type) }, (_, at) => {
    const member = memberOf(type, at) as Type;
    return [member, left.splice(0, laneCount(fixer.type(member)))];
  });
}

/** All that a call of the function depends on, unless it has memory of its own to fill. */
function plainSignature({ program, memory, rounding }: CallLayout): string | undefined {
  const { fn } = asWritten(program);
  if (memory || rounding || fn.variadic || findAttribute(fn.attributes, 'vscale_range')) return undefined;
  const parameters = fn.parameters.map(({ type, attributes }) => `${type.text} ${spellPassing(attributes)}`);
  return `${spellPassing(fn.resultAttributes)}${fn.resultType.text} ${parameters.join()} ${program.module.fixedFrom?.vscale}`;
}

/** One module: a copy of each function and all that it reaches, then the dispatcher that calls them. */
export function dispatchingModule(layouts: readonly CallLayout[], { llvmVersion, callsIndirectly }: Machine): string {
  const copies = layouts.map(({ program, shape }, index) => {
    const inputs = shape.objects.flatMap(({ role, owner }) => (role === 'global' ? [owner] : []));
    return privateCopy(withTargetCallsRestored(asWritten(program).module), prefixAt(index), inputs);
  });
  const functions = printModule(mergeModules(copies));
  const typedPointers = usesTypedPointers(functions, llvmVersion);
  const arena = arrayType(Math.max(1, ...layouts.map(({ memory }) => memory?.arenaBytes ?? 0)), i8);
  const writer = new Writer(typedPointers, arena);
  const firstWith = new Map<string, number>();
  const cases = layouts.map((layout, index) => {
    const signature = callsIndirectly && !typedPointers ? plainSignature(layout) : undefined;
    const known = signature === undefined ? undefined : firstWith.get(signature);
    if (known === undefined) writer.addCase(layout, index, signature !== undefined);
    if (signature !== undefined) firstWith.set(signature, known ?? index);
    return ` i32 ${index}, label %case${known ?? index}`;
  });
  const pointer = writer.pointerTo(i8).text;
  const table = `[${layouts.length} x ptr]`;
  const callees = layouts.map(({ program }, index) => `ptr @${spellName(prefixAt(index) + program.fn.name)}`);
  const lookUp = `  %entry = getelementptr ${table}, ptr @halfcheck.table, i32 0, i32 %function
  %callee = load ptr, ptr %entry
`;
  return `${layouts.some(({ rounding }) => rounding) ? withEnvironment(functions) : functions}
${layouts.some(({ memory }) => memory) ? memorySupport(arena, (type) => writer.pointerTo(type)) : ''}
${firstWith.size > 0 ? `@halfcheck.table = internal constant ${table} [${callees.join(', ')}]` : ''}
${writer.outlined.join('')}define void @${entrySymbol}(i32 %function, ${pointer} %input, ${pointer} %output) nounwind {
${firstWith.size > 0 ? lookUp : ''}  switch i32 %function, label %none [${cases.join('')} ]
none:
  ret void
${writer.lines.join('\n')}
}
`;
}
