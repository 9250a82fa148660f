/** With this as its base, a class puts its private fields on the object that it is given. */
class Given {
  constructor(object: object) {
    // biome-ignore lint/correctness/noConstructorReturn: the object itself is to get the fields
    return object;
  }
}

/**
 * Results that are kept on their key, out of sight of spreads and comparisons. A long-lived `WeakMap` would do the same,
 * but V8 keeps its values through every young collection, which moves each program's interpreter and text to the old heap.
 */
class Remembered extends Given {
  /** Each function, followed by its result. */
  readonly #entries: unknown[] = [];

  static on(key: object): unknown[] {
    return #entries in key ? key.#entries : new Remembered(key).#entries;
  }
}

/**
 * Remembers what a function of one immutable object returned, for as long as that object lives. The object also keeps
 * the function alive, so one that is made at run time takes `rememberingLocally`.
 */
export function remembering<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  return (key) => {
    const entries = Remembered.on(key);
    for (let at = 0; at < entries.length; at += 2) if (entries[at] === compute) return entries[at + 1] as Result;
    const result = compute(key);
    entries.push(compute, result);
    return result;
  };
}

/** The same, for as long as both the object and the function that this gives live. */
export function rememberingLocally<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const known = new WeakMap<Key, Result>();
  return (key) => {
    const remembered = known.get(key);
    if (remembered !== undefined) return remembered;
    const result = compute(key);
    known.set(key, result);
    return result;
  };
}
