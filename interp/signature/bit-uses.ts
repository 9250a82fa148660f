import { gcd } from '../base/integers.ts';
import { hasAttribute } from '../ir/attributes.ts';
import { calleeName, type Instruction, resultOf } from '../ir/instructions.ts';
import { layoutOf } from '../ir/layout.ts';
import { type IrFunction, instructionsOf, type Program } from '../ir/module.ts';
import {
  bfloatType,
  floatType,
  formatOf,
  halfType,
  laneTypes,
  locateMember,
  pointerType,
  type ScalarType,
  scalarBits,
  type Type,
} from '../ir/types.ts';
import type { Value } from '../ir/values.ts';
import { type Footprint, type FootprintAnalysis, type Offsets, withSources } from './footprint.ts';

/** A value in a function. */
interface Held {
  readonly fn: IrFunction;
  readonly value: Value;
}

interface Access {
  readonly fn: IrFunction;
  readonly instruction: Instruction;
  readonly places: readonly [Footprint, Offsets][];
}

/** Is told that a scalar of this type starts at that bit of a site. */
type Finding<Site extends unknown[]> = (...found: [...Site, start: number, type: ScalarType]) => void;

export interface UseListener {
  readonly parameter?: Finding<[fn: IrFunction, position: number]>;
  readonly result?: Finding<[fn: IrFunction]>;
  readonly load?: Finding<[load: Instruction]>;
  readonly place?: Finding<[object: Footprint, offsets: Offsets]>;
}

const mostPassed = 1000;

const bitsOf = (type: Type): number => laneTypes(type).reduce((total, lane) => total + scalarBits(lane), 0);
const accessed = ({ op, type, operands }: Instruction): Type => (op === 'load' ? type : operands[0].type);

/**
 * Follows each use of bits as a float or an address back to the parameters and loads that they come from. What it
 * finds or misses only decides what the inputs look like.
 */
export class BitUses {
  private readonly program: Program;
  private readonly listener: UseListener;
  private readonly functions: readonly IrFunction[];
  private readonly definitions: ReadonlyMap<IrFunction, ReadonlyMap<string | undefined, Instruction>>;
  private readonly accesses = new Map<Instruction, Access>();
  private readonly accessesTo = new Map<Footprint, [Access, Offsets][]>();
  private readonly seen = new Set<string>();
  private readonly wanted: [Held, number, ScalarType][] = [];
  /** The first operands of sums in which either operand could be the address. */
  private readonly guesses: Held[] = [];

  constructor(program: Program, functions: readonly IrFunction[], analysis: FootprintAnalysis, listener: UseListener) {
    this.program = program;
    this.listener = listener;
    this.functions = functions.filter(({ blocks }) => blocks.length > 0);
    this.definitions = new Map(
      this.functions.map((fn) => [fn, new Map(instructionsOf(fn).map((one) => [one.name, one]))]),
    );
    for (const fn of this.functions) {
      for (const instruction of instructionsOf(fn).filter(({ op }) => op === 'load' || op === 'store')) {
        const access = {
          fn,
          instruction,
          places: withSources(analysis.targets(fn, instruction.operands.at(-1) as Value)),
        };
        this.accesses.set(instruction, access);
        for (const [object, offsets] of access.places) {
          const others = this.accessesTo.get(object) ?? [];
          others.push([access, offsets]);
          this.accessesTo.set(object, others);
        }
      }
    }
  }

  /** Tells the listener all that is certain. */
  learn(): void {
    for (const fn of this.functions) {
      for (const { op, type, operands } of instructionsOf(fn)) {
        if (op === 'inttoptr') this.want({ fn, value: operands[0] }, 0, pointerType());
        else if (op === 'convert.from.fp16') this.want({ fn, value: operands[0] }, 0, halfType);
        else if (op === 'bitcast' && formatOf(type))
          for (const [lane, float] of laneTypes(type).entries())
            this.want({ fn, value: operands[0] }, lane * scalarBits(float), float);
      }
    }
    const layout = layoutOf(this.program.module);
    for (const access of this.accesses.values()) {
      for (const { type, offsetBytes } of layout.lanePlaces(accessed(access.instruction)))
        if (type.kind !== 'int') this.wantInMemory(access, 8 * offsetBytes, type);
    }
    this.followAll();
  }

  /** Takes the first operand for the address, in each sum where either could be. */
  guessAddresses(): void {
    for (const guess of this.guesses) {
      this.want(guess, 0, pointerType());
      this.followAll();
    }
  }

  /** Notes that a scalar of this type starts at that bit of the value. */
  private want(held: Held, start: number, type: ScalarType): void {
    const { fn, value } = held;
    if (value.kind !== 'local') return;
    // A bfloat is widened by putting zeros below it.
    if (type === floatType && start === -16) this.want(held, 0, bfloatType);
    const key = `${fn.name} ${value.name} ${start} ${type.text}`;
    if (start < 0 || start + scalarBits(type) > bitsOf(value.type) || this.seen.has(key)) return;
    this.seen.add(key);
    this.wanted.push([held, start, type]);
  }

  private followAll(): void {
    for (let next = this.wanted.pop(); next; next = this.wanted.pop()) {
      const [held, start, type] = next;
      const instruction = this.definitionOf(held);
      if (instruction) this.follow(held.fn, instruction, start, type);
      else this.followParameter(held, start, type);
    }
  }

  private definitionOf({ fn, value }: Held): Instruction | undefined {
    return value.kind === 'local' ? this.definitions.get(fn)?.get(value.name) : undefined;
  }

  private followParameter({ fn, value }: Held, start: number, type: ScalarType): void {
    const position = fn.parameters.findIndex(({ name }) => value.kind === 'local' && name === value.name);
    if (position < 0 || hasAttribute(fn.parameters[position].attributes, 'byval')) return;
    this.listener.parameter?.(fn, position, start, type);
    for (const caller of this.functions) {
      for (const call of instructionsOf(caller))
        if (call.op === 'call' && calleeName(call) === fn.name && position < call.operands.length)
          this.want({ fn: caller, value: call.operands[position] }, start, type);
    }
  }

  private follow(fn: IrFunction, instruction: Instruction, start: number, type: ScalarType): void {
    const { op, operands } = instruction;
    const from = (index: number, at = start, wanted = type): void =>
      this.want({ fn, value: operands[index] }, at, wanted);
    const last = operands.at(-1);
    const amount = last?.kind === 'bits' ? Number(last.bits) : undefined;
    if (op === 'load') this.followLoad(instruction, start, type);
    else if (op === 'call') this.followCall(fn, instruction, start, type);
    else if (op === 'bitcast' && operands[0].type.kind !== 'pointer') from(0);
    else if (op === 'extractelement') from(0, start + (amount ?? 0) * bitsOf(instruction.type));
    else if (op === 'extractvalue') {
      const before = laneTypes(operands[0].type).slice(
        0,
        locateMember(operands[0].type, instruction.indices)?.firstLane,
      );
      from(
        0,
        before.reduce((at, lane) => at + scalarBits(lane), start),
      );
    } else if ((op === 'shl' || op === 'lshr') && amount !== undefined)
      from(0, start + (op === 'shl' ? -amount : amount));
    else if (op === 'and' && type === floatType && amount === 0xffff_0000) from(0, start + 16, bfloatType);
    else if (op === 'add' && type.kind === 'pointer') this.followSum(fn, operands);
    else if (op === 'sub' && type.kind === 'pointer') from(0);
    else if (/^(?:phi|select|freeze|trunc|zext|sext|and|or|xor)$/.test(op)) {
      // A mask is no address, though it is combined with one.
      const isMasked = type.kind === 'pointer' && /^(?:and|or|xor)$/.test(op);
      for (const index of isMasked ? [0] : operands.keys()) from(index);
    }
  }

  private followLoad(load: Instruction, start: number, type: ScalarType): void {
    this.listener.load?.(load, start, type);
    const access = this.accesses.get(load);
    if (access) this.wantInMemory(access, start, type);
  }

  /** The other accesses to that place move the same scalar. */
  private wantInMemory({ places }: Access, start: number, type: ScalarType): void {
    for (const [object, own] of places) {
      // An array of the caller's may hold addresses and sizes by turns.
      if (type.kind === 'pointer' && object.depth !== undefined) continue;
      this.listener.place?.(object, own, start, type);
      for (const [{ fn, instruction }, other] of this.accessesTo.get(object) ?? []) {
        const period = 8 * gcd(own.strideBytes, other.strideBytes);
        const distance = 8 * (own.offsetBytes - other.offsetBytes) + start;
        const first = period === 0 ? distance : ((distance % period) + period) % period;
        const value: Value = instruction.op === 'load' ? resultOf(instruction) : instruction.operands[0];
        const step = Math.max(period || Number.POSITIVE_INFINITY, scalarBits(type));
        for (let at = first; at >= 0 && at < bitsOf(value.type); at += step) this.want({ fn, value }, at, type);
      }
    }
  }

  private followCall(fn: IrFunction, call: Instruction & { op: 'call' }, start: number, type: ScalarType): void {
    const callee = this.program.module.functions.get(calleeName(call) ?? '');
    if (callee) this.listener.result?.(callee, start, type);
    for (const { op, operands } of callee ? instructionsOf(callee) : [])
      if (op === 'ret' && callee && operands.length > 0) this.want({ fn: callee, value: operands[0] }, start, type);
    // A shuffle gives another thread's value, which follows the mask.
    if (callee?.name.startsWith('llvm.nvvm.shfl.') && call.operands.length > 1)
      this.want({ fn, value: call.operands[callee.name.includes('.sync.') ? 1 : 0] }, start, type);
  }

  private followSum(fn: IrFunction, operands: readonly Value[]): void {
    const terms = operands.map((value) => ({ fn, value }));
    const likely = terms.map((term) => this.likenessToAddress(term, new Set()));
    if (likely[0] !== likely[1]) this.want(terms[likely[0] > likely[1] ? 0 : 1], 0, pointerType());
    else if (likely[0] === 1) this.guesses.push(terms[0]);
  }

  /** 2 if it is made from an address, 1 if from 64 bits of unknown kind, and else 0. */
  private likenessToAddress(held: Held, passed: Set<Instruction>): number {
    const instruction = this.definitionOf(held);
    if (held.value.kind !== 'local' || bitsOf(held.value.type) !== 64) return 0;
    if (!instruction || /^(?:load|call|extract\w+)$/.test(instruction.op)) return 1;
    const { op, operands } = instruction;
    if (op === 'ptrtoint') return 2;
    if (passed.has(instruction) || passed.size > mostPassed || !/^(?:add|sub|and|or|phi|select)$/.test(op)) return 0;
    passed.add(instruction);
    const sources = op === 'sub' ? operands.slice(0, 1) : operands;
    return Math.max(...sources.map((value) => this.likenessToAddress({ fn: held.fn, value }, passed)));
  }
}
