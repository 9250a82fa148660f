import type { Instruction } from '../ir/instructions.ts';
import { intType, type ScalarType, scalarBits } from '../ir/types.ts';
import type { Statement, Variable } from './syntax.ts';
import { type Word, wholeValue } from './words.ts';

/** A parameter or a result, or a load. */
export type Site = Variable | Statement;

const ranks = { int: 0, float: 1, pointer: 2 } as const;

/** The scalars that are known to lie in the bits of each site. PTX moves nearly all as plain bits. */
export class Layouts {
  /** Counts what has been learned. */
  revision = 0;
  /** For each load of a translation: its statement, and the bit of that at which it starts. */
  readonly loads = new WeakMap<Instruction, { readonly site: Site; readonly start: number }>();
  private readonly scalars = new Map<Site, Map<number, ScalarType>>();
  private readonly extents = new Map<Site, number>();
  private readonly signed = new Set<Variable>();

  /** Where two overlap, a pointer says more than a float, and that more than an integer. Among equals the first stays. */
  note(site: Site, start: number, type: ScalarType): void {
    const widthBits = scalarBits(type);
    if (start < 0 || widthBits < 8 || start % widthBits !== 0) return;
    const known = this.scalars.get(site) ?? new Map<number, ScalarType>();
    this.scalars.set(site, known);
    if (start + widthBits > this.extentOf(site)) {
      this.extents.set(site, start + widthBits);
      this.revision++;
    }
    const overlapping = [...known].filter(([at, other]) => at < start + widthBits && start < at + scalarBits(other));
    if (overlapping.some(([, other]) => ranks[other.kind] >= ranks[type.kind])) return;
    for (const [at] of overlapping) known.delete(at);
    known.set(start, type);
    this.revision++;
  }

  noteLoad(load: Instruction, site: Statement, start: number): void {
    this.loads.set(load, { site, start });
  }

  /** For an `ld.param`. */
  noteRead(variable: Variable, start: number, types: readonly ScalarType[], isSigned: boolean): void {
    for (const [lane, type] of types.entries()) this.note(variable, start + lane * scalarBits(type), type);
    if (isSigned) this.signed.add(variable);
  }

  /** For what is passed or returned. */
  noteWord(variable: Variable, word: Word): void {
    let start = 0;
    for (const field of word) {
      const type = wholeValue([field])?.type;
      if (type?.kind === 'float' || type?.kind === 'pointer') this.note(variable, start, type);
      start += field.widthBits;
      const isSet = field.value.kind !== 'undef' && start > this.extentOf(variable);
      if (isSet && start % 8 === 0) this.note(variable, start - 8, intType(8));
    }
  }

  /** How many of its bits are in use. */
  extentOf(site: Site): number {
    return this.extents.get(site) ?? 0;
  }

  isSigned(variable: Variable): boolean {
    return this.signed.has(variable);
  }

  /** Scalars that lie end to end like those that are `written`, and stand in for them where more is known. */
  typesAt(site: Site, written: readonly ScalarType[]): ScalarType[] {
    const known = this.scalars.get(site) ?? new Map<number, ScalarType>();
    const unit = scalarBits(written[0]);
    const end = unit * written.length;
    const types: ScalarType[] = [];
    for (let start = 0; start < end; start += scalarBits(types[types.length - 1])) {
      const found = known.get(start);
      const next = Math.min(end, ...[...known].flatMap(([at, type]) => (at > start && type.kind !== 'int' ? at : [])));
      const gapBits = [64, 32, 16, 8].find((bits) => bits <= unit && start % bits === 0 && start + bits <= next) ?? 8;
      const isUseful = found && start + scalarBits(found) <= end && scalarBits(found) > 8;
      types.push(isUseful ? found : gapBits === unit ? written[0] : intType(gapBits));
    }
    return types;
  }
}
