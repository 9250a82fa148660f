import { type Attribute, spellAttribute } from '../../../interp/ir/attributes.ts';
import type { DataLayout } from '../../../interp/ir/layout.ts';
import { spellName } from '../../../interp/ir/names.ts';
import { arrayType, i8, i32, laneCount, pointerType, structType, type Type } from '../../../interp/ir/types.ts';
import { type HeapFunction, type HeapRole, libraryFunctionNamed } from '../../../interp/semantics/c-library.ts';
import { outputPrefix } from '../../../interp/signature/shape.ts';

/** One way in which a function without a body is called. */
export interface Stub {
  readonly name: string;
  readonly resultType: Type;
  readonly resultAttributes: readonly Attribute[];
  readonly parameters: readonly {
    readonly type: Type;
    readonly attributes: readonly Attribute[];
    /** What a pointer is known to lead to, and whether the callee is to fill that. */
    readonly pointee?: { readonly type: Type; readonly isOutput: boolean };
  }[];
  readonly heap?: HeapFunction;
}

/** How much the stubs of one program have room for. */
export interface StubRoom {
  /** How many calls of a stub one run records. It is a power of two. */
  readonly calls: (name: string, bytesEach: number) => number;
  readonly heapBytes: number;
}

/** A stub gives so many different results in turn. */
const resultsGiven = 8;
/** What a stub that gives a pointer points to. */
const returnedType = arrayType(256, i8);
/** Each heap object follows its size, and is aligned at least as `malloc` would align it. */
const heapAlignment = { least: 16, most: 4096 } as const;
export const heapName = `${outputPrefix}heap`;
const heapSymbol = `@${heapName}`;
export const heapEnd = '@halfcheck.heap.end';
/** An allocation of more fails, as it does on a real machine. */
const largestAllocation = 2 ** 40;
/** An input: the last call of each stub that is recorded. So the search sees the early calls of a long run too. */
const lastRecorded = '@halfcheck.last.recorded';
/** A larger object is recorded as bytes. */
const loadedLanes = 64;
const enomem = 12;

/** Whether a variable holds what a stub gives. What the C library's output functions give is seldom used. */
export const isStubResult = (name: string): boolean => {
  const callee = /^(.+)\.stub[.\d]*\.(?:results|stores\d+)$/.exec(name)?.[1];
  return callee !== undefined && !libraryFunctionNamed(callee);
};

const spelled = (attributes: readonly Attribute[]): string =>
  attributes.map((each) => `${spellAttribute(each)} `).join('');

/** Writes the stubs of one program, and their variables, as IR. */
export class StubWriter {
  private readonly room: StubRoom;
  private readonly typedPointers: boolean;
  private readonly layout: DataLayout;
  private readonly definitions = new Set<string>();
  private lines: string[] = [];

  constructor(room: StubRoom, typedPointers: boolean, layout: DataLayout) {
    this.layout = layout;
    this.room = room;
    this.typedPointers = typedPointers;
  }

  get text(): string {
    return [...this.definitions].join('\n');
  }

  add(stub: Stub): void {
    const { name, resultType, resultAttributes, parameters, heap } = stub;
    this.lines = [];
    const count = this.counted(`@${spellName(`${name}.count`)}`);
    this.record(stub, count);
    for (const [at, { type, pointee }] of parameters.entries()) {
      if (!pointee?.isOutput) continue;
      const value = this.given(`${name}.stores${at}`, pointee.type, count);
      this.store(pointee.type, value, this.cast(`%a${at}`, type, this.pointerTo(pointee.type)), ', align 1');
    }
    if (heap?.roles.includes('size')) this.allocate(stub, heap);
    else this.lines.push(`ret ${resultType.text} ${this.resultOf(stub, count)}`);
    const list = parameters.map(({ type, attributes }, at) => `${type.text} ${spelled(attributes)}%a${at}`).join(', ');
    const head = `define internal ${spelled(resultAttributes)}${resultType.text} @${spellName(name)}(${list})`;
    this.definitions.add(`${head} noinline nounwind {\n${this.lines.join('\n')}\n}`);
  }

  /** Notes which call of any stub this is, its arguments, and what they point to. */
  private record({ name, parameters }: Stub, count: string): void {
    const place = this.emit(`add i32 ${this.counted('@halfcheck.calls')}, 1`);
    const fields: { type: Type; value?: string; address?: string }[] = [{ type: i32, value: place }];
    for (const [at, { type, pointee }] of parameters.entries()) {
      fields.push({ type, value: `%a${at}` });
      if (!pointee || pointee.isOutput) continue;
      fields.push({ type: pointee.type, address: this.cast(`%a${at}`, type, this.pointerTo(pointee.type)) });
    }
    const call = structType(fields.map(({ type }) => type));
    const calls = this.room.calls(name, this.layout.allocSize(call));
    const log = arrayType(calls, call);
    const symbol = this.variable(`@${spellName(outputPrefix + name)}`, log);
    const last = this.emit(`or i32 ${this.load(i32, this.variable(lastRecorded, i32))}, ${calls - 1}`);
    this.lines.push(`br i1 ${this.emit(`icmp ule i32 ${count}, ${last}`)}, label %record, label %recorded`, 'record:');
    const entry = this.emit(`and i32 ${count}, ${calls - 1}`);
    for (const [at, { type, value, address }] of fields.entries()) {
      const field = this.element(log, symbol, entry, at);
      const asBytes = (pointer: string): string => this.cast(pointer, this.pointerTo(type), this.pointerTo(i8));
      if (address && laneCount(type) > loadedLanes)
        this.copy(asBytes(field), asBytes(address), String(this.layout.allocSize(type)));
      else this.store(type, value ?? this.load(type, address as string, ', align 1'), field);
    }
    this.lines.push('br label %recorded', 'recorded:');
  }

  private resultOf({ name, resultType }: Stub, count: string): string {
    if (resultType.kind === 'void') return '';
    if (resultType.kind !== 'pointer') return this.given(`${name}.results`, resultType, count);
    const symbol = this.variable(`@${spellName(`${name}.memory`)}`, returnedType, ', align 64');
    return this.cast(symbol, this.pointerTo(returnedType), resultType);
  }

  /** A value from a visible variable, so that it is one of the inputs, even of `main`. */
  private given(name: string, type: Type, count: string): string {
    const all = arrayType(resultsGiven, type);
    const index = this.emit(`and i32 ${count}, ${resultsGiven - 1}`);
    return this.load(
      type,
      this.element(all, this.variable(`@${spellName(name)}`, all, '', 'externally_initialized '), index),
    );
  }

  /** Takes the next bytes of the heap, which are zeros. If there are too few, the input tests nothing. */
  private allocate({ parameters, resultType }: Stub, { roles }: HeapFunction): void {
    const { heapBytes } = this.room;
    const heap = arrayType(heapBytes, i8);
    const bytes = this.pointerTo(i8);
    const at = (offset: string): string => this.element(heap, heapSymbol, offset);
    const sizeOf = (object: string): string =>
      this.cast(this.emit(`getelementptr i8, ${bytes.text} ${object}, i32 -4`), bytes, this.pointerTo(i32));
    const argumentAs = (role: HeapRole): [string, Type] => [
      `%a${roles.indexOf(role)}`,
      parameters[roles.indexOf(role)].type,
    ];
    const numberAs = (role: HeapRole): string => {
      if (!roles.includes(role)) return '1';
      const [value, { text }] = argumentAs(role);
      const wide = text === 'i64' ? value : this.emit(`zext ${text} ${value} to i64`);
      this.leaveUnless(`icmp ule i64 ${wide}, ${largestAllocation}`, 'failed');
      this.leaveUnless(`icmp ule i64 ${wide}, ${role === 'align' ? heapAlignment.most : heapBytes}`, 'full');
      return wide;
    };
    this.variable(heapSymbol, heap, `, align ${heapAlignment.most}`);
    this.definitions.add(`${heapEnd} = internal global i32 0`);
    const total = this.emit(`mul i64 ${numberAs('size')}, ${numberAs('count')}`);
    this.leaveUnless(`icmp ule i64 ${total}, ${heapBytes}`, 'full');
    const size = this.emit(`trunc i64 ${total} to i32`);
    const align = this.emit(`trunc i64 ${numberAs('align')} to i32`);
    const below = this.emit(`and i32 ${this.emit(`add i32 ${align}, -1`)}, ${heapAlignment.most - 1}`);
    const mask = this.emit(`or i32 ${below}, ${heapAlignment.least - 1}`);
    const afterSize = this.emit(`add i32 ${this.load(i32, heapEnd)}, 3`);
    const start = this.emit(`add i32 ${this.emit(`or i32 ${afterSize}, ${mask}`)}, 1`);
    const end = this.emit(`add i32 ${start}, ${size}`);
    this.leaveUnless(`icmp ule i32 ${end}, ${heapBytes}`, 'full');
    this.store(i32, end, heapEnd);
    const object = at(start);
    this.store(i32, size, sizeOf(object));
    if (roles.includes('freed')) {
      const old = this.cast(...argumentAs('freed'), bytes);
      this.lines.push(`br i1 ${this.emit(`icmp eq ${bytes.text} ${old}, null`)}, label %done, label %copy`, 'copy:');
      const had = this.load(i32, sizeOf(old));
      const kept = this.emit(`select i1 ${this.emit(`icmp ult i32 ${had}, ${size}`)}, i32 ${had}, i32 ${size}`);
      this.copy(object, old, kept);
      this.lines.push('br label %done', 'done:');
    }
    const stores = roles.includes('out');
    if (stores) this.store(bytes, object, this.cast(...argumentAs('out'), this.pointerTo(bytes)));
    this.lines.push(`ret ${resultType.text} ${stores ? 0 : this.cast(object, bytes, resultType)}`);
    this.lines.push('failed:', `ret ${resultType.text} ${stores ? enomem : 'null'}`, 'full:', 'unreachable');
  }

  private copy(to: string, from: string, size: string): void {
    const bytes = this.pointerTo(i8).text;
    const memcpy = `@llvm.memcpy.${this.typedPointers ? 'p0i8.p0i8' : 'p0.p0'}.i32`;
    this.definitions.add(`declare void ${memcpy}(${bytes}, ${bytes}, i32, i1)`);
    this.lines.push(`call void ${memcpy}(${bytes} ${to}, ${bytes} ${from}, i32 ${size}, i1 false)`);
  }

  private leaveUnless(comparison: string, exit: 'failed' | 'full'): void {
    const holds = this.emit(comparison);
    const label = `fits${this.lines.length}`;
    this.lines.push(`br i1 ${holds}, label %${label}, label %${exit}`, `${label}:`);
  }

  /** Adds one to a counter, and gives what it was. */
  private counted(symbol: string): string {
    this.definitions.add(`${symbol} = internal global i32 0`);
    const count = this.load(i32, symbol);
    this.store(i32, this.emit(`add i32 ${count}, 1`), symbol);
    return count;
  }

  private variable(symbol: string, type: Type, clauses = '', linkage = ''): string {
    this.definitions.add(`${symbol} = ${linkage}global ${type.text} zeroinitializer${clauses}`);
    return symbol;
  }

  private element(type: Type, symbol: string, ...indices: (string | number)[]): string {
    const steps = [0, ...indices].map((index) => `i32 ${index}`).join(', ');
    return this.emit(`getelementptr ${type.text}, ${this.pointerTo(type).text} ${symbol}, ${steps}`);
  }

  private load(type: Type, address: string, clauses = ''): string {
    return this.emit(`load ${type.text}, ${this.pointerTo(type).text} ${address}${clauses}`);
  }

  private store(type: Type, value: string, address: string, clauses = ''): void {
    this.lines.push(`store ${type.text} ${value}, ${this.pointerTo(type).text} ${address}${clauses}`);
  }

  private cast(pointer: string, from: Type, to: Type): string {
    const moves = from.kind === 'pointer' && to.kind === 'pointer' && from.addressSpace !== to.addressSpace;
    const op = moves ? 'addrspacecast' : 'bitcast';
    return from.text === to.text ? pointer : this.emit(`${op} ${from.text} ${pointer} to ${to.text}`);
  }

  private pointerTo(type: Type): Type {
    return pointerType(0, this.typedPointers ? type : undefined);
  }

  private emit(instruction: string): string {
    const name = `%v${this.lines.length}`;
    this.lines.push(`${name} = ${instruction}`);
    return name;
  }
}
