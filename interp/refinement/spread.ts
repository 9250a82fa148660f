/** Every index below `count`, in an order whose every beginning is spread over the whole range. */
export function* spread(count: number): Generator<number> {
  const head = Math.min(count, 16);
  for (let index = 0; index < head; index++) yield index;
  const rest = count - head;
  if (rest > 0) yield head;
  for (let gap = 2 ** Math.ceil(Math.log2(Math.max(1, rest))); gap > 1; gap /= 2) {
    for (let index = gap / 2; index < rest; index += gap) yield head + index;
  }
}
