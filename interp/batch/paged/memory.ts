import { Unsupported } from '../../base/errors.ts';
import { type Attribute, hasAttribute } from '../../ir/attributes.ts';
import {
  type Alloca,
  type Call,
  calleeName,
  type ElementPointer,
  type Instruction,
  isOperation,
  type MemoryAccess,
  type Operation,
} from '../../ir/instructions.ts';
import { type DataLayout, indexSteps, layoutOf } from '../../ir/layout.ts';
import { memoryIntrinsic } from '../../ir/memory-intrinsics.ts';
import type { IrFunction, Module, Program } from '../../ir/module.ts';
import { breakableAt, breakableIn, limitsAccesses } from '../../ir/promises/breakable.ts';
import { calleeOf } from '../../ir/promises/calls.ts';
import { pointsToConstants } from '../../ir/promises/constant-spaces.ts';
import { type AccessTags, accessTags, type ScopeTags } from '../../ir/promises/metadata.ts';
import { onPickedLanes } from '../../ir/promises/picked-lanes.ts';
import { stackAlignment } from '../../ir/promises/stack-alignment.ts';
import { mapInstructions } from '../../ir/rewrite.ts';
import {
  elementOf,
  holdsPointer,
  i64,
  laneCount,
  laneTypes,
  type NumberType,
  type Type,
  withElement,
} from '../../ir/types.ts';
import { valueRules } from '../../ir/value-rules.ts';
import { constantLanes, poison, type Value } from '../../ir/values.ts';
import { applyRules } from '../guards.ts';
import { resize } from '../integer-lanes.ts';
import { mark } from '../marks.ts';
import type { MemoryModel } from '../memory-model.ts';
import { variable } from '../moves.ts';
import type { BatchLane, Plan } from '../plan.ts';
import { refuse, requirePlainCall } from '../promises.ts';
import { and, andNot, int, or } from '../simd.ts';
import { type BatchLanes, numberLanes, type Values } from '../values.ts';
import type { Column, Recipe, Words } from '../workspace.ts';
import { type AccessClass, AccessClasses } from './access-classes.ts';
import type { GivenMemory } from './given-memory.ts';
import { kernels } from './kernels.ts';
import { type PagedObject, PagedObjects } from './objects.ts';
import {
  addressOf,
  addressTable,
  advance,
  pointerInto,
  requireComparable,
  requireKnownAddress,
  requireNotNull,
  requireOtherObjects,
  requireOutliving,
} from './pointers.ts';
import { usesAt } from './regions.ts';
import { type ClassMasks, Transfers } from './transfers.ts';
import { type AllocaUse, allocaUses, StackVariable } from './variables.ts';

/** A call that is planned in place. */
interface Frame {
  readonly scoped: ScopeTags | undefined;
  /** Its `noalias` arguments. An input on which the callee gets another pointer to one of their objects is given up. */
  readonly exclusive: readonly BatchLane[];
}

const movesLanes = /^(?:select|freeze|extractelement|insertelement|shufflevector|extractvalue|insertvalue)$/;
const readsAddress = ({ op, operands }: Instruction): boolean =>
  /^(?:icmp|ptrtoint|ptrtoaddr)$/.test(op) && elementOf(operands[0].type).kind === 'pointer';
/** Copying or filling this many bytes counts as one trip of a loop. */
const tripShift = 4;

/** No pointer is made from an integer here, so a look at an address lets no access through and keeps no pointer. */
const withoutAddressReads = (fn: IrFunction): IrFunction =>
  mapInstructions(fn, (each) =>
    readsAddress(each) ? { ...each, operands: each.operands.map(({ type }) => poison(type)) } : each,
  );

/** Memory in which each input has its own bytes, and pointers are values like any other. */
export class PagedMemory implements MemoryModel {
  readonly objects: PagedObjects;
  /** The pointer parameters of the outermost function. */
  readonly parameters: { readonly position: number; readonly lane: BatchLane }[] = [];
  /** The positions of those that are `noalias`. */
  readonly exclusive: number[] = [];
  /** How often each input has begun a loop's body, and how often it may. */
  readonly trips: Column;
  readonly tripLimit: Column;
  /** For each input, a bit for each loop that it has been in. Past 32 loops, the bits are shared. */
  readonly loopsEntered: Column;
  loopCount = 0;
  /** The bits of the loops in which some long input has been seen to end. */
  loopsRunLong = 0;
  private readonly plan: Plan;
  private readonly module: Module;
  private readonly layout: DataLayout;
  private readonly transfers: Transfers;
  private readonly classes: AccessClasses;
  private readonly addresses: Uint32Array;
  private readonly frames: Frame[] = [];
  private readonly allocaUses = new Map<IrFunction, ReadonlyMap<string, AllocaUse>>();
  /** By the lane that the alloca gave. */
  private readonly allocas = new Map<BatchLane, StackVariable | PagedObject>();

  constructor(plan: Plan, module: Module, given: GivenMemory) {
    this.plan = plan;
    this.module = module;
    this.layout = layoutOf(module);
    if (this.layout.bigEndian) throw new Unsupported('big-endian memory');
    this.objects = new PagedObjects(module, given);
    this.transfers = new Transfers(plan, this.layout);
    this.classes = new AccessClasses(module);
    this.addresses = addressTable(given.extents);
    [this.trips, this.tripLimit, this.loopsEntered] = [plan.column(), plan.column(), plan.column()];
  }

  parameter(position: number): BatchLane {
    this.objects.given.pointerColumns(position);
    const lane = { ...variable(this.plan, i64), marks: { always: 0, columns: [] } };
    this.parameters.push({ position, lane });
    return lane;
  }

  typesOf(type: Type): readonly NumberType[] {
    return numberLanes(type, ({ addressSpace }) => {
      const { widthBits, indexBits } = this.layout.pointer(addressSpace);
      return widthBits === 64 && indexBits === 64;
    });
  }

  pointer(values: Values, value: Value): BatchLane {
    const { plan } = this;
    this.typesOf(value.type);
    const [lane] =
      (value.kind === 'local' && values.locals.get(value.name)) ||
      (value.kind === 'expression' ? this.compute(values, value.instruction) : []);
    if (lane) return lane;
    if (value.kind === 'zero') return pointerInto(plan, undefined);
    if (value.kind === 'poison' || value.kind === 'undef') return plan.constant(i64, 0n, mark[value.kind]);
    if (value.kind !== 'global') throw new Unsupported(`a ${value.kind} pointer`);
    return this.unrelated(pointerInto(plan, this.objects.global(value.name)));
  }

  enterFunction({ module, fn }: Program): void {
    const promises = breakableIn(module, fn);
    if (limitsAccesses(promises) && limitsAccesses(breakableIn(module, withoutAddressReads(fn))))
      refuse(`a promise of @${fn.name}`);
    if (!this.allocaUses.has(fn)) this.allocaUses.set(fn, allocaUses({ module, fn }));
    if (this.frames.length > 0) return;
    if (holdsPointer(fn.resultType)) throw new Unsupported('a pointer as a result');
    for (const [position, pointer] of promises.pointers.entries()) if (pointer?.noalias) this.exclusive.push(position);
  }

  passed(type: Type, lanes: BatchLanes, attributes: readonly Attribute[]): BatchLanes {
    const { plan, transfers } = this;
    if (!holdsPointer(type)) return applyRules(plan, lanes, attributes);
    if (hasAttribute(attributes, 'returned')) throw new Unsupported('a returned pointer');
    const rules = valueRules(attributes);
    if (!rules) return lanes;
    for (const lane of elementOf(type).kind === 'pointer' ? lanes : []) {
      if (rules.nonnull) requireNotNull(plan, lane);
      if (rules.align > 2 ** 30) throw new Unsupported('a large alignment');
      if (rules.align > 1) transfers.requireAligned(lane, rules.align);
      if (rules.dereferenceable > 0) transfers.requireReadable(lane, rules.dereferenceable);
    }
    return applyRules(plan, lanes, attributes);
  }

  returned(type: Type, lanes: BatchLanes): void {
    for (const lane of this.pointersAmong(type, lanes)) requireOutliving(this.plan, lane);
  }

  beginTrip(): void {
    const { plan } = this;
    this.spend([plan.constantWord(1 << tripShift)], (1 << (this.loopCount++ % 32)) >>> 0);
  }

  allocate({ fn }: Program, alloca: Alloca): BatchLane {
    const { plan, layout } = this;
    const { name = '', allocated, operands } = alloca;
    const [count] = operands;
    if (count && count.kind !== 'bits') throw new Unsupported('an alloca of variable size');
    const use = this.allocaUses.get(fn)?.get(name) ?? { isVariable: false, startsDead: false, mayDie: false };
    const sizeBytes = layout.allocSize(allocated) * Number(count?.bits ?? 1);
    const held = use.isVariable
      ? new StackVariable(plan, this.typesOf(allocated), use)
      : this.objects.addStack(sizeBytes, stackAlignment(layout, alloca), this.frames.length > 0);
    const lane = pointerInto(plan, held instanceof StackVariable ? undefined : held);
    this.allocas.set(lane, held);
    if (!use.isVariable) this.setLive(lane, !use.startsDead);
    return lane;
  }

  access(program: Program, values: Values, instruction: MemoryAccess): BatchLanes {
    const { op, operands, flags } = instruction;
    if (flags.includes('volatile')) refuse('a volatile access');
    const writes = op === 'store';
    const type = writes ? operands[0].type : instruction.type;
    this.typesOf(type);
    const pointer = this.pointer(values, operands[operands.length - 1]);
    const stored = writes ? values.of(operands[0]) : [];
    const tags = accessTags(this.module, instruction);
    const classes = this.classesOf(tags, writes);
    const held = this.allocas.get(pointer);
    if (held instanceof StackVariable) {
      held.noteAccess(classes, this.classes);
      if (writes) held.store(stored);
      return writes ? [] : held.load();
    }
    const alignBytes = instruction.align ?? this.layout.alignment(type);
    const masks = this.masksOf(classes);
    if (writes) {
      this.transfers.store(type, stored, pointer, alignBytes, masks);
      return [];
    }
    const picked = onPickedLanes(program, instruction, tags);
    const untyped = picked && picked !== tags ? this.masksOf(this.classesOf({ ...picked, types: [] }, false)) : masks;
    const masksAt = (offset: number): ClassMasks =>
      picked?.types.some(({ offsetBytes }) => offsetBytes === offset) ? masks : untyped;
    return this.loaded(type, this.transfers.load(type, pointer, alignBytes, masksAt));
  }

  compute(values: Values, instruction: Instruction): BatchLanes {
    const { op, type, operands } = instruction;
    if (instruction.op === 'getelementptr') return this.elementPointers(values, instruction);
    if (isOperation(instruction) && readsAddress(instruction)) return this.readAddresses(values, instruction);
    if (op === 'bitcast' && holdsPointer(type) && holdsPointer(operands[0].type)) return values.of(operands[0]);
    if (op === 'addrspacecast' && !pointsToConstants(type)) {
      this.typesOf(type);
      return values.of(operands[0]);
    }
    if (!movesLanes.test(op) && [instruction, ...operands].some((each) => holdsPointer(each.type)))
      throw new Unsupported(`${op} of a pointer`);
    return values.compute(instruction);
  }

  intrinsic(program: Program, values: Values, call: Call, argumentsOf: () => BatchLanes[]): BatchLanes | undefined {
    const kind = memoryIntrinsic(calleeName(call));
    if (!kind) return undefined;
    requirePlainCall(program, call);
    if (kind === 'lifetime.start' || kind === 'lifetime.end') {
      const attributes = call.site.argumentAttributes.flat();
      const rules = valueRules(attributes);
      if (rules && (rules.align > 1 || rules.dereferenceable > 0)) throw new Unsupported('a promise about a pointer');
      this.setLive(this.pointer(values, call.operands[call.operands.length - 1]), kind === 'lifetime.start');
      return [];
    }
    const given = argumentsOf();
    const writes = kind !== 'masked.load' && kind !== 'masked.gather';
    const masks = this.masksOf(this.classesOf(accessTags(this.module, call), writes));
    if (kind.startsWith('masked')) return this.loaded(call.type, this.transfers.masked(call, writes, given, masks));
    const isVolatile = call.operands.at(3);
    if (given.length !== 4 || isVolatile?.kind !== 'bits' || isVolatile.bits !== 0n) refuse('a volatile access');
    const [[target], [source], [length]] = given;
    this.spend([length.words[0]], 0);
    const alignments = [0, 1].map((at) => valueRules(call.site.argumentAttributes[at] ?? [])?.align ?? 1);
    if (kind === 'memset') this.transfers.fill(target, source, length, masks, alignments[0]);
    else this.transfers.copy(target, source, length, kind === 'memmove', masks, alignments);
    return [];
  }

  call<T>(program: Program, call: Call, given: BatchLanes[], planCallee: () => T): T {
    const { module, fn } = program;
    requirePlainCall(program, call);
    const promised = [breakableIn(module, calleeOf(module, call) as IrFunction), breakableAt(module, fn, call)];
    const pointers = given.map((lanes, at) => this.pointersAmong(call.operands[at].type, lanes));
    const exclusive = pointers.flatMap((lanes, at) => {
      if (!promised.some((promises) => promises.pointers[at]?.noalias)) return [];
      for (const other of pointers.toSpliced(at, 1).flat()) requireOtherObjects(this.plan, lanes[0], other);
      return lanes;
    });
    this.frames.push({ scoped: accessTags(module, call)?.scoped, exclusive });
    const planned = planCallee();
    this.frames.pop();
    return planned;
  }

  private setLive(pointer: BatchLane, live: boolean): void {
    const held = this.allocas.get(pointer);
    if (!held) throw new Unsupported('the lifetime of what is no alloca');
    if (held instanceof StackVariable) held.setLive(live);
    else
      this.transfers.add(kernels.lifetime(), [], () => [
        usesAt(held.number),
        held.firstPage,
        held.pageCount,
        Number(!live),
      ]);
  }

  /** Counts the trips that so many bytes stand for, and gives up the inputs that have made too many. */
  private spend(bytes: Words, loopBit: number): void {
    const { plan } = this;
    const state = [[this.trips], [this.loopsEntered], [plan.status], [plan.active]];
    const recipe: Recipe = (made, entered, status, active, more, limit, bit) => {
      const trips = int.add(made, and(active, int.lshr(more, tripShift)));
      const isLate = and(active, int.gt(trips, limit));
      return [
        trips,
        or(entered, and(active, bit)),
        or(status, and(isLate, mark.gaveUp | mark.late)),
        andNot(active, isLate),
      ];
    };
    plan.compute('trip', [...state, bytes, [this.tripLimit], [plan.constantWord(loopBit)]], recipe, state);
  }

  private pointersAmong(type: Type, lanes: BatchLanes): BatchLanes {
    const types = holdsPointer(type) ? laneTypes(type) : [];
    return lanes.filter((_, at) => types[at]?.kind === 'pointer');
  }

  /** For a pointer that is not derived from an argument. */
  private unrelated(pointer: BatchLane): BatchLane {
    for (const { exclusive } of this.frames)
      for (const other of exclusive) requireOtherObjects(this.plan, pointer, other);
    return pointer;
  }

  private loaded(type: Type, lanes: BatchLanes): BatchLanes {
    for (const lane of this.pointersAmong(type, lanes)) this.unrelated(lane);
    return lanes;
  }

  private classesOf(tags: AccessTags | undefined, writes: boolean): AccessClass[] {
    return this.classes.of(
      tags,
      this.frames.flatMap(({ scoped }) => scoped ?? []),
      writes,
    );
  }

  private masksOf(classes: readonly AccessClass[]): ClassMasks {
    return (writes) => this.classes.masksOf(classes, writes);
  }

  private elementPointers(values: Values, { type, indexed, operands, flags }: ElementPointer): BatchLanes {
    const { plan } = this;
    const [bases, ...indices] = operands.map((operand) => values.of(operand));
    const constants = operands.slice(1).map((index) => (index.kind === 'local' ? undefined : constantLanes(index)[0]));
    const steps = indexSteps(
      this.layout,
      indexed,
      constants.map((lane) => (lane?.kind === 'bits' ? Number(lane.bits) : 0)),
    );
    return Array.from({ length: laneCount(type) }, (_, lane) =>
      steps.reduce((pointer, step, at) => {
        if ('fixedBytes' in step)
          return step.fixedBytes === 0
            ? pointer
            : advance(plan, pointer, plan.constant(i64, 1n), step.fixedBytes, flags);
        const index = operands[at + 1];
        if (index.kind === 'bits' && index.bits === 0n) return pointer;
        return advance(plan, pointer, indices[at][lane] ?? indices[at][0], step.scaleBytes, flags);
      }, bases[lane] ?? bases[0]),
    );
  }

  private readAddresses(values: Values, instruction: Operation): BatchLanes {
    const { plan } = this;
    const { op, type, operands, predicate } = instruction;
    const pointers = operands.map((operand) => values.of(operand));
    const addresses = pointers.map((lanes) => lanes.map((lane) => addressOf(plan, lane, this.addresses)));
    if (op === 'icmp') {
      for (const [at, lane] of pointers[0].entries())
        requireComparable(plan, lane, pointers[1][at], predicate === 'eq' || predicate === 'ne');
      const asInteger = poison(withElement(operands[0].type, i64));
      return values.operation({ ...instruction, operands: [asInteger, asInteger] }, addresses);
    }
    return numberLanes(type).map((result, at) => {
      requireKnownAddress(plan, pointers[0][at]);
      const { words, marks } = addresses[0][at];
      const [resized] = plan.compute(`address as ${result.text}`, [words], (a) => [resize(result.widthBits, a)]);
      return { type: result, words: resized, marks };
    });
  }
}
