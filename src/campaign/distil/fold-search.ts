import { looseningsOf } from '../../../fuzz/distil/looser-forms.ts';
import { partsOf } from '../../../fuzz/distil/parts.ts';
import { type Rewrite, rewriteOf } from '../../../fuzz/distil/rewrite.ts';
import { outlineOf, predicatesOf, shapeOf } from '../../../fuzz/distil/shape.ts';
import { type Specimen, specimenOf, standsAlone } from '../../../fuzz/distil/specimen.ts';
import { append } from '../../../interp/base/lists.ts';
import type { IrFunction } from '../../../interp/ir/module.ts';
import type { Observed, Observer } from './observer.ts';

/** A program that the subject changes. */
export interface Changed extends Specimen {
  readonly rewrite: Rewrite;
}

/**
 * A rewrite that is not made up of others, and that is lost if any flag, attribute, constant or shared value is taken
 * from its program.
 */
export interface Fold extends Changed {
  /** Programs that differ from this one only in types, predicates and constants, by their outlines. */
  readonly variants: Map<string, Changed>;
}

export function changedOf({ fn, text, after, isBeyondModel }: Observed): Changed | undefined {
  return after && !isBeyondModel ? { fn, text, rewrite: rewriteOf(fn, after) } : undefined;
}

const mostVariants = 60;
/** A program that comes apart with some constants and types may be a fold with others. */
const mostTries = 3;
const canBePut = ({ after }: Observed): boolean => after?.blocks.length === 1 && standsAlone(after);

/** Whether a program with one of its parts compiled is nearer to the result of the whole, and ends there. */
function leadsToSame({ before, after }: Rewrite, rest: Observed): boolean {
  // Operands that are exchanged in one part may be changed back in another, without end.
  if (shapeOf(rest.fn).skeleton === before.skeleton && after.skeleton !== before.skeleton) return false;
  return outlineOf(shapeOf(rest.after ?? rest.fn)) === outlineOf(after);
}

/** Cuts programs down to the folds that they show. */
export class FoldSearch {
  readonly folds: Fold[] = [];
  private readonly observer: Observer;
  private readonly isWanted: (fn: IrFunction) => boolean;
  private readonly byKey = new Map<string, Fold[]>();
  private readonly tried = new Map<string, string[]>();

  constructor(observer: Observer, isWanted: (fn: IrFunction) => boolean) {
    this.observer = observer;
    this.isWanted = isWanted;
  }

  async explore(programs: readonly Observed[]): Promise<void> {
    for (let pending = programs; pending.length > 0; ) {
      const next: Observed[] = [];
      const fresh = pending.flatMap((program) => changedOf(program) ?? []).filter((one) => this.isNew(one));
      await this.loosen(await this.indivisible(fresh, next), next);
      pending = next;
    }
  }

  /** Whether a known fold accounts for the program, which then may be one of its variants. */
  private isKnown(program: Changed): boolean {
    const { key, before } = program.rewrite;
    const fold = this.byKey
      .get(key)
      ?.find(({ rewrite }) => rewrite.before.promises.every((promise) => before.promises.includes(promise)));
    if (fold?.rewrite.before.promises.length === before.promises.length && fold.variants.size < mostVariants) {
      const outline = outlineOf(before);
      if (!fold.variants.has(outline) && this.isWanted(program.fn)) fold.variants.set(outline, program);
    }
    return fold !== undefined;
  }

  private isNew(program: Changed): boolean {
    if (this.isKnown(program)) return false;
    const { key, before } = program.rewrite;
    const kind = `${key} ${before.promises} ${predicatesOf(before)}`;
    const earlier = this.tried.get(kind) ?? [];
    if (earlier.length >= mostTries || earlier.includes(program.text) || !this.isWanted(program.fn)) return false;
    append(this.tried, kind, program.text);
    return true;
  }

  /**
   * Most changed programs show two folds that met by chance: compiling a part first, and then the whole with that part
   * replaced, gives the same result. Those two programs go to `next`. Gives the programs that do not come apart so.
   */
  private async indivisible(programs: readonly Changed[], next: Observed[]): Promise<Changed[]> {
    const parts = programs.map(({ fn }) => partsOf(fn));
    const observed = await this.observer.observeEach(parts);
    const whole: Changed[] = [];
    let open = programs.map((program, at) => {
      const changed = observed[at].flatMap((part, index) => {
        const rewrite = changedOf(part)?.rewrite;
        return rewrite && (rewrite.isStructural || !program.rewrite.isStructural)
          ? { part, put: parts[at][index].put }
          : [];
      });
      return { program, changed };
    });
    while (open.length > 0) {
      const divided = open.flatMap(({ program, changed: [first, ...changed] }) => {
        if (!first) whole.push(program);
        else next.push(first.part);
        if (!first?.put || !canBePut(first.part)) return [];
        return { program, changed, rest: specimenOf(first.put(first.part.after as IrFunction)) };
      });
      const rests = await this.observer.observe(divided.map(({ rest }) => rest));
      for (const rest of rests) next.push(rest);
      open = divided.filter(({ program }, at) => !leadsToSame(program.rewrite, rests[at]));
    }
    return whole;
  }

  /** A program is a fold if no looser form has its outcome. Otherwise the loosest that does goes to `next`. */
  private async loosen(programs: readonly Changed[], next: Observed[]): Promise<void> {
    const edits = programs.map(({ fn }) => looseningsOf(fn));
    const forms = await this.observer.observeEach(
      programs.map(({ fn }, at) => edits[at].map((edit) => specimenOf(edit(fn)))),
    );
    const loose = programs.flatMap((program, at) => {
      const isAlike = (form: Observed): boolean => changedOf(form)?.rewrite.outcome === program.rewrite.outcome;
      const harmless = edits[at].filter((_, edit) => isAlike(forms[at][edit]));
      if (harmless.length === 0) {
        this.keep(program);
        return [];
      }
      const loosest = specimenOf(harmless.reduce((fn, edit) => edit(fn), program.fn));
      return { isAlike, loosest, first: forms[at][edits[at].indexOf(harmless[0])] };
    });
    const observed = await this.observer.observe(loose.map(({ loosest }) => loosest));
    for (const [at, { isAlike, first }] of loose.entries()) next.push(isAlike(observed[at]) ? observed[at] : first);
  }

  private keep(program: Changed): void {
    if (this.isKnown(program)) return;
    const fold = { ...program, variants: new Map() };
    append(this.byKey, program.rewrite.key, fold);
    this.folds.push(fold);
  }
}
