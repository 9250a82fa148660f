import { Unsupported } from '../../interp/base/errors.ts';
import { type Attribute, isConvention } from '../../interp/ir/attributes.ts';
import type { Program } from '../../interp/ir/module.ts';
import { spellName } from '../../interp/ir/names.ts';
import { spellAttributes } from '../../interp/ir/print-instruction.ts';
import { spellValue } from '../../interp/ir/print-value.ts';
import { printModule, printTypeDefinition } from '../../interp/ir/printer.ts';
import {
  arrayType,
  holdsScalable,
  i1,
  i8,
  intType,
  isNumber,
  laneCount,
  memberCount,
  memberOf,
  type Type,
  withElement,
} from '../../interp/ir/types.ts';
import { aggregate, poison, type Value } from '../../interp/ir/values.ts';
import type { Allocation } from '../../interp/reference/allocation.ts';
import { interpreterFor } from '../../interp/reference/interpreter.ts';
import { type Lane, Pointer } from '../../interp/reference/lanes.ts';
import { numberOfMode } from '../../interp/semantics/rounding-mode.ts';
import { type InputValue, slotsOf } from '../../interp/signature/inputs.ts';
import { roundingIn } from '../../interp/signature/rounding-slot.ts';
import type { Finding } from '../check/finding.ts';
import { enterSymbol, withEnvironment } from '../subjects/native/dispatcher.ts';
import type { Expectation, Place } from './allowed.ts';

/**
 * - `fold`: it joins the function's module, and LLVM folds it to constants;
 * - `test`: the same, and it also says of each value whether it is allowed;
 * - `run`: it is a module of its own, and is run.
 */
export type DriverKind = 'fold' | 'test' | 'run';

const largestObjectBytes = 2 ** 20;
const mostLines = 3000;
const bufferAlignment = 256;
const passingAttributes = ['signext', 'zeroext', 'inreg', 'byval', 'sret', 'align'];
const passing = (attributes: readonly Attribute[]): string =>
  spellAttributes(attributes.filter((one) => isConvention(one) || passingAttributes.includes(one.name)));

export const driverName = 'repro_main';

/** The arguments that set the processor's modes, unless the finding has the default ones. */
function modesOf({ before, shape, input }: Finding): string | undefined {
  const [mode, flushes] = [roundingIn(shape.slots, input), before.module.targetModes?.flushes];
  return mode !== 'tonearest' || flushes ? `i32 ${numberOfMode(mode)}, i32 ${flushes ? 1 : 0}` : undefined;
}

/** Writes the IR of a function that calls the finding's on its input, and hands each result to `@repro_show`. */
class Driver {
  private readonly finding: Finding;
  private readonly program: Program;
  private readonly kind: DriverKind;
  private readonly declarations = new Set<string>();
  private readonly lines: string[] = [];
  private readonly bases = new Map<string, string>();
  private readonly hasTypedPointers: boolean;

  constructor(finding: Finding, program: Program, kind: DriverKind) {
    this.finding = finding;
    this.program = program;
    this.kind = kind;
    this.hasTypedPointers = /^(?:define|@| {2}).*[\w>\]})]\*/m.test(printModule(program.module));
  }

  private emit(text: string): string {
    const name = `%r${this.lines.length}`;
    this.lines.push(`${name} = ${text}`);
    return name;
  }

  private pointerTo(type: string): string {
    return this.hasTypedPointers ? `${type}*` : 'ptr';
  }

  private cast(value: string, from: string, to: string): string {
    if (from === to) return value;
    const spaceOf = (type: string): string | undefined => /addrspace\(\d+\)/.exec(type)?.[0];
    return this.emit(`${spaceOf(from) === spaceOf(to) ? 'bitcast' : 'addrspacecast'} ${from} ${value} to ${to}`);
  }

  private baseOf({ name, kind, base, sizeBytes }: Allocation): string {
    const bytePointer = this.pointerTo('i8');
    if (kind === 'buffer' && sizeBytes <= largestObjectBytes) {
      const skew = Number(base) % bufferAlignment;
      const array = `[${sizeBytes + skew} x i8]`;
      const start = this.emit(`alloca ${array}, align ${bufferAlignment}`);
      return this.emit(`getelementptr ${array}, ${this.pointerTo(array)} ${start}, i32 0, i32 ${skew}`);
    }
    const global = kind === 'global' ? this.program.module.globals.get(name.slice(1)) : undefined;
    if (global?.addressSpace !== 0) throw new Unsupported(`a pointer to ${name}`);
    const symbol = `@${spellName(global.name)}`;
    const definition = global.initializer
      ? `external global ${global.type.text}`
      : `global [${sizeBytes} x i8] zeroinitializer, align 64`;
    if (this.kind === 'run') this.declarations.add(`${symbol} = ${definition}`);
    return this.cast(symbol, this.pointerTo(global.type.text), bytePointer);
  }

  /** A pointer of type `as` into an object. */
  private address(allocation: Allocation, offsetBytes: number, as: string): string {
    const base = this.bases.get(allocation.name) ?? this.baseOf(allocation);
    this.bases.set(allocation.name, base);
    const bytePointer = this.pointerTo('i8');
    const at = offsetBytes === 0 ? base : this.emit(`getelementptr i8, ${bytePointer} ${base}, i32 ${offsetBytes}`);
    return this.cast(at, bytePointer, as);
  }

  private pointer(lane: Lane, type: string): string {
    if (!(lane instanceof Pointer)) return 'poison';
    return lane.allocation ? this.address(lane.allocation, Number(lane.address - lane.allocation.base), type) : 'null';
  }

  /** Only the bytes that one of the two runs touched. */
  private fillMemory(places: readonly Place[]): void {
    const { shape, mismatch } = this.finding;
    const { memory } = mismatch.before;
    for (const { name } of shape.objects) {
      const allocation = memory.allocationNamed(name);
      if (!allocation) continue;
      const spans = [
        ...[...memory.uses, ...mismatch.after.memory.uses].flatMap(([used, span]) => (used.name === name ? span : [])),
        ...places.flatMap((place) =>
          'object' in place && place.object === name
            ? { from: place.offsetBytes, to: place.offsetBytes + Math.ceil(place.type.widthBits / 8) }
            : [],
        ),
      ];
      const bytes = memory.initialBytesOf(allocation);
      const end = Math.min(allocation.sizeBytes, Math.max(...spans.map(({ to }) => to)));
      for (let at = Math.min(...spans.map(({ from }) => from)); at < end; ) {
        const stored = bytes.typeStoredAt(at);
        const size = stored && isNumber(stored) ? Math.ceil(stored.widthBits / 8) : bytes.laneSizeAt(at);
        const rich = bytes.readRich(at, size);
        const type = rich ? this.pointerTo('i8') : `i${8 * size}`;
        const value = rich ? this.pointer(rich, type) : (bytes.readPlain(at, size) ?? this.missingValue);
        const pointer = this.pointerTo(type);
        const address = this.address(allocation, at, pointer);
        this.lines.push(`store ${type} ${value}, ${pointer} ${address}, align 1`);
        if (this.lines.length > mostLines) throw new Unsupported('so much memory');
        at += size;
      }
    }
  }

  private get missingValue(): string {
    return this.kind === 'run' ? '0' : 'poison';
  }

  private constantOf(type: Type, lanes: readonly InputValue[]): Value {
    if (isNumber(type)) {
      const [bits] = lanes;
      return bits === 'poison' && this.kind !== 'run'
        ? poison(type)
        : { kind: 'bits', type, bits: bits === 'poison' ? 0n : bits };
    }
    if (type.kind === 'pointer') throw new Unsupported('a pointer inside an argument');
    let first = 0;
    const members = Array.from({ length: memberCount(type) }, (_, index) => {
      const member = memberOf(type, index) as Type;
      first += laneCount(member);
      return this.constantOf(member, lanes.slice(first - laneCount(member), first));
    });
    return aggregate(type, members);
  }

  /** A back end gets its values from memory, as halfcheck gave them. */
  private opaque(type: string, constant: string): string {
    if (this.kind !== 'run') return constant;
    const name = `@repro_input${this.lines.length}`;
    this.declarations.add(`${name} = global ${type} ${constant}`);
    return this.emit(`load volatile ${type}, ${this.pointerTo(type)} ${name}`);
  }

  /** A scalable vector has no constants but splats, so it is loaded from an array. A mask takes a byte a lane. */
  private scalable(type: Type, lanes: readonly InputValue[]): string {
    if (type.kind !== 'vector') throw new Unsupported('a scalable vector inside an argument');
    const element = type.element === i1 ? i8 : type.element;
    const [name, array] = [`@repro_input${this.lines.length}`, arrayType(lanes.length, element)];
    this.declarations.add(`${name} = global ${array.text} ${spellValue(this.constantOf(array, lanes))}, align 16`);
    const { text } = withElement(type, element);
    const address = this.cast(name, this.pointerTo(array.text), this.pointerTo(text));
    const loaded = this.emit(`load volatile ${text}, ${this.pointerTo(text)} ${address}, align 16`);
    return text === type.text ? loaded : this.emit(`trunc ${text} ${loaded} to ${type.text}`);
  }

  private argument(type: Type, position: number): string {
    const { before, shape, input } = this.finding;
    if (type.kind === 'pointer')
      return this.pointer(interpreterFor(before, shape).inputMemory.pointerFor(position, input), type.text);
    const lanes = slotsOf(shape.slots, 'argument', position).map((slot) => input[slot]);
    if (holdsScalable(type)) return this.scalable(type, lanes);
    return this.opaque(type.text, spellValue(this.constantOf(type, lanes)));
  }

  /** The lane as an integer. A vector is made one of integers first, since moving a float may change a NaN. */
  private laneOf(value: string, type: Type, lane: number, widthBits: number): string {
    if (isNumber(type)) return this.cast(value, type.text, `i${widthBits}`);
    if (type.kind === 'vector') {
      const integers = withElement(type, intType(widthBits)).text;
      return this.emit(`extractelement ${integers} ${this.cast(value, type.text, integers)}, i32 ${lane}`);
    }
    if (holdsScalable(type)) throw new Unsupported('a scalable vector inside a result');
    let [index, rest] = [0, lane];
    while (rest >= laneCount(memberOf(type, index) as Type)) rest -= laneCount(memberOf(type, index++) as Type);
    const member = this.emit(`extractvalue ${type.text} ${value}, ${index}`);
    return this.laneOf(member, memberOf(type, index) as Type, rest, widthBits);
  }

  private show(bits: string, widthBits: number, allowed?: Expectation['allowed']): void {
    // A wider type would turn an undef into a number.
    const shownBits = this.kind === 'run' ? 64 : 8 * Math.ceil(widthBits / 8);
    const [own, type] = [`i${widthBits}`, `i${shownBits}`];
    const value = own === type ? bits : this.emit(`zext ${own} ${bits} to ${type}`);
    const name = this.kind === 'run' ? '@repro_show' : `@repro_show.${type}`;
    const operands = [`${type} ${value}`];
    if (this.kind === 'test') {
      const inside = (allowed ?? []).map(([low, high]) =>
        low === high
          ? this.emit(`icmp eq ${own} ${bits}, ${low}`)
          : this.emit(`icmp ule ${own} ${this.emit(`sub ${own} ${bits}, ${low}`)}, ${high - low}`),
      );
      operands.push(`i1 ${inside.length > 0 ? inside.reduce((a, b) => this.emit(`or i1 ${a}, ${b}`)) : 'true'}`);
    }
    this.declarations.add(`declare void ${name}(${type}${this.kind === 'test' ? ', i1' : ''})`);
    this.lines.push(`call void ${name}(${operands.join(', ')})`);
  }

  /** Exact conversions of 1.5, which show whether the helpers of the run-time library are called as they expect. */
  private probe(type: string): void {
    const narrow = this.emit(`fptrunc float ${this.opaque('float', '1.5')} to ${type}`);
    this.show(this.cast(narrow, type, 'i16'), 16);
    const wide = this.emit(`fpext ${type} ${this.opaque(type, '1.5')} to float`);
    this.show(this.cast(wide, 'float', 'i32'), 32);
  }

  write(expectations: readonly Expectation[], probes: readonly string[]): string {
    const { module, fn } = this.program;
    for (const type of probes) this.probe(type);
    if (this.kind === 'run') this.show('1', 64);
    this.fillMemory(expectations.map(({ place }) => place));
    const types = fn.parameters.map(({ type, attributes }) => type.text + passing(attributes));
    const values = fn.parameters.map(({ type }, position) => `${types[position]} ${this.argument(type, position)}`);
    const callee = `${passing(fn.resultAttributes)} ${fn.resultType.text} @${spellName(fn.name)}`;
    if (this.kind === 'run') this.declarations.add(`declare${callee}(${types.join(', ')})`);
    // The compiler may give the function features that its caller lacks.
    const call = `call${callee}(${values.join(', ')})${this.kind === 'fold' ? ' alwaysinline' : ''}`;
    const modes = this.kind === 'run' && modesOf(this.finding);
    if (modes) this.lines.push(`call void @${enterSymbol}(${modes})`);
    if (fn.resultType.kind === 'void') this.lines.push(call);
    const result = fn.resultType.kind === 'void' ? '' : this.emit(call);
    if (modes) this.emit('call i32 @halfcheck_leave()');
    for (const { place, allowed, within } of expectations) {
      const { widthBits } = within ?? place.type;
      const type = `i${widthBits}`;
      const pointer = this.pointerTo(type);
      const load = (object: string, offsetBytes: number): string => {
        const allocation = this.finding.mismatch.before.memory.allocationNamed(object);
        if (!allocation) throw new Unsupported(`a result in ${object}`);
        return this.emit(`load ${type}, ${pointer} ${this.address(allocation, offsetBytes, pointer)}, align 1`);
      };
      const bits =
        'lane' in place
          ? this.laneOf(result, fn.resultType, place.lane, widthBits)
          : load(place.object, place.offsetBytes);
      const part =
        within &&
        this.emit(`trunc ${type} ${this.emit(`lshr ${type} ${bits}, ${within.lowestBit}`)} to ${place.type.text}`);
      this.show(part ?? bits, place.type.widthBits, allowed);
    }
    // They decide how subnormals are folded, and in which registers arguments are passed.
    const shared = spellAttributes(
      fn.attributes.filter(({ name }) => /^"(?:denormal-fp|target-)|^denormal_fp/.test(name)),
    );
    const own = this.kind === 'test' ? ' noinline optnone' : '';
    return [
      ...(this.kind === 'run' ? [...module.types.values()].map(printTypeDefinition).map((line) => line.trimEnd()) : []),
      `define void @${driverName}()${own}${shared} {`,
      ...[...this.lines, 'ret void'].map((line) => `  ${line}`),
      '}',
      '',
      ...this.declarations,
      '',
    ].join('\n');
  }
}

/** What each probe shows if all is well. A driver that is run then shows a 1, before it calls the function. */
export const probeResults: Readonly<Record<string, readonly number[]>> = {
  half: [0x3e00, 0x3fc00000],
  bfloat: [0x3fc0, 0x3fc00000],
};

/** Undefined if the input cannot be written down. */
export function driverFor(
  finding: Finding,
  program: Program,
  expectations: readonly Expectation[],
  kind: DriverKind,
  probes: readonly string[] = [],
): string | undefined {
  // LLVM folds nothing that depends on vscale.
  if (program.fn.variadic || (finding.unit && kind !== 'run')) return undefined;
  try {
    const text = new Driver(finding, program, kind).write(expectations, probes);
    return text.includes(enterSymbol) ? withEnvironment(text) : text;
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}
