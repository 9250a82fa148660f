import { Unsupported } from '../base/errors.ts';
import { atomicNamed } from '../ir/atomics.ts';
import { plainFunction } from '../ir/builder.ts';
import { type DataLayout, layoutOf } from '../ir/layout.ts';
import { type GlobalVariable, type IrFunction, isVisible, type Module, type Program } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { laneTypes, memberCount, voidType } from '../ir/types.ts';
import { membersOf, type Value } from '../ir/values.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { usesRoundingMode } from '../semantics/rounding-mode.ts';
import { typeProblem } from '../semantics/support.ts';
import { externalCalls, sharedSpace, sumsAcrossThreads } from '../semantics/threads.ts';
import { addressMap, nextAddress } from '../signature/addresses.ts';
import type { LaunchLimits } from '../signature/launch.ts';
import { isRoundingSlot } from '../signature/rounding-slot.ts';
import type { InputShape } from '../signature/shape.ts';
import { launchSlotIn } from '../signature/thread-slots.ts';
import type { Allocation } from './allocation.ts';
import { type Approximation, approximationOf } from './bounds/accuracy.ts';
import { Bytes } from './bytes.ts';
import { resolveAlias } from './call-actions.ts';
import { Chooser } from './chooser.ts';
import { actionFor, compileFunction } from './function-body.ts';
import { type Lane, nullPointer, Pending, Pointer, peek, wholeUndef } from './lanes.ts';
import { AbstractMachine, RunStop } from './machine.ts';
import { Memory } from './memory.ts';
import { type Callable, FunctionScope, gather, type Linkage } from './scope.ts';
import { TypedAccess } from './typed-access.ts';

/** A program laid out in memory: its functions compiled, its globals given addresses and initial contents. */
export class Image implements Linkage {
  readonly module: Module;
  readonly layout: DataLayout;
  readonly limits: LaunchLimits;
  readonly runsBlocks: boolean;
  readonly hasAtomics: boolean;
  readonly approximation: Approximation;
  readonly hasRoundingMode: boolean;
  readonly notesExceptions: boolean;
  /** The globals and functions, by name. */
  readonly allocations = new Map<string, Allocation>();
  private readonly compiled = new Map<IrFunction, Callable>();
  private readonly contents = new Map<Allocation, Bytes>();
  private readonly traced: boolean;
  private readonly shape: InputShape;

  constructor(program: Program, shape: InputShape, traced: boolean) {
    this.module = program.module;
    this.layout = layoutOf(program.module);
    this.limits = shape.limits;
    this.runsBlocks = launchSlotIn(shape.slots) >= 0;
    this.hasRoundingMode = shape.slots.some(isRoundingSlot) || usesRoundingMode(program);
    this.notesExceptions = this.hasRoundingMode && !program.module.targetModes;
    this.traced = traced;
    this.shape = shape;
    this.hasAtomics = externalCalls(program).some(([name]) => atomicNamed(name));
    const { functions, globals } = reachedBy(program);
    this.approximation = this.runsBlocks && sumsAcrossThreads(program) ? 'regrouped' : approximationOf(functions);
    let end: number = addressMap.globals;
    const place = (
      name: string,
      alignBytes: number | undefined,
      allocation: Omit<Allocation, 'name' | 'base'>,
    ): void => {
      const base = nextAddress(end, alignBytes);
      end = base + allocation.sizeBytes;
      this.allocations.set(name, { ...allocation, name: `@${name}`, base: BigInt(base) });
    };
    const given = new Map(
      shape.objects.flatMap((object) => (object.role === 'global' ? [[object.owner, object]] : [])),
    );
    // A pointer parameter may lead to a variable that the program no longer names.
    const pointees = shape.pointees.flatMap((name) => (!given.has(name) && this.module.globals.get(name)) || []);
    for (const global of new Set([...globals, ...pointees])) {
      const problem = given.has(global.name) ? undefined : typeProblem(global.type);
      if (problem) throw new Unsupported(`${problem}, in @${global.name}`);
      const sizeBytes = given.get(global.name)?.sizeBytes ?? this.layout.allocSize(global.type);
      place(global.name, global.align, {
        kind: 'global',
        sizeBytes,
        constant: global.constant,
        visible: isVisible(global),
      });
    }
    // A pass may remove the last use of a variable, whose contents the caller still sees.
    for (const [name, { sizeBytes }] of given) {
      if (!this.allocations.has(String(name)))
        place(String(name), 1, { kind: 'global', sizeBytes, constant: false, visible: true });
    }
    for (const fn of functions)
      place(fn.name, 1, { kind: 'function', sizeBytes: 0, constant: true, visible: isVisible(fn) });
    for (const fn of functions) if (fn.blocks.length > 0) this.compiled.set(fn, compileFunction(this, fn, traced));
  }

  callable(fn: IrFunction): Callable {
    let run: Callable | undefined;
    // A function that calls itself asks for this before it is compiled.
    return (machine, lanes) => {
      run ??= this.compiled.get(fn) ?? compileFunction(this, fn, this.traced);
      return run(machine, lanes);
    };
  }

  isShared({ name, kind }: Allocation): boolean {
    const { parameterTypes, objects } = this.shape;
    if (kind !== 'buffer') return this.module.globals.get(name.slice(1))?.addressSpace === sharedSpace;
    const type = parameterTypes[Number(objects.find((object) => object.name === name)?.owner)];
    return type?.kind === 'pointer' && type.addressSpace === sharedSpace;
  }

  constantLanes(value: Value): Lane[] {
    switch (value.kind) {
      case 'bits':
        return [value.bits];
      case 'poison':
        return laneTypes(value.type).map(() => POISON);
      case 'undef':
        return laneTypes(value.type).map((type) => wholeUndef(this.layout.laneBits(type)));
      case 'zero':
        return laneTypes(value.type).map((type) => (type.kind === 'pointer' ? nullPointer : 0n));
      case 'aggregate':
      case 'string':
        return (membersOf(value) ?? []).flatMap((member) => this.constantLanes(member));
      case 'global': {
        const allocation = this.allocations.get(resolveAlias(this.module, value.name));
        if (!allocation) throw new Unsupported(`the ifunc or alias @${value.name}`);
        return [new Pointer(allocation.base, allocation)];
      }
      case 'expression': {
        const scope = new FunctionScope(this, plainFunction('', voidType, []));
        const instruction = { ...value.instruction, name: 'constant' };
        const action = actionFor(scope, instruction);
        const places = scope.result(instruction);
        try {
          action?.(scope.template, this.scratchMachine());
        } catch (stop) {
          throw stop instanceof RunStop ? new Unsupported('a constant expression that has UB') : stop;
        }
        // Runs share constants, so these must not hold a choice.
        return gather(scope.template, places).map((lane) => (lane instanceof Pending ? peek(lane) : lane));
      }
      default:
        throw new Unsupported(`the constant ${value.kind === 'verbatim' ? value.text : value.name}`);
    }
  }

  /** The contents that a global's initialiser gives it. All runs share them. */
  initialContents(allocation: Allocation): Bytes {
    const known = this.contents.get(allocation);
    if (known) return known;
    const global: GlobalVariable | undefined = this.module.globals.get(allocation.name.slice(1));
    const bytes = new Bytes(allocation.sizeBytes, this.layout.bigEndian);
    if (global?.initializer) this.initialise(bytes, 0, global.initializer, this.scratchMachine());
    bytes.written.fill(0);
    this.contents.set(allocation, bytes);
    return bytes;
  }

  private initialise(bytes: Bytes, offset: number, value: Value, machine: AbstractMachine): void {
    const { type } = value;
    if (value.kind === 'zero') return;
    if (value.kind === 'string') bytes.data.set(value.bytes, offset);
    else if (value.kind === 'undef' || value.kind === 'poison')
      bytes.fillUndef(offset, offset + this.layout.storeSize(type));
    else if (value.kind === 'aggregate' && type.kind !== 'vector') {
      const stride = this.layout.storeSize(type) / memberCount(type);
      for (const [index, member] of value.members.entries()) {
        const within = type.kind === 'struct' ? this.layout.fieldOffset(type, index) : index * stride;
        this.initialise(bytes, offset + within, member, machine);
      }
    } else new TypedAccess(this.layout, type).store(machine, bytes, offset, this.constantLanes(value));
  }

  private scratchMachine(): AbstractMachine {
    const allocations = [...this.allocations.values()];
    const memory = new Memory({
      allocations,
      bigEndian: this.layout.bigEndian,
      contentsOf: (allocation) => this.initialContents(allocation),
    });
    return new AbstractMachine({ side: 'new', chooser: new Chooser(), maxSteps: 0 }, memory, new Map());
  }
}
