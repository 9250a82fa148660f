import { byNumber, conesOf, type Term, widthOf } from './terms.ts';

/** A before and an after, which compute one scalar from the same inputs. */
export interface Region {
  readonly old: Term;
  readonly made: Term;
  /** Terms of the old program, and values that both programs are given. */
  readonly inputs: readonly Term[];
  /** The operations of each side, each after its operands. */
  readonly before: readonly Term[];
  readonly after: readonly Term[];
  /** The input that each term stands for at which the new side begins. */
  readonly standsFor: ReadonlyMap<Term, Term>;
  /** The inputs that the new side does not use. */
  readonly oldOnly: readonly Term[];
  readonly inputBits: number;
  /** False if an input that one side lacks may be computed from the others. */
  readonly isClosed: boolean;
}

/** A region has at most this many operations. */
const maxOperations = 48;

const highest = (terms: readonly Term[]): Term | undefined => terms.toSorted(byNumber).at(-1);
const bitsIn = (terms: readonly Term[]): number => terms.reduce((bits, term) => bits + widthOf(term), 0);
const supportOf = (terms: Iterable<Term>): number => [...terms].reduce((bits, { support }) => bits | support, 0);

/**
 * Ever larger regions around two terms, from the smallest in which the new side begins at terms that the old program
 * has too. `matchOf` gives the old term that a new one is known to stand for.
 */
export function* regionsAround(old: Term, made: Term, matchOf: (made: Term) => Term | undefined): Generator<Region> {
  const [before, after] = [new Set<Term>(), new Set<Term>()];
  const opened = new Set<Term>();
  const oldInputs = new Set<Term>();
  const standsFor = new Map<Term, Term>();
  const isLarge = (): boolean => before.size + after.size > maxOperations;
  const addOld = (term: Term): void => {
    if (term.constant || before.has(term)) return;
    if (opened.has(term)) {
      before.add(term);
      term.operands.forEach(addOld);
    } else oldInputs.add(term);
  };
  const addNew = (term: Term): void => {
    if (term.constant || after.has(term) || isLarge()) return;
    const match = term.template ? matchOf(term) : term;
    if (match && !(term.template && opened.has(match))) standsFor.set(term, match);
    else {
      after.add(term);
      term.operands.forEach(addNew);
    }
  };
  addOld(old);
  addNew(made);
  while (!isLarge()) {
    const newInputs = new Set(standsFor.values());
    const inputs = [...new Set([...oldInputs, ...newInputs])];
    // A new term may stand for an input that the old side now computes, if it is itself a given value.
    if (inputs.some((input) => before.has(input))) return;
    const computed = inputs.filter(({ template }) => template);
    const [oldSupport, newSupport] = [supportOf(oldInputs), supportOf(newInputs)];
    const loose = computed.filter(
      (input) =>
        (input === old && !newInputs.has(input)) ||
        (input.support === 0 && oldInputs.has(input) !== newInputs.has(input)) ||
        (!newInputs.has(input) && input.support & newSupport) ||
        (!oldInputs.has(input) && input.support & oldSupport),
    );
    if (before.size + after.size > 0)
      yield {
        old,
        made,
        inputs,
        before: [...before].sort(byNumber),
        after: [...after].sort(byNumber),
        standsFor: new Map(standsFor),
        oldOnly: inputs.filter((input) => !newInputs.has(input)),
        inputBits: bitsIn(inputs),
        isClosed: loose.length === 0,
      };
    const widened = computed.filter(({ operands: [first, second] }) => !second && !first.constant);
    const next =
      highest(loose) ??
      highest(widened.filter((each) => widthOf(each.operands[0]) < widthOf(each))) ??
      highest(computed);
    if (!next) return;
    opened.add(next);
    if (oldInputs.delete(next)) addOld(next);
    for (const [term, input] of standsFor) {
      if (input !== next) continue;
      standsFor.delete(term);
      addNew(term);
    }
  }
}

/** The region with all that the old program computes on the way to it, so that its inputs are given values. */
export function withWayThere(region: Region): Region {
  const way = conesOf(region.inputs).filter(({ constant }) => !constant);
  const [inputs, operations] = [way.filter(({ template }) => !template), way.filter(({ template }) => template)];
  const before = [...new Set([...operations, ...region.before])].sort(byNumber);
  const after = [...new Set([...operations, ...region.after])];
  return { ...region, inputs, before, after, oldOnly: [], inputBits: bitsIn(inputs) };
}
