import { Unsupported } from '../base/errors.ts';
import { hasAttribute } from '../ir/attributes.ts';
import { calleeName } from '../ir/instructions.ts';
import { isInterposable } from '../ir/interposition.ts';
import { layoutOf } from '../ir/layout.ts';
import { type GlobalVariable, type IrFunction, instructionsOf, isVisible, type Program } from '../ir/module.ts';
import { pointerPromisesIn } from '../ir/promises/declared.ts';
import { reachedBy } from '../ir/reach.ts';
import { halfType, i32, isNumber, laneTypes, type Type } from '../ir/types.ts';
import { failingAllocation, libraryFunctionOf, mayFail } from '../semantics/c-library.ts';
import { roundingAccess, usesRoundingMode } from '../semantics/rounding-mode.ts';
import { isThreadFunction } from '../semantics/threads.ts';
import { type BufferPlan, elementBytes, elementStride, offsetsBelow, planObject } from './buffer-plan.ts';
import { amountOf } from './buffer-promises.ts';
import { ControlSlice, influence } from './control-slice.ts';
import { type FloatBits, floatBitsIn } from './float-bits.ts';
import { Footprint, FootprintAnalysis } from './footprint.ts';
import type { InputSlot, InputValue, Path } from './inputs.ts';
import { type LaunchLimits, launchLimits } from './launch.ts';
import { loadedName, Overlaps, type SharedPlace } from './overlap.ts';
import { placement } from './placement.ts';
import type { Repetition } from './repetition.ts';
import { roundingSlot } from './rounding-slot.ts';
import { threadSlots } from './thread-slots.ts';

/** An object whose initial contents are inputs. Its slots have its `owner`. */
export interface InputObject {
  readonly role: 'buffer' | 'global';
  /** A parameter's position, a global's name, or the name of a buffer that is reached through another object. */
  readonly owner: number | string;
  /** For people: `%p`, `@table`, `%p[8]`. */
  readonly name: string;
  /** How far into the object its pointer points. */
  readonly originBytes: number;
  readonly sizeBytes: number;
  /** For a buffer: the address `skewBytes` past its origin is aligned to this, and no better. */
  readonly alignBytes?: number;
  readonly skewBytes?: number;
  /** Set for a variable whose declaration gives no size. */
  readonly isUnsized?: boolean;
  /** What an array holds where it has no slots. */
  readonly repetition: Repetition | undefined;
  /** The pointers that it holds, by their offsets from the origin, and the owners of what they point to. */
  readonly pointers: readonly { readonly offsetBytes: number; readonly sizeBytes: number; readonly owner: string }[];
  /** False if the caller cannot read it afterwards, as with `byval`. */
  readonly visible: boolean;
}

/** What a function's inputs consist of. Every later form of the function is run on inputs of the same shape. */
export interface InputShape {
  readonly slots: readonly InputSlot[];
  readonly parameterTypes: readonly Type[];
  readonly resultType: Type;
  readonly objects: readonly InputObject[];
  /** The global variables that a pointer parameter may point into. */
  readonly pointees: readonly string[];
  /** The launches that are legal. Those that are tried are among the slots. */
  readonly limits: LaunchLimits;
  /** Why no launch that was tried gave the function defined results, if none did. */
  readonly launchProblem?: string;
  /** Once trial runs have sized the buffers: the ways through the programs that fit them, the plainest first. */
  readonly paths?: readonly Path[];
  /** Those of the slots that paths set which count or index. */
  readonly lengthSlots?: ReadonlySet<number>;
  /** Long ones again, each with one pointer in another's buffer. */
  readonly overlappingPaths?: readonly Path[];
}

interface ShapeOptions {
  /** For inputs that the user gives: the number of elements in each pointer parameter's buffer, by position. */
  readonly givenBuffers?: ReadonlyMap<number, number>;
  /** Its later forms, which may ask more about the launch. */
  readonly later?: readonly Program[];
}

class ShapeBuilder {
  readonly slots: InputSlot[] = [];
  readonly objects: InputObject[] = [];
  /** Where pointers may lie in each other's buffers. */
  shared: readonly SharedPlace[] = [];
  private readonly program: Program;
  private readonly plans = new Map<Footprint, BufferPlan>();
  private slice: ControlSlice | undefined;
  private floatBits: FloatBits | undefined;

  constructor(program: Program) {
    this.program = program;
  }

  planOf(footprint: Footprint, analysis: FootprintAnalysis): BufferPlan {
    const isLength = (offsetBytes: number): boolean => this.useAt(footprint, offsetBytes, analysis) === 'length';
    const plan = this.plans.get(footprint) ?? planObject(footprint, { isLength });
    this.plans.set(footprint, plan);
    return plan;
  }

  /** With room for the pointers that may lie in it. */
  bufferPlanOf(owner: number | string, footprint: Footprint, analysis: FootprintAnalysis): BufferPlan {
    const plan = this.planOf(footprint, analysis);
    const guestEnds = this.shared.flatMap(({ guestFootprint, host, offsetBytes }) =>
      host === owner ? [offsetBytes + this.planOf(guestFootprint, analysis).endBytes] : [],
    );
    return { ...plan, endBytes: Math.max(plan.endBytes, ...guestEnds) };
  }

  /** Adds the shared places of which a pointer in memory is the guest or the host, once all buffers have their numbers. */
  shareLoadedBuffers(): void {
    const numberOf = (owner: number | string): number =>
      typeof owner === 'number'
        ? owner
        : placement.loadedHost(this.objects.findIndex((object) => object.owner === owner));
    for (const [index, slot] of this.slots.entries()) {
      if (slot.role !== 'placement') continue;
      const places = this.shared.flatMap(({ guest, host, offsetBytes }) =>
        guest === slot.owner && (typeof guest === 'string' || typeof host === 'string')
          ? [placement.inside(numberOf(host), offsetBytes)]
          : [],
      );
      if (places.length > 0) this.slots[index] = { ...slot, choices: [...(slot.choices ?? []), ...places] };
    }
  }

  private useAt(footprint: Footprint, offsetBytes: number, analysis: FootprintAnalysis): InputSlot['use'] {
    if (!analysis.hasArrays) return undefined;
    this.slice ??= new ControlSlice(this.program, reachedBy(this.program).functions, analysis);
    const { influence: found, inArray } = this.slice.ofPlace(footprint, offsetBytes);
    if (found === influence.length) return inArray ? 'index' : 'length';
    return found === influence.guard && !inArray ? 'guard' : undefined;
  }

  private floatsAt(
    footprint: Footprint,
    offsetBytes: number,
    widthBits: number,
    analysis: FootprintAnalysis,
  ): InputSlot['holds'] {
    this.floatBits ??= floatBitsIn(this.program, analysis);
    const format = this.floatBits(footprint, offsetBytes);
    return format && format.widthBits <= 32 && widthBits % format.widthBits === 0 ? format : undefined;
  }

  addArguments(): void {
    for (const [owner, { type, attributes }] of this.program.fn.parameters.entries()) {
      if (type.kind === 'pointer') continue;
      const mayBePoison = !hasAttribute(attributes, 'noundef');
      for (const [index, lane] of laneTypes(type).entries()) {
        if (!isNumber(lane)) throw new Unsupported(`a pointer inside a parameter of type ${type.text}`);
        this.slots.push({ role: 'argument', type: lane, owner, index, mayBePoison });
      }
    }
  }

  addObject(
    object: Pick<InputObject, 'role' | 'owner' | 'name' | 'visible' | 'isUnsized'>,
    footprint: Footprint,
    plan: BufferPlan,
    analysis: FootprintAnalysis,
  ): void {
    const { role, owner, name } = object;
    const { startBytes, endBytes, repetition } = plan;
    const fits = (offset: number, size: number): boolean => offset >= startBytes && offset + size <= endBytes;
    for (const { offsetBytes, type } of plan.elements) {
      if (!fits(offsetBytes, elementBytes(type))) continue;
      const use = type.kind === 'int' ? this.useAt(footprint, offsetBytes, analysis) : undefined;
      const holds = type.kind === 'int' ? this.floatsAt(footprint, offsetBytes, type.widthBits, analysis) : undefined;
      this.slots.push({ role, type, owner, index: offsetBytes, ...(use && { use }), ...(holds && { holds }) });
    }
    const pointers = [...footprint.children.values()].flatMap((child) => {
      const inner = loadedName(name, child.offsetBytes);
      this.addObject(
        { role: 'buffer', owner: inner, name: inner, visible: true },
        child.footprint,
        this.bufferPlanOf(inner, child.footprint, analysis),
        analysis,
      );
      // A run does not check what metadata or a library function promises of such a pointer.
      const nulls = analysis.promiseFor(child.footprint).sizeBytes > 0 ? [] : [placement.null];
      const [usual, probes] = analysis.comparesWithNull ? [nulls, []] : [[], nulls];
      this.slots.push({
        role: 'placement',
        type: i32,
        owner: inner,
        index: 0,
        choices: [placement.own, ...usual],
        probes,
      });
      const offsets = offsetsBelow(child, endBytes).filter((offset) => fits(offset, child.sizeBytes));
      return offsets.map((offsetBytes) => ({ offsetBytes, sizeBytes: child.sizeBytes, owner: inner }));
    });
    this.objects.push({
      ...object,
      ...(role === 'buffer' && analysis.alignmentOf(footprint)),
      originBytes: -startBytes,
      sizeBytes: endBytes - startBytes,
      repetition,
      pointers,
    });
  }

  addGlobal(global: GlobalVariable, analysis: FootprintAnalysis): void {
    const footprint = analysis.globals.get(global.name) ?? new Footprint(0);
    const unsized = global.initializer === undefined && !sizeOf(this.program, global.type);
    const plan = this.planOf(footprint, analysis);
    const extent = unsized ? plan : { ...plan, startBytes: 0, endBytes: sizeOf(this.program, global.type) };
    this.addObject(
      {
        role: 'global',
        owner: global.name,
        name: `@${global.name}`,
        visible: true,
        ...(unsized && { isUnsized: true }),
      },
      footprint,
      extent,
      analysis,
    );
  }
}

function sizeOf({ module }: Program, type: Type): number {
  return type.kind === 'struct' && type.opaque ? 0 : layoutOf(module).allocSize(type);
}

function givenPlan(footprint: Footprint, count: number): BufferPlan {
  const plan = planObject(footprint, { givenCount: count });
  const elements = plan.elements.filter(({ offsetBytes }) => offsetBytes >= 0);
  // The user's numbers lie side by side, also where the program skips some.
  const { type } = elements[0] ?? { type: halfType };
  const uniform = elements.every((element) => element.type === type);
  const dense = Array.from({ length: count }, (_, index) => ({ type, offsetBytes: index * elementStride(type) }));
  const given = uniform ? dense : elements.slice(0, count);
  const last = given.at(-1);
  const endBytes = last ? last.offsetBytes + elementBytes(last.type) : 0;
  return { startBytes: 0, endBytes, elements: given, repetition: undefined };
}

function addBuffers(
  builder: ShapeBuilder,
  { fn }: Program,
  analysis: FootprintAnalysis,
  overlaps: Overlaps,
  pointees: readonly GlobalVariable[],
): void {
  builder.shared = overlaps.inBuffers((owner, footprint) => {
    const sizes = builder.planOf(footprint, analysis).elements.map(({ type }) => elementStride(type));
    return Math.max(
      1,
      amountOf(typeof owner === 'number' ? fn.parameters[owner].attributes : [], 'align'),
      ...new Set(sizes),
    );
  });
  for (const [position, footprint] of analysis.parameters) {
    const { name, attributes } = fn.parameters[position];
    const has = (...names: string[]): boolean => names.some((one) => hasAttribute(attributes, one));
    const plan = builder.bufferPlanOf(position, footprint, analysis);
    const shared = builder.shared.flatMap(({ guest, host, offsetBytes, isNearest }) =>
      guest === position && typeof host === 'number'
        ? [{ value: placement.inside(host, offsetBytes), host, isNearest }]
        : [],
    );
    const visible = !has('byval') && Number.isFinite(pointerPromisesIn(attributes).deadBytes);
    builder.addObject({ role: 'buffer', owner: position, name: `%${name}`, visible }, footprint, plan, analysis);
    // What a library function does with null or poison is not modelled.
    const { isForLibrary } = analysis.promiseFor(footprint);
    const isObject = has('dereferenceable') || attributes.some(({ type }) => type);
    const nulls = isObject || has('nonnull') ? [] : [placement.null];
    const choices = [placement.own, ...shared.map(({ value }) => value), ...(analysis.comparesWithNull ? nulls : [])];
    const probes: InputValue[] = [
      ...(analysis.comparesWithNull || isForLibrary ? [] : nulls),
      ...(isObject || isForLibrary || has('noundef') ? [] : ['poison' as const]),
      // Among many pointers, a sample seldom has a given two equal.
      ...shared.flatMap(({ value, host, isNearest }) => (host < position && isNearest ? [value] : [])),
      ...overlaps.inGlobals(position, pointees),
    ];
    builder.slots.push({ role: 'placement', type: i32, owner: position, index: 0, choices, probes });
  }
  builder.shareLoadedBuffers();
}

/** A visible variable whose name starts so is a result, but no input: it starts at its initialiser. */
export const outputPrefix = 'halfcheck.output.';

export const hasArrays = ({ objects }: InputShape): boolean => objects.some(({ repetition }) => repetition);

export function inputShape(program: Program, { givenBuffers, later = [] }: ShapeOptions = {}): InputShape {
  const { fn } = program;
  const { functions, globals: reached } = reachedBy(program);
  const globals = reached.filter(({ name }) => !name.startsWith(outputPrefix));
  const builder = new ShapeBuilder(program);
  builder.addArguments();
  // Other modules may have changed a visible variable, or replaced a weak one. The user's own inputs leave it at its
  // initial value.
  const unknown = globals.filter(
    (global) =>
      !global.initializer ||
      global.linkage.includes('externally_initialized') ||
      ((!global.constant || isInterposable(global)) && isVisible(global) && !givenBuffers),
  );
  const pointees = globals.filter((global) => !global.constant && isVisible(global));
  const declarations = functions.filter(({ blocks }) => blocks.length === 0);
  const needsMemory = unknown.length > 0 || fn.parameters.some(({ type }) => type.kind === 'pointer');
  const instructions = functions.flatMap(instructionsOf);
  if (needsMemory) {
    const analysis = new FootprintAnalysis(program, functions);
    if (!givenBuffers) addBuffers(builder, program, analysis, new Overlaps(program, functions, analysis), pointees);
    for (const [owner, footprint] of givenBuffers ? analysis.parameters : []) {
      const count = givenBuffers?.get(owner);
      const object = { role: 'buffer', owner, name: `%${fn.parameters[owner].name}`, visible: true } as const;
      builder.addObject(
        object,
        footprint,
        count === undefined ? planObject(footprint) : givenPlan(footprint, count),
        analysis,
      );
      builder.slots.push({ role: 'placement', type: i32, owner, index: 0 });
    }
    for (const global of unknown) builder.addGlobal(global, analysis);
  }
  const limits = launchLimits(program, later);
  for (const slot of threadSlots([program, ...later], limits, givenBuffers !== undefined)) builder.slots.push(slot);
  const hasMode = usesRoundingMode(program);
  if (hasMode) builder.slots.push(roundingSlot(program, givenBuffers !== undefined));
  // A callee that returns nothing may still change the rounding mode.
  const answers = ({ name, resultType }: IrFunction): boolean =>
    (resultType.kind !== 'void' || (hasMode && !name.startsWith('llvm.'))) &&
    !isThreadFunction(name) &&
    !roundingAccess(name);
  const called = new Set(
    instructions.map(
      (each) => each.op === 'call' && !libraryFunctionOf(calleeName(each) ?? '', each) && calleeName(each),
    ),
  );
  if (declarations.some((declaration) => called.has(declaration.name) && answers(declaration))) {
    builder.slots.push({ role: 'environment', type: i32, owner: 'environment', index: 0 });
  }
  if (instructions.some((each) => each.op === 'call' && mayFail(calleeName(each) ?? '', each))) {
    const probes = [1n, 2n, 3n];
    builder.slots.push({ role: 'environment', type: i32, owner: failingAllocation, index: 0, choices: [0n], probes });
  }
  const { slots, objects } = builder;
  return {
    slots,
    objects,
    parameterTypes: fn.parameters.map(({ type }) => type),
    resultType: fn.resultType,
    pointees: pointees.map(({ name }) => name),
    limits,
  };
}
