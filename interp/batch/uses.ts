import { Unsupported } from '../base/errors.ts';
import { indexIs } from './moves.ts';
import type { Plan } from './plan.ts';
import type { BatchPointer } from './pointers.ts';
import { and, int, or } from './simd.ts';
import type { Column } from './workspace.ts';

/** What an access or an attribute takes for granted about an object that the caller gives. */
export interface Use {
  readonly object: string;
  /** Equal where no size is in question, as for a global variable. */
  readonly from: number;
  readonly to: number;
  readonly alignBytes: number;
  readonly writes: boolean;
}

const maxPlaces = 64;

/** The uses of one program, each with a column that is not zero for the inputs that make it. */
export class Uses {
  readonly all = new Map<string, Use & { readonly made: Column }>();
  /** Those columns, which uses may share. */
  readonly columns: Column[] = [];

  /** The alignment of each variable that another module lays out. It counts only for the old program. */
  readonly declared: Use[] = [];

  declare(object: string, alignBytes: number): void {
    this.declared.push({ object, from: 0, to: 0, alignBytes, writes: false });
  }

  note(
    plan: Plan,
    pointer: BatchPointer,
    offsets: readonly number[],
    sizeBytes: number,
    alignBytes: number,
    writes: boolean,
  ): void {
    const { object, strideBytes } = pointer.target;
    const { bufferName, declared } = object;
    if (declared && (alignBytes > declared.alignBytes || !declared.isOwn))
      this.add(plan, { object: declared.name, from: 0, to: 0, alignBytes, writes: false }, plan.active);
    if (bufferName === undefined) return;
    if (offsets.length > maxPlaces) throw new Unsupported('an index into a large array');
    for (const from of offsets) {
      const here = strideBytes > 0 && sizeBytes > 0 && [[plan.active], indexIs(plan, pointer, from).words];
      const mask = here ? plan.compute('here', here, (active, is) => [and(active, int.neg(is))])[0][0] : plan.active;
      this.add(plan, { object: bufferName, from, to: from + sizeBytes, alignBytes, writes }, mask);
    }
  }

  private add(plan: Plan, use: Use, mask: Column): void {
    // The accesses of one block are made by the same inputs, but for those that stop in it.
    const made = plan.oncePerBlock(`made ${mask}`, () => {
      const column = plan.column();
      plan.compute('either', [[column], [mask]], (a, b) => [or(a, b)], [[column]]);
      this.columns.push(column);
      return column;
    });
    this.all.set([...Object.values(use), made].join(), { ...use, made });
  }
}
