/** Adds an item to the list under a key. */
export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** As the method of arrays, which in V8 takes ten times as long. */
export function flatMap<Item, Part>(
  items: readonly Item[],
  partsOf: (item: Item, index: number) => readonly Part[],
): Part[] {
  const all: Part[] = [];
  for (let index = 0; index < items.length; index++) {
    const parts = partsOf(items[index], index);
    for (let at = 0; at < parts.length; at++) all.push(parts[at]);
  }
  return all;
}

export const flat = <Item>(lists: readonly (readonly Item[])[]): Item[] => flatMap(lists, (list) => list);

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
