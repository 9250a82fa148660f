import { append } from '../../base/lists.ts';
import { type Region, regionsAround } from './cuts.ts';
import { Simulation } from './simulation.ts';
import { conesOf, structureOf, type Template, type Term } from './terms.ts';

/** Why a new term gives nothing that an old one could not: their operands are so related, or a region's inputs are. */
export interface Step {
  readonly old: Term;
  readonly made: Term;
  readonly premises: readonly Step[];
  readonly region?: Region;
}

/** Picks one of the regions around two terms that is taken to hold, if any is. */
export type Accept = (regions: Iterable<Region>) => Region | undefined;

const candidatesTried = 3;
/** How far two like operations are followed towards the place where they differ. */
const maxDepth = 64;

const isSubset = (some: readonly string[], all: readonly string[]): boolean => some.every((one) => all.includes(one));

/**
 * Numbers the values of a new program by those of the old one. Going forwards, a new term takes the number of an old one
 * with the same operation and operands, or of one with the same values if the region between them is accepted.
 */
export class Difference {
  private readonly olds: ReadonlySet<Term>;
  private readonly accept: Accept;
  private readonly byStructure = new Map<string, Term[]>();
  private readonly matches = new Map<Term, Step>();
  private readonly matched = new Set<Term>();
  private readonly related = new Map<string, Step | undefined>();
  private simulation: Simulation | undefined;

  /** The two lists hold what each program's results and effects depend on directly. */
  constructor(olds: Iterable<Term>, made: Iterable<Term>, accept: Accept) {
    this.olds = new Set(conesOf(olds));
    this.accept = accept;
    for (const old of this.olds) {
      if (!old.template) continue;
      append(this.byStructure, structureOf(old.template, old.operands), old);
    }
    for (const term of conesOf(made)) {
      const step = !term.template || this.olds.has(term) ? { old: term, made: term, premises: [] } : this.seek(term);
      if (!step) continue;
      this.matches.set(term, step);
      this.matched.add(step.old);
      this.simulation?.noteMatched(step.old);
    }
  }

  /** Undefined unless the new term can be shown to stand for the old one. */
  relate(old: Term, made: Term, depth = 0): Step | undefined {
    const match = this.matches.get(made);
    if (match?.old === old) return match;
    if (old.constant?.kind === 'poison') return { old, made, premises: [] };
    if (old.type.text !== made.type.text || (old.constant && made.constant) || depth > maxDepth) return undefined;
    const key = `${old.id} ${made.id}`;
    if (!this.related.has(key)) this.related.set(key, this.byOperands(old, made, depth) ?? this.byRegion(old, made));
    return this.related.get(key);
  }

  private readonly matchOf = (made: Term): Term | undefined => this.matches.get(made)?.old;

  private seek(made: Term): Step | undefined {
    const operands = made.operands.map((operand) => this.matchOf(operand) ?? operand);
    // Dropping a flag only takes poison and freedom away.
    const alike = (this.byStructure.get(structureOf(made.template as Template, operands)) ?? []).filter(({ flags }) =>
      isSubset(made.flags, flags),
    );
    const same =
      alike.find(({ flags, block }) => flags.length === made.flags.length && block === made.block) ?? alike[0];
    if (same) return { old: same, made, premises: made.operands.map((operand) => this.matches.get(operand) as Step) };
    this.simulation ??= new Simulation([...this.olds], (old) => this.matched.has(old));
    let left = candidatesTried;
    for (const old of this.simulation.candidatesFor(made, operands, this.startsOf(made))) {
      const step = this.relate(old, made);
      if (step || --left === 0) return step;
    }
    return undefined;
  }

  /** The nearest old terms that a new one is computed from, as far as a short walk finds them. */
  private startsOf(made: Term): Set<Term> {
    const [seen, starts] = [new Set(made.operands), new Set<Term>()];
    for (const term of seen) {
      const old = this.matchOf(term);
      if (old && !old.constant) starts.add(old);
      if (!old && seen.size < maxDepth) for (const operand of term.operands) seen.add(operand);
    }
    return starts;
  }

  private byOperands(old: Term, made: Term, depth: number): Step | undefined {
    if (!old.template || !made.template || !isSubset(made.flags, old.flags)) return undefined;
    const [first, second, ...rest] = made.operands;
    const orders = [
      ...(made.template.key === old.template.key ? [made.operands] : []),
      ...(made.template.swappedKey === old.template.key ? [[second, first, ...rest]] : []),
    ];
    const shared = (order: readonly Term[]): number =>
      order.filter((operand, at) => this.matchOf(operand) === old.operands[at]).length;
    const [order] = orders.sort((a, b) => shared(b) - shared(a));
    const premises: Step[] = [];
    for (const [at, operand] of order?.entries() ?? []) {
      const step = this.relate(old.operands[at], operand, depth + 1);
      if (!step) return undefined;
      premises.push(step);
    }
    return order && { old, made, premises };
  }

  private byRegion(old: Term, made: Term): Step | undefined {
    const region = this.accept(regionsAround(old, made, this.matchOf));
    const premises = [...(region?.standsFor.keys() ?? [])].map((term) => this.matches.get(term) as Step);
    return region && { old, made, premises, region };
  }
}
