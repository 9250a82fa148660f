import { cutRounds, simplerForms } from '../../../fuzz/distil/simpler-forms.ts';
import { traitsOfFunction } from '../../../fuzz/distil/traits.ts';
import { append } from '../../../interp/base/lists.ts';
import { type IrFunction, instructionsOf } from '../../../interp/ir/module.ts';
import { type Identified, identified, type Observer } from './observer.ts';

/** A program that shows its rewrites no longer if any instruction, flag, attribute or constant is taken out. */
export interface Fold {
  readonly program: Identified;
  readonly rewrites: readonly string[];
}

/** A rewrite without what fed it, which may be no more than dead code: `instcombine: fmul => nothing`. */
export const kindOf = (rewrite: string): string => rewrite.replace(/\([^)]*\)/g, '');

/** A fold that works on a program works on one with more of these too. */
function factsOf(fn: IrFunction): string[] {
  const { forms, flags, formats, details } = traitsOfFunction(fn);
  const attributes = forms.filter((form) => !form.endsWith(')'));
  const ops = instructionsOf(fn).map(
    ({ op }, at, all) => `${op} ${all.slice(0, at).filter((one) => one.op === op).length}`,
  );
  return [...ops, ...attributes, ...flags, ...details, ...(formats === 'half' ? [] : [formats])];
}

/** Cuts programs down to the folds that they show. */
export class FoldSearch {
  readonly folds: Fold[] = [];
  private readonly observer: Observer;
  private readonly visited = new Set<string>();
  private readonly tried = new Set<string>();
  /** The facts of each fold, under a kind of rewrite and one of those facts. */
  private readonly known = new Map<string, string[][]>();

  constructor(observer: Observer) {
    this.observer = observer;
  }

  async explore(programs: readonly Identified[]): Promise<void> {
    await this.observer.observe(programs);
    let pending = programs.filter((program) => this.isPromising(program));
    while (pending.length > 0) pending = await this.cut(pending);
  }

  /** The kinds of rewrite in the program that no known fold accounts for. */
  private unexplained(program: Identified): string[] {
    const kinds = [...new Set(this.observer.rewritesOf(program).map(kindOf))];
    if (kinds.length === 0) return kinds;
    const facts = new Set(factsOf(program.fn));
    const isWithin = (needed: readonly string[]): boolean => needed.every((fact) => facts.has(fact));
    return kinds.filter((kind) => ![...facts].some((fact) => this.known.get(`${kind} ${fact}`)?.some(isWithin)));
  }

  private isPromising(program: Identified): boolean {
    const kinds = this.unexplained(program);
    if (kinds.length === 0) return false;
    const { forms, formats, details } = traitsOfFunction(program.fn);
    const earlier = this.tried.size;
    for (const kind of kinds) for (const trait of [...forms, formats, ...details]) this.tried.add(`${kind} ${trait}`);
    return this.tried.size > earlier;
  }

  /** Gives, for each kind of rewrite in each program, the smallest form that still shows it. Without one, it is a fold. */
  private async cut(programs: readonly Identified[]): Promise<Identified[]> {
    let open = programs
      .filter(({ id }) => !this.visited.has(id) && this.visited.add(id))
      .map((program) => ({ program, kinds: this.unexplained(program) }));
    const smaller: Identified[] = [];
    for (const cuts of cutRounds) {
      open = open.filter(({ kinds }) => kinds.length > 0);
      const forms = open.map(({ program }) => simplerForms(program, cuts).map(identified));
      await this.observer.observe(forms.flat());
      open = open.map(({ program, kinds }, at) => ({
        program,
        kinds: kinds.filter((kind) => {
          const form = forms[at].find((one) => this.observer.rewritesOf(one).map(kindOf).includes(kind));
          if (form) smaller.push(form);
          return !form;
        }),
      }));
    }
    for (const { program, kinds } of open) if (kinds.length > 0) this.keep(program, kinds);
    return smaller;
  }

  private keep(program: Identified, kinds: readonly string[]): void {
    const facts = factsOf(program.fn);
    for (const kind of kinds) {
      const sizeOf = (key: string): number => this.known.get(key)?.length ?? 0;
      const [rarest] = facts.map((fact) => `${kind} ${fact}`).sort((a, b) => sizeOf(a) - sizeOf(b));
      append(this.known, rarest, facts);
    }
    const rewrites = this.observer.rewritesOf(program).filter((rewrite) => kinds.includes(kindOf(rewrite)));
    this.folds.push({ program, rewrites });
  }
}
