import type { Attribute } from '../attributes.ts';

interface Use {
  readonly inline: readonly Attribute[];
  readonly groups: readonly string[];
  readonly resolved: Attribute[];
}

/** `#3` is used before it is defined, so the lists that mention it are filled in at the end. */
export class AttributeGroups {
  private readonly definitions = new Map<string, Attribute[]>();
  private readonly uses: Use[] = [];
  private readonly plainUses = new Map<string, Attribute[]>();

  define(group: string, attributes: readonly Attribute[]): void {
    const members = this.definitions.get(group) ?? [];
    for (const attribute of attributes) members.push(attribute);
    this.definitions.set(group, members);
  }

  /** As in LLVM, a group that is never defined is empty. */
  membersOf(group: string): readonly Attribute[] {
    return this.definitions.get(group) ?? [];
  }

  /** A list that is empty until `resolve`. */
  use(inline: readonly Attribute[], groups: readonly string[]): readonly Attribute[] {
    const key = inline.length === 0 ? groups.join() : undefined;
    const shared = key === undefined ? undefined : this.plainUses.get(key);
    if (shared) return shared;
    const resolved: Attribute[] = [];
    this.uses.push({ inline, groups, resolved });
    if (key !== undefined) this.plainUses.set(key, resolved);
    return resolved;
  }

  /** Of two attributes with one name, the later holds. `onGrowth` hears how many each list takes in. */
  resolve(onGrowth: (count: number) => void): void {
    for (const { inline, groups, resolved } of this.uses) {
      const merged = new Map<string, Attribute>();
      for (const members of [inline, ...groups.map((group) => this.membersOf(group))]) {
        onGrowth(members.length);
        for (const attribute of members) merged.set(attribute.name, attribute);
      }
      for (const attribute of merged.values()) resolved.push(attribute);
    }
  }
}
