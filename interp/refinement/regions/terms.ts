import type { Attribute } from '../../ir/attributes.ts';
import type { Flag } from '../../ir/flags.ts';
import type { Instruction, Operation } from '../../ir/instructions.ts';
import type { NumberType, Type } from '../../ir/types.ts';
import { constantLanes, type Value } from '../../ir/values.ts';

/** An operation that gives one scalar, whatever its operands are. */
export interface Template {
  /** Equal for two templates that differ at most in their flags. */
  readonly key: string;
  /** Its operands give only their types. It is scalar, unless it mixes lanes as a reduction does. */
  readonly instruction: Operation;
  /** Which lane of the instruction's result is meant. */
  readonly lane: number;
  /** The key under which it means the same with its first two operands swapped, if there is one. */
  readonly swappedKey: string | undefined;
}

/** One scalar that a program computes. Its number is above those of its operands. */
export interface Term {
  readonly id: number;
  readonly type: Type;
  readonly operands: readonly Term[];
  readonly flags: readonly Flag[];
  readonly template?: Template;
  readonly constant?: Value;
  /** For a value that is taken as given, such as an argument or a load: what is promised of it. */
  readonly attributes?: readonly Attribute[];
  /** The block that computes it, where that is known. */
  readonly block?: number;
  /** A bit for each given value that it depends on. Past 32 of those, they share bits. */
  readonly support: number;
}

export const widthOf = ({ type }: Term): number => (type as NumberType).widthBits;

/** The same for every order in which the operands may be written. */
export function structureOf({ key, swappedKey }: Template, operands: readonly Term[]): string {
  const swaps = swappedKey !== undefined && operands[1].id < operands[0].id;
  const ids = operands.map(({ id }) => id);
  if (swaps) [ids[0], ids[1]] = [ids[1], ids[0]];
  return `${swaps ? swappedKey : key} ${ids}`;
}

export function spellConstant(value: Value): string {
  const detail = value.kind === 'bits' ? value.bits : value.kind === 'verbatim' ? value.text : value.kind;
  return `${value.type.text} ${detail}`;
}

/** Makes the terms of several programs. */
export class TermGraph {
  /** Whether equal computations are one term. That takes behaviours away where an operation has a choice. */
  merges = true;
  private count = 0;
  private givenCount = 0;
  private readonly known = new Map<string, Term>();

  given(type: Type, attributes: readonly Attribute[] = []): Term {
    return { id: this.count++, type, operands: [], flags: [], attributes, support: 1 << (this.givenCount++ & 31) };
  }

  constant(value: Value): Term {
    const key = spellConstant(value);
    const term = this.known.get(key) ?? {
      id: this.count++,
      type: value.type,
      operands: [],
      flags: [],
      constant: value,
      support: 0,
    };
    this.known.set(key, term);
    return term;
  }

  constants(value: Value): Term[] {
    return constantLanes(value).map((lane) => this.constant(lane));
  }

  operation(template: Template, type: Type, operands: readonly Term[], block?: number): Term {
    const { flags }: Instruction = template.instruction;
    const key = this.merges ? `${structureOf(template, operands)} ${flags} ${block}` : undefined;
    const known = key === undefined ? undefined : this.known.get(key);
    if (known) return known;
    const support = operands.reduce((bits, operand) => bits | operand.support, 0);
    const term = { id: this.count++, type, operands, flags, template, block, support };
    if (key !== undefined) this.known.set(key, term);
    return term;
  }
}

/** The terms and all that they depend on, each after its operands. */
export function conesOf(terms: Iterable<Term>): Term[] {
  const all = new Set(terms);
  for (const { operands } of all) for (const operand of operands) all.add(operand);
  return [...all].sort(byNumber);
}

export const byNumber = (a: Term, b: Term): number => a.id - b.id;

export function usersIn(terms: readonly Term[]): Map<Term, Term[]> {
  const users = new Map(terms.map((term): [Term, Term[]] => [term, []]));
  for (const term of terms) for (const operand of new Set(term.operands)) users.get(operand)?.push(term);
  return users;
}
