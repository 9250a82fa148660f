import { scramble } from '../../base/integers.ts';
import { fromNumber, toNumber } from '../../float/arithmetic.ts';
import { isFloatOperation, isIntegerOperation } from '../../ir/operations.ts';
import type { Type } from '../../ir/types.ts';
import { laneContext, laneSemantics } from '../../semantics/semantics.ts';
import { byNumber, type Template, type Term, usersIn, widthOf } from './terms.ts';

type Values = readonly bigint[];

const sampleCount = 8;
/** How many terms past each user of a matched one are brought up to date. */
const horizon = 16;

/** Floats are of moderate size, so that a few operations neither overflow nor absorb one another. */
function anyValue(type: Type, seed: number): bigint {
  const word = scramble(seed) >>> 0;
  if (type.kind === 'float') return fromNumber(type.format, (word & 1 ? -1 : 1) * 2 ** (word / 2 ** 30 - 2));
  return type.kind === 'int' ? BigInt.asUintN(type.widthBits, BigInt((word | 0) >> (seed & 1 ? 20 : 0))) : 0n;
}

const samplesOf = (value: (sample: number) => bigint): Values =>
  Array.from({ length: sampleCount }, (_, at) => value(at));

function evaluate(term: Term, { instruction, lane }: Template, operands: readonly Values[]): Values {
  const { op } = instruction;
  const [a, b, c] = operands;
  if (op === 'select') return samplesOf((at) => (a[at] === 0n ? c : b)[at]);
  if (op === 'freeze' || (op === 'bitcast' && widthOf(term) === widthOf(term.operands[0]))) return a;
  if (!isFloatOperation(op) && !isIntegerOperation(op)) {
    const mix = (at: number): number =>
      operands.reduce((hash, values) => scramble(hash ^ Number(BigInt.asUintN(32, values[at]))), lane);
    return samplesOf((at) => anyValue(term.type, mix(at)));
  }
  const context = { ...laneContext(instruction, lane), flags: [] };
  const { evaluate: first, second = first } = laneSemantics[op];
  return samplesOf((at) => {
    const result = (lane === 0 ? first : second)(context, a[at], b?.[at] ?? 0n, c?.[at] ?? 0n);
    return typeof result === 'bigint' ? result : 0n;
  });
}

function isExtreme({ type }: Term, values: Values): boolean {
  if (type.kind !== 'float') return false;
  const isModerate = (bits: bigint): boolean => Math.abs(Math.log2(Math.abs(toNumber(type.format, bits)))) < 5;
  return 2 * values.filter(isModerate).length <= sampleCount;
}

/** Runs both programs on a few values, to guess which term of the old one a term of the new one stands for. */
export class Simulation {
  private readonly values = new Map<Term, Values>();
  /** The operands' values from which each old term's were computed. */
  private readonly sources = new Map<Term, readonly Values[]>();
  private readonly byValues = new Map<string, Set<Term>>();
  private readonly users: ReadonlyMap<Term, readonly Term[]>;
  private readonly settled = new Set<Term>();
  private draws = 0;

  /** `isMatched` tells the old terms for which a new one has been found so far. */
  constructor(olds: readonly Term[], isMatched: (old: Term) => boolean) {
    this.users = usersIn(olds);
    for (const old of olds) {
      this.update(old);
      if (isMatched(old)) this.settle(old);
    }
  }

  /**
   * The old terms that have the values of this new one, which is computed from the old terms `from`. First come those
   * that are computed straight from the same. Values that never vary say nothing of any other.
   */
  *candidatesFor(term: Term, operands: readonly Term[], from: ReadonlySet<Term>): Generator<Term> {
    const values = evaluate(term, term.template as Template, operands.map(this.valuesOf));
    this.values.set(term, values);
    const alike = this.byValues.get(`${term.type.text} ${values}`) ?? new Set<Term>();
    const users = this.users.get([...from].sort(byNumber).at(-1) as Term) ?? [];
    const isNear = (old: Term): boolean => {
      const own = new Set(old.operands.filter(({ constant }) => !constant));
      return alike.has(old) && own.size === from.size && [...own].every((operand) => from.has(operand));
    };
    const near = (users.length < alike.size ? users : [...alike]).filter(isNear);
    yield* near;
    if (values.some((value) => value !== values[0])) for (const old of alike) if (!near.includes(old)) yield old;
  }

  noteMatched(old: Term): void {
    if (this.settled.has(old) || !old.template) return;
    this.settle(old);
    const ahead = new Set(this.users.get(old));
    const limit = horizon * ahead.size;
    for (const term of ahead)
      for (const user of ahead.size < limit ? (this.users.get(term) ?? []) : []) ahead.add(user);
    for (const term of [...ahead].sort(byNumber)) this.update(term);
  }

  private readonly valuesOf = (term: Term): Values => {
    const { constant } = term;
    const known = this.values.get(term);
    if (known) return known;
    const values = constant ? samplesOf(() => (constant.kind === 'bits' ? constant.bits : 0n)) : this.draw(term);
    this.values.set(term, values);
    return values;
  };

  private draw({ type }: Term): Values {
    return samplesOf(() => anyValue(type, ++this.draws));
  }

  /** A long chain would end in infinities, which tell no terms apart. A term that both programs have can start afresh. */
  private settle(old: Term): void {
    this.settled.add(old);
    if (old.template && isExtreme(old, this.valuesOf(old))) this.assign(old, this.draw(old));
  }

  private update(old: Term): void {
    if (!old.template) {
      if (!old.constant) this.assign(old, this.valuesOf(old));
      return;
    }
    const operands = old.operands.map(this.valuesOf);
    if (this.settled.has(old) || this.sources.get(old)?.every((values, at) => values === operands[at])) return;
    this.sources.set(old, operands);
    this.assign(old, evaluate(old, old.template, operands));
  }

  private assign(old: Term, values: Values): void {
    const keyOf = (some: Values | undefined): string => `${old.type.text} ${some}`;
    this.byValues.get(keyOf(this.values.get(old)))?.delete(old);
    this.values.set(old, values);
    const key = keyOf(values);
    this.byValues.set(key, (this.byValues.get(key) ?? new Set<Term>()).add(old));
  }
}
