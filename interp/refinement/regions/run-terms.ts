import { remembering, rememberingLocally } from '../../base/remembering.ts';
import { calleeName, type Instruction, isTerminator, type Labelled } from '../../ir/instructions.ts';
import { constantOffset, layoutOf } from '../../ir/layout.ts';
import { memoryIntrinsic } from '../../ir/memory-intrinsics.ts';
import type { Block, IrFunction, Module, Program } from '../../ir/module.ts';
import { isNumber, laneTypes, type Type } from '../../ir/types.ts';
import { constant, constantLanes, poison, type Value } from '../../ir/values.ts';
import { Chooser } from '../../reference/chooser.ts';
import { Interpreter } from '../../reference/interpreter.ts';
import { type Lane, Pointer, peek } from '../../reference/lanes.ts';
import type { Memory } from '../../reference/memory.ts';
import { POISON } from '../../semantics/lane-semantics.ts';
import { type Input, slotsOf } from '../../signature/inputs.ts';
import type { InputShape } from '../../signature/shape.ts';
import { bitcastOf, hasTerms, holdsOnlyNumbers, splitter } from './lane-terms.ts';
import { type InitialTerms, initialTerms, TermMemory } from './term-memory.ts';
import { type Term, TermGraph } from './terms.ts';

// The terms of one run, in which loops are unrolled, calls are inlined and loads are the values that were stored. They
// lay two programs side by side whose control flow has nothing in common, such as a loop and its vectorised form.

export interface RunTerms {
  /** The lanes of the result and the numbers left in the caller's memory, by their places. */
  readonly results: ReadonlyMap<string, Term>;
  /** What was branched on or given to a function without a body, in order. */
  readonly others: readonly Term[];
  /** The last terms of a run that was cut short. */
  readonly pending: readonly Term[];
  readonly executed: ReadonlySet<Instruction>;
}

/** A value in the run. Lanes without a term do not depend on the inputs in a way that is followed. */
interface Held {
  readonly lanes: readonly Lane[];
  readonly terms?: readonly (Term | undefined)[];
}

type Locals = Map<string | undefined, Held>;

/** A run is followed no further than a call this deep. */
const maxCallDepth = 100;

const blocksByLabel = remembering((fn: IrFunction) => new Map(fn.blocks.map((block) => [block.label, block])));
const isSplit = rememberingLocally(hasTerms);
const pointerIn = ({ lanes: [lane] }: Held): Pointer | undefined => (lane instanceof Pointer ? lane : undefined);

/** Walks a program in step with the values that the reference gave each instruction. */
class Replay {
  readonly others: Term[] = [];
  readonly pending: Term[] = [];
  readonly executed = new Set<Instruction>();
  readonly memory: TermMemory;
  private readonly module: Module;
  private readonly graph: TermGraph;
  private readonly events: readonly (readonly [Instruction, readonly Lane[]])[];
  private readonly objects: Memory;
  private next = 0;

  constructor(module: Module, graph: TermGraph, initial: InitialTerms, events: Replay['events'], objects: Memory) {
    this.module = module;
    this.graph = graph;
    this.events = events;
    this.objects = objects;
    this.memory = new TermMemory(graph, initial);
  }

  /** Undefined if the run ended in it. */
  call(fn: IrFunction, given: readonly Held[], depth = 0): Held | undefined {
    const locals: Locals = new Map(fn.parameters.map(({ name }, at) => [name, given[at] ?? { lanes: [] }]));
    let from = '';
    // Blocks without an instruction leave no event, so a loop of them must be ended by a count.
    for (let block: Block | undefined = fn.blocks[0], idle = 0; block && idle <= fn.blocks.length; ) {
      const start = this.next;
      if (!this.runBlock(block, from, locals, depth)) break;
      idle = this.next === start ? idle + 1 : 0;
      const last: Instruction = block.instructions[block.instructions.length - 1];
      if (last.op === 'ret') return last.operands.length > 0 ? this.read(last.operands[0], locals) : { lanes: [] };
      from = block.label;
      block = last.op === 'br' || last.op === 'switch' ? blocksByLabel(fn).get(this.target(last, locals)) : undefined;
    }
    for (const { terms = [] } of locals.values()) for (const term of terms) if (term) this.pending.push(term);
    return undefined;
  }

  termsOf(type: Type, { lanes, terms }: Held): Term[] {
    return laneTypes(type).map((laneType, at) => {
      const bits = at < lanes.length ? peek(lanes[at]) : POISON;
      return terms?.[at] ?? this.graph.constant(typeof bits === 'bigint' ? constant(laneType, bits) : poison(laneType));
    });
  }

  private runBlock({ instructions }: Block, from: string, locals: Locals, depth: number): boolean {
    const arriving = instructions.flatMap((each) =>
      each.op === 'phi' ? this.read(each.operands[each.labels.indexOf(from)], locals) : [],
    );
    for (const [at, instruction] of instructions.entries()) {
      if (isTerminator(instruction)) break;
      const operands =
        instruction.op === 'phi' ? [] : instruction.operands.map((operand) => this.read(operand, locals));
      const callee = instruction.op === 'call' ? this.module.functions.get(calleeName(instruction) ?? '') : undefined;
      if (callee?.blocks.length && depth === maxCallDepth) return false;
      const returned = callee?.blocks.length ? this.call(callee, operands, depth + 1) : arriving[at];
      const [event, lanes] = this.events[this.next] ?? [];
      if (event !== instruction || !lanes) return false;
      this.next++;
      locals.set(instruction.name, { lanes, terms: returned ? returned.terms : this.follow(instruction, operands) });
    }
    return true;
  }

  private target({ op, operands, labels }: Labelled, locals: Locals): string {
    if (operands.length === 0) return labels[0];
    const tested = this.read(operands[0], locals);
    this.noteUsed(tested);
    const bits = peek(tested.lanes[0] ?? POISON);
    if (op === 'br') return labels[bits === 0n ? 1 : 0];
    return labels[
      Math.max(
        0,
        operands.findIndex((value, at) => at > 0 && value.kind === 'bits' && value.bits === bits),
      )
    ];
  }

  private noteUsed({ terms = [] }: Held): void {
    for (const term of terms) if (term?.template) this.others.push(term);
  }

  private follow(instruction: Instruction, operands: readonly Held[]): Held['terms'] {
    const [first, second] = operands;
    if (instruction.op === 'load') return this.load(instruction.type, first);
    if (instruction.op === 'store') this.store(instruction.operands[0].type, first, second);
    else if (instruction.op === 'call') return this.followCall(instruction, calleeName(instruction), operands);
    this.executed.add(instruction);
    if (!isSplit(instruction) || operands.every(({ terms }) => !terms)) return undefined;
    const given = instruction.operands.map((value, at) =>
      value.kind === 'local' ? this.termsOf(value.type, operands[at]) : this.graph.constants(value),
    );
    return splitter(this.module, instruction)(this.graph, given);
  }

  private followCall(
    { type, operands: values }: Instruction,
    name: string | undefined,
    operands: readonly Held[],
  ): Held['terms'] {
    const kind = memoryIntrinsic(name);
    const isOn = (mask: Held, at: number): boolean => peek(mask.lanes[at] ?? POISON) === 1n;
    const [first, second, third] = operands;
    if (kind === 'masked.load') {
      const [mask, otherwise] = operands.slice(-2);
      return this.load(type, first)?.map((term, at) => (isOn(mask, at) ? term : otherwise.terms?.[at]));
    }
    const to = kind?.startsWith('mem') ? pointerIn(first) : undefined;
    const length = to && peek(third.lanes[0] ?? POISON);
    if (kind === 'masked.store')
      this.store(values[0].type, first, second, (at) => isOn(operands[operands.length - 1], at));
    else if (to && typeof length === 'bigint') this.memory.copy(to, pointerIn(second), Number(length));
    else for (const operand of operands) this.noteUsed(operand);
    return undefined;
  }

  private load(type: Type, address: Held): Held['terms'] {
    const [pointer, layout] = [pointerIn(address), layoutOf(this.module)];
    if (!pointer || layout.packsBits(type)) return undefined;
    const terms = layout
      .lanePlaces(type)
      .map((place) => (isNumber(place.type) ? this.memory.load(pointer, place.offsetBytes, place.type) : undefined));
    return terms.some(Boolean) ? terms : undefined;
  }

  private store(type: Type, { terms }: Held, address: Held, isOn: (lane: number) => boolean = () => true): void {
    const [pointer, layout] = [pointerIn(address), layoutOf(this.module)];
    if (!pointer || layout.packsBits(type)) return;
    for (const [at, place] of layout.lanePlaces(type).entries())
      if (isOn(at)) this.memory.store(pointer, place.offsetBytes, layout.storeSize(place.type), terms?.[at]);
  }

  private read(value: Value, locals: Locals): Held {
    if (value.kind === 'local') return locals.get(value.name) ?? { lanes: [] };
    if (value.type.kind === 'pointer') return { lanes: [this.addressOf(value) ?? POISON] };
    return { lanes: constantLanes(value).map((lane) => (lane.kind === 'bits' ? lane.bits : POISON)) };
  }

  private addressOf(value: Value): Pointer | undefined {
    const allocation = value.kind === 'global' ? this.objects.allocationNamed(`@${value.name}`) : undefined;
    if (value.kind !== 'expression') return allocation && new Pointer(allocation.base, allocation);
    const { instruction } = value;
    const [base, ...indices] = instruction.operands;
    const start = this.addressOf(base);
    if (!start || instruction.op !== 'getelementptr') return start;
    const numbers = indices.map((index) =>
      index.kind === 'bits' ? Number(BigInt.asIntN(index.type.widthBits, index.bits)) : 0,
    );
    const distance = constantOffset(layoutOf(this.module), instruction.indexed, numbers);
    return new Pointer(start.address + BigInt(distance), start.allocation);
  }
}

/** Gives the terms of runs on inputs of one shape. What they compute alike is one term. */
export class RunRecorder {
  /** The slot that each given term is. */
  readonly slotOf = new Map<Term, number>();
  private readonly graph = new TermGraph();
  private readonly shape: InputShape;
  private readonly initial: InitialTerms;
  private readonly argumentsAt: readonly (readonly Term[])[];
  private readonly interpreterOf: (program: Program) => Interpreter;

  constructor(shape: InputShape) {
    this.shape = shape;
    const terms = shape.slots.map(({ type }) => this.graph.given(type));
    for (const [slot, term] of terms.entries()) this.slotOf.set(term, slot);
    this.initial = initialTerms(shape, terms);
    this.argumentsAt = shape.parameterTypes.map((_, position) =>
      slotsOf(shape.slots, 'argument', position).map((slot) => terms[slot]),
    );
    this.interpreterOf = rememberingLocally((program: Program) => new Interpreter(program, shape, true));
  }

  /** Undefined if the run has UB. */
  record(program: Program, input: Input, maxSteps: number): RunTerms | undefined {
    const { fn, module } = program;
    const interpreter = this.interpreterOf(program);
    const events: [Instruction, readonly Lane[]][] = [];
    const { kind, memory } = interpreter.run(input, {
      side: 'new',
      chooser: new Chooser(),
      maxSteps,
      tracer: (_, instruction, lanes) => events.push([instruction, lanes]),
    });
    if (kind === 'ub') return undefined;
    const replay = new Replay(module, this.graph, this.initial, events, memory);
    const given = fn.parameters.map(({ type }, position): Held => {
      if (type.kind === 'pointer') return { lanes: [interpreter.inputMemory.pointerFor(position, input)] };
      const terms = this.argumentsAt[position];
      const lanes = terms.map((term) => input[this.slotOf.get(term) as number] as bigint);
      return { lanes, terms: this.retyped(terms, this.shape.parameterTypes[position], type) };
    });
    const returned = replay.call(fn, given);
    const lanes = returned && holdsOnlyNumbers(fn.resultType) ? replay.termsOf(fn.resultType, returned) : [];
    const results = this.retyped(lanes, fn.resultType, this.shape.resultType) ?? [];
    const { others, pending, executed } = replay;
    const places = results.map((term, lane): [string, Term] => [`${lane}`, term]);
    return { results: new Map([...places, ...replay.memory.visible()]), others, pending, executed };
  }

  /** A pass may give a parameter or the result another type of the same size. */
  private retyped(lanes: readonly Term[], from: Type, to: Type): readonly Term[] | undefined {
    if (from.text === to.text || lanes.length === 0) return lanes;
    const isCast = [from, to].every((type) => isNumber(type) || type.kind === 'vector');
    return isCast ? bitcastOf(this.graph, lanes, from, to) : undefined;
  }
}
