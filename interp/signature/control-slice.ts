import { ControlFlow } from '../ir/cfg.ts';
import { calleeName, type Instruction } from '../ir/instructions.ts';
import { memoryIntrinsic } from '../ir/memory-intrinsics.ts';
import type { IrFunction, Program } from '../ir/module.ts';
import { elementOf, findType, type Type } from '../ir/types.ts';
import { constantLanes, type Value } from '../ir/values.ts';
import { type Footprint, type FootprintAnalysis, type Offsets, withSources } from './footprint.ts';

/** A `length` indexes a buffer or bounds a loop. A `guard` decides some other branch, or indexes a table. */
export const influence = { none: 0, guard: 1, length: 2 } as const;

/** Integers that are loaded from some offsets of an object. */
interface SlicedPlace extends Offsets {
  readonly sizeBytes: number;
  readonly influence: number;
}

/** Larger constants are no lengths that a test could afford. */
const largestConstant = 2 ** 17;

const holdsInteger = (type: Type): boolean => findType(type, ({ kind }) => kind === 'int') !== undefined;

function sizeOf(type: Type): number {
  const element = elementOf(type);
  if (element.kind !== 'int') return Number.POSITIVE_INFINITY;
  return Math.ceil(element.widthBits / 8) * (type.kind === 'vector' ? type.length : 1);
}

/** Whether the place holds the byte at this offset. */
function holds({ offsetBytes, strideBytes, sizeBytes }: SlicedPlace, at: number): boolean {
  return strideBytes > 0
    ? (((at - offsetBytes) % strideBytes) + strideBytes) % strideBytes < sizeBytes
    : at >= offsetBytes && at < offsetBytes + sizeBytes;
}

/**
 * The integers that decide where a program goes and what it accesses: a slice backwards from its branches and indices,
 * through calls and stack slots. It only guides the choice of inputs.
 */
export class ControlSlice {
  /** The constants that those integers are compared or combined with. */
  readonly constants = new Set<number>();
  private readonly program: Program;
  private readonly analysis: FootprintAnalysis;
  private readonly locals = new Map<IrFunction, Map<string, number>>();
  private readonly places = new Map<Footprint, Map<string, SlicedPlace>>();
  /** Values of the function itself whose upper 32 bits are read alone. */
  private readonly pairs = new Set<string>();
  private changed = true;

  constructor(program: Program, functions: readonly IrFunction[], analysis: FootprintAnalysis) {
    this.program = program;
    this.analysis = analysis;
    const defined = functions.filter(({ blocks }) => blocks.length > 0);
    for (const fn of defined) this.seed(fn);
    const backwards = defined.map((fn) => fn.blocks.flatMap(({ instructions }) => instructions).reverse());
    while (this.changed) {
      this.changed = false;
      for (const [at, fn] of defined.entries()) for (const instruction of backwards[at]) this.visit(fn, instruction);
    }
  }

  ofParameter(position: number): number {
    const { fn } = this.program;
    return this.of(fn, fn.parameters[position].name);
  }

  /** Whether a parameter holds two integers of 32 bits, as when a small struct is passed in a register. */
  isPair(position: number): boolean {
    return this.pairs.has(this.program.fn.parameters[position].name);
  }

  /** What the integer at this offset of an object decides, and whether it is an element of an array. */
  ofPlace(footprint: Footprint, offsetBytes: number): { influence: number; inArray: boolean } {
    const places = [...(this.places.get(footprint)?.values() ?? [])].filter((place) => holds(place, offsetBytes));
    return {
      influence: places.reduce((most, place) => Math.max(most, place.influence), 0),
      inArray: places.every(({ strideBytes }) => strideBytes > 0),
    };
  }

  /** The empty name stands for the function's result. */
  private of(fn: IrFunction, name: string | undefined): number {
    return (name === undefined ? undefined : this.locals.get(fn)?.get(name)) ?? influence.none;
  }

  private raise(fn: IrFunction, name: string, to: number): void {
    if (to <= this.of(fn, name)) return;
    this.locals.set(fn, (this.locals.get(fn) ?? new Map<string, number>()).set(name, to));
    this.changed = true;
  }

  private mark(fn: IrFunction, value: Value | undefined, to: number): void {
    if (!value || to === influence.none || !holdsInteger(value.type)) return;
    if (value.kind === 'local') this.raise(fn, value.name, to);
    const [first] = value.kind === 'bits' || value.kind === 'aggregate' ? constantLanes(value) : [];
    if (first?.kind !== 'bits') return;
    const constant = Number(BigInt.asIntN(first.type.widthBits, first.bits));
    if (Math.abs(constant) <= largestConstant) this.constants.add(constant);
  }

  private seed(fn: IrFunction): void {
    const { order, rank, successors, predecessors } = new ControlFlow(fn);
    const tables = new Set(this.analysis.globals.values());
    for (const block of order) {
      const isLatch = successors[block].some((next) => rank[next] <= rank[block]);
      const isHeader = predecessors[block].some((last) => rank[last] >= rank[block]);
      for (const instruction of fn.blocks[block].instructions) {
        const { op, operands } = instruction;
        if (op === 'br' || op === 'switch') {
          const bounds = op === 'br' && (isLatch || isHeader);
          for (const operand of operands) this.mark(fn, operand, bounds ? influence.length : influence.guard);
        } else if (op === 'getelementptr') {
          const bases = [...this.analysis.targets(fn, operands[0]).keys()];
          const inBuffer = bases.some((base) => base.depth !== undefined && !tables.has(base));
          for (const index of operands.slice(1))
            if (index.kind === 'local') this.mark(fn, index, inBuffer ? influence.length : influence.guard);
        } else if (op === 'alloca') this.mark(fn, operands[0], influence.length);
        else if (op === 'call' && /^mem/.test(memoryIntrinsic(calleeName(instruction) ?? '') ?? ''))
          this.mark(fn, operands[2], influence.length);
      }
    }
  }

  private visit(fn: IrFunction, instruction: Instruction): void {
    const { op, name, operands, type } = instruction;
    const own = this.of(fn, op === 'ret' ? '' : name);
    const callee = instruction.op === 'call' && this.program.module.functions.get(calleeName(instruction) ?? '');
    if (op === 'store') this.visitStore(fn, operands[0], operands[1]);
    else if (callee && callee.blocks.length > 0) {
      this.raise(callee, '', own);
      for (const [at, parameter] of callee.parameters.entries())
        this.mark(fn, operands[at], this.of(callee, parameter.name));
    } else if (own === influence.none) return;
    else if (op === 'load') {
      for (const [footprint, offsets] of withSources(this.analysis.targets(fn, operands[0])))
        this.markPlace(footprint, { ...offsets, sizeBytes: sizeOf(type), influence: own });
    } else {
      const [shifted, amount] = operands;
      if ((op === 'lshr' || op === 'ashr') && amount.kind === 'bits' && amount.bits === 32n) this.notePair(fn, shifted);
      for (const operand of operands) this.mark(fn, operand, own);
    }
  }

  private visitStore(fn: IrFunction, value: Value, address: Value): void {
    if (!holdsInteger(value.type)) return;
    const sizeBytes = sizeOf(value.type);
    for (const [footprint, { offsetBytes, strideBytes }] of this.analysis.targets(fn, address)) {
      for (const place of footprint.depth === undefined ? (this.places.get(footprint)?.values() ?? []) : []) {
        const distance = place.offsetBytes - offsetBytes;
        if (strideBytes + place.strideBytes === 0 && (distance >= sizeBytes || -distance >= place.sizeBytes)) continue;
        if (sizeBytes === 8 && distance === 4) this.notePair(fn, value);
        this.mark(fn, value, place.influence);
      }
    }
  }

  private notePair(fn: IrFunction, value: Value): void {
    if (fn === this.program.fn && value.kind === 'local' && value.type.text === 'i64') this.pairs.add(value.name);
  }

  private markPlace(footprint: Footprint, place: SlicedPlace): void {
    const places = this.places.get(footprint) ?? new Map<string, SlicedPlace>();
    const key = `${place.offsetBytes} ${place.strideBytes} ${place.sizeBytes}`;
    if (place.influence <= (places.get(key)?.influence ?? influence.none)) return;
    this.places.set(footprint, places.set(key, place));
    this.changed = true;
  }
}
