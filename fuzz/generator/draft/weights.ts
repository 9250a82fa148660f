/** Each item as many times as its weight, so that a uniform pick is a weighted one. */
export function weighted<T>(entries: readonly (readonly [item: T, weight: number])[]): T[] {
  return entries.flatMap(([item, weight]) => new Array<T>(weight).fill(item));
}

export const byWeight = <T extends { readonly weight: number }>(items: readonly T[]): T[] =>
  weighted(items.map((item) => [item, item.weight]));

export function times<T>(count: number, make: (index: number) => T): T[] {
  const made: T[] = [];
  for (let index = 0; index < count; index++) made.push(make(index));
  return made;
}
