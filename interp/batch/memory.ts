import { Unsupported } from '../base/errors.ts';
import type { Attribute } from '../ir/attributes.ts';
import {
  type Alloca,
  type Call,
  calleeName,
  type ElementPointer,
  type Instruction,
  type MemoryAccess,
} from '../ir/instructions.ts';
import { isLaidOutHere } from '../ir/interposition.ts';
import { type DataLayout, indexSteps, layoutOf } from '../ir/layout.ts';
import { memoryIntrinsic } from '../ir/memory-intrinsics.ts';
import { isVisible, type Module, type Program, startsDead } from '../ir/module.ts';
import { i8, i16, type NumberType, type Type } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';
import { declaredAlignment } from '../signature/global-alignment.ts';
import { bytesOf, type Cells } from './cells.ts';
import { applyRules, notePath } from './guards.ts';
import { mark } from './marks.ts';
import type { BatchShape, MemoryModel } from './memory-model.ts';
import { choose, fromInteger, indexIs, joinBits, variable } from './moves.ts';
import { initialisedObject, inputObject, type MemoryObject } from './objects.ts';
import type { BatchLane, Plan } from './plan.ts';
import { advance, type BatchPointer, checkPointerRules, guardAccess, pointerTo } from './pointers.ts';
import { BatchPromises } from './promises.ts';
import { gatherStep } from './scalar-steps.ts';
import { runSteps } from './schedule.ts';
import { and, andNot, int, or } from './simd.ts';
import { type BatchLanes, numberLanes, type Values } from './values.ts';

/** A variable index is tried against each place that it may name, for up to this many numbers. */
const maxChoices = 64;
const maxCopiedBytes = 1024;
const maxStackBytes = 2 ** 12;

/** Memory as one variable for each number in it. Every pointer's object must be known when the program is planned. */
export class CellMemory implements MemoryModel {
  private readonly cells: Cells;
  /** By a parameter's position or a global's name. */
  readonly objects = new Map<number | string, MemoryObject>();
  private readonly plan: Plan;
  private readonly module: Module;
  private readonly shape: BatchShape;
  private readonly layout: DataLayout;
  private readonly promises: BatchPromises;

  constructor(plan: Plan, module: Module, shape: BatchShape, cells: Cells) {
    this.plan = plan;
    this.module = module;
    this.shape = shape;
    this.layout = layoutOf(module);
    this.cells = cells;
    this.promises = new BatchPromises(plan);
  }

  parameter(position: number): BatchPointer {
    const given = this.shape.objects.find(({ role, owner }) => role === 'buffer' && owner === position);
    if (!given) throw new Unsupported('a parameter that the inputs do not fit');
    const object = inputObject(given, this.shape.slots, false);
    this.objects.set(position, object);
    return pointerTo(this.plan, object, given.originBytes);
  }

  pointer(values: Values, value: Value): BatchPointer {
    if (value.kind === 'global') return pointerTo(this.plan, this.global(value.name), 0);
    const [lane] =
      (value.kind === 'local' && values.locals.get(value.name)) ||
      (value.kind === 'expression' ? [this.derive(values, value.instruction)] : []);
    if (!lane?.target) throw new Unsupported('a pointer to no known object');
    return lane as BatchPointer;
  }

  typesOf(type: Type): readonly NumberType[] {
    return numberLanes(type);
  }

  enterFunction(program: Program, parameters: readonly BatchLanes[]): void {
    this.promises.enterFunction(program, parameters);
  }

  passed(_: Type, lanes: BatchLanes, attributes: readonly Attribute[]): BatchLanes {
    if (!lanes[0]?.target) return applyRules(this.plan, lanes, attributes);
    checkPointerRules(this.plan, lanes[0] as BatchPointer, attributes);
    return lanes;
  }

  call<T>(program: Program, call: Call, given: BatchLanes[], planCallee: () => T): T {
    return this.promises.call(program, call, given, planCallee);
  }

  access(program: Program, values: Values, instruction: MemoryAccess): BatchLanes {
    const { op, operands } = instruction;
    this.promises.noteAccess(program, instruction, this.pointer(values, operands[operands.length - 1]).target);
    if (op === 'load') return this.load(values, instruction);
    this.store(values, instruction);
    return [];
  }

  compute(values: Values, instruction: Instruction): BatchLanes {
    return instruction.type.kind === 'pointer' ? [this.derive(values, instruction)] : values.compute(instruction);
  }

  /** An instruction that makes a pointer from another. */
  private derive(values: Values, instruction: Instruction): BatchPointer {
    if (instruction.op === 'getelementptr') return this.elementPointer(values, instruction);
    if (instruction.op === 'bitcast') return this.pointer(values, instruction.operands[0]);
    throw new Unsupported(`a pointer from ${instruction.op}`);
  }

  allocate(program: Program, alloca: Alloca): BatchPointer {
    const { allocated, operands } = alloca;
    const [count] = operands;
    if (count && count.kind !== 'bits') throw new Unsupported('an alloca of variable size');
    const sizeBytes = this.layout.allocSize(allocated) * Number(count?.bits ?? 1);
    if (!(sizeBytes <= maxStackBytes)) throw new Unsupported('a large alloca');
    const stack = { dead: this.plan.column(), resets: [] };
    const pointer = pointerTo(this.plan, { sizeBytes, constant: false, cells: new Map(), stack }, 0);
    this.setLive(pointer, !startsDead(program.fn, alloca));
    this.promises.noteAlloca(program, alloca, pointer.target);
    return pointer;
  }

  private load(values: Values, { type, align, operands }: MemoryAccess): BatchLanes {
    const { plan, cells } = this;
    const pointer = this.pointer(values, operands[0]);
    const { object, strideBytes } = pointer.target;
    const places = this.placesOf(type);
    const offsets = guardAccess(plan, pointer, this.layout.storeSize(type), align ?? this.layout.alignment(type));
    return places.map(({ type, offsetBytes }) => {
      const read = (offset: number): BatchLane => cells.read(object, offset + offsetBytes, type);
      if (strideBytes === 0) return read(offsets[0]);
      const gathered = this.gather(pointer, offsets, offsetBytes, type);
      if (!gathered && offsets.length * places.length > maxChoices)
        throw new Unsupported('an index into a large array');
      const pick = (found: BatchLane, offset: number): BatchLane =>
        choose(plan, indexIs(plan, pointer, offset), read(offset), found);
      return plan.marked(gathered ?? offsets.slice(1).reduce(pick, read(offsets[0])), 0, plan.marksOf(pointer));
    });
  }

  private store(values: Values, { align, operands: [value, address] }: MemoryAccess): void {
    const { plan, layout } = this;
    const pointer = this.pointer(values, address);
    const { object, strideBytes } = pointer.target;
    const [places, lanes, sizeBytes] = [this.placesOf(value.type), values.of(value), layout.storeSize(value.type)];
    const padded = places.reduce((total, { type }) => total + bytesOf(type), 0) < sizeBytes;
    if (padded && object.visibleAs) throw new Unsupported('padding that the caller sees');
    const offsets = guardAccess(plan, pointer, sizeBytes, align ?? layout.alignment(value.type), true);
    if (strideBytes > 0 && offsets.length * places.length > maxChoices)
      throw new Unsupported('an index into a large array');
    if (strideBytes > 0) notePath(plan, pointer);
    for (const offset of offsets) {
      const here = strideBytes > 0 && [[plan.active], indexIs(plan, pointer, offset).words];
      const mask = here ? plan.compute('here', here, (active, is) => [and(active, int.neg(is))])[0][0] : plan.active;
      let end = 0;
      for (const [at, { offsetBytes, type }] of [...places, { offsetBytes: sizeBytes, type: i8 }].entries()) {
        for (; end < offsetBytes; end++)
          this.cells.write(object, offset + end, plan.constant(i8, 0n, mark.undef), mask);
        if (at < places.length) this.cells.write(object, offset + offsetBytes, lanes[at], mask);
        end += bytesOf(type);
      }
    }
  }

  intrinsic(program: Program, _: Values, call: Call, argumentsOf: () => BatchLanes[]): BatchLanes | undefined {
    const kind = memoryIntrinsic(calleeName(call));
    const isLifetime = kind === 'lifetime.start' || kind === 'lifetime.end';
    if (!isLifetime && kind !== 'memcpy' && kind !== 'memmove' && kind !== 'memset') return undefined;
    const given = argumentsOf();
    const lanes = this.promises.call(program, call, given, () => given.map(([lane]) => lane));
    const fixed = (lane: BatchLane | undefined): BatchPointer => {
      if (lane?.target?.strideBytes !== 0) throw new Unsupported(`${kind} at a variable place`);
      return lane as BatchPointer;
    };
    if (isLifetime) {
      this.setLive(fixed(lanes.at(-1)), kind === 'lifetime.start');
      return [];
    }
    const length = call.operands[2];
    if (length?.kind !== 'bits' || length.bits > maxCopiedBytes || this.layout.bigEndian) throw new Unsupported(kind);
    if (length.bits === 0n) return [];
    if (kind === 'memset') this.fill(fixed(lanes[0]), lanes[1], Number(length.bits));
    else this.copy(fixed(lanes[0]), fixed(lanes[1]), Number(length.bits), kind === 'memmove');
    return [];
  }

  private fill(pointer: BatchPointer, byte: BatchLane, sizeBytes: number): void {
    const { plan, cells } = this;
    if (byte.type !== i8) throw new Unsupported('memset of more than a byte');
    const { object } = pointer.target;
    const [start] = guardAccess(plan, pointer, sizeBytes, 1, true);
    for (let at = 0; at < sizeBytes; ) {
      const type = this.pieceType(sizeBytes - at, cells.typeAt(object, start + at));
      cells.write(object, start + at, joinBits(plan, new Array<BatchLane>(bytesOf(type)).fill(byte)), plan.active);
      at += bytesOf(type);
    }
  }

  private copy(destination: BatchPointer, source: BatchPointer, sizeBytes: number, mayOverlap: boolean): void {
    const { plan, cells } = this;
    const [to] = guardAccess(plan, destination, sizeBytes, 1, true);
    const [from] = guardAccess(plan, source, sizeBytes, 1);
    const [written, read] = [destination.target.object, source.target.object];
    if (!mayOverlap && written === read && to !== from && Math.abs(to - from) < sizeBytes) {
      throw new Unsupported('memcpy between ranges that overlap');
    }
    const pieces: [number, BatchLane][] = [];
    for (let at = 0; at < sizeBytes; ) {
      const type = this.pieceType(sizeBytes - at, cells.typeAt(read, from + at) ?? cells.typeAt(written, to + at));
      pieces.push([at, cells.read(read, from + at, type)]);
      // Poison must not spread from one cell to the bytes of another.
      if (read.cells.get(from + at) !== read.cells.get(from + at + bytesOf(type) - 1))
        throw new Unsupported('a ragged copy');
      at += bytesOf(type);
    }
    for (const [at, lane] of pieces) cells.write(written, to + at, lane, plan.active);
  }

  private pieceType(leftBytes: number, known: NumberType | undefined): NumberType {
    return known && bytesOf(known) <= leftBytes ? known : leftBytes > 1 ? i16 : i8;
  }

  private setLive({ target: { object } }: BatchPointer, live: boolean): void {
    const { plan } = this;
    const { stack } = object;
    if (!stack) throw new Unsupported('the lifetime of what is no alloca');
    const dead = [stack.dead];
    plan.compute(`live ${live}`, [dead, [plan.active]], (old, active) => [(live ? andNot : or)(old, active)], [dead]);
    // The list grows as later instructions add cells.
    plan.add({ run: () => runSteps(plan, stack.resets), columns: [], nested: [stack.resets], cost: 0 });
  }

  /** Reads a constant table of numbers of just this type; undefined for any other object. */
  private gather(
    pointer: BatchPointer,
    offsets: readonly number[],
    withinBytes: number,
    type: NumberType,
  ): BatchLane | undefined {
    const { constant, initialAt, sizeBytes } = pointer.target.object;
    if (!constant || !initialAt) return undefined;
    const tables = [new Uint32Array(sizeBytes), ...(type.widthBits > 32 ? [new Uint32Array(sizeBytes)] : [])];
    for (const offset of offsets) {
      const { offsetBytes, type: held, slot, bits } = initialAt(offset + withinBytes);
      if (offsetBytes !== offset + withinBytes || held.widthBits !== type.widthBits || slot !== undefined)
        return undefined;
      for (const [word, table] of tables.entries())
        table[offset] = Number(BigInt.asUintN(32, bits >> BigInt(32 * word)));
    }
    const { words } = variable(this.plan, type);
    for (const [word, table] of tables.entries()) this.plan.add(gatherStep(table, pointer.words[0], words[word]));
    return fromInteger(this.plan, type, { type, words, marks: { always: 0, columns: [] } });
  }

  private placesOf(type: Type): { type: NumberType; offsetBytes: number }[] {
    if (this.layout.bigEndian) throw new Unsupported('big-endian memory');
    const types = numberLanes(type);
    types.forEach(bytesOf);
    return this.layout.lanePlaces(type).map(({ offsetBytes }, at) => ({ type: types[at], offsetBytes }));
  }

  private elementPointer(values: Values, { type, indexed, operands, flags }: ElementPointer): BatchPointer {
    if (type.kind !== 'pointer') throw new Unsupported('a vector of pointers');
    const [base, ...indices] = operands;
    const { indexBits } = this.layout.pointer(type.addressSpace);
    const numbers = indices.map((index) =>
      index.kind === 'bits' ? Number(BigInt.asIntN(index.type.widthBits, index.bits)) : undefined,
    );
    const fields = numbers.map((number) => number ?? 0);
    if (indexBits < 32 || fields.some((number) => Math.abs(number) > 2 ** 24)) throw new Unsupported('a far pointer');
    return indexSteps(this.layout, indexed, fields).reduce(
      (pointer, step, at) => {
        if ('fixedBytes' in step) return advance(this.plan, pointer, step.fixedBytes, 1, flags);
        if (numbers[at] === undefined && indexBits !== 64) throw new Unsupported('a variable index of a short pointer');
        return advance(this.plan, pointer, numbers[at] ?? values.of(indices[at])[0], step.scaleBytes, flags);
      },
      this.pointer(values, base),
    );
  }

  private global(name: string): MemoryObject {
    const known = this.objects.get(name);
    if (known) return known;
    const global = this.module.globals.get(name);
    const given = this.shape.objects.find(({ role, owner }) => role === 'global' && owner === name);
    if (!global || (!given && !global.constant && isVisible(global))) throw new Unsupported(`@${name}`);
    const contents = given
      ? inputObject(given, this.shape.slots, global.constant)
      : initialisedObject(global, this.layout);
    if (global.linkage.includes('extern_weak')) throw new Unsupported(`@${name}, which may be null`);
    const declared = {
      name: `@${name}`,
      alignBytes: declaredAlignment(global, this.layout),
      isOwn: isLaidOutHere(global),
    };
    const object = { ...contents, declared };
    if (!declared.isOwn) this.plan.uses.declare(declared.name, declared.alignBytes);
    this.objects.set(name, object);
    return object;
  }
}
