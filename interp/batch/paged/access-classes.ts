import { Unsupported } from '../../base/errors.ts';
import type { Module } from '../../ir/module.ts';
import { type AccessTags, type ScopeTags, scopesThatPart, typesAreApart } from '../../ir/promises/metadata.ts';

/** The accesses that have one `!tbaa` tag or one pair of scope lists; or the invariant loads, or all stores. */
export interface AccessClass {
  readonly tag?: string;
  readonly scoped?: ScopeTags;
  readonly role?: 'invariant' | 'store';
  isWritten: boolean;
}

/** A byte has this many bits for the classes that read it, and as many for those that wrote it. */
const classBits = 16;
const maxClasses = 512;

/**
 * Finds which accesses are promised to be apart. An input on which two of them meet is given up, also where the promise
 * has lapsed between them. Classes that must share a bit only give up more inputs.
 */
export class AccessClasses {
  private readonly module: Module;
  private readonly byKey = new Map<string, AccessClass>();
  private bits: Map<AccessClass, { readonly own: number; readonly apart: number }> | undefined;

  constructor(module: Module) {
    this.module = module;
  }

  /** `callScopes` are those of the calls that the access lies in. */
  of(tags: AccessTags | undefined, callScopes: readonly ScopeTags[], writes: boolean): AccessClass[] {
    if (tags?.unmodelled) throw new Unsupported(`!${tags.unmodelled}, which only the reference follows`);
    const classes = [
      ...(tags?.types ?? []).map(({ tag }) => this.named(`type ${tag}`, { tag })),
      ...[...(tags?.scoped ? [tags.scoped] : []), ...callScopes].map((scoped) =>
        this.named(`scope ${scoped.key}`, { scoped }),
      ),
      ...(tags?.invariant ? [this.named('invariant', { role: 'invariant' })] : []),
      ...(writes ? [this.named('store', { role: 'store' })] : []),
    ];
    for (const each of classes) each.isWritten ||= writes;
    return classes;
  }

  areApart(a: AccessClass, b: AccessClass): boolean {
    if (a.tag && b.tag) return typesAreApart(this.module, a.tag, b.tag) !== false;
    if (a.scoped && b.scoped) return scopesThatPart(this.module, a.scoped, b.scoped).length > 0;
    return a.role !== undefined && b.role !== undefined && a.role !== b.role;
  }

  /** Once all accesses are known: the bits that one sets in a byte, and those that it must not find there. */
  masksOf(classes: readonly AccessClass[], writes: boolean): [own: number, apart: number] {
    this.bits ??= this.assignBits();
    let [own, apart] = [0, 0];
    for (const each of classes) {
      own |= this.bits.get(each)?.own ?? 0;
      apart |= this.bits.get(each)?.apart ?? 0;
    }
    return writes ? [own << classBits, apart | (apart << classBits)] : [own, apart << classBits];
  }

  private assignBits(): Map<AccessClass, { own: number; apart: number }> {
    const all = [...this.byKey.values()];
    const rivals = all
      .map((a) => [a, all.filter((b) => (a.isWritten || b.isWritten) && this.areApart(a, b))] as const)
      .filter(([, others]) => others.length > 0);
    const bitOf = new Map(rivals.map(([each], at) => [each, 1 << (at % classBits)]));
    const maskOf = (some: readonly AccessClass[]): number =>
      some.reduce((mask, each) => mask | (bitOf.get(each) ?? -1 >>> classBits), 0);
    return new Map(rivals.map(([each, others]) => [each, { own: maskOf([each]), apart: maskOf(others) }]));
  }

  private named(key: string, fields: Omit<AccessClass, 'isWritten'>): AccessClass {
    const found = this.byKey.get(key) ?? { ...fields, isWritten: false };
    if (this.byKey.set(key, found).size > maxClasses) throw new Unsupported('too many kinds of access');
    return found;
  }
}
